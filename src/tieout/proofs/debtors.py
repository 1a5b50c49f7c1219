"""The Debtors proof, invoice by invoice: what the accounting package shows as paid is what the bank shows."""

from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from tieout.books.build import Books
from tieout.books.debtors import Debtors
from tieout.matching.checks import added_up
from tieout.matching.sales_ledger import SalesLedger
from tieout.model.decisions import ACCEPT, ALLOCATE, POST_TO, WRITE_OFF
from tieout.model.documents import Invoice
from tieout.model.exceptions import Candidate, ExceptionKind, ExceptionRecord
from tieout.model.links import Receipt
from tieout.model.period import Period, Span
from tieout.model.proofs import Proof
from tieout.money import ZERO, amount_in, total
from tieout.outputs.model import counted, first_few
from tieout.proofs.receipts import unallocated

DIFFER = ExceptionKind(
    "debtors_differ", "Debtors differ", (ALLOCATE, WRITE_OFF, POST_TO, ACCEPT), is_of_a_proof=True, lasts=True
)
UNPROVED = ExceptionKind("debtors_unproved", "Debtors unproved", is_of_a_proof=True, lasts=True)

_LARGEST_CHARGE = Decimal("0.1")  # Of what was received.


class Unrecorded(NamedTuple):
    """A receipt that the package has yet to record. It is no difference."""

    receipt: Receipt
    invoice: Invoice
    amount: Decimal  # In the invoice's currency.
    days_old: int


class _Doubt(NamedTuple):
    why: str
    action: str


def prove(books: Books) -> Iterator[Proof | ExceptionRecord]:
    if books.debtors:
        files = {invoice.at.rpartition(":")[0] for invoice in books.sales.invoices}
        is_exported = any(reading.file in files for reading in books.sources.readings)
        compared = DebtorsProof(books.sales, books.debtors, books.period, is_exported=is_exported)
        yield compared.proof()
        yield from compared.exceptions()


