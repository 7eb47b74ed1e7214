import json
import os
import struct
from contextlib import suppress

import numpy as np
import pytest
import trimesh

from evaluation.errors import UnreadableFile
from evaluation.isolation import confined
from evaluation.readers.meshes import read_mesh
from tests.evaluation.building import write_files
from tests.evaluation.shapes import as_trimesh, block, plate, stl, text_stl, xyz

BLOCK = as_trimesh(block() / 8)
TEXT_STL = text_stl(BLOCK.triangles)
OBJ = BLOCK.export(file_type="obj")
TEXT_PLY = BLOCK.export(file_type="ply", encoding="ascii")
BLOCKS = {
    "binary.stl": stl(BLOCK.triangles),
    "solid header.stl": stl(BLOCK.triangles, b"solid block, outer loop endsolid"),
    "padded.STL": stl(BLOCK.triangles, b"solid") + b"\r\n",
    "text.stl": TEXT_STL,
    "windows.stl": "\ufeff" + TEXT_STL.upper().replace("\n", "\r\n"),
    "utf-16.stl": TEXT_STL.encode("utf-16"),
    "decimal commas.stl": TEXT_STL.replace(".", ","),
    "odd name.stl": text_stl(BLOCK.triangles, "vertex normal solid café").encode("cp1252"),
    "two solids.stl": text_stl(BLOCK.triangles[:5]) + text_stl(BLOCK.triangles[5:]),
    "plain.obj": OBJ,
    "tabs.obj": "\ufeff" + OBJ.replace(" ", "\t").replace("\n", " # note\r\n  "),
    "binary.ply": BLOCK.export(file_type="ply"),
    "text.ply": TEXT_PLY,
    "windows.ply": b"\xef\xbb\xbf" + TEXT_PLY.replace(b"comment", b"comment caf\xe9").replace(b"\n", b"\r\n\r\n"),
    "old mac.ply": TEXT_PLY.replace(b"\n", b"\r"),
    "plain.glb": BLOCK.export(file_type="glb"),
}
POINTS = [[1.5, -2.0, 3.25], [4.0, 5.5, 6.0]]
CLOUDS = {
    "plain.xyz": xyz(POINTS),
    "colours.xyz": "2\n1.5 -2 3.25 255 0 0\n\n4 5.5 6 0 0.5 300\n",
    "commas.xyz": "Survey of the yard\nX,Y,Z\n1.5,-2,3.25\n4, 5.5, 6\n,,\n",
    "semicolons.xyz": "\ufeff1,5;-2;3,25\r\n4;5,5;6\r\n",
    "named columns.xyz": "//id z y x\n1 3.25 -2 1.5\n# 0 0 0 0\n2 6 5.5 4\n",
    "missed ray.xyz": xyz(POINTS) + "nan nan nan\n",
    "cloud.ply": trimesh.PointCloud(POINTS).export(file_type="ply"),
    "cloud.glb": trimesh.PointCloud(POINTS).export(file_type="glb"),
    "cloud.obj": "v 1.5 -2 3.25\nv 4 5.5 6\n",
}
ELL = [(2, 0, 0), (2, 1, 0), (1, 1, 0), (1, 2, 0), (0, 2, 0), (0, 0, 0)]
ELL_OBJ = "".join(f"v {x} {y} {z}\n" for x, y, z in ELL)


def text_ply(points, faces):
    axes = "".join(f"property float {axis}\n" for axis in "xyz")
    return (
        f"ply\nformat ascii 1.0\nelement vertex {len(points)}\n{axes}element face {len(faces)}\n"
        f"property list uchar int vertex_indices\nend_header\n{xyz(points)}"
    ) + "".join(f"{len(face)} {' '.join(map(str, face))}\n" for face in faces)


def binary_ply(points, faces, order="<"):
    """Each face has a colour after its corners."""
    header = text_ply(points, faces).partition("end_header")[0] + "property uchar red\nend_header\n"
    header = header.replace("ascii", "binary_little_endian" if order == "<" else "binary_big_endian")
    rows = (struct.pack(f"{order}B{len(face)}iB", len(face), *face, 255) for face in faces)
    return header.encode() + np.array(points, f"{order}f").tobytes() + b"".join(rows)


