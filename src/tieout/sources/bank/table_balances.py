"""Whether the running balances of a bank's table follow from its amounts."""

from collections.abc import Sequence
from decimal import Decimal
from itertools import groupby

from tieout.model.statements import StatementLine, balances_that_follow, in_booking_order


def as_booked(lines: Sequence[StatementLine]) -> Sequence[StatementLine]:
    """The lines in booking order. Where each has the balance of its day's end, only the day's last keeps it."""
    days = [list(day_lines) for _, day_lines in groupby(lines, key=lambda line: line.day)]
    if len(days) < len(lines) and all(len({line.balance for line in day_lines}) == 1 for day_lines in days):
        last = 0 if lines[0].day > lines[-1].day else -1
        lines = [line if line is day[last] else line._replace(balance=None) for day in days for line in day]
    return in_booking_order(lines)


def share_that_follows(lines: Sequence[StatementLine]) -> float:
    return share_in_order(as_booked(lines))


def share_in_order(lines: Sequence[StatementLine]) -> float:
    """The share of the balances that follow from the one before. With days that run backwards, it is chance."""
    steps = sum(line.balance is not None for line in lines) - 1
    is_telling = steps > 0 and lines[0].day <= lines[-1].day and any(line.amount for line in lines)
    return balances_that_follow(lines) / steps if is_telling else 0


def signed_by_balance(lines: Sequence[StatementLine], opening: Decimal | None = None) -> list[StatementLine]:
    """The lines in booking order, each with the sign of its balance's rise or fall. The first may be unproved."""
    orders = []
    for order in lines, lines[::-1]:
        signed, before = [], opening
        for line in order:
            has_fallen = before is not None and before - abs(line.amount) == line.balance
            signed.append(line._replace(amount=-abs(line.amount) if has_fallen else abs(line.amount)))
            before = line.balance
        orders.append(signed)
    return max(orders, key=share_in_order)
