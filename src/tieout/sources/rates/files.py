"""Files of rates, from among our tables or the downloads, become the relation `rates`."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from msgspec.structs import replace

from tieout.doubts import Doubt
from tieout.engines import Engine
from tieout.errors import Problems
from tieout.money import Currency
from tieout.reading.load import load_table
from tieout.reading.part import Part, Reading
from tieout.reading.schema import Schema
from tieout.reading.table import InputTable
from tieout.settings import RateSettings, Settings, TableSettings, as_toml
from tieout.sources.company import company_currency
from tieout.sources.rates.conversion import Rates, read_rates
from tieout.sources.tables.schemas import rate_title

_COLUMNS = {
    "currency": "varchar", "day": "date", "rate": "decimal(18, 12)", "file": "varchar", "line": "bigint",
    "doubt": "varchar",
}  # fmt: skip


class RatePart(NamedTuple):
    part: Part
    own_settings: TableSettings | None = None  # A download's. Our own table has those under [fx_rates].


@dataclass(frozen=True)
class LoadedRates:
    is_dated: bool
    is_daily: bool
    readings: list[Reading]
    doubts: list[Doubt]
    how_to_add_a_rate: str
    way_around_dates: str  # The end of a remedy for rows with no date. Empty if the rates cannot do without theirs.


def load_rates(
    engine: Engine, parts: Sequence[RatePart], settings: Settings, problems: Problems, hints: Sequence[Doubt] = ()
) -> LoadedRates:
    """Make `rates`: what one unit of each currency is worth in the company's, which itself is always there.

    `hints` speak of files that look like rates and were not read. They are the remedy if there are no others.
    """
    currency, doubts = company_currency(settings), list[Doubt]()
    tables = _load_tables(engine, parts, settings.fx_rates, problems)
    rates = read_rates(tables, currency.code, settings.fx_rates, problems, doubts)
    rows = ((rate.currency, rate.day, rate.worth, rate.file, rate.line, rate.doubt) for rate in rates.rates)
    own_rate = currency.code, None, Decimal(1), None, None, None
    engine.load_rows("rates", _COLUMNS, [own_rate] if problems.count else [own_rate, *rows])
    return LoadedRates(
        is_dated=rates.is_dated,
        is_daily=rates.is_daily,
        readings=[part.reading for part, _ in parts],
        doubts=doubts,
        how_to_add_a_rate=_how_to_add_a_rate(parts, currency, hints),
        way_around_dates=_way_around_dates(rates, settings.fx_rates),
    )


def _load_tables(
    engine: Engine, parts: Sequence[RatePart], settings: RateSettings, problems: Problems
) -> list[InputTable]:
    """Load a table for each download, and one for each layout among our own table's parts."""
    tables: dict[tuple[Schema, str], InputTable] = {}
    for part, own in parts:
        schema = part.header.schema
        key = schema, part.reading.file if own else ""
        if key not in tables:
            tables[key] = InputTable(engine, f"rates_{len(tables)}", schema, _with_own(settings, own), [], problems)
        tables[key].parts.append(part)
    loaded = []
    for table in tables.values():
        with problems.collecting():
            load_table(table)
            loaded.append(table)
    return loaded


def _with_own(settings: RateSettings, own: TableSettings | None) -> RateSettings:
    if not own:
        return settings
    return replace(
        settings,
        columns=own.columns,
        defaults=own.defaults,
        decimal=own.decimal or settings.decimal,
        date_order=own.date_order or settings.date_order,
    )


def _how_to_add_a_rate(parts: Sequence[RatePart], currency: Currency, hints: Sequence[Doubt]) -> str:
    if not parts:
        usual = f"Add a file fx_rates.csv with the columns currency,{rate_title(currency.code)}."
        return " ".join(hint.text for hint in hints) or usual
    last, own_settings = parts[-1]
    if own_settings and last.header.schema.wide_columns:
        columns = f"date,currency,{rate_title(currency.code)}"
        return f"Download {last.reading.file} again, or add a file beside it with the columns {columns}."
    return f"Add it to {last.reading.file}, quoted like the others there."


def _way_around_dates(rates: Rates, settings: TableSettings) -> str:
    if rates.needs_its_dates or "date" in settings.defaults:
        return ""
    return f" or, to ignore the rates' dates, under [fx_rates]: columns = {as_toml(settings.columns | {'date': ''})}"
