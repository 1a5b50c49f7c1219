"""A workspace's signed closes, each of which names the one before it. A signature is a record, not cryptography."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import cached_property
from pathlib import Path

import msgspec

from tieout.closing.files import CLOSES, JOB, SIGNATURE
from tieout.errors import InputError, Problem
from tieout.manifest import Manifest, manifest_path, read_manifest, sha256_if_present, typed_part
from tieout.model.period import Period

FORMAT_VERSION = 2
"""A close of format 1 has no postings, and has all downloads and movements up to its day. A later one has its own."""


KEPT_EARLIER = "kept_earlier"
"""The detail of a signed close's manifest that lists the downloads which a close before it keeps."""


class PreviousClose(msgspec.Struct, frozen=True):
    name: str
    sha256: str  # Of its manifest, which has the digest of each of its files.


class KeptFile(msgspec.Struct, frozen=True):
    kept_as: str  # From the workspace.
    sha256: str


class FileRead(msgspec.Struct, frozen=True):
    """Of a `Reading`, what a later close needs."""

    file: str
    table: str
    columns: dict[str, str] = {}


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
    previous: PreviousClose | None
    decisions: list[tuple[str, str]]  # The word and key of each that it, or a close before it, acted on.
    edition: int = 1  # 2 once a signature of any of its days was withdrawn, and so on.

    @property
    def period(self) -> Period:
        return Period(self.first_day, self.last_day)


@dataclass(frozen=True)
class SignedClose:
    folder: Path
    signature: Signature
    _found_unedited: set[str] = field(default_factory=set, compare=False, repr=False)

    @property
    def name(self) -> str:
        return self.signature.period.name

    @property
    def next_day(self) -> date:
        return self.signature.last_day + timedelta(days=1)

    @property
    def has_books(self) -> bool:
        return self.signature.format_version > 1

    def link(self) -> PreviousClose:
        return PreviousClose(self.name, sha256_if_present(manifest_path(self.folder, JOB)) or "")

    @cached_property
    def manifest(self) -> Manifest:
        return read_manifest(manifest_path(self.folder, JOB))

    @cached_property
    def files_read(self) -> dict[str, KeptFile]:
        """Each file that it was made from, by its path in the workspace then."""
        own = {
            name: KeptFile(f"{CLOSES}/{self.name}/{name}", digest)
            for name, digest in self.manifest.inputs.items()
            if digest
        }
        path = manifest_path(self.folder, JOB)
        return own | typed_part(self.manifest.details.get(KEPT_EARLIER, {}), dict[str, KeptFile], path)

    @cached_property
    def readings(self) -> list[FileRead]:
        return typed_part(self.manifest.details["files"], list[FileRead], manifest_path(self.folder, JOB))

    def unedited(self, name: str) -> Path:
        if name in self._found_unedited:
            return self.folder / name
        if sha256_if_present(self.folder / name) != self.manifest.outputs.get(name, ""):
            remedy = "Later closes start from it. Restore it from your backup."
            raise InputError(Problem(str(self.folder / name), "is missing, or is not as it was signed", remedy))
        self._found_unedited.add(name)
        return self.folder / name


def signed_closes(root: Path) -> list[SignedClose]:
    """List the signed closes by period. One that `reconcile --keep` made is no part of the chain."""
    folders = [folder for folder in sorted((root / CLOSES).glob("[!.]*/")) if is_signed(folder)]
    closes = [SignedClose(folder, read_signature(folder)) for folder in folders]
    return sorted(closes, key=lambda close: close.next_day)


def is_signed(folder: Path) -> bool:
    """Tell a signed close by its signature or its manifest, so that it does not leave the chain by losing one."""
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
    """Name each break in the chain: what a close recorded of the one before it is not what lies there now."""
    for before, close in zip([None, *chain], chain, strict=False):
        recorded = close.signature.previous
        if recorded and (not before or before.name != recorded.name):
            yield f"{close.folder}: it was signed after {recorded.name}, which is not the close before it here."
        elif before and not recorded:
            yield f"{close.folder}: it was signed as the first close, but {before.name} is before it."
        elif before and recorded != before.link():
            yield f"{before.folder}: it is not the close after which {close.name} was signed."
