"""A glimpse of a file, for a person who is deciding how to grade it."""

from collections.abc import Callable
from itertools import islice
from pathlib import Path
from tempfile import NamedTemporaryFile

from evaluation.errors import UnreadableFile
from evaluation.geometry.drawing import draw_mesh
from evaluation.pictures import as_png
from evaluation.readers.documents import read_document
from evaluation.readers.images import IMAGE_SUFFIXES, read_image
from evaluation.readers.meshes import MESH_SUFFIXES, read_mesh
from evaluation.readers.tables import TABLE_ENDINGS, read_table
from evaluation.readers.text import decode
from evaluation.results import Evidence, Passage, Picture, Table

MAX_BYTES = 64 * 2**20  # for a file that can only be read whole

_START_BYTES = 2**20
_ROWS, _COLUMNS, _CELL_CHARACTERS = 20, 50, 200
_CHARACTERS = 4000
_PIXELS = 800


def preview(path: Path) -> Evidence | None:
    """None for a file of another type or past the size limit. Raises UnreadableFile for a corrupt one."""
    ending = path.suffix.lower()
    if ending in _FROM_THE_START:
        return _FROM_THE_START[ending](path)
    if ending in _FROM_THE_WHOLE and path.stat().st_size <= MAX_BYTES:
        return _FROM_THE_WHOLE[ending](path)
    return None


def _start(path: Path) -> bytes:
    """The first bytes, cut between lines or words so that no character is split."""
    with path.open("rb") as file:
        start = file.read(_START_BYTES)
    cut = start.rfind(b"\n") if b"\n" in start else start.rfind(b" ")
    return start[:cut] if len(start) == _START_BYTES and cut > 0 else start


def _table(path: Path, name: str = "") -> Table:
    sheet = read_table(path)
    rows = [tuple(cell[:_CELL_CHARACTERS] for cell in row[:_COLUMNS]) for row in islice(sheet.rows(), _ROWS)]
    title = f"{name or path.name}{f', {sheet.title}' if sheet.title else ''}"
    is_cut = len(sheet) > _ROWS or len(sheet.names) > _COLUMNS
    return Table(title=f"The start of {title}" if is_cut else title, columns=sheet.names[:_COLUMNS], rows=tuple(rows))


def _delimited(path: Path) -> Table:
    if path.stat().st_size < _START_BYTES:
        return _table(path)
    with NamedTemporaryFile("w", encoding="utf-8", newline="") as start:
        start.write(decode(_start(path), path.name))
        start.flush()
        return _table(Path(start.name), path.name)


def _json(path: Path) -> Table | Passage:
    try:
        return _table(path)
    except UnreadableFile:
        return _text(path)


def _passage(path: Path, text: str) -> Passage:
    return Passage(title=f"The start of {path.name}" if len(text) > _CHARACTERS else path.name, text=text[:_CHARACTERS])


def _text(path: Path) -> Passage:
    return _passage(path, decode(_start(path), path.name))


def _image(path: Path) -> Picture:
    image = read_image(path)
    title = f"{path.name}, {image.width} × {image.height} pixels"
    image.thumbnail((_PIXELS, _PIXELS))
    return Picture(title=title, png=as_png(image))


def _mesh(path: Path) -> Picture:
    shape = read_mesh(path)
    return Picture(title=f"{path.name}, {' × '.join(f'{side:.4g}' for side in shape.size)}", png=draw_mesh(shape))


_FROM_THE_START: dict[str, Callable[[Path], Evidence]] = {
    **dict.fromkeys([".csv", ".tsv", ".tab"], _delimited),
    **dict.fromkeys(
        [".txt", ".md", ".log", ".in", ".out", ".py", ".sh", ".sql", ".toml", ".yaml", ".yml", ".xml"], _text
    ),
}
_FROM_THE_WHOLE: dict[str, Callable[[Path], Evidence]] = {
    **dict.fromkeys(TABLE_ENDINGS, _table),
    **dict.fromkeys(IMAGE_SUFFIXES, _image),
    **dict.fromkeys(MESH_SUFFIXES, _mesh),
    **dict.fromkeys([".pdf", ".docx"], lambda path: _passage(path, read_document(path))),
    ".json": _json,
}
