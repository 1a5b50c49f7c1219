"""A finished reconciliation, opened from its published files."""

from pathlib import Path
from typing import Any

from tieout.engines.duck import Duck, parquet, read_csv
from tieout.errors import InputError, Problem
from tieout.manifest import Manifest, manifest_path, read_manifest
from tieout.revenue.files import CUSTOMERS, EXCEPTION_HEADER, EXCEPTIONS, JOB, LEDGER, METRIC_HEADER, METRICS, ORDERS

_HEADERS = {METRICS: METRIC_HEADER, EXCEPTIONS: EXCEPTION_HEADER}


def run_folders(root: Path) -> list[Path]:
    """Where runs may be: in a folder itself, or in a workspace's folders for the two jobs."""
    return [root / "out", root / "output", root]


def has_reconciliation(folder: Path) -> bool:
    return manifest_path(folder, JOB).is_file()


def open_run(engine: Duck, folder: Path, prefix: str = "") -> Manifest:
    """Make the views ledger, orders, customers, metrics and exceptions."""
    manifest = read_manifest(manifest_path(folder, JOB))
    files = {"ledger": LEDGER, "orders": ORDERS, "customers": CUSTOMERS, "metrics": METRICS, "exceptions": EXCEPTIONS}
    for view, name in files.items():
        if not (path := folder / name).exists():
            raise InputError(Problem(str(path), "is missing", "Restore it, or run tieout reconcile again."))
        source = read_csv(path, _HEADERS[name], ",", 1) if name in _HEADERS else parquet(path)
        engine.view(prefix + view, f"from {source}")
    return manifest


def records(engine: Duck, columns: str, rows: str) -> list[dict[str, Any]]:
    """Rows as dictionaries. `columns` are separated by commas, each a name or `expression as name`."""
    names = [column.split()[-1] for column in columns.split(", ")]
    return [dict(zip(names, row, strict=True)) for row in engine.rows(f"select {columns} from {rows}")]
