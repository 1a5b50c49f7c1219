"""All that the review's pages know of a workspace."""

import logging
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path
from secrets import token_urlsafe
from typing import Generic, NamedTuple, TypeVar

from tieout import progress
from tieout.closing.files import WITHDRAWN
from tieout.closing.signatures.chain import is_signed, signed_closes
from tieout.model.decisions import Decision
from tieout.model.period import Period
from tieout.review.drafts import Draft, Drafts
from tieout.review.effects import Effect
from tieout.review.file_state import FileState
from tieout.review.month import Month, open_month
from tieout.review.periods import drafted_periods, first_month_among, next_to_sign, period_called
from tieout.review.survey import Survey, survey_downloads
from tieout.review.waiting import Work
from tieout.scratch import scratch_folder
from tieout.settings import Settings, load_settings
from tieout.turns import taking_turn

Kept = TypeVar("Kept")

_MOST_KEPT = 100


class Message(NamedTuple):
    """What a page says of what was just done."""

    text: str
    details: Sequence[str] = ()
    effect: Effect | None = None
    decided: Sequence[Decision] = ()  # What it offers to undo.


class Tickets(Generic[Kept]):
    """What one page hands to the next, under a name that fits in an address or a form."""

    def __init__(self) -> None:
        self._kept: OrderedDict[str, Kept] = OrderedDict()

    def add(self, kept: Kept) -> str:
        self._kept[ticket := token_urlsafe(9)] = kept
        if len(self._kept) > _MOST_KEPT:
            self._kept.popitem(last=False)
        return ticket

    def get(self, ticket: str) -> Kept | None:
        return self._kept.get(ticket)


class Desk:
    def __init__(self, root: Path, scratch: Path) -> None:
        self.root, self.scratch = root, scratch
        self.drafts, self.work = Drafts(root, scratch), Work()
        self.messages = Tickets[Message]()
        self.shown_for_signing = Tickets[FileState]()
        self._survey = lru_cache(maxsize=1)(lambda _state: survey_downloads(root))

    @property
    def settings(self) -> Settings:
        return load_settings(self.root)[0]

    def month(self, name: str) -> Month | None:
        """The signed or withdrawn close of that name, or else that period's draft."""
        if kept := self.kept_closes().get(name):
            return open_month(name, kept)
        return self.draft(period).month if (period := period_called(name)) else None

    def draft(self, period: Period) -> Draft:
        return self.work.result_of((period, FileState.of(self.root)), partial(self.drafts.current, period))

    def kept_closes(self) -> dict[str, Path]:
        """The folders of those that were signed, by name."""
        withdrawn = {folder.name: folder for folder in sorted(self.root.glob(f"{WITHDRAWN}/*/")) if is_signed(folder)}
        return withdrawn | {close.name: close.folder for close in signed_closes(self.root)}

    def survey(self) -> Survey:
        state = FileState.of(self.root).apart_from_decisions
        return self.work.result_of(state, partial(self._survey, state))

    def period_in_hand(self) -> Period | None:
        """The one that is being worked on, if the signatures or the drafts say."""
        return next_to_sign(self.root) or next(iter(drafted_periods(self.root)), None)

    def likely_period(self) -> Period | None:
        """The same, or failing that the first that the downloads have."""
        if period := self.period_in_hand():
            return period
        days = self.survey().days
        return first_month_among(days) if days else None


@contextmanager
def open_desk(root: Path) -> Iterator[Desk]:
    with taking_turn(root):  # From now on, a close from a terminal takes its turn too.
        pass
    with scratch_folder() as scratch:
        desk = Desk(root, scratch)
        with _progress_heard_by(desk.work):
            try:
                yield desk
            finally:
                desk.drafts.finish()


@contextmanager
def _progress_heard_by(handler: logging.Handler) -> Iterator[None]:
    """The pages show progress and warnings, so the terminal is spared them."""
    ours = logging.getLogger("tieout")
    level = ours.level
    ours.setLevel(logging.ERROR)
    progress.log.setLevel(logging.INFO)
    progress.log.addHandler(handler)
    progress.log.propagate = False
    try:
        yield
    finally:
        progress.log.propagate = True
        progress.log.removeHandler(handler)
        progress.log.setLevel(logging.NOTSET)
        ours.setLevel(level)
