"""The files that a run reads, each hashed beside the run and held still until it ends."""

from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from tieout.errors import RunError
from tieout.manifest import sha256_if_present


class InputLog:
    def __init__(self) -> None:
        self._hasher = ThreadPoolExecutor(1)
        self._stamps: dict[Path, tuple[int, int] | None] = {}
        self._digests: dict[Path, Future[str | None]] = {}

    def note(self, path: Path) -> None:
        """Call this before the file is read."""
        if path not in self._stamps:
            self._stamps[path] = _stamp(path)
            self._digests[path] = self._hasher.submit(sha256_if_present, path)

    def digest_of(self, path: Path) -> str | None:
        """Note a file, and wait for its digest."""
        self.note(path)
        return self._digests[path].result()

    def digests(self) -> dict[Path, str | None]:
        """Each file's digest, which is of what the run saw only if the file has not changed since."""
        digests = {path: digest.result() for path, digest in self._digests.items()}
        for path, stamp in self._stamps.items():
            if _stamp(path) != stamp:
                raise RunError(f"{path} changed while it was being read. Run again when it is complete.")
        return digests


def _stamp(path: Path) -> tuple[int, int] | None:
    if not path.exists():
        return None
    status = path.stat()
    return status.st_size, status.st_mtime_ns
