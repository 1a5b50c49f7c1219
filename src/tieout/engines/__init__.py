"""Engines hold tables, run SQL written in DuckDB's dialect, and hand rows back.

Each also has these macros:
- `rounded_product(amount, rate, places)`: the exact product, rounded half away from zero.
- `repeated_fingerprints('relation')`: a table that has, at least once, each `fingerprint` that the relation has twice.
- `short_hash(a, b, c)`: 32 bits that are equal for equal values, and sort faster than the 64 of `hash`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tieout.engines.sql import Value
from tieout.errors import MAX_SHOWN

Row = tuple[Any, ...]
Words = Mapping[str, Collection[str]]
"""By the name of a column."""


class Engine(ABC):
    @abstractmethod
    def rows(self, query: str) -> Iterator[Row]:
        """Stream a result. Finish with it before the next query."""

    @abstractmethod
    def create_view(self, name: str, query: str) -> None:
        """Name a query, which is run again at each use."""

    @abstractmethod
    def create_table(self, name: str, query: str) -> None:
        """Name a query's result."""

    @abstractmethod
    def load_rows(self, name: str, columns: dict[str, str], rows: Iterable[Sequence[Value]]) -> None:
        """Make a table of rows from Python. `columns` gives each name's SQL type."""

    @abstractmethod
    def write_parquet(self, name: str, query: str, path: Path, *, likely_words: Words | None = None) -> None:
        """Write a result as Parquet, and name what was written.

        An engine may write a column faster if it holds only its `likely_words`. Any other is written all the same.
        """

    @abstractmethod
    def write_lines(self, query: str, path: Path, first_line: str) -> None:
        """Write a result of one text column, in its order, as the lines of a file."""

    def name_query(self, name: str, query: str, row_count: int) -> None:
        """A view over about `row_count` rows. An engine may store a small one, to spare planning it at each use."""
        self.create_view(name, query)

    def create_table_of_sums(self, name: str, query: str) -> None:
        """A table whose query groups by a row's number. An engine may add up in an array, and not by hashes."""
        self.create_table(name, query)

    def declare_words(self, name: str, words: Iterable[str]) -> None:  # noqa: B027
        """Make `name` a type of text that holds only these words. An engine may store it as a small number."""

    def may_repeat_ids(self, *tables: str) -> list[bool]:
        """For each, which is SQL after `from`: False if a quick look proves that no two of its rows share an `id`."""
        return [True] * len(tables)

    def may_have_rows(self, *tables: str) -> list[bool]:
        """For each, which is SQL after `from`: False if a quick look proves that it is empty."""
        return [True] * len(tables)

    def count_rows(self, table: str, conditions: Sequence[str]) -> list[int]:
        """How many rows meet each condition."""
        tallies = ", ".join(f"count(*) filter (where {condition})" for condition in conditions)
        return list(self.one_row(f"select {tallies} from {table}"))

    @contextmanager
    def meanwhile(self, work: Callable[["Engine"], None]) -> Iterator[None]:
        """Have `work` done by the end of the block. It may run beside it, so neither may read what the other makes.

        It must use only the engine that it is given, which has the same tables.
        """
        work(self)
        yield

    def release(self) -> None:  # noqa: B027
        """Say that it will not be used again. It may close, and give back its memory, while the run goes on."""

    def one_row(self, query: str) -> Row:
        (row,) = self.rows(query)
        return row

    def first_rows(self, query: str) -> tuple[list[Row], int]:
        """As many rows as an error shows, and a count of the rest."""
        rows = list(self.rows(f"{query} limit {MAX_SHOWN}"))
        if len(rows) < MAX_SHOWN:
            return rows, 0
        return rows, self.one_row(f"select count(*) from ({query}) as found")[0] - len(rows)
