"""A store of format 1 has no checksums. It is proved by the extract that was published from it, and then given them."""

import logging
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from datetime import timedelta
from itertools import zip_longest
from operator import attrgetter
from pathlib import Path

import msgspec
from msgspec.structs import replace

from tieout.billing.book.contract import EXTRACT, Row, stream_rows
from tieout.billing.book.published import open_published
from tieout.billing.book.rules import fee_of
from tieout.billing.book.store import State, Store
from tieout.billing.placemint.bookmark import Bookmark
from tieout.billing.placemint.decoding import decoder
from tieout.billing.placemint.records import Placement
from tieout.errors import TieoutError

log = logging.getLogger(__name__)

_UNPROVED = (
    TieoutError, OSError, sqlite3.DatabaseError, msgspec.DecodeError, ValueError, TypeError, OverflowError,
    RecursionError,
)  # fmt: skip


def upgrade_store(path: Path, published_folder: Path) -> None:
    """Give a store of format 1 its checksums. Any other is left alone, and so is one that cannot be proved."""
    if not path.is_file():
        return
    draft = path.with_name("upgrading.sqlite")
    try:
        with closing(sqlite3.connect(path)) as old:
            if old.execute("pragma user_version").fetchone() != (1,):
                return
            _copy_and_prove(old, draft, published_folder)
        draft.replace(path)
    except _UNPROVED as error:
        log.info("The store %s has no checksums, and the published extract does not prove it: %s", path, error)
    finally:
        draft.unlink(missing_ok=True)


def _copy_and_prove(old: sqlite3.Connection, draft: Path, published_folder: Path) -> None:
    review = open_published(published_folder)
    (text,) = old.execute("select json from state").fetchone()
    state = replace(
        msgspec.json.decode(text, type=State),
        # The review's times are vouched for. They are cut to the second, and the read lies within them.
        mode=review.read.mode,
        started_at=review.read.started_at,
        read_until=review.read.finished_at + timedelta(seconds=1),
        bookmark=Bookmark(),
    )
    state.full_read_at = min(state.full_read_at, state.started_at)
    with closing(Store.create(draft, state)) as store:
        decode = decoder(Placement).decode
        rows = old.execute("select record from placements")
        while batch := rows.fetchmany(20_000):
            store.placements.put([decode(record) for (record,) in batch], state.bookmark)
        store.save()
        _prove(store.placements, published_folder / EXTRACT, review.retired_placements)


def _prove(placements: Iterable[Placement], extract: Path, retired_ids: list[str]) -> None:
    """Refuse the store unless every value that a later extract would take from it is the published one."""
    if [placement.id for placement in placements if placement.is_deleted] != retired_ids:
        raise ValueError("its retired placements differ")
    on_book = (placement for placement in placements if not placement.is_deleted)
    for placement, row in zip_longest(on_book, stream_rows(extract)):
        if not (placement and row and _is_published_as(placement, row)):
            raise ValueError("its placements differ")


def _is_published_as(placement: Placement, row: Row) -> bool:
    texts = attrgetter("client_id", "candidate_name", "role_title", "stage")
    is_same_fee = str(fee_of(placement)) == str(row.fee_amount)  # As text, since 1.0 and 1.00 are written differently.
    return placement.id == row.placement_id and texts(placement) == texts(row) and is_same_fee
