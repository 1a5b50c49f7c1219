"""Revenue and fees by month. The signed months are taken from their closes, whose exports may rest or be put away."""

from datetime import date, timedelta
from decimal import Decimal

from tieout.books.runner import SAVED_FILES
from tieout.closing.build import Close
from tieout.closing.prior.kept_rows import kept_rows
from tieout.closing.signatures.chain import SignedClose
from tieout.engines.sql import literal, sql_file
from tieout.model.cash_kinds import FEE
from tieout.model.period import Span
from tieout.outputs.model import Notice, Table
from tieout.reconciliation.outputs.dated_rows import DatedRows, NoDates, own_dates
from tieout.reconciliation.outputs.months import months_section

_LONGEST_LOOK_BACK = timedelta(days=14 * 31)  # The table shows a year, each month against the one before.
_TOTALS = """
select kind, disposition, day, count(*) as row_count, count(value) < count(*) as lacks_rate, sum(value) as value,
    if(lacks_rate, null, sum(shown_value)) as shown_value
from month_rows
group by kind, disposition, day
"""
_CUSTOMERS = """
select canonical_customer_id as customer_key, canonical_customer_id, arg_max(name, nth) as name
from (
    select canonical_customer_id, name, nth from {signed} where customer_id = canonical_customer_id
    union all
    select canonical_customer_id, name, {today} from customer_totals
)
group by all
"""


def months_table(close: Close) -> Table | Notice:
    previous = close.prior.previous
    dated = _with_signed_days(close, previous) if previous else own_dates(close.ledger)
    query = f"""
        select cast(date_trunc('month', day) as date), if(bool_or(lacks_rate), null, -sum(value))
        from {"month_totals" if previous else "movement_totals"}
        where kind = {literal(FEE.name)} and day <= {literal(close.period.last_or_max)}
        group by all
    """
    fees: dict[date, Decimal | None] = dict(close.engine.rows(query))
    return months_section(close.ledger, dated, fees)


def _with_signed_days(close: Close, previous: SignedClose) -> DatedRows | NoDates:
    engine, values = close.engine, close.sources.runner.values
    last_signed_day = literal(previous.signature.last_day)
    engine.create_view("month_rows", sql_file(__package__, "sql/month_rows", **values, last_signed_day=last_signed_day))
    engine.create_table("month_totals", _TOTALS)
    first, last = engine.one_row(f"select min(day), max(day) from month_totals where kind <> {literal(FEE.name)}")
    if not first:
        return own_dates(close.ledger)
    shown = [kept for kept in close.prior.closes if previous.next_day - kept.next_day <= _LONGEST_LOOK_BACK]
    signed = kept_rows(SAVED_FILES["customers_file"], *shown)
    engine.create_view("month_customers", _CUSTOMERS.format(signed=signed, today=len(close.prior.closes)))
    earlier_days = "as they were signed, plus what later closes have as prior periods"
    return DatedRows("month_rows", "month_totals", Span(first, last), "month_customers", earlier_days)
