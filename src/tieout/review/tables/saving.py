"""A table as a CSV file or a workbook, with all the rows that are in view and not just one page."""

from pathlib import Path

from tieout.engines import Engine
from tieout.outputs.csv import amount_cell, number_cell, text_cell, write_csv
from tieout.outputs.model import Table
from tieout.review.tables.listing import Column, Listing, View, rows_in_view
from tieout.review.tables.relations import Relations


def save_as_csv(relations: Relations, listing: Listing, view: View, path: Path) -> Path:
    """One that is a file of the close has that file's own columns, and is that very file if it is whole."""
    if listing.file and view.is_whole:
        return relations.month.folder / listing.file
    if listing.file:
        cells = {name: text_cell(f'"{name}"') for name in relations.header(listing.file)}
    else:
        cells = {column.heading.replace(", ", " "): _cell(column) for column in listing.columns}
    write_csv(relations.engine, path, cells, rows_in_view(listing, view))
    return path


def as_sheet(engine: Engine, listing: Listing, view: View) -> Table:
    cells = ", ".join(column.sql for column in listing.columns)
    rows = engine.rows(f"select {cells} from {rows_in_view(listing, view)}")
    return Table(listing.title, [column.heading for column in listing.columns], rows)


def _cell(column: Column) -> str:
    if column.kind == "money":
        return amount_cell(f"cast({column.sql} as decimal(38, 4))")
    return number_cell(column.sql) if column.kind in ("count", "date") else text_cell(f"({column.sql})")
