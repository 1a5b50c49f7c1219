"""A job's manifest: what one run read and wrote, with the SHA-256 of each file."""

import hashlib
import os
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec

from tieout.errors import InputError, Problem

FORMAT_VERSION = 1
SUFFIX = "_manifest.json"


class Manifest(msgspec.Struct, frozen=True):
    """Paths are relative to the manifest's folder where they can be, so that a workspace may be moved."""

    format_version: int
    product_version: str
    job: str
    started_at: datetime
    settings: dict[str, Any]
    details: dict[str, Any]
    inputs: dict[str, str | None]  # None: the file was looked for and was not there.
    outputs: dict[str, str]


def manifest_path(folder: Path, job: str) -> Path:
    return folder / f"{job}{SUFFIX}"


def read_manifest(path: Path) -> Manifest:
    try:
        manifest = msgspec.json.decode(path.read_bytes(), type=Manifest)
    except (OSError, ValueError, msgspec.DecodeError) as error:
        raise InputError(Problem(str(path), f"is not a readable manifest ({error})", "Run the job again.")) from None
    if manifest.format_version > FORMAT_VERSION:
        raise InputError(Problem(str(path), f"has format {manifest.format_version}", "Upgrade tieout to open it."))
    return manifest


def sha256(path: Path) -> str:
    """The digest of a file, or of a folder's file names and their digests."""
    if path.is_dir():
        parts = sorted((part.relative_to(path).as_posix(), part) for part in path.rglob("*") if part.is_file())
        return hashlib.sha256("".join(f"{sha256(part)}  {name}\n" for name, part in parts).encode()).hexdigest()
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def sha256_if_present(path: Path) -> str | None:
    return sha256(path) if path.exists() else None


def relative(path: Path, folder: Path) -> str:
    try:
        return Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()
    except ValueError:  # Another drive, on Windows.
        return path.resolve().as_posix()
