"""What is open on each invoice on any day, while receipts are being allocated in no order of day."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import date
from decimal import Decimal

from tieout.matching.checks import added_up
from tieout.matching.credit_notes import Crediting, place_credit_notes
from tieout.matching.parties import Parties
from tieout.model.documents import Invoice
from tieout.model.links import Allocation, Receipt, Rule
from tieout.money import ZERO, total

LATEST_PAYMENT_DAYS = 90
"""The package does not say when an invoice was paid. One that is older than the statements may still have been paid in
them, but not so long after it fell due."""


class OpenItems:
    def __init__(self, documents: Sequence[Invoice], parties: Parties, statements_start: date | None) -> None:
        """`documents` are the invoices and credit notes that count, in order of date."""
        self._parties, self._start = parties, statements_start or date.min
        self._package_cash: dict[Invoice, Decimal] = {}
        self._credits: dict[Invoice, list[tuple[date, Decimal]]] = defaultdict(list)
        self._payments: dict[Invoice, list[tuple[date, Decimal]]] = defaultdict(list)
        self._recorded_through = date.min
        self._exported = max((document.issued for document in documents), default=date.min)
        self._unpaid: dict[tuple[str, str], dict[Invoice, None]] = defaultdict(dict)
        self._by_amount: dict[tuple[str, str, Decimal], dict[Invoice, None]] = defaultdict(dict)
        self._customers_by_amount: dict[tuple[str, Decimal], set[str]] = defaultdict(set)
        self._documents: dict[str, list[Invoice]] = defaultdict(list)
        for document in documents:
            self._documents[parties.of(document)].append(document)
            if document.history.receipts_put_away:
                self._payments[document] += document.history.receipts_put_away
            if not document.is_credit_note:
                self._unpaid[parties.of(document), document.currency][document] = None
        self._credit(documents)

    def add(self, allocation: Allocation, invoice: Invoice) -> None:
        day = allocation.receipt.day
        self._payments[invoice].append((day, allocation.settles))
        if invoice.is_credit_note:
            self._credit(self._documents[self._parties.of(invoice)])
            return
        if allocation.rule is Rule.NUMBER and self._package_cash.get(invoice, ZERO) >= self.received(invoice):
            self._recorded_through = max(self._recorded_through, day)
        if self.received(invoice) < invoice.total:
            self._index(invoice)
        else:
            self._unpaid[self._parties.of(invoice), invoice.currency].pop(invoice, None)

    def received(self, invoice: Invoice, through: date = date.max) -> Decimal:
        return sum((amount for day, amount in self._payments.get(invoice, ()) if day <= through), ZERO)

    def days_paid(self, invoice: Invoice) -> list[date]:
        return [day for day, _ in self._payments.get(invoice, ())]

    def net_total(self, invoice: Invoice, day: date) -> Decimal:
        if invoice not in self._credits:
            return invoice.total
        return invoice.total - sum(amount for issued, amount in self._credits[invoice] if issued <= day)

    def unreceived(self, invoice: Invoice, day: date) -> Decimal:
        """The most that can be paid on that day without overpaying it on any later one."""
        if invoice not in self._payments:
            return self.net_total(invoice, day)
        later = [paid_on for paid_on, _ in self._payments[invoice] if paid_on > day]
        return self.net_total(invoice, day) - max(ZERO, *(self.received(invoice, through) for through in [day, *later]))

    def paid_earlier(self, invoice: Invoice) -> Decimal:
        """What the package shows as paid, if that may have been before the statements start."""
        if invoice.issued >= self._start:
            return ZERO
        history, credited = invoice.history, invoice.total - self.net_total(invoice, self._start)
        cleared = [history.most_settled_before(self._start)]  # These have its credit notes in them.
        if history.cleared_at_opening:
            cleared.append(total(amount for _, amount in (*history.cleared_at_opening, *history.receipts_put_away)))
        limits = [max(amount - credited, ZERO) for amount in cleared if amount is not None]
        return min([self._package_cash.get(invoice, ZERO), *limits])

    def open_for(self, invoice: Invoice, receipt: Receipt) -> Decimal:
        """What a rule may allocate to it of this receipt."""
        if not invoice.counts or invoice.currency != receipt.currency or invoice.issued > receipt.day:
            return ZERO
        most = self.unreceived(invoice, receipt.day)
        if (receipt.day - invoice.due_or_issued).days > LATEST_PAYMENT_DAYS:
            most = min(most, self._open_in_package(invoice, receipt.day))
        return max(most, ZERO)

    def is_exactly(self, amount: Decimal, invoice: Invoice, receipt: Receipt) -> bool:
        return amount <= self.open_for(invoice, receipt) and amount in self._expected(invoice, receipt.day)

    def for_exactly(self, amount: Decimal, customers: Iterable[str], receipt: Receipt) -> Iterator[Invoice]:
        for customer in sorted(customers):
            for invoice in self._by_amount.get((customer, receipt.currency, amount), ()):
                if self.is_exactly(amount, invoice, receipt) and self.open_unquoted(invoice, receipt):
                    yield invoice

    def called_paid_for_exactly(self, amount: Decimal, customers: Iterable[str], receipt: Receipt) -> Iterator[Invoice]:
        """Those that the package shows as paid by just that much, in an export that is no older than the receipt."""
        for customer in sorted(customers) if receipt.day <= self._exported else ():
            for invoice in self._by_amount.get((customer, receipt.currency, amount), ()):
                if self.is_exactly(amount, invoice, receipt) and not self.open_unquoted(invoice, receipt):
                    yield invoice

    def anyones_for_exactly(self, amount: Decimal, receipt: Receipt) -> Iterator[Invoice]:
        return self.for_exactly(amount, self._customers_by_amount.get((receipt.currency, amount), ()), receipt)

    def open_to(self, customers: Iterable[str], receipt: Receipt) -> Iterator[tuple[Invoice, Decimal]]:
        """Each customer's open invoices, oldest first, with what is open on them."""
        for customer in sorted(customers):
            for invoice in self._unpaid.get((customer, receipt.currency), ()):
                if invoice.issued > receipt.day:
                    break
                if amount := self.open_unquoted(invoice, receipt):
                    yield invoice, amount

    def open_unquoted(self, invoice: Invoice, receipt: Receipt) -> Decimal:
        """What is open to a receipt that does not quote it.

        What the package shows as paid can be this receipt only if the package is written up that far.
        """
        most = self.open_for(invoice, receipt)
        if receipt.day > self._recorded_through:
            most = min(most, self._open_in_package(invoice, receipt.day))
        return max(most, ZERO)

    def owe_anything(self, customers: Iterable[str], receipt: Receipt) -> bool:
        """Whether they had an open amount on its day, though a later receipt may have cleared it."""
        day = receipt.day
        return any(
            self.open_unquoted(invoice, receipt) or self._open_in_package(invoice, day) > self.received(invoice, day)
            for invoice in self._documents_of(customers)
            if not invoice.is_credit_note and invoice.issued <= day
        )

    def awaits(self, amount: Decimal, invoice: Invoice) -> bool:
        """Whether the package shows that much paid in the statements' days, beyond the receipts so far."""
        return self._package_cash.get(invoice, ZERO) - self.paid_earlier(invoice) - self.received(invoice) >= amount

    def is_unrecorded(self, invoice: Invoice) -> bool:
        return self._package_cash.get(invoice, ZERO) < self.received(invoice)

    def paid_without_money(self, customer: str, currency: str) -> dict[Invoice, Decimal]:
        """What the package shows as paid beyond the receipts, where the statements should have shown it."""
        paid = self._as_it_stands([customer]).package_cash
        # A receipt that went back was money all the same, which the package may still show.
        beyond = {
            invoice: amount - sum(max(part, ZERO) for _, part in self._payments.get(invoice, ()))
            for invoice, amount in paid.items()
        }
        return {
            invoice: amount
            for invoice, amount in beyond.items()
            if amount > 0 and invoice.currency == currency and invoice.issued >= self._start
        }

    def latest_paid(self, customers: Iterable[str]) -> list[Invoice]:
        paid = [invoice for invoice in self._documents_of(customers) if self.received(invoice) > 0]
        return sorted(paid, key=lambda invoice: max(self.days_paid(invoice)), reverse=True)

    def not_paid_back(self, note: Invoice) -> Decimal:
        return self.received(note) - note.total

    def may_pay_back(self, note: Invoice, debit: Receipt) -> bool:
        is_there = note.counts and note.issued <= debit.day and note.currency == debit.currency
        return is_there and self.not_paid_back(note) > 0

    def may_take_back(self, amount: Decimal, document: Invoice, debit: Receipt) -> bool:
        """Whether a person could put that much of a debit on it, or as much as it is for."""
        if document.is_credit_note:
            return document.counts and self.not_paid_back(document) > 0
        paid = self.received(document, debit.day) + self.paid_earlier(document)
        return document.counts and paid >= min(amount, document.total)

    def spare_credits(self, customers: Collection[str], debit: Receipt) -> dict[Invoice, Decimal]:
        """What their credit notes have on no invoice. One that was cleared long ago is not this debit's."""
        if not any(document.is_credit_note for document in self._documents_of(customers)):
            return {}
        crediting = self._as_it_stands(customers)
        lately = [part for part in crediting.spent if (debit.day - part.note.issued).days <= LATEST_PAYMENT_DAYS]
        parts = added_up((part.note, part.amount) for part in (*crediting.credits, *lately) if not part.invoice)
        spare = {note: amount + self.received(note) for note, amount in parts.items() if self.may_pay_back(note, debit)}
        return {note: amount for note, amount in spare.items() if amount > 0}

    def _documents_of(self, customers: Iterable[str]) -> list[Invoice]:
        return [document for customer in sorted(customers) for document in self._documents.get(customer, ())]

    def _as_it_stands(self, customers: Iterable[str]) -> Crediting:
        documents = self._documents_of(customers)
        received = {document: self.received(document) for document in documents}
        return place_credit_notes(documents, received, self._parties, self._start)

    def _credit(self, documents: Sequence[Invoice]) -> None:
        """Put what is not paid back of these credit notes on these invoices, and file the invoices anew."""
        paid_back = {note: self.received(note) for note in documents if note.is_credit_note and note in self._payments}
        crediting = place_credit_notes(documents, paid_back, self._parties, self._start)
        self._package_cash |= crediting.package_cash
        for document in documents:
            self._credits.pop(document, None)
        for credit in crediting.credits:
            if credit.invoice:
                self._credits[credit.invoice].append((credit.note.issued, credit.amount))
        for document in documents:
            if not document.is_credit_note:
                self._index(document)

    def _open_in_package(self, invoice: Invoice, day: date) -> Decimal:
        return self.net_total(invoice, day) - self.paid_earlier(invoice)

    def _expected(self, invoice: Invoice, day: date) -> set[Decimal]:
        """What would clear it. A payer may know of a credit note before its date."""
        unreceived = self.unreceived(invoice, day)
        later_credits = self.net_total(invoice, day) - self.net_total(invoice, date.max)
        return {unreceived, unreceived - later_credits, min(unreceived, self._open_in_package(invoice, day))}

    def _index(self, invoice: Invoice) -> None:
        """File it under each amount that would clear it on some day. Those that no longer would are passed over."""
        changes = [*self._credits.get(invoice, ()), *self._payments.get(invoice, ())]
        for day in {invoice.issued, *(day for day, _ in changes)}:
            for amount in self._expected(invoice, day):
                if amount > 0:
                    customer = self._parties.of(invoice)
                    self._by_amount[customer, invoice.currency, amount][invoice] = None
                    self._customers_by_amount[invoice.currency, amount].add(customer)
