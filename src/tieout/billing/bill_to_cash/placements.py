"""The book, kept in the engine and read back one placement at a time, with the money on it."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import groupby
from operator import attrgetter, itemgetter
from pathlib import Path
from typing import NamedTuple

from tieout.billing.bill_to_cash.shares import SHARE_COLUMNS, Share
from tieout.billing.book.contract import checked_rows, refusal
from tieout.engines.duck import Duck
from tieout.errors import shown


class BookRow(NamedTuple):
    client_id: str | None
    client_name: str | None
    stage: str | None
    fee: Decimal | None
    billable: bool


class Placement(NamedTuple):
    id: str
    row: BookRow | None  # None: it is not on the book.
    shares: list[Share]


# A fee stays text, as it may have more digits than the engine's numbers hold.
_TEXTS = "placement_id", "client_id", "client_name", "candidate_name", "role_title", "stage", "fee_amount"
_BOOK = dict.fromkeys(_TEXTS, "varchar") | {"billable": "boolean"}
_PLACEMENTS = f"""
select coalesce(placement_id, placement) as id, client_id, client_name, stage, fee_amount, billable, {SHARE_COLUMNS}
from book
full join placement_shares on placement_id = placement
order by id, share_order
"""


def load_book(engine: Duck, path: Path) -> None:
    """Make the table `book` of an extract."""
    engine.load_rows("book", _BOOK, map(attrgetter(*_BOOK), checked_rows(path)))
    repeated = "select placement_id, count(*) from book group by all having count(*) > 1 order by all limit 1"
    for placement_id, times in engine.rows(repeated):
        raise refusal(path, f"placement {shown(placement_id)} appears {times} times")


def read_placements(engine: Duck) -> Iterator[Placement]:
    """Each placement that is on the book or has money on it, in order of id. Finish with it before the next query."""
    for placement_id, group in groupby(engine.rows(_PLACEMENTS), itemgetter(0)):
        rows = list(group)
        _, client_id, client_name, stage, fee, billable, *_ = rows[0]
        on_book = None if billable is None else BookRow(client_id, client_name, stage, fee and Decimal(fee), billable)
        shares = [Share._make(row[6:]) for row in rows if row[6] is not None]
        if on_book or any(share.heading != "draft" for share in shares):
            yield Placement(placement_id, on_book, shares)
