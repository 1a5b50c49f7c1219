"""Revenue by month, with the change from the month before and the customers who moved it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from tieout.books.revenue.build import Ledger
from tieout.engines.sql import literal, literals
from tieout.model.kinds import COUNTED
from tieout.money import ZERO, figure, total
from tieout.outputs.model import Cell, Detail, Notice, OpeningRow, Table
from tieout.reconciliation.outputs.dated_rows import DatedRows, NoDates

TITLE = "Revenue by month"

_MONTHS_BEFORE = 12  # How far before the period the table looks.
_MOST_EMPTY_MONTHS = 36  # A longer run of them, as a mistyped year makes, is one row.
_MOVERS = 10
_MONTHS_WITH_MOVERS, _ROWS_FOR_MOVERS = 36, 250_000  # Past either, only later months name who moved them.
_MONTH = "year(day) * 12 + month(day) - 1"
_LARGEST_CHANGE = "abs(later - earlier) desc, customer_key"
_MOVED = f"""
with by_month as (
    select customer_key, {_MONTH} as month_number, sum(value) as net
    from {{rows}}
    where disposition = '{COUNTED}' and kind in {{kinds}} and day between {{first_day}} and {{last_day}}
    group by all
),
changes as (
    select customer_key, month_number, sum(earlier) as earlier, sum(later) as later
    from (
        select customer_key, month_number, 0 as earlier, net as later from by_month
        union all
        select customer_key, month_number + 1, net, 0 from by_month
    ) as both_sides
    where month_number in {{months}}
    group by all
    having sum(earlier) <> sum(later)
),
largest as (
    select * from changes
    qualify row_number() over (partition by month_number order by {_LARGEST_CHANGE}) <= {_MOVERS}
)
select month_number, canonical_customer_id, name, earlier, later
from {{customers}} inner join largest using (customer_key)
order by month_number, {_LARGEST_CHANGE}
"""


@dataclass
class _Month:
    """A month's figures. One is None if a row of it has no rate, which only a row outside the period may lack."""

    by_kind: dict[str, Decimal | None] = field(default_factory=dict)
    net: Decimal | None = ZERO
    row_count: int = 0


class _Mover(NamedTuple):
    id: str
    name: str | None
    earlier: Decimal
    later: Decimal

    @property
    def change(self) -> Decimal:
        return total([self.later, self.earlier.copy_negate()])


def months_section(
    ledger: Ledger, dated: DatedRows | NoDates, fees: Mapping[date, Decimal | None] | None = None
) -> Table | Notice:
    """Make the table of months. `fees`, by the first day of each month, makes a further column."""
    if isinstance(dated, NoDates):
        return Notice(TITLE, [f"No months are shown. {dated.reason}"])
    months = _read_months(ledger, dated)
    shown = _months_to_show(ledger, {*months, *map(_number, fees or ())})
    compared = [
        number
        for number in shown
        if number > min(months, default=number) and None not in (_net(months, number), _net(months, number - 1))
    ]
    moved = [number for number in compared if number in months or number - 1 in months]
    movers = _read_movers(ledger, dated, months, moved)
    rows = []
    for number, through in shown.items():
        month = months.get(number, _Month())
        net, earlier = month.net, _net(months, number - 1)
        cells: list[Cell] = [
            _label(ledger, number) if number == through else f"{_name(number)} to {_name(through)}",
            *(month.by_kind.get(kind.name, ZERO) for kind in ledger.totals),
            net,
        ]
        detail = None
        if number in compared and net is not None and earlier is not None:
            its_movers = movers.get(number, [])
            cells += [total([net, earlier.copy_negate()]), _who(its_movers)]
            detail = Detail(table=_movers_table(number, its_movers, earlier, net)) if its_movers else None
        else:
            cells += [None, None]
        if fees is not None:
            cells.insert(-1, fees.get(_first_day(number), ZERO))
        rows.append(OpeningRow(cells, detail))
    figures = ["Gross", "Refunds", "Chargebacks", "Net"]
    columns = ["Month", *figures, "Change", *([] if fees is None else ["Fees"]), "Moved most by"]
    note = _note(ledger, dated, [months.get(number, _Month()) for number in shown], is_short=len(movers) < len(moved))
    return Table(TITLE, columns, rows, note, bar=4, totalled=[*figures, "Fees"], on_phone=["Net", "Change"])


