"""A table of reported figures: a row for each agent, and a column for each tier's figure."""

import re
from dataclasses import dataclass, replace
from datetime import date
from pathlib import PurePath
from unicodedata import normalize

from evaluation.errors import GraderFailure, UnreadableFile
from evaluation.isolation import confined
from evaluation.readers.tables import TABLE_ENDINGS, Sheet, fold, read_table
from evaluation.scoring.tabular.columns import Column, read_columns
from leaderboard.boards.figures import RATES, Figures
from leaderboard.boards.slices import OVERALL, TIERS
from leaderboard.models import Entry
from portal.files import scratch
from portal.refusals import Refused
from portal.storable import storable

MAX_BYTES = 5 * 2**20
MAX_ROWS = 2000
NAMES = ("harness", "model", "effort", "organisation")

_ENDINGS = dict(zip(Figures._fields, ["pass_pct", "mean_pct", "cost_usd", "seconds", "tokens"], strict=True))
_FIGURES = {
    f"{tier.replace('-', '_')}_{ending}": (tier, figure) for tier in TIERS for figure, ending in _ENDINGS.items()
}
_ALIASES = {ending: f"{OVERALL}_{ending}" for ending in _ENDINGS.values()} | {"organization": "organisation"}
_UNKNOWN = {"", "-", "–", "—", "?", "n/a", "#n/a", "na", "nan", "null", "none", "unknown"}
_LARGEST = 10**15
_LONGEST = {field.name: field.max_length or 0 for field in Entry._meta.fields}


@dataclass(frozen=True)
class Report:
    """One row."""

    names: dict[str, str]
    by_tier: dict[str, Figures]
    day: date | None


@dataclass(frozen=True)
class Table:
    reports: list[Report]
    ignored_columns: list[str]


def read_reports(content: bytes, file_name: str) -> Table:
    """A table with a faulty row is refused whole, naming each such row."""
    written = _read(content, file_name)
    sheet = replace(written, names=tuple(map(_heading, written.names)))
    columns = read_columns(sheet, _FIGURES)
    _refuse_unusable(sheet, columns)
    _refuse_ambiguous(columns)
    days = read_columns(sheet, ["date"]).get("date")
    reports, faults = [], []
    for row in range(len(sheet)):
        try:
            reports.append(Report(_names(sheet, row), _by_tier(columns, row), _day(days, row) if days else None))
        except ValueError as fault:
            label = ", ".join(filter(None, (sheet[name][row] for name in NAMES[:2])))
            faults.append(f"Row {row + 1} under the header (“{label[:80]}”) {fault}.")
    if faults:
        raise _refusal(" ".join(faults[:10]))
    return Table(reports, [name for name in written.names if _heading(name) not in {*NAMES, *_FIGURES, "date"}])


def _refusal(reason: str) -> Refused:
    return Refused(f"Nothing was imported. {reason}", field="file")


def _read(content: bytes, file_name: str) -> Sheet:
    if len(content) > MAX_BYTES:
        raise _refusal(f"The table is larger than {MAX_BYTES // 2**20} MB.")
    ending = PurePath(file_name).suffix.lower()
    with scratch() as folder:
        path = folder / f"table{ending if ending in TABLE_ENDINGS else '.csv'}"
        path.write_bytes(content)
        try:
            return confined(read_table, path, NAMES, seconds=60)
        except (UnreadableFile, GraderFailure) as error:
            raise _refusal(str(error).replace(path.name, file_name)) from error


def _heading(written: str) -> str:
    """“Near-Term pass (%)” is near_term_pass_pct."""
    name = "_".join(re.findall(r"[^\W_]+", fold(written).replace("%", " pct ")))
    return _ALIASES.get(name, name)


def _refuse_unusable(sheet: Sheet, columns: dict[str, Column]) -> None:
    if not (sheet.has("harness") and sheet.has("model") and any(name.endswith("pass_pct") for name in columns)):
        raise _refusal("The table needs the columns harness and model, and a pass rate such as overall_pass_pct.")
    if twice := [name for name in (*NAMES, *columns) if sheet.names.count(name) > 1]:
        raise _refusal(f"Two columns stand for {twice[0]}.")
    if sheet.overlong_rows:
        raise _refusal("A row has more cells than the header. Is there a comma in a name or number, without quotes?")
    if not 0 < len(sheet) <= MAX_ROWS:
        raise _refusal(f"The table has {len(sheet):,} rows; it needs 1 to {MAX_ROWS:,}.")


def _refuse_ambiguous(columns: dict[str, Column]) -> None:
    rates = [column for name, column in columns.items() if _FIGURES[name][1] in RATES]
    # A workbook stores a cell that shows 24% as 0.24, and may do so in one column alone.
    if any(map(_may_be_shares, [rates, *([column] for column in rates if not column.sheet.separator)])):
        raise _refusal(
            "A column has no rate above 1, so they may be shares. Write 24 for 24%, or save a CSV with % signs."
        )
    for column in columns.values():
        # Where commas part the cells, a quoted "2,402" is a spreadsheet's thousands.
        if column.sheet.separator != "," and (cell := column.assumed_number):
            raise _refusal(f"{cell} under {column.name} is ambiguous. Write it with no mark for thousands.")


def _may_be_shares(columns: list[Column]) -> bool:
    numbers = (number for column in columns for number in map(column.number, column.cells))
    return 0 < max((number.value for number in numbers if number and not number.percent), default=0) <= 1


def _names(sheet: Sheet, row: int) -> dict[str, str]:
    names = {name: " ".join(normalize("NFC", storable(sheet[name][row])).split()) for name in NAMES if sheet.has(name)}
    for name, text in names.items():
        if not text and name in NAMES[:2]:
            raise ValueError(f"has no {name}")
        if len(text) > _LONGEST[name]:
            raise ValueError(f"has too long a name under {name}")
    return names


def _by_tier(columns: dict[str, Column], row: int) -> dict[str, Figures]:
    by_tier: dict[str, Figures] = {}
    for name, column in columns.items():
        tier, figure = _FIGURES[name]
        if fold(cell := column.cells[row]) not in _UNKNOWN:
            value = _rate(column, cell) if figure in RATES else _amount(column, cell)
            by_tier[tier] = by_tier.get(tier, Figures())._replace(**{figure: value})
    if all(figures.pass_rate is None for figures in by_tier.values()):
        raise ValueError("has no pass rate")
    return by_tier


def _rate(column: Column, cell: str) -> float:
    number = column.number(cell)
    if number and not number.currencies and 0 <= (share := number.value / (1 if number.percent else 100)) <= 1:
        return float(share)
    raise ValueError(f"has “{cell[:40]}” under {column.name}, which takes a percentage from 0 to 100")


def _amount(column: Column, cell: str) -> float:
    number = column.number(cell)
    if number is None or number.percent or not 0 <= number.value < _LARGEST:
        raise ValueError(f"has “{cell[:40]}” under {column.name}, which takes a number from 0 up")
    if number.currencies and "USD" not in number.currencies:
        raise ValueError(f"has “{cell}” under {column.name}, which takes US dollars")
    return float(number.value)


def _day(column: Column, row: int) -> date | None:
    if fold(cell := column.cells[row]) in _UNKNOWN:
        return None
    readings = column.dates(cell)
    if len(readings) != 1 or not re.match(r"(19|20)\d\d-\d\d-\d\d", readings[0]):
        raise ValueError(f"has the date “{cell[:40]}”, which is unclear. Write it as 2026-06-30")
    return date.fromisoformat(readings[0][:10])
