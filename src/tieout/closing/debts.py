"""What customers owed at the period's end, in the company's currency at the closing rates."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from decimal import Decimal

from tieout.books.build import Books
from tieout.books.debtors import Debt, Debtors
from tieout.books.movements import rates_on
from tieout.books.stripe_invoices import has_stripe_invoices, owed_at_stripe
from tieout.money import EXACT, total


@dataclass(frozen=True)
class Debts:
    books: Books
    debtors: Debtors
    rates: dict[str, Decimal | None]  # For each currency that is owed or unallocated.

    @property
    def figures(self) -> dict[str, Decimal | None]:
        """The totals are the books' own. Only where an earlier day lacks a rate are the open items added up instead."""
        debts, figure = self.debtors.debts, self.books.figure
        owed = figure(lambda balance: balance.closing, "receivables", "stripe_receivables")
        unapplied = figure(lambda balance: balance.closing, "unapplied")
        if owed is None or unapplied is None:
            owed = self.value((debt.owed, debt.invoice.currency) for debt in debts)
            unapplied = self.value((-cash.amount, cash.receipt.currency) for cash in self.debtors.unallocated)
        return {
            "owed": owed,
            "overdue": self.value((debt.owed, debt.invoice.currency) for debt in debts if debt.days_overdue),
            "unallocated": None if unapplied is None else self.books.currency.rounded(-unapplied),
        }

    @property
    def notes(self) -> list[str]:
        lacking = ", ".join(sorted(code for code, rate in self.rates.items() if rate is None))
        note = f"There is no rate for {lacking} on {self.debtors.as_at}, so the debtors have no total."
        return [note] if lacking else []

    def value(self, amounts: Iterable[tuple[Decimal, str]]) -> Decimal | None:
        """Each is rounded on its own, as an entry is. None if one of them has no rate."""
        values, rounded = [], self.books.currency.rounded
        for amount, code in amounts:
            if (rate := self.rates[code]) is None:
                return None
            values.append(rounded(EXACT.multiply(amount, rate)))
        return rounded(total(values))


def value_debts(books: Books) -> Debts | None:
    debtors = _with_those_at_stripe(books) if has_stripe_invoices(books.sources.runner) else books.debtors
    if not debtors:
        return None
    codes = {debt.invoice.currency for debt in debtors.debts} | {cash.receipt.currency for cash in debtors.unallocated}
    return Debts(books, debtors, rates_on(books.ledger, codes, debtors.as_at))


def _with_those_at_stripe(books: Books) -> Debtors:
    day = books.days.last
    debtors = books.debtors or Debtors(day, [], {}, [])
    at_stripe = (
        Debt.as_at(day, invoice.customer, invoice, owed) for invoice, owed in owed_at_stripe(books.engine, day)
    )
    return replace(debtors, debts=sorted([*debtors.debts, *at_stripe], key=Debt.rank))
