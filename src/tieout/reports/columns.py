"""What each column of a table holds, which decides how a page sets it, adds it up and shows it on a phone."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from tieout.reports.model import CURRENCY_COLUMN, Cell, Status, Table, cell_text, is_number
from tieout.reports.text import printable

_CELL_CHARACTERS = 900
_WORD_CHARACTERS, _PROSE_CHARACTERS = 12, 60
_COLUMNS_ON_A_PHONE = 3


@dataclass(frozen=True)
class Column:
    heading: str
    classes: str  # n: figures. d: dates and short words. p: prose. w: only on a wide screen. Each cell has them.
    is_totalled: bool
    currency: str | None  # The one that its heading names.


def shown_text(cell: Cell) -> str:
    text = printable(cell_text(cell))
    return text if len(text) <= _CELL_CHARACTERS else text[:_CELL_CHARACTERS] + "…"


def describe_columns(table: Table, rows: Sequence[Sequence[Cell]]) -> list[Column]:
    cells = [[row[index] for row in rows] for index in range(len(table.columns))]
    money = [heading for heading, its in zip(table.columns, cells, strict=True) if _holds(its, Decimal)]
    on_phone = {table.columns[0], *(table.on_phone or _name_and_amount(table, cells, money))}
    columns = []
    for heading, its in zip(table.columns, cells, strict=True):
        classes = {
            "n": any(map(is_number, its)),
            "d": not any(map(is_number, its)) and all(map(_is_one_short_word, its)),
            "p": any(isinstance(cell, str) and len(cell) > _PROSE_CHARACTERS for cell in its),
            "w": heading not in on_phone,
        }
        is_totalled = heading in money and (table.totalled is None or heading in table.totalled)
        names = " ".join(name for name, applies in classes.items() if applies)
        columns.append(Column(heading, names, is_totalled, _currency_in(heading)))
    return columns


def _name_and_amount(table: Table, cells: Sequence[Sequence[Cell]], money: Sequence[str]) -> list[str]:
    if len(table.columns) <= _COLUMNS_ON_A_PHONE:
        return list(table.columns)
    chosen = [heading for heading, its in zip(table.columns, cells, strict=True) if _holds(its, Status)][:1]
    chosen.append("Name")
    if not money:
        return [*chosen, table.columns[1]]
    amount = money[-1] if table.bar is None else table.columns[table.bar]
    return [*chosen, amount] if _currency_in(amount) else [*chosen, amount, CURRENCY_COLUMN]


def _is_one_short_word(cell: Cell) -> bool:
    return len(text := cell_text(cell)) <= _WORD_CHARACTERS and " " not in text


def _holds(cells: Sequence[Cell], kind: type) -> bool:
    return any(isinstance(cell, kind) for cell in cells)


def _currency_in(heading: str) -> str | None:
    """Of a heading such as "EUR" or "Counted, EUR"."""
    found = re.fullmatch("(?:.*, )?(?!VAT|GST)([A-Z]{3})", heading)
    return found[1] if found else None