def _read_months(ledger: Ledger, dated: DatedRows) -> dict[int, _Month]:
    """Read each month's figures from the ledger's small totals, up to the period's end."""
    signs = {kind.name: kind.sign for kind in ledger.totals}
    query = f"""
        select {_MONTH}, kind, sum(shown_value), count(*) - count(shown_value), sum(row_count)
        from {dated.totals}
        where disposition = '{COUNTED}' and kind in {literals(signs)} and day <= {literal(ledger.period.last_or_max)}
        group by 1, 2
    """
    months: dict[int, _Month] = defaultdict(_Month)
    for number, kind, value, without_rate, row_count in ledger.engine.rows(query):
        month = months[number]
        month.by_kind[kind] = None if without_rate else value
        month.net = None if without_rate or month.net is None else total([month.net, signs[kind] * value])
        month.row_count += row_count
    return dict(months)


def _months_to_show(ledger: Ledger, with_money: set[int]) -> dict[int, int]:
    """Give the first and the last month of each row: every month, from the first with money to the period's end."""
    period = ledger.period
    ends = {_number(day) for day in (period.first, period.last) if day}
    marks = sorted(number for number in with_money | ends if number <= _number(period.last_or_max))
    earliest = _number(period.first) - _MONTHS_BEFORE if period.first else 0
    marks = sorted({max(number, earliest) for number in marks})
    rows = {number: number for number in marks}
    for earlier, later in pairwise(marks):
        if later - earlier - 1 > _MOST_EMPTY_MONTHS:
            rows |= {earlier + 1: earlier + 1, earlier + 2: later - 1}  # In the first, revenue fell to nothing.
        else:
            rows |= {number: number for number in range(earlier + 1, later)}
    return dict(sorted(rows.items()))


def _read_movers(
    ledger: Ledger, dated: DatedRows, months: Mapping[int, _Month], compared: Sequence[int]
) -> dict[int, list[_Mover]]:
    """Find the customers who moved the latest months, in one pass over the ledger."""
    movers: dict[int, list[_Mover]] = {}
    row_count = 0
    for number in reversed(compared[-_MONTHS_WITH_MOVERS:]):
        row_count += months.get(number, _Month()).row_count
        if movers and row_count > _ROWS_FOR_MOVERS:
            break
        movers[number] = []
    if movers:
        query = _MOVED.format(
            rows=dated.rows,
            customers=dated.customers,
            kinds=literals(kind.name for kind in ledger.totals),
            first_day=literal(_first_day(min(movers) - 1)),
            last_day=literal(ledger.period.last_or_max),
            months=literals(movers),
        )
        for number, *cells in ledger.engine.rows(query):
            movers[number].append(_Mover(*cells))
    return movers


def _who(movers: Sequence[_Mover]) -> str:
    return "; ".join(
        f"{mover.name or mover.id} ({'up' if mover.change > 0 else 'down'} {figure(mover.change.copy_abs())})"
        for mover in movers[:2]
    )


def _movers_table(number: int, movers: Sequence[_Mover], earlier: Decimal, later: Decimal) -> Table:
    rest = _Mover(
        "All others",
        None,
        total([earlier, *(mover.earlier.copy_negate() for mover in movers)]),
        total([later, *(mover.later.copy_negate() for mover in movers)]),
    )
    lines = [*movers, *([rest] if rest.earlier or rest.later else [])]
    whole = _Mover("Net revenue", None, earlier, later)
    columns = ["Customer", "Name", _name(number - 1), _name(number), "Change"]
    return Table("Who moved it", columns, [[*mover, mover.change] for mover in lines], footer=[*whole, whole.change])


def _note(ledger: Ledger, dated: DatedRows, shown: Sequence[_Month], *, is_short: bool) -> str:
    period, span = ledger.period, dated.span
    sentences = [f"The files have money from {span.first} to {span.last}, so a month at either end may be incomplete."]
    if period.first and span.first < period.first:
        sentences.append(f"Days before {period.first} are outside the period. They are {dated.earlier_days}.")
    if any(month.net is None for month in shown):
        sentences.append("A figure is blank where one of its rows has no exchange rate.")
    if is_short:
        sentences.append("Only the latest months name who moved them. For another, make it the period.")
    return " ".join(sentences)


def _label(ledger: Ledger, number: int) -> str:
    last = ledger.period.last
    is_cut_off = last and last < date.max and _number(last) == number == _number(date.fromordinal(last.toordinal() + 1))
    return f"{_name(number)}, to {last}" if is_cut_off else _name(number)


def _net(months: Mapping[int, _Month], number: int) -> Decimal | None:
    return months[number].net if number in months else ZERO


def _number(day: date) -> int:
    return day.year * 12 + day.month - 1


def _first_day(number: int) -> date:
    return date(number // 12, number % 12 + 1, 1)


def _name(number: int) -> str:
    return f"{number // 12:04}-{number % 12 + 1:02}"
