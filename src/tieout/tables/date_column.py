"""A column of dates: one order of day and month for the whole table, and never a guess."""

from collections.abc import Sequence
from datetime import date, datetime

from tieout.engines.sql import literal
from tieout.errors import shown
from tieout.tables.dates import best_orders, read_date
from tieout.tables.headers import paste
from tieout.tables.loading import Loading
from tieout.tables.part import Part


def read_dates(loading: Loading, parts: Sequence[Part], rows: str, column: str, text: str) -> dict[str, datetime]:
    """What each spelling of `text`, an SQL expression over `rows`, means. Those that mean nothing are reported."""
    spellings = loading.engine.rows(f"select distinct {text} from {rows} where {text} is not null")
    readings = {each: read_date(each) for (each,) in spellings}
    given, table = loading.settings.date_order, parts[0].header.schema.name
    orders: list[str] = [given] if given else best_orders(readings.values())
    meanings = {each: {reading.get(order) for order in orders} for each, reading in readings.items()}
    moments = {each: moment for each, found in meanings.items() if len(found) == 1 and (moment := found.pop())}

    def fault(written: str, spelling: str) -> tuple[str, str]:
        days = {order: moment.date() for order, moment in readings[spelling].items()}
        if not days:
            return f"{shown(written)} is not a date", "Write it like 2024-12-05."
        if len(fitting := {days[order]: order for order in orders if order in days}) > 1:
            both = " or ".join(f"{_spelt(day)} ({order})" for day, order in fitting.items())
            first, *others = fitting.values()
            return f"{shown(written)} could be {both}", f'{paste(table, "date_order", first)} (or "{others[0]}")'
        order = next(each for each in orders if each not in days)
        return (
            f"{shown(written)} can only be {' or '.join(days)}, but the column is read as {order}",
            "Write all dates one way.",
        )

    if unread := readings.keys() - moments.keys():
        loading.engine.load_rows(f"{rows}_{column}_unread", {"spelling": "varchar"}, ([each] for each in unread))
        found = f"{rows} inner join {rows}_{column}_unread on {text} = spelling"
        loading.refuse(found, f"{column}, spelling", parts[0].header.name_of(column), fault)
    if len(orders) == 1:
        for part in parts:
            part.reading.date_order = orders[0]
    return moments


def without_seconds(column: str) -> str:
    """SQL for a timestamp cut to what decides its day in another time zone, so that it has few spellings."""
    return f"regexp_replace({column}, {literal('(:[0-5][0-9]):[0-5][0-9](?:[.,][0-9]+)?')}, '\\1')"


def _spelt(day: date) -> str:
    return f"{day.day} {'JanFebMarAprMayJunJulAugSepOctNovDec'[day.month * 3 - 3 :][:3]} {day.year}"
