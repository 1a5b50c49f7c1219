"""Files that cover the same days of one account must show the same lines for them."""

from collections.abc import Mapping, Sequence
from datetime import date
from itertools import combinations

from tieout.doubts import Stake, doubt
from tieout.errors import Location, Problem
from tieout.money import figure
from tieout.outputs.model import counted
from tieout.settings import setting_advice, source_section
from tieout.sources.bank.statements import UNNAMED, BookedLine
from tieout.sources.bank.transactions import Run, Transaction
from tieout.sources.intake import Intake


class _Download:
    """The transactions that one run of statements shows."""

    def __init__(self, run: Run, transaction_of: Mapping[BookedLine, Transaction]) -> None:
        self.statement, self.file = run[0], run[0].file
        self.lines = {transaction_of[line]: line for statement in run for line in statement.lines}
        self.balances = {after for statement in run for _, _, after in statement.steps()}
        days = [line.day for line in self.lines.values()]
        days += [day for statement in run for day in statement.covers or ()]
        self.first_day, self.last_day = min(days, default=date.max), max(days, default=date.min)

    def not_in(self, other: "_Download") -> list[BookedLine]:
        """Its lines that the other lacks, though that has their days."""
        unshared = (line for transaction, line in self.lines.items() if transaction not in other.lines)
        return [line for line in unshared if other.first_day <= line.day <= other.last_day]

    def has_all_of(self, day: date) -> bool:
        """A download may start and end in the middle of a day."""
        return self.first_day < day < self.last_day

    def follows_on(self, other: "_Download") -> bool:
        return bool(self.statement.opening and self.statement.opening.amount in other.balances)

    def place(self, line: BookedLine) -> Location:
        return Location(self.file, line.line)

    def stake_of(self, line: BookedLine) -> Stake:
        return Stake(line.day, line.day, abs(line.amount), self.statement.currency, str(self.place(line)))

    def describe(self, line: BookedLine) -> str:
        return f"the line of {figure(line.amount)} {self.statement.currency} on {line.day}"


def check_overlaps(runs: Sequence[Run], transaction_of: Mapping[BookedLine, Transaction], intake: Intake) -> None:
    # The Balance proof names the line at which a statement does not add up.
    downloads = [_Download(run, transaction_of) for run in runs if all(statement.adds_up for statement in run)]
    for one, other in combinations(downloads, 2):
        if max(one.first_day, other.first_day) > min(one.last_day, other.last_day):
            continue
        if not _are_shown_to_be_one(one, other) and (question := _ask_for_account(one, other)):
            intake.problems.add([question])
            return
        _compare(one, other, intake)
        if one.statement.layout == other.statement.layout:
            _compare_words(one, other, intake)


def _are_shown_to_be_one(one: _Download, other: _Download) -> bool:
    """Whether it is known that they are of one account, whatever their lines."""
    names = {one.statement.own_name, other.statement.own_name}
    is_named = "" not in names or UNNAMED in names
    return is_named or one.file == other.file or one.follows_on(other) or other.follows_on(one)


def _ask_for_account(one: _Download, other: _Download) -> Problem | None:
    """Ask unless they agree. On a file's first or last day, its lines need only be among the other's."""
    unnamed = other if not other.statement.own_name else one
    for having, lacking in (other, one), (one, other):
        days_with_more = {line.day for line in lacking.not_in(having)}
        for line in having.not_in(lacking):
            if lacking.has_all_of(line.day) or line.day in days_with_more:
                found = f"{having.describe(line)} is not in {lacking.file}, so the files look like two accounts"
                as_one = "account", unnamed.statement.account
                advice = setting_advice(source_section(unnamed.file), "account", "its own name", as_one)
                remedy = f"Name the account of {unnamed.file}, or say that they are one. {advice}"
                return Problem.at(having.place(line), found, remedy)
    return None


def _compare(one: _Download, other: _Download, intake: Intake) -> None:
    only_one = [line for line in one.not_in(other) if other.has_all_of(line.day)]
    only_other = [line for line in other.not_in(one) if one.has_all_of(line.day)]
    if only_one and only_other:
        found = (
            f"{other.describe(only_other[0])} is not in {one.file}, which covers that day and has "
            f"{one.describe(only_one[0])} ({one.place(only_one[0])}) that this file lacks"
        )
        remedy = "Keep only the later download of those days."
        intake.problems.add([Problem.at(other.place(only_other[0]), found, remedy)])
    elif extra := only_one or only_other:
        having, lacking = (one, other) if only_one else (other, one)
        line, more = extra[0], len(extra) - 1
        text = f"{lacking.file} covers the day but lacks {having.describe(line)} ({having.place(line)})"
        text += f", and {counted(more, 'more line')}" if more else ""
        text += ". The lines of both files are counted. Download those days again, unfiltered, in place of both."
        code = "bank_line_missing_unnamed" if one.statement.account == UNNAMED else "bank_line_missing"
        money = {"amount": figure(line.amount), "currency": having.statement.currency, "day": str(line.day)}
        files = {"lacking": lacking.file, "at": str(having.place(line)), "file": other.file}
        intake.warn(doubt(code, text, **money, **files, more=more).about(map(having.stake_of, extra)))


def _compare_words(one: _Download, other: _Download, intake: Intake) -> None:
    """One download may cut a line's text short. Other words may name another payer."""
    for transaction, line in one.lines.items():
        twin = other.lines.get(transaction)
        if twin and line.words not in twin.words and twin.words not in line.words:
            text = (
                f"{one.place(line)} and {other.place(twin)} give {one.describe(line)} different descriptions. It "
                "counts once, with the longer. Remove the file that was edited."
            )
            raised = doubt("bank_line_reworded", text, account=one.statement.account, line=transaction.id)
            intake.warn(raised.about([one.stake_of(line)]))
