"""Bring a store up to date with Placemint: afresh, carrying on a failed read, or from what changed.

`reading.sqlite` is the read in hand. It becomes `last.sqlite` once its extract is published, so an incremental read
only ever builds on a whole book.
"""

import logging
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import datetime, timedelta
from pathlib import Path

from msgspec.structs import replace

from tieout.billing.book.missed import missed_placement_ids
from tieout.billing.book.stamps import catch_up_from
from tieout.billing.book.store import State, Store
from tieout.billing.placemint.bookmark import Bookmark
from tieout.billing.placemint.clock import Clock
from tieout.billing.placemint.paging import ListReader
from tieout.billing.placemint.records import Account, ListPage, Placement
from tieout.billing.placemint.session import Session

log = logging.getLogger(__name__)

LAST_READ = "last.sqlite"
_RESUMABLE_FOR = timedelta(hours=6)
_FULL_READ_EVERY = timedelta(days=7, hours=-6)  # Less a margin, so that a nightly job keeps to one weekday.


class BookReader:
    store: Store

    def __init__(self, folder: Path, tenant: str, session: Session, clock: Clock) -> None:
        self._tenant, self._session, self._clock = tenant, session, clock
        self._reading_path, self._last_path = folder / "reading.sqlite", folder / LAST_READ
        folder.mkdir(exist_ok=True)

    def read(self, *, resume: bool, incremental: bool) -> None:
        try:
            is_whole = (resume and self._resume()) or (incremental and self._read_changes())
        except sqlite3.DatabaseError as error:  # Damage that shows only in use. A full disk will stop us again.
            log.info("Reading everything: the store cannot be built on (%s)", error)
            is_whole = False
        if not is_whole:
            self.close()
            now = self._clock.now()
            self.store = Store.create(self._reading_path, State(self._tenant, "full", now, now))
            self._finish_placements()
        self.store.state.read_until = self._clock.now()
        self.store.save()
        self.store.accounts.clear()  # Always read in full, and last: a stale copy would bill closed accounts.
        account_reader = ListReader(self._session, "clients", ListPage[Account], self.store.accounts, {})
        self.store.accounts.drop(before_sweep=account_reader.read(Bookmark()))
        self.store.save()

    def missed_by_incremental_reads(self, spool_folder: Path) -> Iterator[str]:
        """Give the ids that `modified_since` gets wrong, if this was a full read and the last one relied on it."""
        if self.store.state.mode == "incremental":
            return
        last = Store.open(self._last_path, self._tenant, ["incremental", "resumed"])
        if last:
            with closing(last):
                yield from missed_placement_ids(self.store, last, self._session, spool_folder)

    def mark_published(self) -> None:
        """Make this the read that later runs build on. It is then no longer one to resume."""
        self.store.close()
        self._reading_path.replace(self._last_path)

    def close(self) -> None:
        if hasattr(self, "store"):
            self.store.close()

    def _resume(self) -> bool:
        store = Store.open(self._reading_path, self._tenant, ["full", "resumed"])
        if store:
            self.store = store
        if not store or not self._is_within(store.state.started_at, _RESUMABLE_FOR):
            log.info("There is no failed read of the last 6 hours to resume")
            return False
        log.info("Resuming the read that began at %s", f"{store.state.started_at:%Y-%m-%d %H:%M:%S} UTC")
        store.state.mode = "resumed"
        if store.state.read_until is None:
            self._finish_placements()
        return self._catch_up(catch_up_from(store.placements, store.state.started_at, self._clock.now()))

    def _read_changes(self) -> bool:
        self.close()
        last = Store.open(self._last_path, self._tenant)
        if not last:
            log.info("Reading everything: there is no earlier read to build on")
            return False
        with closing(last):
            if not self._is_within(last.state.full_read_at, _FULL_READ_EVERY):
                log.info("Reading everything, as is done once a week")
                return False
            state = replace(last.state, mode="incremental", started_at=self._clock.now(), read_until=None)
            self.store = Store.create(self._reading_path, state)
            last.database.backup(self.store.database)
            self.store.save()
            began, ended = last.state.started_at, last.state.read_until
            since = catch_up_from(last.placements, began, ended) if ended else None
        return self._catch_up(since)

    def _finish_placements(self) -> None:
        try:
            first_sweep = self._placement_reader({}).read(self.store.state.bookmark)
        except BaseException:
            with suppress(sqlite3.Error):
                self.store.save()  # For --resume.
            raise
        self.store.placements.drop(before_sweep=first_sweep)
        self.store.state.read_until = self._clock.now()

    def _catch_up(self, since: str | None) -> bool:
        """Read what changed. False if that does not leave us with the whole book."""
        if since is None:
            log.info("Reading everything: the placements give no updated_at to go back to")
            return False
        log.info("Reading placements modified since %s", since)
        self._placement_reader({"modified_since": since}).read(self.store.state.bookmark.next_pass())
        total = self._session.get("/api/placements", ListPage[Placement], {"offset": 0, "limit": 1}).total
        stored = self.store.placements.count()
        if stored != total:
            log.info("Reading everything: we have %s placements, and Placemint counts %s", stored, total)
        return stored == total

    def _placement_reader(self, query: dict[str, str]) -> ListReader[Placement]:
        return ListReader(self._session, "placements", ListPage[Placement], self.store.placements, query)

    def _is_within(self, then: datetime, age: timedelta) -> bool:
        return timedelta(0) <= self._clock.now() - then < age
