"""`last_run.json`: the latest attempt, whatever came of it. A run that was killed stays at "running"."""

import logging
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from tieout.billing.book.contract import EXTRACT, JOB
from tieout.billing.placemint.clock import Clock
from tieout.errors import InputError, RunError, TieoutError, disk_errors
from tieout.json_writer import to_json
from tieout.manifest import manifest_path, read_manifest
from tieout.outputs.model import counted

log = logging.getLogger(__name__)

LAST_RUN = "last_run.json"


@contextmanager
def recording_attempt(folder: Path, clock: Clock) -> Iterator[dict[str, Any]]:
    """Record the attempt as it begins and as it ends. The caller may add to the record."""
    record: dict[str, Any] = {"status": "running", "started_at": clock.now().replace(microsecond=0)}
    record |= dict.fromkeys(["finished_at", "error", "extract_read_at"])
    _write(folder, record)
    try:
        with disk_errors(), _store_errors(folder):
            yield record
        record["status"] = "succeeded"
    except BaseException as error:
        record["status"] = "interrupted" if isinstance(error, KeyboardInterrupt) else "failed"
        message = str(error) if isinstance(error, TieoutError) else type(error).__name__
        record["error"] = message.encode(errors="backslashreplace").decode()  # A path in it may not be Unicode.
        raise
    finally:
        record["finished_at"] = clock.now().replace(microsecond=0)
        _write(folder, record)


def describe_old_extract(folder: Path, now: datetime) -> str:
    """What a failed run says of the extract that is still there."""
    if not (read_at := _read_at(folder)):
        return "No extract was written."
    minutes = max(0, int((now - read_at).total_seconds() // 60))
    units = (minutes // 1440, "day"), (minutes // 60 % 24, "hour"), (minutes % 60, "minute")
    parts = [counted(count, unit) for count, unit in units if count]
    age = " ".join(parts[:2]) or "under a minute"
    return f"{folder / EXTRACT} is untouched, and old: it was read {age} ago, at {read_at:%Y-%m-%d %H:%M} UTC."


def _read_at(folder: Path) -> datetime | None:
    try:
        written_at = datetime.fromtimestamp(int((folder / EXTRACT).stat().st_mtime), UTC)
    except OSError:
        return None
    with suppress(InputError):
        return min(written_at, read_manifest(manifest_path(folder, JOB)).started_at)
    return written_at


def _write(folder: Path, record: dict[str, Any]) -> None:
    """Write the record. This never fails, and never leaves an earlier attempt's to pass for this one's."""
    path, draft = folder / LAST_RUN, folder / f".{LAST_RUN}.new"
    text = to_json(record | {"extract_read_at": _read_at(folder)})
    try:
        with draft.open("wb") as file:
            file.write(text)
            file.flush()
            with suppress(OSError):
                os.fsync(file.fileno())
        draft.replace(path)
    except OSError:
        with suppress(OSError):
            draft.unlink()
        _overwrite_or_remove(path, text)


def _overwrite_or_remove(path: Path, text: bytes) -> None:
    try:
        with path.open("r+b") as file:  # On a full disk, the room that a file has can still be written to.
            file.write(text)
            file.truncate()
    except OSError as error:
        with suppress(OSError):
            path.unlink()
        stale = ", and it still tells of an earlier run" if os.path.lexists(path) else ""
        log.warning("%s could not be written (%s)%s.", path, error.strerror, stale)


@contextmanager
def _store_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise RunError(f"The store in {folder} failed: {error}. Check the permissions and free space.") from error
