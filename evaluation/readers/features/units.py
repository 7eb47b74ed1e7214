"""Units of length."""

from math import isclose
from typing import NamedTuple


class Unit(NamedTuple):
    name: str
    metres: float


US_FOOT = 1200 / 3937

# By the code in a drawing's $INSUNITS. ezdxf's own factors are rounded, and it has none for survey feet.
DRAWING_UNITS = {
    1: Unit("inches", 0.0254),
    2: Unit("feet", 0.3048),
    3: Unit("miles", 1609.344),
    4: Unit("millimetres", 0.001),
    5: Unit("centimetres", 0.01),
    6: Unit("metres", 1),
    7: Unit("kilometres", 1000),
    8: Unit("microinches", 2.54e-8),
    9: Unit("mils", 2.54e-5),
    10: Unit("yards", 0.9144),
    11: Unit("angstroms", 1e-10),
    12: Unit("nanometres", 1e-9),
    13: Unit("micrometres", 1e-6),
    14: Unit("decimetres", 0.1),
    15: Unit("decametres", 10),
    16: Unit("hectometres", 100),
    21: Unit("US survey feet", US_FOOT),
    22: Unit("US survey inches", US_FOOT / 12),
    23: Unit("US survey yards", US_FOOT * 3),
    24: Unit("US survey miles", US_FOOT * 5280),
}


def unit_code(metres: float | None) -> int:
    """0 stands for no unit."""
    return next((code for code, unit in DRAWING_UNITS.items() if metres and isclose(unit.metres, metres)), 0)


def length_in_words(length: float, in_metres: bool) -> str:
    if not in_metres:
        return f"{_figure(length)} units"
    symbol, size = ("km", 1000) if length >= 1000 else ("m", 1) if length >= 0.1 else ("mm", 0.001)
    return f"{_figure(length / size)} {symbol}"


def _figure(number: float) -> str:
    return f"{float(f'{number:.3g}'):,.12g}"
