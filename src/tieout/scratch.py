"""Private folders for working copies of rows. What a killed run leaves, the next run removes.

A folder holds a lock and, from the moment that the lock is held, `files`. A lock goes with its process, so `files`
beside a free lock is a dead run's.
"""

import os
import shutil
import stat
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import gettempdir, mkdtemp

from filelock import FileLock

_PREFIX = "tieout-scratch-"
_LOCK, _FILES = "lock", "files"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """An empty folder under TMPDIR that only its owner can read, removed on exit."""
    for leftover in _own_folders():
        with suppress(OSError):  # Timeout is one: the run is alive.
            _remove_if_dead(leftover)
    folder = Path(mkdtemp(prefix=_PREFIX))
    try:
        with FileLock(folder / _LOCK, timeout=0):
            try:
                (folder / _FILES).mkdir(mode=0o700)
                yield folder / _FILES
            finally:
                shutil.rmtree(folder / _FILES, ignore_errors=True)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


class PrivateFolder:
    """A folder within a scratch folder, which goes once nothing refers to it."""

    def __init__(self, scratch: Path) -> None:
        self.path = Path(mkdtemp(dir=scratch))
        weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)


def _own_folders() -> list[Path]:
    try:
        return [path for path in Path(gettempdir()).glob(f"{_PREFIX}*") if _is_own_folder(path)]
    except OSError:
        return []


def _is_own_folder(path: Path) -> bool:
    """False for a link, and for a junction on Windows, where each user has a temporary folder of their own."""
    try:
        status = path.lstat()
    except OSError:
        return False
    is_own = not hasattr(os, "geteuid") or status.st_uid == os.geteuid()
    return is_own and stat.S_ISDIR(status.st_mode) and not getattr(status, "st_reparse_tag", 0)


def _remove_if_dead(folder: Path) -> None:
    if _is_own_folder(folder / _FILES) and not (folder / _LOCK).is_symlink():
        with FileLock(folder / _LOCK, timeout=0):
            shutil.rmtree(folder / _FILES, ignore_errors=True)
        shutil.rmtree(folder, ignore_errors=True)
