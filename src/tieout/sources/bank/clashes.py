"""Files that cover the same days of one account must show the same lines for them."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from itertools import combinations

from tieout.errors import Problem
from tieout.money import figure
from tieout.reports.model import counted
from tieout.settings import setting_advice, source_section
from tieout.sources.bank.accounts import UNNAMED
from tieout.sources.bank.lines import Line, Run, Showing
from tieout.sources.bank.printed import Entry
from tieout.sources.intake import Intake

_DAY = timedelta(days=1)


class _Shown:
    def __init__(self, run: Run, line_of: Mapping[Entry, Line]) -> None:
        self.statement, self.file = run[0], run[0].file
        self.lines = {line_of[entry]: Showing(each, entry) for each in run for entry in each.entries}
        self.adds_up = all(each.adds_up for each in run)
        days = [showing.entry.day for showing in self.lines.values()]
        self.first_day, self.last_day = min(days, default=date.max), max(days, default=date.min)

    def lacks(self, other: "_Shown") -> list[Showing]:
        """The other's lines that this should have too. A download may start and end in the middle of a day."""
        first, last = self.first_day + _DAY, self.last_day - _DAY
        return [
            each for line, each in other.lines.items() if first <= each.entry.day <= last and line not in self.lines
        ]


def check_overlaps(runs: Sequence[Run], line_of: Mapping[Entry, Line], intake: Intake) -> None:
    shown = [each for run in runs if (each := _Shown(run, line_of)).lines]
    for one, other in combinations(shown, 2):
        # The Balance proof names the line at which a statement does not add up.
        if one.first_day <= other.last_day and other.first_day <= one.last_day and one.adds_up and other.adds_up:
            _compare(one, other, intake)


def _compare(one: _Shown, other: _Shown, intake: Intake) -> None:
    only_one, only_other = other.lacks(one), one.lacks(other)
    shared = len(one.lines.keys() & other.lines.keys())
    is_unnamed = one.statement.account == UNNAMED and not other.statement.is_named_by_settings
    advice = setting_advice(source_section(other.file), "account", "a name of its own")
    if is_unnamed and only_one and only_other and shared < min(len(only_one), len(only_other)):
        found = f"this and {one.file} have different lines for the same days, so they look like two accounts"
        intake.problems.add([Problem(_place(only_other[0]), found, advice)])
    elif only_one and only_other:
        found = (
            f"{_described(only_other[0])} is not in {one.file}, which covers that day and has "
            f"{_described(only_one[0])} ({_place(only_one[0])}) that this file lacks"
        )
        intake.problems.add([Problem(_place(only_other[0]), found, "Keep only the later download of those days.")])
    elif extra := only_one or only_other:
        lacking = other.file if only_one else one.file
        more = f", and {counted(len(extra) - 1, 'more line')}" if len(extra) > 1 else ""
        remedy = f"If the files are of two accounts, say so. {advice}" if is_unnamed else "Check which file is right."
        intake.warn(
            f"{lacking} covers the day but lacks {_described(extra[0])} ({_place(extra[0])}){more}. "
            f"The lines of both files are counted. {remedy}"
        )


def _place(showing: Showing) -> str:
    return f"{showing.statement.file}:{showing.entry.line}"


def _described(showing: Showing) -> str:
    return f"the line of {figure(showing.entry.amount)} {showing.statement.currency} on {showing.entry.day}"
