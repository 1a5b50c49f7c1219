"""A table that a run wrote, handed to Python as an Arrow stream or as plain rows. Money is exact in both."""

import csv
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tieout.engines.duck import parquet, read_csv
from tieout.engines.plain import plain_connection
from tieout.errors import InputError, Problem
from tieout.manifest import Manifest, sha256_if_present
from tieout.outputs.csv import restored


@dataclass(frozen=True)
class OutputTable:
    """A run's table, for `polars.DataFrame`, `pyarrow.table`, `pandas.DataFrame.from_arrow` or a loop over `rows()`.

    It is read from the run's file each time, so a run costs no more for having it.
    """

    path: Path
    digest: str = field(repr=False)
    types: Mapping[str, str] = field(repr=False)  # In SQL, for the columns of a CSV file that are not text.

    @classmethod
    def of(cls, folder: Path, manifest: Manifest, name: str, types: Mapping[str, str] | None = None) -> "OutputTable":
        """One of the CSV or Parquet files that `manifest` lists."""
        return cls(folder.absolute() / name, manifest.outputs[name], types or {})

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        # The stream holds the connection open for as long as it is read.
        return plain_connection().sql(self._query()).__arrow_c_stream__(requested_schema)

    def rows(self) -> Iterator[dict[str, Any]]:
        with plain_connection() as connection:
            names = [column[0] for column in connection.execute(self._query()).description or ()]
            while batch := connection.fetchmany(4096):
                yield from (dict(zip(names, row, strict=True)) for row in batch)

    def _query(self) -> str:
        if sha256_if_present(self.path) != self.digest:
            remedy = "Read a result's tables before the next run, or give each run its own output_dir."
            raise InputError(Problem(str(self.path), "is no longer as this run wrote it", remedy))
        if self.path.suffix == ".parquet":
            return f"from {parquet(self.path)}"
        with self.path.open(encoding="utf-8", newline="") as file:
            names = next(csv.reader(file))
        columns = ", ".join(f'{self._typed(name)} as "{name}"' for name in names)
        return f"select {columns} from {read_csv([self.path], names, ',', 1)}"

    def _typed(self, name: str) -> str:
        column = f'"{name}"'
        return f"cast({column} as {self.types[name]})" if name in self.types else restored(column)
