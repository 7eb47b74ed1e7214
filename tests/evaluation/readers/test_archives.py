import os
import stat
from zipfile import ZipInfo

import pytest

from evaluation.errors import RefusedArchive
from evaluation.readers.archives import ArchiveLimits, extract_zip
from tests.evaluation.building import zipped


def extract(folder, archive, **limits):
    (folder / "a.zip").write_bytes(archive)
    return extract_zip(folder / "a.zip", folder / "out", ArchiveLimits(**limits))


def entry(name, mode):
    info = ZipInfo(name)
    info.external_attr = mode << 16
    return info


def with_header_byte(archive, offset, value):
    """The zip with one byte changed in its first entry of the table of contents."""
    place = archive.index(b"PK\x01\x02") + offset
    return archive[:place] + bytes([value]) + archive[place + 1 :]


def test_clutter_and_links_are_left_out(tmp_path):
    files = {"./": "", "a/b.txt": "1", "a/.DS_Store": "x", "__MACOSX/a/._b.txt": "x", entry("l", stat.S_IFLNK): "a"}
    files |= {"a/~$b.xlsx": "x", "a/.~lock.b.xlsx#": "x"}
    assert extract(tmp_path, zipped(files)) == ["a/b.txt"]
    assert [path.name for path in (tmp_path / "out").rglob("*")] == ["a", "b.txt"]


def test_backslashes_from_windows_part_folders(tmp_path):
    assert extract(tmp_path, zipped({"run\\": "", "run\\結果.csv": "1"})) == ["run/結果.csv"]


@pytest.mark.parametrize("stored", ["cafe\u0301.csv".encode(), "café.csv".encode("cp437")], ids=["mac", "windows"])
def test_a_name_with_no_declared_encoding_keeps_its_letters(tmp_path, stored):
    stand_in = "x" * len(stored)
    assert extract(tmp_path, zipped({stand_in: "1"}).replace(stand_in.encode(), stored)) == ["café.csv"]


def test_a_program_stays_executable(tmp_path):
    extract(tmp_path, zipped({entry("solve", stat.S_IFREG | 0o755): "#!/bin/sh"}))
    assert os.access(tmp_path / "out/solve", os.X_OK)


REFUSED = {
    "climbs out": (zipped({"ok": "1", "../a": "1"}), "leaves its folder"),
    "climbs out on Windows": (zipped({"..\\a": "1"}), "leaves its folder"),
    "absolute": (zipped({"/a": "1"}), "leaves its folder"),
    "on a drive": (zipped({"C:\\a": "1"}), "leaves its folder"),
    "a name twice": (zipped({"a": "1", "./a": "2"}), "twice"),
    "file and folder": (zipped({"a": "1", "a/b": "2"}), "as a file and as a folder"),
    "an endless name": (zipped({"a" * 300: "1"}), "too long"),
    "endless folders": (zipped({"a/" * 1200 + "b": "1"}), "too long"),
    "encrypted": (with_header_byte(zipped({"a": "1"}), 8, 1), "password"),
    "unknown packing": (with_header_byte(zipped({"a": "1"}), 10, 9), "Use Deflate"),
    "wrong checksum": (with_header_byte(zipped({"a": "1"}), 16, 0), "damaged"),
    "cut short": (zipped({"a": "1"})[:-10], "cut short"),
    "its start lost": (zipped({"a": "1" * 50})[20:], "damaged"),
    "no zip": (b"a,b", "not a zip"),
}


@pytest.mark.parametrize(("archive", "message"), REFUSED.values(), ids=REFUSED)
def test_a_bad_zip_is_refused_with_the_cause(tmp_path, archive, message):
    with pytest.raises(RefusedArchive, match=message):
        extract(tmp_path, archive)


@pytest.mark.parametrize("limits", [{"max_entries": 1}, {"max_bytes": 10}])
def test_past_a_limit_nothing_is_unpacked(tmp_path, limits):
    with pytest.raises(RefusedArchive, match="the limit is"):
        extract(tmp_path, zipped({"a": "12345678", "b": "12345678"}), **limits)
    assert not (tmp_path / "out").exists()


def test_only_a_large_zip_is_refused_for_packing_too_well(tmp_path):
    assert extract(tmp_path, zipped({"zeros": bytes(2**20)})) == ["zeros"]
    with pytest.raises(RefusedArchive, match="200 times"):
        extract(tmp_path, zipped({"zeros": bytes(101 * 2**20)}))
