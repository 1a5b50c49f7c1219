"""What is open on each invoice on any day, while receipts are being allocated in no order of day."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from decimal import Decimal

from tieout.money import ZERO
from tieout.receivables.credit_notes import Crediting
from tieout.receivables.receipts.payers import Customers
from tieout.receivables.records import Allocation, Invoice, Receipt, Rule

LATEST_PAYMENT_DAYS = 90
"""The package does not say when an invoice was paid. One that is older than the statements may still have been paid in
them, but not so long after it fell due."""


class OpenItems:
    def __init__(
        self, invoices: Sequence[Invoice], crediting: Crediting, customers: Customers, statements_start: date | None
    ) -> None:
        """`invoices` are those that can be paid, in order of date."""
        self._customers, self._package_cash = customers, crediting.package_cash
        self._start = statements_start or date.min
        self._credits: dict[Invoice, list[tuple[date, Decimal]]] = defaultdict(list)
        for credit in crediting.credits:
            if credit.invoice:
                self._credits[credit.invoice].append((credit.note.issued, credit.amount))
        self._payments: dict[Invoice, list[tuple[date, Decimal]]] = defaultdict(list)
        self._recorded_through = date.min
        self._unpaid: dict[tuple[str, str], dict[Invoice, None]] = defaultdict(dict)
        self._by_amount: dict[tuple[str, str, Decimal], dict[Invoice, None]] = defaultdict(dict)
        self._customers_by_amount: dict[tuple[str, Decimal], set[str]] = defaultdict(set)
        for invoice in invoices:
            self._unpaid[customers.of(invoice), invoice.currency][invoice] = None
            self._index(invoice)

    def add(self, allocation: Allocation, invoice: Invoice) -> None:
        day = allocation.receipt.day
        self._payments[invoice].append((day, allocation.settles))
        if allocation.rule is Rule.NUMBER and self._package_cash.get(invoice, ZERO) >= self.received(invoice):
            self._recorded_through = max(self._recorded_through, day)
        if self.received(invoice) < invoice.total:
            self._index(invoice)
        else:
            self._unpaid[self._customers.of(invoice), invoice.currency].pop(invoice, None)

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
        return self.net_total(invoice, day) - max(ZERO, *(self.received(invoice, each) for each in [day, *later]))

    def paid_earlier(self, invoice: Invoice) -> Decimal:
        """What the package shows as paid, if that may have been before the statements start."""
        return self._package_cash.get(invoice, ZERO) if invoice.issued < self._start else ZERO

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
        """With no number to go by, what the package shows as paid is this receipt only if it is written up so far."""
        most = self.open_for(invoice, receipt)
        if receipt.day > self._recorded_through:
            most = min(most, self._open_in_package(invoice, receipt.day))
        return max(most, ZERO)

    def _open_in_package(self, invoice: Invoice, day: date) -> Decimal:
        return self.net_total(invoice, day) - self.paid_earlier(invoice)

    def _expected(self, invoice: Invoice, day: date) -> set[Decimal]:
        """What would clear it. A payer may know of a credit note before its date."""
        unreceived = self.unreceived(invoice, day)
        later_credits = self.net_total(invoice, day) - self.net_total(invoice, date.max)
        return {unreceived, unreceived - later_credits, min(unreceived, self._open_in_package(invoice, day))}

    def _index(self, invoice: Invoice) -> None:
        """Under each amount that would clear it on some day. Amounts that no longer would are passed over later."""
        changes = [*self._credits.get(invoice, ()), *self._payments.get(invoice, ())]
        for day in {invoice.issued, *(day for day, _ in changes)}:
            for amount in self._expected(invoice, day):
                if amount > 0:
                    customer = self._customers.of(invoice)
                    self._by_amount[customer, invoice.currency, amount][invoice] = None
                    self._customers_by_amount[invoice.currency, amount].add(customer)
