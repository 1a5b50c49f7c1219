"""What customers owed at the period's end, in the company's currency at the closing rates."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from tieout.cash.movements import converted
from tieout.cash.proofs import Finding, Proof
from tieout.ledger.build import Ledger
from tieout.money import EXACT, Currency, total
from tieout.receivables.debtors import Debtors, age_debtors
from tieout.receivables.debtors_proof import DebtorsProof, Unrecorded
from tieout.receivables.receipt_findings import receipt_findings
from tieout.receivables.sales_ledger import SalesLedger


@dataclass(frozen=True)
class Debts:
    debtors: Debtors
    proof: Proof
    findings: list[Finding]
    unrecorded: list[Unrecorded]
    currency: Currency
    rates: dict[str, Decimal | None]  # For each currency that is owed or unallocated.

    @property
    def figures(self) -> dict[str, Decimal | None]:
        debts = self.debtors.debts
        return {
            "owed": self.value((each.owed, each.invoice.currency) for each in debts),
            "overdue": self.value((each.owed, each.invoice.currency) for each in debts if each.days_overdue),
            "unallocated": self.value((amount, code) for _, code, amount in self.debtors.unallocated),
        }

    @property
    def notes(self) -> list[str]:
        lacking = ", ".join(sorted(code for code, rate in self.rates.items() if rate is None))
        note = f"There is no rate for {lacking} on {self.debtors.as_at}, so the debtors have no total."
        return [note] if lacking else []

    def value(self, amounts: Iterable[tuple[Decimal, str]]) -> Decimal | None:
        """Each is rounded on its own, as a movement is. None if one of them has no rate."""
        values = []
        for amount, code in amounts:
            if (rate := self.rates[code]) is None:
                return None
            values.append(self.currency.rounded(EXACT.multiply(amount, rate)))
        return self.currency.rounded(total(values))


def find_debts(sales: SalesLedger, ledger: Ledger) -> Debts | None:
    """None where there are no invoices."""
    if not sales.has_invoices:
        return None
    debtors = age_debtors(sales, ledger.period.last)
    proof = DebtorsProof(sales, debtors, ledger.period)
    findings = [*proof.findings(), *receipt_findings(sales, debtors.as_at)]
    codes = {each.invoice.currency for each in debtors.debts} | {code for _, code, _ in debtors.unallocated}
    rates = _closing_rates(ledger, codes, debtors.as_at)
    return Debts(debtors, proof.proof(), findings, proof.unrecorded, ledger.currency, rates)


def _closing_rates(ledger: Ledger, codes: Iterable[str], day: date) -> dict[str, Decimal | None]:
    columns = {"currency": "varchar", "day": "date", "amount": "decimal(18, 4)"}
    ledger.engine.load_rows("closing_units", columns, [(code, day, 1) for code in codes])
    return dict(
        ledger.engine.rows(f"select currency, rate from ({converted(ledger, 'closing_units', 'closing_units')})")
    )
