"""Exchange rates, however they are quoted, become USD for one unit. A table of rates is small enough for Python."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

from tieout.errors import Problem, Problems, shown
from tieout.money import EXACT
from tieout.reading.currencies import CURRENCIES
from tieout.reading.date_columns import with_days
from tieout.reading.headers import plain_name
from tieout.reading.part import Part
from tieout.reading.table import InputTable
from tieout.settings import RateSettings, setting_advice
from tieout.sources.schemas import BARE_RATES, DIVIDING_RATES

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


def _in_order(rate: Rate) -> tuple[str, date]:
    return rate.currency, rate.day or date.min


def read_rates(tables: Sequence[InputTable], settings: RateSettings, problems: Problems, warnings: list[str]) -> Rates:
    """The rates of loaded tables, of either layout."""
    rates: dict[tuple[str, date | None], Rate] = {}
    for table in tables:
        for part, rows in _rows_by_part(table).items():
            is_wide = table.schema.wide_columns
            given = _per_euro(part, rows, problems) if is_wide else _per_row(part, rows, settings, problems, warnings)
            for rate in given:
                first = rates.setdefault((rate.currency, rate.day), rate)
                if fault := _fault(rate, first):
                    problems.add([Problem(rate.where, *fault, "usd_rate")])
                elif first is not rate:
                    part.reading.skip("repeated rate")
    result = Rates(sorted((rate for rate in rates.values() if rate.currency != "USD"), key=_in_order))
    if result.is_dated:
        found, remedy = "a rate with no date among dated rates", "Give it its date."
        problems.add(Problem(rate.where, found, remedy, "date") for rate in result.rates if not rate.day)
    return result


class _RateRow(NamedTuple):
    where: str
    day: date | None
    cells: dict[str, str | None]  # By column.


def _rows_by_part(table: InputTable) -> dict[Part, list[_RateRow]]:
    """Without the rows whose date could not be read, which have been reported."""
    names = [column.name for column in table.schema.of_type("currency", "rate")]
    readable = f"{with_days(table, None)} where date is null or day is not null"
    rows = defaultdict(list)
    for part, file, line, day, *cells in table.engine.rows(
        f"select part, file, line, day, {', '.join(names)} from {readable} order by row_order"
    ):
        rows[table.parts[part]].append(_RateRow(f"{file}:{line}", day, dict(zip(names, cells, strict=True))))
    return rows


def _fault(rate: Rate, first: Rate) -> tuple[str, str] | None:
    if rate.currency == "USD" and rate.usd_rate != 1:
        return f"USD has the rate {_plainly(rate)}", "It must be 1: give each rate in USD."
    if not 0 < rate.usd_rate < _LIMIT:
        return f"{_plainly(rate)} USD is out of range", f"A rate is above 0 and below {_LIMIT:,}."
    if first.usd_rate != rate.usd_rate:
        found = f"{rate.currency} has the rate {_plainly(rate)} here and {_plainly(first)} at {first.where}"
        return found, "Keep one, or give each its date."
    return None


def _per_row(
    part: Part, rows: list[_RateRow], settings: RateSettings, problems: Problems, warnings: list[str]
) -> list[Rate]:
    title = part.header.name_of("usd_rate")
    divides = plain_name(title) in map(plain_name, DIVIDING_RATES) if settings.per_usd is None else settings.per_usd
    rates = []
    for where, day, cells in rows:
        currency = cells["currency"]
        if currency and (number := _number(cells["usd_rate"], where, title, problems)):
            rates.append(Rate(currency, day, _ratio(Decimal(1), number) if divides else number, where))
    if settings.per_usd is not None:
        return rates
    is_bare = plain_name(title) in map(plain_name, BARE_RATES)
    if odd := next(filter(_looks_reversed, rates), None):
        found = f"one {odd.currency} would be worth {_plainly(odd)} USD, so the rates look the other way round"
        remedy = f"{setting_advice('fx_rates', 'per_usd', not divides)} (or {str(divides).lower()}, if that is right)"
        problem = Problem(odd.where, found, remedy, title)
        if is_bare:
            problems.add([problem])
        else:
            warnings.append(str(problem))
    elif is_bare and rates:
        remedy = setting_advice("fx_rates", "per_usd", False)
        warnings.append(f"{part.reading.file}: {shown(title)} was taken as USD for one unit. {remedy} to confirm it")
    return rates


def _per_euro(part: Part, rows: list[_RateRow], problems: Problems) -> list[Rate]:
    """The European Central Bank's layout: a row for each day, and in each column the units for one euro."""
    rates = []
    for where, day, cells in rows:
        units: dict[str, Decimal | None] = {"EUR": Decimal(1)}
        for column, text in cells.items():
            if text and text.upper() != "N/A":
                code = column.removesuffix("_units").upper()
                units[code] = _number(text, where, code, problems)
        if usd := units.pop("USD", None):
            rates += [Rate(code, day, _ratio(usd, each), where) for code, each in units.items() if each]
        else:
            part.reading.skip("no USD rate")
    # A table of the same shape may be quoted against the dollar, or the other way round.
    is_in_dollars = rates and all(rate.usd_rate == 1 for rate in rates if rate.currency == "EUR")
    if odd := rates[0] if is_in_dollars else next(filter(_looks_reversed, rates), None):
        found, remedy = "these do not look like units for one euro", "Give the columns currency, date and usd_rate."
        problems.add([Problem(odd.where, found, remedy)])
    return rates


def _number(text: str | None, where: str, column: str, problems: Problems) -> Decimal | None:
    if text and len(text) < 60 and _NUMBER.fullmatch(text):
        number = Decimal(text.replace(",", "."))
        if _PLACES <= number < 10**20:
            return EXACT.quantize(number, _PLACES)
    remedy = "Write a number above zero, with no grouping, such as 1.0843."
    problems.add([Problem(where, f"{shown(text)} is not a rate", remedy, column)])
    return None


def _ratio(above: Decimal, below: Decimal) -> Decimal:
    return EXACT.quantize(min(EXACT.divide(above, below), Decimal(_LIMIT)), _PLACES)


def _looks_reversed(rate: Rate) -> bool:
    is_national = rate.currency in CURRENCIES and not rate.currency.startswith(("XA", "XP"))  # Not a precious metal.
    most = 1 if rate.currency in _WEAK else 4  # The dearest, the Kuwaiti dinar, is worth a little over 3 USD.
    return (is_national and rate.usd_rate > most) or (rate.currency in _STRONG and rate.usd_rate < 1)


def _plainly(rate: Rate) -> str:
    return f"{rate.usd_rate.normalize():f}"
