"""Placemint's records in SQLite, so that memory stays flat and a failed read can be carried on.

SQLite does not notice a changed byte inside a value, so every record has a checksum, and so has the state.
"""

import logging
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from datetime import datetime
from itertools import chain
from pathlib import Path
from typing import Any, Generic, Literal, get_args
from zlib import crc32

import msgspec
from msgspec import Struct

from tieout import progress
from tieout.billing.placemint.bookmark import Bookmark
from tieout.billing.placemint.decoding import decoder
from tieout.billing.placemint.records import Account, Placement, Record

log = logging.getLogger(__name__)

FORMAT_VERSION = 2
Mode = Literal["full", "resumed", "incremental"]

_RECORD_COLUMNS = "(id text not null unique, sweep integer not null, record blob not null, checksum integer not null)"
_SCHEMA = f"""
create table placements {_RECORD_COLUMNS};
create table accounts {_RECORD_COLUMNS};
create table state (json blob not null, checksum integer not null);
insert into state values ('', 0);
pragma user_version = {FORMAT_VERSION};
"""
_ROWS_A_STATEMENT = 300  # An older SQLite takes 999 parameters.
_encode = msgspec.json.Encoder().encode


class State(Struct):
    tenant: str  # A digest of the address and the client id.
    mode: Mode
    started_at: datetime
    full_read_at: datetime
    bookmark: Bookmark = Bookmark()
    read_until: datetime | None = None  # None while the list of placements is unfinished.


class Store:
    def __init__(self, path: Path, database: sqlite3.Connection, state: State) -> None:
        self.path, self.database, self.state = path, database, state
        self.placements = StoredList(self, "placements", Placement)
        self.accounts = StoredList(self, "accounts", Account)

    @classmethod
    def create(cls, path: Path, state: State) -> "Store":
        for leftover in path.parent.glob(f"{path.name}*"):
            leftover.unlink()
        store = cls(path, _connect(path), state)
        store.database.executescript(_SCHEMA)
        store.save()
        return store

    @classmethod
    def open(cls, path: Path, tenant: str, modes: Collection[Mode] = get_args(Mode)) -> "Store | None":
        """The store at `path`, if it was read in one of these modes and can be trusted."""
        if not path.is_file():
            return None
        with ExitStack() as unless_returned:
            try:
                database = unless_returned.enter_context(closing(_connect(path)))
                if database.execute("pragma user_version").fetchone() != (FORMAT_VERSION,):
                    raise ValueError("it has another format")
                text, checksum = database.execute("select json, checksum from state").fetchone()
                if checksum != _state_checksum(database, text):
                    raise ValueError("it is damaged")
                store = cls(path, database, msgspec.json.decode(text, type=State))
                if store.state.tenant != tenant:
                    raise ValueError("it is from another tenant")
                if store.state.mode not in modes:
                    return None
                is_sound = database.execute("pragma integrity_check(1)").fetchone() == ("ok",)
                if not (is_sound and store.placements.is_as_written()):
                    raise ValueError("it is damaged")
            except (sqlite3.DatabaseError, msgspec.DecodeError, ValueError, TypeError) as error:
                log.info("The store %s will be rebuilt: %s", path, error)
                return None
            unless_returned.pop_all()
            return store

    def save(self) -> None:
        text = _encode(self.state)
        self.database.execute("update state set json = ?, checksum = ?", [text, _state_checksum(self.database, text)])
        self.database.commit()

    def close(self) -> None:
        self.database.close()

    def differences_from(self, other: "Store") -> Iterator[tuple[Placement, Placement | None]]:
        """Each of our placements that the other store has otherwise or lacks, with the other's."""
        decode = decoder(Placement).decode
        for ours, theirs in self._beside(other, "ours.record, theirs.record", "ours.record is not theirs.record"):
            yield decode(ours), decode(theirs) if theirs else None

    def ids_not_in(self, other: "Store") -> Iterator[str]:
        return (id for (id,) in self._beside(other, "ours.id", "theirs.id is null"))

    def _beside(self, other: "Store", columns: str, condition: str) -> Iterator[Any]:
        with closing(_connect(self.path)) as both:
            both.execute("attach ? as other", [str(other.path)])
            query = (
                f"select {columns} from main.placements as ours left join other.placements as theirs using (id) "
                f"where {condition} order by ours.id"
            )
            with closing(both.execute(query)) as rows:
                yield from rows