def altered_glb(change):
    glb = BLOCKS["plain.glb"]
    end = 20 + int.from_bytes(glb[12:16], "little")
    contents = json.loads(glb[20:end])
    change(contents)
    text = json.dumps(contents).encode()
    return struct.pack("<4sIII4s", b"glTF", 2, 20 + len(text) + len(glb) - end, len(text), b"JSON") + text + glb[end:]


@pytest.fixture
def read(tmp_path):
    return lambda name, content: read_mesh(write_files(tmp_path, {name: content}) / name)


@pytest.mark.parametrize("name", BLOCKS)
def test_every_way_of_saving_a_part_gives_its_triangles(read, name):
    assert np.array_equal(read(name, BLOCKS[name]).corners.transpose(2, 0, 1), BLOCK.triangles)


@pytest.mark.parametrize("name", CLOUDS)
def test_every_way_of_saving_a_cloud_gives_its_points(read, name):
    assert read(name, CLOUDS[name]).corners.transpose(0, 2, 1).tolist() == [POINTS]


@pytest.mark.parametrize(
    ("name", "content", "area"),
    [
        ("ell.obj", ELL_OBJ + "f 1/1/1 2/2/1 3/3/1 \\\n 4/4/1 5/5/1 6/6/1\n", 3),
        ("dart.obj", ELL_OBJ + "f 2//1 3//1 4//1 6//1\n", 1),
        ("ell.ply", text_ply(ELL, [range(6)]), 3),
        ("mixed.ply", text_ply(ELL, [range(6), (1, 2, 3)]), 3.5),
        ("mixed.obj", ELL_OBJ + "f 1 2 3 4 5 6\nf 2 3 4", 3.5),
        ("binary.ply", binary_ply(ELL, [range(6)], ">"), 3),
        ("mixed binary.ply", binary_ply(ELL, [range(6), (1, 2, 3)]), 3.5),
        ("four corners on average.ply", binary_ply(ELL, [(1, 2, 3, 5), (1, 2, 3), (0, 1, 2, 3, 5)], ">"), 3.5),
    ],
)
def test_a_concave_face_keeps_its_outline(read, name, content, area):
    assert read(name, content).areas.sum() == pytest.approx(area)


def test_obj_corners_numbered_from_the_end_count_from_where_they_stand(read):
    objects = (f"o part\nv 0 0 {z}\nv 1 0 {z}\nv 0 1 {z}\nf -3 -2 -1\n" for z in (0, 7))

    assert read("two.obj", "".join(objects)).corners[0, 2].tolist() == [0, 7]


def test_a_glb_scene_places_each_instance(read):
    scene = trimesh.Scene()
    scene.graph.update("rig", matrix=trimesh.transformations.scale_and_translate(2, [0, 0, 100]))
    scene.add_geometry(as_trimesh(plate(1, 1)), geom_name="tile", parent_node_name="rig")
    scene.graph.update("second", "rig", geometry="tile", translation=[5, 0, 0])

    shape = read("scene.glb", scene.export(file_type="glb"))

    assert (len(shape), shape.bounds.tolist()) == (4, [[0, 0, 100], [12, 2, 100]])


SQUARE = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (1, 1, 0)]


