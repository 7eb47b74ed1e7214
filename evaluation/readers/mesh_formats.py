"""A function for each format, from a file to the corners of a Shape.

trimesh takes longer to import than a million triangles take to grade, so it is loaded only when needed. It is given
bytes and never a path, which leaves it no way to open a file or address that a mesh refers to.
"""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from evaluation.errors import UnreadableFile
from evaluation.geometry.polygons import triangulate
from evaluation.geometry.vectors import BATCH, batches
from evaluation.readers.text import read_text

MAX_PIECES = 10_000_000

_STL_HEADER = 84
_STL_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])
_STL_VERTEX = re.compile(r"vertex\s+[-+\w.,]+[ \t]+\S+[ \t]+\S+(?=\s+(?:vertex|endloop))")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*(e[-+]?\d+)?|\.\d+(e[-+]?\d+)?|nan|inf)")


def _stl(path: Path) -> np.ndarray:
    """The length tells binary from text, since many binary headers begin with "solid" too."""
    with path.open("rb") as file:
        head = file.read(2048)
    count = int.from_bytes(head[_STL_HEADER - 4 : _STL_HEADER], "little")
    spare = path.stat().st_size - _STL_HEADER - count * _STL_FACET.itemsize
    if spare and re.search(rb"outer\s+loop|endsolid", head.replace(b"\0", b"").lower()):
        return _text_stl(path)
    if spare < 0:
        raise UnreadableFile(f"{path.name} is cut short, or not in STL format.")
    _require_within_limit(path, count)
    corners = np.empty((3, 3, count), dtype=np.float32)
    with path.open("rb") as file:
        file.seek(_STL_HEADER)
        for batch in batches(count):
            facets = np.fromfile(file, _STL_FACET, batch.stop - batch.start)
            corners[..., batch] = facets["corners"].transpose(1, 2, 0)
    return corners


def _text_stl(path: Path) -> np.ndarray:
    from trimesh.exchange.stl import load_stl_ascii

    text = read_text(path).lower()
    if text.rfind("endsolid") < text.rfind("endfacet") or "endsolid" not in text:
        raise UnreadableFile(f"{path.name} is cut short: it does not end with endsolid.")
    # trimesh would misread a solid with "vertex" in its name, and a decimal comma. Batches keep its memory small.
    lines = (match[0].replace(",", ".") for match in _STL_VERTEX.finditer(text))
    vertices = [np.empty((0, 3))]
    while batch := "\n".join(islice(lines, 3 * BATCH)):
        vertices.append(load_stl_ascii(BytesIO(f"solid\n{batch}\nendsolid".encode()))["vertices"])
    return np.concatenate(vertices).reshape(text.count("endloop"), 3, 3).transpose(1, 2, 0)


def _obj(path: Path) -> np.ndarray:
    """trimesh miscounts corners numbered from the end, and folds concave faces, so it gets only the vertices."""
    rows: list[str] = []
    faces = []
    for line in re.sub(r"\\\r?\n", " ", read_text(path)).splitlines():
        keyword, *words = line.partition("#")[0].split() or [""]
        if keyword == "v":
            x, y, z = words[:3]
            rows.append(f"{x} {y} {z}".replace(",", "."))
        elif keyword == "f":
            numbers = [int(word.partition("/")[0]) for word in words]
            faces.append([number - 1 if number >= 0 else len(rows) + number for number in numbers])
    return _assemble(path, _vertices(rows), faces)


def _xyz(path: Path) -> np.ndarray:
    return _assemble(path, _vertices(list(_xyz_rows(path))), [])


def _xyz_rows(path: Path) -> Iterator[str]:
    """Lines above the first point are a heading, which may name the columns. Below it, each line must be a point."""
    columns, started = [0, 1, 2], False
    for number, line in enumerate(read_text(path).lower().splitlines(), 1):
        fields = _fields(line.lstrip("#/"))
        point = [fields[column] for column in columns if column < len(fields)]
        remark = line.lstrip().startswith(("#", "//"))
        if not remark and len(point) == 3 and all(map(_NUMBER.fullmatch, point)):
            started = True
            yield " ".join(point)
        elif {"x", "y", "z"} <= set(fields) and not started:
            columns = [fields.index(axis) for axis in "xyz"]
        elif started and fields and not remark:
            raise UnreadableFile(f"Line {number} of {path.name} does not hold three coordinates.")


def _fields(line: str) -> list[str]:
    """Where spaces or semicolons part the fields, a comma between digits is a decimal comma."""
    line = line.replace('"', "").replace(";", " ").replace(", ", " ")
    spaced = line.replace(",", ".").split()
    return spaced if len(spaced) >= 3 else line.replace(",", " ").split()


