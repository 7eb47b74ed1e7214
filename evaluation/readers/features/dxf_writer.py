"""A drawing's layers saved again for the audit, as polylines, hatches, points, texts and bare dimensions."""

from io import BytesIO, StringIO
from math import acos, degrees
from typing import Any

import ezdxf
import numpy as np
import shapely
from ezdxf.math import X_AXIS, Vec3

from evaluation.readers.features.layers import FeatureFile
from evaluation.readers.features.units import unit_code


def save(features: FeatureFile, binary: bool = False) -> dict[str, bytes]:
    document = ezdxf.new("R2018", units=unit_code(features.unit))
    for layer in features.layers:
        for row, shape in enumerate(layer.geometries):
            parts = shapely.get_parts(shape) if shape is not None else ()
            runs = [Vec3.list(np.nan_to_num(shapely.get_coordinates(part, include_z=True))) for part in parts]
            cells = {name: column[row] for name, column in layer.attributes.items()}
            for entity in _added(document.modelspace(), runs, cells) if runs else ():
                entity.dxf.unprotected_set("layer", layer.name)  # ezdxf reads names that it would refuse to write
    stream = BytesIO() if binary else StringIO()
    document.write(stream, fmt="bin" if binary else "asc")
    content = stream.getvalue()
    return {".dxf": content if isinstance(content, bytes) else content.encode()}


def _added(space: Any, runs: list[list[Vec3]], cells: dict[str, str]) -> list[Any]:
    match cells["kind"]:
        case "point":
            return [space.add_point(runs[0][0])]
        case "text":
            return [
                space.add_text(" ".join(cells["text"].split()).replace("^", "^ "), dxfattribs={"insert": runs[0][0]})
            ]
        case "dimension":
            return [
                space.new_entity("DIMENSION", _dimension([run[0] for run in runs], cells) | {"text": cells["text"]})
            ]
        case "fill":
            return [_fill(space, run) for run in runs]
    return [_line(space, run) for run in runs]


def _line(space: Any, run: list[Vec3]) -> Any:
    if len(run) == 2:
        return space.add_line(*run)
    if len({point.z for point in run}) > 1:
        return space.add_polyline3d(run)
    line = space.add_lwpolyline((), dxfattribs={"elevation": run[0].z})
    line.lwpoints.set([(point.x, point.y, 0, 0, 0) for point in run])  # one by one, this takes quadratic time
    return line


def _fill(space: Any, run: list[Vec3]) -> Any:
    """A hatch lies in a plane, which need not be level."""
    spans = [point - run[0] for point in run]
    longest = max(spans, key=lambda span: span.magnitude)
    normal = max((longest.cross(span) for span in spans), key=lambda vector: vector.magnitude)
    is_level = not normal.magnitude or len({point.z for point in run}) == 1
    hatch = space.add_hatch(dxfattribs={} if is_level else {"extrusion": normal.normalize()})
    points = list(hatch.ocs().points_from_wcs(run))
    hatch.dxf.elevation = (0, 0, points[0].z)
    hatch.paths.add_polyline_path([point.vec2 for point in points])
    return hatch


def _dimension(points: list[Vec3], cells: dict[str, str]) -> dict[str, Any]:
    """The simplest one that measures the same at the same points."""
    named = dict(zip(("defpoint2", "defpoint3", "defpoint4", "defpoint"), points, strict=False))
    if len(points) > 2:
        return named | {"dimtype": 5 if len(points) == 3 else 2}
    length = float(cells["length"])
    if len(points) == 1:
        return {"dimtype": 4, "defpoint": points[0], "defpoint4": points[0] + X_AXIS * length}
    span = points[1] - points[0]
    if length >= span.magnitude_xy:
        return named | {"dimtype": 1}
    return named | {"dimtype": 0, "angle": span.angle_deg + degrees(acos(length / span.magnitude_xy))}
