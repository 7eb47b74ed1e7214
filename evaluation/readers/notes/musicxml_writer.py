"""Saves a piece as MusicXML, for the audit. It plays rightly, and is not meant to be printed.

music21's writer refuses lengths that notation has no sign for, and the audit moves notes by just such amounts.
"""

from collections import defaultdict
from collections.abc import Iterator
from io import BytesIO
from itertools import pairwise
from xml.etree.ElementTree import Element, SubElement, tostring
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np

from evaluation.readers.notes.piece import DRUMS, UNKNOWN, Piece, check_count, ends
from evaluation.readers.notes.score_xml import CONTAINER, set_pitch

_DIVISIONS = 10080  # of a beat
_BAR = 4 * _DIVISIONS

Placed = tuple[int, int, Element]  # its start and length, in divisions


def musicxml_bytes(piece: Piece, zipped: bool) -> bytes:
    root = Element("score-partwise", version="4.0")
    listing = SubElement(root, "part-list")
    bar_count = int(ends(piece.notes).max(initial=0) // 4) + 1
    check_count(bar_count, "The piece")
    for number, name in enumerate(piece.parts or ("Part",)):
        notes = piece.notes[piece.notes["part"] == number]
        listing.append(_listed(f"P{number}", name, notes["program"][0] if len(notes) else UNKNOWN))
        root.append(_part(f"P{number}", [*(() if number else _tempos(piece)), *_notes(notes)], bar_count))
    text = tostring(root, "utf-8", xml_declaration=True)
    return _zipped(text) if zipped else text


def _listed(id: str, name: str, program: int) -> Element:
    listed = Element("score-part", id=id)
    SubElement(listed, "part-name").text = "".join(filter(str.isprintable, name))
    if program != UNKNOWN:
        key, value = ("midi-channel", 10) if program == DRUMS else ("midi-program", program + 1)
        SubElement(SubElement(listed, "midi-instrument", id=f"{id}-I"), key).text = str(value)
    return listed


def _tempos(piece: Piece) -> Iterator[Placed]:
    for beat, seconds in piece.tempos:
        yield round(beat * _DIVISIONS), 0, Element("sound", tempo=f"{60 / seconds:.9g}")


def _notes(notes: np.ndarray) -> Iterator[Placed]:
    """A note is cut at each bar line, and tied over it."""
    for onset, length, pitch, *_ in sorted(notes.tolist()):
        start, end = round(onset * _DIVISIONS), round((onset + length) * _DIVISIONS)
        cuts = [start, *range((start // _BAR + 1) * _BAR, end, _BAR), end]
        for since, until in pairwise(cuts):
            note = Element("note")
            if start == end:
                SubElement(note, "grace")
            set_pitch(SubElement(note, "pitch"), pitch)
            if start < end:
                SubElement(note, "duration").text = str(until - since)
            note.extend([Element("tie", type=kind) for kind in ["stop"] * (since > start) + ["start"] * (until < end)])
            yield since, until - since, note


def _part(id: str, placed: list[Placed], bar_count: int) -> Element:
    part, bars = Element("part", id=id), defaultdict(list)
    for start, length, element in placed:
        bars[start // _BAR].append((start % _BAR, length, element))
    for number in range(bar_count):
        measure, now = SubElement(part, "measure", number=str(number + 1)), 0
        if not number:
            SubElement(SubElement(measure, "attributes"), "divisions").text = str(_DIVISIONS)
        rest = Element("note")  # it gives the bar its length
        SubElement(rest, "rest")
        SubElement(rest, "duration").text = str(_BAR)
        for start, length, element in [(0, _BAR, rest), *bars[number]]:
            if start != now:
                move = SubElement(measure, "forward" if start > now else "backup")
                SubElement(move, "duration").text = str(abs(start - now))
            measure.append(element)
            now = start + length
    return part


def _zipped(text: bytes) -> bytes:
    buffer = BytesIO()
    with ZipFile(buffer, "w", ZIP_DEFLATED) as archive:
        archive.writestr(CONTAINER, '<container><rootfiles><rootfile full-path="score.xml"/></rootfiles></container>')
        archive.writestr("score.xml", text)
    return buffer.getvalue()
