"""Any number of parts become one table, and each cell that cannot be read is reported."""

from collections import defaultdict
from collections.abc import Hashable
from typing import NamedTuple

from tieout.engines.sql import literals, lookup
from tieout.errors import RunError, shown
from tieout.money import reporting_currency
from tieout.reading.amount_columns import read_amounts
from tieout.reading.cells import CellTypes, sql_type
from tieout.reading.folder_clashes import refuse_folder_clashes
from tieout.reading.part import Part
from tieout.reading.schema import Column
from tieout.reading.table import Fault, InputTable

_TRUE, _FALSE = ("true", "t", "yes", "y", "1", "wahr", "vrai"), ("false", "f", "no", "n", "0", "falsch", "faux")
_NO_VALUE = ("#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!", "#NV", "#FORMULA!", "#MERGED!")
_NO_ID = ("NULL", "null", "\\N")
_LOCATION = {"part": "integer", "file": "varchar", "line": "bigint", "row_order": "bigint"}


class _BadCell(NamedTuple):
    column: Column
    condition: str
    found: str  # With {} for the cell.
    remedy: str
    defaults: dict[str, str] | None = None  # The setting that would fill the cell in.


def load_table(table: InputTable, *, keeps_clock: bool = False) -> None:
    """Make the table in its engine, with `part`, `file`, `line`, `row_order` and each column of its schema.

    A date is still the text of its day. With `keeps_clock`, `<column>_clock` has the time that followed it.
    """
    engine, schema, cells = table.engine, table.schema, f"{table.name}_cells"
    clocks = [f"{column.name}_clock" for column in schema.of_type("date") if keeps_clock]
    if not table.parts:
        types = {column.name: "boolean" if column.type == "flag" else sql_type(column) for column in schema.columns}
        engine.load_rows(table.name, _LOCATION | types | dict.fromkeys(clocks, "varchar"), [])
        return
    stored = " union all ".join(_store_parts(table, keeps_clock))
    engine.name_query(cells, stored, table.row_count)
    unusual_amounts = _check_cells(table, cells)
    refuse_folder_clashes(table, cells)
    _count_defaults(table, cells)
    values = {column.name: column.name for column in schema.columns}
    values |= {column.name: _boolean(column.name) for column in schema.of_type("flag")}
    amounts, joins = read_amounts(table, cells, unusual_amounts)
    columns = [*_LOCATION, *(f"{value} as {name}" for name, value in (values | amounts).items()), *clocks]
    create = engine.create_table if joins else engine.create_view
    create(table.name, f"select {', '.join(columns)} from {cells} {joins}")


def _store_parts(table: InputTable, keeps_clock: bool) -> list[str]:
    by_shape: dict[Hashable, list[Part]] = defaultdict(list)
    for number, part in enumerate(table.parts):
        part.number = number
        part.refuse_narrow_floats(part.header.positions.values())
        by_shape[part.shape()].append(part)
    queries = []
    for first, *others in by_shape.values():
        types = CellTypes(first.header, first.habits, table.settings, keeps_clock)
        for stored in first.store([first, *others], f"{table.name}_part_{first.number}", types, table.problems):
            queries.append(f"select {', '.join(_LOCATION)}, {types.all_columns()} from ({stored}) as stored")
    return queries


def _check_cells(table: InputTable, cells: str) -> list[Column]:
    """Report the bad cells. Gives the columns that have amounts in an unusual form, which the same pass finds."""
    given = set(table.settings.defaults).union(*(part.header.positions for part in table.parts))
    faults = [fault for column in table.schema.columns if column.name in given for fault in _bad_cells(table, column)]
    unusual = {column: f"{column.name}_text is not null" for column in table.schema.of_type("amount")}
    conditions = ["true", *(fault.condition for fault in faults), *unusual.values()]
    counts = dict(zip(conditions, table.engine.count_rows(cells, conditions), strict=True))
    expected = table.row_count
    if counts["true"] != expected:
        raise RunError(f"{table.schema.name} has {expected:,} rows, but {counts['true']:,} were loaded.")
    for fault in faults:
        if counts[fault.condition]:
            _refuse(table, cells, fault)
    return [column for column, condition in unusual.items() if counts[condition]]


def _refuse(table: InputTable, cells: str, fault: _BadCell) -> None:
    def describe(part: int, cell: str | None) -> Fault:
        remedy = fault.remedy
        if fault.defaults:
            remedy += f" Or give the code for all such rows. {table.parts[part].advice('defaults', fault.defaults)}"
        return fault.found.format(shown(cell)), remedy

    table.refuse(f"{cells} where {fault.condition}", f"part, {fault.column.name}", fault.column.name, describe)


def _bad_cells(table: InputTable, column: Column) -> list[_BadCell]:
    name, faults = column.name, []
    if column.filled:
        is_blank = f"{name} is null" + (f" and {name}_text is null" if column.type == "amount" else "")
        takes_default = column.type == "currency" and column != table.schema.key
        defaults = table.settings.defaults | {name: reporting_currency().code} if takes_default else None
        faults.append(_BadCell(column, is_blank, "is blank", "Fill it in, or remove the row.", defaults))
    if column.type in ("id", "text", "rate"):
        is_placeholder = f"{name} in {literals(_NO_VALUE + (_NO_ID if column.type == 'id' else ()))}"
        found, remedy = "{} stands where a value is missing", "Type the value, or clear the cell."
        faults.append(_BadCell(column, is_placeholder, found, remedy))
    if column.type == "id":
        # The first two conditions only spare most rows the third.
        is_exponent = f"regexp_matches({name}, '^[0-9]([.,][0-9]+)?[Ee][+][0-9]+$')"
        is_shortened = f"{name} < ':' and case when contains({name}, '+') then {is_exponent} end"
        found, remedy = "{} is an id that a spreadsheet has shortened", "Export it again with this column as text."
        faults.append(_BadCell(column, is_shortened, found, remedy))
    if column.type == "flag":
        is_other = f"{name} not in {literals(_TRUE + _FALSE)}"
        faults.append(_BadCell(column, is_other, "{} is neither true nor false", "Write true or false."))
    return faults


def _count_defaults(table: InputTable, cells: str) -> None:
    for column in table.schema.columns:
        if column.name in table.settings.defaults:
            query = f"select part, count(*) from {cells} where {column.name}_is_default group by part"
            for part, count in table.engine.rows(query):
                table.parts[part].reading.defaulted[column.name] = count


def _boolean(name: str) -> str:
    """SQL for a flag. It is not written with `in`, of which DuckDB makes a join at each use of the table."""
    return lookup(name, dict.fromkeys(_TRUE, True) | dict.fromkeys(_FALSE, False))
