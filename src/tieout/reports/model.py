"""What a report is made of, whatever its format."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import Any, Literal

from tieout.money import figure

Cell = str | int | Decimal | bool | date | None
"""A cell's type decides its format: text stays text, an int is a count, and a Decimal is money."""

PAGE_ROWS = 1000
"""The most rows that a page shows of one table. Give it the largest first."""


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Iterable[Sequence[Cell]]
    note: str = ""
    total_rows: int | None = None  # How many rows there are, when `rows` is only the largest of them.
    full_list: str = ""  # The file that has them all.
    bar: int | None = None  # The column that a page draws as bars.
    footer: Sequence[Cell] = ()


@dataclass(frozen=True)
class Headline:
    label: str
    value: Cell
    detail: str = ""
    tone: Literal["plain", "lead", "alert"] = "plain"


@dataclass(frozen=True)
class Waterfall:
    """From a start, through signed steps, to an end."""

    title: str
    start: tuple[str, Decimal]
    steps: Sequence[tuple[str, Decimal]]
    end: tuple[str, Decimal]
    subtotals: Collection[str] = ()  # The labels of steps that are levels on the way, and change nothing.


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


def is_number(cell: Cell) -> bool:
    return isinstance(cell, int | Decimal) and not isinstance(cell, bool)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
