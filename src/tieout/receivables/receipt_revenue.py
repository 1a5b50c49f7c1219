"""Allocated receipts are revenue, as cash collected. Each invoice stands for an order, and they are its payments."""

from collections.abc import Iterator

from tieout.cash.all_sources import AllSources
from tieout.engines import Row
from tieout.errors import InputError, Problem, shown
from tieout.ledger.kinds import PAYMENT, REFUND
from tieout.reading.cells import AMOUNT_TYPE
from tieout.receivables.checks import added_up
from tieout.receivables.sales_ledger import SalesLedger
from tieout.settings import setting_advice
from tieout.sources.all_revenue import RECEIPTS, TABLES_PREFIX

_COLUMNS = dict.fromkeys(["kind", "status", "account", "id", "cash_id", "date", "currency", "file"], "varchar")
_COLUMNS |= {"line": "bigint", "amount": AMOUNT_TYPE, "row_order": "bigint", "invoice_line": "bigint"}
_COLUMNS |= dict.fromkeys(["number", "customer", "email", "invoice_file"], "varchar")
# An invoice and an order that only share a number are two sales.
_WITH_ORDER_IDS = """
select *, if(number in (select id from ({other_orders})), 'invoice ' || number, number) as order_id
from allocated_receipts
"""
_ORDERS = """
(
    select
        order_id, customer, coalesce(own_id, customer) as customer_id, email, invoice_file as file,
        invoice_line as line, min(row_order) as row_order
    from receipt_movements
    left join (
        select lower(name) as own_name, min(id) as own_id from ({own_customers})
        group by all having count(distinct id) = 1
    ) on lower(customer) = own_name
    group by all
)
"""


def hand_over_receipts(sales: SalesLedger, sources: AllSources) -> None:
    """A processor's payment is revenue already, and so counts once. A receipt that went back is a refund."""
    intake, engine = sources.intake, sources.intake.engine
    other_orders = "select id from source_orders where id is not null"
    if sources.table_readings and sales.has_invoices and not _are_orders_the_invoices(sources):
        other_orders += " union all select id from own_orders where id is not null"
    engine.load_rows("allocated_receipts", _COLUMNS, _rows(sales))
    engine.create_table("receipt_movements", _WITH_ORDER_IDS.format(other_orders=other_orders))
    intake.source = intake.account = RECEIPTS
    # An invoice has only a name. Where one customer of our own table has it, that is the customer.
    own_customers = "from own_customers" if sources.table_readings else "select '' as id, '' as name where false"
    buyer = {"buyer_id": "customer_id", "buyer_name": "customer", "buyer_email": "email"}
    intake.add_orders(_ORDERS.format(own_customers=own_customers), id="order_id", status="'paid'", **buyer)
    names = "kind", "status", "account", "id", "cash_id", "order_id", "date", "amount", "currency"
    intake.add_movements("receipt_movements", **{name: name for name in names})


def _rows(sales: SalesLedger) -> Iterator[Row]:
    """Two decisions may each give a part of one receipt to one invoice. That is one movement."""
    amounts = added_up(((each.receipt, each.invoice), each.amount) for each in sales.allocations)
    for row_order, ((receipt, invoice), amount) in enumerate(amounts.items()):
        if invoice and receipt.is_at_bank:
            kind = PAYMENT if amount > 0 else REFUND
            file, _, line = receipt.at.rpartition(":")
            invoice_file, _, invoice_line = invoice.at.rpartition(":")
            cells = {
                "kind": kind.name, "status": kind.statuses[0], "account": receipt.account, "cash_id": receipt.id,
                "id": f"{receipt.account} {receipt.id} for {invoice.number}", "date": receipt.day,
                "amount": abs(amount), "currency": receipt.currency, "file": file, "line": line, "row_order": row_order,
                "number": invoice.number, "customer": sales.customer_name(invoice), "email": invoice.email or None,
                "invoice_file": invoice_file, "invoice_line": invoice_line,
            }  # fmt: skip
            yield tuple(cells[name] for name in _COLUMNS)


def _are_orders_the_invoices(sources: AllSources) -> bool:
    """One sale counts once, so the settings must say. What they say of the tables' payments holds for their orders."""
    settings = sources.space.settings.close
    said = settings.orders_table or settings.payments_table
    if said is None:
        query = "select file, line, id from own_orders order by row_order limit 1"
        for file, line, id_ in list(sources.intake.engine.rows(query)):
            found = f"order {shown(id_)} may be one of the invoices among the downloads, and one sale must count once"
            remedy = setting_advice("close", "payments_table", "same money")
            remedy += ' (or "other money", if none of the tables\' orders and payments is for an invoice)'
            raise InputError(Problem(f"{TABLES_PREFIX}{file}:{line}", found, remedy))
    return said == "same money"
