"""Exchange rates, however they are quoted, become USD for one unit. A table of rates is small enough for Python."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Context, Decimal
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

from tieout.errors import Problem, Problems, shown
from tieout.money import EXACT
from tieout.reading.part import Part
from tieout.reading.rate_numbers import PLACES
from tieout.reading.table import InputTable
from tieout.settings import RateSettings, setting_advice
from tieout.sources.quotes import Quote, divides, is_bare, is_pair, read_quotes
from tieout.sources.rough_worth import usual_rates

_LIMIT = 10**6
_SPIKE, _STEADY = Decimal("0.1"), Decimal("0.03")  # As shares of the rate before.


class Rate(NamedTuple):
    currency: str
    day: date | None
    usd_rate: Decimal
    part: Part
    file: str
    line: int
    doubt: str | None = None  # Why it is to be flagged, if a counted row takes it.

    @property
    def where(self) -> str:
        return f"{self.file}:{self.line}"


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

    @property
    def needs_its_dates(self) -> bool:
        """Whether the table would be refused if its dates were ignored."""
        is_wide = any(rate.part.header.schema.wide_columns for rate in self.rates)
        return is_wide or len({rate.currency for rate in self.rates}) < len(self.rates)


def read_rates(tables: Sequence[InputTable], settings: RateSettings, problems: Problems, warnings: list[str]) -> Rates:
    """The rates of loaded tables, of either layout."""
    quotes = [quote for table in tables for quote in read_quotes(table, settings)]
    distinct: dict[tuple[str, date | None], Rate] = {}
    by_part = defaultdict(list)
    for rate in _in_usd(quotes, problems):
        first = distinct.setdefault((rate.currency, rate.day), rate)
        if fault := _fault(rate, first):
            problems.add([Problem(rate.where, *fault, rate.part.header.name_of("usd_rate"))])
        elif first is not rate:
            rate.part.reading.skip("repeated rate")
        else:
            by_part[rate.part].append(rate)
    kept = []
    for part, rates in by_part.items():
        latest = {rate.currency: rate for rate in sorted(rates, key=lambda rate: rate.day or date.min)}
        upside_down = [rate for rate in latest.values() if _fit(rate) == (False, True)]
        if part.header.schema.wide_columns:
            _check_per_euro(rates, list(latest.values()), upside_down, problems)
        elif settings.per_usd is None:
            bases = {quote.base for quote in quotes if quote.part is part}
            _check_direction(part, bases, upside_down, settings, problems, warnings)
        # Without the setting, a warning has already spoken of the whole file.
        beside = upside_down[0] if upside_down and settings.per_usd is not None else None
        kept += [_with_doubt(rate, beside) for rate in rates if rate.currency != "USD"]
    result = Rates(_doubting_spikes(sorted(kept, key=lambda rate: (rate.currency, rate.day or date.min))))
    if result.is_dated:
        found, remedy = "a rate with no date among dated rates", "Give it its date."
        problems.add(Problem(rate.where, found, remedy, "date") for rate in result.rates if not rate.day)
    return result


def _in_usd(quotes: list[Quote], problems: Problems) -> Iterator[Rate]:
    """A quote in another base is crossed with that base's rate of the same day. One in USD itself goes first."""
    in_usd = {(quote.currency, quote.day): quote for quote in quotes if quote.base == "USD"}
    of_usd = {(quote.base, quote.day): quote.turned() for quote in quotes if quote.currency == "USD"}
    known = of_usd | in_usd
    for quote in quotes:
        currency = quote.currency
        if quote.base == "USD":
            yield _rate(quote)
        elif currency == "USD" and (quote.base, quote.day) not in in_usd:
            yield _rate(quote.turned())
        elif currency == "USD" or (currency != quote.base and (currency, quote.day) in known):
            quote.part.reading.skip("rate also given against USD")
        elif base := known.get((quote.base, quote.day)):
            units, price = EXACT.multiply(quote.units, base.units), EXACT.multiply(quote.price, base.price)
            yield _rate(Quote(units, currency, price, "USD", quote.day, quote.part, quote.file, quote.line))
        else:
            on_day = f" on {quote.day}" if quote.day else ""
            found = f"{shown(currency)} is quoted against {shown(quote.base)}, which has no rate against USD{on_day}"
            remedy = "Add a row for USD with that base, quoted like the others."
            problems.add([Problem(quote.where, found, remedy, quote.part.header.name_of("base"))])


