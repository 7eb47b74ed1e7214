"""Each sheet of a workbook, with its cells in their places. No formula is calculated."""

from pathlib import Path
from zipfile import ZipFile, is_zipfile

from evaluation.errors import UnreadableFile
from evaluation.formats import Shape, format_of
from evaluation.previews import HIDDEN, is_small, part_meant
from evaluation.previews.rows import MAX_COLUMNS, MAX_ROWS, left_out, shortened
from evaluation.readers.workbooks import UNCALCULATED, Position, Worksheet
from evaluation.readers.workbooks.addresses import column_letters
from evaluation.results import Table

_DRAWINGS = ("xl/charts/", "xl/media/", "Pictures/", "Object ")


def parts(path: Path) -> list[str]:
    return list(_sheets(path)) if is_small(path) else []


def preview(path: Path, part: str = "") -> Table | None:
    if not is_small(path):
        return None
    sheets = _sheets(path)
    name = part_meant(list(sheets), part)
    sheet = sheets[name]
    rows, columns = _in_use(sheet)
    cells = [[_shown(sheet, (row, column)) for column in columns[:MAX_COLUMNS]] for row in rows[:MAX_ROWS]]
    has_formulas = any(each.details.formulas for each in sheets.values())
    is_plain = _is_plain_table(sheet, rows, columns) and not has_formulas
    if not is_plain:
        numbered = ([str(row + 1), *line] for row, line in zip(rows, cells, strict=False))
        cells = [["", *map(column_letters, columns[:MAX_COLUMNS])], *numbered]
    cuts = left_out(min(len(rows), MAX_ROWS), len(rows), len(columns))
    note = " ".join(filter(None, [cuts, *_remarks(path, sheet)]))
    title = f"{'The start of ' if cuts else ''}{path.name}, {name}"
    return Table(
        title=title, columns=tuple(cells[0]), rows=tuple(map(tuple, cells[1:])), is_sheet=not is_plain, note=note
    )


def _sheets(path: Path) -> dict[str, Worksheet]:
    """The first is one that holds something."""
    sheets = sorted(format_of(path, Shape.CELLS).read(path).sheets, key=_is_empty)
    if not sheets:
        raise UnreadableFile(f"{path.name} has no sheet of cells.")
    return {sheet.name + HIDDEN * sheet.hidden: sheet for sheet in sheets}


def _is_empty(sheet: Worksheet) -> bool:
    return not (sheet.values or sheet.details.values)


def _in_use(sheet: Worksheet) -> tuple[list[int], list[int]]:
    """The rows and columns. Of several empty ones together, one is kept."""
    rows, columns = ({position[axis] for position in sheet.filled()} for axis in (0, 1))
    return _with_gaps(rows), _with_gaps(columns)


def _with_gaps(used: set[int]) -> list[int]:
    last = max(used, default=0)
    return sorted(used | {each + 1 for each in used if each < last})


def _is_plain_table(sheet: Worksheet, rows: list[int], columns: list[int]) -> bool:
    """It has a name over each column from A1 on. Unless a formula refers to them, nobody needs its cells' addresses."""
    names = [sheet.value((0, column)) for column in columns]
    is_headed = all(isinstance(name, str) and name.strip() for name in names)
    return is_headed and len(rows) > 1 and len(columns) > 1 and columns[0] == 0


def _shown(sheet: Worksheet, position: Position) -> str:
    value = sheet.value(position)
    if value == UNCALCULATED and position in sheet.details.formulas:
        formula = sheet.details.formulas[position]
        is_own = formula.row == position[0]  # the cells of a filled-down formula share the text of the first
        return shortened(f"={formula.text.removeprefix('of:').lstrip('=')}") if is_own else "=…"
    if isinstance(value, bool):
        return str(value).upper()
    shown = sheet.shown(position)
    return shortened(sheet.text(position) if "e+" in shown else shown)  # a number that is shown in thousands


def _remarks(path: Path, sheet: Worksheet) -> list[str]:
    remarks = [] if sheet.filled() else ["No cell of this sheet holds anything."]
    if UNCALCULATED in sheet.details.values.values():
        remarks.append("A formula is shown where the file stores no value for it.")
    if is_zipfile(path):
        with ZipFile(path) as archive:
            if any(name.startswith(_DRAWINGS) for name in archive.namelist()):
                remarks.append("The workbook's charts and pictures are not shown.")
    return remarks
