"""A close: one run's inputs, settings and outputs, saved as a workspace of its own and never overwritten."""

import re
import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from tieout.errors import InputError, Problem, RunError, disk_errors, shown
from tieout.manifest import sha256
from tieout.publish import CLOSE_MARK, Publication, publishing, refuse_if_closed
from tieout.revenue.workspace import Workspace
from tieout.settings import FILE_NAME, settings_as_toml
from tieout.sources.company import settings_on_record


def close_folder(workspace: Workspace, name: str) -> Path:
    if not re.fullmatch(r"\w([\w .-]{0,98}\w)?", name):
        raise InputError(Problem("--keep", f"{shown(name)} is not a plain name", "Use one such as 2026-11."))
    if not workspace.input_dir:
        raise InputError(Problem("--keep", "copies the inputs, which are not on this machine", "Leave it out."))
    folder = workspace.root / "closes" / name
    with disk_errors():
        _refuse_if_taken(folder)
        refuse_if_closed(folder)
    return folder


@contextmanager
def keeping_close(
    workspace: Workspace, run: Publication, details: Mapping[str, object], folder: Path, frames: Collection[Path] = ()
) -> Iterator[None]:
    """Make the close from what `run` has staged, and take it away again if the block fails.

    It is built beside the other closes, and so may be read by whoever may read them. `frames` are the files that
    stand for tables given from Python.
    """
    with publishing(folder.parent, run.job) as closes:
        _refuse_if_taken(folder)
        draft = closes.stage / folder.name
        (draft / "in").mkdir(parents=True)
        inputs = copy_inputs(workspace, draft, frames)
        with publishing(draft / "out", run.job) as kept:
            shutil.copytree(run.stage, kept.stage, dirs_exist_ok=True)
            (kept.stage / CLOSE_MARK).write_text(f"The close {folder.name}. tieout never writes here.\n", "utf-8")
            kept = replace(kept, started_at=run.started_at)
            settings = settings_on_record(workspace.settings)
            kept.commit(settings=settings, details={**details, "input_dir": "../in"}, inputs=inputs)
        closes.swap([folder.name])
        try:
            yield
        except BaseException:
            folder.rename(draft)
            raise


def _refuse_if_taken(folder: Path) -> None:
    if folder.exists():
        raise InputError(Problem(str(folder), "exists, and a close is never overwritten", "Choose another name."))


def copy_inputs(workspace: Workspace, draft: Path, frames: Collection[Path] = ()) -> dict[Path, str | None]:
    """Make `draft` a workspace with each file that the run read. Gives the copies' digests."""
    copies: dict[Path, str | None] = {}
    if not workspace.settings_path:
        draft.mkdir(parents=True, exist_ok=True)
        (draft / FILE_NAME).write_text(settings_as_toml(workspace.settings), encoding="utf-8", newline="\n")
        copies[draft / FILE_NAME] = sha256(draft / FILE_NAME)
    for path, digest in workspace.inputs.digests().items():
        if path == workspace.settings_path:
            copy = draft / FILE_NAME
        elif path in frames:
            copy = draft / "in" / path.name
        elif path.is_relative_to(workspace.location):
            copy = draft / "in" / path.relative_to(workspace.location)
        else:
            copy = draft / path.relative_to(workspace.root)
        copies[copy] = digest
        if digest:
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)
            if sha256(copy) != digest:
                raise RunError(f"{path} changed while it was being kept. Run again when it is complete.")
    return copies
