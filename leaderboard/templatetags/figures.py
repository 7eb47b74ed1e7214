"""How a board's figures are written. What is unknown is a dash, and never 0."""

from django import template
from django.conf import settings

from leaderboard.boards.statistics import Estimate
from portal.templatetags.text import UNKNOWN, percent

register = template.Library()


@register.filter
def dollars(amount: float | None) -> str:
    if amount is None:
        return UNKNOWN
    if 0 < amount < 0.01:
        return "< $0.01"
    return f"${amount:,.0f}" if amount >= 100 or amount % 1 == 0 else f"${amount:.2f}"


@register.filter
def duration(seconds: float | None) -> str:
    if seconds is None:
        return UNKNOWN
    length, unit = next((each for each in [(3600, "h"), (60, "min"), (1, "s")] if seconds >= each[0]), (0.001, "ms"))
    return f"{_brief(seconds / length)} {unit}" if seconds else "0 s"


@register.filter
def quantity(count: float | None) -> str:
    if count is None:
        return UNKNOWN
    size, unit = next((each for each in [(1e9, "B"), (1e6, "M"), (1e3, "k")] if count >= each[0]), (1, ""))
    return f"{_brief(count / size)}{unit}"


@register.filter
def points(difference: float | None) -> str:
    """A difference of two rates, in percentage points."""
    return UNKNOWN if difference is None else f"{difference * 100:+z.1f}".replace("-", "−").replace("+0.0", "0.0")


@register.filter
def interval(rate: Estimate | None) -> str:
    return f"{rate.low * 100:.1f}–{rate.high:.1%}" if rate else UNKNOWN


@register.filter
def along(share: float) -> str:
    """A place in a drawing whose whole width or height is 1."""
    return f"{share:.2%}"


@register.simple_tag
def site_url() -> str:
    return settings.SITE_URL


def _brief(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"


WRITERS = {"pass_rate": percent, "mean_score": percent, "cost_usd": dollars, "seconds": duration, "tokens": quantity}