def _rate(quote: Quote) -> Rate:
    usd_rate = EXACT.quantize(min(EXACT.divide(quote.price, quote.units), Decimal(_LIMIT)), PLACES)
    return Rate(quote.currency, quote.day, usd_rate, quote.part, quote.file, quote.line)


def _fault(rate: Rate, first: Rate) -> tuple[str, str] | None:
    if rate.currency == "USD" and rate.usd_rate != 1:
        remedy = "It must be 1: give each rate in USD, or name the rates' own currency in a column base."
        return f"USD has the rate {_plainly(rate)}", remedy
    if not 0 < rate.usd_rate < _LIMIT:
        return f"{_plainly(rate)} USD is out of range", f"A rate is above 0 and below {_LIMIT:,}."
    if first.usd_rate != rate.usd_rate:
        found = f"{rate.currency} has the rate {_plainly(rate)} here and {_plainly(first)} at {first.where}"
        return found, "Keep one." if rate.day else "Keep one, or give each its date."
    return None


def _fit(rate: Rate) -> tuple[bool, bool]:
    """Whether the rate is near its currency's rough worth as it stands, and whether it would be if turned over."""
    usual = usual_rates(rate.currency, "USD")
    return (usual.holds(rate.usd_rate), usual.holds(1 / rate.usd_rate)) if usual else (True, True)


def _check_direction(
    part: Part,
    bases: set[str],
    upside_down: list[Rate],
    settings: RateSettings,
    problems: Problems,
    warnings: list[str],
) -> None:
    """For a file of which no setting says which way round it is."""
    title, is_dividing = part.header.name_of("usd_rate"), divides(part, settings)
    is_open = (is_bare(part) or bases != {"USD"}) and not is_pair(part)
    if upside_down:
        odd = upside_down[0]
        found = f"one {odd.currency} would be worth {_plainly(odd)} USD, so the rates look the other way round"
        advice = setting_advice("fx_rates", "per_usd", not is_dividing)
        problem = Problem(odd.where, found, f"{advice} (or {str(is_dividing).lower()}, if that is right)", title)
        if is_open:
            problems.add([problem])
        else:
            warnings.append(str(problem))
    elif is_open:
        base, remedy = " or ".join(sorted(bases)), setting_advice("fx_rates", "per_usd", False)
        remedy += " to confirm it" if bases == {"USD"} else f" to confirm it, or true if it is units for one {base}"
        warnings.append(f"{part.reading.file}: {shown(title)} was taken as {base} for one unit. {remedy}")


def _check_per_euro(rates: list[Rate], latest: list[Rate], upside_down: list[Rate], problems: Problems) -> None:
    """A table of the central bank's shape may be quoted against the dollar, or the other way round."""
    is_in_dollars = {rate.usd_rate for rate in rates if rate.currency == "EUR"} == {1}
    if is_in_dollars or len(upside_down) > sum(_fit(rate) == (True, False) for rate in latest):
        found, remedy = "these do not look like units for one euro", "Give the columns currency, date and usd_rate."
        problems.add([Problem((upside_down or rates)[0].where, found, remedy)])


def _with_doubt(rate: Rate, upside_down: Rate | None) -> Rate:
    """A rate that would fit either way round is in doubt only beside one that is plainly `upside_down`."""
    usual = usual_rates(rate.currency, "USD")
    if usual and not usual.holds(rate.usd_rate):
        least, most = (f"{Context(prec=2).plus(end).normalize():f}" for end in usual)
        return rate._replace(doubt=f"{_plainly(rate)} for one unit at {rate.where}, where {least} to {most} is usual")
    if upside_down and all(_fit(rate)):
        doubt = f"{_plainly(rate)} for one unit at {rate.where} may be upside down, as {upside_down.currency} is"
        return rate._replace(doubt=doubt)
    return rate


def _doubting_spikes(rates: list[Rate]) -> list[Rate]:
    """One day's rate that is upside down may still be near its rough worth, but not near the days on either side."""
    marked = list(rates)
    for position in range(1, len(rates) - 1):
        before, rate, after = rates[position - 1 : position + 2]
        if before.currency != after.currency or rate.doubt or abs(rate.usd_rate / before.usd_rate - 1) < _SPIKE:
            continue
        if abs(after.usd_rate / before.usd_rate - 1) < _STEADY:
            between = f"between {_plainly(before)} and {_plainly(after)}"
            marked[position] = rate._replace(doubt=f"{_plainly(rate)} for one unit at {rate.where}, {between}")
    return marked


def _plainly(rate: Rate) -> str:
    return f"{rate.usd_rate.normalize():f}"
