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

from tieout import progress
from tieout.billing.placemint.bookmark import Bookmark
from tieout.billing.placemint.records import ListPage, Record
from tieout.billing.placemint.retrying import Retrier, Setback, SetbackError
from tieout.billing.placemint.session import Session
from tieout.errors import RunError

log = logging.getLogger(__name__)

PAGE_SIZE = 100
_PASSES = 5
_REPEATS = 3  # The same page in a row, for different offsets.

_Received = TypeVar("_Received", contravariant=True)


class Destination(Protocol[_Received]):
    """Where records go: one for each id, with the last sweep that saw it."""

    def put(self, records: Sequence[_Received], bookmark: Bookmark) -> None: ...

    def sweep_of(self, record: _Received) -> int:
        """The last sweep that saw this record just as it is now, or 0."""

    def count(self, since_sweep: int) -> int: ...


class ListReader(Generic[Record]):
    def __init__(
        self,
        session: Session,
        name: str,
        shape: type[ListPage[Record]],
        destination: Destination[Record],
        query: Mapping[str, str],
    ) -> None:
        self._session, self._name, self._query = session, name, query
        self._shape: type[ListPage[Record]] = shape
        self._destination: Destination[Record] = destination
        self._retrier = Retrier(session.pacer, "The list is incomplete: report it to Placemint.")
        self._previous_offset = 0
        self._previous_records: list[Record] = []
        self._repeats = 0
        self._largest_page = 0
        # These three are of the current pass.
        self._totals_seen: list[int] = []
        self._records_received = 0
        self._pages_overlapped = True

    def read(self, bookmark: Bookmark) -> int:
        """Read the whole list from `bookmark` on. Gives the sweep from which the records put are the list."""
        previous_first_sweep, previous_was_enough = None, False
        for _ in range(_PASSES):
            bookmark, count, is_exact = self._pass(bookmark)
            if is_exact and not self._pages_overlapped:  # Pages of one record cannot, so two passes must agree instead.
                is_exact = previous_first_sweep is not None and self._destination.count(previous_first_sweep) == count
            if is_exact:
                return bookmark.first_sweep
            is_enough = self._pages_overlapped and count >= min(self._totals_seen)
            if previous_first_sweep and previous_was_enough and is_enough:
                return previous_first_sweep
            total = self._totals_seen[-1]
            log.info("Read %s %s, and Placemint now counts %s. Reading again", count, self._name, total)
            previous_first_sweep, previous_was_enough = bookmark.first_sweep, is_enough
            bookmark = bookmark.next_pass()
        raise self._unsettled(f"after {_PASSES} passes, {count:,} were read of {total:,}")

    def _pass(self, bookmark: Bookmark) -> tuple[Bookmark, int, bool]:
        """The pass's last sweep, how many records it holds, and whether that is exactly the list."""
        self._totals_seen, self._records_received, self._pages_overlapped = [], 0, True
        count_matched = False
        while True:
            took_one_request = self._sweep(bookmark)
            count = self._destination.count(bookmark.first_sweep)
            count_matched = count_matched or count == self._totals_seen[-1]
            if took_one_request:
                total_never_fell = self._totals_seen == sorted(self._totals_seen)
                return bookmark, count, count_matched and total_never_fell
            bookmark = Bookmark(bookmark.first_sweep, bookmark.sweep + 1)

    def _sweep(self, bookmark: Bookmark) -> bool:
        """Walk to the end, or to what an earlier sweep of this pass read. True if the first page was enough."""
        first_sweep, sweep, offset = bookmark.first_sweep, bookmark.sweep, bookmark.offset
        steps_back, should_overlap = 0, True
        while True:
            page = self._retrier.call(partial(self._useful_page, offset))
            records, end = page.data, offset + len(page.data)
            if offset and self._has_shifted(records, sweep, should_overlap):
                step = max(1, self._largest_page // 10) * 4**steps_back
                offset = max(0, min(offset, page.total) - step)
                steps_back += 1
                continue
            is_done = end == page.total or first_sweep <= self._destination.sweep_of(records[-1]) < sweep
            self._destination.put(records, Bookmark(first_sweep, sweep, max(0, end - 1)))
            if sweep == first_sweep:
                progress.report(f"Reading {self._name}", end, page.total)
            if is_done:
                return offset == 0
            should_overlap = len(records) > 1
            self._pages_overlapped &= should_overlap
            offset, steps_back = end - 1 if should_overlap else end, 0

    def _has_shifted(self, records: list[Record], sweep: int, should_overlap: bool) -> bool:
        return not records or (should_overlap and self._destination.sweep_of(records[0]) != sweep)

    def _useful_page(self, offset: int) -> ListPage[Record]:
        """A page that agrees with its own `total`, and either reaches the end or brings more than the overlap."""
        page = self._page(offset)
        size, remaining = len(page.data), max(0, page.total - offset)
        least_useful = 1 if page.limit == 1 else 2
        if not (size == remaining or least_useful <= size < remaining):
            found = f"Placemint counts {page.total:,} {self._name}, but sent {size:,} from offset {offset:,}"
            raise SetbackError(Setback.USELESS_PAGE, found)
        self._totals_seen.append(page.total)
        self._largest_page = max(self._largest_page, size)
        self._records_received += max(size, 1)
        if self._records_received > 5 * self._totals_seen[0] + 50 * max(self._largest_page, 1):
            raise self._unsettled("it changes faster than it can be read")
        return page

    def _page(self, offset: int) -> ListPage[Record]:
        query: dict[str, str | int] = {"offset": offset, "limit": PAGE_SIZE, **self._query}
        page = self._session.get(f"/api/{self._name}", self._shape, query)
        if offset != self._previous_offset:
            self._repeats = self._repeats + 1 if page.data and page.data == self._previous_records else 0
        self._previous_offset, self._previous_records = offset, page.data
        is_impossible_repeat = self._repeats and offset + len(page.data) > page.total
        is_other_offset = page.data and page.offset not in (None, offset)
        if is_other_offset or is_impossible_repeat or self._repeats == _REPEATS:
            raise RunError(f"Placemint ignores `offset` on its list of {self._name}, so the list cannot be read whole.")
        return page

    def _unsettled(self, how: str) -> RunError:
        return RunError(f"Placemint's list of {self._name} would not settle: {how}. Run again at a quieter time.")
