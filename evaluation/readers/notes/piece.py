"""The notes of a piece, in the order in which they are played."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from evaluation.errors import UnreadableFile

MAX_NOTES = 500_000
DRUMS, UNKNOWN = 128, -1  # beside the General MIDI programs 0 to 127. A velocity may be unknown too
USUAL_BEAT = 0.5  # seconds, where a file gives no tempo

# A beat is a quarter note, and the first is 0. `graced` marks a grace note and the note that it leads into.
NOTE = np.dtype(
    [
        ("onset", float),
        ("length", float),
        ("pitch", int),
        ("velocity", int),
        ("program", int),
        ("part", int),
        ("graced", bool),
    ]
)
Note = tuple[float, float, int, int, int, int, bool]

_NAMES = ("C", "C#", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B")


@dataclass(frozen=True, eq=False)
class Piece:
    notes: np.ndarray  # of NOTE, timed in beats
    parts: tuple[str, ...]
    tempos: tuple[tuple[float, float], ...]  # from this beat on, a beat lasts so many seconds
    remarks: tuple[str, ...] = ()  # what the file holds that the notes do not show

    @classmethod
    def of(
        cls, notes: Sequence[Note], parts: Sequence[str], tempos: Mapping[float, float], remarks: Iterable[str] = ()
    ) -> Self:
        """Parts without notes are left out, and parts of the same name are numbered."""
        held = np.array(notes, NOTE)
        used, held["part"] = np.unique(held["part"], return_inverse=True)
        held = held[np.lexsort((held["part"], held["length"], held["pitch"], held["onset"]))]
        changes = tuple(sorted(({0.0: USUAL_BEAT} | dict(tempos)).items()))
        return cls(held, _numbered([parts[part] for part in used]), changes, tuple(remarks))

    def holding(self, notes: np.ndarray) -> Self:
        return replace(self, notes=notes)

    def timed_in(self, unit: str) -> np.ndarray:
        """A copy of the notes, with onsets and lengths in "beats" or in "seconds"."""
        return _retimed(self.notes, *self._clock()) if unit == "seconds" else self.notes.copy()

    def with_notes(self, notes: np.ndarray, unit: str) -> Self:
        """The reverse of `timed_in`."""
        return self.holding(_retimed(notes, *self._clock()[::-1]) if unit == "seconds" else notes)

    def _clock(self) -> tuple[np.ndarray, np.ndarray]:
        """Each change of tempo and a moment far after the end, in beats and in seconds."""
        beats, lengths = np.array([*self.tempos, (self.tempos[-1][0] + 2**40, 0)]).T
        return beats, np.append(0, np.cumsum(np.diff(beats) * lengths[:-1]))


def ends(notes: np.ndarray) -> np.ndarray:
    return notes["onset"] + notes["length"]


def pitch_name(pitch: int) -> str:
    """Middle C is 60, and C4."""
    return f"{_NAMES[pitch % 12]}{pitch // 12 - 1}"


def instrument_name(program: int) -> str:
    """Programs are counted from 1, as in the General MIDI list."""
    return {DRUMS: "drums", UNKNOWN: ""}.get(program, str(program + 1))


def check_count(count: int, file_name: str) -> None:
    if count > MAX_NOTES:
        raise UnreadableFile(f"{file_name} plays more than {MAX_NOTES:,} notes or bars, which is the limit.")


def _retimed(notes: np.ndarray, old: np.ndarray, new: np.ndarray) -> np.ndarray:
    timed = notes.copy()
    timed["onset"] = np.interp(notes["onset"], old, new)
    timed["length"] = np.interp(ends(notes), old, new) - timed["onset"]
    return timed


def _numbered(names: list[str]) -> tuple[str, ...]:
    total, seen, numbered = Counter(names), Counter[str](), []
    for name in names:
        seen[name] += 1
        numbered.append(f"{name} ({seen[name]})" if total[name] > 1 else name)
    return tuple(numbered)
