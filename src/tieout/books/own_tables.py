"""Our own tables beside the downloads. One sale counts once, so the settings say if they are the same money."""

from collections.abc import Sequence
from datetime import UTC, datetime

from tieout.books.runner import Runner
from tieout.books.steps import TABLES_PREFIX
from tieout.engines import Engine
from tieout.engines.duck import Duck
from tieout.engines.sql import literal
from tieout.errors import InputError, Problem, shown
from tieout.model.kinds import KINDS, PAYMENT
from tieout.model.relations import AMOUNT
from tieout.outputs.model import counted
from tieout.reading.part import Reading
from tieout.settings import CloseSettings, setting_advice
from tieout.sources.intake import Intake

_ROW = "file varchar, line bigint, row_order bigint, id varchar"
_MONEY = f"status varchar, amount {AMOUNT}, currency varchar"
_NO_TABLES = f"""
create table own_customers ({_ROW}, canonical_customer_id varchar, name varchar, region varchar);
create table own_orders ({_ROW}, customer_id varchar, {_MONEY}, placement_id varchar);
create table own_movements ({_ROW}, kind varchar, order_id varchar, {_MONEY}, day date, written_day varchar)
"""


def have_no_own_tables(engine: Duck) -> None:
    engine.execute(_NO_TABLES)


def refuse_unexplained_orders(engine: Engine, settings: CloseSettings) -> None:
    """Beside invoices. What the settings say of the tables' payments holds for their orders too."""
    if settings.orders_table or settings.payments_table:
        return
    query = "select file, line, id from own_orders where exists (from source_invoices) order by row_order limit 1"
    for file, line, id_ in list(engine.rows(query)):
        found = f"order {shown(id_)} may be one of the invoices among the downloads, and one sale must count once"
        remedy = _ask_if_same_money("if none of the tables' orders and payments is for an invoice")
        raise InputError(Problem(f"{TABLES_PREFIX}{file}:{line}", found, remedy))


def unite_with_downloads(runner: Runner, intake: Intake, tables: Sequence[Reading], settings: CloseSettings) -> int:
    """Make `movements_as_read` and `rows_in_files`. Gives the number of rows."""
    engine = intake.engine
    runner.build("table_entries")
    if settings.payments_table is None:
        _refuse_shared_dates(engine)
    left = dict[str, int](engine.rows("select kind, count(*) from table_entries where is_left group by kind"))
    if left:
        rows = counted(sum(left.values()), "row")
        intake.caveat(f"The downloads stand for {rows} of our own tables, which are the same money.")
    runner.values["day_of_undated_rows"] = _day_of_undated_rows(intake)
    runner.build("movements_as_read")
    downloaded = dict[str, int](engine.rows("select kind, count(*) from collected group by kind"))
    counts = {
        kind: sum(table.rows for table in tables if table.table == kind) - left.get(kind, 0) + downloaded.get(kind, 0)
        for kind in KINDS
    }
    engine.load_rows("rows_in_files", {"kind": "varchar", "row_count": "bigint"}, counts.items())
    return sum(counts.values()) + engine.count_rows("orders", ["true"])[0]


def _refuse_shared_dates(engine: Engine) -> None:
    shared = f"table_entries where kind = {literal(PAYMENT.name)} and status = 'captured' and download is not null"
    query = f"select file, line, day, download from {shared} order by row_order limit 1"
    for file, line, day, download in list(engine.rows(query)):
        found = f"this payment {f'is dated {day}, which' if day else 'has no date, so it may be on a day that'} "
        found += f"{download} covers too, and one sale must count once"
        raise InputError(Problem(f"{file}:{line}", found, _ask_if_same_money("if the table has none of it")))


def _ask_if_same_money(when_it_is_not: str) -> str:
    advice = setting_advice("close", "payments_table", "same money", ("payments_table", "other money"))
    return f"Say that it is the same money, or other money {when_it_is_not}. {advice}"


def _day_of_undated_rows(intake: Intake) -> str:
    """Only a close of all dates takes rows that have no day, and its journal needs one."""
    (undated,) = intake.engine.count_rows("table_entries", ["day is null and not is_left"])
    if not undated:
        return "null"
    days = "select day from table_entries union all select day from downloaded_entries"
    last = intake.engine.one_row(f"select max(day) from ({days})")[0] or datetime.now(UTC).date()
    intake.caveat(f"Our own tables have {counted(undated, 'row')} with no date, which the journal posts on {last}.")
    return literal(last)