class StoredList(Generic[Record]):
    """One list's records: the destination that paging fills."""

    def __init__(self, store: Store, name: Literal["placements", "accounts"], shape: type[Record]) -> None:
        self._store, self._database, self._name = store, store.database, name
        self._decode = decoder(list[shape]).decode  # type: ignore[valid-type]
        self._unsaved = 0

    def put(self, records: Sequence[Record], bookmark: Bookmark) -> None:
        for start in range(0, len(records), _ROWS_A_STATEMENT):  # Twice as fast as executemany.
            batch = records[start : start + _ROWS_A_STATEMENT]
            values: list[object] = []
            for record in batch:
                text = bytearray(_encode(record))  # sqlite3 binds a bytearray faster than bytes.
                values += record.id, text, crc32(str(record.id).encode() + text, bookmark.sweep)
            rows = ", ".join([f"(?, {bookmark.sweep:d}, ?, ?)"] * len(batch))
            self._database.execute(f"insert or replace into {self._name} values {rows}", values)
        if self._name == "placements":
            self._store.state.bookmark = bookmark
            self._unsaved += len(records)
            if self._unsaved * 20 >= bookmark.offset:  # Few commits on a long read, and a kill loses a twentieth.
                self._store.save()
                self._unsaved = 0

    def sweep_of(self, record: Record) -> int:
        query = f"select sweep from {self._name} where id = ? and record = ?"
        row = self._database.execute(query, [record.id, _encode(record)]).fetchone()
        return int(row[0]) if row else 0

    def count(self, since_sweep: int = 0) -> int:
        query = f"select count(*) from {self._name} where sweep >= ?"
        return int(self._database.execute(query, [since_sweep]).fetchone()[0])

    def is_as_written(self) -> bool:
        rows = self._database.execute(f"select cast(id as blob), sweep, record, checksum from {self._name}")
        return all(crc32(id + text, sweep) == checksum for id, sweep, text, checksum in rows)

    def clear(self) -> None:
        self._database.execute(f"delete from {self._name}")

    def drop(self, before_sweep: int) -> None:
        self._database.execute(f"delete from {self._name} where sweep < ?", [before_sweep])

    def __contains__(self, id: str) -> bool:
        return bool(self._database.execute(f"select 1 from {self._name} where id = ?", [id]).fetchone())

    def __iter__(self) -> Iterator[Record]:
        return chain.from_iterable(self._batches())

    def with_progress(self, label: str) -> Iterator[Record]:
        done, total = 0, self.count()
        for batch in self._batches():
            yield from batch
            done += len(batch)
            progress.report(label, done, total)

    def _batches(self) -> Iterator[list[Record]]:
        """Read the records in the order of their ids as text."""
        rows = self._database.execute(f"select record from {self._name} order by id")
        while batch := rows.fetchmany(2000):
            yield self._decode(b"[%b]" % b",".join([record for (record,) in batch]))


def _state_checksum(database: sqlite3.Connection, state: bytes) -> int:
    """Sum the state, the schema and the count of placements, since a row that is gone takes its checksum with it."""
    (count,) = database.execute("select count(*) from placements").fetchone()
    schema = database.execute("select name, sql from sqlite_master order by name").fetchall()
    return crc32(state + _encode(schema), count)


def _connect(path: Path) -> sqlite3.Connection:
    database = sqlite3.connect(path)
    with suppress(sqlite3.DatabaseError):  # A damaged file is for the caller to find, with a connection to close.
        database.execute("pragma cache_size = -32000")  # KiB. The index of a million ids fits.
    return database
