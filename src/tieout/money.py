"""Exact money. Python's default context keeps 28 digits, too few for a large amount times a 12-place rate."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import reduce

from tieout.currencies import DECIMALS

EXACT = Context(prec=100, rounding=ROUND_HALF_UP)
CENT = Decimal("0.01")
ZERO = Decimal("0.00")
_UNITS = [Decimal(1).scaleb(-decimals) for decimals in range(5)]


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

_reporting = ContextVar("reporting_currency", default=USD)


@contextmanager
def reporting_in(currency: Currency) -> Iterator[None]:
    """Within it, figures are shown with this currency's decimals, and advice names it. No sum depends on it."""
    token = _reporting.set(currency)
    try:
        yield
    finally:
        _reporting.reset(token)


def reporting_currency() -> Currency:
    return _reporting.get()


def total(amounts: Iterable[Decimal]) -> Decimal:
    return reduce(EXACT.add, amounts, ZERO)


def to_cents(amount: Decimal) -> Decimal:
    """Round half away from zero to two places, never giving -0.00."""
    return EXACT.quantize(amount, CENT) or ZERO


def trimmed(amount: Decimal, decimals: int | None = None) -> Decimal:
    """The same number with the reporting currency's decimals, or with more where they are not zeros."""
    least = reporting_currency().decimals if decimals is None else decimals
    for places in least, max(least, 2):  # Beside whole yen, twelve and a half euros are still 12.50.
        if (shown := EXACT.quantize(amount, _UNITS[places])) == amount:
            return EXACT.plus(shown)
    return EXACT.normalize(amount)


def figure(amount: Decimal | None, decimals: int | None = None) -> str:
    """An amount for people to read: 1,234.50. Nothing is rounded away."""
    return "" if amount is None else f"{trimmed(amount, decimals):,f}"


def as_written(amount: Decimal, code: str) -> Decimal:
    """With its currency's decimals, or with more where they are not zeros."""
    rounded = Currency(code, DECIMALS.get(code, 2)).rounded(amount)
    return rounded if rounded == amount else EXACT.normalize(amount)


def amount_in(amount: Decimal, code: str) -> str:
    """Such as "1,234.50 EUR"."""
    return f"{as_written(amount, code):,f} {code}"
