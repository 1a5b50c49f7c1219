"""A page's exceptions: one entry for each matter, which opens to what to do and to its order's rows."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from tieout.ledger.build import Ledger
from tieout.reports.model import Cell, Detail, OpeningRow, Table
from tieout.revenue.matters.words import name_of
from tieout.revenue.outputs.rows_behind import LedgerRow, table_of_rows

_TOO_MANY_TO_READ = 25


class Entry(NamedTuple):
    name: str
    customer: str | None
    customer_name: str | None
    order_id: str | None
    amount: Decimal | None
    currency: str | None
    value: Decimal | None
    what: str
    action: str
    location: str | None
    explain: str | None


def exception_columns(ledger: Ledger) -> list[str]:
    value = f"At stake, {ledger.currency.code}"
    return ["Exception", "Customer", "Order", "Amount", "Currency", value, "What happened", "What to do"]


def exception_row(
    ledger: Ledger,
    entry: Entry,
    by_order: Mapping[object, Sequence[LedgerRow] | None],
    more_facts: Sequence[tuple[str, Cell]] = (),
) -> OpeningRow:
    customer = f"{entry.customer_name} ({entry.customer})" if entry.customer_name else entry.customer
    cells = entry.name, customer, entry.order_id, entry.amount, entry.currency, entry.value, entry.what, entry.action
    rows = by_order.get(entry.order_id, [])
    table = table_of_rows(ledger, "The order's rows", rows) if rows else None
    facts = [("File and line", entry.location), *more_facts]
    return OpeningRow(cells, Detail(facts, table, entry.explain, lacks_rows=rows is None))


def exceptions_table(ledger: Ledger, rows: Sequence[OpeningRow], count: int, note: str, full_list: str) -> Table:
    columns = exception_columns(ledger)
    on_phone = ["Customer", "Amount", "Currency"]
    return Table("Exceptions", columns, rows, note, count, full_list, has_ends=True, on_phone=on_phone)


def exceptions_by_kind(
    ledger: Ledger, rows: str, count: int, named: Callable[[str], str] = name_of, title: str = "Exceptions by kind"
) -> Iterator[Table]:
    """A summary, where there are many. `rows` is SQL after `from`."""
    if count < _TOO_MANY_TO_READ:
        return
    query = f"select kind, count(*), count(*) - count(value), sum(abs(value)) as size from {rows} group by kind"
    found = list(ledger.engine.rows(f"{query} order by size desc nulls last, kind"))
    unsized = sum(without_value for _, _, without_value, _ in found)
    note = f"Left out of these sums, having no figure in {ledger.currency.code}: {unsized:,}." if unsized else ""
    cells = [[named(kind), its_count, size] for kind, its_count, _, size in found]
    yield Table(title, ["Exception", "Count", f"At stake, {ledger.currency.code}"], cells, note, bar=2)
