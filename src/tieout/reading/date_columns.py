"""A table's dates: one order of day and month for all of them, and never a guess. Python reads each spelling once."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, date, datetime
from itertools import compress

from tieout.engines import Row
from tieout.engines.sql import literal, literals
from tieout.errors import shown
from tieout.reading.dates import best_orders, in_another_order, read_clock, read_date
from tieout.reading.headers import plain_name
from tieout.reading.part import Part
from tieout.reading.serial_dates import serial_spelt_out
from tieout.reading.table import Fault, InputTable
from tieout.reading.zones import ZoneOffsets, offsets_around, utc_seconds

_WITHOUT_SECONDS = f"{literal('(:[0-5][0-9]):[0-5][0-9](?:[.,][0-9]+)?')}, '\\1'"
_WITHOUT_FRACTION = f"{literal('(:[0-5][0-9])[.,][0-9]+')}, '\\1'"
# Such as T14:30:00Z. A day has 86,400 of them, which are too many for Python.
_IS_USUAL = "(({clock} like '___:__:__' or {clock} like '___:__:__Z') and substr({clock}, 2, 1) <> ' ')"
# Seconds never change the day. The first case only spares most clocks the second.
_MINUTE = (
    "case when date_clock like '___:__:__%' and not contains(date_clock, '.') and not contains(date_clock, ',') "
    f"then left(date_clock, 6) || substr(date_clock, 10) else regexp_replace(date_clock, {_WITHOUT_SECONDS}) end"
)


def with_days(table: InputTable, zone: str | None) -> str:
    """The name of the table with one more column: `day`, what its `date` means. With a zone it must have its clock."""
    engine, days, dated = table.engine, f"{table.name}_days", f"{table.name}_dated"
    meanings = {spelling: day for _, spelling, day in _read_days(table, "0")}
    if zone:
        engine.create_table(dated, _with_days_in_zone(table, meanings, zone))
        return dated
    if all(spelling == day.isoformat() for spelling, day in meanings.items()) and not table.problems.count:
        # A cast costs less than a join, at each of the table's many uses.
        engine.create_view(dated, f"select *, cast(date as date) as day from {table.name}")
        return dated
    engine.load_rows(days, {"spelling": "varchar", "day": "date"}, meanings.items())
    # The grouping shows the engine that a query with no use for days may skip the join.
    grouped = f"(select spelling, max(day) as day from {days} group by spelling) as days"
    query = f"select {table.name}.*, day from {table.name} left join {grouped} on date = spelling"
    engine.name_query(dated, query, table.row_count)
    return dated


def _with_days_in_zone(table: InputTable, meanings: dict[str, date], zone: str) -> str:
    """A query that adds each row's day in the zone, from days and clocks read once. With no offset, a day stays."""
    engine, days, clocks = table.engine, f"{table.name}_days", f"{table.name}_clocks"
    columns = {"spelling": "varchar", "written": "date"} | dict.fromkeys(ZoneOffsets._fields, "integer")
    engine.load_rows(days, columns, ((text, day, *offsets_around(day, zone)) for text, day in meanings.items()))
    spellings = engine.rows(f"select distinct {_MINUTE} from {table.name} where date_clock <> ''")
    seconds = ((clock, utc_seconds(read_clock(clock))) for (clock,) in spellings)
    engine.load_rows(clocks, {"clock": "varchar", "utc_seconds": "integer"}, seconds)
    local_seconds = "utc_seconds + case when utc_seconds < changes_at then offset_before else offset_after end"
    return (
        f"select {table.name}.*, written + coalesce(cast(floor(({local_seconds}) / 86400) as integer), 0) as day "
        f"from {table.name} left join {days} on date = spelling left join {clocks} on {_MINUTE} = clock"
    )


