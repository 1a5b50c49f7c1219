"""A finished reconciliation, opened from its published files."""

import logging
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tieout.engines.duck import Duck, parquet, read_csv
from tieout.errors import InputError, Problem
from tieout.manifest import Manifest, manifest_path, read_manifest, sha256_if_present
from tieout.revenue.files import CUSTOMERS, EXCEPTION_HEADER, EXCEPTIONS, JOB, LEDGER, METRIC_HEADER, METRICS, ORDERS

log = logging.getLogger(__name__)

_FILES = {"ledger": LEDGER, "orders": ORDERS, "customers": CUSTOMERS, "metrics": METRICS, "exceptions": EXCEPTIONS}
_HEADERS = {METRICS: METRIC_HEADER, EXCEPTIONS: EXCEPTION_HEADER}


def run_folders(root: Path) -> list[Path]:
    """Where runs may be: in a folder itself, or in a workspace's folders for the two jobs."""
    return [root / "out", root / "output", root]


def has_reconciliation(folder: Path) -> bool:
    return manifest_path(folder, JOB).is_file()


def open_run(engine: Duck, folder: Path, views: Iterable[str], prefix: str = "") -> Manifest:
    """Make those views of the run's files, which must be as the run wrote them."""
    manifest = read_manifest(manifest_path(folder, JOB))
    for view in views:
        name = _FILES[view]
        if sha256_if_present(path := folder / name) == manifest.outputs.get(name, ""):
            engine.create_view(
                prefix + view, f"from {read_csv([path], _HEADERS[name], ',', 1) if name in _HEADERS else parquet(path)}"
            )
        elif name == EXCEPTIONS:  # People work through this one, and write in it.
            log.warning("%s is not as the run wrote it, so flags are not shown.", path)
            engine.load_rows(prefix + view, dict.fromkeys(EXCEPTION_HEADER, "varchar"), [])
        else:
            raise InputError(Problem(str(path), "is missing or was edited", "Restore it, or reconcile again."))
    return manifest


def records(engine: Duck, columns: str, rows: str) -> list[dict[str, Any]]:
    """Rows as dictionaries. `columns` are separated by commas, each a name or `expression as name`."""
    names = [column.split()[-1] for column in columns.split(", ")]
    return [dict(zip(names, row, strict=True)) for row in engine.rows(f"select {columns} from {rows}")]
