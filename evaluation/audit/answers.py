"""The values of an answer key, apart from its format."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Answers:
    """Each column has a value for each label. Values that have no labels, as in an array, have an empty list."""

    labels: Sequence[str]
    columns: Sequence[Sequence[str]]
    is_table: bool = True  # its rows are alike. If not, they are named results such as "npv" and "irr"
    names: Sequence[str] = ()  # of the columns, if they have any
