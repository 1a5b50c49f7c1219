"""The drafts of a workspace, kept up to date with its files.

A decision must show its effect at once, and a close takes longer. So a decision is tried while a person is still
looking at it, and its books are remembered. The draft in out/ is written again once the person pauses.
"""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from threading import RLock, Timer
from typing import NamedTuple

from tieout.closing.files_present import input_files
from tieout.closing.signatures.chain import signed_closes
from tieout.deciding.proposals import Proposal
from tieout.deciding.trial import Trial, refuse_unless_settled, trying
from tieout.engines.duck import open_duck
from tieout.errors import InputError, Problem, RunError, TieoutError
from tieout.model.decisions import DECISIONS_FILE, Decision
from tieout.model.period import Period
from tieout.review.file_state import FileState, known_digest
from tieout.review.head_start import HeadStart
from tieout.review.month import Month, open_month
from tieout.review.out_folder import OutFolder
from tieout.review.remembered import Basis, RememberedBooks
from tieout.scratch import PrivateFolder
from tieout.sources.decisions import read_decisions
from tieout.turns import taking_turn
from tieout.workspace import Workspace

_PAUSE = 3  # In seconds.
_MOST_READ_AHEAD = 100 * 10**6  # In bytes.


class Draft(NamedTuple):
    month: Month
    state: FileState  # That of which it is true.
    is_published: bool  # Its files are those of out/, and so have every name and reason in them.


class Drafts:
    def __init__(self, root: Path, scratch: Path) -> None:
        self._root, self._scratch = root, scratch
        self._books = RememberedBooks()
        self._shown: dict[Period, Draft] = {}
        self._to_publish: dict[Period, Timer] = {}
        self._head_start: HeadStart | None = None
        self._starting = RLock()

    def current(self, period: Period) -> Draft:
        """The draft for the files as they are now. It is closed anew if need be."""
        state = FileState.of(self._root)
        return self._from_out(period, state) or self._from_memory(period, state) or self.published(period)

    def published(self, period: Period) -> Draft:
        """The same, once out/ has it too."""
        with taking_turn(self._root):
            self._refuse_if_signed(period)
            return self._publish(period, FileState.of(self._root))

    def last_shown(self) -> list[Month]:
        """The latest draft of each period that has been looked at. It may be out of date."""
        return [draft.month for draft in list(self._shown.values())]

    def get_ready(self, period: Period) -> None:
        """Say that a decision is likely soon. Large downloads are not held in memory for that."""
        files = FileState.of(self._root).apart_from_decisions
        if sum(path.stat().st_size for path in input_files(self._root)) <= _MOST_READ_AHEAD:
            with self._starting:
                ready = self._take_head_start(period, files)
                self._head_start = ready or HeadStart(self._root, period, files, PrivateFolder(self._scratch))

    def preview(self, period: Period, proposals: Sequence[Proposal]) -> Month:
        """The month as it would be with those decisions. Raises InputError if they do not apply."""
        with trying(Workspace.at(self._root), proposals) as trial:
            return self._tried(period, trial)

    def decide(self, period: Period, proposals: Sequence[Proposal]) -> list[Proposal]:
        """Add the decisions if they apply. Gives those that the file did not have already."""
        with taking_turn(self._root), trying(Workspace.at(self._root), proposals) as trial:
            self._refuse_if_signed(period)
            if trial.proposals:
                self._tried(period, trial)
                trial.keep()
            return trial.proposals

    def finish(self) -> None:
        """Leave out/ up to date."""
        if self._head_start:
            self._head_start.abandon(waits=True)
        for period, timer in list(self._to_publish.items()):
            timer.cancel()
            timer.join()
            self._publish_quietly(period)

    def _refuse_if_signed(self, period: Period) -> None:
        if any(close.name == period.name for close in signed_closes(self._root)):
            raise InputError(Problem("", "This month has been signed meanwhile", "Nothing was changed."))

    def _take_head_start(self, period: Period, files: FileState) -> HeadStart | None:
        """Each serves once. One that is of anything else is given up."""
        with self._starting:
            head_start, self._head_start = self._head_start, None
        if head_start and (head_start.period, head_start.files) != (period, files):
            head_start.abandon()
            return None
        return head_start

    def _tried(self, period: Period, trial: Trial) -> Month:
        basis = Basis.of(period, FileState.of(self._root), trial.standing)

        def build() -> Month:
            head_start = self._take_head_start(period, basis.files)
            if head_start and head_start.finish_with(trial):
                folder = head_start.folder
            else:
                trial.close(period, (folder := PrivateFolder(self._scratch)).path)
            if FileState.of(self._root).apart_from_decisions != basis.files:
                raise RunError("The workspace's files changed meanwhile. Try again.")
            return open_month(period.name, folder.path, folder)

        month = self._books.recall_or_build(basis, build).with_acceptances(trial.standing)
        refuse_unless_settled(trial.proposals, month.exceptions)
        return month

    def _from_out(self, period: Period, state: FileState) -> Draft | None:
        out = OutFolder(self._root, period)
        if not (manifest := out.current_manifest()):
            return None
        draft = self._shown.get(period)
        if draft and draft.state == state and draft.month.manifest == manifest and draft.is_published:
            return draft
        month, standing = out.open_copy(manifest, self._scratch), standing_decisions(self._root)
        if not month or FileState.of(self._root) != state:
            return None
        self._books.remember(Basis.of(period, state, standing), month)
        draft = self._shown[period] = Draft(month, state, is_published=True)
        return draft

    def _from_memory(self, period: Period, state: FileState) -> Draft | None:
        if (draft := self._shown.get(period)) and draft.state == state and not draft.is_published:
            return draft
        standing = standing_decisions(self._root)
        if not (month := self._books.recall(Basis.of(period, state, standing))):
            return None
        draft = self._shown[period] = Draft(month.with_acceptances(standing), state, is_published=False)
        if waiting := self._to_publish.get(period):
            waiting.cancel()
        (timer := Timer(_PAUSE, self._publish_quietly, [period])).start()
        self._to_publish[period] = timer
        return draft

    def _publish(self, period: Period, state: FileState) -> Draft:
        if draft := self._from_out(period, state):
            return draft
        OutFolder(self._root, period).write(state)
        if draft := self._from_out(period, state):
            return draft
        raise RunError("The workspace's files changed while the month was being closed. Load this page again.")

    def _publish_quietly(self, period: Period) -> None:
        """It takes no turn, so that the next decision need not wait. If one comes, this run is thrown away."""
        draft = self._shown.get(period)
        if not draft or draft.is_published:
            return
        try:
            if FileState.of(self._root) == draft.state:
                self._publish(period, draft.state)
        except (TieoutError, OSError):
            if FileState.of(self._root) == draft.state:  # The next page then meets the same fault, and shows it.
                self._books.forget_all()
        if self._shown.get(period) is draft:
            del self._shown[period]


def standing_decisions(root: Path) -> Sequence[Decision]:
    path = root / DECISIONS_FILE
    return _standing_decisions(path, known_digest(path))


@lru_cache(maxsize=2)
def _standing_decisions(path: Path, _digest: str | None) -> Sequence[Decision]:
    with open_duck() as engine:
        return read_decisions(engine, path).rows
