"""The columns of an answer key's table. This runs confined, so it imports nothing of Django."""

from dataclasses import dataclass
from pathlib import Path

from evaluation.errors import InvalidTask
from evaluation.readers.numbers import read_number
from evaluation.readers.tables import read_table
from evaluation.scoring.tabular.answer_key import read_answer_key


@dataclass(frozen=True)
class Columns:
    names: tuple[str, ...] = ()
    numeric: tuple[str, ...] = ()
    in_workbook: bool = False
    fault: str = ""  # why the table cannot be graded by this key


def columns_in(path: Path, key: list[str], sheet: str) -> Columns:
    table = read_table(path, () if sheet else key, sheet)
    numeric = tuple(name for name in table.names if any(map(read_number, table[name][:1000])))
    return Columns(table.names, numeric, bool(table.title), _fault(path, key, sheet) if key else "")


def _fault(path: Path, key: list[str], sheet: str) -> str:
    try:
        read_answer_key(path, tuple(key), None, sheet)
    except InvalidTask as error:
        return str(error)
    return ""
