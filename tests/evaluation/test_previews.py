import io
import os

import docx
import pytest
import trimesh
from PIL import Image

from evaluation.errors import UnreadableFile
from evaluation.previews import preview
from tests.evaluation.building import workbook, write_files


def previewed(folder, name, content):
    return preview(write_files(folder, {name: content}) / name)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_huge_table_shows_its_first_rows(tmp_path, encoding):
    write_files(tmp_path, {"t.csv": ("item;v\n" + "結果é;1\n" * 200_000).encode(encoding)})
    os.truncate(tmp_path / "t.csv", 5 * 2**30)
    table = preview(tmp_path / "t.csv")
    assert (table.title, table.columns, table.rows) == ("The start of t.csv", ("item", "v"), (("結果é", "1"),) * 20)


def test_a_workbook_names_its_sheet(tmp_path):
    table = previewed(tmp_path, "t.xlsx", workbook({"Costs": [["item", "v"], ["a", 1]]}))
    assert (table.title, table.rows) == ("t.xlsx, Costs", (("a", "1"),))


def test_text_and_documents_show_their_start(tmp_path):
    document = docx.Document()
    document.add_paragraph("Findings")
    document.save(tmp_path / "a.docx")
    assert preview(tmp_path / "a.docx").text == "Findings"
    assert previewed(tmp_path, "a.txt", "é " * 10**6).text == "é " * 2000
    assert previewed(tmp_path, "a.json", '{"n": 1}').text == '{"n": 1}'


def test_an_image_is_scaled_down_and_a_mesh_is_drawn(tmp_path):
    Image.new("RGB", (1600, 400)).save(tmp_path / "a.jpg")
    assert Image.open(io.BytesIO(preview(tmp_path / "a.jpg").png)).size == (800, 200)
    picture = previewed(tmp_path, "a.stl", trimesh.creation.box([3, 2, 1]).export(file_type="stl"))
    assert (picture.title, picture.png[:4]) == ("a.stl, 3 × 2 × 1", b"\x89PNG")


def test_unknown_and_oversize_files_have_no_preview_and_a_corrupt_one_is_named(tmp_path):
    assert previewed(tmp_path, "a.dwg", "x") is None
    with pytest.raises(UnreadableFile, match=r"a\.png"):
        previewed(tmp_path, "a.png", "x")
    os.truncate(tmp_path / "a.png", 2**30)
    assert preview(tmp_path / "a.png") is None
