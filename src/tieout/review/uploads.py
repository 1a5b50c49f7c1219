"""Files come into sources/ and leave it. None is ever replaced or deleted."""

import re
from itertools import count
from pathlib import Path
from shutil import copyfileobj
from typing import IO

from tieout.closing.files_present import input_files
from tieout.errors import InputError, Problem, shown
from tieout.manifest import sha256
from tieout.outputs.text import printable
from tieout.review.file_state import known_digest
from tieout.sources.downloads import FOLDER, find_downloads

LARGEST_UPLOAD = 500 * 10**6
"""In bytes, of the files that are dropped together."""

LARGEST_REQUEST = LARGEST_UPLOAD + 10**6
MOST_FILES = 500
PUT_ASIDE = "put aside"

_LONGEST_NAME = 200  # In bytes.
_NOT_FOR_WINDOWS = re.compile(r'[<>:"|?*]|^(?=(?:con|prn|aux|nul|com[0-9]|lpt[0-9])(?:\.|$))', re.IGNORECASE)


def add_download(root: Path, given_name: str, content: IO[bytes]) -> tuple[str, bool]:
    """Put a file among the downloads. Gives its name there, and whether it is new. Call it in a turn."""
    (folder := root / FOLDER).mkdir(exist_ok=True)
    path = folder / ".upload"  # Hidden, and so not read until it is whole.
    try:
        with path.open("wb") as file:
            copyfileobj(content, file)
        if not path.stat().st_size:
            raise InputError(Problem("files", f"{shown(given_name)} is empty", "Download it again.", "files"))
        digest = sha256(path)
        for other in input_files(root):
            if other.is_relative_to(folder) and known_digest(other) == digest:
                return other.relative_to(folder).as_posix(), False
        return _move_without_replacing(path, folder, safe_name(given_name)).name, True
    finally:
        path.unlink(missing_ok=True)


def put_aside(root: Path, name: str) -> Path | None:
    """Move a download to where it is not read. None if there is no such download. Call it in a turn."""
    found = find_downloads(root / FOLDER, {})
    if name not in [*(file.name for file in found.files), *found.documents]:
        return None
    return move_aside(root, root / FOLDER / name)


def move_aside(root: Path, path: Path) -> Path:
    (root / PUT_ASIDE).mkdir(exist_ok=True)
    return _move_without_replacing(path, root / PUT_ASIDE, path.name)


def safe_name(given: str) -> str:
    """One file's name that every system takes, and that is not passed over as hidden."""
    name = re.split(r"[/\\]", given)[-1]
    name = "".join(letter if printable(letter) == letter else "_" for letter in name)
    name = _NOT_FOR_WINDOWS.sub("_", name.lstrip(". ~$").rstrip(". ")) or "download"
    return name.encode(errors="replace")[-_LONGEST_NAME:].decode(errors="ignore").lstrip(".")


def _move_without_replacing(path: Path, folder: Path, name: str) -> Path:
    stem, dot, endings = name.partition(".") if name.endswith(".gz") else name.rpartition(".")
    if not dot:
        stem, endings = name, ""
    for number in count(1):
        target = folder / (name if number == 1 else f"{stem} ({number}){dot}{endings}")
        try:
            target.open("xb").close()  # It claims the name, in whatever letter case the disk knows it.
        except FileExistsError:
            continue
        try:
            return path.replace(target)
        except OSError:
            target.unlink()
            raise
    raise AssertionError
