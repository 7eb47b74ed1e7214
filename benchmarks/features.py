"""Grades maps and drawings of 25,000 and 100,000 features. The target is seconds, growing about linearly."""

import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import shapely

from evaluation.grading import grade
from evaluation.readers.features import saved_features
from evaluation.readers.features.layers import FeatureFile, Layer
from evaluation.readers.features.systems import reprojected, system_named
from evaluation.task import load_task

TASK = """
format = 1
title = "Many parcels"
subdomain = "accounting"
prompt = "Write output/parcels{ending}."

[[gate]]
mode = "files"
files = ["parcels{ending}"]

[[check]]
mode = "features"
output = "parcels{ending}"
reference = "parcels{ending}"
within = 0.1
abs = 0.01
"""


def parcels(count: int) -> Layer:
    """Four-sided plots of about 20 m that touch each other, in UTM."""
    side, random = int(count**0.5) + 2, np.random.default_rng(0)
    nodes = np.dstack(np.mgrid[:side, :side]) * 20 + random.uniform(-4, 4, (side, side, 2)) + (500_000, 5_600_000)
    rings = np.stack([nodes[:-1, :-1], nodes[1:, :-1], nodes[1:, 1:], nodes[:-1, 1:]], axis=2).reshape(-1, 4, 2)
    shapes = shapely.polygons(rings[:count])
    attributes = {
        "parcel": [f"P{number}" for number in range(count)],
        "use": random.choice(["house", "shop", "field"], count).tolist(),
        "area": [f"{area:.2f}" for area in shapely.area(shapes)],
    }
    return Layer("parcels", shapes, attributes, system_named("EPSG:32632"))


def in_degrees(layer: Layer) -> Layer:
    degrees = system_named("EPSG:4326")
    return replace(layer.transformed(lambda vertices: reprojected(vertices, layer.crs, degrees)), crs=degrees)


def with_more_vertices(layer: Layer) -> Layer:
    return replace(layer, geometries=shapely.segmentize(layer.geometries, 15))


def half_moved(layer: Layer) -> Layer:
    moved = layer.transformed(lambda vertices: vertices + np.array([1, 0, 0]))
    return replace(layer, geometries=np.where(np.arange(len(layer)) % 2, moved.geometries, layer.geometries))


def at_one_place(layer: Layer) -> Layer:
    return replace(layer, geometries=np.full(len(layer), shapely.Point(500_000, 5_600_000)))


def as_outlines(layer: Layer) -> Layer:
    return Layer("parcels", shapely.boundary(layer.geometries), {"kind": ["line"] * len(layer)})


def unchanged(layer: Layer) -> Layer:
    return layer


Change = Callable[[Layer], Layer]

# The format, how the answer key is made from the parcels, how the output is made from that, and its score.
CASES: dict[str, tuple[str, Change, Change, float]] = {
    "GeoPackage, shuffled": (".gpkg", unchanged, unchanged, 1),
    "GeoJSON, in degrees": (".geojson", unchanged, in_degrees, 1),
    "Shapefile, more vertices": (".shp", unchanged, with_more_vertices, 1),
    "GeoPackage, half moved": (".gpkg", unchanged, half_moved, 0.5),
    "GeoPackage, one place": (".gpkg", at_one_place, unchanged, 1),
    "DXF, more vertices": (".dxf", as_outlines, with_more_vertices, 1),
}


def write_case(folder: Path, name: str, count: int) -> None:
    ending, prepare, change, _ = CASES[name]
    key = prepare(parcels(count))
    (folder / "task.toml").write_text(TASK.format(ending=ending))
    for place, layer in (("reference", key), ("output", change(key).only(np.random.default_rng(1).permutation(count)))):
        (folder / place).mkdir()
        for extension, content in saved_features(FeatureFile((layer,), unit=1), ending).items():
            (folder / place / f"parcels{extension}").write_bytes(content)


def measured(folder: Path) -> tuple[float, float, float]:
    """CPU seconds with the loading of libraries, peak memory in MB, and the score."""
    start = time.process_time()
    score = grade(load_task(folder), folder / "output").score
    return time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024, score


def main() -> None:
    print(f"{'case':28}{'features':>9}{'CPU s':>8}{'MB':>7}  score")
    # Each step has a process of its own, so that its peak memory is its own.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for name, (*_, expected) in CASES.items():
            for count in list(map(int, sys.argv[1:])) or (25_000, 100_000):
                with TemporaryDirectory() as scratch:
                    pool.submit(write_case, Path(scratch), name, count).result()
                    seconds, memory, score = pool.submit(measured, Path(scratch)).result()
                assert abs(score - expected) < 1e-9, f"{name} should score {expected}, and scores {score}"
                print(f"{name:28}{count:9,}{seconds:8.1f}{memory:7.0f}  {score:.3f}", flush=True)


if __name__ == "__main__":
    main()
