"""The layout of one export."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

from tieout.reading.body import is_total_label
from tieout.reading.headers import Header, plain_name
from tieout.reading.schema import DOWNLOAD, Column, ColumnType, Schema
from tieout.settings import SourceSettings
from tieout.sources.intake import Intake

Derive = Callable[[str, SourceSettings, Intake], str]
"""Given the name of some files' rows and their settings, gives a query for those rows with what follows from them."""

FirstRows = Sequence[Sequence[str]]


class Leave(NamedTuple):
    """Rows that are no record of money, whatever else they say."""

    condition: str  # SQL, which may ask for `has_<column>`.
    reason: str
    has_amount: bool = True


@dataclass(frozen=True)
class Versions:
    """How a row may change between two downloads, so that its content tells which is the later."""

    changing: tuple[str, ...] = ()  # Columns.
    progress: tuple[str, ...] = ()  # SQL for measures that only ever rise.
    describing: tuple[str, ...] = ()  # Columns that may differ with no progress, in a row that has an id.
    incidental: tuple[str, ...] = ()  # Columns that may differ in any row.
    clash_remedy: str = "Keep only the later export of those days."
    account_noun: str = ""  # Such as "shop", where two accounts use the same ids and so clash.


@dataclass(frozen=True, eq=False)
class Layout:
    title: str
    columns: tuple[Column, ...]  # The first is never blank.
    id: str | None  # The column that tells a row from all others, where the export has it.
    content: tuple[str, ...] = ()  # What tells rows apart where it has not.
    key: str | None = None  # SQL that tells rows apart where several may share an id.
    amount: str = "amount"
    leaves: tuple[Leave, ...] = ()
    versions: Versions = field(default_factory=Versions)
    columns_when_alone: tuple[Column, ...] = ()  # Read only when no other layout of its source is there.
    derive: Derive | None = None
    derived: tuple[str, ...] = ()  # The columns that `derive` adds.
    # Whether the header's language settles the order of dates.
    is_day_first: Callable[[Header, FirstRows], bool] | None = None
    # Whether a file is this vendor's, even if it lacks a column. Common headers alone must not make it so.
    has_its_marks: Callable[[Header, FirstRows], bool] = lambda header, _: header.is_complete

    def is_called(self, title: str) -> bool:
        return plain_name(title) == plain_name(self.title)

    def alone(self) -> Self:
        """The layout as it is read when no other of its source is there."""
        by_name = {column.name: column for column in self.columns + self.columns_when_alone}
        return replace(self, columns=tuple(by_name.values()))

    @property
    def schema(self) -> Schema:
        return Schema(DOWNLOAD, self.columns)

    @property
    def table(self) -> str:
        """The name of its rows in the engine, each once. They have `key`, and `has_<column>` if their file has it."""
        return self.title.lower().replace(" ", "_")

    @property
    def all_rows(self) -> str:
        """The name of its rows as they were read, before any is left."""
        return f"{self.table}_as_read"

    @property
    def rows_in_files(self) -> str:
        """The name of its rows with their `key`, as often as files hold them."""
        return f"{self.table}_in_files"

    @property
    def repeated_rows(self) -> str:
        """The name of those whose `key` is there more than once."""
        return f"{self.table}_versions"


def cells_of(column: str, header: Header, rows: FirstRows) -> list[str]:
    """The cells of a column that are not blank, leaving out a repeated header and a total's label."""
    position = header.positions.get(column)
    if position is None:
        return []
    cells = [row[position] for row in rows if position < len(row) and row[position] != header.names[position]]
    return [cell for cell in cells if cell and not is_total_label(cell)]


def optional(name: str, type_: ColumnType, other_names: str = "", currency: str = "currency") -> Column:
    return Column(name, type_, other_names, required=False, currency=currency)
