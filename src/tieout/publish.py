"""All of a run's outputs land, or none does: they are written aside, flushed, and renamed into place under a lock."""

import errno
import logging
import os
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec
from filelock import FileLock, Timeout

from tieout.errors import InputError, Problem, RunError, disk_errors
from tieout.json_writer import write_json
from tieout.manifest import FORMAT_VERSION, SUFFIX, Manifest, manifest_path, real_path, relative, sha256
from tieout.version import __version__

log = logging.getLogger(__name__)

CLOSE_MARK = "CLOSED.txt"
_CANNOT_FLUSH = {errno.EINVAL, errno.ENOTSUP, errno.EOPNOTSUPP, errno.ENOSYS}  # Some network drives.


@dataclass(frozen=True)
class Publication:
    """Write files into `stage`, then commit them to `folder`."""

    folder: Path
    stage: Path
    job: str
    started_at: datetime
    _workers: ThreadPoolExecutor
    _finished: dict[str, tuple[Future[None], Future[str]]] = field(default_factory=dict)

    def finish(self, names: Iterable[str]) -> None:
        """Say that these staged files will not change. They are flushed and hashed while the run goes on."""
        for path in (self.stage / name for name in names if name not in self._finished):
            flushed = self._workers.submit(lambda path: _flush_file(path) if path.is_file() else None, path)
            self._finished[path.name] = flushed, self._workers.submit(sha256, path)

    def commit(
        self,
        *,
        settings: object,
        details: Mapping[str, Any],
        inputs: Mapping[Path, str | None],
        optional: Collection[str] = (),
    ) -> Manifest:
        """Publish what is staged, the manifest last. Outputs named in `optional` go if this run did not make them."""
        names = sorted(path.name for path in self.stage.iterdir())
        self.finish(names)
        for flushed, _ in self._finished.values():
            flushed.result()
        manifest = Manifest(
            format_version=FORMAT_VERSION,
            product_version=__version__,
            job=self.job,
            started_at=self.started_at,
            settings=msgspec.to_builtins(settings),
            details=msgspec.to_builtins(details),
            inputs={relative(path, self.folder): digest for path, digest in inputs.items()},
            outputs={name: self._finished[name][1].result() for name in names},
        )
        path = manifest_path(self.stage, self.job)
        write_json(path, manifest)
        self.swap([*names, *sorted(set(optional) - set(names)), path.name])
        return manifest

    def swap(self, names: list[str]) -> None:
        """Give each name in the folder its staged content, or none; undo it all if one rename fails."""
        for path in self.stage.rglob("*"):
            (_flush_folder if path.is_dir() else _flush_file)(path)
        earlier = self.stage.with_name("earlier")
        earlier.mkdir(exist_ok=True)
        begun: list[str] = []
        try:
            for name in names:
                new, target = self.stage / name, self.folder / name
                if new.is_file() and target.is_file():
                    # A link, so that the name is never missing, even after a kill.
                    _link_or_copy(target, earlier / name)
                elif target.exists():
                    target.rename(earlier / name)
                begun.append(name)
                if new.exists():
                    new.replace(target)
        except BaseException as error:
            for undone in reversed(begun):
                with suppress(OSError):
                    self._restore(undone, earlier / undone)
            if not isinstance(error, OSError):
                raise
            raise RunError(
                f"{target} could not be replaced ({error.strerror}). If it is open in another program, close it "
                "and run again. The earlier outputs are unchanged."
            ) from error
        _flush_folder(self.folder)

    def _restore(self, name: str, earlier: Path) -> None:
        target = self.folder / name
        if target.exists() and not (earlier.is_file() and target.is_file()):
            target.rename(self.stage / name)
        if earlier.exists():
            earlier.replace(target)


@contextmanager
def publishing(folder: Path, job: str, *, patience: float = 0) -> Iterator[Publication]:
    """Hold the folder's lock for one run. Whatever is not committed is thrown away."""
    with locked(folder, patience), staged(folder, job) as publication:
        yield publication


