"""The downloads' revenue and that of our own tables, as the relations that the ledger starts from."""

from collections.abc import Sequence
from datetime import UTC, datetime

from tieout.engines.duck import Duck
from tieout.engines.sql import literal
from tieout.errors import InputError, Problem
from tieout.ledger.kinds import KINDS, PAYMENT
from tieout.reading.part import LINES_PER_FILE, Reading
from tieout.reports.model import counted
from tieout.settings import CloseSettings, setting_advice
from tieout.sources.decisions import SAME_CUSTOMER, Decisions
from tieout.sources.intake import Intake

TABLES_PREFIX = "in/"
"""Before the name of each of our own tables, to tell it from a download."""

RECEIPTS = "receipts"
"""The source of the revenue that was paid straight to the bank."""

# One number that sets the downloads after our own tables, and then in the order in which they were handed over.
_ROW_ORDER = f"""
100000000000000000 + batch * 100000000000000 + row_order // {LINES_PER_FILE} * 1000000000 + row_order % {LINES_PER_FILE}
"""
_OF_DOWNLOADS = {
    "customers": "id, canonical_customer_id, name, region",
    "orders": "id, customer_id, status, amount, currency, cast(null as varchar) as placement_id",
    "movements": "kind, id, order_id, status, company_day(date) as day, cast(null as varchar) as written_day, amount, "
    "currency, is_reversal, true as is_processor_record, settled_amount, settled_currency",
}
# A download holds the payments of the days between its first and its last. Its other rows may reach further.
# A bank statement holds no refunds or chargebacks, as its debits are no revenue.
_WITH_DOWNLOAD = f"""
with spans as (
    select
        file,
        min(day) filter (kind = {literal(PAYMENT.name)}) as first_payment,
        max(day) filter (kind = {literal(PAYMENT.name)}) as last_payment,
        min(day) as first_day,
        max(day) as last_day,
        file in (select file from source_movements where source = {literal(RECEIPTS)}) as is_statement
    from downloaded_movements
    group by file
),
days as (
    select kind, day, min(file) as download
    from (select distinct kind, day from own_movements)
    inner join spans on case
        when kind = {literal(PAYMENT.name)} then day is null or day between first_payment and last_payment
        else not is_statement and (day is null or day between first_day and last_day)
    end
    group by all
)
select own_movements.*, days.download
from own_movements
left join days on own_movements.kind = days.kind and own_movements.day is not distinct from days.day
"""
# An order whose money was all left to a download would seem unpaid.
_OWN_ORDERS = """
own_orders
anti join downloaded_orders using (id)
anti join (
    select order_id as id from judged_own_movements group by order_id having bool_and(is_left)
) as settled_elsewhere using (id)
"""


def define_company_day(engine: Duck, zone: str | None) -> None:
    """Make the macro `company_day` of ISO text. A time that names no offset is on the company's clock already."""
    day = "cast(left(moment, 10) as date)"
    if zone:
        has_offset = "ends_with(moment, 'Z') or (strlen(moment) > 19 and moment[-6] in ('+', '-'))"
        day = f"if({has_offset}, cast(timezone({literal(zone)}, cast(moment as timestamptz)) as date), {day})"
    engine.execute(f"create macro company_day(moment) as {day}")


def hand_over_revenue(intake: Intake, own_tables: Sequence[Reading], settings: CloseSettings) -> int:
    """Make `all_customers`, `orders`, `stated_movements`, `rows_in_files` and `takings_in_tables`. Counts the rows.

    With any `own_tables`, the relations `own_customers`, `own_orders` and `own_movements` must be there.
    """
    engine = intake.engine
    for name, columns in _OF_DOWNLOADS.items():
        query = f"select file, line, {_ROW_ORDER} as row_order, {columns} from taken_{name}"
        engine.create_table(f"downloaded_{name}", query)
    counts = dict.fromkeys(KINDS, 0) | dict(engine.rows("select kind, count(*) from taken_movements group by kind"))
    if own_tables:
        _unite(intake, settings)
        for reading in own_tables:
            if reading.table in counts:
                counts[reading.table] += reading.rows
        for kind, count in engine.rows("select kind, count(*) from judged_own_movements where is_left group by kind"):
            counts[kind] -= count
    else:
        for name, rows in ("all_customers", "customers"), ("orders", "orders"), ("stated_movements", "movements"):
            engine.create_view(name, f"from downloaded_{rows}")
        engine.create_view("takings_in_tables", "select *, false as is_left from downloaded_movements where false")
    engine.load_rows("rows_in_files", {"kind": "varchar", "row_count": "bigint"}, counts.items())
    return sum(counts.values()) + engine.count_rows("orders", ["true"])[0]


