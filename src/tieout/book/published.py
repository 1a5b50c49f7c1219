"""The published book, opened only if it is as the run left it."""

from pathlib import Path

import msgspec
from msgspec import Struct

from tieout.book.contract import EXTRACT, JOB
from tieout.book.review import REVIEW, Billable, Holds, ReadSummary
from tieout.book.rules import AccountVerdict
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
