"""Stripe's itemized balance change report: a row for each movement of money, on its own date."""

from collections import defaultdict
from decimal import Decimal

from tieout.importers.books import Books, Layout, Record, in_words
from tieout.reading.schema import Column

BALANCE = Layout(
    "Stripe itemized balance change",
    (
        Column("balance_transaction_id", "id", filled=True),
        Column("created_utc", "date", "created", filled=True),
        Column("currency", "currency", filled=True),
        Column("gross", "amount", filled=True),
        Column("reporting_category", "status", filled=True),
        Column("fee", "amount", required=False),
        *(Column(name, "id", required=False) for name in ("charge_id", "source_id", "customer_id")),
        *(Column(name, "text", required=False) for name in ("customer_email", "customer_name", "card_country")),
    ),
    id="balance_transaction_id",
    amount="gross",
)
LAYOUTS = (BALANCE,)

_NOT_REVENUE = {"fee", "tax", "payout", "transfer", "reserve", "reserved", "topup"}
_REDUCTIONS = ("partial_capture_reversal", "charge_failure")
_DEDUCTIONS = {  # The table, the status, and whether it gives money back.
    "refund": ("refunds", "completed", False),
    "refund_failure": ("refunds", "completed", True),
    "dispute": ("chargebacks", "won_by_customer", False),
    "dispute_reversal": ("chargebacks", "won_by_customer", True),
}


def convert(exports: dict[Layout, list[Record]], books: Books) -> None:
    rows = exports[BALANCE]
    charges: dict[str, list[Record]] = defaultdict(list)
    for row in rows:
        if row.reporting_category == "charge":
            charges[row.charge_id or row.source_id or row.key].append(row)
    reduced: dict[str, Decimal] = defaultdict(Decimal)
    orphans, unlinked = [], set()
    for row in rows:
        kind = row.reporting_category
        if row.fee:
            books.leave("Stripe's fees on these rows", row.fee, row.currency)
        if kind not in (*_REDUCTIONS, *_DEDUCTIONS):
            if kind != "charge":
                is_familiar = not _NOT_REVENUE.isdisjoint(kind.split("_"))
                (books.leave if is_familiar else books.leave_unfamiliar)(kind, row.gross, row.currency)
        elif "charge_id" not in row.given:
            if row.file not in unlinked:
                books.refuse(row, f"this {kind} cannot be linked to its charge", "Export the column charge_id too.")
            unlinked.add(row.file)
        elif kind in _DEDUCTIONS:
            _deduct(books, row)
        elif row.charge_id in charges and charges[row.charge_id][0].currency == row.currency:
            reduced[row.charge_id] += row.gross
        else:
            books.money("payments", row, row.key, row.charge_id, row.gross, row.currency, "captured", row.created_utc)
        if kind in (*_REDUCTIONS, *_DEDUCTIONS) and row.charge_id not in charges:
            orphans.append((-row.gross, row.currency))
    for charge, (first, *others) in charges.items():
        customer = books.customer(
            first, first.customer_id, first.customer_email, first.customer_name, first.card_country
        )
        books.order(first, charge, customer, "paid", None, first.currency)
        for row, amount in (first, first.gross + reduced[charge]), *((row, row.gross) for row in others):
            status = "captured" if amount else "failed"
            books.money("payments", row, row.key, charge, amount or row.gross, row.currency, status, row.created_utc)
    if orphans:
        books.warn(
            f"Refunds, disputes and reductions of {in_words(orphans)} belong to charges made before the export starts. "
            "They are orphans, and are not deducted: export from further back to include them."
        )
    if any(row.reporting_category == "dispute" for row in rows):
        books.caveat("A dispute is deducted when Stripe withdraws its money, and given back on the day it is won.")


def _deduct(books: Books, row: Record) -> None:
    table, status, is_reversal = _DEDUCTIONS[row.reporting_category]
    if row.gross and (row.gross > 0) != is_reversal:
        sign = "positive" if is_reversal else "negative"
        books.refuse(row, f"the gross of a {row.reporting_category} is not {sign}", "Use the export unedited.")
    amount = abs(row.gross)
    books.money(
        table, row, row.key, row.charge_id, amount, row.currency, status, row.created_utc, is_reversal=is_reversal
    )
