"""Exchange rates, however they are quoted, become USD for one unit. A table of rates is small enough for Python."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

from tieout.errors import Problem, shown
from tieout.money import EXACT
from tieout.settings import RateSettings
from tieout.tables.amounts import CURRENCIES
from tieout.tables.headers import paste, plain
from tieout.tables.loading import Loading
from tieout.tables.part import Part
from tieout.tables.schema import BARE_RATES, DIVIDING_RATES

_PLACES = Decimal("1E-12")
_LIMIT = 10**6
_NUMBER = re.compile(r"(?:[0-9]{1,20}(?:[.,][0-9]*)?|[.,][0-9]+)(?:[Ee][+-]?[0-9]{1,2})?")
# Currencies that have long been far from the dollar, and so show which way round a table is.
_WEAK = {"JPY", "CNY", "HKD", "SEK", "NOK", "DKK", "BRL", "PLN", "ILS", "AED", "SAR", "QAR", "PEN", "MYR", "RON"}
_STRONG = {"KWD", "BHD", "OMR", "GBP"}


class Rate(NamedTuple):
    currency: str
    day: date | None
    usd_rate: Decimal
    where: str


@dataclass(frozen=True)
class Rates:
    rates: list[Rate]  # By currency, then day. USD is not among them.

    @property
    def is_dated(self) -> bool:
        return any(rate.day for rate in self.rates)

    @property
    def is_daily(self) -> bool:
        days = sorted({rate.day for rate in self.rates if rate.day})
        return len(days) > 1 and median_low((later - earlier).days for earlier, later in pairwise(days)) <= 3

    def find(self, currency: str, day: date | None, max_age_days: int) -> Decimal | None:
        """The latest rate on or before a day, or the latest of all for no day."""
        if currency == "USD":
            return Decimal(1)
        index = bisect_right(self.rates, (currency, day or date.max), key=_in_order)
        if not index or (rate := self.rates[index - 1]).currency != currency:
            return None
        return None if day and rate.day and (day - rate.day).days > max_age_days else rate.usd_rate


def _in_order(rate: Rate) -> tuple[str, date]:
    return rate.currency, rate.day or date.min


def read_rates(loading: Loading, parts: Sequence[tuple[Part, str]], settings: RateSettings) -> Rates:
    """The rates of typed parts, each given with SQL for its rows, whose `day` has been read."""
    rates: dict[tuple[str, date | None], Rate] = {}
    for part, table in parts:
        given = (
            _checked_per_euro(loading, part, table)
            if part.header.schema.further
            else _per_row(loading, part, table, settings)
        )
        for rate in given:
            first = rates.setdefault((rate.currency, rate.day), rate)
            if rate.currency == "USD" and rate.usd_rate != 1:
                found, remedy = f"USD has the rate {_plainly(rate)}", "It must be 1: give each rate in USD."
            elif not 0 < rate.usd_rate < _LIMIT:
                found, remedy = f"{_plainly(rate)} USD is out of range", f"A rate is above 0 and below {_LIMIT:,}."
            elif first.usd_rate != rate.usd_rate:
                found = f"{rate.currency} has the rate {_plainly(rate)} here and {_plainly(first)} at {first.where}"
                remedy = "Keep one, or give each its date."
            else:
                if first is not rate:
                    part.reading.skip("repeated rate")
                continue
            loading.problems.add([Problem(rate.where, found, remedy, "usd_rate")])
    result = Rates([rate for rate in rates.values() if rate.currency != "USD"])
    if result.is_dated:
        found, remedy = "a rate with no date among dated rates", "Give it its date."
        loading.problems.add(Problem(rate.where, found, remedy, "date") for rate in result.rates if not rate.day)
    result.rates.sort(key=_in_order)
    return result


def _per_row(loading: Loading, part: Part, table: str, settings: RateSettings) -> list[Rate]:
    title, file = part.header.name_of("usd_rate"), part.reading.file
    divides = plain(title) in map(plain, DIVIDING_RATES) if settings.per_usd is None else settings.per_usd
    rates = []
    query = f"select file, line, currency, day, usd_rate from {table} where currency is not null order by place"
    for name, line, currency, day, text in loading.engine.rows(query):
        if number := _number(loading, text, f"{name}:{line}", title):
            rates.append(Rate(currency, day, _ratio(Decimal(1), number) if divides else number, f"{name}:{line}"))
    if settings.per_usd is not None:
        return rates
    is_bare = plain(title) in map(plain, BARE_RATES)
    remedy = f"{paste('fx_rates', 'per_usd', not divides)} (or {str(divides).lower()}, if that is right)"
    if odd := next(filter(_looks_reversed, rates), None):
        found = f"one {odd.currency} would be worth {_plainly(odd)} USD, so the rates look the other way round"
        problem = Problem(odd.where, found, remedy, title)
        if is_bare:
            loading.problems.add([problem])
        else:
            loading.warnings.append(str(problem))
    elif is_bare and rates:
        remedy = paste("fx_rates", "per_usd", False)
        loading.warnings.append(f"{file}: {shown(title)} was taken as USD for one unit. {remedy} to confirm it")
    return rates


def _checked_per_euro(loading: Loading, part: Part, table: str) -> list[Rate]:
    """A table of the same shape may be quoted against the dollar, or the other way round."""
    rates = list(_per_euro(loading, part, table))
    is_in_dollars = rates and all(rate.usd_rate == 1 for rate in rates if rate.currency == "EUR")
    if odd := rates[0] if is_in_dollars else next(filter(_looks_reversed, rates), None):
        found, remedy = "these do not look like units for one euro", "Give the columns currency, date and usd_rate."
        loading.problems.add([Problem(odd.where, found, remedy)])
    return rates


def _per_euro(loading: Loading, part: Part, table: str) -> Iterator[Rate]:
    """The European Central Bank's layout: a row for each day, and in each column the units for one euro."""
    codes = [column.name.removesuffix("_units") for column in part.header.schema.of_kind("text")]
    columns = ", ".join(f"{code}_units" for code in codes)
    for file, line, day, *texts in loading.engine.rows(
        f"select file, line, day, {columns} from {table} order by place"
    ):
        where = f"{file}:{line}"
        given = {code.upper(): text for code, text in zip(codes, texts, strict=True) if text and text.upper() != "N/A"}
        units = {"EUR": Decimal(1)} | {code: _number(loading, text, where, code) for code, text in given.items()}
        if usd := units.pop("USD", None):
            yield from (Rate(code, day, _ratio(usd, each), where) for code, each in units.items() if each)
        else:
            part.reading.skip("no USD rate")


def _number(loading: Loading, text: str | None, where: str, column: str) -> Decimal | None:
    is_number = text and len(text) < 60 and _NUMBER.fullmatch(text)
    if text and is_number and _PLACES <= (number := Decimal(text.replace(",", "."))) < 10**20:
        return EXACT.quantize(number, _PLACES)
    remedy = "Write a number above zero, with no grouping, such as 1.0843."
    loading.problems.add([Problem(where, f"{shown(text)} is not a rate", remedy, column)])
    return None


def _ratio(above: Decimal, below: Decimal) -> Decimal:
    return EXACT.quantize(min(EXACT.divide(above, below), Decimal(_LIMIT)), _PLACES)


def _looks_reversed(rate: Rate) -> bool:
    is_national = rate.currency in CURRENCIES and not rate.currency.startswith(("XA", "XP"))  # Not a precious metal.
    most = 1 if rate.currency in _WEAK else 4  # The dearest, the Kuwaiti dinar, is worth a little over 3 USD.
    return (is_national and rate.usd_rate > most) or (rate.currency in _STRONG and rate.usd_rate < 1)


def _plainly(rate: Rate) -> str:
    return f"{rate.usd_rate.normalize():f}"
