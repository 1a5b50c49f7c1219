"""What to look for in a file: columns, the other names that they go by, and what each holds."""

from dataclasses import dataclass
from typing import Literal

ColumnType = Literal["id", "text", "status", "currency", "amount", "rate", "flag", "date"]

DOWNLOAD = "the download"
"""The name of a schema that is none of our tables', whose settings go by the file."""


@dataclass(frozen=True)
class Column:
    name: str
    type: ColumnType
    other_names: str = ""  # Separated by spaces.
    required: bool = True  # The column must be there.
    filled: bool = False  # No cell may be blank.
    currency: str = "currency"  # For an amount: the column that holds its currency.
    blank: str = ""  # What its maker writes for no value.


@dataclass(frozen=True)
class Schema:
    """The first column is the key: it is never blank in a row of data."""

    name: str  # That of a table is also its section of tieout.toml.
    columns: tuple[Column, ...]
    statuses: tuple[str, ...] = ()  # Familiar words. The first is the one that the rules look for.
    own_output_mark: str = ""  # A header that shows tieout wrote the file, with a ' before what looks like a formula.
    wide_columns: str = ""  # A pattern for headers that are read too, each as the rate `<header>_units`.

    @property
    def key(self) -> Column:
        return self.columns[0]

    def of_type(self, *types: ColumnType) -> list[Column]:
        return [column for column in self.columns if column.type in types]
