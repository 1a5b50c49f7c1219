"""Exchange rates, however they are quoted, become the company's currency for one unit."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Context, Decimal
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

from tieout.doubts import Doubt, doubt
from tieout.errors import Location, Problem, Problems, shown
from tieout.money import EXACT
from tieout.reading.part import Part
from tieout.reading.rate_numbers import PLACES
from tieout.reading.table import InputTable
from tieout.settings import RateSettings, setting_advice
from tieout.sources.rates.quotes import Quote, divides, is_bare, is_pair, read_quotes, title_of_rates
from tieout.sources.rates.rough_worth import usual_rates
from tieout.sources.tables.schemas import rate_title

_LIMIT = 10**6
_SPIKE, _STEADY = Decimal("0.1"), Decimal("0.03")  # As shares of the rate before.


class Rate(NamedTuple):
    currency: str
    day: date | None
    worth: Decimal  # Of one unit.
    base: str  # The company's currency.
    part: Part
    file: str
    line: int
    doubt: str | None = None  # Why it is to be flagged, if a counted row takes it.

    @property
    def where(self) -> Location:
        return Location(self.file, self.line)


@dataclass(frozen=True)
class Rates:
    rates: list[Rate]  # By currency, then day. The company's own is not among them.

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


def read_rates(
    tables: Sequence[InputTable], company: str, settings: RateSettings, problems: Problems, doubts: list[Doubt]
) -> Rates:
    """The rates of loaded tables, of either layout, in the currency `company`."""
    quotes = [quote for table in tables for quote in read_quotes(table, company, settings)]
    distinct: dict[tuple[str, date | None], Rate] = {}
    by_part = defaultdict(list)
    for rate in _converted(quotes, company, problems):
        first = distinct.setdefault((rate.currency, rate.day), rate)
        if fault := _fault(rate, first):
            problems.add([Problem.at(rate.where, *fault, _column_of(rate))])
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
        else:
            bases = {quote.base for quote in quotes if quote.part is part}
            _check_direction(part, bases, company, upside_down, settings, problems, doubts)
        # Without the setting, a warning has already spoken of the whole file.
        beside = upside_down[0] if upside_down and settings.divides is not None else None
        kept += [_with_doubt(rate, beside) for rate in rates if rate.currency != company]
    for part in (part for table in tables for part in table.parts if table.schema.wide_columns):
        if company != "EUR" and f"{company.lower()}_units" not in part.header.positions:
            text = f"{part.reading.file} has no column {company}, so none of its rates can be used."
            doubts.append(doubt("rates_lack_currency", text, file=part.reading.file, currency=company))
    result = Rates(_doubting_spikes(sorted(kept, key=lambda rate: (rate.currency, rate.day or date.min))))
    if result.is_dated:
        found, remedy = "a rate with no date among dated rates", "Give it its date."
        problems.add(Problem.at(rate.where, found, remedy, "date") for rate in result.rates if not rate.day)
    return result


def _converted(quotes: list[Quote], company: str, problems: Problems) -> Iterator[Rate]:
    """Each quote as a rate. One in another base is crossed with that base's of the same day, if none is direct."""
    direct = {(quote.currency, quote.day) for quote in quotes if quote.base == company}
    known = _against(company, quotes)
    by_way_of_dollars = {
        (currency, day): _crossed(quote, known["USD", day])
        for (currency, day), quote in (_against("USD", quotes) if company != "USD" else {}).items()
        if ("USD", day) in known
    }
    for quote in quotes:
        currency, base_day = quote.currency, (quote.base, quote.day)
        if quote.base == company:
            yield _rate(quote)
        elif currency == quote.base and quote.units == quote.price and company != "USD":
            quote.part.reading.skip("the base's own rate")
        elif currency == company and base_day not in direct:
            yield _rate(quote.turned())
        elif currency == "USD" != company and base_day not in known and ("USD", quote.day) in known:
            yield _rate(_crossed(quote.turned(), known["USD", quote.day]))
        elif currency == company or (currency != quote.base and (currency, quote.day) in known):
            quote.part.reading.skip(f"rate also given against {company}")
        elif base := known.get(base_day) or by_way_of_dollars.get(base_day):
            yield _rate(_crossed(quote, base))
        else:
            on_day = f" on {quote.day}" if quote.day else ""
            found = f"{shown(currency)} is quoted against {shown(quote.base)}, which has no rate against {company}"
            remedy = f"Add a row for {company} with that base, quoted like the others."
            column = quote.part.header.name_of("base")
            if column not in quote.part.header.names and company != "USD":
                column, remedy = title_of_rates(quote.part), f"Add a row for {company}, quoted like the others."
            problems.add([Problem.at(quote.where, found + on_day, remedy, column)])


def _against(base: str, quotes: list[Quote]) -> dict[tuple[str, date | None], Quote]:
    """By currency and day, the quotes that have `base` on either side, all turned to have it as their base."""
    turned = {(quote.base, quote.day): quote.turned() for quote in quotes if quote.currency == base}
    return turned | {(quote.currency, quote.day): quote for quote in quotes if quote.base == base}


def _crossed(quote: Quote, of_its_base: Quote) -> Quote:
    units, price = EXACT.multiply(quote.units, of_its_base.units), EXACT.multiply(quote.price, of_its_base.price)
    return quote._replace(units=units, price=price, base=of_its_base.base)


def _rate(quote: Quote) -> Rate:
    worth = EXACT.quantize(min(EXACT.divide(quote.price, quote.units), Decimal(_LIMIT)), PLACES)
    return Rate(quote.currency, quote.day, worth, quote.base, quote.part, quote.file, quote.line)


