"""Overlapping exports give each row once: by its id, or else by its content and its count within a file."""

from tieout.engines.sql import literals
from tieout.errors import InputError, Problem, shown
from tieout.reading.schema import Column
from tieout.reading.table import InputTable
from tieout.sources.intake import Intake
from tieout.sources.layout import Layout


def store_each_row_once(layout: Layout, table: InputTable, intake: Intake) -> None:
    """Make `layout.table`. Where only a later file has a column, the row takes it from there."""
    engine, names = intake.engine, [column.name for column in layout.columns]
    keyed, repeated, merged = (f"{layout.table}_{stage}" for stage in ("keyed", "repeated", "merged"))
    engine.create_table(keyed, _keyed(layout, table))
    intake.leave(f"{table.name} where {layout.is_line_item}", reason="'further line items'")
    if layout.id and len(table.parts) > 1:
        _refuse_mixed_ids(layout, keyed, intake)

    shared_keys = f"select key from {keyed} group by key having count(*) > 1"
    engine.create_table(repeated, f"from {keyed} semi join ({shared_keys}) using (key)")
    location = "min_by(part, row_order) as part, min_by(file, row_order) as file, min_by(line, row_order) as line"
    values = [
        f"arg_min_null({name}, row_order) filter (has_{name}) as {name}, bool_or(has_{name}) as has_{name}"
        for name in names
    ]
    engine.create_table(
        merged, f"select key, {location}, min(row_order) as row_order, {', '.join(values)} from {repeated} group by key"
    )
    _refuse_clashes(repeated, merged, sorted(names), intake)
    later = f"{repeated} anti join {merged} using (row_order)"
    intake.leave(later, reason="'rows given twice'", amount=layout.amount, currency="currency")
    engine.create_view(layout.table, f"from {keyed} anti join {merged} using (key) union all by name from {merged}")


def _keyed(layout: Layout, table: InputTable) -> str:
    """A query for the rows with their `key`. One made from content is the same in any later export."""
    has_columns = []
    for column in layout.columns:
        parts = literals(part.number for part in table.parts if column.name in part.header.positions)
        has_columns.append(f"coalesce(part in {parts}, false) as has_{column.name}")
    rows = f"(select *, {', '.join(has_columns)} from {table.name} where not ({layout.is_line_item}))"
    id_ = layout.id or "cast(null as varchar)"
    query = f"select *, {id_} as key from {rows} where {id_} is not null"
    if not layout.content:
        return query
    columns = {column.name: column for column in layout.columns}
    content = ", ".join(_as_text(columns[name]) for name in layout.content)
    digested = (
        f"select *, 'row_' || sha256(concat_ws(chr(10), {content}))[:16] as digest from {rows} where {id_} is null"
    )
    nth = "row_number() over (partition by part, digest order by row_order)"
    return f"{query} union all select * exclude (digest), digest || if({nth} = 1, '', '_' || {nth}) from ({digested})"


def _as_text(column: Column) -> str:
    if column.type == "date":  # As it survives a change of zone, and Excel, which drops seconds.
        return f"strftime(cast(coalesce({column.name}, '1900-01-01') as timestamptz), '%Y-%m-%d %H:%M')"
    return f"coalesce(cast({column.name} as varchar), 'None')"


def _refuse_mixed_ids(layout: Layout, keyed: str, intake: Intake) -> None:
    if intake.engine.one_row(f"select count(distinct {layout.id} is null) from {keyed}")[0] > 1:
        found = f"some {layout.title} rows have ids and some have not, so overlaps cannot be found"
        raise InputError(Problem("import", found, f"Export all with the column {layout.id}."))


def _refuse_clashes(repeated: str, merged: str, names: list[str], intake: Intake) -> None:
    """Each row is named with the first of its columns that differs."""
    cases = " ".join(
        f"when here.has_{name} and here.{name} is distinct from there.{name} "
        f"then ['{name}', cast(here.{name} as varchar), cast(there.{name} as varchar)]"
        for name in names
    )
    clashes = (
        f"(select here.file, here.line, here.row_order, key, there.file || ':' || there.line as first, "
        f"case {cases} end as clash from {repeated} as here inner join {merged} as there using (key)) "
        "where clash is not null"
    )

    def describe(key: str, first: str, name: str, here: str | None, there: str | None) -> tuple[str, str]:
        found = f"{shown(key)} has {name} {shown(here)} here but {shown(there)} at {first}"
        return found, "Keep only the later export of those days."

    intake.refuse(clashes, "key, first, clash[1], clash[2], clash[3]", describe)
