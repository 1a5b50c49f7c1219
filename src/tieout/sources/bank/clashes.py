"""Files that cover the same days of one account must show the same lines for them."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from itertools import combinations

from tieout.doubts import Stake, doubt
from tieout.errors import Location, Problem
from tieout.money import figure
from tieout.outputs.model import counted
from tieout.settings import setting_advice, source_section
from tieout.sources.bank.accounts import UNNAMED
from tieout.sources.bank.statements import BookedLine
from tieout.sources.bank.transactions import Run, Transaction
from tieout.sources.intake import Intake

_DAY = timedelta(days=1)


class _Download:
    """The transactions that one run of statements shows."""

    def __init__(self, run: Run, transaction_of: Mapping[BookedLine, Transaction]) -> None:
        self.statement, self.file = run[0], run[0].file
        self.lines = {transaction_of[line]: line for statement in run for line in statement.lines}
        self.adds_up = all(statement.adds_up for statement in run)
        days = [line.day for line in self.lines.values()]
        days += [day for statement in run for day in statement.covers or ()]
        self.first_day, self.last_day = min(days, default=date.max), max(days, default=date.min)

    def missing_from(self, other: "_Download") -> list[BookedLine]:
        """Its lines that the other should have too. A download may start and end in the middle of a day."""
        first, last = other.first_day + _DAY, other.last_day - _DAY
        unshared = (line for transaction, line in self.lines.items() if transaction not in other.lines)
        return [line for line in unshared if first <= line.day <= last]

    def place(self, line: BookedLine) -> Location:
        return Location(self.file, line.line)

    def stake_of(self, line: BookedLine) -> Stake:
        return Stake(line.day, line.day, abs(line.amount), self.statement.currency, str(self.place(line)))

    def describe(self, line: BookedLine) -> str:
        return f"the line of {figure(line.amount)} {self.statement.currency} on {line.day}"


def check_overlaps(runs: Sequence[Run], transaction_of: Mapping[BookedLine, Transaction], intake: Intake) -> None:
    downloads = [download for run in runs if (download := _Download(run, transaction_of)).first_day < date.max]
    for one, other in combinations(downloads, 2):
        # The Balance proof names the line at which a statement does not add up.
        if one.first_day <= other.last_day and other.first_day <= one.last_day and one.adds_up and other.adds_up:
            _compare(one, other, intake)
            if one.statement.form == other.statement.form:
                _compare_words(one, other, intake)


def _compare(one: _Download, other: _Download, intake: Intake) -> None:
    only_one, only_other = one.missing_from(other), other.missing_from(one)
    shared = len(one.lines.keys() & other.lines.keys())
    is_unnamed = one.statement.account == UNNAMED and not other.statement.is_named_by_settings
    advice = setting_advice(source_section(other.file), "account", "a name of its own")
    if is_unnamed and only_one and only_other and shared < min(len(only_one), len(only_other)):
        found = f"this and {one.file} have different lines for the same days, so they look like two accounts"
        intake.problems.add([Problem.at(other.place(only_other[0]), found, advice)])
    elif only_one and only_other:
        found = (
            f"{other.describe(only_other[0])} is not in {one.file}, which covers that day and has "
            f"{one.describe(only_one[0])} ({one.place(only_one[0])}) that this file lacks"
        )
        intake.problems.add(
            [Problem.at(other.place(only_other[0]), found, "Keep only the later download of those days.")]
        )
    elif extra := only_one or only_other:
        having, lacking = (one, other) if only_one else (other, one)
        line, more = extra[0], len(extra) - 1
        found = f"{lacking.file} covers the day but lacks {having.describe(line)} ({having.place(line)})"
        found += f", and {counted(more, 'more line')}" if more else ""
        remedy = "Download those days again, unfiltered, in place of both."
        remedy += f" If the files are of two accounts, say so. {advice}" if is_unnamed else ""
        code = "bank_line_missing_unnamed" if is_unnamed else "bank_line_missing"
        money = {"amount": figure(line.amount), "currency": having.statement.currency, "day": str(line.day)}
        files = {"lacking": lacking.file, "at": str(having.place(line)), "file": other.file}
        raised = doubt(code, f"{found}. The lines of both files are counted. {remedy}", **money, **files, more=more)
        intake.warn(raised.about(map(having.stake_of, extra)))


def _compare_words(one: _Download, other: _Download, intake: Intake) -> None:
    """One download may cut a line's text short. Other words may name another payer."""
    for transaction, line in one.lines.items():
        twin = other.lines.get(transaction)
        if twin and line.words not in twin.words and twin.words not in line.words:
            text = (
                f"{one.place(line)} and {other.place(twin)} give {one.describe(line)} other words. It counts once, "
                "with the longer. Remove the file that was edited."
            )
            raised = doubt("bank_line_reworded", text, account=one.statement.account, line=transaction.id)
            intake.warn(raised.about([one.stake_of(line)]))
