"""Grades many notes and long recordings. Time should grow about linearly, and a recording's memory not at all."""

import resource
import time
import wave
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from evaluation.grading import grade
from evaluation.readers.notes import Piece, piece_bytes
from evaluation.task import load_task

RATE = 44_100
TASK = """
format = 1
title = "A long piece"
subdomain = "audio_music"
prompt = "Write output/{name}."

[[check]]
mode = "{mode}"
output = "{name}"
reference = "{name}"
"""
CASES = [  # the mode, the file, its notes or minutes, and the output's mistake
    *(("notes", "piece.mid", count, "none") for count in (25_000, 100_000, 400_000)),
    ("notes", "piece.mid", 100_000, "transposed"),
    ("notes", "piece.mid", 100_000, "other notes"),
    *(("notes", "piece.musicxml", count, "none") for count in (25_000, 100_000)),
    *(("sound", "mix.wav", minutes, "none") for minutes in (5, 20)),
    ("sound", "mix.wav", 5, "too quiet"),
]


def write_notes(path: Path, count: int, mistake: str, is_output: bool) -> None:
    """Eight parts. An output is a little late."""
    random, places = np.random.default_rng(int(mistake == "other notes")), np.arange(count)
    pitches = random.integers(36, 90, count) + (mistake == "transposed")
    onsets, lengths = places // 8 / 2 + is_output / 32, random.choice([0.25, 0.375], count)
    rows = zip(onsets, lengths, pitches, places % 8, strict=True)
    notes = [(onset, length, pitch, 80, 0, part, False) for onset, length, pitch, part in rows]
    path.write_bytes(piece_bytes(Piece.of(notes, list("ABCDEFGH"), {}), path.name))


def write_sound(path: Path, minutes: int, mistake: str, is_output: bool) -> None:
    random, gain = np.random.default_rng(0), 0.5 if mistake == "too quiet" else 1 - is_output / 1000
    with wave.open(str(path), "wb") as file:
        file.setparams((2, 2, RATE, 0, "NONE", ""))
        for _ in range(60 * minutes):
            file.writeframes((random.integers(-9000, 9000, 2 * RATE) * gain).astype("<i2").tobytes())


def write_case(folder: Path, mode: str, name: str, size: int, mistake: str) -> None:
    (folder / "task.toml").write_text(TASK.format(mode=mode, name=name))
    write = write_notes if mode == "notes" else write_sound
    for side, made in (("reference", "none"), ("output", mistake)):
        (folder / side).mkdir(exist_ok=True)
        write(folder / side / name, size, made, side == "output")


def measured(folder: Path) -> tuple[float, float, float]:
    """CPU seconds, peak memory in MB, and the score."""
    start = time.process_time()
    score = grade(load_task(folder), folder / "output").score
    return time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024, score


def main() -> None:
    print(f"{'file':16}{'notes or min':>13}  {'mistake':12}{'CPU s':>7}{'MB':>6}  score")
    # Each step has a process of its own, so that its peak memory is its own.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for mode, name, size, mistake in CASES:
            with TemporaryDirectory() as scratch:
                pool.submit(write_case, Path(scratch), mode, name, size, mistake).result()
                seconds, memory, score = pool.submit(measured, Path(scratch)).result()
            assert (score == 1) == (mistake == "none"), f"{name} with the mistake {mistake!r} scores {score}"
            print(f"{name:16}{size:13,}  {mistake:12}{seconds:7.1f}{memory:6.0f}  {score:.3f}", flush=True)


if __name__ == "__main__":
    main()
