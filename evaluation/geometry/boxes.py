"""A tree of boxes around a shape's pieces.

The boxes are turned to lie along their triangles. Upright ones would be nearly empty around the long slivers of a CAD
export, and a search would have to open most of them.
"""

from dataclasses import dataclass

import numpy as np

from evaluation.geometry.shape import Shape
from evaluation.geometry.vectors import batches, cross, dot, length, normals

FANOUT = 8
_ROUNDING = 1e-14  # boxes are grown by this share of their coordinates, so that rounding leaves no corner outside


@dataclass(frozen=True)
class Level:
    """Boxes that each hold `span` pieces in a row of the shape's order."""

    span: int
    witnesses: np.ndarray  # one piece from each box
    boxes: np.ndarray  # (5, 3, n): three axes, then the middle and the half-widths, measured along those axes

    def __len__(self) -> int:
        return len(self.witnesses)

    def distances(self, points: np.ndarray, numbers: np.ndarray) -> np.ndarray:
        """From each point to its box. Nothing inside the box is nearer."""
        boxes = self.boxes.take(numbers, axis=2)
        outside = np.abs(np.einsum("ijn,jn->in", boxes[:3], points) - boxes[3]) - boxes[4]
        return length(np.maximum(outside, 0))


def build_levels(shape: Shape) -> list[Level]:
    """From the smallest boxes up to the one that holds everything."""
    levels = [_level_above(shape, None)]
    while len(levels[-1]) > 1:
        levels.append(_level_above(shape, levels[-1]))
    return levels


def _level_above(shape: Shape, below: Level | None) -> Level:
    span, count = (below.span * FANOUT, len(below)) if below else (FANOUT, len(shape))
    witnesses = shape.order.take(np.arange(0, len(shape), span) + span // 2, mode="clip")
    boxes = np.empty((5, 3, len(witnesses)))
    for batch in batches(len(witnesses), 2048):
        children = np.minimum(np.arange(batch.start, batch.stop) * FANOUT + np.arange(FANOUT)[:, None], count - 1)
        axes = _axes(shape.pieces(witnesses[batch]))
        if below:
            low, high = _reach_of_boxes(axes, below.boxes.take(children, axis=2))
        else:
            low, high = _reach_of_pieces(axes, shape.pieces(shape.order[children]))
        margin = _ROUNDING * np.maximum(-low, high).max(axis=0)
        boxes[..., batch] = [*axes, (low + high) / 2, (high - low) / 2 + margin]
    return Level(span, witnesses, boxes)


def _reach_of_pieces(axes: np.ndarray, corners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    along = np.einsum("ijn,kjcn->ikcn", axes, corners)
    return along.min(axis=(1, 2)), along.max(axis=(1, 2))


def _reach_of_boxes(axes: np.ndarray, boxes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    turn = np.einsum("ijn,kjcn->ikcn", axes, boxes[:3])
    middle = np.einsum("ikcn,kcn->icn", turn, boxes[3])
    half = np.einsum("ikcn,kcn->icn", np.abs(turn), boxes[4])
    return (middle - half).min(axis=1), (middle + half).max(axis=1)


def _axes(pieces: np.ndarray) -> np.ndarray:
    """Along each triangle's longest edge, across it, and out of its plane. Points get upright axes."""
    upright = np.eye(3)[..., None].repeat(pieces.shape[2], axis=2)
    if len(pieces) == 1:
        return upright
    a, b, c = pieces
    along = _longer(_longer(b - a, c - b), a - c)
    across = cross(normals(pieces), along)
    with np.errstate(all="ignore"):
        along, across = along / length(along), across / length(across)
        square = np.abs(dot(along, across)) < _ROUNDING / 10  # false where a triangle is too thin to have a plane
        return np.where(square, [along, across, cross(along, across)], upright)


def _longer(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.where(dot(a, a) >= dot(b, b), a, b)
