"""The Debtors proof, invoice by invoice: what the accounting package shows as paid is what the bank shows."""

from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from tieout.cash.amounts import amount_in
from tieout.cash.proofs import Finding, Proof
from tieout.ledger.period import Period, Span
from tieout.money import ZERO, total
from tieout.receivables.debtors import Debtors
from tieout.receivables.decisions import digest_of_line
from tieout.receivables.records import Invoice, Receipt
from tieout.receivables.sales_ledger import SalesLedger
from tieout.reports.model import counted

_MOST_NAMED = 5


class Unrecorded(NamedTuple):
    """A receipt that the package has yet to record. It is no difference."""

    receipt: Receipt
    invoice: Invoice
    amount: Decimal  # In the invoice's currency.
    days_old: int


class _Doubt(NamedTuple):
    why: str
    action: str


class DebtorsProof:
    def __init__(self, sales: SalesLedger, debtors: Debtors, period: Period) -> None:
        self._sales, self._debtors, self._period = sales, debtors, period
        # No export says when it was made, but it was not before its latest invoice.
        self._exported = max((each.issued for each in sales.invoices if each.counts), default=date.min)
        self._differing: list[Finding] = []
        self._doubtful: dict[_Doubt, list[tuple[Invoice, Decimal]]] = {}
        self._paid_before = 0
        self.unrecorded: list[Unrecorded] = []
        """Oldest first."""
        for invoice in debtors.positions:
            self._judge(invoice)
        self.unrecorded.sort(key=lambda each: -each.days_old)

    def proof(self) -> Proof:
        findings = list(self.findings())
        remarks = []
        if self.unrecorded:
            count, oldest = len({each.receipt for each in self.unrecorded}), self.unrecorded[0].receipt.day
            remarks.append(f"The package has yet to record {counted(count, 'receipt')}, the oldest of {oldest}.")
        if self._paid_before:
            remarks.append(f"Taken as paid before the statements start: {counted(self._paid_before, 'invoice')}.")
        if not findings:
            compared = counted(len(self._debtors.positions) - self._paid_before, "invoice")
            detail = " ".join([f"{compared}: the bank shows all that the package shows as paid.", *remarks])
            return Proof("Debtors", "invoices", "ties", detail, "Record those receipts." if self.unrecorded else "")
        if len(self._differing) > 1:
            remarks.insert(0, f"They part on {counted(len(self._differing) - 1, 'more invoice')}.")
        detail = " ".join([findings[0].what, *remarks])
        return Proof("Debtors", "invoices", "differs" if self._differing else "unproved", detail, findings[0].action)

    def findings(self) -> Iterator[Finding]:
        yield from self._differing
        for (why, action), doubtful in self._doubtful.items():
            for currency in sorted({invoice.currency for invoice, _ in doubtful}):
                its = [(invoice, amount) for invoice, amount in doubtful if invoice.currency == currency]
                amount, invoices = total(amount for _, amount in its), [invoice for invoice, _ in its]
                what = f"The debtors are unproved for {amount_in(amount, currency)} of {_named(invoices)}: {why}."
                identity = self._period, *sorted(invoice.number for invoice in invoices)
                yield Finding(
                    "debtors_unproved", identity, what, action, amount, currency, invoices[0].at, is_proof=True
                )
        if not (self._differing or self._doubtful) and (why := self._why_nothing_is_compared()):
            what = f"The debtors are unproved: {why}."
            yield Finding("debtors_unproved", [self._period], what, "Add the bank statements.", is_proof=True)

    def _why_nothing_is_compared(self) -> str:
        if not self._shows_the_period():
            return "no bank statement covers the period"
        if 0 < self._paid_before == len(self._debtors.positions):
            return "each invoice was paid before the statements start"
        return ""

    def _judge(self, invoice: Invoice) -> None:
        stated = self._sales.crediting.package_cash.get(invoice)
        allocations = self._sales.allocations_of.get(invoice, [])
        received = total(each.settles for each in allocations)
        if stated is None:
            action = "Export the invoices with what is paid or open on each."
            self._doubt(_Doubt("the list of invoices does not say what is paid", action), invoice, invoice.total)
        elif stated < received:
            self.unrecorded += self._latest_receipts(invoice, received - stated)
        elif stated == received or invoice in self._sales.written_off:
            pass
        elif undated := self._debtors.positions[invoice].paid_in_package:
            if doubt := self._why_undated(invoice):
                self._doubt(doubt, invoice, undated)
            elif self._sales.statement_days and invoice.issued < self._sales.statement_days.first:
                self._paid_before += 1
            else:
                action = "Allocate the receipt that paid it, write off a bank charge, or correct the package."
                action += self._likely_receipt(invoice, stated - received)
                self._differ(invoice, stated, received, action)
        elif any(each.amount < 0 and each.receipt.day <= self._debtors.as_at for each in allocations):
            self._differ(invoice, stated, received, "Record in the package that the receipt went back.")

    def _likely_receipt(self, invoice: Invoice, amount: Decimal) -> str:
        """One that came after the period is no exception yet, so its key is nowhere else."""
        for each in self._sales.leftovers:
            if (each.amount, each.receipt.currency) == (
                amount,
                invoice.currency,
            ) and each.receipt.day >= invoice.issued:
                return (
                    f" It may be that at {each.receipt.at}, receipt_unallocated-{digest_of_line(each.receipt, amount)}."
                )
        return ""

    def _why_undated(self, invoice: Invoice) -> _Doubt | None:
        """None if the statements should have shown its payment, or if that can only have come before them."""
        days, as_at = self._sales.statement_days, self._debtors.as_at
        why = "the package shows it as paid, on a day that no statement may cover"
        if not days:
            return _Doubt(why, "Add the bank statements.")
        if invoice.issued > days.last or self._exported > max(days.last, as_at):
            why = f"the package shows it as paid, which may have been after the statements end on {days.last}"
            return _Doubt(why, "Add the bank statements up to the day on which the invoices were exported.")
        is_of_the_period = self._period.first and invoice.issued >= self._period.first
        if invoice.issued < days.first and (is_of_the_period or (days.first - as_at).days > 1):
            why = f"the package shows it as paid, which may have been before the statements start on {days.first}"
            return _Doubt(why, "Add the earlier bank statements.")
        return None

    def _latest_receipts(self, invoice: Invoice, amount: Decimal) -> Iterator[Unrecorded]:
        for each in reversed(self._sales.allocations_of[invoice]):
            if (part := min(each.settles, amount)) > ZERO:
                amount -= part
                if (days_old := (self._debtors.as_at - each.receipt.day).days) >= 0:
                    yield Unrecorded(each.receipt, invoice, part, days_old)

    def _shows_the_period(self) -> bool:
        days = [each.receipt.day for each in self._sales.allocations if each.invoice]
        spans = [self._sales.statement_days, Span(min(days), max(days)) if days else None]
        return any(span and self._period.meets(span) for span in spans)

    def _doubt(self, doubt: _Doubt, invoice: Invoice, amount: Decimal) -> None:
        self._doubtful.setdefault(doubt, []).append((invoice, amount))

    def _differ(self, invoice: Invoice, stated: Decimal, received: Decimal, action: str) -> None:
        paid, at_the_bank, apart = (amount_in(each, invoice.currency) for each in (stated, received, stated - received))
        what = f"The package shows {paid} paid on {invoice.number} ({invoice.at}), and the bank shows {at_the_bank}: "
        self._differing.append(
            Finding(
                kind="debtors_differ",
                identity=(self._period, invoice.number),
                what=f"{what}{apart} apart.",
                action=action,
                amount=stated - received,
                currency=invoice.currency,
                at=invoice.at,
                customer=self._sales.customer_name(invoice),
                order_id=invoice.number,
                is_proof=True,
            )
        )


def _named(invoices: Sequence[Invoice]) -> str:
    numbers = ", ".join(each.number for each in invoices[:_MOST_NAMED])
    return f"{numbers} and {len(invoices) - _MOST_NAMED:,} more" if len(invoices) > _MOST_NAMED else numbers
