"""Read a whole list while it changes, or refuse.

A *sweep* walks from the front, and each page must begin with a record that the sweep already holds, unchanged. If it
does not, the list has shifted and the sweep steps back until one does. So a sweep leaves no gap, and can miss only a
record that jumps behind it, which in a list ordered newest first is a jump to the front.

A *pass* is one sweep to the end, then sweeps of the front, each going only as far as records from an earlier sweep,
until one takes a single request and so leaves no moment for a jump.

A pass stands if it holds exactly `total` records and `total` never fell. Otherwise the list is read again. A list that
never stops changing is accepted after two passes running that each hold at least its lowest `total`.
"""

import logging
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Generic, Protocol, TypeVar

from msgspec import Struct

from tieout import progress
from tieout.errors import RunError
from tieout.placemint.records import Page, Record
from tieout.placemint.retrying import Retrier, Setback, SetbackError
from tieout.placemint.session import Session

log = logging.getLogger(__name__)

PAGE_SIZE = 100
_PASSES = 5
_REPEATS = 3  # The same page in a row, for different offsets.

_Shelved = TypeVar("_Shelved", contravariant=True)


class Bookmark(Struct, frozen=True):
    """Where a read has got to. Sweeps are numbered upward from 1, and `first_sweep` began the current pass."""

    first_sweep: int = 1
    sweep: int = 1
    offset: int = 0

    def next_pass(self) -> "Bookmark":
        return Bookmark(self.sweep + 1, self.sweep + 1)


class Shelf(Protocol[_Shelved]):
    """Where records go: one for each id, with the last sweep that saw it."""

    def put(self, records: Sequence[_Shelved], bookmark: Bookmark) -> None: ...

    def sweep_of(self, record: _Shelved) -> int:
        """The last sweep that saw this record just as it is now, or 0."""

    def count(self, since_sweep: int) -> int: ...


class Walk(Generic[Record]):
    def __init__(
        self, session: Session, name: str, shape: type[Page[Record]], shelf: Shelf[Record], query: Mapping[str, str]
    ) -> None:
        self._session, self._name, self._query = session, name, query
        self._shape: type[Page[Record]] = shape
        self._shelf: Shelf[Record] = shelf
        self._retrier = Retrier(session.pacer, "The list is incomplete: report it to Placemint.")
        self._previous: tuple[int, list[Record]] = (0, [])
        self._totals: list[int] = []
        self._repeats = self._received = self._widest = 0
        self._overlapped = True

    def read(self, at: Bookmark) -> int:
        """Shelve the whole list from `at` on. Gives the sweep from which the shelved records are the list."""
        earlier, earlier_covered = None, False
        for _ in range(_PASSES):
            at, count, is_exact = self._pass(at)
            if not self._overlapped:  # Pages of one record cannot overlap, so two passes must agree instead.
                is_exact = is_exact and earlier is not None and self._shelf.count(earlier) == count
            if is_exact:
                return at.first_sweep
            covered = self._overlapped and count >= min(self._totals)
            if earlier and earlier_covered and covered:
                return earlier
            log.info("Read %s %s, and Placemint now counts %s. Reading again", count, self._name, self._totals[-1])
            earlier, earlier_covered, at = at.first_sweep, covered, at.next_pass()
        raise self._unsettled(f"after {_PASSES} passes, {count:,} were read of {self._totals[-1]:,}")

    def _pass(self, at: Bookmark) -> tuple[Bookmark, int, bool]:
        self._totals, self._received, self._overlapped = [], 0, True
        is_exact = False
        while True:
            took_one_request = self._sweep(at)
            count = self._shelf.count(at.first_sweep)
            is_exact = is_exact or count == self._totals[-1]
            if took_one_request:
                return at, count, is_exact and self._totals == sorted(self._totals)
            at = Bookmark(at.first_sweep, at.sweep + 1)

    def _sweep(self, at: Bookmark) -> bool:
        """Walk to the end, or to what an earlier sweep of this pass read. True if the first page was enough."""
        offset, steps_back, overlaps = at.offset, 0, True
        while True:
            page = self._retrier.call(partial(self._useful_page, offset))
            records, end = page.data, offset + len(page.data)
            if offset and not (records and (not overlaps or self._shelf.sweep_of(records[0]) == at.sweep)):
                offset = max(0, min(offset, page.total) - max(1, self._widest // 10) * 4**steps_back)
                steps_back += 1
                continue
            is_done = end == page.total or at.first_sweep <= self._shelf.sweep_of(records[-1]) < at.sweep
            self._shelf.put(records, Bookmark(at.first_sweep, at.sweep, max(0, end - 1)))
            if at.sweep == at.first_sweep:
                progress.report(f"Reading {self._name}", end, page.total)
            if is_done:
                return offset == 0
            overlaps = len(records) > 1
            self._overlapped &= overlaps
            offset, steps_back = end - overlaps, 0

    def _useful_page(self, offset: int) -> Page[Record]:
        """A page that agrees with its own `total`, and either reaches the end or brings more than the overlap."""
        page = self._page(offset)
        size, left = len(page.data), max(0, page.total - offset)
        least_useful = 1 if page.limit == 1 else 2
        if not (size == left or least_useful <= size < left):
            found = f"Placemint counts {page.total:,} {self._name}, but sent {size:,} from offset {offset:,}"
            raise SetbackError(Setback.USELESS_PAGE, found)
        self._totals.append(page.total)
        self._widest, self._received = max(self._widest, size), self._received + max(size, 1)
        if self._received > 5 * self._totals[0] + 50 * max(self._widest, 1):
            raise self._unsettled("it changes faster than it can be read")
        return page

    def _page(self, offset: int) -> Page[Record]:
        query: dict[str, str | int] = {"offset": offset, "limit": PAGE_SIZE, **self._query}
        page = self._session.get(f"/api/{self._name}", self._shape, query)
        previous_offset, previous_records = self._previous
        if offset != previous_offset:
            self._repeats = self._repeats + 1 if page.data and page.data == previous_records else 0
        self._previous = offset, page.data
        is_impossible_repeat = self._repeats and offset + len(page.data) > page.total
        is_other_offset = page.data and page.offset not in (None, offset)
        if is_other_offset or is_impossible_repeat or self._repeats == _REPEATS:
            raise RunError(f"Placemint ignores `offset` on its list of {self._name}, so the list cannot be read whole.")
        return page

    def _unsettled(self, how: str) -> RunError:
        return RunError(f"Placemint's list of {self._name} would not settle: {how}. Run again at a quieter time.")
