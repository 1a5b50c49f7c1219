"""The ledger's rows that a page's customers and exceptions open to, all fetched in one pass."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from tieout.books.revenue.build import Ledger
from tieout.books.runner import ledger_order
from tieout.model.kinds import COUNTED, KINDS, OUTSIDE_PERIOD
from tieout.money import total
from tieout.outputs.fitting import DETAIL_ROWS, TABLE_DETAIL_ROWS
from tieout.outputs.model import Cell, Table

_DISPOSITION_WORDS = {
    OUTSIDE_PERIOD: "outside the period",
    "repeated": "listed twice",
    "orphan": "unknown order",
    "order_not_included": "order not in revenue",
    "not_lost": "dispute not lost",
}
"""Where a disposition's own name, read as words, would not do."""


class LedgerRow(NamedTuple):
    kind: str
    id: str
    order_id: str | None
    day: date | None
    amount: Decimal
    currency: str
    value: Decimal | None
    disposition: str
    is_in_period: bool
    file: str
    line: int


def disposition_in_words(name: str) -> str:
    return _DISPOSITION_WORDS.get(name, name.replace("_", " "))


def fetch_rows_behind(ledger: Ledger, customer_keys: Sequence[int], orders: str) -> None:
    """Make `rows_behind`: the period's rows of these customers, and all the rows of the orders in that relation.

    An order id that was written two ways has the rows of both.
    """
    ledger.engine.load_rows("opened_customers", {"customer_key": "bigint"}, ([key] for key in customer_keys))
    columns = ", ".join(f"ledger.{name}" for name in (*LedgerRow._fields, "status", "shown_amount", "order_amount"))
    ledger.engine.create_table(
        "rows_behind",
        f"""
        with wanted as (
            select order_id as as_written, order_id from {orders}
            union
            select likely.order_id, likely.likely_order_id
            from likely_orders as likely semi join {orders} as named on likely.likely_order_id = named.order_id
        )
        select {columns}, opened_customers.customer_key, wanted.order_id as wanted_order_id
        from ledger
        left join opened_customers on ledger.customer_key = opened_customers.customer_key
        left join wanted on ledger.order_id = wanted.as_written
        where (opened_customers.customer_key is not null and ledger.is_in_period) or wanted.order_id is not null
        """,
    )


def rows_by(ledger: Ledger, key: str, condition: str = "true") -> dict[object, list[LedgerRow] | None]:
    """The rows behind each value of a column of `rows_behind`. None where they are too many for a page."""
    rows = f"rows_behind where {key} is not null and {condition}"
    counts = list(ledger.engine.rows(f"select {key}, count(*) from {rows} group by {key}"))
    found: dict[object, list[LedgerRow]] = defaultdict(list)
    few = f"qualify count(*) over (partition by {key}) <= {DETAIL_ROWS}"
    order = f"{key}, day, order_id, {ledger_order()}, id limit {4 * TABLE_DETAIL_ROWS}"
    for its_key, *cells in ledger.engine.rows(
        f"select {key}, {', '.join(LedgerRow._fields)} from {rows} {few} order by {order}"
    ):
        found[its_key].append(LedgerRow(*cells))
    return {its_key: found[its_key] if len(found[its_key]) == count else None for its_key, count in counts}


def table_of_rows(ledger: Ledger, title: str, rows: Sequence[LedgerRow]) -> Table:
    """List ledger rows. Money that goes out is negative, and the column of what counted adds up to net revenue."""
    code = ledger.currency.code
    cells: list[list[Cell]] = []
    counted_values = []
    for row in rows:
        kind, outcome = KINDS[row.kind], disposition_in_words(row.disposition)
        counts = row.disposition == COUNTED and row.is_in_period and bool(kind.total_column)
        if not row.is_in_period:
            outcome += ", in another period"
        if counts and row.value is not None:
            counted_values.append(row.value)
        its: list[Cell] = [f"{kind.noun.capitalize()} {row.id}", row.order_id, row.day, row.amount, row.currency]
        cells.append([*its, row.value if counts else None, outcome, f"{row.file}:{row.line}"])
    columns = ["Row", "Order", "Date", "Amount", "Currency", f"Counted, {code}", "Outcome", "File and line"]
    footer = ["Net revenue", None, None, None, None, total(counted_values), None, None] if counted_values else []
    on_phone = [f"Counted, {code}"] if counted_values else ["Amount", "Currency"]
    return Table(title, columns, cells, footer=footer, on_phone=on_phone)
