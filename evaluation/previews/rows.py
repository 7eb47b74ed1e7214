"""Rows of text as a table that fits a page, and says what it leaves out."""

from collections.abc import Sequence
from typing import Any

from evaluation.results import Table

MAX_ROWS, MAX_COLUMNS = 100, 50
_CHARACTERS = 300


def cut_to_size(
    title: str, header: Sequence[str], rows: Sequence[Sequence[str]], count: int | None, note: str = "", **more: Any
) -> Table:
    """`rows` may be only the first. `count` is the number of them all, or None if there are more and it is unknown."""
    rows = rows[:MAX_ROWS]
    width = max(map(len, [header, *rows]))
    cuts = left_out(len(rows), count, width)
    fitted = [tuple(map(shortened, [*row, *[""] * width][: min(width, MAX_COLUMNS)])) for row in (header, *rows)]
    return Table(
        title=f"The start of {title}" if cuts else title,
        columns=fitted[0],
        rows=tuple(fitted[1:]),
        note=f"{cuts if rows else 'It has no rows.'} {note}".strip(),
        **more,
    )


def left_out(shown: int, count: int | None, width: int) -> str:
    cuts = [] if shown == count else [f"{shown:,} of {count:,} rows" if count else f"{shown:,} rows"]
    cuts += [f"{MAX_COLUMNS} of {width:,} columns"] if width > MAX_COLUMNS else []
    return f"Only the first {' and the first '.join(cuts)} are shown." if cuts else ""


def shortened(text: str) -> str:
    """JSON can spell half of a character, which cannot be sent to a browser."""
    whole = text if len(text) <= _CHARACTERS else f"{text[:_CHARACTERS]}…"
    return whole.encode(errors="replace").decode()
