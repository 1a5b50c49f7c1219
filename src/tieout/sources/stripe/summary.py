"""The summary of Stripe's Balance report: two stated balances, and the totals of the report's other two files."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from tieout.errors import Location, Problem, shown
from tieout.model.period import DAY, Span
from tieout.model.statements import Balance, StatedTotal, Statement
from tieout.reading.headers import Header
from tieout.reading.schema import Column
from tieout.sources.exports.layout import FirstRows, Layout, cells_of
from tieout.sources.intake import Intake
from tieout.sources.stated_balances import state_balance

_START, _END = "starting_balance", "ending_balance"
_TOTALS = {  # The file that each is the total of, and whether it is of the payouts.
    "activity": ("the Balance report's itemized activity", False),
    "payouts": ("the Balance report's itemized payouts", True),
}


def _has_a_balance(header: Header, rows: FirstRows) -> bool:
    categories = {cell.lower() for cell in cells_of("category", header, rows)}
    return not categories.isdisjoint({_START, _END}) if categories else header.is_complete


SUMMARY = Layout(
    "Stripe balance summary",
    (
        Column("category", "status", filled=True),
        Column("description", "text"),
        Column("net_amount", "amount", filled=True),
        Column("currency", "currency", filled=True),
    ),
    id=None,
    amount="net_amount",
    has_its_marks=_has_a_balance,
)


class _Row(NamedTuple):
    line: int
    description: str | None
    amount: Decimal


class Summary(NamedTuple):
    """Of one currency. Its balances have the days that their descriptions give."""

    file: str
    currency: str
    start: Balance
    end: Balance
    totals: dict[str, _Row]


def read_summaries(intake: Intake) -> list[Summary]:
    """A file may hold several currencies, and several months one under another."""
    intake.leave(SUMMARY.table, reason="'stated balances and totals, which move no money'")
    by_summary: dict[tuple[str, str, int], dict[str, _Row]] = defaultdict(dict)
    seen = Counter[tuple[str, str, str]]()
    query = f"select file, currency, category, line, description, net_amount from {SUMMARY.table} order by row_order"
    for file, currency, category, *cells in intake.engine.rows(query):
        seen[file, currency, category] += 1
        by_summary[file, currency, seen[file, currency, category]][category] = _Row(*cells)
    summaries = []
    for (file, currency, _), rows in by_summary.items():
        totals = {name: rows[name] for name in _TOTALS if name in rows}
        if not (totals or _START in rows or _END in rows):
            continue  # Only parts.
        start, end = (_balance(category, rows, file, currency, intake) for category in (_START, _END))
        if start and end and start.day > end.day:
            found = f"the summary ends on {end.day}, before it starts on {start.day}"
            intake.problems.add([Problem.at(Location(file, end.line), found, "Download it again, unedited.")])
        elif start and end:
            summaries.append(Summary(file, currency, start, end, totals))
    return summaries


def days_of(summary: Summary, summaries: Sequence[Summary]) -> Span:
    """The dashboard ends a report on its last day, and the API ends whole months on the first of the next.

    Where the summary that follows is there, it shows which this is. No sum of rows has a say, since rows that are
    missing from one day could be made good by those of another.
    """
    start, end = summary.start.day, summary.end.day
    starts = {other.start.day: other.start.amount for other in summaries if other.currency == summary.currency}
    if start == end:
        has_its_end = True
    elif end in starts:  # That is the balance before the day's rows.
        has_its_end = starts[end] != summary.end.amount
    else:
        has_its_end = starts.get(end + DAY) == summary.end.amount or not start.day == end.day == 1
    return Span(start, end if has_its_end else end - DAY)


def state_balances_and_totals(summary: Summary, days: Span, intake: Intake) -> None:
    for balance in summary.start._replace(day=days.first - DAY), summary.end._replace(day=days.last):
        state_balance(Statement(intake.account, summary.currency, summary.file, None, balance), intake)
    for category, row in summary.totals.items():
        export, is_of_payouts = _TOTALS[category]
        remedy = f"Download {export} for {days}, unfiltered and in the time zone of the summary. "
        remedy += "If you have a file of those days, put the new one in its place."
        if days.last != summary.end.day:
            remedy += f" If the summary includes {summary.end.day}, download it again up to {days.last}."
        place = summary.file, row.line
        intake.totals.append(
            StatedTotal(intake.account, summary.currency, days, is_of_payouts, row.amount, remedy, *place)
        )


def _balance(category: str, rows: dict[str, _Row], file: str, currency: str, intake: Intake) -> Balance | None:
    if row := rows.get(category):
        with suppress(ValueError):
            (written,) = re.findall("[12][0-9]{3}-[0-9]{2}-[0-9]{2}", row.description or "")
            return Balance(row.amount, date.fromisoformat(written), row.line)
        line, found = row.line, f"{shown(row.description)} does not give the balance's day, as in (2026-09-30)"
    else:
        line, found = max(row.line for row in rows.values()), f"the summary has no {category} in {currency}"
    intake.problems.add(
        [Problem.at(Location(file, line), found, "Download it again from the Balance report, unedited.")]
    )
    return None
