"""Time `lastexam score` on large meshes beside the usual trimesh recipe, each as a whole process.

The recipe samples the output and calls closest_point, in one direction; ours measures both and takes the lower score.
Usage: python benchmarks/meshes.py [scan] [cad] [far]
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import trimesh

TASK = """\
format = 1
title = "A large part"
subdomain = "accounting"
prompt = "Model the part as output/part.stl."

[[check]]
mode = "geometric"
output = "part.stl"
reference = "part.stl"
bands = [{within = 0.3, weight = 0.7}, {within = 2.0, weight = 0.3}]
"""
RECIPE = """
import json, resource, sys, trimesh
if sys.platform == "linux":
    resource.setrlimit(resource.RLIMIT_AS, (8 * 2**30, 8 * 2**30))
output, reference = trimesh.load_mesh(sys.argv[1]), trimesh.load_mesh(sys.argv[2])
points, _ = trimesh.sample.sample_surface(output, 10_000, seed=0)
_, distances, _ = trimesh.proximity.closest_point(reference, points)
print(json.dumps({"score": 0.7 * (distances <= 0.3).mean() + 0.3 * (distances <= 2).mean()}))
"""


def scan(wrong: bool) -> trimesh.Trimesh:
    """A million even triangles. The wrong one is stretched."""
    ring = trimesh.creation.torus(60, 20, major_sections=1000, minor_sections=498 if wrong else 500)
    return ring.apply_scale([1.03, 1, 1.01] if wrong else 1)


def cad(wrong: bool) -> trimesh.Trimesh:
    """A million triangles, tilted: a block of twelve, a drum of long slivers, and tiny ones on knobs."""
    block = trimesh.creation.box([300, 200, 20])
    drum = trimesh.creation.cylinder(51 if wrong else 50, 120, sections=25_000).apply_translation([0, 0, 70])
    knob = trimesh.creation.icosphere(subdivisions=6, radius=3.5 if wrong else 3)
    knobs = [knob.copy().apply_translation([x, 80, 10]) for x in np.linspace(-130, 130, 11)]
    part = trimesh.util.concatenate([block, drum, *knobs])
    return part.apply_transform(trimesh.transformations.rotation_matrix(0.7, [1, 2, 3]))


def far(wrong: bool) -> trimesh.Trimesh:
    """The right part in the wrong place."""
    return scan(wrong=False).apply_translation([0, 0, 150 if wrong else 0])


CASES = {"scan": scan, "cad": cad, "far": far}


def export(case: str, wrong: bool, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    CASES[case](wrong).export(path)


def timed(label: str, *command: str | Path) -> float | None:
    """Print a line about the command, and give its seconds unless it failed."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as child:
        printed = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    seconds = time.perf_counter() - start
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    verdict = f"failed: {printed.strip().splitlines()[-1:]}" if status else f"score {json.loads(printed)['score']:.3f}"
    print(f"  {label:8}{seconds:6.2f} s {usage.ru_utime + usage.ru_stime:6.2f} s CPU {megabytes:6.0f} MB  {verdict}")
    return None if status else seconds


def run(case: str, folder: Path) -> None:
    output, reference = folder / "output/part.stl", folder / "task/reference/part.stl"
    with ProcessPoolExecutor(1) as pool:  # a child's peak memory starts at its parent's, so this one stays small
        list(pool.map(export, [case, case], [True, False], [output, reference]))
    (folder / "task/task.toml").write_text(TASK)
    print(f"{case}: {CASES[case].__doc__}")
    ours = timed("ours", Path(sys.executable).with_name("lastexam"), "score", folder / "task", output.parent, "--json")
    recipe = timed("trimesh", sys.executable, "-c", RECIPE, output, reference)
    if ours and recipe:
        print(f"  {recipe / ours:.1f} times as fast")


if __name__ == "__main__":
    for name in sys.argv[1:] or CASES:
        with tempfile.TemporaryDirectory() as scratch:
            run(name, Path(scratch))
