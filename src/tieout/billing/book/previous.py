"""The extract that a run is about to replace. It may be absent, or damaged: neither stops the run."""

from contextlib import suppress
from pathlib import Path

from tieout.billing.book.changes import Changes, compare
from tieout.billing.book.contract import Row, Totals, is_amount, read_totals, stream_rows
from tieout.billing.book.spooled_list import SpooledList
from tieout.errors import InputError, RunError
from tieout.manifest import sha256


class PreviousExtract:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.totals: Totals | None = None
        with suppress(InputError, OSError):
            totals = read_totals(path)
            self.totals = totals if is_amount(totals.fee_total_billable) else None

    def refuse_if_emptied(self, totals: Totals) -> None:
        had_rows = self.totals.placement_count if self.totals else self.path.exists()
        if had_rows and not totals.placement_count:
            raise RunError("The book is empty, and the previous one was not. If that is right, give --allow-empty.")

    def changes(self, rows: SpooledList[Row], digest: str, spool_folder: Path) -> Changes | None:
        with suppress(InputError):
            if self.totals and sha256(self.path) == digest:
                return compare(self.totals, (), (), spool_folder)
            if self.totals:
                return compare(self.totals, stream_rows(self.path), rows, spool_folder)
        return None
