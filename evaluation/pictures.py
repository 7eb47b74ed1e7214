"""Pictures for evidence: captioned panels in a row, above a legend."""

from collections.abc import Mapping, Sequence
from io import BytesIO

from PIL import Image, ImageDraw, ImageFont

Colour = tuple[int, int, int]

_GAP = 16
_LINE = 28
_SWATCH = 14
_LEGEND_ENTRY = 180
_NARROWEST_PANEL = 200
_INK = (30, 34, 40)
_FRAME = (215, 218, 224)


def as_png(image: Image.Image) -> bytes:
    buffer = BytesIO()
    image.save(buffer, "PNG", compress_level=3)
    return buffer.getvalue()


def side_by_side(panels: Mapping[str, Image.Image], legend: Sequence[tuple[Colour, str]] = ()) -> bytes:
    """A PNG of the panels, each under its caption."""
    column = max(_NARROWEST_PANEL, *(panel.width for panel in panels.values())) + _GAP
    legend_top = _GAP + _LINE + max(panel.height for panel in panels.values()) + _GAP
    per_row = column * len(panels) // _LEGEND_ENTRY
    sheet = Image.new("RGB", (_GAP + column * len(panels), legend_top + _LINE * -(-len(legend) // per_row)), "white")
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(15)
    for place, (caption, panel) in enumerate(panels.items()):
        x, y = _GAP + place * column, _GAP + _LINE
        pen.text((x, _GAP), caption, _INK, font)
        pen.rectangle((x - 1, y - 1, x + panel.width, y + panel.height), outline=_FRAME)
        sheet.paste(panel, (x, y))
    for place, (colour, label) in enumerate(legend):
        x, y = _GAP + place % per_row * _LEGEND_ENTRY, legend_top + place // per_row * _LINE
        pen.rectangle((x, y, x + _SWATCH, y + _SWATCH), colour)
        pen.text((x + _SWATCH + 8, y - 2), label, _INK, font)
    return as_png(sheet)
