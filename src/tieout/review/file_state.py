"""The state of a workspace's files, by which the review knows that what it shows is still true."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from tieout.closing.files import CLOSES
from tieout.closing.files_present import input_files, signed_manifests
from tieout.manifest import sha256, sha256_if_present
from tieout.model.decisions import DECISIONS_FILE
from tieout.settings import FILE_NAME


@dataclass(frozen=True)
class FileState:
    digests: frozenset[tuple[str, str]]  # Of all that a close depends on, by its path in the workspace.

    @classmethod
    def of(cls, root: Path, *, rehash: bool = False) -> "FileState":
        """Without `rehash`, a file is taken to be the same while its size and its times are."""
        paths = [root / FILE_NAME, root / DECISIONS_FILE, *input_files(root), *signed_manifests(root)]
        digest_of = sha256_if_present if rehash else known_digest
        digests = ((path.relative_to(root).as_posix(), digest_of(path)) for path in paths)
        return cls(frozenset((name, digest) for name, digest in digests if digest))

    @property
    def apart_from_decisions(self) -> "FileState":
        return FileState(frozenset(file for file in self.digests if file[0] != DECISIONS_FILE))

    def changes_since(self, earlier: "FileState") -> list[str]:
        """Name the files that came, went or changed."""
        names = {name for name, _ in self.digests ^ earlier.digests}
        return sorted(name.rpartition("/")[0] if name.startswith(f"{CLOSES}/") else name for name in names)


def known_digest(path: Path) -> str | None:
    """A file's digest, which is worked out again only when the file has been touched. None if it is not there."""
    try:
        status = path.stat()
        return _digest(path, (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    except FileNotFoundError:
        return None


@lru_cache(maxsize=20_000)
def _digest(path: Path, _stamp: tuple[int, ...]) -> str:
    return sha256(path)
