"""The drafts of a workspace, kept up to date with its files.

A decision must show its effect at once, and a close takes longer. So the books are remembered by what they were made
from. A decision is tried while a person is still looking at it, `accept` changes no figure, and an undo returns to
books that were built before. The draft in out/ is then written again once the person pauses.
"""

import logging
import shutil
from collections import OrderedDict
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from threading import Lock, Timer
from typing import NamedTuple

from tieout.closing.build import Close
from tieout.closing.files import JOB
from tieout.closing.files_present import FILES_PRESENT, digest_of_names
from tieout.closing.run import OUTPUTS, run_close
from tieout.deciding.proposals import Proposal
from tieout.deciding.trial import Trial, trying
from tieout.engines.duck import open_duck
from tieout.errors import InputError, Problem, RunError, TieoutError, shown
from tieout.manifest import Manifest, manifest_path, read_manifest, relative
from tieout.model.decisions import ACCEPT, DECISIONS_FILE, Decision
from tieout.model.period import Period
from tieout.review.file_state import FileState, known_digest
from tieout.review.month import Month, PrivateFolder, open_month
from tieout.settings import FILE_NAME
from tieout.sources.decisions import read_decisions
from tieout.turns import taking_turn
from tieout.version import __version__
from tieout.workspace import Workspace

log = logging.getLogger(__name__)

_BOOKS_REMEMBERED = 8
_PAUSE = 3  # In seconds, after which a draft is written again.


class Draft(NamedTuple):
    month: Month
    state: FileState  # That of which it is true.
    is_published: bool  # Its files are those of out/, and so have every name and reason in them.


class _Basis(NamedTuple):
    """All that the figures depend on."""

    period: Period
    files: FileState
    decisions: frozenset[tuple[str, ...]]

    @classmethod
    def of(cls, period: Period, state: FileState, standing: Sequence[Decision]) -> "_Basis":
        decisions = frozenset((row.word, row.key, row.to) for row in standing if row.word != ACCEPT)
        return cls(period, state.apart_from_decisions, decisions)


