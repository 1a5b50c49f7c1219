"""A table of any length: narrowed, searched, sorted and added up in the engine, which gives one page of it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Literal, NamedTuple

from tieout.engines import Engine
from tieout.engines.sql import literal
from tieout.money import total
from tieout.outputs.model import Cell

PAGE_ROWS = 100

Kind = Literal["text", "name", "prose", "status", "date", "count", "money", "location"]

# As a person types or pastes it: with a sign, a symbol or a code, and with commas between the thousands.
_AMOUNT = re.compile(r"[-+(−]?[$€£¥]? ?([0-9]{1,15}|[0-9]{1,3}(?:,[0-9]{3}){1,4})(\.[0-9]{1,4})?\)?(?: ?[A-Za-z]{3})?")


class Opens(NamedTuple):
    """Where a cell leads: to a table, with SQL for the value of each of its filters."""

    table: str
    filters: Mapping[str, str]


class Column(NamedTuple):
    heading: str
    sql: str
    kind: Kind = "text"
    opens: Opens | None = None
    is_totalled: bool = False
    in_currency: str | None = None  # SQL for it, where that is not the company's.
    is_converted: bool = False  # It is the figure before it in another currency, where the two differ.
    is_on_phone: bool = False  # A phone has the others in smaller type beneath.


class Filter(NamedTuple):
    sql: str
    words: str = "{}"  # What the page says of it.


@dataclass(frozen=True)
class Listing:
    title: str
    rows: str  # SQL for after `from`.
    columns: Sequence[Column]
    order: str
    note: str = ""
    filters: Mapping[str, Filter] = field(default_factory=dict)
    file: str | None = None  # That of the close which has these very rows.


@dataclass(frozen=True)
class View:
    """What a person asked to see of a listing."""

    filters: Mapping[str, str] = field(default_factory=dict)
    sought: str = ""
    sorted_by: int | None = None
    is_descending: bool = False
    page: int = 1
    page_rows: int = PAGE_ROWS

    @property
    def is_whole(self) -> bool:
        return not (self.filters or self.sought or self.sorted_by is not None)


class ShownCell(NamedTuple):
    value: Cell
    filters: dict[str, str] | None  # Those with which its column's table opens.


class Total(NamedTuple):
    heading: str
    amount: Decimal
    currency: str | None


@dataclass(frozen=True)
class ListingPage:
    listing: Listing
    view: View
    rows: list[list[ShownCell]]
    count: int  # Of all its pages.
    totals: list[Total]

    @property
    def first_row(self) -> int:
        return (self.view.page - 1) * self.view.page_rows + 1

    @property
    def last_page(self) -> int:
        return max(1, -(-self.count // self.view.page_rows))

    @property
    def columns_in_use(self) -> list[int]:
        """Those with anything in them on this page, less a figure that only says the one before it again."""
        in_use, figures = [], None
        for place, column in enumerate(self.listing.columns):
            values = [row[place].value for row in self.rows]
            is_repeated = column.is_converted and values == figures
            figures = values if column.kind == "money" else figures
            in_use += [place] if not is_repeated and any(value not in (None, "") for value in values) else []
        return in_use


def read_page(engine: Engine, listing: Listing, view: View) -> ListingPage:
    count, totals = _count_and_totals(engine, listing, view)
    skipped, rows = (view.page - 1) * view.page_rows, []
    if skipped < count:
        cells = ", ".join(f"{column.sql}, {_filters_of(column)}" for column in listing.columns)
        query = f"select {cells} from {rows_in_view(listing, view)} limit {view.page_rows} offset {skipped}"
        rows = [list(_shown(listing, row)) for row in engine.rows(query)]
    return ListingPage(listing, view, rows, count, totals)


def rows_in_view(listing: Listing, view: View) -> str:
    """SQL for after `from`, with the order."""
    order = listing.order
    if view.sorted_by is not None and view.sorted_by < len(listing.columns):
        column = listing.columns[view.sorted_by]
        key = column.sql if column.kind in ("date", "count", "money") else f"lower({column.sql})"
        order = f"{key} {'desc' if view.is_descending else 'asc'} nulls last, {order}"
    return f"{_narrowed(listing, view)} order by {order}"


def _narrowed(listing: Listing, view: View) -> str:
    conditions = [
        f"cast({listing.filters[name].sql} as varchar) = {literal(value)}" for name, value in view.filters.items()
    ]
    conditions += [_has(listing, view.sought)] if view.sought else []
    return f"{listing.rows} where {' and '.join(conditions) or 'true'}"


def _has(listing: Listing, sought: str) -> str:
    """SQL for whether one cell has those very words, in any case and with any accents, or is that amount.

    They must start where a word or a number does, so that "on hold" is not found in Dawson Holdings.
    """
    texts = ", ".join(column.sql for column in listing.columns if column.kind not in ("count", "money"))
    haystack, needle = f"lower(strip_accents(concat_ws(chr(10), {texts})))", f"lower(strip_accents({literal(sought)}))"
    start = f"case when {needle}[1] between 'a' and 'z' then '(^|[^a-z])' when {needle}[1] between '0' and '9' "
    start += "then '(^|[^0-9])' else '' end"
    pattern = f"{start} || replace(regexp_escape({needle}), regexp_escape(' '), '[ \\t\\xa0]+')"
    conditions = [f"regexp_matches({haystack}, {pattern})"]
    if amount := _AMOUNT.fullmatch(sought):
        size = literal(Decimal(amount[1].replace(",", "") + (amount[2] or "")))
        conditions += [f"abs({column.sql}) = {size}" for column in listing.columns if column.kind == "money"]
    return f"({' or '.join(conditions)})"


def _count_and_totals(engine: Engine, listing: Listing, view: View) -> tuple[int, list[Total]]:
    """A column with a cell that is not known has no total."""
    totalled = [column for column in listing.columns if column.is_totalled]
    currency = next((column.in_currency for column in totalled if column.in_currency), "null")
    sums = "".join(f", if(count({column.sql}) = count(*), sum({column.sql}), null)" for column in totalled)
    groups = list(
        engine.rows(f"select {currency}, count(*){sums} from {_narrowed(listing, view)} group by 1 order by 1")
    )
    totals = []
    for place, column in enumerate(totalled, 2):
        if column.in_currency:
            totals += [Total(column.heading, group[place], group[0]) for group in groups if group[place] is not None]
        elif groups and None not in (parts := [group[place] for group in groups]):
            totals.append(Total(column.heading, total(parts), None))
    return sum(group[1] for group in groups), totals


def _filters_of(column: Column) -> str:
    if not column.opens:
        return "null"
    return f"[{', '.join(f'cast({sql} as varchar)' for sql in column.opens.filters.values())}]"


def _shown(listing: Listing, row: Sequence[Any]) -> Iterator[ShownCell]:
    for column, value, values in zip(listing.columns, row[::2], row[1::2], strict=True):
        opens = column.opens and value is not None and None not in values
        yield ShownCell(value, dict(zip(column.opens.filters, values, strict=True)) if column.opens and opens else None)
