"""The stated balances of one account and currency, set in one sequence among its movements.

Statements may overlap, lie inside each other, or give only a closing balance. Each balance becomes a `Point` that knows
the sum of all the movements before it, so that any two can be held against each other.
"""

from bisect import bisect_right, insort
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from itertools import accumulate
from typing import NamedTuple

from tieout.model.period import DAY
from tieout.model.statements import Balance, Statement, StatementLine
from tieout.money import ZERO, total


class DayTotal(NamedTuple):
    rows: int
    net: Decimal


class RunningTotal:
    def __init__(self, by_day: Mapping[date, DayTotal]) -> None:
        self.days = sorted(day for day, moved in by_day.items() if moved.rows)
        self._sums = [ZERO, *accumulate(by_day[day].net for day in self.days)]

    def through(self, day: date) -> Decimal:
        return self._sums[bisect_right(self.days, day)]


@dataclass(frozen=True)
class Point:
    statement: Statement
    balance: Balance
    moved: Decimal  # The sum of the movements before it.
    day: date  # That of the balance. For an opening balance, the first day of its statement.
    is_opening: bool = False
    is_running: bool = False  # It follows one line, and more may follow on the same day.

    @property
    def origin(self) -> Decimal:
        """What the account held before its first movement, if this balance is right."""
        return self.balance.amount - self.moved

    @property
    def next_day(self) -> date:
        """The first day on which a movement after it can fall."""
        return self.day if self.is_opening or self.is_running else self.day + DAY

    @property
    def day_ended(self) -> date:
        return self.day - DAY if self.is_opening else self.day

    @property
    def at(self) -> str:
        return f"{self.statement.file}:{self.balance.line}" if self.balance.line else self.statement.file


class Chain(NamedTuple):
    points: list[Point]  # In order of time.
    loose_days: list[date]  # Those with movements that stand between no statement's own two balances.
    repeated: list[Point]  # The last balance of each statement that lies inside others.


def own_points(statement: Statement) -> list[Point]:
    """The balances of a statement that has an opening one, among its own lines alone, whatever their dates."""
    assert statement.opening
    points, moved = [Point(statement, statement.opening, ZERO, _first_day(statement), is_opening=True)], ZERO
    for line in statement.lines:
        moved += line.amount
        if line.balance is not None:
            balance = Balance(line.balance, line.day, line.line)
            points.append(Point(statement, balance, moved, line.day, is_running=True))
    if statement.closing and not _closes_with_a_line(statement):
        points.append(Point(statement, statement.closing, moved, statement.closing.day))
    return points


def chain(statements: Sequence[Statement], by_day: Mapping[date, DayTotal]) -> Chain:
    """`by_day` has all of the account's movements, each once."""
    points: list[Point] = []
    seen: dict[str, StatementLine] = {}
    chained, inner = ZERO, []
    for statement in _in_order([statement for statement in statements if statement.opening]):
        own, lines = own_points(statement), _proved_lines(statement)
        new = [line for line in lines if line.id not in seen]
        if points and (own[-1].day < points[-1].day or (own[-1].day == points[-1].day and not new)):
            inner.append(statement)
            continue
        if len(new) < len(lines):
            own = [point for point in own[1:] if point.day >= points[-1].day]
        before = chained - total(line.amount for line in lines if line.id in seen)
        points += [replace(point, moved=before + point.moved) for point in _last_of_each_day(own)]
        chained += total(line.amount for line in new)
        seen |= {line.id: line for line in new}

    others = dict(by_day)
    for line in seen.values():
        rows, net = others.get(line.day, (0, ZERO))
        others[line.day] = DayTotal(rows - 1, net - line.amount)
    loose = RunningTotal(others)
    points = [replace(point, moved=point.moved + loose.through(point.balance.day)) for point in points]
    movements = RunningTotal(by_day)
    for point in _standing_alone(statements, movements):
        insort(points, point, key=lambda point: point.day)
    repeated = [
        _after_its_own_lines(statement, statement.closing, movements)
        for statement in inner
        if statement.closing and _holds_the_start_of_its_last_day(statement)
    ]
    return Chain(points, loose.days, repeated)


