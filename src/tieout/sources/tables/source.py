"""Our own six tables as a source. They are known by their names, and their problems are reported together."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import PureWindowsPath

from msgspec.structs import replace

from tieout import progress
from tieout.currencies import DECIMALS, DISPUTED_DECIMALS
from tieout.doubts import Doubt, doubt
from tieout.engines import Engine
from tieout.engines.sql import literal, literals
from tieout.errors import InputError, Location, Problem, Problems, shown
from tieout.model.inputs import Inputs
from tieout.model.kinds import KINDS, PAYMENT
from tieout.reading.cells import declare_words, status_word
from tieout.reading.date_columns import with_days
from tieout.reading.folders import InputFolder
from tieout.reading.header_checks import check_header, rival_columns
from tieout.reading.load import load_table
from tieout.reading.part import Part, Reading, TableFile
from tieout.reading.schema import Schema
from tieout.reading.table import InputTable
from tieout.settings import Settings, TableSettings, nearest, setting_advice
from tieout.sources.company import company_currency
from tieout.sources.rates.files import LoadedRates, RatePart, load_rates
from tieout.sources.tables.finder import find_table, has_table
from tieout.sources.tables.schemas import CUSTOMERS, FX_RATES, MONEY_TABLES, ORDERS, TABLES, rate_layouts

OpenParts = Callable[[Sequence[TableFile], Sequence[Schema], TableSettings], list[Part]]
"""An engine's way to open a table's files, which may have any of these layouts."""

_OF_REVENUE = (CUSTOMERS, ORDERS, *MONEY_TABLES)
_RENAMED = {"refund_amount": "amount", "order_amount": "amount", "order_status": "status"}


@dataclass(frozen=True)
class Tables:
    inputs: Inputs
    readings: list[Reading]


@dataclass(frozen=True)
class TablesBesideDownloads:
    rates: LoadedRates
    readings: list[Reading]  # Of the other five tables.
    doubts: list[Doubt]


def load_tables(
    engine: Engine, folder: InputFolder, open_parts: OpenParts, settings: Settings, *, has_period: bool
) -> Tables:
    """Make the relations that the ledger starts from."""
    loader = _Loader(engine, folder, open_parts, settings)
    rates = loader.load_rates(downloaded=())
    readings = loader.load_all(rates, has_period=has_period)
    counts = {
        schema.name: sum(reading.rows for reading in readings if reading.table == schema.name)
        for schema in MONEY_TABLES
    }
    engine.name_query("movements_as_read", _movements(), sum(counts.values()))
    engine.load_rows("rows_in_files", {"kind": "varchar", "row_count": "bigint"}, counts.items())
    currency, row_count = company_currency(settings), sum(reading.rows for reading in readings)
    warnings = [raised.text for raised in loader.doubts]
    inputs = Inputs(currency, rates.is_dated, rates.is_daily, rates.how_to_add_a_rate, row_count, warnings)
    return Tables(inputs, readings + rates.readings)


def load_beside_downloads(
    engine: Engine,
    folder: InputFolder,
    open_parts: OpenParts,
    settings: Settings,
    downloaded_rates: Sequence[RatePart],
    *,
    has_period: bool,
) -> TablesBesideDownloads:
    """Make `rates`, `own_customers`, `own_orders` and `own_movements`.

    Payments come with all their tables, as a lost table of refunds would overstate them. Without, any may be missing.
    """
    if not has_table(folder, PAYMENT.name, settings.payments):
        missing = [
            schema.name for schema in _OF_REVENUE if not has_table(folder, schema.name, settings.table(schema.name))
        ]
        settings = replace(settings, **{name: replace(settings.table(name), absent=True) for name in missing})
    loader = _Loader(engine, folder, open_parts, settings, prefix="own_")
    rates = loader.load_rates(downloaded_rates)
    readings = loader.load_all(rates, has_period=has_period, wants_days=True)
    engine.create_view("own_movements", _movements())
    return TablesBesideDownloads(rates, readings, loader.doubts)


def _movements() -> str:
    """A query for the three tables of money as one."""
    queries = []
    for schema in MONEY_TABLES:
        is_reversal = "is_reversal" if KINDS[schema.name].sign < 0 else "false as is_reversal"
        columns = "file, line, row_order, id, order_id, status, day, written_day, amount, currency"
        columns += f", {is_reversal}, is_processor_record, false as is_direct, "
        columns += "processor_settled_amount as settled_amount, processor_settled_currency as settled_currency"
        queries.append(f"select {literal(schema.name)} as kind, {columns} from {schema.name}_table")
    return " union all ".join(queries)


@dataclass(frozen=True)
class _Opened:
    parts: list[Part]
    doubts: list[Doubt]
    problems: Problems


class _Loader:
    def __init__(
        self, engine: Engine, folder: InputFolder, open_parts: OpenParts, settings: Settings, prefix: str = ""
    ) -> None:
        """Check the tables' settings. `prefix` goes before the names of the relations `customers` and `orders`."""
        layouts = *_OF_REVENUE, _rate_layouts(settings)[0]
        if wrong := [problem for schema in layouts for problem in _check_settings(schema, settings.table(schema.name))]:
            raise InputError(*wrong)
        declare_words(engine, [word for schema in TABLES for word in schema.statuses])
        self._engine, self._folder, self._open_parts, self._settings = engine, folder, open_parts, settings
        self._prefix = prefix
        self.problems = Problems()
        self.doubts: list[Doubt] = []

    def load_rates(self, downloaded: Sequence[RatePart]) -> LoadedRates:
        own = map(RatePart, self._taken(self._parts(_rate_layouts(self._settings), needs_dates=True)))
        rates = load_rates(self._engine, [*downloaded, *own], self._settings, self.problems, hints=self.doubts)
        self.doubts += rates.doubts
        return rates

    def load_all(self, rates: LoadedRates, *, has_period: bool, wants_days: bool = False) -> list[Reading]:
        """The five tables beside the rates. Dates are read where they are needed, or wanted and there."""
        needed_by = "a period needs" if has_period else "dated rates need" if rates.is_dated else None
        dated = [schema for schema in MONEY_TABLES if wants_days or needed_by]
        readings, worker = [], ThreadPoolExecutor(1)
        try:
            opened = [self._parts([schema], needs_dates=schema in dated) for schema in _OF_REVENUE]
            # Python looks through each file while the engine loads the one before. Sooner, it would slow their opening.
            for part in (part for found in opened for part in found.parts):
                part.look_ahead(worker)
            for done, (schema, found) in enumerate(zip(_OF_REVENUE, opened, strict=True)):
                progress.report(f"Reading {schema.name}", done, len(opened))
                table = self._load(schema, self._taken(found), reads_days=schema in dated)
                if table and schema in dated and needed_by:
                    _require_dates(table, needed_by, "" if has_period else rates.way_around_dates)
                readings += [part.reading for part in table.parts] if table else []
        finally:
            worker.shutdown(cancel_futures=True)
        self.problems.raise_if_any()
        return readings

    def _taken(self, found: _Opened) -> list[Part]:
        """Its problems and doubts are told only now, so that they come table by table."""
        with self.problems.collecting():
            found.problems.raise_if_any()
        self.doubts += found.doubts
        return found.parts

    def _load(self, schema: Schema, parts: list[Part], *, reads_days: bool) -> InputTable | None:
        """Load one table. None if that fails."""
        settings, zone = self._settings.table(schema.name), self._settings.timezone if reads_days else None
        table = InputTable(self._engine, f"{schema.name}_read", schema, settings, parts, self.problems)
        with self.problems.collecting():
            load_table(table, keeps_clock=bool(zone))
            columns = ["file", "line", "row_order", f"{schema.key.name} as id"]
            for column in schema.columns[1:]:
                columns.append(f"{column.name} as {_RENAMED.get(column.name, column.name)}")
            rows = table.name
            if schema in MONEY_TABLES:
                columns += ["date as written_day", "day" if reads_days else "cast(null as date) as day"]
            if reads_days:
                rows = with_days(table, zone)
            name = f"{schema.name}_table" if schema in MONEY_TABLES else self._prefix + schema.name
            self._engine.name_query(name, f"select {', '.join(columns)} from {rows}", table.row_count)
            self.doubts += _disputed_minor_units(table)
            if schema == CUSTOMERS:
                self.doubts += _missing_customer_columns(table)
            return table
        return None

    def _parts(self, schemas: list[Schema], *, needs_dates: bool) -> _Opened:
        """The table's parts whose headers are in order."""
        settings, parts, doubts, problems = self._settings.table(schemas[0].name), [], [], Problems()
        with problems.collecting():
            found = find_table(self._folder, schemas[0].name, settings)
            doubts += found.doubts
            for part in self._open_parts(found.files, schemas, settings):
                with problems.collecting():
                    check_header(part, settings, needs_dates=needs_dates)
                    doubts += rival_columns(part, settings, needs_dates=needs_dates)
                    doubts += part.doubts
                    parts.append(part)
        return _Opened(parts, doubts, problems)


