"""Tables as people save them: delimited text, workbooks and JSON records, all read into columns of text."""

from collections.abc import Collection
from pathlib import Path

from evaluation.errors import UnreadableFile
from evaluation.readers.tables.delimited import read_delimited
from evaluation.readers.tables.records import read_records
from evaluation.readers.tables.sheet import Sheet, fold
from evaluation.readers.tables.workbooks import read_workbook

__all__ = ["TABLE_ENDINGS", "Sheet", "fold", "read_table"]

_READERS = {
    **dict.fromkeys([".csv", ".tsv", ".tab"], read_delimited),
    **dict.fromkeys([".xlsx", ".xlsm", ".xls", ".ods"], read_workbook),
    **dict.fromkeys([".json", ".jsonl", ".ndjson"], read_records),
}
TABLE_ENDINGS = frozenset(_READERS)


def read_table(path: Path, wanted: Collection[str] = (), sheet: str = "") -> Sheet:
    """The table in a file. Names of `wanted` columns help to find its separator, sheet and header.

    Among sheets that fit equally well, the one named `sheet` is taken, or else the first.
    """
    grids = _READERS.get(path.suffix.lower(), read_delimited)(path)
    names = frozenset(map(fold, wanted))
    filled = [grid for grid in grids if grid.top]
    if not filled:
        raise UnreadableFile(f"{path.name} is empty.")
    best = max(filled, key=lambda grid: (grid.names_found(names), fold(grid.title) == fold(sheet), grid.likeness))
    return best.read(names, path.name)