class DebtorsProof:
    def __init__(self, sales: SalesLedger, debtors: Debtors, period: Period, *, is_exported: bool = True) -> None:
        """`is_exported` is false where the invoices are only those that signed closes hand on."""
        self._sales, self._debtors, self._period, self._is_exported = sales, debtors, period, is_exported
        # No export says when it was made, but it was not before its latest invoice.
        self._exported = max((invoice.issued for invoice in sales.invoices if invoice.counts), default=date.min)
        self._is_paid_by_card = any(part.invoice and not part.receipt.is_at_bank for part in sales.allocations)
        self._differing: list[ExceptionRecord] = []
        self._doubtful: dict[_Doubt, list[tuple[Invoice, Decimal]]] = {}
        self._paid_before: list[tuple[Invoice, Decimal]] = []
        self.unrecorded: list[Unrecorded] = []
        """Oldest first."""
        for invoice in debtors.positions:
            self._judge(invoice)
        self.unrecorded.sort(key=lambda unrecorded: -unrecorded.days_old)

    def proof(self) -> Proof:
        exceptions = list(self.exceptions())
        remarks = []
        if self.unrecorded:
            count, oldest = len({unrecorded.receipt for unrecorded in self.unrecorded}), self.unrecorded[0].receipt.day
            remarks.append(f"Not yet recorded in your ledger: {counted(count, 'receipt')}, the oldest from {oldest}.")
        if self._paid_before:
            totals = added_up((invoice.currency, amount) for invoice, amount in self._paid_before)
            assumed = " and ".join(amount_in(amount, code) for code, amount in sorted(totals.items()))
            invoices, start = counted(len(self._paid_before), "invoice"), self._sales.start.day
            remarks.append(f"Taken as paid before the books start on {start}: {assumed}, on {invoices}.")
        if decided := len(self._sales.written_off | self._sales.paid_elsewhere.keys()):
            remarks.append(f"Decisions clear the rest of {counted(decided, 'invoice')}.")
        if not exceptions:
            compared = counted(self._compared_count(), "invoice")
            agreement = f"{compared}: the bank agrees with what your accounting package shows as paid."
            detail = " ".join([agreement, *remarks])
            return Proof("Debtors", "invoices", "ties", detail, "Record those receipts." if self.unrecorded else "")
        if len(self._differing) > 1:
            remarks.insert(0, f"They also differ on {counted(len(self._differing) - 1, 'more invoice')}.")
        detail = " ".join([exceptions[0].what, *remarks])
        return Proof("Debtors", "invoices", "differs" if self._differing else "unproved", detail, exceptions[0].action)

    def exceptions(self) -> Iterator[ExceptionRecord]:
        yield from self._differing
        for (why, action), doubtful in self._doubtful.items():
            for currency in sorted({invoice.currency for invoice, _ in doubtful}):
                its = [(invoice, amount) for invoice, amount in doubtful if invoice.currency == currency]
                amount, invoices = total(amount for _, amount in its), [invoice for invoice, _ in its]
                numbers = [invoice.number for invoice in invoices]
                what = f"The debtors are unproved for {amount_in(amount, currency)} of {first_few(numbers)}: {why}."
                facts = self._period, *sorted(numbers)
                where = invoices[0].at
                yield ExceptionRecord(
                    kind=UNPROVED, facts=facts, what=what, action=action, amount=amount, currency=currency, at=where
                )
        if doubt := self._why_nothing_is_compared():
            what = f"The debtors are unproved: {doubt.why}. So the amount in doubt is not known."
            yield ExceptionRecord(kind=UNPROVED, facts=[self._period], what=what, action=doubt.action)

    def _why_nothing_is_compared(self) -> _Doubt | None:
        export = "Export the invoices again, up to today."
        if not (self._doubtful or self._shows_the_period()):
            return _Doubt("no bank statement covers the period", "Add the bank statements.")
        if not self._is_exported:
            return _Doubt("earlier months had invoices, and no download has any now", export)
        if self._exported < self._sales.start.day and not self._compared_count():
            return _Doubt("each invoice was paid before the books start", export)
        return None

    def _compared_count(self) -> int:
        return len(self._debtors.positions) - sum(paid == invoice.total for invoice, paid in self._paid_before)

    def _judge(self, invoice: Invoice) -> None:
        stated = self._sales.crediting.package_cash.get(invoice)
        allocations = self._sales.allocations_of.get(invoice, [])
        position = self._debtors.positions[invoice]
        received = total(amount for _, amount in self._sales.receipts_of(invoice))
        if invoice not in self._sales.written_off:
            received += position.paid_before
        if position.paid_before and not invoice.history.cleared_at_opening:
            self._paid_before.append((invoice, position.paid_before))
        if stated is None:
            action = "Export the invoices with what is paid or open on each."
            self._doubt(_Doubt("the list of invoices does not say what is paid", action), invoice, invoice.total)
        elif stated < received:
            self.unrecorded += self._latest_receipts(invoice, received - stated)
        elif stated == received or position.explained:
            pass
        elif position.unseen and (doubt := self._why_unseen(invoice)):
            self._doubt(doubt, invoice, position.unseen)
        elif position.unseen:
            action = (
                "Allocate the receipt that paid it, or correct your accounting package. If a bank kept it as a charge, "
                "post it to fees. If it went to an account that has no statement here, post it to that account."
            )
            if self._is_paid_by_card:
                action = f"If it was paid by card, add the processor's export up to today. {action}"
            likely = self._likely_receipts(invoice, position.unseen)
            action += "".join(f" It may have been paid by {receipt.words}." for receipt in likely[:1])
            if position.unseen <= received * _LARGEST_CHARGE:
                likely.append(Candidate(POST_TO, "fees", "the difference to fees, as a bank charge"))
            self._differ(invoice, stated, stated - position.unseen, action, likely)
        elif any(allocation.amount < 0 and allocation.receipt.day <= self._debtors.as_at for allocation in allocations):
            self._differ(invoice, stated, received, "Record in your accounting package that the receipt was returned.")

    def _likely_receipts(self, invoice: Invoice, amount: Decimal) -> list[Candidate]:
        """Unallocated receipts of just that amount, with those after the period, which are not exceptions yet."""
        return [
            Candidate(ALLOCATE, invoice.number, f"the receipt at {leftover.receipt.at}", unallocated(leftover).key)
            for leftover in self._sales.leftovers
            if (leftover.amount, leftover.receipt.currency) == (amount, invoice.currency)
            and leftover.receipt.day >= invoice.issued
        ]

    def _why_unseen(self, invoice: Invoice) -> _Doubt | None:
        """Why no statement could show its payment. None if one should have."""
        days, as_at = self._sales.statement_days, self._debtors.as_at
        if not days:
            return _Doubt("it is marked as paid, and there is no statement", "Add the bank statements.")
        if invoice.issued > days.last or self._exported > max(days.last, as_at):
            why = f"it is marked as paid, which may have been after the statements end on {days.last}"
            return _Doubt(why, "Add the bank statements up to the day on which the invoices were exported.")
        if max(invoice.issued, self._sales.start.day) < days.first and not invoice.history.cleared_at_opening:
            why = f"it is marked as paid, which may have been before the statements start on {days.first}"
            return _Doubt(why, "Add the earlier bank statements, or set a later `start` under [close].")
        return None

    def _latest_receipts(self, invoice: Invoice, amount: Decimal) -> Iterator[Unrecorded]:
        for allocation in reversed(self._sales.allocations_of.get(invoice, [])):
            if (part := min(allocation.settles, amount)) > ZERO:
                amount -= part
                if (days_old := (self._debtors.as_at - allocation.receipt.day).days) >= 0:
                    yield Unrecorded(allocation.receipt, invoice, part, days_old)

    def _shows_the_period(self) -> bool:
        days = [allocation.receipt.day for allocation in self._sales.allocations if allocation.invoice]
        spans = [self._sales.statement_days, Span(min(days), max(days)) if days else None]
        return any(span and self._period.meets(span) for span in spans)

    def _doubt(self, doubt: _Doubt, invoice: Invoice, amount: Decimal) -> None:
        self._doubtful.setdefault(doubt, []).append((invoice, amount))

    def _differ(
        self, invoice: Invoice, stated: Decimal, received: Decimal, action: str, candidates: Sequence[Candidate] = ()
    ) -> None:
        paid, at_the_bank, apart = (
            amount_in(amount, invoice.currency) for amount in (stated, received, stated - received)
        )
        what = f"Your accounting package shows {paid} paid on {invoice.number} ({invoice.at}), "
        what += f"and the bank shows {at_the_bank}: a difference of {apart}."
        self._differing.append(
            ExceptionRecord(
                kind=DIFFER,
                facts=(self._period, invoice.number),
                what=what,
                action=action,
                amount=stated - received,
                currency=invoice.currency,
                at=invoice.at,
                customer=self._sales.customer_name(invoice),
                order_id=invoice.number,
                candidates=candidates,
                decided_on={WRITE_OFF: invoice.number, ALLOCATE: ""},
            )
        )