def square_glb(mode=5, order=(0, 1, 2, 3), **copies):
    """Its corners are normalised bytes, with a spare byte after each."""
    arrays = {"POSITION": np.array([(*corner, 0) for corner in SQUARE], "u1") * 255, "order": np.array(order, "u4")}
    arrays |= {name: np.array(values, "f4") for name, values in copies.items()}
    starts = np.cumsum([0, *(array.nbytes for array in arrays.values())]).tolist()
    kinds = [(5121, "VEC3"), (5125, "SCALAR"), *((5126, f"VEC{len(values[0])}") for values in copies.values())]
    instancing = {"attributes": {name: place for place, name in enumerate(copies, 2)}}
    contents = {
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0, "scale": [2, 2, 2], "extensions": {"EXT_mesh_gpu_instancing": instancing}}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1, "mode": mode}]}],
        "buffers": [{"byteLength": starts[-1]}],
        "bufferViews": [{"buffer": 0, "byteOffset": start} | ({} if start else {"byteStride": 4}) for start in starts],
        "accessors": [
            {"bufferView": place, "componentType": number, "type": kind, "count": len(array), "normalized": not place}
            for place, ((number, kind), array) in enumerate(zip(kinds, arrays.values(), strict=True))
        ],
    }
    text, binary = json.dumps(contents).encode(), b"".join(array.tobytes() for array in arrays.values())
    head = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(binary), len(text), b"JSON")
    return head + text + struct.pack("<I4s", len(binary), b"BIN") + binary


@pytest.mark.parametrize(("mode", "order"), [(4, (0, 1, 2, 1, 2, 3)), (5, (0, 1, 2, 3)), (6, (0, 1, 3, 2))])
def test_a_quantised_glb_has_its_real_size_in_triangles_a_strip_or_a_fan(read, mode, order):
    shape = read("part.glb", square_glb(mode, order))
    assert (shape.areas.sum(), shape.bounds.tolist()) == (4, [[0, 0, 0], [2, 2, 0]])


def test_each_copy_of_an_instanced_glb_is_moved_turned_and_scaled(read):
    turns = [(0, 0, 0, 1), (0, 0, 0.5**0.5, 0.5**0.5)]  # the second is a quarter turn about z
    glb = square_glb(TRANSLATION=[(0, 0, 0), (0, 0, 5)], ROTATION=turns, SCALE=[(1, 1, 1), (3, 1, 1)])
    shape = read("part.glb", glb)
    assert shape.areas.sum() == pytest.approx(16)
    assert shape.bounds.round(5).tolist() == [[-2, 0, 0], [2, 6, 10]]


@pytest.mark.parametrize("strips", [[(0, 1, 2, 3, -1, 4, 5, 6)], [(0, 1, 2, 3), (4, 5, 6)]])
@pytest.mark.parametrize("written", [text_ply, binary_ply])
def test_a_ply_of_triangle_strips_is_a_surface(read, written, strips):
    content = written([*SQUARE, (5, 0, 0), (7, 0, 0), (5, 1, 0)], strips)
    content = (content if isinstance(content, bytes) else content.encode()).replace(b" face ", b" tristrips ")
    shape = read("part.ply", content)
    assert (len(shape), shape.areas.sum()) == (3, 2)


def test_triangles_without_area_are_left_out(read):
    line = [[[0, 0, 0], [500, 0, 0], [900, 0, 0]]]

    assert read("part.stl", stl(np.concatenate([plate(), line]))).size.tolist() == [100, 100, 0]


