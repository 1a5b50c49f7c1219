"""Placemint's records in SQLite, so that memory stays flat and a failed read can be carried on."""

import logging
import sqlite3
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import repeat
from pathlib import Path
from typing import Generic, Literal

import msgspec
from msgspec import Struct

from tieout.placemint.paging import Bookmark
from tieout.placemint.records import Account, Placement, Record, decoder

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
Mode = Literal["full", "resumed", "incremental"]

_SCHEMA = f"""
create table placements (id text not null unique, sweep integer not null, record blob not null);
create table accounts (id text not null unique, sweep integer not null, record blob not null);
create table state (json blob not null);
insert into state values ('');
pragma user_version = {FORMAT_VERSION};
"""
_encode = msgspec.json.Encoder().encode


class State(Struct):
    tenant: str
    mode: Mode
    started_at: datetime
    full_read_at: datetime
    bookmark: Bookmark = Bookmark()
    read_until: datetime | None = None  # None while the list of placements is unfinished.


class Store:
    def __init__(self, path: Path, connection: sqlite3.Connection, state: State) -> None:
        self.path, self.db, self.state = path, connection, state
        self.placements = Table(self, "placements", Placement)
        self.accounts = Table(self, "accounts", Account)

    @classmethod
    def create(cls, path: Path, state: State) -> "Store":
        for leftover in path.parent.glob(f"{path.name}*"):
            leftover.unlink()
        store = cls(path, _connect(path), state)
        store.db.executescript(_SCHEMA)
        store.save()
        return store

    @classmethod
    def open(cls, path: Path, tenant: str) -> "Store | None":
        """The store at `path`, or None if there is none that can be trusted."""
        if not path.is_file():
            return None
        db = None
        try:
            db = _connect(path)
            if db.execute("pragma user_version").fetchone() != (FORMAT_VERSION,):
                fault = "has another format"
            elif db.execute("pragma quick_check(1)").fetchone() != ("ok",):
                fault = "is damaged"
            elif (
                state := msgspec.json.decode(*db.execute("select json from state").fetchone(), type=State)
            ).tenant != tenant:
                fault = "is from another tenant"
            else:
                return cls(path, db, state)
        except (sqlite3.DatabaseError, msgspec.DecodeError):
            fault = "is unreadable"
        if db:
            db.close()
        log.info("The store %s %s, so it will be rebuilt", path, fault)
        return None

    def save(self) -> None:
        self.db.execute("update state set json = ?", [_encode(self.state)])
        self.db.commit()

    def close(self) -> None:
        self.db.close()

    def differing_from(self, other: Path) -> Iterator[Placement]:
        """Our placements that the other store lacks, or has otherwise."""
        self.db.execute("attach ? as other", [str(other)])
        rows = self.db.execute(
            "select ours.record from placements as ours left join other.placements as theirs using (id) "
            "where ours.record is not theirs.record order by ours.id"
        )
        yield from map(decoder(Placement).decode, (record for (record,) in rows))
        self.db.execute("detach other")


class Table(Generic[Record]):
    """One list's records: the shelf that paging fills."""

    def __init__(self, store: Store, name: Literal["placements", "accounts"], shape: type[Record]) -> None:
        self._store, self._db, self._name = store, store.db, name
        self._decode = decoder(list[shape]).decode  # type: ignore[valid-type]
        self._unsaved = 0

    def put(self, records: Sequence[Record], bookmark: Bookmark) -> None:
        self._db.executemany(
            f"insert into {self._name} values (?, ?, ?) "
            "on conflict (id) do update set sweep = excluded.sweep, record = excluded.record",
            zip([record.id for record in records], repeat(bookmark.sweep), map(_encode, records)),
        )
        if self._name == "placements":
            self._store.state.bookmark = bookmark
            self._unsaved += len(records)
            if self._unsaved * 20 >= bookmark.offset:  # Few commits on a long read, and a kill loses a twentieth.
                self._store.save()
                self._unsaved = 0

    def sweep_of(self, record: Record) -> int:
        query = f"select sweep from {self._name} where id = ? and record = ?"
        return int((self._db.execute(query, [record.id, _encode(record)]).fetchone() or [0])[0])

    def count(self, since_sweep: int = 0) -> int:
        return int(self._db.execute(f"select count(*) from {self._name} where sweep >= ?", [since_sweep]).fetchone()[0])

    def drop(self, before_sweep: int = 2**62) -> None:
        self._db.execute(f"delete from {self._name} where sweep < ?", [before_sweep])

    def __iter__(self) -> Iterator[Record]:
        """In the order of ids as text."""
        rows = self._db.execute(f"select record from {self._name} order by id")
        while batch := rows.fetchmany(2000):
            yield from self._decode(b"[%b]" % b",".join([record for (record,) in batch]))


def _connect(path: Path) -> sqlite3.Connection:
    db = sqlite3.connect(path)
    db.execute("pragma cache_size = -32000")  # KiB. The index of a million ids fits.
    return db
