"""A close, drafted or signed, opened from its published files."""

import logging
from decimal import Decimal
from pathlib import Path
from typing import Any

import msgspec

from tieout.audit.saved import SavedRun, named, records
from tieout.books.build import MOVEMENTS
from tieout.closing import files
from tieout.closing.files import DEBT_COLUMNS, EXCEPTION_COLUMNS, PAYOUT_COLUMNS
from tieout.closing.saved_exceptions import read_exceptions
from tieout.engines.duck import Duck, parquet, read_csv
from tieout.engines.sql import literal
from tieout.manifest import manifest_path, read_manifest, typed_part
from tieout.model.period import Period
from tieout.outputs.csv import defused, restored

log = logging.getLogger(__name__)


def has_close(folder: Path) -> bool:
    return manifest_path(folder, files.JOB).is_file()


def drafts_in(root: Path) -> list[Path]:
    """A workspace's drafts, the latest first."""
    return _latest_first([folder for folder in (root / "out", *sorted(root.glob("out/*/"))) if has_close(folder)])


def closes_in(root: Path) -> list[Path]:
    """The folder itself if it is a close, or else a workspace's drafts and signed closes, the latest first."""
    if has_close(root):
        return [root]
    return _latest_first([*drafts_in(root), *filter(has_close, sorted(root.glob(f"{files.CLOSES}/*/")))])


def _latest_first(folders: list[Path]) -> list[Path]:
    def made_at(folder: Path) -> tuple[object, int]:
        path = manifest_path(folder, files.JOB)
        return read_manifest(path).started_at, path.stat().st_mtime_ns

    return sorted(folders, key=made_at, reverse=True)


class SavedClose(SavedRun):
    job, customers_name = files.JOB, files.CUSTOMERS

    @property
    def period(self) -> Period:
        return typed_part(self.manifest.details.get("period", {}), Period, manifest_path(self.folder, self.job))

    def movements(self) -> str:
        return f"from {parquet(self.unedited(MOVEMENTS))}"

    def exceptions(self) -> None:
        """A close lists them in another form, which `exceptions_with_key` reads."""

    def payout(self, engine: Duck, facts: dict[str, Any]) -> dict[str, Any]:
        """What the close says of a payout, if its period has it."""
        is_its = f"payout_id = {defused(literal(facts['payout']))} and account = {defused(literal(facts['account']))}"
        rows = f"{read_csv([self.unedited(files.PAYOUTS)], PAYOUT_COLUMNS, ',', 1)} where {is_its}"
        return next(iter(records(engine, named("status contents"), rows)), {})

    def debts(self, engine: Duck, number: str) -> list[dict[str, Any]]:
        """The invoice's row of the aged debtors, if it was open. None from a file that was edited."""
        if not self.is_unedited(files.AGED_DEBTORS):
            return []
        rows = read_csv([self.folder / files.AGED_DEBTORS], list(DEBT_COLUMNS), ",", 1)
        columns = {name: restored(name) for name in DEBT_COLUMNS if name != "invoice"}
        found = records(engine, columns, f"{rows} where invoice = {defused(literal(number))}")
        figures = {"total": Decimal, "owed": Decimal, "days_overdue": int}
        return [row | {name: typed(row[name]) for name, typed in figures.items()} for row in found]

    def candidates_for(self, key: str) -> list[dict[str, Any]]:
        """The decisions that are likely to settle an exception. An earlier release's close lists none."""
        if not self.is_unedited(files.EXCEPTIONS_IN_FULL):
            return []
        its_own = (exception for exception in read_exceptions(self.folder) if exception.key == key)
        return [msgspec.to_builtins(candidate) for exception in its_own for candidate in exception.candidates]

    def exceptions_with_key(self, engine: Duck, key: str) -> list[dict[str, Any]]:
        """The rows of exceptions.csv with this key, unless it was edited: people write in it as they work."""
        if not self.is_unedited(files.EXCEPTIONS):
            log.warning("%s is not as the run wrote it, so its keys are not looked up.", self.folder / files.EXCEPTIONS)
            return []
        rows = f"{read_csv([self.folder / files.EXCEPTIONS], EXCEPTION_COLUMNS, ',', 1)} where key = {literal(key)}"
        found = records(engine, {name: f'"{name}"' for name in EXCEPTION_COLUMNS[1:]}, rows)
        return [row | {"amount": row["amount"] and Decimal(row["amount"])} for row in found]