FAULTS = {
    "empty.stl": (b"", "is empty"),
    "prose.stl": ("no geometry today", "not in STL format"),
    "prose.obj": ("no geometry today", "no triangles"),
    "prose.ply": ("no geometry today", "not in PLY format"),
    "prose.glb": ("no geometry today", "not in GLB format"),
    "prose.xyz": ("no geometry today", "no points"),
    "part.iges": ("S      1", "not named as a mesh"),
    "no facets.stl": (stl(np.empty((0, 3, 3))), "no triangles"),
    "no facets in text.stl": (text_stl([]), "no triangles"),
    "flat.stl": (stl(np.ones((3, 3, 3))), "none of its triangles has an area"),
    "nan.stl": (stl(np.concatenate([plate(), plate(np.nan)])), "NaN"),
    "nan in text.stl": (text_stl(plate(np.nan)), "NaN"),
    "infinite.obj": ("v 0 0 0\nv inf 0 0\nv 0 1 0\nf 1 2 3", "infinite"),
    "vast.stl": (stl(plate(1e30)), "beyond"),
    "short.stl": (BLOCKS["binary.stl"][:-20], "cut short"),
    "short text.stl": (TEXT_STL[:600], "cut short"),
    "short.ply": (BLOCKS["binary.ply"][:-20], "cut short"),
    "short text.ply": (text_ply(ELL, [(0, 1, 2), (1, 2, 3)])[:-8], "cut short"),
    "short.glb": (BLOCKS["plain.glb"][:-20], "cut short"),
    "short.xyz": ("1 2 3\n4 5", "Line 2"),
    "corner past the end.obj": (ELL_OBJ + "f 1 2 9", "not among its vertices"),
    "corner zero.obj": (ELL_OBJ + "f 0 1 2", "not among its vertices"),
    "draco.glb": (altered_glb(lambda glb: glb.update(extensionsRequired=["KHR_draco_mesh_compression"])), "Draco"),
    "too many.ply": (TEXT_PLY.replace(b"face 12", b"face 10000001"), "limit is 10,000,000"),
    "too many.glb": (altered_glb(lambda glb: glb["accessors"][0].update(count=10**10)), "limit is 10,000,000"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_faulty_file_is_refused_with_the_cause(read, name):
    content, cause = FAULTS[name]

    with pytest.raises(UnreadableFile, match=cause):
        read(name, content)


@pytest.mark.parametrize(("count", "limit"), [(10_000_001, "limit is 10,000,000"), (20_000_000, "512 MB")])
def test_an_stl_past_the_limits_is_refused(tmp_path, count, limit):
    with (tmp_path / "huge.stl").open("wb") as file:
        file.write(bytes(80) + count.to_bytes(4, "little"))
        file.truncate(84 + 50 * count)

    with pytest.raises(UnreadableFile, match=limit):
        read_mesh(tmp_path / "huge.stl")


def test_instances_count_towards_the_limit(read):
    scene = trimesh.Scene({"ball": trimesh.creation.icosphere(5)})
    for number in range(500):
        scene.graph.update(f"copy {number}", geometry="ball", translation=[number, 0, 0])

    with pytest.raises(UnreadableFile, match="10,260,480 triangles"):
        read("crowd.glb", scene.export(file_type="glb"))


def test_a_glb_cannot_borrow_geometry_from_another_file(read, tmp_path):
    glb = BLOCKS["plain.glb"]
    (tmp_path / "key.bin").write_bytes(glb[28 + int.from_bytes(glb[12:16], "little") :])

    with pytest.raises(UnreadableFile, match="another file"):
        read("part.glb", altered_glb(lambda contents: contents["buffers"][0].update(uri="key.bin")))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("part.obj", "mtllib side.dat\nusemtl steel\n" + OBJ),
        ("part.ply", TEXT_PLY.replace(b"element vertex", b"comment TextureFile side.dat\nelement vertex")),
        ("part.glb", altered_glb(lambda glb: glb.update(images=[{"uri": "side.dat"}], materials=[{}]))),
    ],
    ids=["obj", "ply", "glb"],
)
def test_materials_and_textures_are_never_opened(tmp_path, name, content):
    write_files(tmp_path, {name: content})
    os.mkfifo(tmp_path / "side.dat")  # opening it would wait for ever

    assert len(confined(read_mesh, tmp_path / name, seconds=60)) == 12


@pytest.mark.parametrize("name", ["binary.stl", "text.stl", "plain.obj", "binary.ply", "text.ply", "plain.glb"])
def test_damage_never_gives_anything_but_a_sound_shape_or_a_refusal(read, name):
    random = np.random.default_rng(0)
    whole = np.frombuffer(BLOCKS[name] if isinstance(BLOCKS[name], bytes) else BLOCKS[name].encode(), np.uint8)
    for _ in range(40):
        damaged = whole.copy()
        damaged[random.integers(len(whole), size=2)] = random.integers(256, size=2)
        with suppress(UnreadableFile):
            assert np.isfinite(read(name, damaged.tobytes()).sample(10, seed=0).points).all()
