"""Engines hold tables, run SQL written in DuckDB's dialect, and hand rows back."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any

from tieout.errors import MAX_SHOWN

Row = tuple[Any, ...]
Value = str | int | Decimal | date | None


class Engine(ABC):
    @abstractmethod
    def rows(self, query: str) -> Iterator[Row]:
        """Stream a result. Finish with it before the next query."""

    @abstractmethod
    def view(self, name: str, query: str) -> None:
        """Name a query, which is run again at each use."""

    @abstractmethod
    def keep(self, name: str, query: str) -> None:
        """Name a query's result."""

    @abstractmethod
    def put(self, name: str, columns: dict[str, str], rows: Iterable[Sequence[Value]]) -> None:
        """Make a table of rows from Python. `columns` gives each name's SQL type."""

    @abstractmethod
    def write_parquet(self, name: str, query: str, path: Path) -> None:
        """Write a result as Parquet, and name what was written."""

    @abstractmethod
    def write_lines(self, query: str, path: Path, first_line: str) -> None:
        """Write a result of one text column, in its order, as the lines of a file."""

    def declare_words(self, name: str, words: Iterable[str]) -> None:  # noqa: B027
        """Make `name` a type of text that holds only these words. An engine may store it as a small number."""

    def keep_shared(self, name: str, table: str, columns: str) -> None:
        """Keep as `fingerprint` each `hash(columns)` that several rows share.

        It narrows a search for repeats to a few rows, whose values must then be compared.
        """
        self.keep(name, f"select hash({columns}) as fingerprint from {table} group by 1 having count(*) > 1")

    def counts(self, table: str, conditions: Sequence[str]) -> list[int]:
        """How many rows meet each condition."""
        tallies = ", ".join(f"count(*) filter (where {condition})" for condition in conditions)
        return list(self.one(f"select {tallies} from {table}"))

    def one(self, query: str) -> Row:
        (row,) = self.rows(query)
        return row

    def some(self, query: str) -> tuple[list[Row], int]:
        """As many rows as an error shows, and a count of the rest."""
        rows = list(self.rows(f"{query} limit {MAX_SHOWN}"))
        return rows, 0 if len(rows) < MAX_SHOWN else self.one(f"select count(*) from ({query}) as found")[0] - len(rows)


def literal(value: Value) -> str:
    """A value as SQL. Everything from a file, a setting or an argument reaches SQL through here."""
    match value:
        case None:
            return "null"
        case bool() | int():
            return str(value).lower()
        case Decimal():
            return f"{value:f}"
        case date():
            return f"date '{value.isoformat()}'"
    return "'" + value.replace("'", "''").replace("\0", "' || chr(0) || '") + "'"


def literals(values: Iterable[Value]) -> str:
    return f"({', '.join(map(literal, values)) or 'null'})"


def casts(columns: dict[str, str]) -> str:
    return ", ".join(f"cast({column} as {kind}) as {column}" for column, kind in columns.items())


def lookup(column: str, values: dict[Any, Any], otherwise: str = "null") -> str:
    """SQL that translates a column by a small dictionary."""
    cases = " ".join(f"when {literal(key)} then {literal(value)}" for key, value in values.items())
    return f"case {column} {cases} else {otherwise} end" if values else otherwise
