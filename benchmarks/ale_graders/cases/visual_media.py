"""Visual media. A judge has a part in each of these graders, so only the part that is code is compared."""

import wave
from dataclasses import dataclass, replace
from pathlib import Path

import av
import mido
import numpy as np

from benchmarks.ale_graders.case import Case, Cause, check, only_ale, only_ours
from benchmarks.ale_graders.files import File, written

PROGRAMS = (73, 42)  # flute and cello


@dataclass(frozen=True)
class Note:
    part: int
    pitch: int
    start: float  # in beats, of half a second each
    length: float
    velocity: int


def _midi(notes: list[Note], ticks: int = 480, order: tuple[int, ...] = (0, 1), programs: tuple = PROGRAMS) -> File:
    song = mido.MidiFile(ticks_per_beat=ticks)
    for part in order:
        own = [note for note in notes if note.part == part]
        events = [(round(note.start * ticks), note.velocity, note.pitch) for note in own]
        events += [(round((note.start + note.length) * ticks), 0, note.pitch) for note in own]
        track, now = song.add_track(f"Part {part}"), 0
        track.append(mido.Message("program_change", channel=part, program=programs[part]))
        for tick, velocity, pitch in sorted(events):
            track.append(mido.Message("note_on", channel=part, note=pitch, velocity=velocity, time=tick - now))
            now = tick
    return written("transcription.mid", song.save)


def transcription() -> Case:
    random = np.random.default_rng(21)
    notes = [
        Note(part, int(random.integers(12)) + (72, 48)[part], 2 * n, 1, int(random.integers(50, 100)))
        for part in (0, 1)
        for n in range(12)
    ]

    def one(**changes: float) -> File:
        return _midi([*notes[:5], replace(notes[5], **changes), *notes[6:]])

    key = _midi(notes)
    brief = {"tempo_bpm": 120, "instruments": [{"gm_program": program} for program in PROGRAMS]}
    return Case(
        "visual_media/music_transcription",
        output=(key,),
        # ALE rounds to a sixteenth note, which is 0.125 s here.
        checks=(check("notes", key, onset_within=0.0625, length_within=0.125, instruments=True, parts=True),),
        ale_key=(key.named("reference.mid"), File("task_brief.json", brief)),
        right={
            "other ticks": _midi(notes, ticks=96),
            "tracks in another order": _midi(notes, order=(1, 0)),
            "a note 0.05 s late": one(start=10.1),
            "a note a tenth shorter": one(length=0.9),
            "all of it softer": _midi([replace(note, velocity=note.velocity - 20) for note in notes]),
        },
        damaged={
            "a wrong pitch": one(pitch=notes[5].pitch + 1),
            "a note 0.075 s late": one(start=10.15),
            "a note half as long": one(length=0.5),
            "a note missing": _midi(notes[1:]),
            "a note in the other part": one(part=1),
            "a wrong instrument": _midi(notes, programs=(0, PROGRAMS[1])),
            "loud for soft": _midi([replace(note, velocity=150 - note.velocity) for note in notes]),
        },
        explained={
            "loud for soft": only_ours(Cause.LACKING, "ALE compares velocities by rank, and `notes` only by amount."),
        },
    )


def _video(frames: np.ndarray, name: str = "output.mp4", quality: int = 12) -> File:
    def write(path: Path) -> None:
        with av.open(path, "w") as container:
            stream = container.add_stream("libx264", rate=10, options={"crf": str(quality)})
            stream.height, stream.width = frames.shape[1:3]
            for frame in frames:
                container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, format="rgb24")))
            container.mux(stream.encode())

    return written(name, write)


def keyed_composite() -> Case:
    y, x = np.mgrid[:144, :256]
    scene = np.stack([40 + x // 2, 60 + y // 2, 90 + 120 * (x // 32 % 2)], axis=-1).astype(np.uint8)
    green = np.full_like(scene, (0, 190, 60))

    def shot(background: np.ndarray, late: int = 0) -> np.ndarray:
        discs = (np.hypot(x - 60 - 6 * (n - late), y - 72) < 36 for n in range(20))
        return np.stack([np.where(disc[..., None], np.uint8((250, 220, 180)), background) for disc in discs])

    frames = shot(scene)
    key, glitch = _video(frames), np.concatenate([frames[:7], shot(green)[7:8], frames[8:]])
    edges = "ALE gives 1 only if every edge pixel is the same, which another encoding spoils."
    return Case(
        "visual_media/chroma_key_from_reference",
        output=(key,),
        checks=(check("video", key),),
        ale_key=(key, _video(shot(green), "input.mp4")),
        right={"encoded without loss": _video(frames, quality=0), "compressed more": _video(frames, quality=20)},
        damaged={
            "not keyed": _video(shot(green)),
            "no subject": _video(np.stack([scene] * 20)),
            "three frames late": _video(shot(scene, late=3)),
            "one frame not keyed": _video(glitch),
        },
        explained=dict.fromkeys(("encoded without loss", "compressed more"), only_ours(Cause.MEASURE, edges)),
    )


def _stem(signal: np.ndarray, width: int = 2) -> File:
    def write(path: Path) -> None:
        with wave.open(str(path), "wb") as file:
            file.setparams((1, width, 22_050, 0, "NONE", ""))
            file.writeframes((signal.clip(-1, 1 - 1e-9) * 2 ** (8 * width - 1)).astype(f"<i{width}").tobytes())

    return written("Lead.wav", write)


def migrated_stems() -> Case:
    seconds = np.arange(22_050) / 22_050

    def tone(pitch: float, decay: float = 0.5) -> np.ndarray:
        return 0.2 * sum(decay**n * np.sin(2 * np.pi * pitch * (n + 1) * seconds) for n in range(6))

    key, alike = _stem(tone(220)), "ALE compares the mean timbre, and `sound` the signal."
    return Case(
        "visual_media/project_migration",
        output=(key,),
        checks=(check("sound", key),),
        ale_key=(key,),
        right={"in 32 bits": _stem(tone(220), width=4), "a similar instrument": _stem(tone(220, decay=0.6))},
        damaged={"silence": _stem(0 * seconds), "clipped": _stem(9 * tone(220)), "a wrong note": _stem(tone(262))},
        explained=dict.fromkeys(
            ("a similar instrument", "a wrong note", "cut off halfway"), only_ale(Cause.MEASURE, alike)
        ),
    )
