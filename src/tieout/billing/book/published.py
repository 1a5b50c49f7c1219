"""The published book, opened only if it is as the run left it."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

import msgspec
from msgspec import Struct

from tieout.billing.book.contract import EXTRACT, JOB, refuse_if_missing
from tieout.billing.book.review import REVIEW, Billable, Holds, ReadSummary
from tieout.billing.book.rules import AccountVerdict
from tieout.errors import InputError, Problem
from tieout.manifest import manifest_path, read_manifest, sha256_if_present

_REMEDY = "Restore it, or run the extract again."


class PublishedReview(Struct):
    """The parts of the review that are read back."""

    read: ReadSummary
    holds: Holds
    billable: Billable
    retired_placements: list[str]
    accounts_without_placements: list[AccountVerdict]


def open_published(folder: Path) -> PublishedReview:
    """Hold the extract and its review against their manifest, and give the review."""
    manifest_file = manifest_path(folder, JOB)
    if not manifest_file.exists():
        raise InputError(Problem(str(manifest_file), "is missing, so nothing vouches for the book", _REMEDY))
    digests = read_manifest(manifest_file).outputs
    for name in EXTRACT, REVIEW:
        digest = sha256_if_present(folder / name)
        if digest is None or digest != digests.get(name):
            found = "was edited, or is from another run" if digest else "is missing"
            raise InputError(Problem(str(folder / name), found, _REMEDY))
    try:
        return msgspec.json.decode((folder / REVIEW).read_bytes(), type=PublishedReview)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise InputError(Problem(str(folder / REVIEW), f"cannot be read ({error})", _REMEDY)) from None


def refuse_unless_fresh(path: Path, max_age: timedelta) -> None:
    """Refuse an extract that is old, or that the manifest beside it does not vouch for."""
    manifest_file = manifest_path(path.parent, JOB)
    refuse_if_missing(path)
    if not manifest_file.exists():
        found = f"has no {manifest_file.name} beside it, so nothing says that it is fresh and not edited"
        raise InputError(Problem(str(path), found, "Name the extract in the folder where tieout extract wrote it."))
    if not (read_at := time_of_reading(path)):
        raise InputError(Problem(str(path), "was edited, or is from another run", _REMEDY))
    if datetime.now(UTC) - read_at > max_age:
        hours = max_age / timedelta(hours=1)
        found = f"was read at {read_at:%Y-%m-%d %H:%M} UTC, and so is older than --max-age ({hours:.6g}h)"
        raise InputError(Problem(str(path), found, "Run the extract again: an account may have closed since."))


def time_of_reading(path: Path) -> datetime | None:
    """When an extract was read from Placemint, if a manifest beside it vouches for it."""
    if not manifest_path(path.parent, JOB).exists():
        return None
    manifest = read_manifest(manifest_path(path.parent, JOB))
    return manifest.started_at.astimezone(UTC) if sha256_if_present(path) == manifest.outputs.get(EXTRACT) else None
