"""Where each credit note goes, once, whether or not the accounting package has applied it.

A package that has applied one shows less open on the invoice, and may call the difference paid. So that part is first
told from its cash.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from tieout.money import ZERO
from tieout.receivables.receipts.numbers import Clarity, InvoiceNumbers
from tieout.receivables.receipts.payers import Customers
from tieout.receivables.receipts.words import plain
from tieout.receivables.records import Invoice


class Credit(NamedTuple):
    """A part of a credit note. With no invoice, it reduces the customer's balance."""

    note: Invoice
    invoice: Invoice | None
    amount: Decimal  # Above zero.


class Crediting(NamedTuple):
    credits: list[Credit]
    spent: list[Credit]  # What the package has cleared against none of these invoices, as when it was paid back.
    package_cash: dict[Invoice, Decimal]  # For each invoice of which the package says what is open.


def place_credit_notes(
    invoices: Sequence[Invoice],
    received: Mapping[Invoice, Decimal],
    customers: Customers,
    statements_start: date | None,
) -> Crediting:
    """`invoices` are in order of date, and `received` is what has been allocated to each."""
    by_customer: dict[tuple[str, str], list[Invoice]] = defaultdict(list)
    for each in invoices:
        if each.counts:
            by_customer[customers.of(each), each.currency].append(each)
    crediting = Crediting([], [], {})
    for documents in by_customer.values():
        billed = [each for each in documents if not each.is_credit_note]
        crediting.package_cash.update({each: each.settled for each in billed if each.settled is not None})
        if notes := [each for each in documents if each.is_credit_note]:
            _OneCustomer(billed, notes, received, crediting).place(statements_start or date.min)
    return crediting


class _OneCustomer:
    def __init__(
        self, invoices: list[Invoice], notes: list[Invoice], received: Mapping[Invoice, Decimal], crediting: Crediting
    ) -> None:
        self._invoices, self._received, self._crediting = invoices, received, crediting
        numbers = InvoiceNumbers(invoices)
        self._named = {note: _named_by(note, numbers) for note in notes}
        self._left = {note: -note.total for note in notes}
        # Where the package does not say how much of a note it has applied, that may be all of it.
        self._applied = {note: -note.total if note.settled is None else note.settled for note in notes}
        self._credited: dict[Invoice, Decimal] = defaultdict(Decimal)

    def place(self, statements_start: date) -> None:
        """From the best evidence of where the package applied a note to the least. Then what it has not applied."""
        stating = [each for each in self._invoices if self._stated_credit(each) > 0]
        # On an invoice that the note names, as far as the export shows credit there.
        for note, named in self._named.items():
            for invoice in named:
                self._as_applied(note, invoice, self._stated_credit(invoice) if stating else self._room(invoice))
        # On any invoice that shows credit, first one that shows just as much.
        for note in self._named:
            for invoice in sorted(stating, key=lambda each: self._stated_credit(each) != self._applied[note]):
                self._as_applied(note, invoice, self._stated_credit(invoice))
        # Among what the export calls paid, and the bank does not show.
        for note, named in self._named.items():
            for invoice in named:
                self._as_applied(note, invoice, self._room(invoice))
            if self._applied[note]:
                self._find_where_applied(note, statements_start)
        for note, named in self._named.items():
            self._place_the_rest(note, named)

    def _find_where_applied(self, note: Invoice, statements_start: date) -> None:
        """On an invoice that is cleared by just that much more than was received, or else by any more."""
        recent_first = self._invoices[::-1]
        for invoice in recent_first:
            if self._room(invoice) == self._applied[note]:
                self._as_applied(note, invoice, self._room(invoice))
        if note.settled is not None and self._received:
            for invoice in recent_first:
                if invoice.issued >= statements_start:
                    self._as_applied(note, invoice, self._cash(invoice) - self._received.get(invoice, ZERO))

    def _place_the_rest(self, note: Invoice, named: Sequence[Invoice]) -> None:
        for invoice in named:
            paid = max(self._cash(invoice), self._received.get(invoice, ZERO))
            self._credit(note, invoice, min(self._left[note], invoice.total - self._credited[invoice] - paid))
        spent = ZERO if note.settled is None else min(self._applied[note], self._left[note])
        if spent:
            self._crediting.spent.append(Credit(note, None, spent))
        if self._left[note] > spent:
            self._crediting.credits.append(Credit(note, None, self._left[note] - spent))

    def _cash(self, invoice: Invoice) -> Decimal:
        return self._crediting.package_cash.get(invoice, ZERO)

    def _stated_credit(self, invoice: Invoice) -> Decimal:
        """Some exports count only cash as paid, so that the rest of what is cleared must be credit."""
        return ZERO if invoice.paid is None else self._cash(invoice) - invoice.paid

    def _room(self, invoice: Invoice) -> Decimal:
        """The most of what the package has cleared that can be credit."""
        return min(self._cash(invoice), invoice.total - self._credited[invoice] - self._received.get(invoice, ZERO))

    def _as_applied(self, note: Invoice, invoice: Invoice, most: Decimal) -> None:
        if (amount := min(most, self._applied[note])) > 0:
            self._applied[note] -= amount
            self._crediting.package_cash[invoice] -= amount
            self._credit(note, invoice, amount)

    def _credit(self, note: Invoice, invoice: Invoice, amount: Decimal) -> None:
        if amount > 0:
            self._left[note] -= amount
            self._credited[invoice] += amount
            self._crediting.credits.append(Credit(note, invoice, amount))


def _named_by(note: Invoice, numbers: InvoiceNumbers) -> list[Invoice]:
    """By its reference, else by its lines, else by having the invoice's own number."""
    descriptions = "  ".join(line.description for line in note.lines)
    for text, least in (note.reference, Clarity.BARE), (descriptions, Clarity.CLEAR):
        if named := [each.invoice for each in numbers.mentioned_in(text, note.issued.year) if each.clarity >= least]:
            return named
    for text in note.reference, note.number:
        alike = [each.invoice for each in numbers.mentioned_in(f"invoice {text}", note.issued.year)]
        if named := [invoice for invoice in alike if plain(invoice.number) == plain(text)]:
            return named
    return []
