"""MusicXML as it is played: at sounding pitch, with tied notes joined and repeats written out."""

import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate, islice, zip_longest
from pathlib import Path
from xml.etree.ElementTree import Element

from music21 import instrument, stream, tempo
from music21.musicxml.xmlToM21 import PartParser

from evaluation.readers.notes.musicxml_writer import musicxml_bytes
from evaluation.readers.notes.piece import DRUMS, MAX_NOTES, UNKNOWN, Note, Piece, check_count
from evaluation.readers.notes.repeats import playing_order
from evaluation.readers.notes.score_xml import cut_down, drum_keys, read_score
from evaluation.readers.notes.table import as_grids, from_table
from evaluation.readers.tables.sheet import Grid, Sheet

_UNREAD = {
    ".//ornaments/*": "ornaments",
    ".//arpeggiate": "arpeggios",
    ".//fermata": "fermatas",
    ".//pedal": "the sustain pedal",
    ".//harmony": "chord symbols",
    ".//cue": "cue notes",
}


@dataclass(frozen=True)
class _Written:
    onset: float  # in its bar
    length: float  # 0 for a grace note
    pitch: int
    tied: bool  # to the next note


@dataclass(frozen=True)
class _Bar:
    notes: tuple[_Written, ...] = ()
    length: float = 0
    tempos: tuple[tuple[float, float], ...] = ()


@dataclass(frozen=True)
class _Part:
    name: str
    program: int
    bars: list[_Bar]


class _Parser(PartParser):
    def xmlMeasureToMeasure(self, mxMeasure: Element) -> stream.Measure:
        """To add a bar to a part that is marked as sorted, music21 goes through all the earlier bars."""
        self.stream.isSorted = False
        return super().xmlMeasureToMeasure(mxMeasure)


def read_musicxml(path: Path) -> list[Grid]:
    return as_grids(load(path))


def write_musicxml(table: Sheet, path: Path) -> None:
    path.write_bytes(save(from_table(table), path.suffix.lower()))


def save(piece: Piece, extension: str) -> bytes:
    return musicxml_bytes(piece, zipped=extension == ".mxl")


def load(path: Path) -> Piece:
    root = read_score(path)
    remarks, written = list(_remarks(root)), root.findall("part")
    measures = list(zip_longest(*(part.findall("measure") for part in written), fillvalue=Element("measure")))
    order = list(islice(playing_order(measures), MAX_NOTES + 1))
    if skipped := len(measures) - len(set(order)):
        remarks.append(f"has repeat signs by which {skipped:,} of its bars are never played")
    listed = {each.get("id"): each for each in root.iterfind("part-list/score-part")}
    parts = [_part(each, listed.get(each.get("id"), Element("score-part")), len(measures)) for each in written]
    bars = [_in_all_parts(several) for several in zip(*(part.bars for part in parts), strict=True)]
    check_count(max(len(order), sum(len(bars[at].notes) for at in order)), path.name)
    starts = list(zip(order, accumulate((bars[at].length for at in order), initial=0.0), strict=False))
    notes = [note for number, part in enumerate(parts) for note in _played(part, number, starts)]
    return Piece.of(notes, [part.name for part in parts], _tempos(bars, starts), remarks)


def _remarks(root: Element) -> Iterator[str]:
    if unread := [name for place, name in _UNREAD.items() if root.find(place) is not None]:
        yield f"has {', '.join(unread)}, which the notes do not show"
    if any(float(alter.text or 0) % 1 for alter in root.iter("alter")):
        yield "has microtones, which are rounded to semitones"


