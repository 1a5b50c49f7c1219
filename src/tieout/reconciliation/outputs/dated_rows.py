"""The ledger's rows with their days, for revenue by month.

A run reads dates only when its figures need them. Otherwise they are read here, for the page alone, where that is cheap
and leaves no doubt. Nothing here can stop a run or change a figure.
"""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from tieout.books.revenue.build import Ledger
from tieout.model.kinds import COUNTED
from tieout.model.period import Span
from tieout.reading.dates import best_orders, read_date
from tieout.reading.headers import match_header
from tieout.reading.part import Reading
from tieout.reading.serial_dates import serial_spelt_out
from tieout.reconciliation.outputs.views import row_count
from tieout.settings import Settings
from tieout.sources.tables.schemas import MONEY_TABLES

_MOST_ROWS, _MOST_SPELLINGS = 250_000, 20_000
_WITH_A_PERIOD = "Run it with --period, such as a year, to see them."
_WITH_WRITTEN_DAYS = f"""
select ledger.kind, ledger.disposition, ledger.customer_key, ledger.value, ledger.shown_value, days.day, 1 as row_count
from ledger
left join movements_as_read as stated
    on ledger.line = stated.line and ledger.file = stated.file and ledger.kind = stated.kind
left join written_days as days on ledger.kind = days.kind and stated.written_day = days.spelling
where ledger.disposition = '{COUNTED}'
"""


class DatedRows(NamedTuple):
    rows: str  # A relation with the columns of `ledger`.
    totals: str  # And one with those of `ledger_totals`.
    span: Span
    customers: str = "customer_totals"  # One with each `customer_key`, its `canonical_customer_id` and its `name`.
    earlier_days: str = "as today's files give them"


class NoDates(NamedTuple):
    reason: str


def own_dates(ledger: Ledger) -> DatedRows | NoDates:
    if not ledger.spans:
        return NoDates("The files have no payment, refund or chargeback.")
    spans = ledger.spans.values()
    return DatedRows(
        "ledger", "ledger_totals", Span(min(span.first for span in spans), max(span.last for span in spans))
    )


def dated_rows(ledger: Ledger, settings: Settings, readings: Sequence[Reading]) -> DatedRows | NoDates:
    count = sum(row_count(bridge.as_read.values()) for bridge in ledger.bridges.values())
    if ledger.spans or not count:
        return own_dates(ledger)
    if reason := _doubt_about_columns(settings, readings):
        return NoDates(reason)
    # In a time zone, a row's day also rests on its clock, which was not kept.
    if count > _MOST_ROWS or settings.timezone:
        return NoDates(f"This run read no dates, because no period or dated rate needed them. {_WITH_A_PERIOD}")
    if days := _read_written_days(ledger, settings):
        engine = ledger.engine
        engine.load_rows("written_days", {"kind": "varchar", "spelling": "varchar", "day": "date"}, days)
        engine.create_table("dated_rows", _WITH_WRITTEN_DAYS)
        first, last, undated = engine.one_row("select min(day), max(day), count(*) - count(day) from dated_rows")
        if not undated:
            return DatedRows("dated_rows", "dated_rows", Span(first, last)) if first else NoDates("No row counts.")
    return NoDates("Some dates are blank, or could be read in two ways or in none. A run with --period says which.")


def _doubt_about_columns(settings: Settings, readings: Sequence[Reading]) -> str | None:
    schemas = {schema.name: schema for schema in MONEY_TABLES}
    for reading in readings:
        if reading.table in schemas and reading.rows:
            its_settings, names = settings.table(reading.table), [*reading.columns.values(), *reading.ignored_columns]
            found = match_header(1, names, schemas[reading.table], its_settings).candidates.get("date", [])
            if len(found) > 1:
                return f"{reading.file} has several columns of dates. A run with --period says how to choose."
            if not found and "date" not in its_settings.defaults:
                return f"{reading.file} has no column of dates."
    return None


def _read_written_days(ledger: Ledger, settings: Settings) -> list[tuple[str, str, date]]:
    """Each spelling that has one meaning, in the order of day and month that fits its table best."""
    query = "select distinct cast(kind as varchar), written_day from movements_as_read where written_day is not null"
    spellings = list(ledger.engine.rows(f"{query} limit {_MOST_SPELLINGS + 1}"))
    if len(spellings) > _MOST_SPELLINGS:
        return []
    by_kind = defaultdict(list)
    for kind, spelling in spellings:
        by_kind[kind].append((spelling, read_date(serial_spelt_out(spelling))))
    days = []
    for kind, readings in by_kind.items():
        given = settings.table(kind).date_order
        orders = [given] if given else best_orders(by_order for _, by_order in readings)
        for spelling, by_order in readings:
            moment, *others = {by_order.get(order) for order in orders}
            if moment and not others:
                days.append((kind, spelling, moment.date()))
    return days
