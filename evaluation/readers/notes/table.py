"""A piece as a table with a row for each note, for the checks that work on tables."""

from collections.abc import Iterator

import numpy as np

from evaluation.errors import UnreadableFile
from evaluation.readers.notes.piece import DRUMS, UNKNOWN, Piece, instrument_name, pitch_name
from evaluation.readers.tables.sheet import Grid, Sheet

COLUMNS = ("part", "instrument", "pitch", "name", "onset_beats", "length_beats", "onset_s", "length_s", "velocity")


def as_grids(piece: Piece) -> list[Grid]:
    return [Grid(rows_of(piece), header=COLUMNS)]


def rows_of(piece: Piece) -> Iterator[tuple[str, ...]]:
    seconds = piece.timed_in("seconds")[["onset", "length"]].tolist()
    for (onset, length, pitch, velocity, program, part, _), heard in zip(piece.notes.tolist(), seconds, strict=True):
        times = (f"{time:.4f}".rstrip("0").rstrip(".") for time in (onset, length, *heard))
        name, force = "" if program == DRUMS else pitch_name(pitch), "" if velocity == UNKNOWN else str(velocity)
        yield piece.parts[part], instrument_name(program), str(pitch), name, *times, force


def from_table(table: Sheet) -> Piece:
    if not all(map(table.has, COLUMNS)):
        raise UnreadableFile(f"A table of notes needs the columns {', '.join(COLUMNS)}.")
    try:
        return _piece(table)
    except (ValueError, KeyError, OverflowError) as error:
        raise UnreadableFile(f"This table cannot be saved as notes: {error}") from error


def _piece(table: Sheet) -> Piece:
    onsets, lengths, starts, durations = (np.array(table[name], float) for name in COLUMNS[4:8])
    programs = {instrument_name(program): program for program in range(UNKNOWN, DRUMS + 1)}
    parts = {name: number for number, name in enumerate(dict.fromkeys(table["part"]))}
    rows = zip(onsets, lengths, table["pitch"], table["velocity"], table["instrument"], table["part"], strict=True)
    notes = [
        (onset, length, int(pitch), int(velocity or UNKNOWN), programs[instrument], parts[part], False)
        for onset, length, pitch, velocity, instrument, part in rows
    ]
    beats, first = np.unique(np.r_[0, onsets, onsets + lengths].round(3), return_index=True)
    tempos = np.diff(np.r_[0, starts, starts + durations][first]) / np.diff(beats)
    return Piece.of(notes, list(parts), dict(zip(beats, tempos.clip(0.001, 16), strict=False)))
