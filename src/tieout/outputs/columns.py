"""What each column of a table holds, which decides how a page sets it, adds it up and shows it on a phone."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache

from tieout.outputs.model import CURRENCY_COLUMN, Cell, Status, Table, cell_text
from tieout.outputs.text import printable

_CELL_CHARACTERS = 900
_WORD_CHARACTERS, _PROSE_CHARACTERS = 12, 60
_COLUMNS_ON_A_PHONE = 3


@dataclass(frozen=True)
class Column:
    heading: str
    classes: str  # Each cell has them. styles/tables.css says what each means.
    is_totalled: bool
    currency: str | None  # The one that its heading names.


def shown_text(cell: Cell) -> str:
    if not isinstance(cell, str):
        return cell_text(cell)
    text = printable(cell)
    return text if len(text) <= _CELL_CHARACTERS else text[:_CELL_CHARACTERS] + "…"


def describe_columns(table: Table, rows: Sequence[Sequence[Cell]]) -> list[Column]:
    cells = list(zip(*rows, strict=True)) or [() for _ in table.columns]
    types = [set(map(type, column_cells)) for column_cells in cells]
    on_phone = {table.columns[0], *(table.on_phone or _name_and_amount(table, types))}
    columns = []
    for heading, column_cells, column_types in zip(table.columns, cells, types, strict=True):
        classes = ["n"] if column_types & {int, Decimal} else _classes_of_text(column_cells)
        if heading not in on_phone:
            classes += ["w", "s"] if Status in column_types or heading == table.standing else ["w"]
        is_totalled = Decimal in column_types and (table.totalled is None or heading in table.totalled)
        columns.append(Column(heading, " ".join(classes), is_totalled, _currency_in(heading)))
    return columns


def _classes_of_text(cells: Sequence[Cell]) -> list[str]:
    texts = [cell for cell in cells if isinstance(cell, str)]
    longest = max(map(len, texts), default=0)
    if longest > _PROSE_CHARACTERS:
        return ["p"]
    return ["d"] if longest <= _WORD_CHARACTERS and " " not in "".join(texts) else []


def _name_and_amount(table: Table, types: Sequence[set[type]]) -> list[str]:
    def holding(kind: type) -> list[str]:
        return [heading for heading, held in zip(table.columns, types, strict=True) if kind in held]

    if len(table.columns) <= _COLUMNS_ON_A_PHONE:
        return list(table.columns)
    chosen, money = ["Name", *holding(Status)[:1]], holding(Decimal)
    if not money:
        return [*chosen, table.columns[1]]
    amount = money[-1] if table.bar is None else table.columns[table.bar]
    return [*chosen, amount] if _currency_in(amount) else [*chosen, amount, CURRENCY_COLUMN]


@cache
def _currency_in(heading: str) -> str | None:
    """Find the currency in a heading such as "EUR" or "Counted, EUR"."""
    found = re.fullmatch("(?:.*, )?(?!VAT|GST)([A-Z]{3})", heading)
    return found[1] if found else None
