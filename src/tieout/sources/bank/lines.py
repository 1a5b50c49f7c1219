"""The lines of one account and currency, each once, however many statements show it.

Formats share no id and no wording, so a line is known by its day and its amount. Of several such lines, the balance
before them tells which a statement starts with, and their words tell the rest.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from itertools import groupby
from typing import NamedTuple

from tieout.money import trimmed
from tieout.sources.bank.printed import Entry, Printed

_LETTERS_IN_AN_ID = 8


class Showing(NamedTuple):
    statement: Printed
    entry: Entry


@dataclass(eq=False)
class Line:
    showings: list[Showing] = field(default_factory=list)
    id: str = ""

    @property
    def fullest(self) -> Showing:
        """The showing that says most. It is the one that counts."""
        if len(self.showings) == 1:
            return self.showings[0]
        return max(
            self.showings, key=lambda each: (len(each.entry.parts), bool(each.entry.party), len(each.entry.words))
        )

    def payments(self) -> list[tuple[str, Entry]]:
        """Its rows of cash with their ids: itself, or the payments of its batch."""
        entry = self.fullest.entry
        return [(f"{self.id}/{number}", part) for number, part in enumerate(entry.parts, 1)] or [(self.id, entry)]


Run = list[Printed]
"""Statements of one file, each of which opens where the one before it closed. No line is in two of them."""


class _Stretch(NamedTuple):
    """What a run shows of one day, which may be only a part of it."""

    showings: list[Showing]
    start: Decimal | None  # The balance before them.
    starts_the_day: bool

    def balances(self) -> Iterator[Decimal]:
        """After each line."""
        if (balance := self.start) is not None:
            for showing in self.showings:
                balance += showing.entry.amount
                yield balance


def runs_of(statements: Sequence[Printed]) -> list[Run]:
    runs: list[Run] = []
    for statement in statements:
        if runs and _continues(runs[-1], statement):
            runs[-1].append(statement)
        else:
            runs.append([statement])
    return runs


def find_lines(runs: Sequence[Run]) -> list[Line]:
    by_day: dict[date, list[_Stretch]] = defaultdict(list)
    for run in runs:
        for day, stretch in _stretches(run):
            by_day[day].append(stretch)
    return [line for day in sorted(by_day) for line in _named(_lines_of_a_day(by_day[day]))]


def _continues(run: Run, statement: Printed) -> bool:
    last, opening = run[-1], statement.opening
    if not (last.file == statement.file and last.closing and opening and last.closing.amount == opening.amount):
        return False
    # A second download that was joined to the first starts earlier, or is the same again.
    is_repeat = [(each.day, each.amount) for each in statement.entries] == [
        (each.day, each.amount) for each in last.entries
    ]
    return opening.day >= (last.closing if is_repeat else last.opening or last.closing).day


def _stretches(run: Run) -> Iterator[tuple[date, _Stretch]]:
    showings = sorted((Showing(each, entry) for each in run for entry in each.entries), key=lambda each: each.entry.day)
    balance = run[0].opening.amount if run[0].opening else None
    for day, group in groupby(showings, key=lambda each: each.entry.day):
        stretch = _Stretch(list(group), balance, starts_the_day=day > showings[0].entry.day)
        yield day, stretch
        balance = [None, *stretch.balances()][-1]


def _lines_of_a_day(stretches: list[_Stretch]) -> list[Line]:
    lines: list[Line] = []
    places: dict[
        Decimal | None, tuple[list[Line], int]
    ] = {}  # For each balance, the lines of which so many lead to it.
    for stretch in _in_order(stretches):
        path, count = ([], 0) if stretch.starts_the_day else places.get(stretch.start, ([], 0))
        earlier = path[:count]
        passed = set(earlier)
        own = _match(stretch, [line for line in lines if line not in passed], is_placed=stretch.start in places)
        lines += [line for line in own if len(line.showings) == 1]
        if stretch.start is not None:
            path = earlier + own
            for position, balance in enumerate([stretch.start, *stretch.balances()], count):
                places.setdefault(balance, (path, position))
    return lines


def _in_order(stretches: list[_Stretch]) -> Iterator[_Stretch]:
    """Each after any that leads to its first balance, and those without balances last."""
    waiting = sorted(stretches, key=lambda each: (each.start is None, not each.starts_the_day, -len(each.showings)))
    reached_by_waiting = Counter(balance for each in waiting for balance in set(each.balances()) - {each.start})
    reached: set[Decimal] = set()
    while waiting:
        is_ready = (
            each.start is not None
            and (each.starts_the_day or each.start in reached or not reached_by_waiting[each.start])
            for each in waiting
        )
        stretch = waiting.pop(next((position for position, ready in enumerate(is_ready) if ready), 0))
        reached.update(stretch.balances())
        yield stretch


def _match(stretch: _Stretch, known: list[Line], *, is_placed: bool) -> list[Line]:
    """The line of each showing: a known one with its words, or else one whose words need not agree, or a new one."""
    by_words: dict[tuple[Decimal, str, str], list[Line]] = defaultdict(list)
    by_amount: dict[Decimal, list[Line]] = defaultdict(list)
    form = stretch.showings[0].statement.form
    for line in reversed(known):
        for key in {_content(each.entry) for each in line.showings}:
            by_words[key].append(line)
        if is_placed or all(each.statement.form != form for each in line.showings):
            by_amount[line.showings[0].entry.amount].append(line)
    taken: set[Line] = set()

    def take(candidates: list[Line]) -> Line | None:
        while candidates:
            if (line := candidates.pop()) not in taken:
                taken.add(line)
                return line
        return None

    alike = [take(by_words[_content(each.entry)]) if known else None for each in stretch.showings]
    lines = []
    for showing, found in zip(stretch.showings, alike, strict=True):
        lines.append(found or take(by_amount[showing.entry.amount]) or Line())
        lines[-1].showings.append(showing)
    return lines


def _content(entry: Entry) -> tuple[Decimal, str, str]:
    return entry.amount, entry.words, entry.bank_id


def _named(lines: list[Line]) -> list[Line]:
    """Lines of one day and amount are told apart by how their words start, so that no order of rows can swap them."""
    by_amount: dict[Decimal, list[Line]] = defaultdict(list)
    for line in lines:
        by_amount[line.showings[0].entry.amount].append(line)
    for amount, alike in by_amount.items():
        statement, entry = alike[0].showings[0]
        words = {line: line.fullest.entry.words if len(alike) > 1 else "" for line in alike}
        starts = {line: words[line][:_LETTERS_IN_AN_ID] for line in alike}
        differ, counts = len(set(starts.values())) > 1, Counter[str]()
        for line in sorted(alike, key=words.__getitem__):
            name = f"{entry.day}_{statement.currency}_{trimmed(amount, 2):f}" + (f"_{starts[line]}" if differ else "")
            counts[name] += 1
            line.id = name if counts[name] == 1 else f"{name}~{counts[name]}"
    return lines
