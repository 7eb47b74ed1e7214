"""A surface or a point cloud, and seeded samples of it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evaluation.geometry.vectors import batches, length, normals

_GOLDEN_RATIO = (5**0.5 - 1) / 2
_CELL_BITS = 20
_SIZE_CLASSES = 5
_SPREAD = np.array([int(f"{n:b}", 8) for n in range(1024)])  # each bit of n moved to three times its place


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
    def order(self) -> np.ndarray:
        """The pieces by size class, then along a Z-order curve, so that pieces next in line are alike and near."""
        keys = [self._sort_keys(self.corners[..., batch]) for batch in batches(len(self))]
        return np.concatenate(keys).argsort()

    def pieces(self, numbers: np.ndarray) -> np.ndarray:
        return self.corners.take(numbers, axis=2).astype(float)

    def sample(self, count: int, seed: int) -> Samples:
        """Points spread evenly by area, whatever the order of the file. A small cloud gives each of its points once.

        One point falls in each of `count` equal slices of the area, so a share of them errs far less than a share of
        independent draws would.
        """
        along, across = np.random.default_rng(seed).random(2)
        if self.is_cloud:
            count = min(count, len(self))
            pieces = self.order[((np.arange(count) + along) * (len(self) / count)).astype(int)]
            return Samples(self.pieces(pieces)[0], pieces)
        ends = self.areas[self.order].cumsum()
        marks = (np.arange(count) + along) * (ends[-1] / count)
        places = ends.searchsorted(marks)
        pieces = self.order[places]
        depth = np.sqrt(((ends[places] - marks) / self.areas[pieces]).clip(0, 1))
        sweep = (np.arange(count) * _GOLDEN_RATIO + across) % 1
        a, b, c = _corners_sorted(self.pieces(pieces))
        return Samples(a + depth * (b - a + sweep * (c - b)), pieces)

    def _sort_keys(self, corners: np.ndarray) -> np.ndarray:
        whole = self.size.max() or 1.0
        centres = corners.mean(axis=0, dtype=float) - self.bounds[0][:, None]
        cells = (centres * ((2**_CELL_BITS - 1) / whole)).astype(np.int64)
        x, y, z = _SPREAD.take(cells >> 10) << 30 | _SPREAD.take(cells & 1023)
        halvings = -np.frexp(np.ptp(corners, axis=0).max(axis=0) / whole)[1]
        size_class = (halvings // 3).clip(0, _SIZE_CLASSES).astype(np.int64)
        return size_class << 3 * _CELL_BITS | x << 2 | y << 1 | z


def _corners_sorted(triangles: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The corners in an order that does not depend on the one in which the file lists them."""
    a, b, c = triangles
    for _ in range(2):
        a, b = _pair_sorted(a, b)
        b, c = _pair_sorted(b, c)
    return a, b, c


def _pair_sorted(a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    ahead = np.array([4, 2, 1]) @ np.sign(a - b) < 0
    return np.where(ahead, a, b), np.where(ahead, b, a)
