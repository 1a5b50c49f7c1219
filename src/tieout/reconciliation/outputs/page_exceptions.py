"""A page's exceptions, each of which opens to its order's rows."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from tieout.books.revenue.build import Ledger
from tieout.model.exceptions import ExceptionRecord
from tieout.outputs.model import Cell, Detail, OpeningRow, Table
from tieout.reconciliation.outputs.rows_behind import LedgerRow, table_of_rows

TOO_MANY_TO_READ = 25


def exception_row(
    ledger: Ledger,
    record: ExceptionRecord,
    by_order: Mapping[object, Sequence[LedgerRow] | None],
    explain: str | None,
    more_facts: Sequence[tuple[str, Cell]] = (),
) -> OpeningRow:
    """Make an exception's row. `explain` is the id that traces it."""
    customer = f"{record.customer_name} ({record.customer})" if record.customer_name else record.customer
    figures = record.amount, record.currency, record.value
    cells = record.kind.title, customer, record.order_id, *figures, record.what, record.action
    rows = by_order.get(record.order_id, [])
    table = table_of_rows(ledger, "The order's rows", rows) if rows else None
    facts = [("File and line", record.at), *more_facts]
    return OpeningRow(cells, Detail(facts, table, explain, lacks_rows=rows is None))


def exceptions_table(ledger: Ledger, rows: Sequence[OpeningRow], count: int, note: str, full_list: str) -> Table:
    value = f"At stake, {ledger.currency.code}"
    columns = ["Exception", "Customer", "Order", "Amount", "Currency", value, "What happened", "What to do"]
    on_phone = ["Customer", "Amount", "Currency"]
    return Table("Exceptions", columns, rows, note, count, full_list, has_ends=True, on_phone=on_phone)


def exceptions_by_kind(
    ledger: Ledger, rows: str, count: int, named: Callable[[str], str], title: str = "Exceptions by kind"
) -> Iterator[Table]:
    """Sum exceptions up, where there are many. `rows` is SQL after `from`."""
    if count < TOO_MANY_TO_READ:
        return
    query = f"select kind, count(*), count(*) - count(value), sum(abs(value)) as size from {rows} group by kind"
    found = list(ledger.engine.rows(f"{query} order by size desc nulls last, kind"))
    unsized = sum(without_value for _, _, without_value, _ in found)
    note = f"Left out of these sums, having no figure in {ledger.currency.code}: {unsized:,}." if unsized else ""
    cells = [[named(kind), its_count, size] for kind, its_count, _, size in found]
    yield Table(title, ["Exception", "Count", f"At stake, {ledger.currency.code}"], cells, note, bar=2)
