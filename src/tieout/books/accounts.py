"""Each bank account and processor, in each currency: its stated balances, set among its entries."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from decimal import Decimal
from itertools import pairwise, permutations
from typing import NamedTuple

from tieout.books.all_sources import AllSources
from tieout.books.stated_points import DayTotal, Point, RunningTotal, chain, lines_across, own_points
from tieout.model.period import DAY, Period, Span, day_before
from tieout.model.proofs import Outcome
from tieout.model.statements import Balance, StatedTotal, Statement, StatementLine
from tieout.money import ZERO, total
from tieout.settings import FILE_NAME


class DayOfCash(NamedTuple):
    rows: int
    money_in: Decimal
    money_out: Decimal
    net_of_payouts: Decimal = ZERO


class WrongTotal(NamedTuple):
    """A total that a processor stated, and what its rows come to."""

    stated: StatedTotal
    ours: Decimal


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


class StrayLine(NamedTuple):
    """A line whose date is on one side of the period's edge, and whose place among the balances is on the other."""

    line: StatementLine
    file: str
    edge: date  # The last day before the edge.


class CashAccount:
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
        life: Period,
        totals: Sequence[StatedTotal] = (),
    ) -> None:
        """`statements` are those of all its currencies. `life` is from when it was opened to when it was closed."""
        self.name, self.currency, self.is_bank, self._period, self._life = name, currency, is_bank, period, life
        by_day = {day: DayTotal(cash.rows, cash.money_in - cash.money_out) for day, cash in days.items()}
        own = [statement for statement in statements if statement.currency == currency]
        self.movements, self.shown_days = RunningTotal(by_day), _shown_days(own, statements)
        self.late_balances = _late_balances(own, self.shown_days)
        chained = [statement for statement in own if statement not in self.late_balances]
        self.points, self._loose_days, repeated = chain([*chained, *_nil_balances(name, currency, life)], by_day)
        self.all_breaks = _find_breaks(own, self.points, repeated)
        self.breaks = [fault for fault in self.all_breaks if period.meets(fault.days)]
        self.has_totals, self.wrong_totals = bool(totals), _wrong_totals(totals, days, self.all_breaks, period)
        self.stray_lines = _stray_lines(own, period)
        self.files = {statement.file for statement in own if statement.opening or statement.lines}
        self.files |= {stated.file for stated in totals}
        self.other_currencies: Sequence[CashAccount] = ()  # Those whose files would show this one's rows too.
        self._days_in_period = [day for day in days if period.holds(day)]
        self.money_in = total(days[day].money_in for day in self._days_in_period)
        self.money_out = total(days[day].money_out for day in self._days_in_period)

    @property
    def is_dormant(self) -> bool:
        """Whether it is known to have held nothing in the period, and no file of its own speaks of those days."""
        if self._days_in_period or self.breaks or self.wrong_totals or any(map(self._period.meets, self.shown_days)):
            return False
        if not self.points:  # A currency that the account took up later.
            is_later = all(day > self._period.last_or_max for day in self.movements.days)
            return is_later and any(other._days_in_period or not other.uncovered for other in self.other_currencies)
        is_stated = any(point.balance.line and self._period.holds(point.day) for point in self.points)
        return not is_stated and self.opening == self.closing == 0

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
    def uncovered(self) -> list[Span]:
        """The days of the period that no stated balances enclose."""
        days, enclosed = self._days, self._enclosed
        if not enclosed or enclosed.first > days.last or enclosed.last < days.first:
            return [days]
        before = [Span(days.first, enclosed.first - DAY)] if days.first < enclosed.first else []
        return before + ([Span(enclosed.last + DAY, days.last)] if enclosed.last < days.last else [])

    @property
    def opening(self) -> Decimal | None:
        """Where statements part before the period and not in it, the period opens as its own balances have it."""
        stated, closing = self._stated_opening, self.closing
        if stated is None or closing is None or self.breaks or not self.all_breaks or not self._period.first:
            return stated
        return closing - self.money_in + self.money_out

    @property
    def _stated_opening(self) -> Decimal | None:
        first = self._days.first
        if not self._period.first and self.points and first == self.points[0].next_day:
            return self.points[0].origin
        opens_the_day = (point for point in self.points if point.is_opening and point.day == first)
        if point := next(opens_the_day, None):
            return point.origin + self.movements.through(first - DAY)
        return self._balance_after(day_before(first))

    @property
    def closing(self) -> Decimal | None:
        last = self._days.last
        if not self._period.last and self.points and all(day < self.points[-1].next_day for day in self._loose_days):
            return self.points[-1].origin + self.movements.through(date.max)
        return self._balance_after(last)

    @property
    def outcome(self) -> Outcome:
        if self.breaks or self.wrong_totals or self.stray_lines:
            return "differs"
        return "unproved" if self.uncovered or self.has_one_balance else "ties"

    @property
    def has_one_balance(self) -> bool:
        """Whether there is nothing to hold it against. The balance before a line is only the one after it, less it."""
        if not self.points or self._enclosed != self._between_balances:
            return False
        first, last = self.points[0], self.points[-1]
        return first is last or (last.is_running and first.at == last.at)

    def points_between_days(self, first: date, last: date) -> list[Point]:
        """The stated balances that each end one of those days."""
        return [
            point
            for point in self.points
            if first <= point.day_ended <= last and point.moved == self.movements.through(point.day_ended)
        ]

    @property
    def _days(self) -> Span:
        """The period, with an open end closed at the account's own first or last day.

        A statement's balances enclose its lines whatever their dates, so only other rows reach further.
        """
        first, last = self._period.first, self._period.last
        starts = [*self._loose_days[:1], *(point.next_day for point in self.points[:1])]
        ends = [*self._loose_days[-1:], *(point.day_ended for point in self.points[-1:])]
        first = first or min([*starts, last or date.max])
        return Span(first, last or max([*ends, first]))

    @property
    def _between_balances(self) -> Span:
        """From the first stated balance to the last. It is empty where they are one."""
        first, last = self.points[0], self.points[-1]
        is_followed = last.is_running and last.day in self._loose_days
        return Span(first.next_day, last.day_ended - DAY if is_followed else last.day_ended)

    @property
    def _enclosed(self) -> Span | None:
        """The days between its balances, and those around them on which it is known that nothing moved."""
        if not self.points:
            return None
        first, last = self._between_balances
        quiet = [span for other in self.other_currencies for span in other.covered_days]
        if self._life.first and first <= self._life.first and not self.points[0].balance.amount:
            quiet.append(Span(date.min, first))
        if self._life.last and last >= self._life.last and not self.points[-1].balance.amount:
            quiet.append(Span(last, date.max))
        earliest = max((day + DAY for day in self._loose_days if day < first), default=date.min)
        latest = min((day - DAY for day in self._loose_days if day > last), default=date.max)
        for span in sorted(quiet, key=lambda span: span.last, reverse=True):
            if (first - span.last).days <= 1:
                first = max(earliest, min(first, span.first))
        for span in sorted(quiet):
            if (span.first - last).days <= 1:
                last = min(latest, max(last, span.last))
        return Span(first, last)

    def _balance_after(self, day: date) -> Decimal | None:
        enclosed = self._enclosed
        if not enclosed or (enclosed.first - day).days > 1 or day > enclosed.last or self._lies_in_a_gap(day):
            return None
        point = next((point for point in reversed(self.points) if point.day <= day), self.points[0])
        return point.origin + self.movements.through(day)

    def _lies_in_a_gap(self, day: date) -> bool:
        """Whether the day ends where a statement has been lost."""
        gaps = [fault.days for fault in self.all_breaks if fault.later.is_opening]
        return any(gap.first <= day < gap.last for gap in gaps)


