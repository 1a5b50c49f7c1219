"""`last_run.json`: the latest attempt, whatever came of it. A run that was killed stays at "running"."""

import logging
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from tieout.book.contract import EXTRACT, JOB
from tieout.errors import InputError, RunError, TieoutError, disk_errors
from tieout.json_writer import write_json
from tieout.manifest import manifest_path, read_manifest
from tieout.placemint.clock import Clock
from tieout.publish import Publication
from tieout.reports.model import counted

log = logging.getLogger(__name__)

LAST_RUN = "last_run.json"


@contextmanager
def recording_attempt(publication: Publication, clock: Clock) -> Iterator[dict[str, Any]]:
    """Record the attempt as it begins and as it ends. The caller may add to the record."""
    record: dict[str, Any] = {"status": "running", "started_at": clock.now().replace(microsecond=0)}
    record |= dict.fromkeys(["finished_at", "error", "extract_read_at"])
    _write(publication, record)
    try:
        with disk_errors(), _store_errors(publication.folder):
            yield record
        record["status"] = "succeeded"
    except BaseException as error:
        record["status"] = "interrupted" if isinstance(error, KeyboardInterrupt) else "failed"
        record["error"] = str(error) if isinstance(error, TieoutError) else type(error).__name__
        raise
    finally:
        record["finished_at"] = clock.now().replace(microsecond=0)
        try:
            _write(publication, record)
        except (OSError, RunError) as error:
            log.warning("%s could not be written: %s", LAST_RUN, error)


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


def _write(publication: Publication, record: dict[str, Any]) -> None:
    shutil.rmtree(publication.stage.parent, ignore_errors=True)  # Makes room, if a full disk stopped the run.
    publication.stage.mkdir(parents=True, exist_ok=True)
    write_json(publication.stage / LAST_RUN, record | {"extract_read_at": _read_at(publication.folder)})
    publication.swap([LAST_RUN])


@contextmanager
def _store_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise RunError(f"The store in {folder} failed: {error}. Check the permissions and free space.") from error
