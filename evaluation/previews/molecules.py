"""The first structures of a file, drawn, and the start of its table."""

from pathlib import Path
from tempfile import TemporaryDirectory

from evaluation.previews.documents import START_BYTES, start_of
from evaluation.previews.rows import MAX_ROWS, cut_to_size
from evaluation.readers.molecules import NAME, SMILES
from evaluation.readers.molecules.drawing import Card, drawn
from evaluation.readers.tables import read_table
from evaluation.results import Picture, Table

_STRUCTURES, _TABLE = "Structures", "Table"
_DRAWN = 24


def parts(path: Path) -> list[str]:
    return [_STRUCTURES, _TABLE]


def preview(path: Path, part: str = "") -> Picture | Table:
    with TemporaryDirectory(prefix="lastexam-") as folder:
        start = Path(folder, path.name)
        text, is_whole = _first_records(path)
        start.write_text(text, encoding="utf-8")
        table = read_table(start)
    if part == _TABLE or not len(table):
        return cut_to_size(path.name, table.names, list(table.rows()), len(table) if is_whole else None)
    records = enumerate(zip(table[SMILES][:_DRAWN], table[NAME], strict=False), 1)
    cards = [Card(smiles, name or f"Record {number}") for number, (smiles, name) in records]
    note = f"Only the first {_DRAWN} structures are drawn." if len(table) > _DRAWN else ""
    return Picture(title=f"The start of {path.name}" if note else path.name, png=drawn(cards), note=note)


def _first_records(path: Path) -> tuple[str, bool]:
    """And whether they are all. Each takes RDKit about a millisecond."""
    text = start_of(path)
    end = "$$$$" if "$$$$" in text else "\n" if path.suffix.lower() in (".smi", ".smiles") else "\0"
    *whole, rest = text.split(end)
    is_cut = len(whole) > MAX_ROWS or path.stat().st_size > START_BYTES
    return end.join([*whole[:MAX_ROWS], "" if is_cut and whole else rest]), not is_cut
