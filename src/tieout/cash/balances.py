"""The Balance proof: in each account and currency, a stated balance plus the movements is the next stated balance."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, timedelta
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from tieout.cash.amounts import amount_in
from tieout.cash.proofs import Finding, Outcome, Proof, disagreement
from tieout.cash.stated_points import DAY, DayTotal, Point, RunningTotal, chain, own_points
from tieout.engines import Engine
from tieout.ledger.period import Period, Span
from tieout.money import ZERO, total
from tieout.reports.model import counted
from tieout.sources.statement import Statement

_LONG_WEEKEND = timedelta(days=4)


class DayOfCash(NamedTuple):
    rows: int
    money_in: Decimal
    money_out: Decimal


class Break(NamedTuple):
    """Two balances of which the later does not follow from the earlier."""

    earlier: Point
    later: Point

    @property
    def ours(self) -> Decimal:
        return self.earlier.origin + self.later.moved

    @property
    def days(self) -> Span:
        """Those on which the fault may lie."""
        return Span(min(self.earlier.next_day, self.later.day), self.later.day)


class Account:
    """One currency of one account, over all its dates, and as a period sees it."""

    def __init__(
        self,
        name: str,
        currency: str,
        days: Mapping[date, DayOfCash],
        statements: Sequence[Statement],
        period: Period,
        *,
        is_bank: bool,
    ) -> None:
        """`statements` are all of the account's, since one file shows every currency for the same days."""
        self.name, self.currency, self.is_bank, self._period = name, currency, is_bank, period
        by_day = {day: DayTotal(each.rows, each.money_in - each.money_out) for day, each in days.items()}
        own = [each for each in statements if each.currency == currency]
        self.movements = RunningTotal(by_day)
        self.points, self._loose_days = chain(own, by_day)
        self._all_breaks = _find_breaks(own, self.points)
        self.breaks = [each for each in self._all_breaks if period.meets(each.days)]
        self.shown_days = _shown_days(own, statements)
        self._days_in_period = [day for day in days if period.holds(day)]
        self.money_in = total(days[day].money_in for day in self._days_in_period)
        self.money_out = total(days[day].money_out for day in self._days_in_period)

    @property
    def is_seen(self) -> bool:
        """Whether any file speaks of the period."""
        return bool(self._days_in_period) or any(map(self._period.meets, self.covered_days))

    @property
    def is_dormant(self) -> bool:
        """No file speaks of the period, and nothing suggests that the account held money in it."""
        if self.is_seen or self.breaks:
            return False
        if nearest := self._last_point_through(self._period.last_or_max) or next(iter(self.points), None):
            return not nearest.balance.amount
        return all(day > self._period.last_or_max for day in self.movements.days)

    @property
    def covered_days(self) -> list[Span]:
        """Those for which every movement is known: what the files show, and what lies between balances that tie."""
        between = [
            Span(earlier.next_day, later.day)
            for earlier, later in pairwise(self.points)
            if earlier.origin == later.origin and earlier.next_day <= later.day
        ]
        return [*self.shown_days, *between]

    @property
    def opening(self) -> Decimal | None:
        first = self._period.first_or_min
        eve = max(first, date.min + DAY) - DAY
        later = next((point for point in self.points if point.day >= first), None)
        if later and self._period.holds(later.day) and self._starts_the_period(later):
            return later.origin + self.movements.through(eve)
        earlier = self._last_point_through(eve)
        is_known = earlier and self.is_seen and not self._lies_in_a_gap(eve)
        return earlier.origin + self.movements.through(eve) if earlier and is_known else None

    @property
    def closing(self) -> Decimal | None:
        last = self._period.last_or_max
        point = self._last_point_through(last)
        if not point or not self.is_seen or self._lies_in_a_gap(last):
            return None
        return point.origin + self.movements.through(last)

    @property
    def outcome(self) -> Outcome:
        return "differs" if self.breaks else "unproved" if self._why_unproved() else "ties"

    def proof(self) -> Proof:
        subject = f"{self.name} {self.currency}"
        if findings := list(self.findings()):
            more = f" They part in {counted(len(self.breaks) - 1, 'more place')}." if len(self.breaks) > 1 else ""
            return Proof("Balance", subject, self.outcome, findings[0].what + more, findings[0].action)
        last = max(span.last for span in self.covered_days)
        detail = f"The movements lead to {amount_in(self.closing or ZERO, self.currency)}"
        if self._period.last and last < self._period.last:
            action = f"If anything moved after {last}, add a later download."
            return Proof("Balance", subject, "ties", f"{detail}, as stated up to {last}.", action)
        return Proof("Balance", subject, "ties", f"{detail}, in step with each stated balance.")

    def findings(self) -> Iterator[Finding]:
        identity = self.name, self.currency, self._period
        for each in self.breaks:
            stated, at = each.later.balance.amount, each.later.at
            what = f"The balance of {self.name} parts from its rows at {at}. "
            what += f"{disagreement(stated, each.ours, self.currency)}."
            action = f"Download {each.days} again, unfiltered: a row is missing or was changed."
            if each.earlier.statement is not each.later.statement:
                what += f" The balance before it is at {each.earlier.at}."
                action = f"Add the {'statement' if self.is_bank else 'export'} that is missing from {each.days}."
            its_identity = *identity, each.later.day, stated
            yield Finding(
                "balance_differs", its_identity, what, action, stated - each.ours, self.currency, at, is_proof=True
            )
        if not self.breaks and (reason := self._why_unproved()):
            what = f"The balance of {self.name} in {self.currency} is unproved: {reason}."
            action = "Add statements with balances, from before the period to its end."
            if not (self.is_bank or self.shown_days):
                action = (
                    "State its balance at the end of the period and of the day before it starts, in a file with the "
                    "columns account,date,currency,balance."
                )
            moved = self.money_in - self.money_out
            yield Finding("balance_unproved", identity, what, action, moved, self.currency, is_proof=True)

    def _why_unproved(self) -> str:
        if not self.is_seen:
            return "no file covers the period"
        if not self.points:
            return "no file states it"
        first, last = self.points[0], self.points[-1]
        # A running balance's opening is its first balance less that line, so the two are one figure.
        is_one_figure = first is last or (last.is_running and first.at == last.at)
        if is_one_figure and (first.balance.amount or not first.is_opening):
            return f"only one balance is stated ({last.at})"
        loose = [day for day in self._loose_days if self._period.holds(day)]
        if loose and loose[0] <= first.balance.day and not (first.is_opening and loose[0] >= first.day):
            return f"rows from {loose[0]} come before the first stated balance ({first.at})"
        if loose and loose[-1] >= last.next_day:
            return f"rows up to {loose[-1]} come after the last stated balance ({last.at})"
        # A running balance ends with the last movement, however much later the file was made. A statement has its day.
        if self._period.last and not last.is_running and self._period.last - last.day > _LONG_WEEKEND:
            return f"the last stated balance is of {last.day} ({last.at}), well before the period ends"
        return ""

    def _starts_the_period(self, point: Point) -> bool:
        """Whether nothing of the period moved before this balance, though it is dated inside it."""
        if point.is_opening:
            return not any(self._period.first_or_min <= day < point.day for day in self._loose_days)
        return not point.is_running and all(day > point.day for day in self._days_in_period)

    def _last_point_through(self, day: date) -> Point | None:
        return next((point for point in reversed(self.points) if point.day <= day), None)

    def _lies_in_a_gap(self, day: date) -> bool:
        """Whether the day ends where a statement has been lost."""
        gaps = [each.days for each in self._all_breaks if each.later.is_opening]
        return any(gap.first <= day < gap.last for gap in gaps)


