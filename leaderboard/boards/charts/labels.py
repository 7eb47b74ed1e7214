"""Names beside dots, placed so that none covers another, a dot or a line. A name with no room is left out."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import hypot
from typing import NamedTuple

from django.utils.text import Truncator

HEIGHT = 300  # of a plot in pixels, as in the stylesheet

_LETTER, _LINE, _DOT, _OVERHANG = 6.6, 13, 6, 12
_MAX_LETTERS = 22


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def meets(self, other: "Box") -> bool:
        return (
            self.left < other.right and other.left < self.right and self.top < other.bottom and other.top < self.bottom
        )


@dataclass(frozen=True)
class Label:
    """At a dot's place, moved by so many pixels."""

    lines: Sequence[str]
    left: float
    top: float
    dx: int
    dy: int  # to the top of the first line

    @property
    def anchor(self) -> str:
        return "start" if self.dx > 0 else "end" if self.dx < 0 else "middle"

    def box(self, width: int) -> Box:
        length = max(map(len, self.lines)) * _LETTER
        left = self.left * width + self.dx - length * {"start": 0, "middle": 0.5, "end": 1}[self.anchor]
        top = self.top * HEIGHT + self.dy
        return Box(left, top, left + length, top + _LINE * len(self.lines))


def place_labels(
    dots: Sequence[tuple[float, float]], names: Sequence[Sequence[str]], lines: Sequence[Sequence[float]], width: int
) -> list[Label]:
    """The first names have the first claim. Lines are level or upright."""
    centres = [(x * width, y * HEIGHT) for x, y in dots]
    taken = [Box(x - _DOT, y - _DOT, x + _DOT, y + _DOT) for x, y in centres]
    taken += [Box(a * width - 2, min(b, d) * HEIGHT - 2, c * width + 2, max(b, d) * HEIGHT + 2) for a, b, c, d in lines]
    labels = []
    for (left, top), name in zip(dots, names, strict=False):
        for label in _candidates([Truncator(line).chars(_MAX_LETTERS) for line in name], left, top):
            box = label.box(width)
            inside = box.left > 0 and box.right < width + _OVERHANG and box.bottom < HEIGHT
            if inside and not any(map(box.meets, taken)) and _is_nearest(label, box, dots, width):
                labels.append(label)
                taken.append(box)
                break
    return labels


def _is_nearest(label: Label, box: Box, dots: Sequence[tuple[float, float]], width: int) -> bool:
    """Or it would be read as another dot's name."""

    def distance(left: float, top: float) -> float:
        x, y = left * width, top * HEIGHT
        return hypot(max(box.left - x, 0, x - box.right), max(box.top - y, 0, y - box.bottom))

    return distance(label.left, label.top) <= min(distance(*dot) for dot in dots)


def _candidates(lines: Sequence[str], left: float, top: float) -> list[Label]:
    tall = _LINE * len(lines)
    above, beside, below = -tall - 7, -tall // 2, 7
    moves = [(9, beside), (0, above), (-9, beside), (0, below), (4, below), (-4, above), (4, above), (-4, below)]
    return [Label(lines, left, top, dx, dy) for dx, dy in moves]
