"""Whether the balances of a bank's table follow from its amounts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from itertools import groupby

from tieout.model.statements import Balance, StatementLine, balances_that_follow, in_booking_order
from tieout.money import ZERO

PROVING_SHARE = 0.5
"""A reading is proved if more than this share of its balances follow. The others are faults for the proof to show."""


@dataclass(frozen=True)
class AccountLines:
    """The lines of one account and currency in the file's order, with the balances that are stated around them."""

    lines: Sequence[StatementLine]
    opening: Balance | None = None
    closing: Balance | None = None

    @cached_property
    def booked(self) -> Sequence[StatementLine]:
        """The lines in booking order. Where each has the balance of its day's end, only the day's last keeps it."""
        lines = self.lines
        days = [list(day_lines) for _, day_lines in groupby(lines, key=lambda line: line.day)]
        if len(days) < len(lines) and all(len({line.balance for line in day_lines}) == 1 for day_lines in days):
            last = 0 if lines[0].day > lines[-1].day else -1
            lines = [line if line is day[last] else line._replace(balance=None) for day in days for line in day]
        return in_booking_order(lines)

    @cached_property
    def share_that_follows(self) -> float:
        first, last = (
            [StatementLine("", end.day, ZERO, end.line, end.amount)] if end else []
            for end in (self.opening, self.closing)
        )
        return _share_in_order([*first, *self.booked, *last])

    @property
    def may_run_either_way(self) -> bool:
        """Whether its balances follow both ways to different ends, as those of one day that comes to 0 may."""
        lines = self.booked
        is_one_day = len({line.day for line in lines}) == 1 and not (self.opening or self.closing)
        return is_one_day and lines[0].balance != lines[-1].balance and _share_in_order(lines[::-1]) == 1

    def less(self, fees: Mapping[int, Decimal]) -> "AccountLines":
        lines = [line._replace(amount=line.amount - fees.get(line.line, ZERO)) for line in self.lines]
        return replace(self, lines=lines)

    def owed(self) -> "AccountLines":
        """The same, with each balance taken for a debt."""
        opening, closing = (end and end._replace(amount=-end.amount) for end in (self.opening, self.closing))
        return AccountLines(
            [line._replace(balance=line.balance and -line.balance) for line in self.lines], opening, closing
        )

    def signed_by_balance(self) -> "AccountLines":
        """The lines in booking order, each with the sign of its balance's rise or fall. The first may be unproved."""
        orders = []
        for order in self.lines, self.lines[::-1]:
            signed, before = [], self.opening.amount if self.opening else None
            for line in order:
                has_fallen = before is not None and before - abs(line.amount) == line.balance
                signed.append(line._replace(amount=-abs(line.amount) if has_fallen else abs(line.amount)))
                before = line.balance
            orders.append(signed)
        return replace(self, lines=max(orders, key=_share_in_order))


def share_that_follows(accounts: Sequence[AccountLines]) -> float:
    """That of a file, which is that of its account with most lines."""
    return max(accounts, key=lambda account: len(account.lines)).share_that_follows


def _share_in_order(lines: Sequence[StatementLine]) -> float:
    """The share of the balances that follow from the one before. With days that run backwards, it is chance."""
    steps = sum(line.balance is not None for line in lines) - 1
    is_telling = steps > 0 and lines[0].day <= lines[-1].day and any(line.amount for line in lines)
    return balances_that_follow(lines) / steps if is_telling else 0
