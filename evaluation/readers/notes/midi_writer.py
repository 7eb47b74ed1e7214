"""Saves a piece as MIDI, for the audit."""

from collections.abc import Iterable, Iterator
from io import BytesIO
from itertools import chain

import mido

from evaluation.errors import UnreadableFile
from evaluation.readers.notes.piece import DRUMS, UNKNOWN, Piece

TICKS = 15360  # of a beat. The usual 96, 192, 256, 480, 960 and 1024 all divide it
DRUM_CHANNEL = 9
MELODIC_CHANNELS = [channel for channel in range(16) if channel != DRUM_CHANNEL]

_USUAL_VELOCITY = 80

Event = tuple[int, mido.Message]  # at this tick


def midi_bytes(piece: Piece, ticks: int = TICKS, one_track: bool = False) -> bytes:
    """`ticks` are for one beat. With `one_track` the file is of type 0, and a note ends with velocity 0."""
    try:
        tempos = [
            (round(beat * ticks), mido.MetaMessage("set_tempo", tempo=round(tempo * 1e6)))
            for beat, tempo in piece.tempos
        ]
        release = "note_on" if one_track else "note_off"
        parts = [_events(piece, part, ticks, release) for part in range(len(piece.parts))]
        tracks = [_track(chain(tempos, *parts))] if one_track else [_track(each) for each in (tempos, *parts)]
        buffer = BytesIO()
        mido.MidiFile(type=int(not one_track), ticks_per_beat=ticks, tracks=tracks).save(file=buffer)
    except ValueError as error:
        raise UnreadableFile(f"These notes cannot be saved as MIDI: {error}") from error
    return buffer.getvalue()


def _events(piece: Piece, part: int, ticks: int, release: str) -> Iterator[Event]:
    yield 0, mido.MetaMessage("track_name", name=piece.parts[part].encode().decode("latin-1"))
    playing = None
    for onset, length, pitch, velocity, program, *_ in sorted(piece.notes[piece.notes["part"] == part].tolist()):
        channel = DRUM_CHANNEL if program == DRUMS else MELODIC_CHANNELS[part % len(MELODIC_CHANNELS)]
        start, force = round(onset * ticks), _USUAL_VELOCITY if velocity == UNKNOWN else velocity
        if program not in (playing, DRUMS, UNKNOWN):
            yield start, mido.Message("program_change", channel=channel, program=(playing := program))
        yield start, mido.Message("note_on", channel=channel, note=pitch, velocity=force)
        yield round((onset + length) * ticks), mido.Message(release, channel=channel, note=pitch, velocity=0)


def _track(events: Iterable[Event]) -> mido.MidiTrack:
    track, now = mido.MidiTrack(), 0
    for tick, message in sorted(events, key=lambda event: event[0]):
        message.time, now = tick - now, tick
        track.append(message)
    return track
