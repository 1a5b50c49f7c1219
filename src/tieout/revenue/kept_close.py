"""A close: one run's inputs, settings and outputs, saved as a workspace of its own and never overwritten."""

import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from tieout.errors import InputError, Problem, RunError, shown
from tieout.manifest import sha256
from tieout.publish import CLOSE_MARK, Publication, publishing
from tieout.revenue.workspace import Workspace
from tieout.settings import FILE_NAME


def close_folder(workspace: Workspace, name: str) -> Path:
    if not re.fullmatch(r"\w([\w .-]{0,98}\w)?", name):
        raise InputError(Problem("--keep", f"{shown(name)} is not a plain name", "Use one such as 2026-11."))
    if not workspace.input_dir:
        raise InputError(Problem("--keep", "copies the inputs, which are not on this machine", "Leave it out."))
    if (folder := workspace.root / "closes" / name).exists():
        raise InputError(Problem(str(folder), "exists, and a close is never overwritten", "Choose another name."))
    return folder


@contextmanager
def keeping_close(
    workspace: Workspace, run: Publication, details: Mapping[str, object], folder: Path
) -> Iterator[None]:
    """Build the close aside from what `run` has staged. It takes its name only if the block succeeds."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".", dir=folder.parent) as aside:
        draft, inputs = Path(aside, "close"), {}
        (draft / "in").mkdir(parents=True)
        for path, digest in workspace.inputs.digests().items():
            is_settings = path == workspace.settings_path
            copy = draft / FILE_NAME if is_settings else draft / "in" / path.relative_to(workspace.location)
            inputs[copy] = digest
            if digest:
                copy.parent.mkdir(parents=True, exist_ok=True)
                if sha256(Path(shutil.copyfile(path, copy))) != digest:
                    raise RunError(f"{path} changed while it was being kept. Run again when it is complete.")
        with publishing(draft / "out", run.job) as kept:
            shutil.copytree(run.stage, kept.stage, dirs_exist_ok=True)
            (kept.stage / CLOSE_MARK).write_text(f"The close {folder.name}. tieout never writes here.\n", "utf-8")
            kept = replace(kept, started_at=run.started_at)
            kept.commit(settings=workspace.settings, details={**details, "input_dir": "../in"}, inputs=inputs)
        yield
        draft.rename(folder)
