"""Keeping a run: its inputs, settings and outputs, saved as a workspace of its own and never overwritten."""

import shutil
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tieout.errors import RunError
from tieout.manifest import relative, sha256
from tieout.publish import CLOSE_MARK, Publication, publishing
from tieout.settings import FILE_NAME, settings_as_toml
from tieout.sources.company import settings_on_record
from tieout.workspace import Workspace


class Layout(NamedTuple):
    """Where a job's kept run has its files."""

    title: str  # What its mark calls it.
    outputs: str
    inputs: str
    inputs_key: str  # The detail of its manifest that leads from the one to the other.


@contextmanager
def keeping(
    workspace: Workspace,
    run: Publication,
    details: Mapping[str, object],
    folder: Path,
    layout: Layout,
    *,
    check: Callable[[], None],
    frames: Collection[Path] = (),
    kept_earlier: Collection[Path] = (),
    finish: Callable[[Path], None] | None = None,
) -> Iterator[Path]:
    """Keep what `run` has staged as `folder`, and take it away again if the block fails.

    It is built beside the other closes, and so may be read by whoever may read them. `check` may refuse, once no other
    run can keep one. `frames` stand for tables given from Python. `kept_earlier` are inputs that need no
    copy. `finish` makes the kept run's own outputs, in the folder that it is given.
    """
    with publishing(folder.parent, run.job) as closes:
        check()
        draft = closes.stage / folder.name
        (draft / layout.inputs).mkdir(parents=True)
        inputs = _copy_inputs(workspace, draft, frames, kept_earlier)
        with publishing(draft / layout.outputs, run.job) as kept:
            shutil.copytree(run.stage, kept.stage, dirs_exist_ok=True)
            if finish:
                finish(kept.stage)
            mark = f"The {layout.title} {folder.name}. tieout never writes here.\n"
            (kept.stage / CLOSE_MARK).write_text(mark, "utf-8")
            replace(kept, started_at=run.started_at).commit(
                settings=settings_on_record(workspace.settings),
                details={**details, layout.inputs_key: relative(draft / layout.inputs, kept.folder)},
                inputs=inputs,
            )
        closes.swap([folder.name])
        try:
            yield folder
        except BaseException:
            folder.rename(draft)
            raise


def _copy_inputs(
    workspace: Workspace, draft: Path, frames: Collection[Path], kept_earlier: Collection[Path]
) -> dict[Path, str | None]:
    """Make `draft` a workspace with each file that the run read. Gives the copies' digests."""
    copies: dict[Path, str | None] = {}
    if not workspace.settings_path:
        (draft / FILE_NAME).write_text(settings_as_toml(workspace.settings), encoding="utf-8", newline="\n")
        copies[draft / FILE_NAME] = sha256(draft / FILE_NAME)
    for path, digest in workspace.inputs.digests().items():
        if path in kept_earlier:
            continue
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
