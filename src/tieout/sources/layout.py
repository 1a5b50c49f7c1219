"""The layout of one export."""

from dataclasses import dataclass, field
from typing import NamedTuple

from tieout.reading.schema import Column, ColumnType, Schema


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
    clash_remedy: str = "Keep only the later export of those days."


@dataclass(frozen=True, eq=False)
class Layout:
    title: str
    columns: tuple[Column, ...]  # The first is never blank.
    id: str | None  # The column that tells a row from all others, where the export has it.
    content: tuple[str, ...] = ()  # What tells rows apart where it has not.
    amount: str = "amount"
    leaves: tuple[Leave, ...] = ()
    versions: Versions = field(default_factory=Versions)
    columns_when_alone: tuple[Column, ...] = ()  # Read only when no other layout of its source is there.
    columns_for_a_close: tuple[Column, ...] = ()  # An import has no use for them, so to it they are blank.

    @property
    def schema(self) -> Schema:
        return Schema("import", self.columns)

    @property
    def table(self) -> str:
        """The name of its rows in the engine, each once. They have `key`, and `has_<column>` if their file has it."""
        return self.title.lower().replace(" ", "_")

    @property
    def all_rows(self) -> str:
        """The name of its rows as they were read, before any is left."""
        return f"{self.table}_as_read"


def optional(name: str, type_: ColumnType, other_names: str = "", currency: str = "currency") -> Column:
    return Column(name, type_, other_names, required=False, currency=currency)
