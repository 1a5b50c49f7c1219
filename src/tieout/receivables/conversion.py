"""Sums in the reporting currency. Cash has its value from the ledger, and a fee or an invoice the ledger's rate."""

from datetime import date
from decimal import Decimal
from typing import NamedTuple

from tieout.errors import InputError, Problem, shown
from tieout.ledger.build import Ledger
from tieout.money import EXACT

# One unit of each currency, on each day that has cash and on none.
_UNITS = """
select currency, day, cast(1 as decimal(18, 4)) as amount
from (select distinct currency from rates) cross join (select day from amounts_as_read union select null)
"""


class Money(NamedTuple):
    amount: Decimal
    currency: str
    day: date | None
    location: str
    value: Decimal | None = None  # The ledger's, for a movement that has a rate.

    def negated(self) -> "Money":
        return self._replace(amount=-self.amount, value=self.value and -self.value)


class Converter:
    def __init__(self, ledger: Ledger) -> None:
        self.currency, runner = ledger.currency, ledger.runner
        ledger.engine.create_view("units", _UNITS)
        query = runner.steps["conversion"].query(runner.values | {"amounts": "units", "currency_days": "units"})
        found = ledger.engine.rows(f"select currency, day, rate from ({query})")
        self._rates: dict[tuple[str, date | None], Decimal | None] = {(code, day): rate for code, day, rate in found}

    def value(self, money: Money) -> Decimal:
        if money.value is not None:
            return money.value
        rate = self._rates.get((money.currency, money.day))
        if not rate:
            found = f"no rate for {shown(money.currency)}{f' on {money.day}' if money.day else ''}"
            remedy = f"Add it to fx_rates.csv: the comparison is in {self.currency.code}."
            raise InputError(Problem(money.location, found, remedy))
        return self.currency.rounded(EXACT.multiply(money.amount, rate))
