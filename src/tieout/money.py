"""Exact money. Python's default context keeps 28 digits, too few for a large amount times a 12-place rate."""

from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import reduce

EXACT = Context(prec=100, rounding=ROUND_HALF_UP)
CENT = Decimal("0.01")
ZERO = Decimal("0.00")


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
