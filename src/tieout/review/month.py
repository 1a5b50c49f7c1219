"""A close as the review shows it: drafted, signed or withdrawn, and read from the files that it wrote."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal
from pathlib import Path

import msgspec

from tieout.closing import files
from tieout.closing.exceptions import Weight, stop_signing, with_acceptances
from tieout.closing.result import AccountFigures, Level, Step
from tieout.closing.saved_exceptions import SavedException, read_exceptions
from tieout.errors import InputError, Problem
from tieout.manifest import Manifest, manifest_path, read_manifest, typed_part
from tieout.model.decisions import ACCEPT, Decision
from tieout.model.period import Period
from tieout.model.proofs import LedgerFigure, Proof
from tieout.money import Currency
from tieout.review.file_state import known_digest
from tieout.scratch import PrivateFolder
from tieout.settings import Chart, Company
from tieout.sources.company import currency_named


class Summary(msgspec.Struct, frozen=True):
    """What close.json has. What has a default is not in the closes of every release."""

    company: str
    currency: str
    revenue: dict[str, Decimal | None]
    accounts: list[AccountFigures]
    in_transit: Decimal | None
    missing_payouts: Decimal | None
    receivables: dict[str, Decimal | None]
    proofs: list[Proof]
    notes: list[str]
    signed_by: str | None
    signed_at: datetime | None
    warnings: list[str] = []
    earned_bridge: list[Step] = []
    bank_bridge: list[Level] = []
    ledger: list[LedgerFigure] = []

    @property
    def has_money(self) -> bool:
        return any(self.revenue.values()) or any(account.money_in or account.money_out for account in self.accounts)


@dataclass(frozen=True)
class Month:
    name: str  # In its addresses: the period's, or the folder's of one that was withdrawn.
    folder: Path
    manifest: Manifest
    summary: Summary
    exceptions: Sequence[SavedException]
    proofs: Sequence[Proof]
    private_folder: PrivateFolder | None = None  # A draft is read from a copy, which no run replaces under a page.

    @property
    def period(self) -> Period:
        return typed_part(self.manifest.details["period"], Period, self.folder)

    @property
    def currency(self) -> Currency:
        return currency_named(self.summary.currency, files.SUMMARY)

    @property
    def materiality(self) -> Decimal:
        return typed_part(self.manifest.settings.get("company", {}), Company, self.folder).materiality

    @property
    def chart(self) -> Chart:
        return typed_part(self.manifest.settings.get("accounts", {}), Chart, self.folder)

    @property
    def is_draft(self) -> bool:
        return self.summary.signed_by is None

    @property
    def is_withdrawn(self) -> bool:
        return self.folder.parent.name == files.WITHDRAWN

    @property
    def open_exceptions(self) -> list[SavedException]:
        return [exception for exception in self.exceptions if exception.is_open]

    @property
    def obstacles(self) -> list[SavedException]:
        return [exception for exception in self.exceptions if exception.stops_signing]

    def exception(self, key: str) -> SavedException | None:
        return next((exception for exception in self.exceptions if exception.key == key), None)

    def has(self, file: str) -> bool:
        return file in self.manifest.outputs

    def rows_of(self, file: str) -> list[dict[str, str]]:
        """The rows of one of its short CSV files, or none if it lacks that."""
        return _rows(self.folder / file) if self.has(file) else []

    def with_acceptances(self, standing: Sequence[Decision]) -> "Month":
        """The same books under decisions that differ only in what is accepted, and in who decided and why."""
        by_word_and_key = {(decision.word, decision.key): decision for decision in standing}
        decided = {
            exception.key: by_word_and_key.get((exception.decision or "", exception.decision_key or ""))
            or by_word_and_key.get((ACCEPT, exception.key))
            for exception in self.exceptions
        }
        still_open = [exception for exception in self.exceptions if not decided[exception.key]]
        weights = [Weight(exception.is_of_a_proof, exception.value) for exception in still_open]
        stops = dict(zip((one.key for one in still_open), stop_signing(weights, self.materiality), strict=True))
        exceptions = [_as_decided(one, decided[one.key], stops.get(one.key, False)) for one in self.exceptions]
        exceptions.sort(key=SavedException.rank)
        return replace(self, exceptions=exceptions, proofs=with_acceptances(self.proofs, decided))


def open_month(name: str, folder: Path, private_folder: PrivateFolder | None = None) -> Month:
    """Open a close, whose files must be as it wrote them."""
    manifest = read_manifest(manifest_path(folder, files.JOB))
    if edited := [file for file, digest in manifest.outputs.items() if known_digest(folder / file) != digest]:
        found, remedy = "is missing, or is not as the close wrote it", "Restore it from your backup."
        raise InputError(*(Problem(str(folder / file), found, remedy) for file in edited))
    summary = msgspec.json.decode((folder / files.SUMMARY).read_bytes(), type=Summary)
    has_all = files.EXCEPTIONS_IN_FULL in manifest.outputs
    exceptions = read_exceptions(folder) if has_all else _exceptions_of_the_table(folder)
    return Month(name, folder, manifest, summary, exceptions, summary.proofs, private_folder)


def _exceptions_of_the_table(folder: Path) -> list[SavedException]:
    rows = [{column: cell or None for column, cell in row.items()} for row in _rows(folder / files.EXCEPTIONS)]
    return msgspec.convert([row | {"action": row["action"] or ""} for row in rows], list[SavedException])


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def _as_decided(exception: SavedException, decision: Decision | None, stops_signing: bool) -> SavedException:
    if not decision:
        undecided = dict.fromkeys(["decision", "decision_key", "to", "by", "reason"])
        return msgspec.structs.replace(exception, status="open", stops_signing=stops_signing, **undecided)
    return msgspec.structs.replace(
        exception,
        status="decided",
        stops_signing=False,
        decision=decision.word,
        decision_key=decision.key,
        to=decision.to or None,
        by=decision.by,
        reason=decision.reason,
    )
