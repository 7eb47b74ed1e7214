"""Shapes of any kind, taken apart into runs of vertices: a point, a line or a ring each."""

from dataclasses import dataclass

import numpy as np
import shapely
from shapely import GeometryType


@dataclass(frozen=True, eq=False)
class Runs:
    vertices: np.ndarray  # a row of x, y and z for each
    numbers: np.ndarray  # for each vertex, its run
    owners: np.ndarray  # for each run, its shape. They are in order
    is_ring: np.ndarray
    is_hole: np.ndarray  # a hole follows the ring that it is in


def single_parts(geometries: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The points, lines and polygons in them, and the position of the shape that each is from."""
    parts, owners = geometries, np.arange(len(geometries))
    while (several := shapely.get_type_id(parts) >= GeometryType.MULTIPOINT).any():
        inner, outer = shapely.get_parts(parts[several], return_index=True)
        parts, owners = np.r_[parts[~several], inner], np.r_[owners[~several], owners[several][outer]]
    return parts, owners


def vertex_runs(geometries: np.ndarray) -> Runs:
    parts, owners = single_parts(geometries)
    holed = shapely.get_num_interior_rings(parts) > 0
    rings, polygons = shapely.get_rings(parts[holed], return_index=True)
    is_ring = np.r_[shapely.get_dimensions(parts[~holed]) == 2, np.ones(len(rings), bool)]
    is_hole = np.r_[np.zeros(np.count_nonzero(~holed), bool), np.diff(polygons, prepend=-1) == 0]
    runs, owners = np.r_[parts[~holed], rings], np.r_[owners[~holed], owners[holed][polygons]]
    order = np.argsort(owners, kind="stable")
    vertices, numbers = shapely.get_coordinates(runs[order], include_z=True, return_index=True)
    return Runs(np.nan_to_num(vertices), numbers, owners[order], is_ring[order], is_hole[order])
