"""One run, under the folder's lock: read, apply the rules, stage every output, publish."""

import hashlib
import logging
import os
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path

from msgspec.structs import asdict

from tieout.billing.book import views
from tieout.billing.book.assessment import Assessment
from tieout.billing.book.attempt import describe_old_extract, recording_attempt
from tieout.billing.book.contract import EXTRACT, JOB, Totals
from tieout.billing.book.drift import measure_drift, read_snapshot
from tieout.billing.book.history import History
from tieout.billing.book.options import Options
from tieout.billing.book.previous import PreviousExtract
from tieout.billing.book.reading import LAST_READ, BookReader
from tieout.billing.book.review import (
    FORMAT_VERSION,
    REVIEW,
    ReadSummary,
    Review,
    summarise_billable,
    summarise_holds,
    warnings_about,
)
from tieout.billing.book.spooled_list import SpooledList
from tieout.billing.book.store_upgrade import upgrade_store
from tieout.billing.book.tie_out import tie_out
from tieout.billing.placemint.clock import Clock
from tieout.billing.placemint.session import Session
from tieout.errors import RunError, TieoutError
from tieout.json_writer import write_json
from tieout.manifest import sha256, sha256_if_present
from tieout.publish import Publication, locked, staged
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
        with (
            locked(options.folder),
            recording_attempt(options.folder, clock) as record,
            staged(options.folder, JOB) as publication,
        ):
            result = _Run(options, publication, clock).read_and_publish()
            record |= {"summary": summary(result), "warnings": result.warnings}
            return result
    except TieoutError as error:
        error.add_note(describe_old_extract(options.folder, clock.now()))
        raise
    except KeyboardInterrupt:
        log.warning("Interrupted. %s", describe_old_extract(options.folder, clock.now()))
        raise


def summary(result: ExtractResult) -> dict[str, object]:
    return {key: value for key, value in vars(result).items() if key not in ("output_dir", "warnings")}


class _Run:
    def __init__(self, options: Options, publication: Publication, clock: Clock) -> None:
        self.options, self.publication, self.clock = options, publication, clock
        self.spool_folder = publication.stage.parent
        self.credentials = options.check()
        settings, settings_path = load_settings(Path(), options.config)
        self.settings, self.company = settings.book, settings.company.name
        self.inputs = {settings_path: sha256_if_present(settings_path)} if settings_path else {}
        self.previous = PreviousExtract(options.folder / EXTRACT)
        log.info("Outputs: %s", options.folder)

    def read_and_publish(self) -> ExtractResult:
        options = self.options
        session = Session(self.credentials, self.clock, deadline=options.deadline, max_rate=options.max_rate)
        tenant = hashlib.sha256(ascii((session.url, self.credentials.client_id)).encode()).hexdigest()
        upgrade_store(options.folder / STORE / LAST_READ, options.folder)
        with closing(session), closing(BookReader(options.folder / STORE, tenant, session, self.clock)) as reader:
            reader.read(resume=options.resume, incremental=options.incremental)
            assessment = Assessment(self.spool_folder, reader.store.accounts, self.settings.trading_statuses)
            assessment.assess(reader.store.placements.with_progress("Applying the rules"), look_up=session.account)
            review, history = self._write_outputs(reader, assessment)
            replace(self.publication, started_at=review.read.started_at).commit(
                settings={"book": self.settings},
                details={"vendor": session.url, "read": review.read, "totals": review.totals},
                inputs=self.inputs,
                optional=[views.WORKBOOK],
            )
            try:
                reader.mark_published()
                history.commit()
            except (OSError, RunError, sqlite3.Error) as error:
                review.warnings.append(f"The extract is published, but its store or history was not kept: {error}")
        for warning in review.warnings:
            log.warning("%s", warning)
        return ExtractResult(
            **asdict(review.totals),
            accounts_resolved=sum(
                account.hold_reason != "account_not_found" for account in assessment.accounts_on_book()
            ),
            placement_pages=session.replies["/api/placements"],
            client_pages=session.replies["/api/clients"],
            token_mints=session.token_mints,
            output_dir=options.folder,
            warnings=tuple(review.warnings),
        )

    def _write_outputs(self, reader: BookReader, assessment: Assessment) -> tuple[Review, History]:
        stage, state, now = self.publication.stage, reader.store.state, self.clock.now()
        began, ended = state.started_at.replace(microsecond=0), now.replace(microsecond=0)
        read = ReadSummary(state.mode, began, ended, reader.store.placements.count())
        totals = assessment.totals()
        if not self.options.allow_empty:
            self.previous.refuse_if_emptied(totals)
        write_json(stage / EXTRACT, asdict(totals) | {"placements": assessment.rows})
        digest = sha256(stage / EXTRACT)
        history = History(self.publication, now, self.settings.keep_days, digest)
        with ThreadPoolExecutor(1) as pool:
            compressed = pool.submit(history.prepare, EXTRACT)  # The slowest step left, and it needs no Python.
            tie_out(stage / EXTRACT, assessment, read.placements)
            review = self._review(reader, assessment, read, totals, digest)
            write_json(stage / REVIEW, review)
            views.write_review_page(
                stage / views.PAGE,
                review,
                assessment,
                self.settings.currency,
                self.company,
                self.publication.started_at,
            )
            if self.options.xlsx:
                views.write_book_workbook(stage / views.WORKBOOK, review, assessment)
            compressed.result()
        history.prepare(REVIEW)
        return review, history

    def _review(
        self, reader: BookReader, assessment: Assessment, read: ReadSummary, totals: Totals, digest: str
    ) -> Review:
        missed = SpooledList(self.spool_folder / "missed", str)
        warnings = []
        try:  # The run's last requests, so that the whole book in hand is published whatever comes of them.
            missed.extend(reader.missed_by_incremental_reads(self.spool_folder))
        except TieoutError as error:
            cause = str(error).partition(". ")[0]  # The rest is a remedy for a failed run.
            warnings.append(f"The book is whole, but whether incremental reads missed changes is not known: {cause}.")
        review = Review(
            format_version=FORMAT_VERSION,
            read=read,
            totals=totals,
            warnings=warnings,
            holds=summarise_holds(assessment),
            billable=summarise_billable(assessment),
            changes=self.previous.changes(assessment.rows, digest, self.spool_folder),
            drift=None,
            missed_by_incremental_reads=missed,
            retired_placements=assessment.retired,
            accounts_without_placements=[account for account in assessment.accounts.values() if not account.placements],
        )
        review.warnings += warnings_about(review, self.previous.totals)
        if not review.changes and self.previous.path.exists():
            review.warnings.append("The previous extract cannot be read, so the changes since it are not known.")
        if self.options.snapshot:
            snapshot = read_snapshot(self.options.snapshot)
            review.drift = measure_drift(snapshot, assessment, self.spool_folder)
            if snapshot.sha256 or not os.path.lexists(snapshot.path):
                self.inputs[snapshot.path] = snapshot.sha256
            if snapshot.fault:
                review.warnings.append(f"The snapshot {snapshot.path} cannot be read, so no drift: {snapshot.fault}.")
        return review