def _rate_layouts(settings: Settings) -> list[Schema]:
    return rate_layouts(company_currency(settings).code, settings.fx_rates)


def _require_dates(table: InputTable, needed_by: str, other_remedy: str) -> None:
    settings, dated = table.settings, []
    for part in table.parts:
        if "date" in part.header.positions or "date" in settings.defaults:
            dated.append(part.number)
        elif part.reading.rows:
            remedy = setting_advice(table.schema.name, "columns", settings.columns | {"date": "its name in the file"})
            remedy += other_remedy
            where = Location(part.reading.file, part.header.line)
            table.problems.add([Problem.at(where, f"no date column, which {needed_by}", remedy)])
    if dated:
        rows = f"{table.name} where date is null and part in {literals(dated)}"
        table.refuse(rows, "date", "date", lambda _: (f"no date, which {needed_by}", "Give the row its date."))


def _disputed_minor_units(table: InputTable) -> Iterator[Doubt]:
    given = table.settings.given_decimals
    if not (table.settings.has_minor_units and table.schema.of_type("amount")):
        return
    found = {code for (code,) in table.engine.rows(f"select distinct currency from {table.name}")}
    if codes := sorted(found & DISPUTED_DECIMALS.keys() - given.keys()):
        readings = ", ".join(f"{code} with {DECIMALS[code]} decimals (or {DISPUTED_DECIMALS[code]})" for code in codes)
        setting = given | {code: DECIMALS[code] for code in codes}
        advice = setting_advice(table.schema.name, "minor_units", setting)
        text = (
            f"The minor units of {table.schema.name} were read by ISO 4217, from which some processors differ: "
            f"{readings}. Give the decimals that your processor uses. {advice}"
        )
        decimals = [[code, DECIMALS[code], DISPUTED_DECIMALS[code]] for code in codes]
        yield doubt("minor_units_disputed", text, table=table.schema.name, decimals=decimals, setting=setting)


def _missing_customer_columns(table: InputTable) -> Iterator[Doubt]:
    mentioned = table.settings.defaults.keys() | table.settings.columns.keys()
    for part in table.parts:
        for column, effect in ("canonical_customer_id", "there are no aliases"), ("region", "the region is Unknown"):
            if column not in part.header.positions and column not in mentioned:
                file = part.reading.file
                yield doubt(f"no_{column}", f"{file} has no {column} column, so {effect}.", file=file).as_note()


def _check_settings(schema: Schema, settings: TableSettings) -> Iterator[Problem]:
    names = [column.name for column in schema.columns]
    for key, given, known in (
        ("columns", settings.columns, names),
        ("defaults", settings.defaults, names if schema.name == FX_RATES.name else names[1:]),  # Rates have no id.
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
    words = [word for meant in settings.statuses.values() for word in set(map(status_word, meant))]
    for word in sorted({word for word in words if words.count(word) > 1}):
        yield Problem(f"{where} statuses", f"{shown(word)} has two meanings", "Keep it in one list.")
