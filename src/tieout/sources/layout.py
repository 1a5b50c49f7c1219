"""The layout of one export."""

from dataclasses import dataclass

from tieout.reading.schema import Column, ColumnType, Schema


@dataclass(frozen=True)
class Layout:
    title: str
    columns: tuple[Column, ...]  # The first is never blank.
    id: str | None  # The column that tells a row from all others, where the export has it.
    content: tuple[str, ...] = ()  # What tells rows apart where it has not.
    amount: str = "amount"
    is_line_item: str = "false"  # SQL for a row that only adds to the row above.

    @property
    def schema(self) -> Schema:
        return Schema("import", self.columns)

    @property
    def table(self) -> str:
        """The name of its rows in the engine, each once. They have `key`, and `has_<column>` if their file has it."""
        return self.title.lower().replace(" ", "_")


def optional(name: str, type_: ColumnType, other_names: str = "", currency: str = "currency") -> Column:
    return Column(name, type_, other_names, required=False, currency=currency)
