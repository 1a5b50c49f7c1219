"""Invoices and receipts together: what paid what, and where each invoice stands on any day."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from tieout.matching.checks import added_up, check_credit_notes, check_receipts
from tieout.matching.credit_notes import Credit, Crediting, place_credit_notes
from tieout.matching.decisions import NO_DECISIONS, ReceiptDecisions
from tieout.matching.parties import OwnCustomer, Parties
from tieout.matching.receipts.allocate import Allocated, allocate
from tieout.matching.receipts.leftovers import Leftover
from tieout.matching.receipts.words import plain
from tieout.model.decisions import Decision
from tieout.model.documents import Advance, DatedAmount, Invoice
from tieout.model.links import IN_PACKAGE, Allocation, Receipt, Rule
from tieout.model.period import DAY, Span
from tieout.money import ZERO, total


class Position(NamedTuple):
    """Where an invoice's total has gone after its credit notes, in its own currency."""

    received: Decimal
    paid_before: Decimal  # Taken as paid before the books start.
    unseen: Decimal  # What the package shows as paid beyond those. No file has that money, so it clears nothing.
    explained: Decimal  # The same, where a person has said what became of it.
    written_off: Decimal  # Of what the package has open.
    owed: Decimal

    @property
    def decided(self) -> Decimal:
        """What decisions have cleared."""
        return self.explained + self.written_off

    @property
    def collected(self) -> Decimal:
        """As a billing clerk has it, who takes the package's word."""
        return self.received + self.paid_before + self.unseen + self.explained


class _Course(NamedTuple):
    """All that has happened to an invoice."""

    final: Position
    credited: Sequence[DatedAmount]
    received: Sequence[DatedAmount]

    def as_at(self, day: date) -> Position:
        if not (later := [event.amount for event in (*self.credited, *self.received) if event.day > day]):
            return self.final
        return self.final._replace(received=_through(self.received, day), owed=self.final.owed + total(later))


class Start(NamedTuple):
    """When the books open."""

    day: date
    is_seen_from: date  # The day since which the statements of every bank account are there.


@dataclass(frozen=True)
class SalesLedger(Allocated):
    invoices: Sequence[Invoice]  # In order of date, with credit notes, drafts and voided ones.
    receipts: Sequence[Receipt]
    statement_days: Span | None
    crediting: Crediting
    parties: Parties
    written_off: frozenset[Invoice]
    start: Start
    # Those on which a person says where the money is that only the package shows. It is cleared as a write-off is.
    paid_elsewhere: Mapping[Invoice, Decision] = field(default_factory=dict)

    @property
    def has_invoices(self) -> bool:
        return bool(self.invoices)

    @property
    def credits(self) -> Sequence[Credit]:
        return self.crediting.credits

    @cached_property
    def allocations_of(self) -> dict[Invoice, list[Allocation]]:
        """Each invoice's allocations, in order of day. An invoice with none is not in it."""
        found = defaultdict(list)
        for allocation in self.allocations:
            if allocation.invoice:
                found[allocation.invoice].append(allocation)
        return dict(found)

    def customer_name(self, invoice: Invoice) -> str:
        return self.parties.names[self.parties.of(invoice)]

    def customer_id(self, invoice: Invoice) -> str:
        """The id under which its customer stands in customers.csv: that of our own table, or else its name."""
        return self.parties.own_id(invoice.customer) or self.customer_name(invoice)

    def positions(self, as_at: date = date.max) -> dict[Invoice, Position]:
        """Where each invoice stood at the end of that day, if it counts and had been raised."""
        return {invoice: course.as_at(as_at) for invoice, course in self._courses.items() if invoice.issued <= as_at}

    @cached_property
    def _courses(self) -> dict[Invoice, _Course]:
        credited = defaultdict(list)
        for credit in self.credits:
            credited[credit.invoice].append(DatedAmount(credit.note.issued, credit.amount))
        counting = (invoice for invoice in self.invoices if invoice.counts and not invoice.is_credit_note)
        return {invoice: self._course(invoice, credited.get(invoice, [])) for invoice in counting}

    def _course(self, invoice: Invoice, credited: list[DatedAmount]) -> _Course:
        received = self.receipts_of(invoice)
        # A receipt that went back reopens the invoice, though the package may still show it as paid.
        most_received = max(_running(received))
        undated = max(self.crediting.package_cash.get(invoice, ZERO) - most_received, ZERO)
        uncleared, in_all = invoice.total - _through(credited), _through(received)
        paid_before = max(min(self._paid_before(invoice, credited, received), uncleared - most_received), ZERO)
        unseen = max(undated - paid_before, ZERO)
        # A write-off takes what the package has open. Only if that is nothing is it for what the package has cleared.
        left = max(uncleared - in_all - paid_before - unseen, ZERO) if invoice in self.written_off else ZERO
        is_explained = invoice in self.paid_elsewhere or (invoice in self.written_off and not left)
        explained = unseen if is_explained else ZERO
        owed = uncleared - in_all - paid_before - explained - left
        return _Course(Position(in_all, paid_before, unseen - explained, explained, left, owed), credited, received)

    def receipts_of(self, invoice: Invoice) -> list[DatedAmount]:
        """What was paid on it and what went back, in order of day."""
        seen = [DatedAmount(part.receipt.day, part.settles) for part in self.allocations_of.get(invoice, ())]
        return sorted([*invoice.history.receipts_put_away, *seen], key=lambda receipt: receipt.day)

    def _paid_before(self, invoice: Invoice, credited: list[DatedAmount], received: list[DatedAmount]) -> Decimal:
        """How much was paid before the start by money that the files do not show. Once signed, that stands."""
        for eve, cleared in invoice.history.cleared_at_opening:
            return cleared - _through([*credited, *received], eve)
        if invoice.issued >= self.start.day:
            return ZERO
        if invoice.issued >= self.start.is_seen_from and invoice.issued > self._last_strays[invoice.currency]:
            return ZERO  # The statements have all its days, and nothing that could have paid it.
        stated = self.crediting.package_cash.get(invoice, ZERO)
        # The package may have yet to record the latest receipts.
        undated = stated - max(so_far for so_far in _running(received) if so_far <= max(stated, ZERO))
        receipts = self._unallocated_since_the_start.get((invoice.currency, undated, self.customer_name(invoice)), ())
        if any(invoice in rest.candidates or not rest.quotes_an_open_invoice for rest in receipts):
            return ZERO  # That may be its money.
        shown = invoice.history.most_settled_before(self.start.day)
        return undated if shown is None else min(undated, shown - _through(received, self.start.day - DAY))

    @cached_property
    def _unallocated_since_the_start(self) -> dict[tuple[str, Decimal, str | None], list[Leftover]]:
        later = defaultdict(list)
        for rest in self.leftovers:
            if rest.receipt.day >= self.start.day:
                later[rest.receipt.currency, rest.amount, rest.customer].append(rest)
        return later

    @cached_property
    def _last_strays(self) -> dict[str, date]:
        """For each currency, the day of the last receipt before the start that is on no invoice."""
        days: dict[str, date] = defaultdict(lambda: date.min)
        for receipt, _, _, rule, _ in self.allocations:
            if rule is Rule.BEFORE_START and receipt.account != IN_PACKAGE:
                days[receipt.currency] = receipt.day
        return days