def lines_across(statement: Statement, edge: date) -> list[StatementLine]:
    """The lines that their dates put on one side of the end of that day, and the balances on the other."""
    if not (statement.opening and statement.closing):
        return []
    lines = _proved_lines(statement)
    if not any(line.balance is not None for line in lines):
        ends_before, starts_after = statement.closing.day <= edge, _first_day(statement) > edge
        return [line for line in lines if (ends_before if line.day > edge else starts_after)]
    # The day ends where the fewest lines are on the wrong side. Of several such places, any may be the true one.
    misplaced = list(accumulate((1 if line.day > edge else -1 for line in lines), initial=0))
    fewest = min(misplaced)
    ends = [position for position, count in enumerate(misplaced) if count == fewest]
    return [
        line for position, line in enumerate(lines) if (position < ends[-1] if line.day > edge else position >= ends[0])
    ]


def _standing_alone(statements: Sequence[Statement], movements: RunningTotal) -> Iterator[Point]:
    """The balances that have no opening one. What their own files hold says where they stand, and never their size."""
    alone = [(statement, statement.closing) for statement in statements if statement.closing and not statement.opening]
    alone.sort(key=lambda pair: (pair[1].day, len(pair[0].lines), pair[0].file, pair[1].line))
    for statement, balance in alone:
        at_the_days_end = Point(statement, balance, movements.through(balance.day), balance.day)
        point = _after_its_own_lines(statement, balance, movements)
        if point.moved == at_the_days_end.moved or not (statement.lines or statement.covers):
            yield at_the_days_end
        elif not statement.covers or statement.covers[1] >= balance.day:
            yield point  # Downloaded during its last day, it has only that day's lines so far.
        # Otherwise it was struck at some hour of a day whose lines it does not show, and proves nothing.


def _after_its_own_lines(statement: Statement, balance: Balance, movements: RunningTotal) -> Point:
    so_far = total(line.amount for line in statement.lines if line.day == balance.day)
    return Point(statement, balance, movements.through(balance.day - DAY) + so_far, balance.day, is_running=True)


def _holds_the_start_of_its_last_day(statement: Statement) -> bool:
    assert statement.closing
    last = statement.closing.day
    is_whole = len(_proved_lines(statement)) == len(statement.lines)
    return is_whole and _first_day(statement) < last and all(line.day <= last for line in statement.lines)


def _in_order(statements: list[Statement]) -> Iterator[Statement]:
    """By first day, the longest first. Of several on one day, the one that starts where the last one ended."""
    by_first_day: dict[date, list[Statement]] = {}
    for statement in sorted(statements, key=_first_day):
        by_first_day.setdefault(_first_day(statement), []).append(statement)
    reached = None
    for waiting in by_first_day.values():
        while waiting:
            ends = {statement.closing.amount for statement in waiting if statement.closing and statement.lines}
            ranks = [_rank(statement, reached, ends) for statement in waiting]
            statement = waiting.pop(ranks.index(max(ranks)))
            reached = statement.closing.amount if statement.closing else None
            yield statement


def _rank(statement: Statement, reached: Decimal | None, ends: set[Decimal]) -> tuple[bool, bool, int]:
    assert statement.opening
    return statement.opening.amount == reached, statement.opening.amount not in ends, len(statement.lines)


def _first_day(statement: Statement) -> date:
    """Banks date an opening balance either on the statement's first day, or on the last day of the one before."""
    assert statement.opening
    is_a_week_or_more = statement.closing and statement.closing.day >= statement.opening.day + 6 * DAY
    if statement.opening.day.day == 1 and is_a_week_or_more:
        return statement.opening.day  # Nobody starts a month's statement on the 2nd.
    days = [statement.opening.day + DAY, *(line.day for line in statement.lines), *(statement.covers or ())]
    return max(statement.opening.day, min([*days, statement.closing.day] if statement.closing else days))


def _closes_with_a_line(statement: Statement) -> bool:
    stating = [line for line in statement.lines if line.balance is not None]
    return bool(stating and statement.closing and statement.closing.line == stating[-1].line)


def _proved_lines(statement: Statement) -> Sequence[StatementLine]:
    """All of them, but for any that follow the last balance."""
    count = len(statement.lines)
    if _closes_with_a_line(statement) or not statement.closing:
        while count and statement.lines[count - 1].balance is None:
            count -= 1
    return statement.lines[:count]


def _last_of_each_day(points: list[Point]) -> list[Point]:
    following = [*points[1:], None]
    return [
        point
        for point, later in zip(points, following, strict=True)
        if not (point.is_running and later and later.day == point.day)
    ]
