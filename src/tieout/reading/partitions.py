"""Columns that a partitioned table keeps in its folders' names, as in `refunds/status=failed/0.csv`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import unquote

from msgspec import structs

from tieout.reading.headers import Header, match_header, plain_name
from tieout.reading.schema import Schema
from tieout.reading.text import PADDING
from tieout.settings import TableSettings

_BLANKS = ("__HIVE_DEFAULT_PARTITION__", "NULL")  # As Spark and DuckDB write them.


class FolderCell(NamedTuple):
    column: str
    value: str


class FolderColumns(NamedTuple):
    header: Header  # The file's own, and after it the columns that only the folders have.
    values: dict[int, str]  # Of those columns, by position.
    repeated: dict[str, FolderCell]  # By our name: what the folders say of a column that the file has too.


def folder_cells(file: str) -> tuple[FolderCell, ...]:
    """What the folders of a file say, given its path within the input folder."""
    cells = []
    for folder in file.split("/")[:-1]:
        column, equals, value = (unquote(text).strip(PADDING) for text in folder.partition("="))
        if column and equals:
            cells.append(FolderCell(column, "" if value in _BLANKS else value))
    return tuple(cells)


def expecting(cells: Sequence[FolderCell], schema: Schema, settings: TableSettings) -> TableSettings:
    """Settings for finding the file's own header, which need not have the columns that its folders give."""
    given = match_header(0, [cell.column for cell in cells], schema, settings).candidates
    return structs.replace(settings, defaults=dict.fromkeys(given, "") | settings.defaults)


def folder_columns(own: Header, cells: Sequence[FolderCell], settings: TableSettings) -> FolderColumns:
    if not cells or own.schema.wide_columns:
        return FolderColumns(own, {}, {})
    own_names = set(map(plain_name, own.names))
    added = [cell for cell in _with_whole_date(cells) if plain_name(cell.column) not in own_names]
    header = match_header(own.line, own.names + [cell.column for cell in added], own.schema, settings)
    # A folder never outranks the file: `date=` beside `created_at` leaves two candidates, and a person must choose.
    rivals = {name: sorted({*found, *header.candidates.get(name, [])}) for name, found in own.candidates.items()}
    by_name = {plain_name(cell.column): cell for cell in cells}
    repeated = {}
    for name in own.candidates:
        if name not in settings.columns and plain_name(own.name_of(name)) in by_name:
            repeated[name] = by_name[plain_name(own.name_of(name))]
    values = {position: cell.value for position, cell in enumerate(added, len(own.names))}
    return FolderColumns(replace(header, candidates=header.candidates | rivals), values, repeated)


def _with_whole_date(cells: Sequence[FolderCell]) -> Sequence[FolderCell]:
    """The cells, with the whole date as the day of `year=2024/month=11/day=5`."""
    values = {plain_name(column): value for column, value in cells}
    year, month, day = (values.get(name, "") for name in ("year", "month", "day"))
    if not (year.isdigit() and month.isdigit() and day.isdigit()):
        return cells
    date = f"{year}-{month:0>2}-{day:0>2}"
    return [cell._replace(value=date) if plain_name(cell.column) == "day" else cell for cell in cells]
