"""Tables of the engine's rows, and the choice of those that a page needs."""

from collections.abc import Sequence

from tieout.books.revenue.build import Ledger
from tieout.outputs.model import END_ROWS, PAGE_ROWS, Table


def query_table(ledger: Ledger, title: str, columns: dict[str, str], rows: str) -> Table:
    """Make a table of a query. `columns` gives SQL under each heading, and `rows` is the SQL after `from`."""
    return Table(title, list(columns), ledger.engine.rows(f"select {', '.join(columns.values())} from {rows}"))


def first_and_ends(relation: str, order: str, figures: Sequence[str], row_count: int) -> str:
    """A query for the first rows in `order`, which must leave no ties, and for both ends of each of the `figures`."""
    if row_count <= PAGE_ROWS:
        return f"select * from {relation}"
    parts = [f"(select * from {relation} order by {order} limit {PAGE_ROWS})"]
    for figure in figures:
        for direction in "desc", "asc":
            parts.append(
                f"(select * from {relation} order by {figure} {direction} nulls last, {order} limit {END_ROWS})"
            )
    return " union ".join(parts)