def with_iso_dates(table: InputTable) -> str:
    """A query for the table, loaded with its clocks, with each date as ISO text. Each file has its own order.

    A time under a header that says UTC ends in Z.
    """
    engine, days, clocks = table.engine, f"{table.name}_days", f"{table.name}_clocks"
    declared = [column.name for column in table.schema.of_type("date")]
    if not declared:
        return f"from {table.name}"
    counts = engine.count_rows(table.name, [f"{name} is not null" for name in declared])
    names = list(compress(declared, counts)) or declared  # Each costs two joins, and most exports have few of them.
    columns = {"in_part": "integer"} | dict.fromkeys(["spelling", "day", "serial_clock"], "varchar")
    meanings = _read_days(table, "part")
    engine.load_rows(days, columns, ((*meaning, _serial_clock(meaning[1])) for meaning in meanings))
    is_usual = {name: _IS_USUAL.format(clock=f"{name}_clock") for name in names}
    clock_of = {
        name: f"if({is_usual[name]}, null, regexp_replace({name}_clock, {_WITHOUT_FRACTION}))" for name in names
    }
    spellings = " union ".join(
        f"select distinct {clock_of[name]} from {table.name} where {name}_clock <> '' and not {is_usual[name]}"
        for name in names
    )
    columns = dict.fromkeys(["spelling", "as_written", "in_utc"], "varchar")
    engine.load_rows(clocks, columns, (_iso_clocks(spelling) for (spelling,) in engine.rows(spellings)))
    values, joins = [f"null::varchar as {name}" for name in declared if name not in names], []
    for name in names:
        day, clock = f"{name}_days", f"{name}_clocks"
        utc_parts = literals(part.number for part in table.parts if "utc" in plain_name(part.header.name_of(name)))
        time = f"case when part in {utc_parts} then {clock}.in_utc else {clock}.as_written end"
        zone = f"if(part in {utc_parts} or ends_with({name}_clock, 'Z'), 'Z', '')"
        time = f"if({is_usual[name]}, 'T' || substr({name}_clock, 2, 8) || {zone}, {time})"
        values.append(f"{day}.day || coalesce({time}, {day}.serial_clock || {zone}, '') as {name}")
        joins.append(f"left join {days} as {day} on part = {day}.in_part and {name} = {day}.spelling")
        joins.append(f"left join {clocks} as {clock} on {clock_of[name]} = {clock}.spelling")
    others = f"{table.name}.* exclude ({', '.join(f'{name}, {name}_clock' for name in declared)})"
    return f"select {others}, {', '.join(values)} from {table.name} {' '.join(joins)}"


def _serial_clock(spelling: str) -> str | None:
    """The time that a serial date's fraction stands for, such as T12:00:00."""
    spelt = serial_spelt_out(spelling)
    return spelt[spelt.index("T") :] if spelt != spelling and "T" in spelt else None


def _iso_clocks(spelling: str) -> Row:
    clock = read_clock(spelling)
    in_utc = clock.replace(tzinfo=clock.tzinfo or UTC)
    return spelling, *(f"T{moment.isoformat()}".replace("+00:00", "Z") for moment in (clock, in_utc))


def _read_days(table: InputTable, scope: str) -> list[tuple[int, str, date]]:
    """Each spelling's day, in each `scope`: SQL for what must keep to one order. What means no day is reported."""
    names = [column.name for column in table.schema.of_type("date")]
    query = " union ".join(
        f"select distinct {scope}, {name} from {table.name} where {name} is not null" for name in names
    )
    readings: dict[int, dict[str, dict[str, datetime]]] = defaultdict(dict)
    for number, spelling in table.engine.rows(query):
        readings[number][spelling] = read_date(serial_spelt_out(spelling))
    given = table.settings.date_order
    orders: dict[int, list[str]] = {
        at: [given] if given else best_orders(read.values()) for at, read in readings.items()
    }
    days, unread = [], []
    for number, spelling, meanings in _meanings(readings, orders):
        if len(meanings) == 1 and (moment := meanings.pop()):
            days.append((number, spelling, moment.date()))
        else:
            unread.append((number, spelling))

    def fault(part: int, in_scope: int, spelling: str) -> Fault:
        return _fault(table.parts[part], spelling, orders[in_scope])

    if unread:
        table.engine.load_rows(f"{table.name}_unread", {"in_scope": "integer", "spelling": "varchar"}, unread)
        for name in names:
            rows = f"{table.name} inner join {table.name}_unread on {scope} = in_scope and {name} = spelling"
            table.refuse(rows, "part, in_scope, spelling", name, fault)
    for part in table.parts:
        fitting = orders.get(part.number if scope == "part" else 0, [])
        part.reading.date_order = fitting[0] if len(fitting) == 1 else None
    return days


def _meanings(
    readings: dict[int, dict[str, dict[str, datetime]]], orders: dict[int, list[str]]
) -> Iterator[tuple[int, str, set[datetime | None]]]:
    for number, by_spelling in readings.items():
        for spelling, by_order in by_spelling.items():
            yield number, spelling, {by_order.get(order) for order in orders[number]}


def _fault(part: Part, spelling: str, orders: list[str]) -> Fault:
    days = {order: moment.date() for order, moment in read_date(spelling).items()}
    if not days:
        return f"{shown(spelling)} is not a date", "Write it like 2024-12-05."
    fitting = {days[order]: order for order in orders if order in days}
    if len(fitting) > 1:
        both = " or ".join(map(_spelt, fitting))
        return f"{shown(spelling)} could be {both}", part.ask_for_date_order(*fitting.values())
    order = next(other for other in orders if other not in days)
    return in_another_order(spelling, days, order), "Write all dates one way."


def _spelt(day: date) -> str:
    return f"{day.day} {'JanFebMarAprMayJunJulAugSepOctNovDec'[day.month * 3 - 3 :][:3]} {day.year}"
