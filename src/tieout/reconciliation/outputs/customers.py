"""The customers, for a workbook and for a page, on which each opens to its rows."""

from tieout.books.revenue.build import Ledger
from tieout.outputs.fitting import DETAIL_ROWS, TABLE_DETAIL_ROWS
from tieout.outputs.model import Cell, Detail, OpeningRow, Table, counted
from tieout.reconciliation.outputs.queries import first_and_ends, query_table
from tieout.reconciliation.outputs.rows_behind import rows_by, table_of_rows

_COLUMNS = {
    "Customer": "canonical_customer_id", "Name": "name", "Region": "region", "Orders": "order_count",
    "Gross": "gross_revenue", "Refunds": "refund_amount", "Chargebacks": "chargeback_amount", "Net": "net_revenue",
    "Segment": "segment",
}  # fmt: skip
_FIGURES = ("order_count", "gross_revenue", "refund_amount", "chargeback_amount", "net_revenue")
_LARGEST_FIRST = "net_revenue desc, canonical_customer_id"


def all_customers(ledger: Ledger) -> Table:
    return query_table(ledger, "Customers", _COLUMNS, "customer_totals order by canonical_customer_id")


class PageCustomers:
    """The customers that a page may hold: the largest by net revenue, and both ends of each figure."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self.count, orders = ledger.engine.one_row("select count(*), sum(order_count) from customer_totals")
        self.order_count = int(orders or 0)
        chosen = first_and_ends("customer_totals", _LARGEST_FIRST, _FIGURES, self.count)
        columns = ", ".join(["customer_key", "order_count", *_COLUMNS.values()])
        self._rows = list(ledger.engine.rows(f"select {columns} from ({chosen}) as chosen order by {_LARGEST_FIRST}"))

    def keys_to_open(self) -> list[int]:
        """Choose the customers whose rows may fit, going by their orders."""
        keys, room = [], TABLE_DETAIL_ROWS
        for key, order_count, *_ in self._rows:
            if order_count <= min(DETAIL_ROWS, max(room, 1)):
                keys.append(key)
                room -= order_count
        return keys

    def table(self, full_list: str) -> Table:
        """Make the page's table. `rows_behind` must have been fetched."""
        ledger = self._ledger
        opened, behind = set(self.keys_to_open()), rows_by(ledger, "customer_key", "is_in_period")
        rows = []
        for key, _, id_, *cells in self._rows:
            its_rows = behind.get(key, []) if key in opened else None
            if its_rows:
                detail = Detail(table=table_of_rows(ledger, "Its rows", its_rows), explain=id_)
            elif its_rows is None:
                detail = Detail(explain=id_, lacks_rows=True)
            else:
                detail = Detail([("Its rows", f"None for {ledger.period}.")], explain=id_)
            rows.append(OpeningRow([id_, *cells], detail))
        totals: list[Cell] = [*ledger.totals.values(), ledger.net_revenue]
        footer = [f"All {counted(self.count, 'customer')}", None, None, self.order_count, *totals, None]
        return Table(
            "Customers", list(_COLUMNS), rows, total_rows=self.count, full_list=full_list, footer=footer, has_ends=True
        )
