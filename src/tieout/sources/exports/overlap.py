"""Overlapping exports give each row once: by its id, or else by its content and its count within a file."""

from tieout.engines.sql import literal
from tieout.errors import shown
from tieout.reading.schema import Column
from tieout.sources.exports.layout import Layout
from tieout.sources.exports.two_accounts import account_advice
from tieout.sources.intake import Intake


def store_each_row_once(layout: Layout, file_count: int, intake: Intake) -> None:
    """Make `layout.table`. Of two versions of a row the later stands, and takes from the other what its file lacks."""
    engine = intake.engine
    keyed, versions, merged = layout.rows_in_files, layout.repeated_rows, f"{layout.table}_merged"
    rows = _without_left_rows(layout, intake)
    if layout.content and any(engine.rows(f"select 1 from {rows} where {layout.id or 'null'} is null limit 1")):
        engine.create_table(keyed, _with_keys(layout, rows))
        if layout.id and file_count > 1:
            _refuse_mixed_ids(layout, keyed, intake)
        if file_count > 1:
            _refuse_shortened_times(layout, keyed, intake)
    elif layout.key:
        engine.create_table(keyed, f"select *, {layout.key} as key from {rows}")
    else:
        engine.create_view(keyed, f"select *, cast({layout.id or 'null'} as varchar) as key from {rows}")

    latest_first = ", ".join([*(f"{measure} desc nulls last" for measure in layout.versions.progress), "row_order"])
    shared_keys = f"select key from {keyed} group by key having count(*) > 1"
    engine.create_table(
        versions,
        f"select *, row_number() over (partition by key order by {latest_first}) as recency "
        f"from {keyed} semi join ({shared_keys}) using (key)",
    )
    if not any(engine.count_rows(versions, ["true"])):
        engine.create_view(layout.table, f"from {keyed}")
        return
    values = [f"min_by({name}, recency) as {name}" for name in ("part", "file", "line", "row_order", *layout.derived)]
    for column in layout.columns:
        name = column.name
        best_first = f"(-length({name}), {name})" if _is_its_moment(column) else "recency"
        values += [f"arg_min_null({name}, {best_first}) filter (has_{name}) as {name}"]
        values += [f"bool_or(has_{name}) as has_{name}"]
    engine.create_table(merged, f"select key, {', '.join(values)} from {versions} group by key")
    _refuse_clashes(layout, versions, merged, intake)
    intake.leave_repeats(f"{versions} where recency > 1", layout.amount)
    engine.create_view(layout.table, f"from {keyed} anti join {merged} using (key) union all by name from {merged}")


def _is_its_moment(column: Column) -> bool:
    """When a row was made never changes, but one download may give it more fully than another."""
    return column.type == "date" and column.filled


def _without_left_rows(layout: Layout, intake: Intake) -> str:
    """SQL after `from` for the rows that the layout does not leave."""
    rows = layout.all_rows
    for leave in layout.leaves:
        money = {"amount": layout.amount, "currency": "currency"} if leave.has_amount else {}
        intake.leave(f"{rows} where {leave.condition}", reason=literal(leave.reason), **money)
        rows = f"(from {rows} where ({leave.condition}) is not true)"
    return rows


def _with_keys(layout: Layout, rows: str) -> str:
    """A query for the rows with their `key`. One made from content is the same in any later export."""
    id_ = layout.id or "cast(null as varchar)"
    query = f"select *, {id_} as key from {rows} where {id_} is not null"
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
    (other,) = intake.engine.one_row(f"select min(file) from {keyed} where {layout.id} is not null")
    if other:
        first_in_its_file = "row_number() over (partition by part order by row_order) = 1"
        rows = f"{keyed} where {layout.id} is null qualify {first_in_its_file}"

        def describe(has_the_column: bool) -> tuple[str, str]:
            found = f"this row has no id and rows of {other} have, so overlaps cannot be found"
            return (
                found,
                "Download it again, unedited." if has_the_column else f"Export it with the column {layout.id}.",
            )

        intake.refuse(rows, f"has_{layout.id}", describe)