def _part(written: Element, listed: Element, bar_count: int) -> _Part:
    name = " ".join(listed.findtext("part-name", "").split())
    is_drums = written.find(".//unpitched") is not None or listed.findtext("midi-instrument/midi-channel") == "10"
    cut_down(written, drum_keys(listed))
    # Given the part's instrument, music21 would assume its usual transposition. Only the file's own counts.
    parser = _Parser(written, Element("score-part", id="part"))
    with warnings.catch_warnings(action="ignore"):
        parser.parse()
    bars = list(_bars(parser.stream, parser.lastMeasureOffset))
    bars += [_Bar()] * (bar_count - len(bars))
    return _Part(name or "Part", DRUMS if is_drums else _program(listed, name), bars)


def _program(listed: Element, name: str) -> int:
    if program := listed.findtext("midi-instrument/midi-program", "").strip():
        return min(max(int(program) - 1, 0), 127)
    with suppress(instrument.InstrumentException):
        known = instrument.fromString(listed.findtext("score-instrument/instrument-name", "")[:80] or name[:80])
        return UNKNOWN if known.midiProgram is None else known.midiProgram
    return UNKNOWN


def _bars(part: stream.Part, end: float) -> Iterator[_Bar]:
    shifts = {each.offset: each.transposition for each in part.getElementsByClass(instrument.Instrument)}
    measures, shift = list(part.getElementsByClass(stream.Measure)), None
    for measure, following in zip(measures, [*(each.offset for each in measures[1:]), end], strict=False):
        shift = shifts.get(measure.offset, shift)
        marks = ((mark.offset, mark.getQuarterBPM()) for mark in measure.getElementsByClass(tempo.MetronomeMark))
        tempos = tuple((float(offset), 60 / speed) for offset, speed in marks if speed and speed > 0)
        notes = tuple(_written(measure, shift.semitones if shift else 0))
        yield _Bar(notes, float(following - measure.offset), tempos)


def _written(measure: stream.Measure, semitones: float) -> Iterator[_Written]:
    for chord in measure.notes:
        for note in getattr(chord, "notes", [chord]):
            tied = note.tie is not None and note.tie.type in ("start", "continue")
            yield _Written(float(chord.offset), float(chord.quarterLength), round(note.pitch.ps + semitones), tied)


def _in_all_parts(bars: tuple[_Bar, ...]) -> _Bar:
    """A part that rests has no say in the length: its rest fills a whole bar, also beside an upbeat."""
    length = max(bar.length for bar in [each for each in bars if each.notes] or bars)
    notes = tuple(note for bar in bars for note in bar.notes)
    tempos = dict(change for bar in bars for change in bar.tempos)
    return _Bar(notes, length, tuple(sorted(tempos.items())))


def _tempos(bars: list[_Bar], starts: list[tuple[int, float]]) -> dict[float, float]:
    """After a jump, the tempo is the one that is in force at that place in the score."""
    before: list[tuple[tuple[float, float], ...]] = [()]
    for bar in bars:
        before.append(bar.tempos[-1:] or before[-1])
    tempos, following = {}, 0
    for at, start in starts:
        resumed = [(0, seconds) for _, seconds in before[at]] if at != following else []
        tempos.update({max(start + onset, 0): seconds for onset, seconds in (*resumed, *bars[at].tempos)})
        following = at + 1
    return tempos


def _played(part: _Part, number: int, starts: list[tuple[int, float]]) -> list[Note]:
    notes: list[Note] = []
    held: dict[tuple[int, float], list[int]] = defaultdict(list)  # the notes whose ties end at a pitch and a beat
    for at, start in starts:
        graces = {note.onset for note in part.bars[at].notes if not note.length}
        for note in part.bars[at].notes:
            onset, end = start + note.onset, start + note.onset + note.length
            if earlier := held.get((note.pitch, round(onset, 2))):
                place = earlier.pop(0)
                notes[place] = (notes[place][0], end - notes[place][0], *notes[place][2:])
            else:
                place = len(notes)
                notes.append((onset, note.length, note.pitch, UNKNOWN, part.program, number, note.onset in graces))
            if note.tied:
                held[note.pitch, round(end, 2)].append(place)
    return notes
