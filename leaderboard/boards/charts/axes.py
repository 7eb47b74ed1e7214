"""Scales with round ticks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from math import ceil, floor, log10

from django.utils import dateformat, timezone

MAX_STEPS = 5

_LEAST = 1e-6  # a smaller amount is drawn at 0
_LOG_FROM = 8  # the ratio of the largest value to the smallest
_CLOCK_STEPS = (1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 18000)


@dataclass(frozen=True)
class Axis:
    title: str
    low: float
    high: float
    marks: dict[float, str]
    logarithmic: bool = False

    def place(self, value: float) -> float:
        """From 0 at the low end to 1 at the high."""
        low, at, high = (log10(each) if self.logarithmic else each for each in (self.low, value, self.high))
        return (at - low) / (high - low)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        return [(self.place(value), label) for value, label in self.marks.items()]

    @property
    def ticks_from_top(self) -> list[tuple[float, str]]:
        return [(1 - place, label) for place, label in self.ticks]


def rate_axis(title: str, rates: Sequence[float]) -> Axis:
    """From 0, so that a small lead looks small."""
    return _linear(title, max(0.05, *rates), lambda rate: f"{rate:.0%}")


def amount_axis(title: str, amounts: Sequence[float], write: Callable[[float], str], clock: bool = False) -> Axis:
    """With `clock`, the amounts are seconds, and ticks fall on round minutes and hours."""
    least, most = min(amounts), max(amounts)
    unit = next((size for size in (3600, 60) if clock and most >= 2 * size), 1)
    if least < _LEAST or most / least < _LOG_FROM:
        return _linear(title, most if most >= _LEAST else 1, write, unit)
    steps = _round_numbers(least, most)
    if clock:
        steps = [x for x in steps if x < 1] + [*_CLOCK_STEPS] + [3600 * x for x in _round_numbers(10, most) if x >= 10]
    low, high = max(x for x in steps if x <= least), min(x for x in steps if x >= most)
    within = [x for x in steps if low <= x <= high]
    marks = {x: write(x) for x in within[:: ceil(len(within) / (MAX_STEPS + 1))]}
    return Axis(f"{title} (logarithmic)", low, high, marks, logarithmic=True)


def time_axis(moments: Sequence[datetime]) -> Axis:
    """Its values are timestamps."""
    first = min(moments)
    span = max(max(moments) - first, timedelta(seconds=3))
    forms = {timedelta(days=300): "M Y", timedelta(days=3): "j M", timedelta(hours=12): "D H:i"}
    form = next((form for least, form in forms.items() if span >= least), "H:i:s")
    start = timezone.localtime(first)
    ticks = [timezone.localtime(first + span * step / 3) for step in range(4)]
    since = dateformat.format(start, "j M Y")
    margin = span.total_seconds() / 20
    marks = {tick.timestamp(): dateformat.format(tick, form) for tick in ticks}
    return Axis(f"Date of the result, from {since} ({start.tzname()})", min(marks) - margin, max(marks) + margin, marks)


def _linear(title: str, most: float, write: Callable[[float], str], unit: float = 1) -> Axis:
    most = most / unit * (1 - 1e-9)  # 0.6 is three steps of 0.2, whatever floats make of it
    step = next(x for x in _round_numbers(most / MAX_STEPS, most) if most / x <= MAX_STEPS)
    marks = {value: write(value) for value in (at * step * unit for at in range(ceil(most / step) + 1))}
    return Axis(title, 0, max(marks), marks)


def _round_numbers(least: float, most: float) -> list[float]:
    """1, 2, 5, 10, 20 and so on, from no more than `least` to more than `most`."""
    return [digit * 10.0**power for power in range(floor(log10(least)), ceil(log10(most)) + 1) for digit in (1, 2, 5)]
