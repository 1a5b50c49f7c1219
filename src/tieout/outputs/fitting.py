"""Which rows of a table a page holds, and which of them open to further rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from heapq import nlargest, nsmallest
from itertools import islice

from tieout.outputs.columns import Column, describe_columns, shown_text
from tieout.outputs.csv import python_cell
from tieout.outputs.model import END_ROWS, PAGE_ROWS, Cell, Detail, OpeningRow, Table, is_number
from tieout.outputs.text import printable

DETAIL_ROWS = 500
"""The most rows that are fetched for one row to open to. Past that, it gives the command that lists them."""

TABLE_DETAIL_ROWS = 8000
"""The most rows that one table's rows open to, in all."""

_LONGEST_ID = 400

Rows = Sequence[Sequence[Cell]]


@dataclass(frozen=True)
class FittedTable:
    table: Table
    columns: list[Column]
    rows: Rows
    total_rows: int
    first_rows: int  # Up to here, none is missing.
    end_rows: int  # How many of the highest and lowest in each column of figures are sure to be here.
    details: list[dict[str, object] | None]  # For the page's script, one for each row.
    saved_file: dict[str, object] | None  # For the script too: what Save gives, where that is not the table itself.

    @property
    def is_cut(self) -> bool:
        return len(self.rows) < self.total_rows


def fit(table: Table) -> FittedTable:
    """Cut a table to PAGE_ROWS: both ends of each column of figures, and then its first rows."""
    given = list(table.rows)
    total_rows = len(given) if table.total_rows is None else table.total_rows
    is_cut = total_rows > min(len(given), PAGE_ROWS)
    ends = list(_ends(given)) if is_cut and (table.has_ends or total_rows == len(given)) else []
    kept = set(islice(dict.fromkeys([*ends, *range(len(given))]), PAGE_ROWS))
    rows = [given[index] for index in sorted(kept)]
    return FittedTable(
        table,
        describe_columns(table, rows),
        rows,
        total_rows,
        first_rows=next(index for index in range(len(kept) + 1) if index not in kept),
        end_rows=END_ROWS if ends else 0,
        details=[_with_headlines(row, data) for row, data in zip(rows, _details(rows), strict=True)],
        saved_file=_saved_file(table.full_list, table.saves_as) if table.saves_as else None,
    )


def _ends(rows: Rows) -> Iterator[int]:
    """Find the rows with the highest and the lowest of each figure. Among equals they are the earliest."""
    for cells in zip(*rows, strict=True):
        figures = {index: Decimal(cell) for index, cell in enumerate(cells) if is_number(cell)}
        yield from nlargest(END_ROWS, figures, key=figures.__getitem__)
        yield from nsmallest(END_ROWS, figures, key=figures.__getitem__)


def _details(rows: Rows) -> Iterator[dict[str, object] | None]:
    room = TABLE_DETAIL_ROWS
    for row in rows:
        if not (isinstance(row, OpeningRow) and row.detail):
            yield None
            continue
        data, table = _facts_and_id(row.detail), row.detail.table
        if table and len(rows_behind := list(table.rows)) <= room:
            data["table"] = _table_data(table, rows_behind)
            room -= len(rows_behind)
        elif table or row.detail.lacks_rows:
            data["lacksRows"] = True
        yield data


def _with_headlines(row: Sequence[Cell], data: dict[str, object] | None) -> dict[str, object] | None:
    return (data or {}) | {"headlines": row.headlines} if isinstance(row, OpeningRow) and row.headlines else data


def _saved_file(name: str, table: Table) -> dict[str, object]:
    """Each row's cells are as the file has them, after the text of the page's row to which it belongs."""
    rows = list(table.rows)
    held = [
        [shown_text(row[0]), *("" if cell is None else str(python_cell(cell)) for cell in row)]
        for row in rows[:TABLE_DETAIL_ROWS]
    ]
    return {"name": name, "headings": table.columns, "rows": held, "totalRows": len(rows)}


def _facts_and_id(detail: Detail) -> dict[str, object]:
    data: dict[str, object] = {}
    if facts := [(label, shown_text(cell)) for label, cell in detail.facts if cell not in (None, "")]:
        data["facts"] = facts
    # A command is given only where what is seen of it is all that it does.
    if detail.explain and len(detail.explain) <= _LONGEST_ID and printable(detail.explain) == detail.explain:
        data["explain"] = detail.explain
    return data


def _table_data(table: Table, rows: Rows) -> dict[str, object]:
    """Write a table for the page's script, less the columns with nothing in them."""
    used = [index for index in range(len(table.columns)) if any(row[index] is not None for row in rows)]
    columns = describe_columns(table, rows)
    return {
        "title": table.title,
        "note": table.note,
        "headings": [table.columns[index] for index in used],
        "classes": [columns[index].classes for index in used],
        "rows": [[shown_text(row[index]) for index in used] for row in rows],
        "footer": [shown_text(table.footer[index]) for index in used] if table.footer else [],
    }
