"""Which rows of a table, and of what they open to, a page has room for."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from heapq import nlargest, nsmallest

from markupsafe import escape

from tieout.reports.columns import Column, describe_columns, shown_text
from tieout.reports.model import END_ROWS, PAGE_ROWS, Cell, Detail, OpeningRow, Table, is_number
from tieout.reports.text import printable

DETAIL_ROWS = 500
"""The most rows that one row opens to. Past that, it gives the command that lists them."""

TABLE_DETAIL_ROWS = 8000
"""About as many such rows as one table has room for, so there is no use in fetching more."""

_LONGEST_ID = 400
_ROW_MARKUP, _CELL_MARKUP = 90, 26  # Bytes, at the most that is usual.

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

    @property
    def is_cut(self) -> bool:
        return len(self.rows) < self.total_rows


class Room:
    """The bytes that a page still has for rows. No table takes more than a share, so the last still gets some."""

    def __init__(self) -> None:
        self._for_rows, self._for_details = 2_400_000, 1_900_000

    def fit(self, table: Table) -> FittedTable:
        given = list(table.rows)
        total_rows = len(given) if table.total_rows is None else table.total_rows
        ends = _ends(given, len(table.columns)) if table.has_ends or total_rows == len(given) else []
        kept = self._keep(given, ends)
        rows = [given[index] for index in sorted(kept)]
        return FittedTable(
            table,
            describe_columns(table, rows),
            rows,
            total_rows,
            first_rows=next(index for index in range(len(kept) + 1) if index not in kept),
            end_rows=next((rank for rank, indexes in enumerate(ends) if not indexes <= kept), len(ends)),
            details=self._details([_detail_of(row) for row in rows]),
        )

    def _keep(self, rows: Rows, ends: Sequence[set[int]]) -> set[int]:
        kept: set[int] = set()
        used = 0
        for index in _in_order_of_need(len(rows), ends):
            if index in kept:
                continue
            size = _row_bytes(rows[index])
            if len(kept) == PAGE_ROWS or used + size > self._for_rows // 3:
                break
            kept.add(index)
            used += size
        self._for_rows -= used
        return kept

    def _details(self, details: Sequence[Detail | None]) -> list[dict[str, object] | None]:
        """Facts and commands were counted with their rows. Only the rows behind them may lack room."""
        share = self._for_details // 2
        written: list[dict[str, object] | None] = []
        for detail in details:
            data = _facts_and_id(detail) if detail else None
            if detail and detail.table and data is not None:
                table = _table_data(detail.table)
                if (size := _json_bytes(table)) <= share:
                    data["table"] = table
                    share -= size
                    self._for_details -= size
                else:
                    data["lacksRows"] = True
            written.append(data)
        return written


def _ends(rows: Rows, width: int) -> list[set[int]]:
    """For each rank, the rows that have it from either end of some column of figures."""
    ranks: list[set[int]] = [set() for _ in range(END_ROWS)]
    for column in range(width):
        figures = [(row[column], index) for index, row in enumerate(rows) if is_number(row[column])]
        # Among equals the earliest, which the page may hold anyway.
        highest = nlargest(END_ROWS, figures, key=lambda each: (each[0], -each[1]))
        for end in highest, nsmallest(END_ROWS, figures):
            for rank, (_, index) in enumerate(end):
                ranks[rank].add(index)
    return ranks if ranks[0] else []


def _in_order_of_need(count: int, ends: Sequence[set[int]]) -> Iterator[int]:
    for index in range(count):
        yield index
        if index < len(ends):
            yield from sorted(ends[index])


def _detail_of(row: Sequence[Cell]) -> Detail | None:
    return row.detail if isinstance(row, OpeningRow) else None


def _row_bytes(row: Sequence[Cell]) -> int:
    detail = _detail_of(row)
    cells = sum(len(escape(shown_text(cell)).encode(errors="replace")) + _CELL_MARKUP for cell in row)
    return _ROW_MARKUP + cells + (_json_bytes(_facts_and_id(detail)) if detail else 0)


def _facts_and_id(detail: Detail) -> dict[str, object]:
    data: dict[str, object] = {}
    if facts := [(label, shown_text(cell)) for label, cell in detail.facts if cell not in (None, "")]:
        data["facts"] = facts
    # A command is given only where what is seen of it is all that it does.
    if detail.explain and len(detail.explain) <= _LONGEST_ID and printable(detail.explain) == detail.explain:
        data["explain"] = detail.explain
    if detail.lacks_rows:
        data["lacksRows"] = True
    return data


def _table_data(table: Table) -> dict[str, object]:
    """Columns with nothing in them are left out."""
    rows = list(table.rows)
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


def as_script_data(data: object) -> str:
    """JSON that cannot end the script element that holds it."""
    return json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")


def _json_bytes(data: object) -> int:
    return len(as_script_data(data).encode(errors="replace"))