def read_accounts(sources: AllSources) -> list[CashAccount]:
    """Processors first, and then banks. `cash_by_day` must have been built."""
    engine, statements = sources.intake.engine, sources.intake.statements
    period, settings = sources.period, sources.space.settings.close
    days: dict[tuple[str, str], dict[date, DayOfCash]] = defaultdict(dict)
    processors = sources.intake.signed_processors.union(*sources.intake.accounts.values())
    columns = "account, currency, is_bank, account_day, row_count, money_in, money_out, net_of_payouts"
    query = f"select {columns} from {sources.runner.values['days_of_accounts']}"
    for name, currency, is_bank, day, *figures in engine.rows(query):
        days[name, currency][day] = DayOfCash(*figures)
        if not is_bank:
            processors.add(name)
    by_account = defaultdict(list)
    for statement in statements:
        by_account[statement.account].append(statement)
        days.setdefault((statement.account, statement.currency), {})
    accounts = []
    for (name, currency), its_days in days.items():
        life, is_bank = Period(settings.opened.get(name), settings.closed.get(name)), name not in processors
        totals = [stated for stated in sources.intake.totals if (stated.account, stated.currency) == (name, currency)]
        accounts.append(
            CashAccount(name, currency, its_days, by_account[name], period, is_bank=is_bank, life=life, totals=totals)
        )
    for account, other in permutations(accounts, 2):
        # A bank or a report that gives each currency a file of its own says nothing in one of them about the others.
        if account.name == other.name and (not (account.is_bank or other.has_totals) or account.files & other.files):
            account.other_currencies = [*account.other_currencies, other]
    return sorted(accounts, key=lambda account: (account.is_bank, account.name, account.currency))