@contextmanager
def locked(folder: Path, patience: float = 0) -> Iterator[None]:
    """Make the folder, and be the only run that writes to it. Another is waited for up to `patience` seconds."""
    with disk_errors():
        refuse_if_closed(folder)
        if folder.is_file():
            raise RunError(f"{folder} is a file. Name a folder for the outputs.")
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / ".tieout.lock", timeout=patience)
        try:
            lock.acquire()
        except Timeout:
            raise RunError(f"Another tieout run is using {folder}. Run again when it has ended.") from None
        try:
            yield
        finally:
            with suppress(OSError):  # The outputs may be published, and the lock goes with the process anyway.
                lock.release()


@contextmanager
def staged(folder: Path, job: str) -> Iterator[Publication]:
    """An empty stage in a folder whose lock is held."""
    staging = folder / ".tieout-staging"
    try:
        shutil.rmtree(staging, ignore_errors=True)  # Left by a run that was killed.
        (staging / "new").mkdir(parents=True)
        with ThreadPoolExecutor() as workers:
            yield Publication(folder, staging / "new", job, datetime.now(UTC).replace(microsecond=0), workers)
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def replace_file(path: Path, content: bytes) -> None:
    """Give a person's file new content, whole or not at all. It keeps its permissions, and a link to it stays one."""
    from tenacity import Retrying, retry_if_exception_type, stop_after_delay, wait_fixed  # A close has no use for it.

    path = real_path(path)
    aside = path.with_name(f".{path.name}.new")
    try:
        aside.write_bytes(content)
        _flush_file(aside)
        if path.exists():
            path.open("ab").close()  # Renaming would take no notice that it is read-only.
            shutil.copymode(path, aside)
        # Windows refuses for as long as another thread is reading it.
        is_held = retry_if_exception_type(PermissionError)
        Retrying(retry=is_held, stop=stop_after_delay(2), wait=wait_fixed(0.05), reraise=True)(aside.replace, path)
    except OSError as error:
        remedy = "If it is open in another program, close it there and try again. It is unchanged."
        raise RunError(f"{path} could not be written ({error.strerror}). {remedy}") from error
    finally:
        aside.unlink(missing_ok=True)
    _flush_folder(path.parent)


def refuse_if_closed(folder: Path) -> None:
    """Refuse a folder that is in a close, at any depth, by whatever links the path gets there."""
    to_be_made = [parent for parent in folder.parents if not os.path.lexists(parent)]  # As in close/new/../../other.
    for written in map(real_path, [folder, *to_be_made]):
        if (written / CLOSE_MARK).exists() or any(map(_is_close, [written, *written.parents])):
            found = "is part of a close, which is never overwritten"
            raise InputError(Problem(str(folder), found, "Name another folder."))


def _is_close(folder: Path) -> bool:
    """Tell a close by the mark among its outputs. Those may have been moved out of it, with their manifest."""
    if os.path.lexists(folder / "out" / CLOSE_MARK) and not (folder / "out").is_symlink():
        return True
    return os.path.lexists(folder / CLOSE_MARK) and any(folder.glob(f"*{SUFFIX}"))


def _link_or_copy(source: Path, copy: Path) -> None:
    try:
        os.link(source, copy)
    except OSError:  # Some network and FAT drives have no links.
        shutil.copy2(source, copy)


def _flush_file(path: Path) -> None:
    descriptor = os.open(path, os.O_RDWR if os.name == "nt" else os.O_RDONLY)  # Windows flushes only what it may write.
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in _CANNOT_FLUSH:
            raise
    finally:
        os.close(descriptor)


def _flush_folder(folder: Path) -> None:
    """Flush a folder's names. This never fails the run: its files are flushed, and may be published already."""
    if os.name == "nt":  # Windows cannot open a folder.
        return
    try:
        _flush_file(folder)
    except OSError as error:
        log.warning("%s could not be flushed (%s). After a power cut, run tieout verify on it.", folder, error.strerror)
