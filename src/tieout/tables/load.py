"""Load the six tables into an engine, or stop with all their problems together.

Each table gets `file`, `line` and `place`, then the columns of its schema with the key as `id`. In the money tables
the amount is `amount`, `day` is the date where dates are needed, and `written_day` is the date's text without its time.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import PureWindowsPath

from tieout import progress
from tieout.engines import Engine
from tieout.engines.sql import literal
from tieout.errors import InputError, Problem, shown
from tieout.settings import Settings, TableSettings, nearest
from tieout.tables.cells import declare_words, sql_type, status_word, type_cells
from tieout.tables.date_column import read_dates, without_seconds
from tieout.tables.dates import TIME, day_of
from tieout.tables.headers import check_header, paste, rival_columns
from tieout.tables.loading import Loading
from tieout.tables.part import Part, Reading
from tieout.tables.rates import Rates, read_rates
from tieout.tables.schema import CUSTOMERS, ECB_RATES, FX_RATES, MONEY_TABLES, ORDERS, TABLES, Schema

OpenParts = Callable[[Sequence[Schema], Loading], list[Part]]
"""Finds and opens the parts of a table, which may have any of these layouts."""

_RENAMED = {"refund_amount": "amount", "order_amount": "amount", "order_status": "status"}


@dataclass(frozen=True)
class Tables:
    readings: list[Reading]
    rates: Rates
    warnings: list[str]


def load_tables(engine: Engine, open_parts: OpenParts, settings: Settings, *, has_period: bool) -> Tables:
    if wrong := [problem for schema in TABLES for problem in _check_settings(schema, settings.table(schema.name))]:
        raise InputError(*wrong)
    declare_words(engine)
    shared = Loading(engine, settings.fx_rates)
    rate_parts = _typed_parts(shared, open_parts, [FX_RATES, ECB_RATES], needs_dates=True)
    readable = "(select * from {} where date is null or day is not null) as rates"  # The others are reported.
    dated = [(part, readable.format(_with_days(shared, [part], name, None))) for part, name in rate_parts]
    rates = read_rates(shared, dated, settings.fx_rates)
    readings = []
    for done, schema in enumerate((CUSTOMERS, ORDERS, *MONEY_TABLES)):
        progress.report(f"Reading {schema.name}", done, 5)
        loading = replace(shared, settings=settings.table(schema.name))
        needs_dates = schema in MONEY_TABLES and (has_period or rates.is_dated)
        zone = settings.timezone if needs_dates else None
        parts = _typed_parts(loading, open_parts, [schema], needs_dates=needs_dates, keeps_time=bool(zone))
        readings += [part.reading for part, _ in parts]
        _join_parts(loading, schema, parts, zone, needs_dates=needs_dates)
        for part, name in parts:
            _check_optional_columns(loading, part, name, needs_dates=needs_dates, has_period=has_period)
    shared.problems.raise_if_any()
    return Tables(readings + [part.reading for part, _ in rate_parts], rates, shared.warnings)


def type_part(loading: Loading, part: Part, name: str, number: int, *, needs_dates: bool, keeps_time: bool) -> None:
    header, reading = part.header, part.reading
    check_header(reading.file, header, loading.settings, needs_dates=needs_dates)
    loading.warnings.extend(rival_columns(reading.file, header, loading.settings, needs_dates=needs_dates))
    reading.table, reading.header_line = header.schema.name, header.line or None
    reading.columns = {column: header.name_of(column) for column in header.positions}
    used = set(header.positions.values())
    reading.ignored_columns = [title for at, title in enumerate(header.names) if title and at not in used]
    type_cells(loading, part, name, number, keeps_time=keeps_time)


def _typed_parts(
    loading: Loading, open_parts: OpenParts, schemas: list[Schema], *, needs_dates: bool, keeps_time: bool = False
) -> list[tuple[Part, str]]:
    typed = []
    with loading.problems.collecting():
        for number, part in enumerate(open_parts(schemas, loading)):
            with loading.problems.collecting():
                name = f"{schemas[0].name}_{number}"
                type_part(loading, part, name, number, needs_dates=needs_dates, keeps_time=keeps_time)
                typed.append((part, name))
    commas = [part.reading.file for part, _ in typed if part.reading.decimal_mark == ","]
    for part, _ in typed if commas else ():
        if part.assumed_point:
            found = f"{shown(part.assumed_point)} could be grouped, as {commas[0]} has a decimal comma"
            loading.problems.add([Problem(part.reading.file, found, paste(schemas[0].name, "decimal", ","))])
    return typed


def _join_parts(
    loading: Loading, schema: Schema, parts: list[tuple[Part, str]], zone: str | None, *, needs_dates: bool
) -> None:
    engine, rows = loading.engine, f"{schema.name}_rows"
    if parts:
        engine.create_view(rows, _union([f"select * from {name}" for _, name in parts]))
    else:
        types = {each.name: "boolean" if each.kind == "flag" else sql_type(each) for each in schema.columns}
        engine.load_rows(rows, {"file": "varchar", "line": "bigint", "place": "bigint"} | types, [])
    columns = [f"{schema.key.name} as id"]
    columns += [
        f"{each.name} as {_RENAMED.get(each.name, each.name)}" for each in schema.columns[1:] if each.kind != "date"
    ]
    if schema in MONEY_TABLES:
        columns.append(f"regexp_replace(date, {literal(TIME)}, '') as written_day" if zone else "date as written_day")
        columns.append("day" if needs_dates and parts else "cast(null as date) as day")
    if needs_dates and parts:
        rows = _with_days(loading, [part for part, _ in parts], rows, zone)
    engine.create_view(schema.name, f"select file, line, place, {', '.join(columns)} from {rows}")


def _union(queries: list[str]) -> str:
    """A balanced union, as a flat one of a thousand parts is too deep for a parser."""
    if len(queries) == 1:
        return queries[0]
    return f"({_union(queries[: len(queries) // 2])}) union all ({_union(queries[len(queries) // 2 :])})"


def _with_days(loading: Loading, parts: list[Part], rows: str, zone: str | None) -> str:
    text = without_seconds("date") if zone else "date"
    moments = read_dates(loading, parts, rows, "date", text)
    days = ((spelling, day_of(moment, zone)) for spelling, moment in moments.items())
    loading.engine.load_rows(f"{rows}_days", {"spelling": "varchar", "day": "date"}, days)
    loading.engine.create_table(
        f"{rows}_dated", f"select {rows}.*, day from {rows} left join {rows}_days on {text} = spelling"
    )
    return f"{rows}_dated"


def _check_optional_columns(loading: Loading, part: Part, name: str, *, needs_dates: bool, has_period: bool) -> None:
    header, file = part.header, part.reading.file
    given = header.positions.keys() | loading.settings.defaults
    need = "a period needs" if has_period else "dated rates need"
    if needs_dates and "date" in given:
        remedy = "Give the row its date."
        loading.refuse(
            f"{name} where date is null", "date", header.name_of("date"), lambda _: (f"no date, which {need}", remedy)
        )
    elif needs_dates and part.reading.rows:
        remedy = paste(header.schema.name, "columns", loading.settings.columns | {"date": "its name in the file"})
        remedy += "" if has_period else ' or, to ignore the rates\' dates, under [fx_rates]: columns = { date = "" }'
        loading.problems.add([Problem(f"{file}:{header.line}", f"no date column, which {need}", remedy)])
    if header.schema == CUSTOMERS:
        for column, effect in ("canonical_customer_id", "there are no aliases"), ("region", "the region is Unknown"):
            if column not in given | loading.settings.columns.keys():
                loading.warnings.append(f"{file} has no {column} column, so {effect}.")


def _check_settings(schema: Schema, settings: TableSettings) -> Iterator[Problem]:
    names = [column.name for column in schema.columns]
    for key, given, known in (
        ("columns", settings.columns, names),
        ("defaults", settings.defaults, names[1:]),
        ("statuses", settings.statuses, schema.statuses),
    ):
        for name in given:
            if name not in known:
                yield Problem(f"tieout.toml, [{schema.name}] {key}", f"unknown key {shown(name)}", nearest(name, known))
    where = f"tieout.toml, [{schema.name}]"
    if (file := PureWindowsPath(settings.file or "any")).anchor or ".." in file.parts or "**" in str(file):
        remedy = "Give a name or a pattern with * inside the input folder. --in names another folder."
        yield Problem(f"{where} file", f"{shown(settings.file)} cannot be used", remedy)
    for column in schema.columns:
        is_blanked = settings.columns.get(column.name) == "" and column.name not in settings.defaults
        if is_blanked and column.required:
            yield Problem(f"{where} columns", f"{column.name} cannot be left out", "Give its name in the file.")
    words = [word for each in settings.statuses.values() for word in set(map(status_word, each))]
    for word in sorted({word for word in words if words.count(word) > 1}):
        yield Problem(f"{where} statuses", f"{shown(word)} has two meanings", "Keep it in one list.")
