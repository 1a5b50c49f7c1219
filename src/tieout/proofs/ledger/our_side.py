"""What the books have for one account of the ledger, and what the ledger may rightly lack of that."""

from collections.abc import Iterable, Iterator
from datetime import date
from decimal import Decimal
from functools import cached_property

from tieout.books.build import Books
from tieout.books.journal import JournalLine
from tieout.books.ledger_accounts import COMPARED_ROLES, LedgerAccount, OurAccount, find_in_ledger
from tieout.books.movements import rates_on
from tieout.books.views import AccountBalance
from tieout.model.roles import ROLES, Role, given_name
from tieout.model.trial_balances import TrialBalance
from tieout.money import EXACT, ZERO, total
from tieout.proofs.debtors import DebtorsProof, Unrecorded


class OurSide:
    def __init__(self, books: Books) -> None:
        self._books, self._chart = books, books.journal.chart

    def accounts(self) -> list[OurAccount]:
        """Those with a balance or a statement, and those that the settings name. Debtors need invoices to be known."""
        books = self._books
        accounts = [(balance.role, balance.holder) for balance in books.balances]
        accounts += [(ROLES["bank" if account.is_bank else "clearing"], account.name) for account in books.all_accounts]
        single = [role for role in ROLES.values() if role.key in COMPARED_ROLES and role.kept_by != "account"]
        accounts += [(role, "") for role in single if given_name(self._chart, role, "")]
        others = [(role, holder) for role, holder in accounts if role.name != "receivables"]
        return [*others, (ROLES["receivables"], "")] if books.debtors else others

    def accounts_in(self, trial_balance: TrialBalance) -> list[LedgerAccount]:
        """A trial balance on the cash basis has no debtors to compare."""
        found = find_in_ledger(trial_balance, self._chart, self.accounts())
        return [
            account for account in found if not (trial_balance.is_on_cash_basis and account.has_role("receivables"))
        ]

    def accounts_by_name(self, trial_balance: TrialBalance) -> dict[str, LedgerAccount]:
        return {account.name: account for account in self.accounts_in(trial_balance)}

    def balances(self, account: LedgerAccount) -> list[AccountBalance]:
        return [balance for balance in self._books.balances if self._is_in(account, balance.role, balance.holder)]

    def in_journal(self, account: LedgerAccount, lines: Iterable[JournalLine]) -> Decimal:
        return total(line.debit for line in lines if self._is_in(account, line.role, line.holder))

    def receipts_in_debtors(self, account: LedgerAccount) -> Decimal:
        """What the package still has as owed, for want of recording receipts."""
        return self._value(self.unrecorded) if account.has_role("receivables") else ZERO

    def receipts_in_cash(self, account: LedgerAccount) -> Decimal:
        """The same receipts, where they came in."""

        def came_into_it(unrecorded: Unrecorded) -> bool:
            role = ROLES["bank" if unrecorded.receipt.is_at_bank else "clearing"]
            return self._is_in(account, role, unrecorded.receipt.account)

        return self._value(filter(came_into_it, self.unrecorded))

    @cached_property
    def unrecorded(self) -> list[Unrecorded]:
        """Those that the package has yet to record, and that no journal puts in `holding`."""
        return [
            unrecorded
            for unrecorded in self._all_unrecorded
            if unrecorded.receipt.is_at_bank or unrecorded.receipt.account in self._chart.leave_out
        ]

    def foreign_value(self, account: LedgerAccount) -> Decimal:
        """How much of it the package values by itself, at its own rates."""
        code = self._books.currency.code
        values = [balance.closing or ZERO for balance in self._revalued_by_the_package(account)]
        if account.has_role("receivables"):
            values.append(self._value(paid for paid in self._all_unrecorded if paid.invoice.currency != code))
        return total(map(abs, values))

    def revaluation(self, account: LedgerAccount) -> Decimal:
        """What this period's revaluation, which is in no journal, added to its bank or processor."""
        return total(value for role, holder, value in self._revaluations if self._is_in(account, role, holder))

    def debts_at_their_own_rates(self, *, are_receipts_recorded: bool) -> Decimal:
        """How much more the debtors are at the rates of their invoices and receipts than at the closing rates."""
        return total(self._gains(are_receipts_recorded=are_receipts_recorded))

    def _gains(self, *, are_receipts_recorded: bool) -> Iterator[Decimal]:
        books = self._books
        assert books.debtors
        items = [(debt.owed, debt.invoice.currency, debt.invoice.issued) for debt in books.debtors.debts]
        items += [(-cash.amount, cash.receipt.currency, cash.receipt.day) for cash in books.debtors.unallocated]
        if not are_receipts_recorded:
            items += [(paid.amount, paid.invoice.currency, paid.invoice.issued) for paid in self.unrecorded]
        for amount, code, day in items:
            if code == books.currency.code:
                continue
            if (code, day) not in self._rates:
                self._rates[code, day] = rates_on(books.ledger, [code], day)[code]
            rate, at_the_close = self._rates[code, day], books.value_at_closing_rates([(amount, code)])
            if rate and at_the_close is not None:
                yield books.currency.rounded(EXACT.multiply(amount, rate)) - at_the_close

    @cached_property
    def _revaluations(self) -> list[tuple[Role, str, Decimal]]:
        query = "select role, holder, sum(value) from postings where kind = 'revaluations' and journal is null"
        rows = self._books.engine.rows(f"{query} and role in ('bank', 'clearing', 'timing') group by all")
        return [(ROLES[role], holder, value or ZERO) for role, holder, value in rows]

    @cached_property
    def _rates(self) -> dict[tuple[str, date], Decimal | None]:
        rows = self._books.engine.rows("select currency, day, rate from day_rates")
        return {(code, day): rate for code, day, rate in rows}

    @cached_property
    def _all_unrecorded(self) -> list[Unrecorded]:
        books = self._books
        return DebtorsProof(books.sales, books.debtors, books.period).unrecorded if books.debtors else []

    def _revalued_by_the_package(self, account: LedgerAccount) -> Iterator[AccountBalance]:
        for balance in self.balances(account):
            is_its_own = balance.role.name in ("bank", "receivables", "unapplied", "takings")
            if balance.kept_in != self._books.currency.code and (is_its_own or balance.holder in self._chart.leave_out):
                yield balance

    def _is_in(self, account: LedgerAccount, role: Role, holder: str) -> bool:
        return account.has(self._chart, role, holder)

    def _value(self, receipts: Iterable[Unrecorded]) -> Decimal:
        amounts = [(unrecorded.amount, unrecorded.invoice.currency) for unrecorded in receipts]
        return self._books.value_at_closing_rates(amounts) or ZERO