def _refuse_shortened_times(layout: Layout, keyed: str, intake: Intake) -> None:
    """A copy of a row that has lost its time or its offset gets another key, and would count again."""
    (date,) = (column.name for column in layout.schema.of_type("date") if column.name in layout.content)
    others = ", ".join(name for name in layout.content if name != date)
    precision = f"contains({date}, 'T')::int + regexp_matches({date}, 'T.*[Z+-]')::int"
    rows = f"(select *, {date}[:10] as day, {precision} as precision from {keyed} where {layout.id or 'null'} is null)"
    fuller = f"select {others}, day, part as other_part, precision as other_precision, file || ':' || line as other"
    pairs = f"{rows} inner join ({fuller} from {rows}) using ({others}, day)"
    remedy = "Use the exports as they were downloaded, or only one of the two."
    intake.refuse(
        f"{pairs} where part <> other_part and precision < other_precision",
        "other",
        lambda other: (f"this looks like the row at {other}, without its time or its time zone", remedy),
    )


def _refuse_clashes(layout: Layout, versions: str, merged: str, intake: Intake) -> None:
    """Each row is named with the first of its columns that differs, and that time cannot account for."""
    rules = layout.versions
    measures = "".join(f", {measure} as measure_{number}" for number, measure in enumerate(rules.progress))
    pairs = [(f"here.measure_{number}", f"there.measure_{number}") for number in range(len(rules.progress))]
    is_behind = " or ".join(f"{here} < {there}" for here, there in pairs) or "false"
    is_ahead = " or ".join(f"{here} > {there}" for here, there in pairs) or "false"
    excuses = dict.fromkeys(rules.changing, f"({is_behind}) and ({is_ahead}) is not true")
    excuses |= dict.fromkeys(rules.describing, f"here.{layout.id} is not null")
    excuses |= dict.fromkeys(rules.incidental, "true")
    for column in filter(_is_its_moment, layout.columns if layout.id else ()):
        excuses.setdefault(column.name, f"here.{layout.id} is not null and {_may_be_one_moment(column.name)}")
    cases = []
    for column in sorted(layout.columns, key=lambda column: column.name):
        name, as_compared = column.name, "moment_of" if column.type == "date" else ""
        differs = f"{as_compared}(here.{name}) is distinct from {as_compared}(there.{name})"
        clash = f"['{name}', cast(here.{name} as varchar), cast(there.{name} as varchar)]"
        cases.append(f"when here.has_{name} and {differs} and ({excuses.get(name, 'false')}) is not true then {clash}")
    clashes = f"""
        select here.file, here.line, here.row_order,
            {f"coalesce(here.{layout.id}, key)" if layout.key else "key"} as id,
            there.file as other_file, there.line as other_line,
            case {" ".join(cases)} end as clash
        from (select *{measures} from {versions}) as here
        inner join (select *{measures} from {merged}) as there using (key)
    """

    def describe(file: str, id_: str, other_file: str, other_line: int, clash: list[str | None]) -> tuple[str, str]:
        name, here, there = clash
        found = f"{shown(id_)} has {name} {shown(here)} here but {shown(there)} at {other_file}:{other_line}"
        if not rules.account_noun or file == other_file:
            return found, rules.clash_remedy
        if_one = f"If these are one {rules.account_noun}, keep only the later export."
        return found, f"{if_one} {account_advice(file, rules.account_noun)}"

    intake.refuse(f"({clashes}) where clash is not null", "file, id, other_file, other_line, clash", describe)


def _may_be_one_moment(name: str) -> str:
    """SQL for whether two times differ only as Excel drops seconds, or as one is on a clock that it does not name."""
    seconds_apart = f"abs(epoch(moment_of(here.{name})) - epoch(moment_of(there.{name})))"
    name_zones = " and ".join(f"regexp_matches({side}.{name}, 'T.*[Z+-]')" for side in ("here", "there"))
    return f"{seconds_apart} < if({name_zones}, 60, 86400)"
