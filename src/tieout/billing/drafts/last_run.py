"""What the last run of `bill` in a workspace drafted and held back, from its manifest."""

from dataclasses import dataclass, replace
from datetime import date, datetime
from pathlib import Path

from tieout.billing.drafts.due import Held, HeldAccount
from tieout.billing.drafts.given_numbers import JOB
from tieout.manifest import manifest_path, read_manifest, typed_part


@dataclass(frozen=True)
class LastRun:
    book: str  # Its path.
    format: str
    date: date
    warnings: list[str]
    held_accounts: list[HeldAccount]
    held_for_invoices: list[Held]
    run_at: datetime
    read: dict[str, str | None]  # The digest of each file that it looked for, by its path from the run's folder.


def last_run(folder: Path) -> LastRun | None:
    """The last run in the folder, if there was one and it recorded its book."""
    path = manifest_path(folder, JOB)
    if not path.is_file() or "book" not in (manifest := read_manifest(path)).details:
        return None
    run = typed_part(manifest.details | {"run_at": manifest.started_at}, LastRun, path)
    return replace(run, book=str((folder / run.book).resolve()))
