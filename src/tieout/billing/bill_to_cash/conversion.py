"""Sums in the company's currency. Cash has its value from the ledger, and a fee or an invoice the ledger's rate."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from tieout.books.runner import Runner
from tieout.engines import Engine
from tieout.engines.sql import literal
from tieout.errors import InputError, Problem, shown
from tieout.money import CENT, EXACT, ZERO, Currency, to_cents, total
from tieout.settings import Settings

# One unit of each currency in use, on each day that has money on a placement and on none.
_UNITS = """
select currency, day, cast(1 as decimal(18, 4)) as amount
from (select currency from placement_shares union select {fee_currency})
cross join (select day from placement_shares union select null)
"""


class Money(NamedTuple):
    amount: Decimal
    currency: str
    day: date | None
    location: str
    value: Decimal | None = None  # The ledger's, for a movement that has a rate.
    is_divided: bool = False


class Converter:
    def __init__(self, engine: Engine, currency: Currency, settings: Settings) -> None:
        self.currency = currency
        engine.create_view("units", _UNITS.format(fee_currency=literal(settings.book.currency.upper())))
        values = {"amounts": "units", "currency_days": "units", "max_age_days": literal(settings.fx_rates.max_age_days)}
        found = engine.rows(f"select currency, day, rate from ({Runner(engine, currency, values).query('conversion')})")
        self._rates: dict[tuple[str, date | None], Decimal | None] = {(code, day): rate for code, day, rate in found}

    def value(self, money: Money) -> Decimal:
        if money.value is not None:
            return money.value
        rate = self._rates.get((money.currency, money.day))
        if not rate:
            found = f"no rate for {shown(money.currency)}{f' on {money.day}' if money.day else ''}"
            remedy = f"Add it to your rates, such as fx_rates.csv: the comparison is in {self.currency.code}."
            raise InputError(Problem(money.location, found, remedy))
        return self.currency.rounded(EXACT.multiply(money.amount, rate))


class Comparison(NamedTuple):
    """Adds up one placement's money: in the fee's currency if all of it is in that, and else in the company's."""

    converter: Converter
    is_in_fee_currency: bool
    day: date | None  # Money with no date takes this day's rate.

    def worth(self, sums: Sequence[Money]) -> Decimal:
        if not sums:
            return ZERO
        return to_cents(_amount(sums) if self.is_in_fee_currency else total(map(self.converter.value, sums)))

    def excess(self, these: Sequence[Money], over: Sequence[Money]) -> Decimal:
        """By how much these are over those. One currency is compared in itself, and others to a cent for each row."""
        both, company = [*these, *over], self.converter.currency
        shares = sum(money.is_divided for money in these)
        if self.is_in_fee_currency or len({money.currency for money in both}) == 1:
            difference = to_cents(EXACT.subtract(_amount(these), _amount(over)))
            if abs(difference) <= CENT * shares:
                return ZERO
            return self.worth([Money(difference, both[0].currency, self.day, both[0].location)])
        difference = EXACT.subtract(self.worth(these), self.worth(over))
        rounded = shares + sum(money.currency != company.code for money in both)
        return ZERO if abs(difference) <= max(CENT, company.unit) * rounded else difference


def _amount(sums: Sequence[Money]) -> Decimal:
    return sums[0].amount if len(sums) == 1 else total(money.amount for money in sums)
