"""The figures and dates of a bank's table. Each kind is written one way in a file, and that way is never guessed."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from tieout.currencies import DECIMALS
from tieout.errors import InputError, shown
from tieout.reading.amounts import TYPED, Amount, read_amount, to_four_places
from tieout.reading.dates import best_orders, read_date
from tieout.reading.workbook import Number
from tieout.settings import setting_advice
from tieout.sources.bank.table_columns import Table
from tieout.sources.bank.table_words import IN

_SIDES = "CR|DR|DB|OD|[CDSH]"
_MARKED = re.compile(rf"(?:(CR|DR) ?)?(.*?)(?: ?(?<![A-Z])({_SIDES})\.?)?", re.IGNORECASE | re.DOTALL)


class Figure(NamedTuple):
    amount: Decimal  # As written, whatever its side.
    side: int  # 1 for CR after it, -1 for DR, and 0 for neither.
    symbol: str

    @property
    def signed(self) -> Decimal:
        return abs(self.amount) * self.side if self.side else self.amount


def is_figure(text: str) -> bool:
    return bool(_split(text)[0].readings)


def _split(text: str) -> tuple[Amount, int]:
    if isinstance(text, Number):
        return read_amount(TYPED + text), 0
    marked = _MARKED.fullmatch(text[:101])
    assert marked
    mark = (marked[1] or marked[3] or "").lower()
    return read_amount(marked[2]), (1 if mark in IN else -1) if mark else 0


class Figures:
    def __init__(self, table: Table, texts: Iterable[str], usual_currency: str) -> None:
        self._table = table
        texts = [text for text in texts if not isinstance(text, Number)]
        evidence = next(filter(None, (_split(text)[0].evidence for text in texts)), None)
        self._mark: str | None = table.settings.decimal or evidence
        is_bare = table.reading.separator == "," or table.reading.format == "parquet"
        if not self._mark and is_bare and not any("," in text for text in texts):
            self._mark = "."
        names_currency = table.columns.symbol or "currency" in table.columns.positions
        if not self._mark and not names_currency and DECIMALS.get(usual_currency) == 0:  # 10,000 yen are not 10.
            self._mark = "." if any("," in text for text in texts) else ","
        table.reading.decimal_mark = self._mark

    def read(self, text: str, line: int, role: str) -> Figure:
        amount, side = _split(text)
        if not amount.readings:
            raise self._fault(line, role, f"{shown(text)} is not an amount", "Write a number such as 1234.50.")
        if not self._mark and amount.is_ambiguous:
            both = " or ".join(f"{value.normalize():f}" for value in amount.readings.values())
            advice = setting_advice(self._table.section, "decimal", ".")
            raise self._fault(line, role, f"{shown(text)} could be {both}", f'{advice} or decimal = ","')
        value = amount.readings.get(self._mark or amount.evidence or ".")
        if value is None:
            found = f"{shown(text)} does not have the decimal mark {shown(self._mark)} of the other amounts"
            raise self._fault(line, role, found, "Write all amounts one way.")
        if (kept := to_four_places(value)) is None:
            found = f"{shown(text)} is 10^14 or more, or has more than four decimals"
            raise self._fault(line, role, found, "Check that this column holds amounts.")
        return Figure(kept, side, amount.symbol)

    def _fault(self, line: int, role: str, found: str, remedy: str) -> InputError:
        return InputError(self._table.problem(line, found, remedy, role))


def possible_orders(table: Table, spellings: Sequence[str]) -> list[str]:
    """The orders of day, month and year that a file's own dates leave open."""
    if table.settings.date_order:
        return [table.settings.date_order]
    readings = [read_date(spelling) for spelling in set(spellings)]
    orders = best_orders(readings)
    if "dmy" in orders and (table.columns.is_continental or all("." in spelling[:3] for spelling in spellings)):
        orders = [order for order in orders if order != "mdy"]
    if "ymd" in orders and len(orders) > 1:
        # With a year of two digits, 01/10/24 to 31/10/24 are one month, and not 2001 to 2031.
        years = {order: {reading[order].year for reading in readings if order in reading} for order in orders}
        fewest = min(map(len, years.values()))
        orders = [order for order in orders if len(years[order]) == fewest]
        if len(orders) > 1 and all("." in spelling[:3] for spelling in spellings):
            orders = [order for order in orders if order != "ymd"]
    return orders


def read_days(table: Table, lines: Mapping[str, int], orders: Sequence[str]) -> dict[str, date]:
    """What each spelling means. `lines` says where it first stands."""
    days, problems = {}, []
    for spelling, line in lines.items():
        by_order = read_date(spelling)
        meanings = {by_order[order].date(): order for order in orders if order in by_order}
        if len(meanings) == 1:
            (days[spelling],) = meanings
        elif meanings:
            both = " or ".join(f"{day} ({order})" for day, order in meanings.items())
            first, second, *_ = meanings.values()
            advice = f'{setting_advice(table.section, "date_order", first)} (or "{second}")'
            raise InputError(table.problem(line, f"{shown(spelling)} could be {both}", advice, "date"))
        else:
            found = f"{shown(spelling)} can only be {' or '.join(by_order)}, but the column is read as {orders[0]}"
            problems.append(table.problem(line, found, "Write all dates one way.", "date"))
    if problems:
        raise InputError(*problems)
    table.reading.date_order = orders[0] if len(orders) == 1 else None
    return days
