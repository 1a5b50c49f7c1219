"""One run, under the folder's lock: read, apply the rules, stage every output, publish."""

import hashlib
import logging
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path

from msgspec.structs import asdict

from tieout.book import drift, review, views
from tieout.book.attempt import recorded, what_is_left
from tieout.book.contract import EXTRACT, JOB, Totals
from tieout.book.history import History
from tieout.book.ledger import Ledger
from tieout.book.listing import Listing
from tieout.book.options import Options
from tieout.book.previous import Previous
from tieout.book.reading import Reader
from tieout.book.tie_out import tie_out
from tieout.errors import RunError, TieoutError
from tieout.json_writer import write_json
from tieout.manifest import sha256, sha256_if_present
from tieout.placemint.clock import Clock
from tieout.placemint.session import Session
from tieout.publish import Publication, publishing
from tieout.settings import load_settings

log = logging.getLogger(__name__)

STORE = ".tieout-book"


@dataclass(frozen=True)
class ExtractResult:
    placement_count: int
    billable_count: int
    on_hold_count: int
    fee_total_billable: Decimal
    accounts_resolved: int  # Accounts that have placements and that Placemint holds.
    placement_pages: int
    client_pages: int
    token_mints: int
    output_dir: Path
    warnings: tuple[str, ...]


def run(options: Options, clock: Clock) -> ExtractResult:
    try:
        with publishing(options.folder, JOB) as publication, recorded(publication, clock) as record:
            result = _Run(options, publication, clock).result()
            record |= {"summary": summary(result), "warnings": result.warnings}
            return result
    except TieoutError as error:
        error.add_note(what_is_left(options.folder, clock.now()))
        raise
    except KeyboardInterrupt:
        log.warning("Interrupted. %s", what_is_left(options.folder, clock.now()))
        raise


def summary(result: ExtractResult) -> dict[str, object]:
    return {key: value for key, value in vars(result).items() if key not in ("output_dir", "warnings")}


class _Run:
    def __init__(self, options: Options, publication: Publication, clock: Clock) -> None:
        self.options, self.publication, self.clock = options, publication, clock
        self.scratch = publication.stage.parent
        self.credentials = options.check()
        settings, settings_path = load_settings(Path(), options.config)
        self.settings = settings.book
        self.inputs = {settings_path: sha256_if_present(settings_path)}
        self.previous = Previous(options.folder / EXTRACT)
        log.info("Outputs: %s", options.folder)

    def result(self) -> ExtractResult:
        options = self.options
        session = Session(self.credentials, self.clock, deadline=options.deadline, max_rate=options.max_rate)
        tenant = hashlib.sha256(ascii((session.url, self.credentials.client_id)).encode()).hexdigest()
        with closing(session), closing(Reader(options.folder / STORE, tenant, session, self.clock)) as reader:
            reader.read(resume=options.resume, incremental=options.incremental)
            ledger = Ledger(self.scratch, reader.store.accounts, self.settings.trading_statuses)
            ledger.post(reader.store.placements.with_progress("Applying the rules"), look_up=session.account)
            found, history = self._stage(reader, ledger)
            replace(self.publication, started_at=found.read.started_at).commit(
                settings={"book": self.settings},
                details={"vendor": session.url, "read": found.read, "totals": found.totals},
                inputs=self.inputs,
                optional=[views.WORKBOOK],
            )
            try:
                reader.keep()
                history.commit()
            except (OSError, RunError) as error:
                found.warnings.append(f"The extract is published, but its store or history was not kept: {error}")
        for warning in found.warnings:
            log.warning("%s", warning)
        return ExtractResult(
            **asdict(found.totals),
            accounts_resolved=sum(account.hold_reason != "account_not_found" for account in ledger.on_book()),
            placement_pages=session.replies["/api/placements"],
            client_pages=session.replies["/api/clients"],
            token_mints=session.token_mints,
            output_dir=options.folder,
            warnings=tuple(found.warnings),
        )

    def _stage(self, reader: Reader, ledger: Ledger) -> tuple[review.Review, History]:
        stage, state, now = self.publication.stage, reader.store.state, self.clock.now()
        began, ended = state.started_at.replace(microsecond=0), now.replace(microsecond=0)
        read = review.Read(state.mode, began, ended, reader.store.placements.count())
        totals = ledger.totals()
        if not self.options.allow_empty:
            self.previous.refuse_if_emptied(totals)
        write_json(stage / EXTRACT, asdict(totals) | {"placements": ledger.rows})
        digest = sha256(stage / EXTRACT)
        history = History(self.publication, now, self.settings.keep_days, digest)
        with ThreadPoolExecutor(1) as pool:
            compressed = pool.submit(history.prepare, EXTRACT)  # The slowest step left, and it needs no Python.
            tie_out(stage / EXTRACT, ledger, read.placements)
            found = self._review(reader, ledger, read, totals, digest)
            write_json(stage / review.REVIEW, found)
            views.write_review_page(stage / views.PAGE, found, ledger, self.settings.currency)
            if self.options.xlsx:
                views.write_book_workbook(stage / views.WORKBOOK, found, ledger)
            compressed.result()
        history.prepare(review.REVIEW)
        return found, history

    def _review(self, reader: Reader, ledger: Ledger, read: review.Read, totals: Totals, digest: str) -> review.Review:
        missed = Listing(self.scratch / "missed", str, lambda _: None)
        missed.extend(placement.id for placement in reader.missed_by_incremental_reads())
        found = review.Review(
            format_version=review.FORMAT_VERSION,
            read=read,
            totals=totals,
            warnings=[],
            holds=review.holds(ledger),
            billable=review.billable(ledger),
            changes=self.previous.changes(ledger.rows, digest, self.scratch),
            drift=None,
            missed_by_incremental_reads=missed,
            retired_placements=ledger.retired,
            accounts_without_placements=[account for account in ledger.accounts.values() if not account.placements],
        )
        found.warnings += review.concerns(found, self.previous.totals)
        if not found.changes and self.previous.path.exists():
            found.warnings.append("The previous extract cannot be read, so the changes since it are not known.")
        if self.options.snapshot:
            snapshot = drift.read_snapshot(self.options.snapshot)
            found.drift = drift.measure(snapshot, ledger, self.scratch)
            if snapshot.sha256 or not os.path.lexists(snapshot.path):
                self.inputs[snapshot.path] = snapshot.sha256
            if snapshot.fault:
                found.warnings.append(f"The snapshot {snapshot.path} cannot be read, so no drift: {snapshot.fault}.")
        return found
