"""When a video's frames are shown."""

from bisect import bisect_right
from dataclasses import dataclass
from math import isclose
from typing import Self

import numpy as np

_JITTER = 0.25  # of a frame. Matroska rounds times to milliseconds
_MOSTLY = 0.9
_ROUNDING = 1e-6


@dataclass(frozen=True)
class Timing:
    """Times are in seconds from the first frame."""

    origin: float  # the time of the first frame on the file's own clock
    lead: float  # how long the sound has played by then
    count: int
    length: float
    period: float  # the usual time from one frame to the next
    shortest: float
    is_steady: bool  # every frame comes one period after the last
    is_variable: bool  # many do not. A few may be missing where a video was cut without being encoded again
    keyframes: tuple[float, ...]

    @classmethod
    def of(cls, packets: np.ndarray, origin: float, stated_rate: float, lead: float) -> Self:
        """Each row of `packets` has a time, a duration, and whether it is a keyframe. Headers are often wrong."""
        shown = packets[packets[:, 0] >= origin - _ROUNDING]
        times, last = np.unique(shown[:, 0] - origin), float(shown[shown[:, 0].argmax(), 1])
        gaps = np.diff(times) if len(times) > 1 else np.array([last or 1 / stated_rate])
        period = 1 / stated_rate if _lie_on_grid(times, 1 / stated_rate) and len(times) > 1 else float(gaps.mean())
        is_steady, is_variable = _lie_on_grid(times, period), False
        if not is_steady:
            median = np.sort(gaps)[(len(gaps) - 1) // 2]
            usual = gaps[np.abs(gaps - median) < _JITTER * median]
            period, is_variable = float(usual.mean()), len(usual) < _MOSTLY * len(gaps)
            period = 1 / stated_rate if isclose(period * stated_rate, 1, rel_tol=0.005) else period
        if is_steady and last < (1 + _JITTER) * period:
            length = len(times) * period
        else:
            length = float(times[-1]) + (last or period)
        keyframes = tuple(np.sort(shown[shown[:, 2] > 0, 0] - origin).tolist())
        return cls(origin, lead, len(times), length, period, float(gaps.min()), is_steady, is_variable, keyframes)

    @property
    def rate(self) -> float:
        """In frames a second. For a variable rate, the mean."""
        return self.count / self.length if self.is_variable else 1 / self.period

    @property
    def rate_text(self) -> str:
        return f"a variable rate of about {self.rate:.3g} fps" if self.is_variable else f"{self.rate:.5g} fps"

    def keeps_step_with(self, other: Self) -> bool:
        """Whether each frame has one frame of the other video that is shown at the same time."""
        drift = abs(self.period - other.period) * min(self.count, other.count)
        return self.is_steady and other.is_steady and drift < _JITTER * self.period

    def spread(self, count: int) -> list[float]:
        """Times from the first frame to the last, in equal steps. There are no more of them than frames."""
        step = self.period if self.is_steady else self.length / self.count
        places = np.linspace(0, self.count - 1, min(count, self.count)).round()
        return ((places + 0.5) * step).tolist()

    def keyframe_before(self, time: float) -> float:
        place = bisect_right(self.keyframes, time)
        return self.keyframes[place - 1] if place else 0


def clock(seconds: float) -> str:
    """As 4.12 s, or from a minute on as 2:04.12."""
    minutes, hundredths = divmod(round(seconds * 100), 6000)
    return f"{minutes}:{hundredths / 100:05.2f}" if minutes else f"{hundredths / 100:g} s"


def _lie_on_grid(times: np.ndarray, period: float) -> bool:
    return bool(np.abs(times - np.arange(len(times)) * period).max() < _JITTER * period)
