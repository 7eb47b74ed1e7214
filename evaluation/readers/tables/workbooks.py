"""A workbook's sheets as tables."""

from collections.abc import Collection
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from evaluation.readers.tables.sheet import ROW_LABELS, Grid, Sheet, fold, fold_name
from evaluation.readers.workbooks import UNCALCULATED, Position, Workbook, Worksheet, read_cells, write_cells
from evaluation.readers.workbooks.recalculation import calculated
from evaluation.readers.workbooks.worksheet import Details

__all__ = ["UNCALCULATED", "grids_of", "header_row", "likely_grids", "read_workbook", "write_workbook"]

Content = TypeVar("Content")

_HEADER_ROWS = 200  # how far down a header is looked for


def read_workbook(path: Path) -> list[Grid]:
    """The sheets, the visible ones first."""
    return grids_of(read_cells(path, with_formats=False))


def grids_of(book: Workbook, as_shown: bool = False) -> list[Grid]:
    return [Grid(sheet.rows(as_shown), sheet.name) for sheet in book.sheets]


def header_row(sheet: Worksheet) -> int:
    rows = sorted({row for row, _ in sheet.filled()})
    return rows[min(len(Grid(sheet.rows(), sheet.name).above_header()), len(rows) - 1)]


def likely_grids(book: Workbook, wanted: Collection[str], title: str) -> list[Grid]:
    """No other sheet can beat the one of this title if that has every wanted column, so then they are not read."""
    names = frozenset(fold_name(name) for name in wanted if name != ROW_LABELS)
    titled = [Grid(sheet.rows(), sheet.name) for sheet in book.sheets if fold(sheet.name) == fold(title)]
    return titled if any(grid.top and grid.names_found(names) == len(names) for grid in titled) else grids_of(book)


def write_workbook(table: Sheet, path: Path) -> None:
    """Of a workbook that is already there, the other sheets stay, and so does what stands above the table."""
    sheets = calculated(path).sheets if path.exists() else ()
    rows: list[list[Any]] = [list(table.names), *table.typed_rows()]
    earlier = next((sheet for sheet in sheets if sheet.name == table.title), None)
    written = _with_table_replaced(earlier, rows) if earlier else Worksheet(table.title, rows)
    write_cells(Workbook((written, *(sheet for sheet in sheets if sheet is not earlier))), path)


def _with_table_replaced(sheet: Worksheet, rows: list[list[Any]]) -> Worksheet:
    """Another check may grade the cells above the header, which is the first row with the most of the names."""
    names = set(map(fold, rows[0]))
    found = [len(names.intersection(map(fold, row))) for row in islice(sheet.rows(), _HEADER_ROWS)]
    top = found.index(max(found)) if found else 0

    def above(cells: dict[Position, Content]) -> dict[Position, Content]:
        return {at: content for at, content in cells.items() if at[0] < top}

    kept = Details(above(sheet.details.values), above(sheet.details.formulas), above(sheet.details.number_formats))
    return Worksheet(sheet.name, [*sheet.values[:top], *[[]] * (top - len(sheet.values)), *rows], kept)