def read_accounts(engine: Engine, statements: Sequence[Statement], period: Period) -> list[Account]:
    """Processors first, and then banks. `cash_by_day` must have been built."""
    days: dict[tuple[str, str], dict[date, DayOfCash]] = defaultdict(dict)
    processors = set()
    query = "select account, currency, is_bank, account_day, row_count, money_in, money_out from cash_by_day"
    for name, currency, is_bank, day, *figures in engine.rows(query):
        days[name, currency][day] = DayOfCash(*figures)
        if not is_bank:
            processors.add(name)
    by_account = defaultdict(list)
    for statement in statements:
        by_account[statement.account].append(statement)
        days.setdefault((statement.account, statement.currency), {})
    accounts = [
        Account(name, currency, its_days, by_account[name], period, is_bank=name not in processors)
        for (name, currency), its_days in days.items()
    ]
    return sorted(accounts, key=lambda account: (account.is_bank, account.name, account.currency))


def _find_breaks(statements: Sequence[Statement], points: Sequence[Point]) -> list[Break]:
    """Each statement against its own lines, which names the very line, and then all of them against each other."""
    found = [fault for each in statements if each.opening for fault in _breaks_among(own_points(each))]
    faulty = {id(each.later.statement) for each in found}
    found += [each for each in _breaks_among(points) if each.later.is_opening or id(each.later.statement) not in faulty]
    distinct = {(each.later.day, each.later.balance.amount, each.ours): each for each in reversed(found)}
    return sorted(distinct.values(), key=lambda each: (each.later.day, each.later.statement.file, each.later.balance))


def _breaks_among(points: Sequence[Point]) -> list[Break]:
    return [Break(earlier, later) for earlier, later in pairwise(points) if earlier.origin != later.origin]


def _shown_days(own: Sequence[Statement], of_all_currencies: Sequence[Statement]) -> list[Span]:
    days_by_file: dict[str, list[date]] = defaultdict(list)
    for statement in of_all_currencies:
        if any(line.balance is not None for line in statement.lines):
            days_by_file[statement.file] += [statement.lines[0].day, statement.lines[-1].day]
    spans = []
    for statement in own:
        days = [*(statement.covers or ()), *days_by_file[statement.file]]
        if statement.opening:
            points = own_points(statement)
            days += [points[0].day, points[-1].day]
        if not (statement.opening and statement.closing):
            days += [line.day for line in statement.lines]
        if days:
            spans.append(Span(min(days), max(days)))
    return spans
