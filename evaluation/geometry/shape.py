"""A surface or a point cloud, and seeded samples of it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evaluation.geometry.ordering import Ordering, put_in_order
from evaluation.geometry.vectors import batches, length, normals

_EVEN_STEPS = 1.324717957244746 ** -np.array([[1.0], [2.0]])  # steps by the plastic ratio fill a square evenly


@dataclass(frozen=True, eq=False)
class Samples:
    points: np.ndarray
    pieces: np.ndarray  # the piece on which each point lies


@dataclass(frozen=True, eq=False)
class Shape:
    """Pieces, indexed by corner, axis and piece: triangles (3, 3, n) or points (1, 3, n)."""

    corners: np.ndarray

    def __len__(self) -> int:
        return self.corners.shape[2]

    @property
    def is_cloud(self) -> bool:
        return len(self.corners) == 1

    @cached_property
    def bounds(self) -> np.ndarray:
        """The lowest and the highest corner of the enclosing box."""
        return np.array([self.corners.min(axis=(0, 2)), self.corners.max(axis=(0, 2))], dtype=float)

    @property
    def size(self) -> np.ndarray:
        return self.bounds[1] - self.bounds[0]

    @property
    def centre(self) -> np.ndarray:
        return self.bounds.mean(axis=0)

    @cached_property
    def areas(self) -> np.ndarray:
        parts = (self.corners[..., batch].astype(float) for batch in batches(len(self)))
        return np.concatenate([length(normals(part)) / 2 for part in parts])

    @cached_property
    def order(self) -> Ordering:
        return put_in_order(self.corners)

    def pieces(self, numbers: np.ndarray) -> np.ndarray:
        return self.corners.take(numbers, axis=2).astype(float)

    def sample(self, count: int, seed: int) -> Samples:
        """Points spread evenly by area, whatever the order of the file. A small cloud gives each of its points once.

        One point falls in each of `count` equal slices of the area, so a share of them errs far less than a share of
        independent draws would.
        """
        random = np.random.default_rng(seed)
        if self.is_cloud:
            edges = np.linspace(0, len(self), min(count, len(self)) + 1).round().astype(int)
            pieces = self.order.pieces[random.integers(edges[:-1], edges[1:])]
            return Samples(self.pieces(pieces)[0], pieces)
        ends = self.areas[self.order.pieces].cumsum()
        pieces = self.order.pieces[ends.searchsorted((np.arange(count) + random.random(count)) / count * ends[-1])]
        spots = np.modf(np.arange(count) * _EVEN_STEPS + random.random((2, 1)))[0]
        u, v = np.where(spots.sum(axis=0) > 1, 1 - spots, spots)
        a, b, c = _corners_sorted(self.pieces(pieces))
        return Samples(a + u * (b - a) + v * (c - a), pieces)


def _corners_sorted(triangles: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The corners in an order that does not depend on the one in which the file lists them."""
    a, b, c = triangles
    for _ in range(2):
        a, b = _pair_sorted(a, b)
        b, c = _pair_sorted(b, c)
    return a, b, c


def _pair_sorted(a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    x, y, z = np.sign(a - b)
    ahead = 4 * x + 2 * y + z < 0
    return np.where(ahead, a, b), np.where(ahead, b, a)
