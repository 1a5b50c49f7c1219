"""The book and the money on each placement, kept in the engine and read back one placement at a time."""

from collections.abc import Iterable, Iterator
from datetime import date
from decimal import Decimal
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Literal, NamedTuple

from tieout.book.contract import checked_rows, refusal
from tieout.engines.duck import Duck
from tieout.errors import shown

Heading = Literal["invoice", "credit note", "draft", "collected", "refunded", "set_aside", "written off"]

_MONEY = "decimal(38, 4)"


class Entry(NamedTuple):
    """One placement's part of an invoice or a credit note, or of the cash for one."""

    placement: str
    heading: Heading
    number: str
    amount: Decimal | None  # With tax. None: an order that does not say, and so is for the fee.
    currency: str | None
    location: str
    customer: str | None = None
    customer_name: str | None = None  # Where `customer` is an id.
    day: date | None = None
    tax: Decimal | None = None  # None: it is not stated.
    value: Decimal | None = None  # In the company's currency, where the ledger has one.
    is_share: bool | None = None  # It was worked out from a sum for several placements, and so may be a cent out.


class Unlinked(NamedTuple):
    """Money that is on no placement."""

    kind: Literal["invoice", "credit note", "draft", "cash"]
    number: str | None
    customer: str | None
    day: date | None
    amount: Decimal | None
    currency: str | None
    location: str
    why: str
    description: str | None = None
    tax: Decimal | None = None
    customer_name: str | None = None


# Why money is on no placement.
NAMES_NONE = "it names no placement"
LINE_NAMES_NONE = "this line names no placement"
FOR_NONE = "it is marked as for no placement"
INVOICE_FOR_NONE = "its invoice is on no placement"
NO_INVOICE = "it is on no invoice"


class BookRow(NamedTuple):
    client_id: str | None
    client_name: str | None
    stage: str | None
    fee: Decimal | None
    billable: bool


class Placement(NamedTuple):
    id: str
    row: BookRow | None  # None: it is not on the book.
    entries: list[Entry]


_TYPES = {"amount": _MONEY, "tax": _MONEY, "value": _MONEY, "day": "date", "is_share": "boolean"}
# A fee stays text, as it may have more digits than the engine's numbers hold.
_BOOK = dict.fromkeys(["placement_id", "client_id", "client_name", "candidate", "role", "stage", "fee"], "varchar")
_PLACEMENTS = f"""
select
    coalesce(placement_id, placement) as id, client_id, client_name, stage, fee, billable, {", ".join(Entry._fields)}
from book
full join placement_entries on placement_id = placement
order by id, entry_order
"""


def load_book(engine: Duck, path: Path) -> None:
    """Make `book`, and the empty `placement_entries` and `unlinked`."""
    rows = (
        (
            row.placement_id, row.client_id, row.client_name, row.candidate_name, row.role_title, row.stage,
            row.fee_amount, row.billable,
        )
        for row in checked_rows(path)
    )  # fmt: skip
    engine.load_rows("book", _BOOK | {"billable": "boolean"}, rows)
    repeated = "select placement_id, count(*) from book group by all having count(*) > 1 order by all limit 1"
    for placement_id, times in engine.rows(repeated):
        raise refusal(path, f"placement {shown(placement_id)} appears {times} times")
    for table, shape in ("placement_entries", Entry), ("unlinked", Unlinked):
        columns = ", ".join(f"{name} {kind}" for name, kind in _columns(shape._fields).items())
        engine.execute(f"create table {table} ({columns})")


def add_entries(engine: Duck, entries: Iterable[Entry], table: str = "placement_entries") -> None:
    _add(engine, table, Entry._fields, entries)


def add_unlinked(engine: Duck, rows: Iterable[Unlinked]) -> None:
    _add(engine, "unlinked", Unlinked._fields, rows)


def placements(engine: Duck) -> Iterator[Placement]:
    """Each placement that is on the book or has money on it, in order of id. Finish with it before the next query."""
    for placement_id, group in groupby(engine.rows(_PLACEMENTS), itemgetter(0)):
        rows = list(group)
        _, client_id, client_name, stage, fee, billable, *_ = rows[0]
        row = None if billable is None else BookRow(client_id, client_name, stage, fee and Decimal(fee), billable)
        entries = [Entry._make(each[6:]) for each in rows if each[6] is not None]
        if row or any(entry.heading != "draft" for entry in entries):
            yield Placement(placement_id, row, entries)


def _columns(names: Iterable[str]) -> dict[str, str]:
    return {name: _TYPES.get(name, "varchar") for name in names} | {"entry_order": "bigint"}


def _add(engine: Duck, table: str, names: Iterable[str], rows: Iterable[Entry | Unlinked]) -> None:
    engine.load_rows("added_rows", _columns(names), ((*row, number) for number, row in enumerate(rows)))
    engine.execute(f"insert into {table} by name from added_rows; drop table added_rows")
