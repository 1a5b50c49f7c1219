"""The transactions of one account and currency, each once, however many statements have a line for it.

Formats share no id and no wording, so a transaction is known by its day and its amount. Of several such, the balance
before them tells which a statement starts with, and their words tell the rest.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from itertools import groupby
from typing import NamedTuple

from tieout.sources.bank.statements import BankStatement, BookedLine


@dataclass(eq=False)
class Transaction:
    lines: list[BookedLine] = field(default_factory=list)  # One from each statement that shows it.
    layouts: set[str] = field(default_factory=set)  # Those of these statements.
    id: str = ""

    @property
    def amount(self) -> Decimal:
        return self.lines[0].amount

    @property
    def fullest(self) -> BookedLine:
        """The line that says most. It is the one that counts."""
        if len(self.lines) == 1:
            return self.lines[0]
        return max(self.lines, key=lambda line: (len(line.parts), bool(line.party), len(line.words)))

    def payments(self) -> list[tuple[str, BookedLine]]:
        """Its rows of cash with their ids: itself, or the payments of its batch."""
        line = self.fullest
        return [(f"{self.id}/{number}", part) for number, part in enumerate(line.parts, 1)] or [(self.id, line)]


Run = list[BankStatement]
"""Statements of one file, each of which opens where the one before it closed. No transaction is in two of them."""


class _DayPart(NamedTuple):
    """The lines that a run has for one day, which may be only some of that day's."""

    lines: list[BookedLine]
    layout: str
    start: Decimal | None  # The balance before them.
    starts_the_day: bool

    def balances(self) -> Iterator[Decimal]:
        """The balance after each line."""
        if (balance := self.start) is not None:
            for line in self.lines:
                balance += line.amount
                yield balance


def runs_of(statements: Sequence[BankStatement]) -> list[Run]:
    _redate_openings(statements)
    runs: list[Run] = []
    for statement in statements:
        if runs and _continues(runs[-1], statement):
            runs[-1].append(statement)
        else:
            runs.append([statement])
    return runs


def find_transactions(runs: Sequence[Run]) -> dict[BookedLine, Transaction]:
    """The transaction of each line."""
    by_day: dict[date, list[_DayPart]] = defaultdict(list)
    for run in runs:
        for day, part in _day_parts(run):
            by_day[day].append(part)
    transaction_of: dict[BookedLine, Transaction] = {}
    for parts in by_day.values():
        transactions = _transactions_of_a_day(parts)
        transaction_of |= {line: transaction for transaction in transactions for line in transaction.lines}
    return transaction_of


def _continues(run: Run, statement: BankStatement) -> bool:
    last, opening = run[-1], statement.opening
    if not (last.file == statement.file and last.closing and opening and last.closing.amount == opening.amount):
        return False
    # A second download that was joined to the first starts earlier, and has some of its lines again.
    return opening.day >= last.closing.day or not _shares_a_line(statement, run)


def _shares_a_line(statement: BankStatement, others: Sequence[BankStatement]) -> bool:
    own = {(line.day, *balances) for line, *balances in statement.steps()}
    return any((line.day, *balances) in own for other in others for line, *balances in other.steps())


def _redate_openings(statements: Sequence[BankStatement]) -> None:
    """Some banks date an opening balance before the closing one that it repeats. It is then of that later day."""
    closings: dict[Decimal, list[tuple[date, date]]] = defaultdict(list)  # The last line's day, and the balance's.
    for statement in statements:
        if statement.closing and statement.lines:
            closings[statement.closing.amount].append((max(statement.days), statement.closing.day))
    for statement in statements:
        if (opening := statement.opening) and statement.closing:
            first = min(statement.days) if statement.lines else statement.closing.day
            days = [closed for moved, closed in closings[opening.amount] if opening.day < moved <= closed < first]
            statement.opening = opening._replace(day=max(days, default=opening.day))


def _day_parts(run: Run) -> Iterator[tuple[date, _DayPart]]:
    lines = sorted((line for statement in run for line in statement.lines), key=lambda line: line.day)
    balance = run[0].opening.amount if run[0].opening else None
    for day, its_lines in groupby(lines, key=lambda line: line.day):
        part = _DayPart(list(its_lines), run[0].layout, balance, starts_the_day=day > lines[0].day)
        yield day, part
        balance = [None, *part.balances()][-1]


def _transactions_of_a_day(parts: list[_DayPart]) -> list[Transaction]:
    found: list[Transaction] = []
    # For each balance: a series of transactions, and how many of them lead to it.
    places: dict[Decimal | None, tuple[list[Transaction], int]] = {}
    for part in _in_order(parts):
        series, count = ([], 0) if part.starts_the_day else places.get(part.start, ([], 0))
        earlier = series[:count]
        passed = set(earlier)
        own = _match(part, [known for known in found if known not in passed], is_placed=part.start in places)
        found += [transaction for transaction in own if len(transaction.lines) == 1]
        if part.start is not None:
            series = earlier + own
            for position, balance in enumerate([part.start, *part.balances()], count):
                places.setdefault(balance, (series, position))
    return found


def _in_order(parts: list[_DayPart]) -> Iterator[_DayPart]:
    """The parts, each after any that leads to its first balance, and those without balances last."""
    waiting = sorted(parts, key=lambda part: (part.start is None, not part.starts_the_day, -len(part.lines)))
    reached_by_waiting = Counter(balance for part in waiting for balance in set(part.balances()) - {part.start})
    reached: set[Decimal] = set()
    while waiting:
        is_ready = (
            part.start is not None
            and (part.starts_the_day or part.start in reached or not reached_by_waiting[part.start])
            for part in waiting
        )
        following = waiting.pop(next((position for position, ready in enumerate(is_ready) if ready), 0))
        reached.update(following.balances())
        yield following


def _match(part: _DayPart, known: list[Transaction], *, is_placed: bool) -> list[Transaction]:
    """Give each line a transaction: a known one with its words, or one whose words need not agree, or a new one."""
    by_words: dict[tuple[Decimal, str, str], list[Transaction]] = defaultdict(list)
    by_amount: dict[Decimal, list[Transaction]] = defaultdict(list)
    for transaction in reversed(known):
        for content in set(map(_content, transaction.lines)):
            by_words[content].append(transaction)
        if is_placed or part.layout not in transaction.layouts:
            by_amount[transaction.amount].append(transaction)
    taken: set[Transaction] = set()

    def take(candidates: list[Transaction]) -> Transaction | None:
        while candidates:
            if (candidate := candidates.pop()) not in taken:
                taken.add(candidate)
                return candidate
        return None

    with_same_words = [take(by_words[_content(line)]) if known else None for line in part.lines]
    matched = []
    for line, same in zip(part.lines, with_same_words, strict=True):
        transaction = same or take(by_amount[line.amount]) or Transaction()
        transaction.lines.append(line)
        transaction.layouts.add(part.layout)
        matched.append(transaction)
    return matched


def _content(line: BookedLine) -> tuple[Decimal, str, str]:
    return line.amount, line.words, line.bank_id
