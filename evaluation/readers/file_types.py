"""Whether a file opens as the type that its ending claims. Libraries are imported only for the types that are met."""

import gzip
import json
import re
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar
from xml.parsers.expat import ParserCreate
from zipfile import ZipFile

from evaluation.errors import RefusedArchive, UnreadableFile
from evaluation.readers.archives import OUTPUT_LIMITS, check_limits
from evaluation.readers.text import read_text

Entry = TypeVar("Entry")


def confirm_type(path: Path) -> None:
    """Raise UnreadableFile for a file that is empty, or is not what its ending says. An unknown ending says nothing."""
    ending = path.suffix.lower()
    with path.open("rb") as file:
        start = file.read(1024)
    if not start:
        raise UnreadableFile(f"{path.name} is empty.")
    mismatch = f"{path.name} does not open as a {ending} file"
    if not re.match(_SIGNATURES.get(ending, b""), start, re.DOTALL):
        raise UnreadableFile(f"{mismatch}.")
    try:
        if ending in _OPENERS:
            _OPENERS[ending](path)
    except (UnreadableFile, MemoryError, ImportError):
        raise
    except RefusedArchive as error:
        raise UnreadableFile(f"{mismatch}. {error}") from error
    except Exception as error:  # each library has errors of its own for a damaged file
        raise UnreadableFile(f"{mismatch}: it is damaged, cut short or of another type.") from error


def _text(path: Path) -> None:
    if not read_text(path).strip():
        raise UnreadableFile(f"{path.name} is empty but for white space.")


def _json_lines(path: Path) -> None:
    _text(path)
    for line in filter(str.strip, read_text(path).split("\n")):
        json.loads(line)


def _xml(path: Path) -> None:
    with path.open("rb") as file:
        ParserCreate().ParseFile(file)


def _pdf(path: Path) -> None:
    from pypdf import PdfReader

    if not PdfReader(path).pages:
        raise UnreadableFile(f"{path.name} has no pages.")


def _zip_with(part: str) -> Callable[[Path], None]:
    """An opener for the zips that hold an entry whose name matches `part`."""

    def open_zip(path: Path) -> None:
        with ZipFile(path) as archive:
            check_limits(archive, OUTPUT_LIMITS)
            names = [name for name in archive.namelist() if re.fullmatch(part, name)]
            if not names or archive.testzip():
                raise ValueError("a part is missing or damaged")
            if part.endswith("xml"):
                ParserCreate().ParseFile(archive.open(names[0]))

    return open_zip


def _gzip(path: Path) -> None:
    with gzip.open(path) as file:
        file.read(2**20)


def _image(path: Path) -> None:
    from evaluation.readers.images import read_image

    read_image(path)


def _mesh(path: Path) -> None:
    from evaluation.readers.meshes import read_mesh

    read_mesh(path)


def _by_ending(table: dict[str, Entry]) -> dict[str, Entry]:
    return {f".{ending}": value for endings, value in table.items() for ending in endings.split()}


_SIGNATURES = _by_ending(
    {
        "pdf": rb".*%PDF-",
        "png": rb"\x89PNG",
        "jpg jpeg": rb"\xff\xd8\xff",
        "gif": rb"GIF8",
        "bmp": rb"BM",
        "tif tiff": rb"II[*+]\0|MM\0[*+]",
        "webp": rb"RIFF....WEBP",
        "xls doc ppt": rb"\xd0\xcf\x11\xe0",
        "wav": rb"(RIFF|RF64)....WAVE",
        "mp3": rb"ID3|\xff[\xe0-\xff]",
        "mp4 m4a mov": rb"....(ftyp|moov|mdat|wide|free)",
        "step stp ifc": rb"\W*ISO-10303-21",
        "sqlite sqlite3 gpkg": rb"SQLite format 3",
        "parquet": rb"PAR1",
    }
)
_OPENERS: dict[str, Callable[[Path], object]] = _by_ending(
    {
        "txt md csv tsv html htm py sql yaml yml tex": _text,
        "json geojson ipynb gltf": lambda path: json.loads(read_text(path)),
        "jsonl ndjson": _json_lines,
        "toml": lambda path: tomllib.loads(read_text(path)),
        "xml svg": _xml,
        "pdf": _pdf,
        "zip": _zip_with(".*[^/]"),
        "gz": _gzip,
        "docx": _zip_with(r"word/document\d*\.xml"),
        "xlsx xlsm": _zip_with(r"xl/workbook\.xml"),
        "pptx": _zip_with(r"ppt/presentation\.xml"),
        "odt ods odp": _zip_with(r"content\.xml"),
        "png jpg jpeg gif bmp tif tiff webp": _image,
        "stl obj ply glb": _mesh,
    }
)
