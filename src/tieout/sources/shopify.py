"""Shopify's two exports: orders give the customers, and transactions the money. They join on the order's name."""

from collections.abc import Sequence

from tieout.engines.sql import literal, literals
from tieout.errors import InputError, Problem
from tieout.ledger.kinds import PAYMENT, REFUND
from tieout.reading.schema import Column
from tieout.sources.intake import Intake
from tieout.sources.layout import Layout, optional
from tieout.sources.tabular import TabularSource

ORDERS = Layout(
    "Shopify orders",
    (
        Column("name", "id", filled=True),
        Column("financial_status", "status"),
        Column("currency", "currency"),
        Column("total", "amount"),
        Column("email", "text"),
        *(optional(name, "text") for name in ("billing_name", "billing_country", "cancelled_at")),
    ),
    id="name",
    amount="total",
    is_line_item="financial_status is null and total is null",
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

_REFUNDED = ("partially_refunded", "refunded")
_PAID = ("paid", "partially_paid", *_REFUNDED)
_ORDER_STATUS = f"""
case
    when financial_status in {literals(_PAID)} then 'paid'
    when cancelled_at is not null then 'cancelled'
    when financial_status = 'authorized' then 'pending'
    else cast(financial_status as varchar)
end
"""
_TAKEN = {PAYMENT: (("sale", "capture"), "captured", _PAID), REFUND: (("refund",), "completed", _REFUNDED)}


def _convert(intake: Intake, layouts: Sequence[Layout]) -> None:
    for layout in ORDERS, TRANSACTIONS:
        if layout not in layouts:
            raise InputError(
                Problem("import", f"the {layout.title} export is missing", "Import Shopify's two together.")
            )
    intake.add_orders(
        "shopify_orders",
        id="name",
        status=_ORDER_STATUS,
        amount="total",
        currency="currency",
        buyer_email="email",
        buyer_name="billing_name",
        buyer_country="billing_country",
    )
    is_taken = "status = 'success' and kind in ('sale', 'capture', 'refund')"
    is_familiar = "(status in ('pending', 'failure', 'error') or kind in ('authorization', 'void'))"
    left = {"reason": "kind || ', ' || status", "amount": "amount", "currency": "currency"}
    intake.leave(f"shopify_transactions where not ({is_taken}) and {is_familiar}", **left)
    intake.leave_unfamiliar(f"shopify_transactions where not ({is_taken}) and not {is_familiar}", **left)
    intake.caveat("Shopify's exports hold no chargebacks, so none is deducted.")
    intake.caveat("Refunds of orders placed before the export starts are not in it: export from further back.")
    if total := intake.total_in_words(f"shopify_transactions anti join shopify_orders using (name) where {is_taken}"):
        intake.warn(f"Transactions of {total} are orphans: export orders from further back.")
    for kind, (words, status, order_statuses) in _TAKEN.items():
        rows = f"shopify_transactions where status = 'success' and kind in {literals(words)}"
        intake.add_movements(
            rows,
            kind=literal(kind.name),
            id="key",
            order_id="name",
            amount="amount",
            currency="currency",
            status=literal(status),
            date="created_at",
        )
        should_have_some = f"financial_status in {literals(order_statuses)} and total <> 0"
        unseen = f"shopify_orders anti join (from {rows}) using (name) where {should_have_some}"
        if total := intake.total_in_words(unseen, "total"):
            (example,) = intake.engine.one_row(f"select min_by(name, row_order) from {unseen}")
            intake.warn(f"The transactions lack the {kind.name} of orders worth {total}, such as {example}.")
    equal = (
        "shopify_transactions where status = 'success' and kind in ('sale', 'capture') group by name, amount, currency"
    )
    if any(intake.engine.rows(f"select 1 from {equal} having count(*) > 1 limit 1")):
        intake.caveat('Some orders have two equal payments. To count both, set [payments] duplicates = "payment_id".')


SOURCE = TabularSource([ORDERS, TRANSACTIONS], _convert)
