"""The rows of a file of rates, in either layout, as quotes: so much of one currency costs so much of another."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from tieout.errors import Location, Problem, shown
from tieout.reading.date_columns import with_days
from tieout.reading.headers import plain_name
from tieout.reading.part import Part
from tieout.reading.rate_numbers import RateNumbers
from tieout.reading.table import InputTable
from tieout.settings import RateSettings
from tieout.sources.tables.schemas import BARE_RATES, QUOTE_CURRENCIES, dividing_titles, multiplying_titles, rate_title

_ONE = Decimal(1)
_GAPS = ("", "N/A", "NA", "ND", ".", "-")  # How central banks mark a day without a rate.


class Quote(NamedTuple):
    """`units` of `currency` cost `price` in `base`. Nothing is divided yet, so that a rate is rounded only once."""

    units: Decimal
    currency: str
    price: Decimal
    base: str
    day: date | None
    part: Part
    file: str  # Spark reads many files as one part.
    line: int

    @property
    def where(self) -> Location:
        return Location(self.file, self.line)

    def turned(self) -> "Quote":
        return Quote(self.price, self.base, self.units, self.currency, self.day, self.part, self.file, self.line)


class _Row(NamedTuple):
    file: str
    line: int
    day: date | None
    cells: dict[str, str | None]  # By column.


def read_quotes(table: InputTable, company: str, settings: RateSettings) -> Iterator[Quote]:
    """The quotes of a loaded table. `company` is the currency that the rates are wanted in."""
    for part, rows in _rows_by_part(table).items():
        names = [column.name for column in table.schema.of_type("rate")]
        texts = {text for row in rows for name in names if not _is_gap(text := row.cells[name]) and text}
        numbers = RateNumbers(part, texts, table.settings.decimal, table.problems)
        if table.schema.wide_columns:
            yield from _per_euro(part, rows, numbers, company)
        else:
            yield from _per_row(part, rows, numbers, table, company, divides(part, company, settings))


def rate_column(part: Part) -> str:
    return part.header.schema.columns[1].name


def title_of_rates(part: Part) -> str:
    """What the file calls its rates."""
    return part.header.name_of(rate_column(part))


def divides(part: Part, company: str, settings: RateSettings) -> bool:
    """Whether the file's rates are units of their currency for one of their base."""
    if settings.divides is not None:
        return settings.divides
    return _is_titled(part, dividing_titles(company) + dividing_titles("USD")) or is_pair(part)


def is_pair(part: Part) -> bool:
    """Whether the header is a currency pair's, which says which way round its rates are."""
    names_a_quote = plain_name(part.header.name_of("currency")) in map(plain_name, QUOTE_CURRENCIES)
    return names_a_quote and "base" in part.header.positions and is_bare(part)


def is_bare(part: Part) -> bool:
    """Whether the header leaves it open which way round the rates are."""
    return _is_titled(part, BARE_RATES)


def _is_titled(part: Part, titles: tuple[str, ...]) -> bool:
    return plain_name(title_of_rates(part)) in map(plain_name, titles)


def _base_in_title(part: Part, company: str) -> str | None:
    bases = (base for base in (company, "USD") if _is_titled(part, multiplying_titles(base) + dividing_titles(base)))
    return next(bases, None)


def _unstated_base(part: Part, rows: list[_Row], company: str) -> str:
    """The base of a file that names none: the company's currency, or the dollar if that has a rate of its own."""
    column = rate_column(part)
    own_rates = [row.cells[column] for row in rows if row.cells["currency"] == company and not row.cells["base"]]
    has_own_rate = any(text and not re.fullmatch("1([.,]0*)?", text) for text in own_rates)
    return "USD" if column == rate_title("USD") or (has_own_rate and is_bare(part)) else company


def _is_gap(text: str | None) -> bool:
    return (text or "").upper() in _GAPS


def _rows_by_part(table: InputTable) -> dict[Part, list[_Row]]:
    """Each part's rows, without those whose date could not be read, which have been reported."""
    names = [column.name for column in table.schema.of_type("currency", "rate")]
    readable = f"{with_days(table, None)} where date is null or day is not null"
    rows = defaultdict(list)
    for part, file, line, day, *cells in table.engine.rows(
        f"select part, file, line, day, {', '.join(names)} from {readable} order by row_order"
    ):
        rows[table.parts[part]].append(_Row(file, line, day, dict(zip(names, cells, strict=True))))
    return rows


def _per_row(
    part: Part, rows: list[_Row], numbers: RateNumbers, table: InputTable, company: str, is_dividing: bool
) -> Iterator[Quote]:
    column, title, is_series = rate_column(part), title_of_rates(part), "currency" not in part.header.positions
    base_in_title = _base_in_title(part, company)
    usual_base = base_in_title or _unstated_base(part, rows, company)
    for file, line, day, cells in rows:
        where, currency, base = Location(file, line), cells["currency"], cells["base"] or usual_base
        if is_series and _is_gap(cells[column]):
            part.reading.skip("no rate")
            continue
        if base_in_title and base == currency:  # As in the pair EUR/USD, whose base is the euro.
            base = base_in_title
        if base_in_title and base != base_in_title:
            found = f"the base is {shown(base)}, but {shown(title)} says that rates are against {base_in_title}"
            advice = part.advice("columns", table.settings.columns | {"base": ""})
            remedy = "If they are against the base, rename that column to rate."
            remedy += f" If not: {advice}" if "base" in part.header.positions else ""
            table.problems.add([Problem.at(where, found, remedy, part.header.name_of("base"))])
            continue
        rate = numbers.read(cells[column], where, title, currency if is_dividing else base)
        has_units = any(character.isdigit() for character in cells["units"] or "")  # Not words, like "USD per EUR".
        units = numbers.read(cells["units"], where, part.header.name_of("units")) if has_units else _ONE
        if currency and rate and units:
            units, price = (rate, units) if is_dividing else (units, rate)
            yield Quote(units, currency, price, base, day, part, file, line)


def _per_euro(part: Part, rows: list[_Row], numbers: RateNumbers, company: str) -> Iterator[Quote]:
    """Read the European Central Bank's layout: a row for each day, and in each column the units for one euro."""
    for file, line, day, cells in rows:
        where = Location(file, line)
        units: dict[str, Decimal | None] = {"EUR": _ONE}
        for column, text in cells.items():
            if not _is_gap(text):
                code = column.removesuffix("_units").upper()
                units[code] = numbers.read(text, where, code, code)
        if price := units.pop(company, None):
            for code, per_euro in units.items():
                if per_euro:
                    yield Quote(per_euro, code, price, company, day, part, file, line)
        else:
            part.reading.skip(f"no {company} rate")
