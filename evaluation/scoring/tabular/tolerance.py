"""How far a number may be off."""

from decimal import Context, Decimal

from pydantic import Field

from evaluation.scoring.check import Settings

_EXACT = Context(prec=2000)  # more digits than any two cells can span


class Tolerance(Settings):
    abs: float = Field(0, ge=0, title="May be off by", description="An amount, in the column's own unit.")
    rel: float = Field(0, ge=0, title="May be off by a share", description="Of the right value: 0.01 is 1%.")

    def allows(self, expected: Decimal, given: Decimal) -> bool:
        """Worked out in decimals, as a person would, so that 1.1 is within 0.1 of 1.0."""
        allowed = max(_decimal(self.abs), _EXACT.multiply(_decimal(self.rel), expected.copy_abs()))
        return _EXACT.subtract(given, expected).copy_abs() <= allowed

    def describe(self) -> str:
        amounts = [f"{_decimal(self.abs):f}"] * bool(self.abs) + [f"{_decimal(self.rel).scaleb(2):f}%"] * bool(self.rel)
        return f"may be off by {' or '.join(amounts)}" if amounts else "must match exactly"


def _decimal(number: float) -> Decimal:
    return Decimal(repr(number)).normalize()
