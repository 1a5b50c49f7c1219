"""Aged debtors: who owed what at the end of a day, and for how long."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from tieout.matching.checks import added_up, fault
from tieout.matching.sales_ledger import Position, SalesLedger
from tieout.model.documents import Invoice
from tieout.model.links import Receipt

BUCKETS = {"not due": 0, "1-30": 30, "31-60": 60, "61-90": 90, "over 90": None}
"""Each with the most days overdue that it holds."""


class Debt(NamedTuple):
    """An open invoice, or what is left of a credit note, which is negative."""

    customer: str
    invoice: Invoice
    owed: Decimal
    days_overdue: int

    @classmethod
    def as_at(cls, day: date, customer: str, invoice: Invoice, owed: Decimal) -> "Debt":
        return cls(customer, invoice, owed, max((day - invoice.due_or_issued).days, 0))

    def rank(self) -> tuple[str, date, str]:
        """By customer, and oldest first."""
        return self.customer.casefold(), self.invoice.issued, self.invoice.number

    @property
    def bucket(self) -> str:
        return next(name for name, most in BUCKETS.items() if most is None or self.days_overdue <= most)


class Unapplied(NamedTuple):
    """Cash that should pay an invoice, and does not yet."""

    customer: str | None
    receipt: Receipt
    amount: Decimal


@dataclass(frozen=True)
class Debtors:
    as_at: date
    debts: list[Debt]  # By customer, and oldest first.
    positions: Mapping[Invoice, Position]
    unallocated: list[Unapplied]


def age_debtors(sales: SalesLedger, last_day: date | None) -> Debtors:
    """With no last day, they are as at the latest day that any file speaks of."""
    as_at = last_day or _latest_day(sales)
    positions = sales.positions(as_at)
    owed = {invoice: position.owed for invoice, position in positions.items()}
    credited = [(credit.note, -credit.amount) for credit in sales.credits if credit.invoice not in owed]
    paid_back = [
        (note, -amount)
        for note in sales.invoices
        if note.is_credit_note
        for day, amount in sales.receipts_of(note)
        if day <= as_at
    ]
    owed |= added_up((note, amount) for note, amount in (*credited, *paid_back) if note.issued <= as_at)
    debts = [
        Debt.as_at(as_at, sales.customer_name(invoice), invoice, amount) for invoice, amount in owed.items() if amount
    ]
    debts.sort(key=Debt.rank)
    _refuse_overpaid(sales, positions)
    return Debtors(as_at, debts, positions, list(_unallocated(sales, as_at)))


def _refuse_overpaid(sales: SalesLedger, positions: Mapping[Invoice, Position]) -> None:
    """Only a receipt that has yet to go back can leave an invoice overpaid, or one that stays as it was signed."""
    for invoice, position in positions.items():
        if position.owed >= 0 or invoice.history.receipts_put_away:
            continue
        if not any(receipt.amount < 0 for receipt in sales.receipts_of(invoice)):
            raise fault(f"what has cleared invoice {invoice.number}", invoice.total, invoice.total - position.owed)


def _unallocated(sales: SalesLedger, as_at: date) -> Iterator[Unapplied]:
    for leftover in sales.leftovers:
        if leftover.receipt.day <= as_at:
            yield Unapplied(leftover.customer, leftover.receipt, leftover.amount)
    # A person may put a deposit against an invoice that was raised later.
    for receipt, invoice, amount, *_ in sales.allocations:
        if invoice and receipt.day <= as_at < invoice.issued:
            yield Unapplied(sales.customer_name(invoice), receipt, amount)


def _latest_day(sales: SalesLedger) -> date:
    days = [
        *(invoice.issued for invoice in sales.invoices if invoice.counts),
        *(receipt.day for receipt in sales.receipts),
        *(sales.statement_days or ()),
    ]
    return max(days, default=date.min)
