"""The words of one slide, in the order in which people read it: the title, then from the top left, then the notes."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from openpyxl.styles.numbers import is_date_format
from openpyxl.utils.datetime import from_excel
from pptx.oxml import parse_xml

from evaluation.readers.workbooks.number_formats import rounded

_ROW = 180_000  # half a centimetre: shapes whose tops are this near stand side by side
_LAST_DAY = 2_958_466  # of the year 9999
_RAISED, _LOWERED = (str.maketrans("0123456789+-−", signs) for signs in ("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻", "₀₁₂₃₄₅₆₇₈₉₊₋₋"))
_TITLES = ("title", "ctrTitle")
_SHAPES = ("sp", "grpSp", "graphicFrame", "AlternateContent")
_RELATIONSHIP = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"


def words_on(slide: Any) -> str:
    """python-pptx's own shapes leave out SmartArt, equations and some kinds of chart, so this reads their XML."""
    placed = {shape.element: (shape.top or 0, shape.left or 0) for shape in slide.placeholders}  # as the layout says
    lines = list(_shapes(slide.shapes.element, slide.part, placed))
    notes = slide.notes_slide.notes_placeholder if slide.has_notes_slide else None
    if notes is not None and (said := list(_paragraphs(notes.element))):
        lines += ["[Notes]", *said]
    return "\n".join(lines)


def _shapes(group: Any, part: Any, placed: dict[Any, tuple[int, int]]) -> Iterator[str]:
    for shape in _in_reading_order([each for each in group if _name(each) in _SHAPES and _is_shown(each)], placed):
        match _name(shape):
            case "grpSp":
                yield from _shapes(shape, part, placed)
            case "AlternateContent":  # for new programs, and then again for old ones
                yield from _shapes(shape[0], part, placed)
            case "graphicFrame":
                yield from _frame(shape, part)
            case _:
                yield from _paragraphs(shape)


def _in_reading_order(shapes: list[Any], placed: dict[Any, tuple[int, int]]) -> list[Any]:
    places = {shape: placed.get(shape) or _place(shape) for shape in shapes}
    rows, row = {}, None
    for top, _ in sorted(places.values()):
        rows[top] = row = top if row is None or top - row > _ROW else row
    return sorted(shapes, key=lambda shape: (not _is_title(shape), rows[places[shape][0]], places[shape][1]))


def _place(shape: Any) -> tuple[int, int]:
    corner = shape.find(".//{*}xfrm/{*}off")
    return (0, 0) if corner is None else (round(float(corner.get("y"))), round(float(corner.get("x"))))


def _is_title(shape: Any) -> bool:
    return any(each.get("type") in _TITLES for each in shape.iterfind("*/{*}nvPr/{*}ph"))


def _is_shown(shape: Any) -> bool:
    return not any(each.get("hidden") in ("1", "true") for each in shape.iterfind("*/{*}cNvPr"))


def _frame(frame: Any, part: Any) -> Iterator[str]:
    """A table, a chart or SmartArt. The last two lie in parts of their own."""
    for row in frame.iter("{*}tr"):
        yield _row(" ".join(_paragraphs(cell)) for cell in row.iterfind("{*}tc"))
    for link in frame.iter("{*}chart"):
        yield from _chart(parse_xml(part.related_part(link.get(f"{_RELATIONSHIP}id")).blob))
    for link in frame.iter("{*}relIds"):
        yield from _paragraphs(parse_xml(part.related_part(link.get(f"{_RELATIONSHIP}dm")).blob))


def _chart(chart: Any) -> Iterator[str]:
    """Its titles, and a row of categories and of values for each series."""
    titles = (" ".join([*_paragraphs(title), *_texts(title, "v")]) for title in chart.iter("{*}title"))
    yield f"[Chart] {'; '.join(filter(None, titles))}".strip()
    last: list[str] = []
    for series in chart.iter("{*}ser"):
        categories = [_row(["", *_points(level)]) for data in _all(series, "cat", "xVal") for level in _levels(data)]
        yield from categories if categories != last else ()
        last = categories
        name = " ".join(text for each in series.iterfind("{*}tx") for text in _texts(each, "v"))
        yield from (_row([name, *_points(data)]) for data in _all(series, "val", "yVal", "bubbleSize"))
    for data in chart.iterfind("{*}chartData/{*}data"):  # a waterfall, a funnel and the other newer kinds
        yield from (_row(_points(level)) for level in data.iter("{*}lvl"))


def _levels(data: Any) -> list[Any]:
    return list(data.iter("{*}lvl"))[::-1] or [data]


def _points(data: Any) -> list[str]:
    """An empty cell has no point, so each says where it belongs."""
    code = "".join(_texts(data, "formatCode"))
    found = {int(point.get("idx")): _shown("".join(point.itertext()).strip(), code) for point in data.iter("{*}pt")}
    return [found.get(index, "") for index in range(min(max(found, default=-1) + 1, 2**16))]


def _shown(value: str, code: str) -> str:
    """A number as the chart formats it, so that 0.12 is 12% and a day is a date."""
    if not code or not re.fullmatch(r"-?\d*\.?\d+([eE][-+]?\d\d?)?", value):
        return value
    if is_date_format(code) and 1 <= float(value) < _LAST_DAY:
        return from_excel(float(value)).isoformat(" ").removesuffix(" 00:00:00")
    return rounded(f"{float(value):.15g}", code)


def _paragraphs(element: Any) -> Iterator[str]:
    counts: dict[int, int] = {}
    for paragraph in element.iter("{*}p"):
        if text := "".join(_pieces(paragraph)).strip():
            yield _list_number(paragraph, counts) + text


def _pieces(element: Any) -> Iterator[str]:
    for child in element:
        if _name(child) == "t":
            shift = float(next((each.get("baseline", "0") for each in element.iterfind("{*}rPr")), "0").rstrip("%"))
            yield (child.text or "").translate(_RAISED if shift > 0 else _LOWERED if shift < 0 else {})
        elif _name(child) != "Fallback":
            yield from " " if _name(child) == "br" else _pieces(child)


def _list_number(paragraph: Any, counts: dict[int, int]) -> str:
    """`counts` holds the last number of each level of the list, and is brought up to date."""
    level = next((int(each.get("lvl", 0)) for each in paragraph.iterfind("{*}pPr")), 0)
    numbering = paragraph.find("{*}pPr/{*}buAutoNum")
    for ended in [each for each in counts if each > level or (each == level and numbering is None)]:
        del counts[ended]
    if numbering is None:
        return ""
    number = counts[level] = counts.get(level, int(numbering.get("startAt", 1)) - 1) + 1
    return f"{number}. " if numbering.get("type").startswith("arabic") else ""


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _all(element: Any, *names: str) -> list[Any]:
    return [child for child in element if _name(child) in names]


def _texts(element: Any, name: str) -> list[str]:
    return [each.text or "" for each in element.iter(f"{{*}}{name}")]


def _name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]