def _fault(rate: Rate, first: Rate) -> tuple[str, str] | None:
    if rate.currency == rate.base and rate.worth != 1:
        remedy = f"It must be 1: give each rate in {rate.base}, or name the rates' own currency in a column base."
        return f"{rate.base} has the rate {_plainly(rate)}", remedy
    if not 0 < rate.worth < _LIMIT:
        return f"{_plainly(rate)} {rate.base} is out of range", f"A rate is above 0 and below {_LIMIT:,}."
    if first.worth != rate.worth:
        found = f"{rate.currency} has the rate {_plainly(rate)} here and {_plainly(first)} at {first.where}"
        return found, "Keep one." if rate.day else "Keep one, or give each its date."
    return None


def _fit(rate: Rate) -> tuple[bool, bool]:
    """Whether the rate is near its currency's rough worth as it stands, and whether it would be if turned over."""
    usual = usual_rates(rate.currency, rate.base)
    return (usual.holds(rate.worth), usual.holds(1 / rate.worth)) if usual else (True, True)


def _check_direction(
    part: Part,
    bases: set[str],
    company: str,
    upside_down: list[Rate],
    settings: RateSettings,
    problems: Problems,
    doubts: list[Doubt],
) -> None:
    """Question which way round a file is, where no setting says. `per_usd` does not say it of a company's own."""
    title, is_dividing = title_of_rates(part), divides(part, company, settings)
    is_against_own = bases == {company} and company != "USD"
    if settings.per_base is not None or (settings.per_usd is not None and not (is_against_own and is_bare(part))):
        return
    key = "per_usd" if "USD" in {company, *bases} else "per_base"
    has_usual_base = bases in ({"USD"}, {company})
    is_open = (is_bare(part) or not has_usual_base) and not is_pair(part)
    facts = {"title": title, "setting": key, "divides": is_dividing}
    if upside_down:
        odd = upside_down[0]
        found = f"one {odd.currency} would be worth {_plainly(odd)} {company}, so the rates look the other way round"
        advice = setting_advice("fx_rates", key, not is_dividing, (key, is_dividing))
        remedy = f"The first setting turns them round, and the second keeps them. {advice}"
        problem = Problem.at(odd.where, found, remedy, title)
        if is_open:
            problems.add([problem])
        else:
            rate = {"at": str(odd.where), "currency": odd.currency, "worth": _plainly(odd), "company": company}
            doubts.append(doubt("rates_upside_down", str(problem), **rate, **facts))
    elif is_open:
        base = " or ".join(sorted(bases))
        taken = f"units for one {base}" if is_dividing else f"{base} for one unit"
        advice = setting_advice("fx_rates", key, is_dividing, (key, not is_dividing))
        remedy = f"The first setting confirms that, and the second turns the rates round. {advice}"
        text = f"{part.reading.file}: {shown(title)} was taken as {taken}. {remedy}"
        facts |= {"file": part.reading.file, "bases": sorted(bases), "has_usual_base": has_usual_base}
        doubts.append(doubt("rates_direction_assumed", text, **facts))


def _check_per_euro(rates: list[Rate], latest: list[Rate], upside_down: list[Rate], problems: Problems) -> None:
    """Refuse a table of the central bank's shape that is quoted against the dollar, or the other way round."""
    company = rates[0].base
    worths = defaultdict(set, {company: {Decimal(1)}})
    for rate in rates:
        worths[rate.currency].add(rate.worth)
    is_in_dollars = worths["EUR"] == worths["USD"]
    if is_in_dollars or len(upside_down) > sum(_fit(rate) == (True, False) for rate in latest):
        remedy = f"Give the columns currency, date and {rate_title(company)}."
        problems.add([Problem.at((upside_down or rates)[0].where, "these do not look like units for one euro", remedy)])


def _with_doubt(rate: Rate, upside_down: Rate | None) -> Rate:
    """Doubt a rate far from its rough worth. One that fits either way round is doubted only beside `upside_down`."""
    usual = usual_rates(rate.currency, rate.base)
    if usual and not usual.holds(rate.worth):
        least, most = (f"{Context(prec=2).plus(end).normalize():f}" for end in usual)
        return rate._replace(doubt=f"{_plainly(rate)} for one unit at {rate.where}, where {least} to {most} is usual")
    if upside_down and all(_fit(rate)):
        why = f"{_plainly(rate)} for one unit at {rate.where} may be upside down, as {upside_down.currency} is"
        return rate._replace(doubt=why)
    return rate


def _doubting_spikes(rates: list[Rate]) -> list[Rate]:
    """Doubt each rate far from the days on either side: upside down, it may still be near its rough worth."""
    marked = list(rates)
    for position in range(1, len(rates) - 1):
        before, rate, after = rates[position - 1 : position + 2]
        if before.currency != after.currency or rate.doubt or abs(rate.worth / before.worth - 1) < _SPIKE:
            continue
        if abs(after.worth / before.worth - 1) < _STEADY:
            between = f"between {_plainly(before)} and {_plainly(after)}"
            marked[position] = rate._replace(doubt=f"{_plainly(rate)} for one unit at {rate.where}, {between}")
    return marked


def _column_of(rate: Rate) -> str:
    return rate_title(rate.base) if rate.part.header.schema.wide_columns else title_of_rates(rate.part)


def _plainly(rate: Rate) -> str:
    return f"{rate.worth.normalize():f}"
