"""Aged debtors: who owed what at the end of a day, and for how long."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from tieout.receivables.checks import added_up, differences, fault
from tieout.receivables.records import Invoice
from tieout.receivables.sales_ledger import Position, SalesLedger

BUCKETS = {"not due": 0, "1-30": 30, "31-60": 60, "61-90": 90, "over 90": None}
"""Each with the most days overdue that it holds."""


class Debt(NamedTuple):
    """An open invoice, or what is left of a credit note, which is negative."""

    customer: str
    invoice: Invoice
    owed: Decimal
    days_overdue: int

    @property
    def bucket(self) -> str:
        return next(name for name, most in BUCKETS.items() if most is None or self.days_overdue <= most)


@dataclass(frozen=True)
class Debtors:
    as_at: date
    debts: list[Debt]  # By customer, and oldest first.
    positions: Mapping[Invoice, Position]
    unallocated: list[tuple[str | None, str, Decimal]]  # The customer if it is known, the currency and the amount.


def age_debtors(sales: SalesLedger, last_day: date | None) -> Debtors:
    """With no last day, they are as at the latest day that any file speaks of."""
    as_at = last_day or _latest_day(sales)
    positions = sales.positions(as_at)
    owed = {invoice: position.owed for invoice, position in positions.items()}
    owed |= added_up(
        (each.note, -each.amount) for each in sales.credits if each.note.issued <= as_at and each.invoice not in owed
    )
    debts = [
        Debt(sales.customer_name(invoice), invoice, amount, max((as_at - invoice.due_or_issued).days, 0))
        for invoice, amount in owed.items()
        if amount
    ]
    debts.sort(key=lambda each: (each.customer.casefold(), each.invoice.issued, each.invoice.number))
    debtors = Debtors(as_at, debts, positions, list(_unallocated(sales, as_at)))
    check_debtors(sales, debtors)
    return debtors


def check_debtors(sales: SalesLedger, debtors: Debtors) -> None:
    """Each customer's aged debts are the balance of its account, which takes each document whole."""
    aged = added_up(((each.customer, each.invoice.currency), each.owed) for each in debtors.debts)
    entries = _account_entries(sales, debtors.as_at, debtors.positions)
    balances = added_up(((sales.customer_name(invoice), invoice.currency), amount) for invoice, amount in entries)
    for (customer, currency), expected, found in differences(balances, aged):
        raise fault(f"what {customer} owes in {currency}", expected, found)
    # Only a receipt that has yet to go back can leave an invoice overpaid.
    for invoice, position in debtors.positions.items():
        if position.owed < 0 and all(each.amount > 0 for each in sales.allocations_of.get(invoice, ())):
            raise fault(f"what has cleared invoice {invoice.number}", invoice.total, invoice.total - position.owed)


def _account_entries(
    sales: SalesLedger, as_at: date, positions: Mapping[Invoice, Position]
) -> Iterator[tuple[Invoice, Decimal]]:
    for invoice in sales.invoices:
        if invoice.counts and invoice.issued <= as_at:
            yield invoice, invoice.total
    for receipt, paid, _, _, settles in sales.allocations:
        if paid and max(receipt.day, paid.issued) <= as_at:
            yield paid, -settles
    for note, _, amount in sales.crediting.spent:
        if note.issued <= as_at:
            yield note, amount
    for invoice, position in positions.items():
        yield invoice, -position.paid_in_package - position.written_off


def _unallocated(sales: SalesLedger, as_at: date) -> Iterator[tuple[str | None, str, Decimal]]:
    for each in sales.leftovers:
        if each.receipt.day <= as_at:
            yield each.customer, each.receipt.currency, each.amount
    # A person may put a deposit against an invoice that was raised later.
    for receipt, invoice, amount, *_ in sales.allocations:
        if invoice and receipt.day <= as_at < invoice.issued:
            yield sales.customer_name(invoice), receipt.currency, amount


def _latest_day(sales: SalesLedger) -> date:
    days = [
        *(each.issued for each in sales.invoices if each.counts),
        *(each.day for each in sales.receipts),
        *(sales.statement_days or ()),
    ]
    return max(days, default=date.min)
