"""How the text of a trajectory's steps is written."""

from django import template

from portal.templatetags.text import UNKNOWN

register = template.Library()

SHOWN_CHARACTERS = 20_000
FOLDED_CHARACTERS, FOLDED_LINES = 700, 10


@register.filter
def clipped(text: str) -> str:
    """The start and the end, which is where a command says how it went."""
    left_out, half = len(text) - SHOWN_CHARACTERS, SHOWN_CHARACTERS // 2
    if left_out > 0:
        text = f"{text[:half]}\n\n[… {left_out:,} more characters are in trajectory.json …]\n\n{text[-half:]}"
    return text.replace("\0", "␀").strip("\n")


@register.filter
def is_long(text: str) -> bool:
    return len(text) > FOLDED_CHARACTERS or text.strip().count("\n") >= FOLDED_LINES


@register.filter
def opening(text: str) -> str:
    return " ".join(text[:FOLDED_CHARACTERS].replace("\0", " ").split())[:90]


@register.filter
def step_cost(amount: float | None) -> str:
    """A step often costs less than a cent. The format writes 0 for unknown."""
    return f"${amount:,.4f}" if amount else UNKNOWN


@register.filter
def in_seconds(milliseconds: int) -> float:
    return min(abs(milliseconds), 10**12) / 1000
