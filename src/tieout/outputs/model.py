"""What a report is made of, whatever its format."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from typing import Any, Literal, TypeGuard

from tieout.money import figure

Cell = str | int | Decimal | bool | date | None
"""A cell's type decides its format: text stays text, an int is a count, and a Decimal is money."""

Tone = Literal["good", "bad", "doubtful", "plain"]

PAGE_ROWS = 1000
"""The most rows that a page holds of one table. Give it those that matter most first."""

END_ROWS = 25
"""Of a longer table, a page still holds this many of the highest and of the lowest in each column of figures."""

CURRENCY_COLUMN = "Currency"
"""Under this heading a row names the currency of its amounts, other than those under a currency's own code."""


class Status(str):
    """A word that a page marks, so that it is read at a glance. Anywhere else it is plain text."""

    tone: Tone

    def __new__(cls, word: str, tone: Tone) -> "Status":
        status = super().__new__(cls, word)
        status.tone = tone
        return status


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Iterable[Sequence[Cell]]
    note: str = ""
    total_rows: int | None = None  # How many rows there are, when `rows` is only the first of them.
    full_list: str = ""  # The file that has them all.
    bar: int | None = None  # The column that a page draws as bars.
    footer: Sequence[Cell] = ()
    has_ends: bool = False  # After the first PAGE_ROWS, `rows` has the END_ROWS of each column of figures.
    is_bridge: bool = False  # Its order is its meaning, so it is neither sorted nor searched.
    totalled: Collection[str] | None = None  # The columns that a search adds up. None: all that hold money.
    on_phone: Collection[str] = ()  # The columns beside the first on a phone. By default, a name and its amount.
    standing: str = ""  # A column of plain words that says how a row stands. A phone shows it, as it does any Status.
    saves_as: "Table | None" = None  # `full_list` itself, if its rows are finer. Its first column names a row of this.


@dataclass(frozen=True)
class Detail:
    """What a row opens to."""

    facts: Sequence[tuple[str, Cell]] = ()
    table: Table | None = None  # The rows behind it. A page leaves them out when it has no room.
    explain: str | None = None  # The id for which `tieout explain` gives them all.
    lacks_rows: bool = False  # It has rows, which were too many to fetch.


class OpeningRow(list[Cell]):
    """A row that opens on a page. Anywhere else it is its cells."""

    def __init__(self, cells: Iterable[Cell], detail: Detail | None, headlines: Sequence[str] = ()) -> None:
        super().__init__(cells)
        self.detail = detail
        self.headlines = headlines  # The labels of those that it counts in. A search for one finds it.


@dataclass(frozen=True)
class Headline:
    label: str
    value: Cell
    detail: str = ""
    tone: Literal["plain", "lead", "alert"] = "plain"
    link: str = ""  # In the review, the address of its rows.


@dataclass(frozen=True)
class Waterfall:
    """From a start, through signed steps, to an end."""

    title: str
    start: tuple[str, Decimal]
    steps: Sequence[tuple[str, Decimal]]
    end: tuple[str, Decimal]
    subtotals: Collection[str] = ()  # The labels of steps that are levels on the way, and change nothing.
    links: Mapping[str, str] = field(default_factory=dict)  # In the review, the address of each step's rows.


@dataclass(frozen=True)
class Notice:
    title: str
    lines: Sequence[str]
    tone: Literal["plain", "alert"] = "plain"


Section = Table | Waterfall | Notice


@dataclass(frozen=True)
class Page:
    title: str
    subtitle: str
    headlines: Sequence[Headline]
    sections: Sequence[Section | tuple[Section, Section]]  # A pair stands side by side.
    company: str = ""
    period: str = ""
    run_at: datetime | None = None  # As in the run's manifest. These three are on every printed sheet.
    currency: str = ""  # That of amounts whose table names none.
    standing: str = ""  # Such as who signed it. It too is on every printed sheet.


@dataclass(frozen=True)
class Explanation:
    """One thing that an id names: a sentence on its fate, its facts, and the rows behind them."""

    kind: str
    id: str
    summary: str
    facts: dict[str, Any]
    rows: list[dict[str, Any]] = field(default_factory=list)


def cell_text(cell: Cell) -> str:
    match cell:
        case None:
            return ""
        case bool():
            return "yes" if cell else "no"
        case int():
            return f"{cell:,}"
        case Decimal():
            return figure(cell)
    return str(cell)


def is_number(cell: Cell) -> TypeGuard[int | Decimal]:
    return isinstance(cell, int | Decimal) and not isinstance(cell, bool)


def first_few(texts: Sequence[str], most: int = 5, between: str = ", ", *, of: int | None = None) -> str:
    """Such as "A, B and 3 more". `of` is how many there are in all, where `texts` are only the first."""
    rest = (len(texts) if of is None else of) - len(texts[:most])
    return between.join(texts[:most]) + (f" and {rest:,} more" if rest else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
