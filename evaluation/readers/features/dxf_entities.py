"""What each kind of DXF entity is to a comparison: a line, a fill, a point, a text or a dimension."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from math import degrees, inf
from textwrap import TextWrapper
from typing import Any

import numpy as np
import shapely
from ezdxf import decode_dxf_unicode
from ezdxf.entities.dimension import measure_angle_between_three_points
from ezdxf.math import BoundingBox, Vec3
from ezdxf.path import from_hatch
from ezdxf.render import MeshBuilder
from ezdxf.tools.text import plain_text, unified_alignment

from evaluation.errors import UnreadableFile
from evaluation.readers.features.layers import Geometries, Layer, as_geometries
from evaluation.readers.tables.stored import stored_text

COLUMNS = ("kind", "entity", "block", "text", "length", "angle", "text_height", "rotation", "anchor")

Run = list[Vec3]
Curve = Callable[[float], Iterable[Vec3]]  # from a precision to the ends of straight pieces

_COARSEST, _FINEST = 1e-3, 1e-7  # of a curve's size
_LINEAR, _ALIGNED, _TWO_LINES, _DIAMETER, _RADIUS, _THREE_POINTS, _ORDINATE = range(7)
_X_ORDINATE = 64
_LETTER_WIDTH = 0.8  # of its height
_CONTROLS = re.compile(r"[\0-\10\13-\37]")


@dataclass(frozen=True)
class Entity:
    kind: str
    runs: list[Run | Curve]  # of a point, a text or a dimension: one run of separate points
    cells: dict[str, Any] = field(default_factory=dict)

    @property
    def is_blank(self) -> bool:
        return not any(self.runs) or (self.kind == "text" and not self.cells["text"])

    @property
    def is_points(self) -> bool:
        return self.kind not in ("line", "fill")


def entity_of(source: Any, block: str) -> Entity | None:
    """None for a kind that is not read."""
    if entity := _entity(source):
        entity.cells.update(kind=entity.kind, entity=source.dxftype(), block=block)
    return entity


def layer_of_entities(name: str, entities: list[Entity], precision: float, room: int, file_name: str) -> Layer:
    """`room` is the most vertices that it may have."""
    vertices: list[tuple[float, float, float]] = []
    sizes, owners = [], []
    for owner, entity in enumerate(entities):
        for run in entity.runs:
            points = [point.xyz for point in (run(precision) if callable(run) else run)]
            vertices += points * 2 if len(points) == 1 and not entity.is_points else points
            sizes.append(len(vertices))
            owners.append(owner)
        if len(vertices) > room:
            raise UnreadableFile(f"{file_name} has too many vertices once its curves are cut into straight pieces.")
    runs = np.repeat(np.arange(len(sizes)), np.diff([0, *sizes]))
    shapes = _shapes(np.array(vertices).reshape(-1, 3), runs, np.array(owners, int), entities)
    attributes = {column: [stored_text(entity.cells.get(column)) for entity in entities] for column in COLUMNS}
    return Layer(name, as_geometries(list(shapes), file_name), attributes)


def readable(text: str) -> str:
    r"""Old versions spell other letters as \U+00E9, and ezdxf keeps a byte that it cannot decode as a surrogate."""
    return text if text.isascii() and "\\" not in text else decode_dxf_unicode(text).encode(errors="replace").decode()


def _shapes(vertices: np.ndarray, runs: np.ndarray, owners: np.ndarray, entities: list[Entity]) -> Geometries:
    shapes = np.full(len(entities), None, object)
    loose = np.array([entity.is_points for entity in entities], bool)[owners[runs]]
    if loose.any():
        shapely.multipoints(vertices[loose], indices=owners[runs[loose]], out=shapes)
    if not loose.all():
        used, numbers = np.unique(runs[~loose], return_inverse=True)
        shapely.multilinestrings(
            shapely.linestrings(vertices[~loose], indices=numbers), indices=owners[used], out=shapes
        )
    return np.where(shapely.get_num_geometries(shapes) == 1, shapely.get_geometry(shapes, 0), shapes)


def _entity(source: Any) -> Entity | None:
    match source.dxftype():
        case "POINT":
            return Entity("point", [[source.dxf.location]])
        case "TEXT" | "ATTRIB" | "ATTDEF":
            return _text(source)
        case "MTEXT":
            return _label(source, _wrapped(source), source.dxf.insert, source.dxf.char_height, source.get_rotation())
        case "DIMENSION" | "ARC_DIMENSION":
            return _dimension(source)
        case "HATCH" | "MPOLYGON":
            return Entity(
                "fill", [_loop(loop) for path in from_hatch(source) for loop in path.sub_paths() if len(loop)]
            )
        case "SOLID" | "TRACE":
            return Entity("fill", [source.wcs_vertices(close=True)])
    return None if (runs := _lines(source)) is None else Entity("line", runs)


def _lines(source: Any) -> list[Run | Curve] | None:
    match source.dxftype():
        case "LINE":
            return [[source.dxf.start, source.dxf.end]]
        case "ARC" | "CIRCLE":
            return [_curve(source.flattening, abs(source.dxf.radius))] if source.dxf.radius else []
        case "ELLIPSE":
            return [_curve(source.flattening, source.dxf.major_axis.magnitude)]
        case "SPLINE" | "HELIX":
            spline = source.construction_tool()
            return [_curve(spline.flattening, BoundingBox(spline.control_points).size.magnitude)]
        case "LWPOLYLINE" | "POLYLINE":
            return _polyline(source)
        case "LEADER":
            return [Vec3.list(source.vertices)]
        case "3DFACE":
            return [source.wcs_vertices(close=True)]
        case "MESH":
            return [[*face, face[0]] for face in MeshBuilder.from_mesh(source).faces_as_vertices()]
    return None


def _polyline(source: Any) -> list[Run | Curve]:
    is_light = source.dxftype() == "LWPOLYLINE"
    if source.has_arc or not (is_light or source.is_2d_polyline or source.is_3d_polyline):
        return [run for part in source.virtual_entities() for run in _lines(part) or ()]
    if is_light:
        points = list(source.vertices_in_wcs())
    else:  # one that was fitted to a spline also keeps the spline's control points, which are not drawn
        vertices = zip(source.points_in_wcs(), source.vertices, strict=True)
        points = [point for point, vertex in vertices if not vertex.dxf.flags & vertex.SPLINE_FRAME_CONTROL_POINT]
    return [points + points[:1] if source.is_closed else points]


def _loop(path: Any) -> Curve:
    path.close()
    return _curve(path.flattening if path.has_curves else lambda _: path.control_vertices(), path.bbox().size.magnitude)


def _curve(flattening: Curve, size: float) -> Curve:
    """Raises at once for a curve that cannot be followed. Its roughest form, which every reading needs, is kept."""
    if not 0 <= size < inf:
        raise ValueError("a curve without a size")
    coarse = (size or 1) * _COARSEST
    rough = list(flattening(coarse))
    return lambda precision: rough if precision >= coarse else flattening(max(precision, coarse * _FINEST / _COARSEST))


def _text(source: Any) -> Entity:
    _, place, end = source.get_placement()
    words = plain_text(source.dxf.tag) if source.dxftype() == "ATTDEF" else source.plain_text()
    ocs = source.ocs()
    rotation = degrees(ocs.to_wcs(Vec3.from_deg_angle(source.dxf.rotation)).angle)
    place = ocs.to_wcs(place if end is None else place.lerp(end))
    return _label(source, words, place, source.dxf.height, rotation)


def _wrapped(source: Any) -> str:
    """Broken into lines about where its box breaks it. That matters only to a picture."""
    letters = source.dxf.get("width", 0) / (source.dxf.char_height * _LETTER_WIDTH or inf)
    wrapper = TextWrapper(int(letters), break_long_words=False, break_on_hyphens=False)
    return "\n".join(map(wrapper.fill, source.plain_text(split=True))) if letters >= 1 else source.plain_text()


def _label(source: Any, words: str, place: Vec3, height: float, rotation: float) -> Entity:
    """Its `anchor` says which point of the text is at its place, as Pillow spells that."""
    across, down = unified_alignment(source)
    cells = {"text": _CONTROLS.sub("", readable(words)).strip(), "text_height": height, "rotation": round(rotation, 6)}
    return Entity("text", [[place]], cells | {"anchor": "lmr"[across] + "sdmam"[down]})


def _dimension(source: Any) -> Entity | None:
    """What it measures and where. The place of its line and of its figure is left to the person who draws."""
    dxf = source.dxf
    first, second, third, fourth = (Vec3(dxf.get(f"defpoint{number}", (0, 0))) for number in ("", 2, 3, 4))
    kind = _THREE_POINTS if source.dxftype() == "ARC_DIMENSION" else source.dimtype
    if kind in (_LINEAR, _ALIGNED):
        points, cells = [second, third], {"length": source.get_measurement()}
    elif kind in (_RADIUS, _DIAMETER):
        points, cells = [first if kind == _RADIUS else first.lerp(fourth)], {"length": source.get_measurement()}
    elif kind == _ORDINATE:
        points, cells = [second], {"length": abs((second - first)[0 if dxf.dimtype & _X_ORDINATE else 1])}
    elif kind == _THREE_POINTS:
        points, cells = [second, third, fourth], {"angle": measure_angle_between_three_points(source)}
    elif kind == _TWO_LINES:
        points, cells = [second, third, fourth, first], {"angle": source.get_measurement()}
    else:
        return None
    override = "" if dxf.text == "<>" else readable(plain_text(dxf.text)).strip()
    return Entity("dimension", [points], {name: round(value, 9) for name, value in cells.items()} | {"text": override})
