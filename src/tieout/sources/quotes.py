"""The rows of a file of rates, in either layout, as quotes: so much of one currency costs so much of another."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from tieout.errors import Problem, Problems, shown
from tieout.reading.date_columns import with_days
from tieout.reading.headers import plain_name
from tieout.reading.part import Part
from tieout.reading.rate_numbers import RateNumbers
from tieout.reading.table import InputTable
from tieout.settings import RateSettings, setting_advice
from tieout.sources.schemas import BARE_RATES, DIVIDING_RATES, MULTIPLYING_RATES, QUOTE_CURRENCIES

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
    def where(self) -> str:
        return f"{self.file}:{self.line}"

    def turned(self) -> "Quote":
        return Quote(self.price, self.base, self.units, self.currency, self.day, self.part, self.file, self.line)


class _Row(NamedTuple):
    file: str
    line: int
    day: date | None
    cells: dict[str, str | None]  # By column.


def read_quotes(table: InputTable, settings: RateSettings) -> Iterator[Quote]:
    for part, rows in _rows_by_part(table).items():
        names = [column.name for column in table.schema.of_type("rate")]
        texts = {text for row in rows for name in names if not _is_gap(text := row.cells[name]) and text}
        numbers = RateNumbers(part, texts, settings.decimal, table.problems)
        if table.schema.wide_columns:
            yield from _per_euro(part, rows, numbers)
        else:
            yield from _per_row(part, rows, numbers, settings, table.problems)


def divides(part: Part, settings: RateSettings) -> bool:
    """Whether the file's rates are units of their currency for one of their base."""
    if settings.per_usd is not None:
        return settings.per_usd
    return _is_titled(part, DIVIDING_RATES) or is_pair(part)


def is_pair(part: Part) -> bool:
    """Whether the header is a currency pair's, which says which way round its rates are."""
    names_a_quote = plain_name(part.header.name_of("currency")) in map(plain_name, QUOTE_CURRENCIES)
    return names_a_quote and "base" in part.header.positions and is_bare(part)


def is_bare(part: Part) -> bool:
    """Whether the header leaves it open which way round the rates are."""
    return _is_titled(part, BARE_RATES)


def _is_titled(part: Part, titles: tuple[str, ...]) -> bool:
    return plain_name(part.header.name_of("usd_rate")) in map(plain_name, titles)


def _is_gap(text: str | None) -> bool:
    return (text or "").upper() in _GAPS


def _rows_by_part(table: InputTable) -> dict[Part, list[_Row]]:
    """Without the rows whose date could not be read, which have been reported."""
    names = [column.name for column in table.schema.of_type("currency", "rate")]
    readable = f"{with_days(table, None)} where date is null or day is not null"
    rows = defaultdict(list)
    for part, file, line, day, *cells in table.engine.rows(
        f"select part, file, line, day, {', '.join(names)} from {readable} order by row_order"
    ):
        rows[table.parts[part]].append(_Row(file, line, day, dict(zip(names, cells, strict=True))))
    return rows


def _per_row(
    part: Part, rows: list[_Row], numbers: RateNumbers, settings: RateSettings, problems: Problems
) -> Iterator[Quote]:
    title, is_series = part.header.name_of("usd_rate"), "currency" not in part.header.positions
    is_dividing, names_usd = divides(part, settings), _is_titled(part, MULTIPLYING_RATES + DIVIDING_RATES)
    for file, line, day, cells in rows:
        where, currency, base = f"{file}:{line}", cells["currency"], cells["base"] or "USD"
        if is_series and _is_gap(cells["usd_rate"]):
            part.reading.skip("no rate")
            continue
        if names_usd and base == currency:  # As in the pair EUR/USD, whose base is the euro.
            base = "USD"
        if base != "USD" and names_usd:
            found = f"the base is {shown(base)}, but {shown(title)} says that rates are against USD"
            advice = setting_advice("fx_rates", "columns", settings.columns | {"base": ""})
            remedy = "If they are against the base, rename that column to rate."
            remedy += f" If not: {advice}" if "base" in part.header.positions else ""
            problems.add([Problem(where, found, remedy, part.header.name_of("base"))])
            continue
        rate = numbers.read(cells["usd_rate"], where, title, currency if is_dividing else base)
        has_units = any(character.isdigit() for character in cells["units"] or "")  # Not words, like "USD per EUR".
        units = numbers.read(cells["units"], where, part.header.name_of("units")) if has_units else _ONE
        if currency and rate and units:
            units, price = (rate, units) if is_dividing else (units, rate)
            yield Quote(units, currency, price, base, day, part, file, line)


def _per_euro(part: Part, rows: list[_Row], numbers: RateNumbers) -> Iterator[Quote]:
    """The European Central Bank's layout: a row for each day, and in each column the units for one euro."""
    for file, line, day, cells in rows:
        where = f"{file}:{line}"
        units: dict[str, Decimal | None] = {"EUR": _ONE}
        for column, text in cells.items():
            if not _is_gap(text):
                code = column.removesuffix("_units").upper()
                units[code] = numbers.read(text, where, code, code)
        if usd := units.pop("USD", None):
            yield from (Quote(each, code, usd, "USD", day, part, file, line) for code, each in units.items() if each)
        else:
            part.reading.skip("no USD rate")
