"""Standard MIDI files."""

from bisect import bisect_right
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from io import BytesIO
from itertools import pairwise
from operator import itemgetter
from pathlib import Path

import mido
from mido.midifiles.meta import MetaSpec_key_signature, add_meta_spec

from evaluation.errors import UnreadableFile
from evaluation.readers.notes.midi_writer import DRUM_CHANNEL, midi_bytes
from evaluation.readers.notes.piece import DRUMS, USUAL_BEAT, Note, Piece, check_count
from evaluation.readers.notes.table import as_grids, from_table
from evaluation.readers.tables.sheet import Grid, Sheet
from evaluation.readers.text import decode

MAX_MEGABYTES = 8

_SUSTAIN = 64


class _AnyKey(MetaSpec_key_signature):
    """mido refuses a whole file over a key signature that it has no name for, such as one of eight sharps."""

    type = "key_signature"

    def decode(self, message: mido.MetaMessage, data: list[int]) -> None:
        with suppress(mido.KeySignatureError):
            super().decode(message, data)


add_meta_spec(_AnyKey)


@dataclass
class _Track:
    name: str = ""
    port: int = 0
    end: int = 0
    # By channel and pitch: the tick and velocity of each key press, and the tick of each release.
    presses: dict[tuple[int, int], list[tuple[int, int]]] = field(default_factory=lambda: defaultdict(list))
    releases: dict[tuple[int, int], list[int]] = field(default_factory=lambda: defaultdict(list))
    programs: dict[int, list[tuple[int, int]]] = field(default_factory=lambda: defaultdict(list))  # by channel
    tempos: dict[int, float] = field(default_factory=dict)
    unread: set[str] = field(default_factory=set)

    @property
    def channels(self) -> list[int]:
        return sorted({channel for channel, _ in self.presses})


def read_midi(path: Path) -> list[Grid]:
    return as_grids(load(path))


def write_midi(table: Sheet, path: Path) -> None:
    path.write_bytes(midi_bytes(from_table(table)))


def save(piece: Piece, extension: str) -> bytes:
    return midi_bytes(piece)


def load(path: Path) -> Piece:
    if path.stat().st_size > MAX_MEGABYTES * 2**20:
        raise UnreadableFile(f"{path.name} is larger than {MAX_MEGABYTES} MB, the limit for MIDI.")
    file = mido.MidiFile(file=BytesIO(path.read_bytes()), clip=True)
    tracks: list[_Track] = []
    for messages in file.tracks:  # the tracks of type 2 are played one after another
        tracks.append(_gathered(messages, tracks[-1].end if tracks and file.type == 2 else 0))
    check_count(sum(len(presses) for track in tracks for presses in track.presses.values()), path.name)
    ticks = _ticks_per_beat(file.ticks_per_beat)
    tempos = {tick / ticks: tempo for track in tracks for tick, tempo in track.tempos.items()}
    unread = " and ".join(sorted({each for track in tracks for each in track.unread}))
    remarks = [f"uses {unread}, which the notes do not show"] if unread else []
    return Piece.of(*_notes(tracks, ticks), tempos if file.ticks_per_beat > 0 else {}, remarks)


def _ticks_per_beat(division: int) -> float:
    """A negative division counts frames of a film, and ticks in a frame. Such a file has no tempo."""
    if division > 0:
        return division
    frames = -(division >> 8)
    return (29.97 if frames == 29 else frames) * (division & 0xFF) * USUAL_BEAT


def _gathered(messages: mido.MidiTrack, start: int) -> _Track:
    track = _Track(_name(messages), end=start)
    for message in messages:
        track.end += message.time
        if message.type == "note_on" and message.velocity:
            track.presses[message.channel, message.note].append((track.end, message.velocity))
        elif message.type in ("note_on", "note_off"):
            track.releases[message.channel, message.note].append(track.end)
        elif message.type == "program_change":
            track.programs[message.channel].append((track.end, message.program))
        elif message.type == "set_tempo" and message.tempo:
            track.tempos[track.end] = message.tempo / 1e6
        elif message.type == "midi_port":
            track.port = message.port
        elif message.type == "pitchwheel" and message.pitch:
            track.unread.add("pitch bends")
        elif message.is_cc(_SUSTAIN) and message.value >= 64:
            track.unread.add("the sustain pedal")
    return track


def _name(messages: mido.MidiTrack) -> str:
    """mido reads all text as Latin-1."""
    name = messages.name.replace("\0", " ")
    with suppress(UnreadableFile):
        name = decode(name.encode("latin-1")) if not name.isascii() else name
    return " ".join(name.split())


def _notes(tracks: list[_Track], ticks: float) -> tuple[list[Note], list[str]]:
    """And the names of the parts. A part is one channel of one track."""
    notes: list[Note] = []
    names: list[str] = []
    parts: dict[int, int] = {}  # the latest on each channel
    shared = _programs_by_channel(tracks)
    for number, (before, track) in enumerate(pairwise([_Track(), *tracks]), 1):
        channels = [] if _is_next_staff(track, before) else track.channels
        for channel in channels:
            parts[channel] = len(names)
            names.append(f"Channel {channel + 1}" if len(channels) > 1 else track.name or f"Track {number}")
        for (channel, pitch), presses in track.presses.items():
            programs = track.programs.get(channel) or shared[track.port, channel]
            ends = _ends(presses, track.releases[channel, pitch], track.end)
            for (start, velocity), end in zip(presses, ends, strict=True):
                program = DRUMS if channel == DRUM_CHANNEL else _program_at(start, programs)
                notes.append((start / ticks, (end - start) / ticks, pitch, velocity, program, parts[channel], False))
    return notes, names


def _is_next_staff(track: _Track, before: _Track) -> bool:
    """Notation programs write a track for each staff of a piano. The second has the same name, or no set-up at all."""
    is_alike = track.name == before.name if track.name else bool(before.programs) and not track.programs
    return is_alike and (track.port, track.channels) == (before.port, before.channels)


def _programs_by_channel(tracks: list[_Track]) -> dict[tuple[int, int], list[tuple[int, int]]]:
    """For a track that leaves it to another track to choose its instrument."""
    shared: dict[tuple[int, int], list[tuple[int, int]]] = defaultdict(list)
    for track in tracks:
        for channel, changes in track.programs.items():
            shared[track.port, channel] += changes
    return defaultdict(list, {place: sorted(changes, key=itemgetter(0)) for place, changes in shared.items()})


def _program_at(tick: int, changes: list[tuple[int, int]]) -> int:
    made = bisect_right(changes, tick, key=itemgetter(0))
    return changes[made - 1][1] if made else 0


def _ends(presses: list[tuple[int, int]], releases: list[int], last: int) -> list[int]:
    """The first press gets the first release. If they do not pair up, a release ends all that sounds, as on a synth."""
    if len(presses) == len(releases) and all(start <= end for (start, _), end in zip(presses, releases, strict=True)):
        return releases
    stops = [*releases, last]
    return [stops[bisect_right(releases, start)] for start, _ in presses]
