"""The reference table, checked and ready to compare with."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from evaluation.errors import InvalidTask
from evaluation.readers.tables import Sheet, fold, read_table
from evaluation.readers.tables.workbooks import UNCALCULATED
from evaluation.scoring.tabular.columns import Column, Floats, read_columns
from evaluation.scoring.tabular.rows import KeyIndex


@dataclass(frozen=True)
class AnswerKey:
    sheet: Sheet
    index: KeyIndex
    graded: dict[str, Column]
    row_tolerances: Floats | None  # NaN where a row gives none


def read_answer_key(path: Path, key: tuple[str, ...], tolerance_column: str | None, title: str) -> AnswerKey:
    """Raises InvalidTask, or UnreadableFile, unless every output can be compared with this table."""
    ungraded = (*key, tolerance_column) if tolerance_column else key
    sheet = read_table(path, ungraded, title)
    if fault := _fault(sheet, ungraded, title):
        raise InvalidTask(f"The reference {path.name} {fault}.")
    graded = [name for name in sheet.names if fold(name) not in map(fold, ungraded)]
    if not graded:
        raise InvalidTask(f"The reference {path.name} has no column to grade beside {', '.join(ungraded)}.")
    columns = read_columns(sheet, [*ungraded, *graded])
    index = KeyIndex([columns[name] for name in key])
    if (row := index.first_repeat()) is not None:
        repeated = ", ".join(sheet[name][row] for name in key)
        raise InvalidTask(f"The reference {path.name} repeats the key {repeated!r}. Each row needs a key of its own.")
    tolerances = _row_tolerances(columns[tolerance_column], path.name) if tolerance_column else None
    return AnswerKey(sheet, index, {name: columns[name] for name in graded}, tolerances)


def _fault(sheet: Sheet, needed: tuple[str, ...], title: str) -> str | None:
    if title and fold(title) != fold(sheet.title):
        return f"has no sheet {title!r} with the columns {', '.join(needed)}"
    if absent := [name for name in needed if not sheet.has(name)]:
        return f"has no column {absent[0]!r}; its columns are {', '.join(sheet.names)}"
    if not len(sheet):
        return "has no rows"
    name, count = Counter(map(fold, sheet.names)).most_common(1)[0]
    if count > 1:
        return f"has {count} columns named {name!r}"
    if sheet.overlong_rows and sheet.separator:
        return f"has rows with more cells than its header. Put quotes around a cell that holds {sheet.separator!r}"
    if not sheet.separator and any(UNCALCULATED in column for column in sheet.columns):
        return "has formulas with no stored value. Open it in a spreadsheet program and save it again"
    return None


def _row_tolerances(column: Column, file_name: str) -> Floats:
    def amount(cell: str) -> float:
        number = column.number(cell.removeprefix("±"))
        if number is None or not 0 <= float(number.value) < np.inf:
            raise InvalidTask(f"The reference {file_name} has {cell!r} in {column.name}, which is not a tolerance.")
        return float(number.value)

    amounts = {cell: amount(cell) if cell else np.nan for cell in dict.fromkeys(column.cells)}
    return np.array([amounts[cell] for cell in column.cells])