def _vertices(rows: list[str]) -> np.ndarray:
    from trimesh.exchange.xyz import load_xyz

    return load_xyz(BytesIO("\n".join(rows).encode()))["vertices"] if rows else np.empty((0, 3))


def _ply(path: Path) -> np.ndarray:
    header, end, body = path.read_bytes().partition(b"end_header")
    counts = {name: int(count) for name, count in re.findall(rb"(?m)^\s*element\s+(\w+)\s+(\d+)", header)}
    _require_within_limit(path, counts.get(b"face") or counts[b"vertex"])
    loaded = _load_ply(path, header + end, body)
    vertices, faces = loaded.get("vertices", np.empty((0, 3))), loaded.get("faces", [])
    if len(vertices) < counts[b"vertex"] or len(faces) < counts.get(b"face", 0):
        raise UnreadableFile(f"{path.name} is cut short: it holds less than its header lists.")
    if len(faces) > counts.get(b"face", 0):  # trimesh has cut faces of mixed sizes into fans, concave or not
        listed = loaded["metadata"]["_ply_raw"]["face"]["data"]
        faces = listed.get("vertex_indices", listed.get("vertex_index"))
    return _assemble(path, vertices, faces)


def _load_ply(path: Path, header: bytes, body: bytes) -> dict[str, Any]:
    from trimesh.exchange.ply import load_ply

    # trimesh stumbles over empty lines, and over comments that are not UTF-8.
    header = re.sub(rb"(?m)^[ \t]*(comment.*|obj_info.*|\s*)\n", b"", header)
    binary = b"format binary" in header
    data = header + (body if binary else re.sub(rb"\n\s*\n", b"\n", body))
    try:
        return load_ply(BytesIO(data), skip_materials=True, fix_texture=False)
    except ValueError as error:
        if not binary:
            raise
        raise UnreadableFile(
            f"{path.name} is cut short, or is a binary PLY whose faces differ in their number of corners. "
            "Export it as triangles, or as text."
        ) from error


def _glb(path: Path) -> np.ndarray:
    from trimesh import PointCloud, Trimesh, load_scene, transform_points

    data = path.read_bytes()
    _require_plain_glb(path, data)
    scene = load_scene(BytesIO(data), file_type="glb", skip_materials=True, process=False)
    placed = [(scene.geometry[name], matrix) for matrix, name in map(scene.graph.get, scene.graph.nodes_geometry)]
    parts = [(part.vertices, part.faces, matrix) for part, matrix in placed if isinstance(part, Trimesh)] or [
        (part.vertices, [], matrix) for part, matrix in placed if isinstance(part, PointCloud)
    ]
    _require_within_limit(path, sum(len(faces) or len(vertices) for vertices, faces, _ in parts))
    corners = [_assemble(path, transform_points(vertices, matrix), faces) for vertices, faces, matrix in parts]
    return np.concatenate(corners or [np.empty((3, 3, 0))], axis=2)


def _require_plain_glb(path: Path, data: bytes) -> None:
    contents = json.loads(data[20 : 20 + int.from_bytes(data[12:16], "little")])
    if any(not buffer.get("uri", "data:").startswith("data:") for buffer in contents.get("buffers", [])):
        raise UnreadableFile(f"{path.name} keeps its geometry in another file. Export it as one self-contained GLB.")
    if any(re.search("draco|meshopt", name) for name in contents.get("extensionsRequired", [])):
        raise UnreadableFile(f"{path.name} is compressed with Draco or meshopt. Export it without compression.")
    _require_within_limit(path, max((each["count"] for each in contents.get("accessors", [])), default=0) // 3)


def _assemble(path: Path, vertices: np.ndarray, faces: np.ndarray | Sequence[Sequence[int]]) -> np.ndarray:
    if not len(faces):
        _require_within_limit(path, len(vertices))
        return vertices.T[None].astype(float)
    if not (isinstance(faces, np.ndarray) and faces.shape[1:] == (3,)):
        faces = triangulate(vertices, faces)
    _require_within_limit(path, len(faces))
    if ((faces < 0) | (faces >= len(vertices))).any():
        raise UnreadableFile(f"{path.name} has a face with a corner that is not among its vertices.")
    return np.asarray(vertices, dtype=float)[faces].transpose(1, 2, 0)


def _require_within_limit(path: Path, count: int) -> None:
    if count > MAX_PIECES:
        raise UnreadableFile(f"{path.name} has {count:,} triangles or points, and the limit is {MAX_PIECES:,}.")


FORMATS: dict[str, Callable[[Path], np.ndarray]] = {
    ".stl": _stl,
    ".obj": _obj,
    ".ply": _ply,
    ".glb": _glb,
    ".xyz": _xyz,
}
