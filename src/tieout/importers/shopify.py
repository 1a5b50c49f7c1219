"""Shopify's two exports: orders give the customers, and transactions the money. They join on the order's name."""

from tieout.errors import InputError, Problem
from tieout.importers.books import Books, Layout, Record, in_words
from tieout.reading.schema import Column

ORDERS = Layout(
    "Shopify orders",
    (
        Column("name", "id", filled=True),
        Column("financial_status", "status"),
        Column("currency", "currency"),
        Column("total", "amount"),
        Column("email", "text"),
        *(Column(name, "text", required=False) for name in ("billing_name", "billing_country", "cancelled_at")),
    ),
    id="name",
    amount="total",
    is_detail=lambda row: row.financial_status is None and row.total is None,
)
TRANSACTIONS = Layout(
    "Shopify transactions",
    (
        Column("name", "id", filled=True),
        Column("kind", "status", filled=True),
        Column("created_at", "date", filled=True),
        Column("status", "status", filled=True),
        Column("amount", "amount", filled=True),
        Column("currency", "currency", filled=True),
    ),
    id=None,
    content=("name", "kind", "created_at", "status", "amount", "currency"),
)
LAYOUTS = (ORDERS, TRANSACTIONS)

_PAID = ("paid", "partially_paid", "partially_refunded", "refunded")
_TABLES = {"sale": ("payments", "captured"), "capture": ("payments", "captured"), "refund": ("refunds", "completed")}


def convert(exports: dict[Layout, list[Record]], books: Books) -> None:
    if lacking := [layout.title for layout in LAYOUTS if layout not in exports]:
        raise InputError(Problem("import", f"the {lacking[0]} export is missing", "Import Shopify's two together."))
    orders = {row.name: row for row in exports[ORDERS]}
    for row in orders.values():
        customer = books.customer(row, None, row.email, row.billing_name, row.billing_country)
        status = row.financial_status if row.financial_status != "authorized" else "pending"
        status = "paid" if status in _PAID else "cancelled" if row.cancelled_at else status
        books.order(row, row.name, customer, status, row.total, row.currency)
    orphans, paid = [], []
    for row in exports[TRANSACTIONS]:
        if row.status != "success" or row.kind not in _TABLES:
            is_familiar = row.status in ("pending", "failure", "error") or row.kind in ("authorization", "void")
            leave = books.leave if is_familiar else books.leave_unfamiliar
            leave(f"{row.kind}, {row.status}", row.amount, row.currency)
            continue
        table, status = _TABLES[row.kind]
        books.money(table, row, row.key, row.name, row.amount, row.currency, status, row.created_at)
        orphans += [] if row.name in orders else [(row.amount, row.currency)]
        paid += [(row.name, row.amount, row.currency)] if table == "payments" else []
    books.caveat("Shopify's exports hold no chargebacks, so none is deducted.")
    books.caveat("Refunds of orders placed before the export starts are not in it: export from further back.")
    if orphans:
        books.warn(f"Transactions of {in_words(orphans)} are orphans: export orders from further back.")
    for table, statuses in ("payments", _PAID), ("refunds", _PAID[2:]):
        seen = {row[1] for row in books.rows[table]}
        unseen = [row for row in orders.values() if row.financial_status in statuses and row.name not in seen]
        if amounts := [(row.total, row.currency or "") for row in unseen if row.total]:
            books.warn(
                f"The transactions lack the {table} of orders worth {in_words(amounts)}, such as {unseen[0].name}."
            )
    if len(set(paid)) < len(paid):
        books.caveat('Some orders have two equal payments. To count both, set [payments] duplicates = "payment_id".')
