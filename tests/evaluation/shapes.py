"""Small meshes, as arrays indexed by triangle, corner and axis, and the files that hold them."""

import numpy as np
import trimesh

from evaluation.geometry.shape import Shape


def plate(width=100.0, depth=100.0, at=(0, 0, 0)):
    a, b, c, d = (0, 0, 0), (width, 0, 0), (width, depth, 0), (0, depth, 0)
    return np.array([[a, b, c], [a, c, d]], dtype=float) + at


def strips(count):
    """The default plate in other triangles."""
    return np.concatenate([plate(100 / count, at=(100 / count * place, 0, 0)) for place in range(count)])


def block():
    return np.array(trimesh.creation.box([40, 20, 10]).triangles)


def shape_of(triangles):
    return Shape(np.ascontiguousarray(np.transpose(triangles, (1, 2, 0))))


def as_trimesh(triangles):
    return trimesh.Trimesh(**trimesh.triangles.to_kwargs(triangles), process=False)


def stl(triangles, header=b""):
    facets = np.zeros(len(triangles), dtype=[("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
    facets["corners"] = triangles
    return header.ljust(80) + len(triangles).to_bytes(4, "little") + facets.tobytes()


def text_stl(triangles, name="part"):
    loops = ("".join(f"  vertex {x} {y} {z}\n" for x, y, z in triangle) for triangle in triangles)
    facets = "".join(f"facet normal 0 0 1\n outer loop\n{loop} endloop\nendfacet\n" for loop in loops)
    return f"solid {name}\n{facets}endsolid {name}\n"


def xyz(points):
    return "".join(f"{x} {y} {z}\n" for x, y, z in points)
