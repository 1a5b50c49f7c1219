"""Books that have been built, remembered by all that their figures depend on."""

from collections import OrderedDict
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from threading import Lock
from typing import NamedTuple

from tieout.model.decisions import ACCEPT, Decision
from tieout.model.period import Period
from tieout.review.file_state import FileState
from tieout.review.month import Month

_MOST = 8


class Basis(NamedTuple):
    period: Period
    files: FileState
    decisions: frozenset[tuple[str, str, str]]  # An acceptance changes no figure, and so is not among them.

    @classmethod
    def of(cls, period: Period, state: FileState, standing: Sequence[Decision]) -> "Basis":
        decisions = frozenset(decision.substance for decision in standing if decision.word != ACCEPT)
        return cls(period, state.apart_from_decisions, decisions)


class RememberedBooks:
    def __init__(self) -> None:
        self._books: OrderedDict[Basis, Future[Month]] = OrderedDict()  # The least recently used come first.
        self._lock = Lock()

    def recall(self, basis: Basis) -> Month | None:
        with self._lock:
            books = self._books.get(basis)
            return self._note(basis, books).result() if books and books.done() else None

    def remember(self, basis: Basis, month: Month) -> None:
        (books := Future[Month]()).set_result(month)
        with self._lock:
            self._note(basis, books)

    def recall_or_build(self, basis: Basis, build: Callable[[], Month]) -> Month:
        """Books that another thread is building are waited for."""
        with self._lock:
            is_new = basis not in self._books
            books = self._note(basis, self._books.get(basis) or Future())
        if is_new:
            try:
                books.set_result(build())
            except BaseException as error:
                with self._lock:
                    self._books.pop(basis, None)
                books.set_exception(error)
        return books.result()

    def forget_all(self) -> None:
        with self._lock:
            self._books.clear()

    def _note(self, basis: Basis, books: Future[Month]) -> Future[Month]:
        self._books[basis] = books
        self._books.move_to_end(basis)
        if len(self._books) > _MOST:
            self._books.popitem(last=False)
        return books
