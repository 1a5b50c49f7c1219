"""Stripe's payments export: a row is an order and its payment, with its refunds and its dispute beside it."""

from decimal import Decimal

from tieout.importers.books import Books, Layout, Record
from tieout.money import EXACT, figure, to_cents
from tieout.reading.schema import Column, ColumnType


def _optional(name: str, kind: ColumnType, also: str = "", currency: str = "currency") -> Column:
    return Column(name, kind, also, required=False, currency=currency)


PAYMENTS = Layout(
    "Stripe payments",
    (
        Column("created_date_utc", "date", "created_utc", filled=True),
        Column("amount", "amount", filled=True),
        Column("currency", "currency", filled=True),
        Column("status", "status", filled=True),
        _optional("id", "id"),
        _optional("captured", "flag"),
        _optional("amount_refunded", "amount"),
        _optional("refunded_date_utc", "date", "refunded_utc"),
        _optional("converted_amount", "amount", currency="converted_currency"),
        _optional("converted_amount_refunded", "amount", currency="converted_currency"),
        _optional("converted_currency", "currency"),
        _optional("customer_id", "id"),
        *(_optional(name, "text") for name in ("customer_email", "customer_description")),
        *(_optional(name, "text") for name in ("card_address_country", "card_issue_country")),
        _optional("disputed_amount", "amount"),
        _optional("dispute_date_utc", "date"),
        _optional("dispute_status", "status"),
    ),
    id="id",
    content=("created_date_utc", "amount", "currency"),
)
LAYOUTS = (PAYMENTS,)

_CAPTURED = ("paid", "refunded", "partially_refunded", "succeeded")
_DISPUTES = {
    "lost": "won_by_customer", "won": "won_by_merchant", "needs_response": "open", "under_review": "open",
    "warning_needs_response": "open", "warning_under_review": "open", "warning_closed": "withdrawn",
}  # fmt: skip


def convert(exports: dict[Layout, list[Record]], books: Books) -> None:
    rows = exports[PAYMENTS]
    if rows:
        books.caveat(
            f"The Stripe export starts on {min(row.created_date_utc for row in rows)[:10]}. Refunds and disputes of "
            "earlier charges are not in it, and their amount is unknown: export from further back to include them."
        )
    books.caveat(
        "Stripe's payments export gives all of a charge's refunds one date, and the outcome of a dispute none. "
        "The itemized balance change report closes months better."
    )
    for row in rows:
        country = row.card_address_country or row.card_issue_country
        customer = books.customer(row, row.customer_id, row.customer_email, row.customer_description, country)
        is_converted = row.converted_currency == "USD" and bool(row.converted_amount)
        amount, currency = (row.converted_amount, "USD") if is_converted else (row.amount, row.currency)
        status = row.status if row.status not in _CAPTURED else "uncaptured" if row.captured is False else "captured"
        is_unpaid = status in ("failed", "cancelled", "pending", "uncaptured")
        books.order(row, row.key, customer, "unpaid" if is_unpaid else "paid", amount, currency)
        books.money("payments", row, row.key, row.key, amount, currency, status, row.created_date_utc)
        if is_unpaid and row.amount_refunded:
            books.leave("releases of charges never captured", row.amount_refunded, row.currency)
        elif not is_unpaid:
            _refund(books, row, amount, currency)
        _dispute(books, row, amount, currency)


def _refund(books: Books, row: Record, charged: Decimal, currency: str) -> None:
    refunded = row.converted_amount_refunded if currency == row.converted_currency and row.converted_amount else None
    if not refunded and row.amount_refunded is not None:
        refunded = _share(books, row, row.amount_refunded, charged)
    if refunded is None and "amount_refunded" not in row.given:
        books.warn(f"{row.file} has no Amount Refunded column, so partial refunds are missing.")
    if not refunded and row.status == "partially_refunded":
        books.warn(f"{row.file} has partial refunds with no amount, which are not deducted.")
    if not refunded and row.status == "refunded":
        refunded = charged
    if refunded:
        books.money(
            "refunds", row, f"{row.key}-refund", row.key, abs(refunded), currency, "completed", row.refunded_date_utc
        )
        if not row.refunded_date_utc:
            books.caveat("Some refunds have no date. To close a period, export the column Refunded date (UTC).")


def _dispute(books: Books, row: Record, charged: Decimal, currency: str) -> None:
    if "dispute_status" not in row.given:
        books.warn(f"{row.file} has no Dispute Status column, so no chargeback in it is deducted.")
    if not (row.dispute_status or row.disputed_amount):
        return
    if row.dispute_status and row.dispute_status not in _DISPUTES:
        books.caveat(f"The dispute status {row.dispute_status!r} is unfamiliar, so those disputes are not deducted.")
    if row.disputed_amount is None:
        books.caveat("A dispute with no Disputed Amount is taken to be for the whole charge.")
    disputed = charged if row.disputed_amount in (None, row.amount) else abs(row.disputed_amount)
    if charged != row.amount and disputed != charged:  # The export does not say which of the two currencies it is in.
        is_converted = (disputed * disputed < charged * row.amount) == (charged < row.amount)  # Nearer, by ratio.
        taken = f"{figure(disputed)} was taken to be in {currency if is_converted else row.currency}"
        books.warn(f"{row.file}:{row.line}: the disputed amount {taken}. Check it against Stripe.")
        disputed = disputed if is_converted else _share(books, row, disputed, charged)
    status = _DISPUTES.get(row.dispute_status, row.dispute_status or "unknown")
    books.money(
        "chargebacks", row, f"{row.key}-dispute", row.key, abs(disputed), currency, status, row.dispute_date_utc
    )


def _share(books: Books, row: Record, part: Decimal, charged: Decimal) -> Decimal:
    """A part of a charge, in the currency that the charge is taken in."""
    if charged == row.amount or not (part and row.amount):
        return part
    books.caveat("A refund or dispute with no converted amount is converted at the rate of its charge.")
    return to_cents(EXACT.divide(EXACT.multiply(part, charged), row.amount))
