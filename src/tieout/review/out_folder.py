"""A period's draft in out/, which the review and the commands both write."""

import shutil
from contextlib import suppress
from pathlib import Path

from tieout.closing.build import Close
from tieout.closing.files import JOB
from tieout.closing.files_present import FILES_PRESENT, digest_of_names
from tieout.closing.run import OUTPUTS, run_close
from tieout.errors import InputError, RunError
from tieout.manifest import Manifest, manifest_path, read_manifest, relative
from tieout.model.period import Period
from tieout.review.file_state import FileState, known_digest
from tieout.review.month import Month, open_month
from tieout.scratch import PrivateFolder
from tieout.settings import FILE_NAME
from tieout.version import __version__
from tieout.workspace import Workspace


class _WrittenMeanwhileError(Exception):
    pass


class OutFolder:
    def __init__(self, root: Path, period: Period) -> None:
        self._root, self._period, self.path = root, period, root / "out" / period.name

    def current_manifest(self) -> Manifest | None:
        """That of the draft which is there, if it is of today's files and nobody has edited it."""
        with suppress(InputError):
            manifest, folder = read_manifest(manifest_path(self.path, JOB)), self.path.resolve()
            files = manifest.inputs | manifest.outputs
            if (
                manifest.product_version == __version__
                and manifest.details.get(FILES_PRESENT) == digest_of_names(self._root)
                and relative(self._root / FILE_NAME, folder) in manifest.inputs  # It had no other settings.
                and all(known_digest(folder / name) == digest for name, digest in files.items())
            ):
                return manifest
        return None

    def open_copy(self, manifest: Manifest, scratch: Path) -> Month | None:
        """None if another run has replaced that draft."""
        copy = PrivateFolder(scratch)
        with suppress(InputError, FileNotFoundError):
            for name in *manifest.outputs, manifest_path(self.path, JOB).name:
                shutil.copyfile(self.path / name, copy.path / name)
            month = open_month(self._period.name, copy.path, copy)
            return month if month.is_draft and month.manifest == manifest else None
        return None

    def write(self, state: FileState) -> None:
        """Close the period into it, unless the files leave that state or a command gets there first."""

        def approve(_: Close) -> None:
            if changes := FileState.of(self._root).changes_since(state):
                raise RunError(f"{changes[0]} changed while the month was being closed. Load this page again.")
            if self.current_manifest():
                raise _WrittenMeanwhileError

        with suppress(_WrittenMeanwhileError):
            run_close(Workspace.at(self._root, self.path), self._period, OUTPUTS, approve=approve)
