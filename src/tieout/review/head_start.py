"""A close that reads the downloads while a person is still choosing, and then waits for the decision to try."""

from concurrent.futures import Future, wait
from functools import partial
from pathlib import Path

from tieout.books.all_sources import ReadTooEarlyError
from tieout.closing.build import Close
from tieout.closing.run import LISTS, run_close
from tieout.deciding.trial import Trial
from tieout.model.period import Period
from tieout.review.file_state import FileState
from tieout.review.waiting import in_background
from tieout.scratch import PrivateFolder
from tieout.workspace import Workspace


class HeadStart:
    def __init__(self, root: Path, period: Period, files: FileState, folder: PrivateFolder) -> None:
        self.period, self.files, self.folder = period, files, folder
        self._trial: Future[Trial] = Future()
        space = Workspace.at(root, folder.path)
        space.await_decisions = lambda: self._trial.result().space.decisions_to_read
        self._close = in_background(partial(run_close, space, period, LISTS, approve=self._approve))

    def finish_with(self, trial: Trial) -> bool:
        """Close into its folder. False if that could not be done from what it has read."""
        if self._close.done():  # It met a fault, which a close from the start will name.
            return False
        self._trial.set_result(trial)
        try:
            with trial.blaming_the_new_rows():
                self._close.result()
        except ReadTooEarlyError:
            return False
        return True

    def abandon(self, *, waits: bool = False) -> None:
        self._trial.cancel()
        if waits:
            wait([self._close])

    def _approve(self, close: Close) -> None:
        self._trial.result().refuse_unless_applied(close)
