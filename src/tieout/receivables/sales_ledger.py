"""Invoices and receipts together: what paid what, and where each invoice stands on any day."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from tieout.ledger.period import Span
from tieout.money import ZERO, total
from tieout.receivables.checks import check_credit_notes, check_receipts
from tieout.receivables.credit_notes import Credit, Crediting, place_credit_notes
from tieout.receivables.decisions import NO_DECISIONS, ReceiptDecisions
from tieout.receivables.receipts.allocate import allocate
from tieout.receivables.receipts.going_back import GoingBack
from tieout.receivables.receipts.leftovers import Leftover
from tieout.receivables.receipts.payers import Customers
from tieout.receivables.receipts.words import plain
from tieout.receivables.records import Allocation, Invoice, Receipt


class Position(NamedTuple):
    """Where an invoice's total has gone after its credit notes, in its own currency."""

    received: Decimal
    paid_in_package: Decimal  # What the package shows as paid beyond our allocations. It has no date.
    written_off: Decimal
    owed: Decimal

    @property
    def collected(self) -> Decimal:
        return self.received + self.paid_in_package


@dataclass(frozen=True)
class SalesLedger:
    invoices: Sequence[Invoice]  # In order of date, with credit notes, drafts and voided ones.
    receipts: Sequence[Receipt]
    statement_days: Span | None
    allocations: Sequence[Allocation]
    leftovers: Sequence[Leftover]
    going_back: Sequence[GoingBack]
    crediting: Crediting
    customers: Customers
    written_off: frozenset[Invoice]
    used_decisions: set[str]  # By key.
    why_not_used: Mapping[str, str]

    @property
    def has_invoices(self) -> bool:
        return bool(self.invoices)

    @property
    def credits(self) -> Sequence[Credit]:
        return self.crediting.credits

    @cached_property
    def allocations_of(self) -> dict[Invoice, list[Allocation]]:
        """In order of day. An invoice with none is not in it."""
        return _by_invoice(self.allocations)

    def customer_name(self, invoice: Invoice) -> str:
        return self._names[self.customers.of(invoice)]

    def positions(self, as_at: date = date.max) -> dict[Invoice, Position]:
        """For each invoice that counts and had been raised by the end of that day."""
        credits = defaultdict(list)
        for credit in self.credits:
            credits[credit.invoice].append(credit)
        return {
            each: self._position(each, credits.get(each, ()), as_at)
            for each in self.invoices
            if each.counts and not each.is_credit_note and each.issued <= as_at
        }

    def _position(self, invoice: Invoice, credits: Sequence[Credit], as_at: date) -> Position:
        allocations = self.allocations_of.get(invoice, ())
        credited = total(each.amount for each in credits if each.note.issued <= as_at)
        received = total(each.settles for each in allocations if each.receipt.day <= as_at)
        # A receipt that went back reopens the invoice, though the package may still show it as paid.
        most_received = max(accumulate((each.settles for each in allocations), initial=ZERO))
        paid_in_package = max(self.crediting.package_cash.get(invoice, ZERO) - most_received, ZERO)
        written_off = ZERO
        if invoice in self.written_off:
            ever_cleared = total(each.amount for each in credits) + total(each.settles for each in allocations)
            written_off = max(invoice.total - ever_cleared - paid_in_package, ZERO)
        owed = invoice.total - credited - received - paid_in_package - written_off
        return Position(received, paid_in_package, written_off, owed)

    @cached_property
    def _names(self) -> dict[str, str]:
        return self.customers.names(self.invoices)


def build_sales_ledger(
    invoices: Sequence[Invoice],
    receipts: Sequence[Receipt],
    statement_days: Span | None = None,
    decisions: ReceiptDecisions = NO_DECISIONS,
) -> SalesLedger:
    """`receipts` has the bank's debits too. `statement_days` are the first and last that any statement covers."""
    invoices = sorted(invoices, key=lambda each: (each.issued, each.number))
    start = statement_days.first if statement_days else None
    allocated = allocate(invoices, receipts, start, decisions)
    check_receipts(receipts, allocated.allocations)

    customers = Customers(decisions.same_customer)
    received = {each: total(one.settles for one in its) for each, its in _by_invoice(allocated.allocations).items()}
    crediting = place_credit_notes(invoices, received, customers, start)
    check_credit_notes(invoices, crediting)

    owed = {plain(each.number): each for each in invoices if each.counts and not each.is_credit_note}
    written_off = {number: owed[plain(number)] for number in decisions.written_off if plain(number) in owed}
    return SalesLedger(
        invoices=invoices,
        receipts=receipts,
        statement_days=statement_days,
        allocations=allocated.allocations,
        leftovers=allocated.leftovers,
        going_back=allocated.going_back,
        crediting=crediting,
        customers=customers,
        written_off=frozenset(written_off.values()),
        used_decisions=allocated.used | written_off.keys(),
        why_not_used=allocated.why_not,
    )


def _by_invoice(allocations: Sequence[Allocation]) -> dict[Invoice, list[Allocation]]:
    found = defaultdict(list)
    for each in allocations:
        if each.invoice:
            found[each.invoice].append(each)
    return dict(found)
