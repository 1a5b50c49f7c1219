"""A finished reconciliation, opened from its published files. The ledger's own steps read them."""

import logging
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct

from tieout.books.runner import SAVED_FILES, Runner
from tieout.engines.duck import Duck, parquet, read_csv
from tieout.errors import InputError, Problem
from tieout.manifest import manifest_path, read_manifest, relative, sha256_if_present, typed_part
from tieout.reconciliation.files import EXCEPTIONS, JOB, METRICS, exception_columns, metric_columns
from tieout.settings import Company
from tieout.sources.company import currency_named
from tieout.sources.tables import imported

log = logging.getLogger(__name__)

_LATER_COLUMNS = "select false as is_processor_record where false"  # Those that earlier ledgers lack.


class RunDetails(Struct):
    """The part of a manifest's details that is read back."""

    input_dir: Annotated[str, Meta(pattern=r"\A[^\x00]*\Z")] | None = None  # From the manifest's folder.
    workspace: Annotated[str, Meta(pattern=r"\A[^\x00]*\Z")] | None = None  # The same, for a close.
    not_hashed: list[str] = []  # The tables that were given from Python.


def run_folders(root: Path) -> list[Path]:
    """Where runs may be: in a folder itself, or in a workspace's folders for the two jobs."""
    return [root / "out", root / "output", root]


def has_reconciliation(folder: Path) -> bool:
    return manifest_path(folder, JOB).is_file()


class SavedRun:
    """Gives SQL for a run's files, which must be as the run wrote them."""

    job, customers_name = JOB, METRICS

    def __init__(self, folder: Path) -> None:
        path = manifest_path(folder, self.job)
        self.folder, self.manifest = folder, read_manifest(path)
        company = typed_part(self.manifest.settings.get("company", {}), Company, path)
        self.currency = currency_named(company.currency, str(path))

    def file(self, step: str) -> str:
        return f"from {parquet(self.unedited(SAVED_FILES[step]))}"

    def runner(self, engine: Duck) -> Runner:
        """A runner whose `ledger` is this run's."""
        runner = Runner(engine, self.currency, {"has_period": "true"})
        runner.provide("ledger_file", f"{self.file('ledger_file')} union all by name {_LATER_COLUMNS}")
        runner.build("ledger")
        return runner

    def customer_totals(self) -> str:
        """SQL for the customers' file: all text, with a ' before what a spreadsheet would run."""
        columns = list(metric_columns(self.currency).values())
        return f"from {read_csv([self.unedited(self.customers_name)], columns, ',', 1)}"

    def exceptions(self) -> str | None:
        """SQL for the exceptions' file, or None if it was edited: people work through it, and write in it."""
        if not self.is_unedited(EXCEPTIONS):
            log.warning("%s is not as the run wrote it, so flags are not shown.", self.folder / EXCEPTIONS)
            return None
        return f"from {read_csv([self.folder / EXCEPTIONS], list(exception_columns(self.currency).values()), ',', 1)}"

    def imported_table(self, name: str) -> Path | None:
        """An input that `import` wrote, if it is still there as the run read it."""
        input_dir = typed_part(self.manifest.details, RunDetails, manifest_path(self.folder, self.job)).input_dir
        if not input_dir:
            return None
        tables = self.folder / input_dir
        if relative(tables / imported.MANIFEST, self.folder) not in self.manifest.inputs:
            return None
        as_read = self.manifest.inputs.get(relative(tables / name, self.folder))
        return tables / name if as_read and sha256_if_present(tables / name) == as_read else None

    def is_unedited(self, name: str) -> bool:
        return sha256_if_present(self.folder / name) == self.manifest.outputs.get(name, "")

    def unedited(self, name: str) -> Path:
        if not self.is_unedited(name):
            remedy = "Restore it, or run the job again."
            raise InputError(Problem(str(self.folder / name), "is missing or was edited", remedy))
        return self.folder / name


def records(engine: Duck, columns: Mapping[str, str], rows: str) -> list[dict[str, Any]]:
    """Rows as dictionaries. `columns` gives SQL for each key, and `rows` is the SQL after `from`."""
    return list(stream_records(engine, columns, rows))


def stream_records(engine: Duck, columns: Mapping[str, str], rows: str) -> Iterator[dict[str, Any]]:
    for row in engine.rows(f"select {', '.join(columns.values())} from {rows}"):
        yield dict(zip(columns, row, strict=True))


def named(names: str) -> dict[str, str]:
    """Columns, separated by spaces, that keep their names."""
    return {name: name for name in names.split()}
