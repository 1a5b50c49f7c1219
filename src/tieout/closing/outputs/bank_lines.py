"""The period's lines at the bank, each with what it was taken for."""

from collections.abc import Iterator

from tieout.closing.build import Close
from tieout.closing.files import WORKBOOK
from tieout.engines.sql import sql_file
from tieout.money import as_written
from tieout.outputs.model import Cell, Table
from tieout.reconciliation.outputs.queries import first_and_ends

BANK_LINES = sql_file(__package__, "sql/bank_lines")
"""A query of `saved_movements` and `posting_pairs` alone."""

BANK_LINE_ORDER = "day, account, file, line, id"

_COLUMNS = "Date", "Account", "Text", "Amount", "Currency", "Taken for", "File and line"


def bank_line_tables(close: Close, *, in_full: bool = False) -> Iterator[Table]:
    """The table of bank lines, if the period has any."""
    engine = close.engine
    (count,) = engine.count_rows("saved_movements", ["kind = 'bank_lines' and is_in_period"])
    if not count:
        return
    lines = f"({BANK_LINES})"
    chosen = f"from {lines}" if in_full else first_and_ends(lines, BANK_LINE_ORDER, ["amount"], count)
    query = f"select day, account, text, amount, currency, taken_for, file, line from ({chosen})"
    rows: Iterator[list[Cell]] = (
        [day, account, text, as_written(amount, currency), currency, taken_for, f"{file}:{line}"]
        for day, account, text, amount, currency, taken_for, file, line in engine.rows(
            f"{query} order by {BANK_LINE_ORDER}"
        )
    )
    yield Table(
        "Bank lines",
        _COLUMNS,
        rows,
        total_rows=count,
        full_list=f"{WORKBOOK}, which --xlsx writes",
        has_ends=True,
        on_phone=["Text", "Amount", "Currency"],
        standing="Taken for",
    )