class Drafts:
    def __init__(self, root: Path, scratch: Path) -> None:
        self._root, self._scratch = root, scratch
        self._shown: dict[Period, Draft] = {}
        self._books: OrderedDict[_Basis, Future[Month]] = OrderedDict()  # The least recently used come first.
        self._to_publish: dict[Period, Timer] = {}
        self._lock = Lock()  # Of those two.

    def current(self, period: Period) -> Draft:
        """The draft for the files as they are now. It is closed anew if need be."""
        state = FileState.of(self._root)
        if (draft := self._shown.get(period)) and draft.state == state:
            return draft
        return self._from_out(period, state) or self._from_memory(period, state) or self.published(period)

    def published(self, period: Period) -> Draft:
        """The same, once out/ has it too."""
        with taking_turn(self._root):
            state = FileState.of(self._root)
            return self._from_out(period, state) or self._publish(period, state)

    def preview(self, period: Period, proposals: Sequence[Proposal]) -> Month:
        """The month as it would be with those decisions. Raises InputError if they do not apply."""
        with trying(self._workspace(period), proposals) as trial:
            return self._tried(period, trial)

    def decide(self, period: Period, proposals: Sequence[Proposal]) -> list[Proposal]:
        """Add the decisions if they apply. Gives those that the file did not have already."""
        with taking_turn(self._root), trying(self._workspace(period), proposals) as trial:
            if trial.proposals:
                self._tried(period, trial)
                trial.keep()
            return trial.proposals

    def finish(self) -> None:
        """Leave out/ up to date."""
        for period, timer in list(self._to_publish.items()):
            timer.cancel()
            timer.join()
            self._publish_quietly(period)

    def _workspace(self, period: Period) -> Workspace:
        return Workspace.at(self._root, self._root / "out" / period.name)

    def _tried(self, period: Period, trial: Trial) -> Month:
        basis = _Basis.of(period, FileState.of(self._root), trial.standing)
        with self._lock:
            is_new = basis not in self._books
            books = self._remember(basis, self._books.get(basis) or Future())
        if is_new:
            try:
                trial.space.output_dir = (folder := PrivateFolder(self._scratch)).path
                trial.close(period)
                if FileState.of(self._root).apart_from_decisions != basis.files:
                    raise RunError("The workspace's files changed meanwhile. Try again.")
                books.set_result(open_month(period.name, folder.path, folder))
            except BaseException as error:
                with self._lock:
                    self._books.pop(basis, None)
                books.set_exception(error)
        month = books.result().with_acceptances(trial.standing)
        for decision, settles in trial.proposals:
            if decision.word == ACCEPT and not month.exception(decision.key):
                raise InputError(Problem("key", f"no exception has the key {shown(decision.key)}", "Check it.", "key"))
            if (exception := month.exception(settles or "")) and exception.is_open:
                raise InputError(Problem("decision", "would leave it open", "Nothing was decided.", "decision"))
        return month

    def _remember(self, basis: _Basis, books: Future[Month]) -> Future[Month]:
        self._books[basis] = books
        self._books.move_to_end(basis)
        while len(self._books) > _BOOKS_REMEMBERED:
            self._books.popitem(last=False)
        return books

    def _from_memory(self, period: Period, state: FileState) -> Draft | None:
        standing = standing_decisions(self._root)
        with self._lock:
            books = self._books.get(basis := _Basis.of(period, state, standing))
            if not (books and books.done()):
                return None
            month = self._remember(basis, books).result()
            if waiting := self._to_publish.get(period):
                waiting.cancel()
            timer = self._to_publish[period] = Timer(_PAUSE, self._publish_quietly, [period])
            timer.start()
        self._shown[period] = Draft(month.with_acceptances(standing), state, is_published=False)
        return self._shown[period]

    def _from_out(self, period: Period, state: FileState) -> Draft | None:
        """The draft that is there, whoever made it, if it is of today's files."""
        if (draft := self._shown.get(period)) and draft.state == state and draft.is_published:
            return draft
        out = self._root / "out" / period.name
        with suppress(InputError, FileNotFoundError):  # It is not there, was edited, or is being replaced.
            if self._is_up_to_date(out, manifest := read_manifest(manifest_path(out, JOB))):
                folder = PrivateFolder(self._scratch)
                for name in *manifest.outputs, manifest_path(out, JOB).name:
                    shutil.copyfile(out / name, folder.path / name)
                month = open_month(period.name, folder.path, folder)
                if month.is_draft and month.manifest == manifest and state == FileState.of(self._root):
                    (books := Future[Month]()).set_result(month)
                    basis = _Basis.of(period, state, standing_decisions(self._root))
                    with self._lock:
                        self._remember(basis, books)
                    self._shown[period] = Draft(month, state, is_published=True)
                    return self._shown[period]
        return None

    def _is_up_to_date(self, out: Path, manifest: Manifest) -> bool:
        return (
            manifest.product_version == __version__
            and manifest.details.get(FILES_PRESENT) == digest_of_names(self._root)
            and relative(self._root / FILE_NAME, out) in manifest.inputs  # It was not run with other settings.
            and all(known_digest(out.resolve() / name) == digest for name, digest in manifest.inputs.items())
        )

    def _publish(self, period: Period, state: FileState) -> Draft:
        def refuse_if_outdated(_: Close) -> None:
            if changes := FileState.of(self._root).changes_since(state):
                raise RunError(f"{changes[0]} changed while the month was being closed. Load this page again.")

        run_close(self._workspace(period), period, OUTPUTS, approve=refuse_if_outdated)
        if not (draft := self._from_out(period, state)):
            raise RunError("The workspace's files changed while the month was being closed. Load this page again.")
        return draft

    def _publish_quietly(self, period: Period) -> None:
        """It takes no turn, so that the next decision need not wait. If one comes, this run is thrown away."""
        draft = self._shown.get(period)
        if not draft or draft.is_published:
            return
        try:
            if FileState.of(self._root) == draft.state and not self._from_out(period, draft.state):
                self._publish(period, draft.state)
        except (TieoutError, OSError) as error:
            log.info("%s was not written again: %s", period.name, error)
            if self._shown.get(period) is draft and FileState.of(self._root) == draft.state:
                del self._shown[period]  # The next page then meets the same fault, and shows it.
                with self._lock:
                    self._books.clear()


def standing_decisions(root: Path) -> Sequence[Decision]:
    path = root / DECISIONS_FILE
    return _standing_decisions(path, known_digest(path))


@lru_cache(maxsize=2)
def _standing_decisions(path: Path, _digest: str | None) -> Sequence[Decision]:
    with open_duck() as engine:
        return read_decisions(engine, path).rows
