"""Filters for showing evidence and previews."""

import re

from django import template

from evaluation.results import Table
from portal.models import Blob

register = template.Library()

AT_ONCE_BYTES = 5 * 2**20
LOADED_WITH_THE_PAGE = 4

_NUMBER = re.compile(r"[-+−(]?[$€£]?(?!0\d)[\d.,]*\d([eE][-+]?\d+)?\s?%?\)?")


@register.filter
def shows_at_once(blob: Blob) -> bool:
    return blob.size <= AT_ONCE_BYTES


@register.filter
def loads_with_the_page(blob: Blob, place: int) -> bool:
    """The first few of a list do. Were it all of them, a page of 200 files would ask for 200 previews."""
    return shows_at_once(blob) and place < LOADED_WITH_THE_PAGE


@register.filter
def aligned(table: Table) -> list[list[tuple[str, bool]]]:
    """The header and the rows. Each cell comes with whether it stands to the right, as numbers do."""
    if table.is_sheet:
        return [[(cell, _is_number(cell)) for cell in row] for row in (table.columns, *table.rows)]
    numeric = {place for place, cells in enumerate(zip(*table.rows, strict=False)) if _are_mostly_numbers(cells)}
    return [[(cell, place in numeric) for place, cell in enumerate(row)] for row in (table.columns, *table.rows)]


def _are_mostly_numbers(cells: tuple[str, ...]) -> bool:
    return sum(map(_is_number, cells)) > 0.8 * sum(map(bool, cells))


def _is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))
