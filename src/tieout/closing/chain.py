"""A workspace's signed closes, each of which names the one before it. A signature is a record, not cryptography."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import msgspec

from tieout.closing.files import CLOSES, JOB, SIGNATURE
from tieout.errors import InputError, Problem
from tieout.ledger.period import Period
from tieout.manifest import Manifest, manifest_path, read_manifest, sha256_if_present

FORMAT_VERSION = 1


class Link(msgspec.Struct, frozen=True):
    name: str
    sha256: str  # Of its manifest, which has the digest of each of its files.


class Signature(msgspec.Struct, frozen=True):
    """What signature.json holds."""

    format_version: int
    signed_by: str
    signed_at: datetime
    first_day: date
    last_day: date
    currency: str
    timezone: str | None
    chain_starts_on: date  # The first day of the first signed close.
    net_so_far: Decimal  # Net revenue and prior periods, summed over this close and those before it.
    previous: Link | None
    decisions: list[tuple[str, str]]  # The word and key of each that it, or a close before it, acted on.

    @property
    def period(self) -> Period:
        return Period(self.first_day, self.last_day)


@dataclass(frozen=True)
class SignedClose:
    folder: Path
    signature: Signature

    @property
    def name(self) -> str:
        return self.signature.period.name

    @property
    def next_day(self) -> date:
        return self.signature.last_day + timedelta(days=1)

    def link(self) -> Link:
        return Link(self.name, sha256_if_present(manifest_path(self.folder, JOB)) or "")

    def manifest(self) -> Manifest:
        return read_manifest(manifest_path(self.folder, JOB))

    def unedited(self, name: str) -> Path:
        if sha256_if_present(self.folder / name) != self.manifest().outputs.get(name, ""):
            remedy = "Later closes start from it. Restore it from your backup."
            raise InputError(Problem(str(self.folder / name), "is missing, or is not as it was signed", remedy))
        return self.folder / name


def signed_closes(root: Path) -> list[SignedClose]:
    """In order of period. A close that `reconcile --keep` made is no part of the chain."""
    folders = [each for each in sorted((root / CLOSES).glob("[!.]*/")) if is_signed(each)]
    return sorted((SignedClose(each, read_signature(each)) for each in folders), key=lambda each: each.next_day)


def is_signed(folder: Path) -> bool:
    """Either file shows it, so that a close does not leave the chain by losing one."""
    path = manifest_path(folder, JOB)
    return (folder / SIGNATURE).exists() or (path.is_file() and SIGNATURE in read_manifest(path).outputs)


def read_signature(folder: Path) -> Signature:
    path = folder / SIGNATURE
    try:
        signature = msgspec.json.decode(path.read_bytes(), type=Signature)
    except (OSError, ValueError, RecursionError, msgspec.DecodeError) as error:
        raise InputError(Problem(str(path), f"is not a readable signature ({error})", "Restore it.")) from None
    if signature.format_version > FORMAT_VERSION:
        raise InputError(Problem(str(path), f"has format {signature.format_version}", "Upgrade tieout to open it."))
    return signature


def broken_links(chain: list[SignedClose]) -> Iterator[str]:
    """One side is what each close recorded of the one before it, and the other is what lies there now."""
    for before, close in zip([None, *chain], chain, strict=False):
        recorded = close.signature.previous
        if recorded and (not before or before.name != recorded.name):
            yield f"{close.folder}: it was signed after {recorded.name}, which is not the close before it here."
        elif before and not recorded:
            yield f"{close.folder}: it was signed as the first close, but {before.name} is before it."
        elif before and recorded != before.link():
            yield f"{before.folder}: it is not the close after which {close.name} was signed."
