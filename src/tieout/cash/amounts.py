"""An amount of any currency, as that currency is written."""

from decimal import Decimal

from tieout.money import EXACT, Currency
from tieout.reading.currencies import DECIMALS


def as_written(amount: Decimal, code: str) -> Decimal:
    """With its currency's decimals, or with more where they are not zeros."""
    rounded = Currency(code, DECIMALS.get(code, 2)).rounded(amount)
    return rounded if rounded == amount else EXACT.normalize(amount)


def amount_in(amount: Decimal, code: str) -> str:
    """Such as "1,234.50 EUR"."""
    return f"{as_written(amount, code):,f} {code}"
