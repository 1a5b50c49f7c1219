"""Closes, decisions and the review take turns in a workspace, so that none reads what another is changing."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from tieout import progress
from tieout.errors import RunError, disk_errors

_LOCK = ".tieout-turn.lock"
LONGEST_WAIT = 15 * 60  # In seconds.


@contextmanager
def taking_turn(root: Path) -> Iterator[None]:
    """Wait until no other process or thread has the workspace."""
    lock = FileLock(root / _LOCK)
    with disk_errors():
        try:
            _acquire(lock)
        except Timeout:
            raise RunError(f"Another tieout run is still using {root}. Try again when it has ended.") from None
    try:
        yield
    finally:
        lock.release()


def is_shared(root: Path) -> bool:
    """Whether `decide` or the review has been used here. If not, a close takes no turn and leaves no lock."""
    return (root / _LOCK).exists()


def _acquire(lock: FileLock) -> None:
    try:
        lock.acquire(timeout=0)
    except Timeout:
        progress.report("Waiting for another run", 0, 1)
        lock.acquire(timeout=LONGEST_WAIT, poll_interval=0.02)
