"""Exact money. Python's default context keeps 28 digits, too few for a large amount times a 12-place rate."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import reduce

EXACT = Context(prec=100, rounding=ROUND_HALF_UP)
CENT = Decimal("0.01")
ZERO = Decimal("0.00")


@dataclass(frozen=True)
class Currency:
    """A currency to report in."""

    code: str
    decimals: int

    @property
    def unit(self) -> Decimal:
        return Decimal(1).scaleb(-self.decimals)

    def column(self, figure: str) -> str:
        """A figure's name in an output, such as net_revenue_usd."""
        return f"{figure}_{self.code.lower()}"

    def rounded(self, amount: Decimal) -> Decimal:
        """Half away from zero, and never -0.00."""
        return EXACT.plus(EXACT.quantize(amount, self.unit))


USD = Currency("USD", 2)


def total(amounts: Iterable[Decimal]) -> Decimal:
    return reduce(EXACT.add, amounts, ZERO)


def to_cents(amount: Decimal) -> Decimal:
    """Round half away from zero to two places, never giving -0.00."""
    return EXACT.quantize(amount, CENT) or ZERO


def trimmed(amount: Decimal) -> Decimal:
    """The same number with two decimals, or with more where they are not zeros."""
    return cents if (cents := to_cents(amount)) == amount else EXACT.normalize(amount)


def figure(amount: Decimal | None) -> str:
    """An amount for people to read: 1,234.50. Nothing is rounded away."""
    return "" if amount is None else f"{trimmed(amount):,f}"