def _running(amounts: Iterable[DatedAmount]) -> Iterable[Decimal]:
    return accumulate((amount for _, amount in amounts), initial=ZERO)


def _through(amounts: Iterable[DatedAmount], last: date = date.max) -> Decimal:
    return total(amount for day, amount in amounts if day <= last)


def build_sales_ledger(
    invoices: Sequence[Invoice],
    receipts: Sequence[Receipt],
    statement_days: Span | None = None,
    decisions: ReceiptDecisions = NO_DECISIONS,
    own_customers: Iterable[OwnCustomer] = (),
    advances: Sequence[Advance] = (),
    books_open: date | None = None,
    all_seen_from: date = date.max,
) -> SalesLedger:
    """Allocate the receipts, and place the credit notes.

    `receipts` has the bank's debits too. `statement_days` are the first and last that any statement covers.
    """
    invoices = sorted(invoices, key=lambda invoice: (invoice.issued, invoice.number))
    statements_start = statement_days.first if statement_days else None
    parties = Parties(invoices, decisions.same_customer, own_customers, (advance.customer for advance in advances))
    allocated = allocate(invoices, parties, receipts, statements_start, decisions, advances, books_open)
    check_receipts([*receipts, *allocated.in_package_only], allocated.allocations)

    put_away = [(invoice, amount) for invoice in invoices for _, amount in invoice.history.receipts_put_away]
    received = added_up([*put_away, *((paid.invoice, paid.settles) for paid in allocated.allocations if paid.invoice)])
    crediting = place_credit_notes(invoices, received, parties, statements_start)
    check_credit_notes(invoices, crediting)

    owed = {plain(invoice.number): invoice for invoice in invoices if invoice.counts and not invoice.is_credit_note}
    written_off = {number: owed[plain(number)] for number in decisions.written_off if plain(number) in owed}
    allocated.used_decisions.update(written_off)
    return SalesLedger(
        **vars(allocated),
        invoices=invoices,
        receipts=receipts,
        statement_days=statement_days,
        crediting=crediting,
        parties=parties,
        written_off=frozenset(written_off.values()),
        start=Start(books_open or date.min, all_seen_from),
    )
