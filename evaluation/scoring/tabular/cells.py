"""Whether a cell is right."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from evaluation.readers.dates import read_date
from evaluation.readers.numbers import Number
from evaluation.readers.tables import fold
from evaluation.scoring.tabular.columns import Cells, Column
from evaluation.scoring.tabular.rows import Matching
from evaluation.scoring.tabular.tolerance import Tolerance

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

_NO_VALUE = frozenset({"", "nan", "na", "n/a", "#n/a", "null"})
_SYNONYMS = {"yes": "true", "no": "false", "infinity": "inf", "∞": "inf", "-infinity": "-inf", "-∞": "-inf"}
_NAMES_PERCENT = re.compile(r"%|percent|(?<![a-z])pct(?![a-z])")
_BARE_NUMBER = re.compile(r"-?\d+(?:\.\d*)?")
_FLOAT_ERROR = 1e-15  # of a difference, relative to the numbers in it
_FLOAT_DIGITS = 15  # a float tells apart any two decimals of so many digits


@dataclass(frozen=True)
class ColumnComparison:
    expected: Column
    given: Column
    tolerance: Tolerance
    row_tolerances: Floats | None  # each reference row's own `abs`

    def right_cells(self, rows: Matching) -> Flags:
        """For each pair of matched rows. Whole arrays settle the plain cases; the rest are read one by one."""
        expected, given = self.expected.cells[rows.reference], self.given.cells[rows.output]
        right = np.zeros(len(given), bool) if self.expected.contradicts(self.given) else expected == given
        rest = np.flatnonzero(~right)
        absolute = np.full(len(rest), self.tolerance.abs)
        if self.row_tolerances is not None:
            absolute = self.row_tolerances[rows.reference[rest]]
        expected, given = expected[rest], given[rest]
        within, beyond = self._compare_plain_numbers(expected, given, absolute)
        unsure = ~(within | beyond)
        tolerance = cache(lambda amount: Tolerance(abs=amount, rel=self.tolerance.rel))
        is_right = lru_cache(2**16)(lambda one, other, amount: self.is_right(one, other, tolerance(amount)))
        within[unsure] = list(map(is_right, expected[unsure], given[unsure], absolute[unsure].tolist()))
        right[rest] = within
        return right

    def is_right(self, expected: str, given: str, tolerance: Tolerance) -> bool:
        if (number := self.expected.number(expected)) and (other := self.given.number(given)):
            return self._same_number(number, other, tolerance)
        if (dates := self.expected.dates(expected)) and (others := self.given.dates(given)):
            # What reads two ways can only match a date that is written in the same order.
            return dates == others if len(dates) == len(others) == 1 else read_date(expected) == read_date(given)
        return _same_text(fold(expected), fold(given))

    def _same_number(self, expected: Number, given: Number, tolerance: Tolerance) -> bool:
        if expected.currencies and given.currencies and expected.currencies.isdisjoint(given.currencies):
            return False
        if tolerance.allows(expected.value, given.value):
            return True
        # Under a heading such as "Margin %", 46.2 and 46.2% say the same.
        in_points = expected.percent != given.percent and _NAMES_PERCENT.search(fold(self.expected.name))
        return bool(in_points) and tolerance.allows(expected.value, given.value.scaleb(2 if given.percent else -2))

    def _compare_plain_numbers(self, expected: Cells, given: Cells, absolute: Floats) -> tuple[Flags, Flags]:
        """Which pairs are surely within the tolerance and which surely beyond it, whatever floats round away."""
        one, other = _plain_floats(expected, self.expected), _plain_floats(given, self.given)
        with np.errstate(all="ignore"):
            allowed = np.maximum(absolute, self.tolerance.rel * abs(one))
            slack = allowed - abs(other - one)
            error = _FLOAT_ERROR * (abs(one) + abs(other) + allowed)
            within, beyond = slack > error, slack < -error
            close = np.flatnonzero(np.isfinite(slack) & ~within & ~beyond)
            # Among short decimals, a slack as small as the rounding error can only be none at all.
            numbers = np.stack([one[close], other[close], allowed[close]])
            round_enough = ((numbers.round(6) == numbers) & (abs(numbers) < 1e8)).all(axis=0)
        equal = (numbers[0] == numbers[1]) & (numbers[0] != 0)
        within[close] = (round_enough | equal) & _are_short(expected[close]) & _are_short(given[close])
        return within, beyond


def _same_text(expected: str, given: str) -> bool:
    if expected in ("", "nan"):
        return given in _NO_VALUE
    return _SYNONYMS.get(expected, expected) == _SYNONYMS.get(given, given)


def _are_short(cells: Cells) -> Flags:
    return np.fromiter(map(len, cells), int, len(cells)) <= _FLOAT_DIGITS


def _plain_floats(cells: Cells, column: Column) -> Floats:
    """The value of each cell that is a bare number, and NaN for the others."""
    texts = cells.tolist()
    if texts and column.decimal_mark == ",":
        texts = [text.replace(".", "_").replace(",", ".") for text in texts]
    if "_" in "".join(texts):  # which Python alone allows in a number
        texts = ["nan" if "_" in text else text for text in texts]
    try:
        return np.fromiter(map(float, texts), float, len(texts))
    except ValueError:
        return np.array([float(text) if _BARE_NUMBER.fullmatch(text) else np.nan for text in texts])
