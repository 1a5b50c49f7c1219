"""Old exports of shops and processors rest: they are not read again while nothing could change what was signed of them.

So a month costs about the same, however many downloads have piled up. Banks' statements and invoices are few, and are
always read. Three things make a run read further back: what the last close left open (`signatures/exports_record.py`),
what today's files name (`waking.py`), and what the close then finds (`reading_further.py`).
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta

import msgspec

from tieout.closing.files import JOB
from tieout.closing.prior.unchanged import downloads_as_signed
from tieout.closing.signatures.chain import SignedClose
from tieout.engines import Engine
from tieout.engines.sql import literal
from tieout.manifest import manifest_path, typed_part
from tieout.model.decisions import Decision
from tieout.model.keys import digest_of
from tieout.model.period import DAY, Span, day_before
from tieout.workspace import Workspace

EXPORTS = "exports"
"""The detail of a signed close's manifest that has its `ExportsRecord`."""

ALWAYS_READ = timedelta(weeks=8)
"""Before the period. A refund of an older sale makes the run start again with more files."""


class ExportsRecord(msgspec.Struct, frozen=True):
    """What a signed close notes, so that the next can tell which exports may rest."""

    days: dict[str, Span]  # Of each download of a shop or a processor.
    needed_from: date  # The day of their oldest row that is still open.
    rates: str  # A digest of those up to its last day.
    decisions: list[str]  # A digest of each that stood.


@dataclass(frozen=True)
class Resting:
    """Exports that end before `horizon` are not read. Their days stand as signed, even if another export has some."""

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
        """`day` is on an export's clock, and may be the company's day before."""
        earlier = replace(self, horizon=min(day_before(day), self.horizon))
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


def digest_of_rates(engine: Engine, last_day: date) -> str:
    rates = f"rates where day is null or day <= {literal(last_day)}"
    text = "string_agg(concat_ws(' ', currency, day, rate), ',' order by currency, day)"
    return str(engine.one_row(f"select sha256({text}) from {rates}")[0])


def digest_of_decision(decision: Decision) -> str:
    return digest_of(decision.substance, None, None)
