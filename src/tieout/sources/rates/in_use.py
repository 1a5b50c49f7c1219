"""The rates that a run took: in words, and held against what was really exchanged."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Context, Decimal
from itertools import product
from operator import attrgetter
from typing import NamedTuple

from tieout.engines import Engine, Row
from tieout.engines.sql import literal
from tieout.model.period import Period
from tieout.money import amount_in, total, trimmed
from tieout.settings import RateSettings

_SPREAD = Decimal("0.05")  # The most that a processor or a bank usually takes.
_SPREAD_AND_DRIFT = Decimal("0.1")  # With what a rate may move while one figure stands for it.
_RECENT_DAYS = 62  # An exchange so long before a period still shows which way round its rates are.
_LEAST = 20  # In smaller sums, rounding and fixed charges hide the rate.


class UsedRate(NamedTuple):
    currency: str
    day: date | None
    worth: Decimal
    base: str
    at: str | None  # None: it is the company's own currency.

    def __str__(self) -> str:
        return _in_words(self.currency, self.worth, self.base)


class Exchange(NamedTuple):
    """One sum of money that the files give in two currencies. Neither figure has a sign."""

    day: date | None
    currency: str
    amount: Decimal
    other_currency: str
    other_amount: Decimal
    at: str


class Contradiction(NamedTuple):
    """Exchanges that do not fit the rates of their days, added up."""

    exchanged: Exchange
    rates: list[UsedRate]  # The one or two that it tests.
    difference: Decimal  # Between the values of its two figures.
    is_upside_down: bool

    def __str__(self) -> str:
        _, currency, amount, other_currency, other_amount, at = self.exchanged
        rates = " and ".join(f"{rate} ({rate.at})" for rate in self.rates)
        real = _in_words(currency, other_amount / amount, other_currency)
        return (
            f"{rates}{' looks upside down' if self.is_upside_down else ''}, where {amount_in(amount, currency)} "
            f"changed hands for {amount_in(other_amount, other_currency)} ({at}), which is {real}"
        )

    def bears_on(self, used: UsedRate) -> bool:
        """Whether it tests that rate. Where one is upside down, so are those near it on other days."""
        return used in self.rates or any(
            self.is_upside_down and rate.currency == used.currency and _distance(rate.worth, used.worth) <= _SPREAD
            for rate in self.rates
        )


class RateBook:
    """Looks rates up in the relation `rates`, as `conversion.sql` does."""

    def __init__(self, engine: Engine, base: str, settings: RateSettings) -> None:
        self._engine, self._base, self._max_age_days = engine, base, settings.max_age_days
        self._rates = {base: [UsedRate(base, None, Decimal(1), base, None)]}

    def on(self, currency: str, day: date | None) -> UsedRate | None:
        if currency not in self._rates:
            query = f"select day, rate, file, line from rates where currency = {literal(currency)} order by day"
            self._rates[currency] = [
                UsedRate(currency, since, worth, self._base, f"{file}:{line}")
                for since, worth, file, line in self._engine.rows(query)
            ]
        count = bisect_right(self._rates[currency], day or date.max, key=lambda rate: rate.day or date.min)
        rate = self._rates[currency][count - 1] if count else None
        return None if rate and rate.day and day and (day - rate.day).days > self._max_age_days else rate

    def taken_on(self, days: Iterable[Row]) -> list[UsedRate]:
        """The rates for each currency and day, the latest first, without the company's own."""
        rates = {rate for currency, day in list(days) if (rate := self.on(currency, day)) and rate.at}
        return sorted(rates, key=lambda rate: (-(rate.day or date.min).toordinal(), rate.currency))

    def contradictions(
        self, exchanges: Iterable[Exchange], used: Sequence[UsedRate], period: Period
    ) -> list[Contradiction]:
        """Hold each rate against the exchanges on its days. Gives the worst for each currency that was used."""
        by_rates: dict[tuple[UsedRate, UsedRate], list[Exchange]] = defaultdict(list)
        for exchange in sorted(exchanges, key=lambda exchange: (exchange.day or date.min, exchange.at)):
            one, other = self.on(exchange.currency, exchange.day), self.on(exchange.other_currency, exchange.day)
            day = exchange.day or period.first_or_min
            is_recent = (period.first_or_min - day).days <= _RECENT_DAYS and day <= period.last_or_max
            if one and other and one != other and is_recent:
                by_rates[one, other].append(exchange)
        found = filter(None, (_contradiction(*rates, its_own) for rates, its_own in by_rates.items()))
        worst = {
            frozenset(rate.currency for rate in contradiction.rates): contradiction
            for contradiction in sorted(found, key=attrgetter("is_upside_down", "difference"))
            if any(map(contradiction.bears_on, used))
        }
        return list(worst.values())


def _contradiction(one: UsedRate, other: UsedRate, exchanges: Sequence[Exchange]) -> Contradiction | None:
    amount = total(exchange.amount for exchange in exchanges)
    other_amount = total(exchange.other_amount for exchange in exchanges)
    if min(amount, other_amount) < _LEAST:
        return None
    # The first is as the rates stand. In the others, one or both are turned over.
    apart, *turned = (
        _distance(amount * worth, other_amount * other_worth)
        for worth, other_worth in product((one.worth, 1 / one.worth), (other.worth, 1 / other.worth))
    )
    is_upside_down = min(turned) <= _SPREAD < apart
    if not is_upside_down and apart <= _SPREAD_AND_DRIFT:
        return None
    at = exchanges[0].at + (" and more" if len(exchanges) > 1 else "")
    summed = exchanges[0]._replace(amount=amount, other_amount=other_amount, at=at)
    difference = abs(amount * one.worth - other_amount * other.worth)
    return Contradiction(summed, [rate for rate in (one, other) if rate.at], difference, is_upside_down)


def _distance(one: Decimal, other: Decimal) -> Decimal:
    """How far the smaller falls short of the larger, as a share of that."""
    return abs(one - other) / max(one, other)


def _in_words(currency: str, worth: Decimal, base: str) -> str:
    """Such as "1 USD = 1.10 EUR", to six digits."""
    return f"1 {currency} = {trimmed(Context(prec=6).plus(worth), 2):,f} {base}"
