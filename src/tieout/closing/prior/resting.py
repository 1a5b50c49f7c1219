"""Old exports of shops and processors rest: they are not read again while nothing could change what was signed of them.

So a month costs about the same, however many downloads have piled up. Banks' statements and invoices are few, and are
always read. `waking.py` has what makes a run read further back after all.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta

import msgspec

from tieout.closing.files import JOB
from tieout.closing.prior.unchanged import downloads_as_signed
from tieout.closing.signatures.chain import SignedClose
from tieout.manifest import manifest_path, typed_part
from tieout.model.period import DAY, Span
from tieout.workspace import Workspace

EXPORTS = "exports"
"""The detail of a signed close's manifest that has its `ExportsRecord`."""

ALWAYS_READ = timedelta(weeks=12)
"""Before the period. Most refunds and disputes come within it, and a later one makes the run start again."""


class ExportsRecord(msgspec.Struct, frozen=True):
    """What a signed close notes, so that the next can tell which exports may rest."""

    days: dict[str, Span]  # Of each download of a shop or a processor.
    needed_from: date  # The day of their oldest row that is still open.
    rates: str  # A digest of those up to its last day.
    decisions: list[str]  # A digest of each that stood.


@dataclass(frozen=True)
class Resting:
    """Every row from `horizon` on is read. Exports that end before it are not."""

    record: ExportsRecord | None = None
    horizon: date = date.min
    unchanged: Mapping[str, Span] = field(default_factory=dict)  # The record's exports that are there as signed.

    def __bool__(self) -> bool:
        return bool(self.downloads)

    @property
    def downloads(self) -> dict[str, Span]:
        # On the company's clock, an export's last row may be of the next day.
        return {name: days for name, days in self.unchanged.items() if (self.horizon - days.last) > DAY}

    def back_to(self, day: date) -> "Resting":
        earlier = replace(self, horizon=min(day, self.horizon))
        return earlier if earlier else Resting()


def find_resting(closes: Sequence[SignedClose], space: Workspace) -> Resting:
    """Those that may rest for the period that follows these closes, as far as can be told before any file is read."""
    if not closes or space.has_tables or not (record := exports_record(closes[-1])):
        return Resting()
    as_signed = downloads_as_signed(closes[-1], space, record.days)
    unchanged = {name: days for name, days in record.days.items() if name in as_signed}
    others = [days.first for name, days in record.days.items() if name not in as_signed]
    usual = max(closes[-1].next_day, date.min + ALWAYS_READ) - ALWAYS_READ
    return Resting(record, usual, unchanged).back_to(min([record.needed_from, *others]))


def exports_record(close: SignedClose) -> ExportsRecord | None:
    detail = close.manifest.details.get(EXPORTS)
    return None if detail is None else typed_part(detail, ExportsRecord, manifest_path(close.folder, JOB))
