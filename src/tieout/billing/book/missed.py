"""Would incremental reads have found what a full read found?

Stamps cannot say: how Placemint compares them is not known. So it is asked what the next incremental read would have
asked, and its answer is held against the placements that differ from the last read's.
"""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from msgspec.structs import replace

from tieout.billing.book.stamps import catch_up_from
from tieout.billing.book.store import Store
from tieout.billing.placemint.bookmark import Bookmark
from tieout.billing.placemint.paging import ListReader
from tieout.billing.placemint.records import ListPage, Placement
from tieout.billing.placemint.session import Session


def missed_placement_ids(full: Store, last: Store, session: Session, spool_folder: Path) -> Iterator[str]:
    """Find the changes that an incremental read would have missed. Asks nothing if nothing differs."""
    if not any(_changed_or_added(full, last)):
        return
    began, ended = last.state.started_at, last.state.read_until
    since = catch_up_from(last.placements, began, ended, skip_unreadable=True) if ended else None
    if since is None:
        return
    with closing(Store.create(spool_folder / "returned.sqlite", replace(full.state))) as returned:
        query = {"modified_since": since}
        ListReader(session, "placements", ListPage[Placement], returned.placements, query).read(Bookmark())
        missed_an_addition = False
        for placement_id in _changed_or_added(full, last):
            if placement_id not in returned.placements:
                missed_an_addition = missed_an_addition or placement_id not in last.placements
                yield placement_id
    if missed_an_addition:  # A removal alone shows in the count. A missed addition hides it.
        yield from last.ids_not_in(full)


def _changed_or_added(full: Store, last: Store) -> Iterator[str]:
    for now, was in full.differences_from(last):
        if was is None or replace(was, updated_at=now.updated_at) != now:
            yield now.id