def merge_customers(engine: Duck, decisions: Decisions) -> None:
    """Make `customers`, in which each one that a person found to be another is its alias."""
    merged = {each.key: each for each in decisions.of(SAME_CUSTOMER)}
    rows = [(key, each.to) for key, each in merged.items()]
    engine.load_rows("same_customers", {"id": "varchar", "same_as": "varchar"}, rows)
    columns = "all_customers.* replace (coalesce(same_as, canonical_customer_id) as canonical_customer_id)"
    engine.create_table("customers", f"select {columns} from all_customers left join same_customers using (id)")
    found = engine.rows("select id from same_customers semi join all_customers using (id)")
    decisions.applied.update(merged[id_] for (id_,) in found)


def _unite(intake: Intake, settings: CloseSettings) -> None:
    engine = intake.engine
    is_left = f"download is not null and {literal(settings.payments_table == 'same money')}"
    named = f"* replace ({literal(TABLES_PREFIX)} || file as file)"
    engine.create_table("judged_own_movements", f"select {named}, {is_left} as is_left from ({_WITH_DOWNLOAD})")
    captured = f"judged_own_movements where kind = {literal(PAYMENT.name)} and status = 'captured'"
    if settings.payments_table is None:
        _refuse_shared_dates(engine, captured)
    (left,) = engine.count_rows("judged_own_movements", ["is_left"])
    if left:
        intake.caveat(f"The downloads stand for {counted(left, 'row')} of our own tables, which are the same money.")
    kept = f"select * exclude (download, is_left) replace ({_day_if_undated(intake)} as day) from judged_own_movements"
    for name, own, downloaded in (
        (
            "all_customers",
            f"select {named} from own_customers",
            "downloaded_customers anti join own_customers using (id)",
        ),
        ("orders", f"select {named} from {_OWN_ORDERS}", "downloaded_orders"),
        ("stated_movements", f"{kept} where not is_left", "downloaded_movements"),
    ):
        engine.create_table(name, f"{own} union all by name from {downloaded}")
    engine.create_view("takings_in_tables", f"from {captured}")


def _refuse_shared_dates(engine: Duck, payments: str) -> None:
    query = f"select file, line, day, download from {payments} and download is not null order by row_order limit 1"
    for file, line, day, download in list(engine.rows(query)):
        found = f"this payment {f'is dated {day}, which' if day else 'has no date, so it may be on a day that'} "
        found += f"{download} covers too, and one sale must count once"
        remedy = setting_advice("close", "payments_table", "same money")
        raise InputError(Problem(f"{file}:{line}", found, f'{remedy} (or "other money", if the table has none of it)'))


def _day_if_undated(intake: Intake) -> str:
    """SQL for a row's day. Only a close of all dates takes rows that have none, and its journal needs one."""
    engine = intake.engine
    (undated,) = engine.count_rows("judged_own_movements", ["day is null and not is_left"])
    if not undated:
        return "day"
    days = "select day from judged_own_movements union all select day from downloaded_movements"
    last = engine.one_row(f"select max(day) from ({days})")[0] or datetime.now(UTC).date()
    intake.caveat(f"Our own tables have {counted(undated, 'row')} with no date, which the journal posts on {last}.")
    return f"coalesce(day, {literal(last)})"
