"""A mesh or a point cloud, drawn."""

from pathlib import Path

from evaluation.geometry.drawing import draw_mesh
from evaluation.previews import is_small
from evaluation.readers.meshes import read_mesh, unit_of
from evaluation.results import Picture


def preview(path: Path, part: str = "") -> Picture | None:
    if not is_small(path):
        return None
    shape = read_mesh(path)
    sides = " × ".join(f"{side:.4g}" for side in shape.size)
    return Picture(title=f"{path.name}, {sides} {unit_of(path)}".strip(), png=draw_mesh(shape))
