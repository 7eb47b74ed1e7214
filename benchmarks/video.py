"""Grades a minute of 1080p beside decoding both files. The target is at most 2 times that cost, in flat memory.

By default the picture is a slow pan, which is quick to decode and so the hardest case. Name a video to use it instead.
"""

import resource
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import numpy as np
from PIL import Image

from evaluation.grading import grade
from evaluation.task import load_task

WIDTH, HEIGHT, RATE = 1920, 1080, 25
LOOP_SECONDS = 2  # this much is encoded, and its packets are then repeated
TASK = """
format = 1
title = "A minute of video"
subdomain = "animation_3d"
prompt = "Deliver output/clip.mp4."

[[gate]]
mode = "files"
files = ["clip.mp4"]

[[check]]
mode = "video"
output = "clip.mp4"
reference = "clip.mp4"
"""

# The length in seconds, and how many frames late the output is.
CASES = {"10 s, encoded again": (10, 0), "60 s, encoded again": (60, 0), "60 s, all wrong": (60, 10)}


def pictures(source: str) -> Iterator[av.VideoFrame]:
    if source:
        with av.open(source) as media:
            yield from (frame.reformat(WIDTH, HEIGHT, "yuv420p") for frame in media.decode(video=0))
        return
    noise = np.random.default_rng(0).integers(256, size=(54, 120, 3), dtype=np.uint8)
    scene = Image.fromarray(noise).resize((2400, HEIGHT), Image.Resampling.BICUBIC)
    for left in range(0, scene.width - WIDTH, 4):
        yield av.VideoFrame.from_image(scene.crop((left, 0, left + WIDTH, HEIGHT)))


def encode(path: Path, source: str, crf: int, late: int) -> None:
    with av.open(path, "w") as media:
        stream = media.add_stream("libx264", RATE, {"preset": "veryfast", "crf": str(crf)})
        stream.width, stream.height = WIDTH, HEIGHT
        for place, frame in enumerate(islice(pictures(source), late, late + LOOP_SECONDS * RATE)):
            frame.pts, frame.time_base, frame.pict_type = place, 1 / stream.codec_context.framerate, 0
            media.mux(stream.encode(frame))
        media.mux(stream.encode(None))


def write_clip(path: Path, source: str, crf: int, seconds: int, late: int) -> None:
    if not (loop := path.parent.parent / f"loop-{crf}-{late}.mp4").exists():
        encode(loop, source, crf, late)
    with av.open(path, "w") as output:
        for start in range(0, seconds, LOOP_SECONDS):
            with av.open(loop) as media:
                stream = output.streams[0] if start else output.add_stream_from_template(media.streams.video[0])
                for packet in media.demux(video=0):
                    if packet.pts is not None and packet.dts is not None:
                        ticks = round(start / packet.time_base)
                        packet.pts, packet.dts, packet.stream = packet.pts + ticks, packet.dts + ticks, stream
                        output.mux(packet)


def decoding(folder: Path) -> float:
    frames = 0
    for name in ("reference", "output"):
        with av.open(folder / name / "clip.mp4") as media:
            frames += sum(1 for _ in media.decode(video=0))
    return frames


def grading(folder: Path) -> float:
    return grade(load_task(folder), folder / "output").score


def measured(work: Callable[[Path], float], folder: Path) -> tuple[float, float, float]:
    """CPU seconds, peak memory in MB, and the result."""
    start = time.process_time()
    result = work(folder)
    return time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024, result


def main(source: str = "") -> None:
    print(f"{'output':22}{'ours s':>8}{'decoding s':>12}{'ratio':>7}{'ours MB':>9}  score")
    # Each step has a process of its own, so that its peak memory is its own.
    with TemporaryDirectory() as scratch, ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        folder = Path(scratch)
        (folder / "task.toml").write_text(TASK)
        (folder / "reference").mkdir()
        (folder / "output").mkdir()
        for name, (seconds, late) in CASES.items():
            pool.submit(write_clip, folder / "reference/clip.mp4", source, 18, seconds, 0).result()
            pool.submit(write_clip, folder / "output/clip.mp4", source, 23, seconds, late).result()
            ours, memory, score = pool.submit(measured, grading, folder).result()
            theirs, _, frames = pool.submit(measured, decoding, folder).result()
            assert frames == 2 * seconds * RATE, f"{frames} frames were decoded"
            assert (score == 1) == (not late), f"{name} scores {score}"
            print(f"{name:22}{ours:8.2f}{theirs:12.2f}{ours / theirs:7.1f}{memory:9.0f}  {score:.3f}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
