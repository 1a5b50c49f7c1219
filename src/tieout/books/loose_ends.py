"""The rows that should have another end and have none, and which of them only the start of the books cuts off."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from tieout.books.accounts import CashAccount
from tieout.books.all_sources import AllSources
from tieout.books.payouts import Payout, balances_tie, last_day, lines_of_the_amount
from tieout.matching.cash_rows import CashRow
from tieout.matching.sales_ledger import SalesLedger
from tieout.model.cash_kinds import FAILED_PAYOUT, PAYOUT


@dataclass(frozen=True)
class LooseEnds:
    lines: Sequence[CashRow]  # At the bank, paired with nothing and paying no invoice.
    lines_without_payout: Sequence[CashRow]  # Those of them that are a processor's. They go to suspense.
    overdue: Sequence[CashRow]  # Top-ups, transfers and returned payouts whose days ran out. They stay in transit.
    opening: Sequence[CashRow]  # Rows and lines whose other end is before the start, or only in a signed close.


def find_loose_ends(
    sources: AllSources, sales: SalesLedger, accounts: Sequence[CashAccount], payouts: Sequence[Payout]
) -> LooseEnds:
    """`payouts` are those that the period lists."""
    pairing, start = sources.pairing, _Start(sources, accounts)
    allocated = {allocation.receipt.identity for allocation in sales.allocations if allocation.invoice}
    lines = [line for line in pairing.unpaired if line.identity not in allocated]
    listed = {(payout.sent.account, payout.sent.id) for payout in payouts}
    end = last_day(sources.period, accounts)
    waiting = [row for row in pairing.waiting if row.day <= end]
    moves = [row for row in waiting if row.kind != PAYOUT.name]
    of_processors = [line for line in lines if line.named_processors and line.amount > 0]

    opening = dict.fromkeys([*pairing.opening_lines, *pairing.signed_alone])
    opening |= dict.fromkeys(row for row in waiting if row.kind == PAYOUT.name and row.identity not in listed)
    opening |= dict.fromkeys(row for row in moves if start.cuts_off_its_line(row))
    opening |= dict.fromkeys(row for row in moves if start.cuts_off_what_failed(row))
    opening |= dict.fromkeys(line for line in of_processors if start.cuts_off_its_payout(line))
    return LooseEnds(
        lines=lines,
        lines_without_payout=[line for line in of_processors if line not in opening],
        overdue=[row for row in moves if row not in opening and row.day + start.wait <= end],
        opening=list(opening),
    )


class _Start:
    """The first days of the books, in which money arrives that left before the files begin."""

    def __init__(self, sources: AllSources, accounts: Sequence[CashAccount]) -> None:
        self.wait = timedelta(days=sources.space.settings.close.payout_days)
        self._pairing, self._accounts, self._names = sources.pairing, accounts, sources.intake.accounts
        self._day = sources.start or min(map(_first_day, accounts), default=date.min)
        self._first_of_period = sources.period.first_or_min
        self._cut_payouts = set(sources.intake.engine.rows("select account, id from payouts where not has_all_rows"))

    def cuts_off_its_line(self, row: CashRow) -> bool:
        """Whether a top-up or a transfer is before the start, or its line may be before that and the statements."""
        if row.day < self._day:
            return True
        banks = [account for account in self._accounts if account.is_bank and account.currency == row.currency]
        begin = max(map(_first_day, banks), default=date.min)
        # The first statements may have been put away since its month was closed.
        has_cover = begin <= self._day or row.day < self._first_of_period
        may_be_before = row.amount > 0 and has_cover and row.day - self.wait < min(begin, self._day)
        return may_be_before and not lines_of_the_amount(row, self._pairing, self.wait)

    def cuts_off_what_failed(self, row: CashRow) -> bool:
        """Whether it brings back a payout that no export has, and that may have left before the start."""
        if row.kind != FAILED_PAYOUT.name or row.day - self.wait >= self._day:
            return False
        arrived = {(sent.account, sent.payout_id) for sent in self._pairing.pairs if sent.kind == PAYOUT.name}
        return (row.account, row.payout_id) not in arrived and not lines_of_the_amount(row, self._pairing, self.wait)

    def cuts_off_its_payout(self, line: CashRow) -> bool:
        """Whether a processor's line can only be a payout from before the start, which no export states.

        Stated balances must show that the export lacks no payout since the start, and none of those may lack a line.
        """
        earliest = line.day - self.wait
        names = {name for source in line.named_processors for name in self._names.get(source, ())}
        named = [account for account in self._accounts if account.name in names]
        accounts = [account for account in named if not account.is_dormant] or named
        if earliest >= self._day or not accounts:
            return False
        if not all(balances_tie(account, self._day, line.day) for account in accounts):
            return False
        could_be = [
            row
            for row in self._pairing.waiting
            if row.kind == PAYOUT.name and line.names(row) and earliest <= row.day <= line.day
        ]
        if any(row.day >= self._day for row in could_be):
            return False
        exports_begin = max(min(account.movements.days, default=self._day) for account in accounts)
        return earliest < exports_begin or any(row.identity in self._cut_payouts for row in could_be)


def _first_day(account: CashAccount) -> date:
    return min([*account.movements.days[:1], *(span.first for span in account.covered_days)], default=date.max)