def _nil_balances(name: str, currency: str, life: Period) -> Iterator[Statement]:
    """An account holds nothing before it is opened, or once it is closed. The files are held against that."""
    for day in filter(None, [life.first and max(life.first, date.min + 2 * DAY) - DAY, life.last]):
        yield Statement(name, currency, FILE_NAME, None, Balance(ZERO, min(day, date.max - DAY), 0))


def _wrong_totals(
    totals: Sequence[StatedTotal], days: Mapping[date, DayOfCash], breaks: Sequence[Break], period: Period
) -> list[WrongTotal]:
    """Those of the period. One that reaches into days of another, whose rows are not all here, shows nothing."""
    lacking = [Period(*fault.days) for fault in breaks if not period.meets(fault.days)]
    found: dict[tuple[Span, bool, Decimal], WrongTotal] = {}
    for stated in totals:
        if period.meets(stated.days) and not any(gap.meets(stated.days) for gap in lacking):
            its_days = [cash for day, cash in days.items() if stated.days.first <= day <= stated.days.last]
            paid_out = total(cash.net_of_payouts for cash in its_days)
            ours = (
                paid_out
                if stated.is_of_payouts
                else total(cash.money_in - cash.money_out for cash in its_days) - paid_out
            )
            if ours != stated.amount:
                found.setdefault((stated.days, stated.is_of_payouts, stated.amount), WrongTotal(stated, ours))
    return list(found.values())


def _late_balances(statements: Sequence[Statement], shown_days: Sequence[Span]) -> list[Statement]:
    """Those whose only balance is dated after their last day, where no file shows the days between.

    Such a balance cannot be held against an earlier one. The first of all has none, and can start the later days.
    """
    stated = [balance.day for statement in statements if (balance := statement.opening or statement.closing)]
    late = []
    for statement in statements:
        if statement.covers and statement.closing and not statement.opening and statement.closing.day > min(stated):
            reached = statement.covers[1]
            for span in sorted(shown_days):
                reached = max(reached, span.last) if (span.first - reached).days <= 1 else reached
            late += [statement] if reached < statement.closing.day else []
    return late


def _stray_lines(statements: Sequence[Statement], period: Period) -> list[StrayLine]:
    eve = period.first - DAY if period.first and period.first > date.min else None
    found = {
        (line.id, edge): StrayLine(line, statement.file, edge)
        for edge in filter(None, [eve, period.last])
        for statement in statements
        if statement.opening and not _breaks_among(own_points(statement))  # Otherwise its order is not known.
        for line in lines_across(statement, edge)
    }
    return list(found.values())


def _find_breaks(statements: Sequence[Statement], points: Sequence[Point], repeated: Sequence[Point]) -> list[Break]:
    """Each statement against its own lines, which names the very line, and then all of them against each other."""
    found = [fault for statement in statements if statement.opening for fault in _breaks_among(own_points(statement))]
    faulty = {id(fault.later.statement) for fault in found}
    found += [
        fault for fault in _breaks_among(points) if fault.later.is_opening or id(fault.later.statement) not in faulty
    ]
    origins = {point.origin for point in points}
    for point in repeated:
        if point.origin not in origins and id(point.statement) not in faulty:
            starts = own_points(point.statement)[0].day
            found.append(Break(next((known for known in reversed(points) if known.day < starts), points[0]), point))
    distinct = {(fault.later.day, fault.later.balance.amount, fault.ours): fault for fault in reversed(found)}
    return sorted(
        distinct.values(), key=lambda fault: (fault.later.day, fault.later.statement.file, fault.later.balance)
    )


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
