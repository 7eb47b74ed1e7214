"""Which row of the output answers which row of the reference."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from evaluation.readers.tables import fold
from evaluation.scoring.tabular.columns import Column

Positions = NDArray[np.intp]

_FRACTION = re.compile(r"-?(?:0|[1-9]\d*)[.,]\d+")
_SAMPLE = 20


@dataclass(frozen=True)
class Matching:
    """Row `output[i]` answers row `reference[i]`. The other rows of the reference are missing."""

    reference: Positions
    output: Positions
    missing: Positions
    unknown: Positions  # output rows whose key the reference lacks
    repeated: Positions  # output rows whose key came before

    @property
    def surplus(self) -> int:
        return len(self.unknown) + len(self.repeated)


class KeyIndex:
    """The reference's rows by their keys."""

    def __init__(self, columns: Sequence[Column]) -> None:
        self.columns = columns
        self.keys = _joined([_folded(column) for column in columns])
        self._positions = _positions(self.keys)

    def first_repeat(self) -> int | None:
        if len(self._positions) == len(self.keys):
            return None
        return next(row for row, key in enumerate(self.keys) if self._positions[key] != row)

    def match(self, given: Sequence[Column]) -> Matching:
        """Keys are text. Only where that leaves rows over are dates and fractions brought to one spelling."""
        as_text = _match(self._positions, _joined([_folded(column) for column in given]))
        if not len(as_text.unknown) or not any(map(_has_spellings, self.columns)):
            return as_text
        pairs = [_respelled(expected, column) for expected, column in zip(self.columns, given, strict=True)]
        positions = _positions(_joined([expected for expected, _ in pairs]))
        if len(positions) < len(self.keys):
            return as_text
        respelled = _match(positions, _joined([column for _, column in pairs]))
        return respelled if len(respelled.unknown) < len(as_text.unknown) else as_text


def _match(positions: dict[str, int], keys: list[str]) -> Matching:
    answered = np.fromiter(map(positions.get, keys, repeat(-1)), np.intp, len(keys))
    known = np.flatnonzero(answered >= 0)
    first = np.full(len(positions), len(keys))
    np.minimum.at(first, answered[known], known)
    found = first < len(keys)
    return Matching(
        reference=np.flatnonzero(found),
        output=first[found],
        missing=np.flatnonzero(~found),
        unknown=np.flatnonzero(answered < 0),
        repeated=known[first[answered[known]] != known],
    )


def _positions(keys: list[str]) -> dict[str, int]:
    return dict(zip(keys, range(len(keys)), strict=True))


def _joined(columns: list[list[str]]) -> list[str]:
    return columns[0] if len(columns) == 1 else list(map("\n".join, zip(*columns, strict=True)))


def _folded(column: Column) -> list[str]:
    cells = column.sheet[column.name]
    text = "".join(cells)
    only_case_can_differ = text.isascii() and text.isprintable() and "  " not in text
    return list(map(str.lower if only_case_can_differ else fold, cells))


def _has_spellings(column: Column) -> bool:
    cells = column.sheet[column.name]
    sample = cells[:_SAMPLE] + cells[-_SAMPLE:]
    return any(_FRACTION.fullmatch(cell) or (column.dates(cell) and not cell.isdigit()) for cell in sample)


def _respelled(expected: Column, given: Column) -> tuple[list[str], list[str]]:
    if not _has_spellings(expected):
        return _folded(expected), _folded(given)
    # A workbook or JSON file stores 1.50 as 1.5. In text, 1.10 and 1.1 are two sections of a document.
    zeros_are_lost = not (expected.sheet.separator and given.sheet.separator)

    @cache
    def spelling(column: Column, cell: str) -> str:
        if _FRACTION.fullmatch(cell):
            number = cell.replace(",", ".") if column.decimal_mark == "," else cell
            return number.rstrip("0").rstrip(".") if zeros_are_lost and "." in number else number
        return " or ".join(column.dates(cell)) or fold(cell)

    return [spelling(expected, cell) for cell in expected.cells], [spelling(given, cell) for cell in given.cells]
