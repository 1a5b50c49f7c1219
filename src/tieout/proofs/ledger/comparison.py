"""A trial balance beside our balances. What the ledger lacks, it must lack in all its accounts or in none."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import product
from typing import NamedTuple

from tieout.books.build import Books
from tieout.books.ledger_accounts import LedgerAccount
from tieout.books.ledger_openings import OPENED_ROLES
from tieout.model.proofs import LedgerFigure
from tieout.model.trial_balances import TrialBalance
from tieout.money import ZERO, total
from tieout.proofs.ledger.our_side import OurSide


class Lacks(NamedTuple):
    """What the ledger has yet to be given."""

    journal: bool = False
    catch_up: bool = False
    receipts_in_debtors: bool = False
    receipts_in_cash: bool = False


class Fault(NamedTuple):
    """A new difference. One wrong posting between two of our accounts shows in both."""

    amount: Decimal
    figure: LedgerFigure
    other: LedgerFigure | None = None


@dataclass(frozen=True)
class Comparison:
    trial_balance: TrialBalance
    accounts: Sequence[LedgerAccount]
    figures: Sequence[LedgerFigure]  # One for each of those.
    lacks: Lacks
    earlier: Mapping[str, LedgerFigure]  # The last for each account, whose difference is known already.

    def account_of(self, figure: LedgerFigure) -> LedgerAccount:
        return self.accounts[self.figures.index(figure)]

    def known_difference(self, figure: LedgerFigure) -> Decimal:
        """As much as was there before, unless the account ties now."""
        earlier = self.earlier.get(figure.account)
        return earlier.difference or ZERO if earlier and figure.difference else ZERO

    def faults(self) -> list[Fault]:
        faults: list[Fault] = []
        for figure in self.figures:
            if amount := (figure.difference or ZERO) - self.known_difference(figure):
                opposite = next((fault for fault in faults if fault.amount == -amount and not fault.other), None)
                if opposite:
                    faults[faults.index(opposite)] = opposite._replace(other=figure)
                else:
                    faults.append(Fault(amount, figure))
        return faults


class Comparer:
    def __init__(self, books: Books, our_side: OurSide, earlier: Mapping[str, LedgerFigure], eve: date) -> None:
        self._books, self._our_side, self._earlier, self._eve = books, our_side, earlier, eve

    def compare(self, trial_balance: TrialBalance) -> Comparison:
        """Take the ledger to lack whatever leaves the fewest faults, then the smallest, and else nothing."""
        accounts = self._our_side.accounts_in(trial_balance)
        if trial_balance.day == self._eve:
            accounts = list(filter(_is_compared_at_the_start, accounts))
        comparisons = []
        for lacks in self._possible_lacks(trial_balance.day):
            figures = [self._figure(trial_balance, account, lacks) for account in accounts]
            comparisons.append(Comparison(trial_balance, accounts, figures, lacks, self._earlier))
        return min(comparisons, key=_badness)

    def is_later(self, later: TrialBalance, earlier: TrialBalance) -> bool:
        """Whether the one has just what the other has in our accounts, or that and all of something that it lacked."""
        before, after = (self._our_side.accounts_by_name(one) for one in (earlier, later))
        accounts = (before | after).values()
        moved = [balance_in(after, account.name) - balance_in(before, account.name) for account in accounts]
        return any(
            moved == [self._to_post(account, lacks) + self._to_record(account, lacks) for account in accounts]
            for lacks in self._possible_lacks(later.day)
        )

    def _possible_lacks(self, day: date) -> Iterator[Lacks]:
        is_the_end, journal = day != self._eve, self._books.journal
        catch_up = [line for line in journal.catch_up if is_the_end or line.day <= day]
        may_lack = [is_the_end and journal.lines, catch_up, *[is_the_end and self._our_side.unrecorded] * 2]
        for lacks in map(Lacks._make, product(*([False, True] if may else [False] for may in may_lack))):
            if lacks.receipts_in_debtors or not lacks.receipts_in_cash:
                yield lacks

    def _figure(self, trial_balance: TrialBalance, account: LedgerAccount, lacks: Lacks) -> LedgerFigure:
        rounded, ours = self._books.currency.rounded, self._ours(account, trial_balance.day)
        to_post, to_record = self._to_post(account, lacks), self._to_record(account, lacks)
        rates, difference = ZERO, None
        if ours is not None:
            apart = account.balance - (ours - to_post - to_record)
            unrevalued = self._unrevalued(account, lacks) if trial_balance.day != self._eve else ZERO
            rates = min(ZERO, unrevalued, key=lambda by_rates: _distance(apart - by_rates, self._earlier, account))
            difference = rounded(apart - rates)
        line = f":{account.lines[0].line}" if account.lines else ""
        return LedgerFigure(
            account=account.name,
            day=trial_balance.day,
            ours=None if ours is None else rounded(ours),
            to_post=rounded(to_post),
            to_record=rounded(to_record),
            rates=rounded(rates),
            ledger=rounded(account.balance),
            difference=difference,
            at=trial_balance.file + line,
        )

    def _ours(self, account: LedgerAccount, day: date) -> Decimal | None:
        """A balance that no bank or processor states goes on from the ledger's own at the start."""
        balances = self._our_side.balances(account)
        parts = [balance.opening if day == self._eve else balance.closing for balance in balances]
        if None not in parts:
            return total(filter(None, parts))
        earlier, movements = self._earlier.get(account.name), [balance.movement for balance in balances]
        if not earlier or earlier.day != self._eve or None in movements:
            return None
        is_opening = not self._books.signed.first_day
        opening = earlier.ledger if earlier.ours is None and is_opening else earlier.ours
        return None if opening is None else total([opening, *filter(None, movements)])

    def _to_post(self, account: LedgerAccount, lacks: Lacks) -> Decimal:
        journal = self._books.journal
        return self._our_side.in_journal(account, journal.lines * lacks.journal + journal.catch_up * lacks.catch_up)

    def _to_record(self, account: LedgerAccount, lacks: Lacks) -> Decimal:
        in_cash = self._our_side.receipts_in_cash(account) if lacks.receipts_in_cash else ZERO
        return in_cash - (self._our_side.receipts_in_debtors(account) if lacks.receipts_in_debtors else ZERO)

    def _unrevalued(self, account: LedgerAccount, lacks: Lacks) -> Decimal:
        """How much more the ledger has if the package has not revalued it."""
        if account.has_role("receivables"):
            return self._our_side.debts_at_their_own_rates(are_receipts_recorded=not lacks.receipts_in_debtors)
        earlier = self._earlier.get(account.name)
        return (earlier.rates if earlier else ZERO) - self._our_side.revaluation(account)


def balance_in(accounts: Mapping[str, LedgerAccount], name: str) -> Decimal:
    return accounts[name].balance if name in accounts else ZERO


def _is_compared_at_the_start(account: LedgerAccount) -> bool:
    """Any other that is nil may be one that the ledger has yet to keep. The debtors wait for the period's end."""
    return account.has_role("bank", "clearing") or (account.has_role(*OPENED_ROLES) and bool(account.balance))


def _distance(difference: Decimal, earlier: Mapping[str, LedgerFigure], account: LedgerAccount) -> Decimal:
    """From no difference, or from the one that was there before."""
    known = earlier[account.name].difference if account.name in earlier else None
    return min(abs(difference), abs(difference - (known or ZERO)))


def _badness(comparison: Comparison) -> tuple[int, Decimal, int]:
    faults = comparison.faults()
    return len(faults), total(abs(fault.amount) for fault in faults), sum(comparison.lacks)
