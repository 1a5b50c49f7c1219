"""A job's manifest: what one run read and wrote, with the SHA-256 of each file."""

import errno
import hashlib
import os
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec

from tieout.errors import InputError, Problem

FORMAT_VERSION = 1
SUFFIX = "_manifest.json"

Shape = TypeVar("Shape")
_FileName = Annotated[str, msgspec.Meta(pattern=r"\A[^\x00]+\Z")]
_WINDOWS_LINK_LOOP = 1921


class Manifest(msgspec.Struct, frozen=True):
    """One run's record. Paths are relative to its folder where they can be, so that a workspace may be moved."""

    format_version: int
    product_version: str
    job: str
    started_at: Annotated[datetime, msgspec.Meta(tz=True)]
    settings: dict[str, Any]
    details: dict[str, Any]
    inputs: dict[_FileName, str | None]  # None: the file was looked for and was not there.
    outputs: dict[_FileName, str]

    def __post_init__(self) -> None:
        try:
            self.started_at.astimezone(UTC)
        except OverflowError:
            raise ValueError("started_at is outside the calendar") from None


def manifest_path(folder: Path, job: str) -> Path:
    return folder / f"{job}{SUFFIX}"


def read_manifest(path: Path) -> Manifest:
    try:
        manifest = msgspec.json.decode(path.read_bytes(), type=Manifest)
    except (OSError, ValueError, RecursionError, msgspec.DecodeError) as error:
        raise _unreadable(path, error) from None
    if manifest.format_version > FORMAT_VERSION:
        raise InputError(Problem(str(path), f"has format {manifest.format_version}", "Upgrade tieout to open it."))
    return manifest


def typed_part(part: object, shape: type[Shape], path: Path) -> Shape:
    """The `settings` or `details` of the manifest at `path`, in the shape that its job gives them."""
    try:
        return msgspec.convert(part, shape)
    except (msgspec.ValidationError, RecursionError) as error:
        raise _unreadable(path, error) from None


def _unreadable(path: Path, error: Exception) -> InputError:
    return InputError(Problem(str(path), f"is not a readable manifest ({error})", "Run the job again."))


def sha256(path: Path) -> str:
    """The digest of a file, or of a folder's file names and their digests."""
    _refuse_link_loop(path)
    if path.is_dir():
        parts = sorted((part.relative_to(path).as_posix(), part) for part in path.rglob("*") if part.is_file())
        listing = "".join(f"{sha256(part)}  {name}\n" for name, part in parts)
        return hashlib.sha256(listing.encode(errors="backslashreplace")).hexdigest()
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def sha256_if_present(path: Path) -> str | None:
    _refuse_link_loop(path)
    return sha256(path) if path.exists() else None


def relative(path: Path, folder: Path) -> str:
    path = real_path(path)
    try:
        return Path(os.path.relpath(path, real_path(folder))).as_posix()
    except ValueError:  # Another drive, on Windows.
        return path.as_posix()


def real_path(path: Path) -> Path:
    """As `Path.resolve`, except that a loop of links is an InputError."""
    _refuse_link_loop(path)
    return Path(os.path.realpath(path))


def _refuse_link_loop(path: Path) -> None:
    try:
        path.stat()
    except OSError as error:
        if error.errno == errno.ELOOP or getattr(error, "winerror", None) == _WINDOWS_LINK_LOOP:
            raise InputError(Problem(str(path), "leads into a loop of links", "Correct or remove the link.")) from None
