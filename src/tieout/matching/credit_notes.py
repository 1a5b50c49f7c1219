"""Where each credit note goes, once, whether or not the accounting package has applied it.

A package that has applied one shows less open on the invoice, and may call the difference paid. So that part is first
told from its cash.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from tieout.matching.parties import Parties
from tieout.matching.receipts.numbers import Clarity, InvoiceNumbers
from tieout.matching.receipts.words import plain
from tieout.model.documents import Invoice
from tieout.money import ZERO, total


class Credit(NamedTuple):
    """A part of a credit note. With no invoice, it reduces the customer's balance."""

    note: Invoice
    invoice: Invoice | None
    amount: Decimal  # Above zero.


class Crediting(NamedTuple):
    credits: list[Credit]
    spent: list[Credit]  # What the package has cleared against none of these invoices, and no debit paid back.
    package_cash: dict[Invoice, Decimal]  # For each invoice of which the package says what is open.


def place_credit_notes(
    invoices: Sequence[Invoice],
    received: Mapping[Invoice, Decimal],
    parties: Parties,
    statements_start: date | None,
) -> Crediting:
    """Place each credit note. `invoices` are in order of date, and `received` is what was allocated to each.

    That is negative for a note that was paid back. Such a part reduced the customer's balance, and no invoice.
    """
    by_customer: dict[tuple[str, str], list[Invoice]] = defaultdict(list)
    for document in invoices:
        if document.counts:
            by_customer[parties.of(document), document.currency].append(document)
    crediting = Crediting([], [], {})
    for documents in by_customer.values():
        billed = [document for document in documents if not document.is_credit_note]
        crediting.package_cash.update({invoice: invoice.settled for invoice in billed if invoice.settled is not None})
        if notes := [document for document in documents if document.is_credit_note]:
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
        for note in notes:
            if paid_back := -received.get(note, ZERO):
                crediting.credits.append(Credit(note, None, paid_back))
                self._left[note] -= paid_back
                self._applied[note] = max(self._applied[note] - paid_back, ZERO)
        self._credited: dict[Invoice, Decimal] = defaultdict(Decimal)

    def place(self, statements_start: date) -> None:
        """Place what the package applied, from the best evidence to the least, and then what it has not applied."""
        stating = [invoice for invoice in self._invoices if self._stated_credit(invoice) > 0]
        # On an invoice that the note names, as far as the export shows credit there.
        for note, named in self._named.items():
            for invoice in named:
                self._as_applied(note, invoice, self._stated_credit(invoice) if stating else self._room(invoice))
        # On any invoice that shows credit, first one that shows just as much.
        for note in self._named:
            for invoice in sorted(stating, key=lambda invoice: self._stated_credit(invoice) != self._applied[note]):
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
        """Put a note where just that much is cleared beyond what was received: on one invoice, or on all together."""
        recent_first = self._invoices[::-1]
        for invoice in recent_first:
            if self._room(invoice) == self._applied[note]:
                self._as_applied(note, invoice, self._room(invoice))
        seen = [invoice for invoice in recent_first if invoice.issued >= statements_start]
        gaps = {invoice: max(self._cash(invoice) - self._received.get(invoice, ZERO), ZERO) for invoice in seen}
        # Any other note went to an invoice that the export lacks, or was paid back, and must explain nothing away.
        if note.settled is not None and total(gaps.values()) in (self._applied[note], total(self._applied.values())):
            for invoice, gap in gaps.items():
                self._as_applied(note, invoice, gap)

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
        """What is cleared beyond the paid amount. That must be credit, since some exports count only cash as paid."""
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
    """The invoices that a note names: in its reference, else in its lines, else by having the same number."""
    descriptions = "  ".join(line.description for line in note.lines)
    for text, least in (note.reference, Clarity.BARE), (descriptions, Clarity.CLEAR):
        if named := [
            mention.invoice for mention in numbers.mentioned_in(text, note.issued.year) if mention.clarity >= least
        ]:
            return named
    for text in note.reference, note.number:
        alike = [mention.invoice for mention in numbers.mentioned_in(f"invoice {text}", note.issued.year)]
        if named := [invoice for invoice in alike if plain(invoice.number) == plain(text)]:
            return named
    return []
