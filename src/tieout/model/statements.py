"""Balances that a bank or a processor stated, with the lines that it showed between them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from tieout.model.period import Span
from tieout.money import ZERO, total


class Balance(NamedTuple):
    amount: Decimal
    day: date
    line: int


class StatementLine(NamedTuple):
    id: str  # That of its row of cash, which is the same in every statement that shows it.
    day: date
    amount: Decimal  # What it did to the balance.
    line: int
    balance: Decimal | None = None  # The running balance after it, where one is shown.


@dataclass(frozen=True)
class Statement:
    """Of one account and currency, as it stands in one file.

    With only a closing balance, that is the balance at the end of its day. With neither, it proves nothing.
    """

    account: str
    currency: str
    file: str
    opening: Balance | None
    closing: Balance | None
    lines: Sequence[StatementLine] = ()  # In the order in which they were booked.
    covers: tuple[date, date] | None = None  # The first and last day that it says it holds, apart from its balances.
    names_its_account: bool = True  # False where the settings name it, or other files, or nothing.


class StatedTotal(NamedTuple):
    """What a processor says that its payouts, or all its other rows, did to its balance over some days."""

    account: str
    currency: str
    days: Span
    is_of_payouts: bool  # With their fees and their failures.
    amount: Decimal
    remedy: str  # For when the rows do not come to it.
    file: str
    line: int


def with_running_balance(account: str, currency: str, file: str, lines: Sequence[StatementLine]) -> Statement:
    """The statement of a table's lines, given oldest or newest first, of which any may show the balance."""
    lines = in_booking_order(lines)
    stating = [(at, line.balance) for at, line in enumerate(lines) if line.balance is not None]
    if not stating:
        return Statement(account, currency, file, None, None, lines)
    (first, first_balance), (last, last_balance) = stating[0], stating[-1]
    opening = Balance(
        first_balance - total(line.amount for line in lines[: first + 1]), lines[0].day, lines[first].line
    )
    closing = Balance(last_balance, lines[last].day, lines[last].line)
    return Statement(account, currency, file, opening, closing, lines)


def in_booking_order(lines: Sequence[StatementLine]) -> Sequence[StatementLine]:
    """The order in which most balances follow from the one before, and failing that the one in which days rise."""
    by_day = [sorted(order, key=lambda line: line.day) for order in (lines, lines[::-1])]
    return max([lines, lines[::-1], *by_day], key=lambda order: (balances_that_follow(order), _rising_days(order)))


def balances_that_follow(lines: Sequence[StatementLine]) -> int:
    count, before, moved = 0, None, ZERO
    for line in lines:
        moved += line.amount
        if line.balance is not None:
            count += before is not None and before + moved == line.balance
            before, moved = line.balance, ZERO
    return count


def _rising_days(lines: Sequence[StatementLine]) -> int:
    return sum(earlier.day <= later.day for earlier, later in pairwise(lines))
