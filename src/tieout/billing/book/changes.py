"""What changed since the extract that is being replaced. The file itself is compared, as that is what Finance had."""

from collections import Counter
from collections.abc import Iterable, Iterator
from decimal import Decimal
from operator import attrgetter
from pathlib import Path
from typing import Any, Literal, get_args

from msgspec import Struct

from tieout.billing.book.contract import Row, Totals, is_amount
from tieout.billing.book.spooled_list import SpooledList
from tieout.errors import InputError, Problem
from tieout.money import EXACT, ZERO

ChangeKind = Literal["added", "removed", "put_on_hold", "released", "edited"]


class Change(Struct, gc=False):
    placement_id: str
    client_name: str | None
    change: ChangeKind
    fee_amount: Decimal | None
    billable_fee_change: Decimal
    fields: dict[str, dict[str, Any]]  # Each with what it `was` and is `now`.


class Changes(Struct):
    previous: Totals
    counts: dict[ChangeKind, int]
    placements: SpooledList[Change]


def compare(previous: Totals, old: Iterable[Row], new: Iterable[Row], spool_folder: Path) -> Changes:
    counts: Counter[ChangeKind] = Counter(dict.fromkeys(get_args(ChangeKind), 0))

    def changes() -> Iterator[Change]:
        for was, now in _pairs(old, new):
            if was and not is_amount(was.fee_amount):
                raise InputError(Problem(was.placement_id, "its fee is not an amount", ""))
            if was != now:
                change = _change(was, now)
                counts[change.change] += 1
                yield change

    figures = attrgetter("fee_amount"), attrgetter("billable_fee_change")
    placements = SpooledList(spool_folder / "changes", Change, lambda change: abs(change.billable_fee_change), figures)
    placements.extend(changes())
    return Changes(previous, dict(counts), placements)


def _pairs(old: Iterable[Row], new: Iterable[Row]) -> Iterator[tuple[Row | None, Row | None]]:
    """Pair the old and new rows of each placement. Both are in id order, so they are matched as they stream by."""
    earlier = iter(old)
    was = next(earlier, None)
    for now in new:
        while was and was.placement_id < now.placement_id:
            yield was, None
            was = next(earlier, None)
        if was and was.placement_id == now.placement_id:
            yield was, now
            was = next(earlier, None)
        else:
            yield None, now
    while was:
        yield was, None
        was = next(earlier, None)


def _change(was: Row | None, now: Row | None) -> Change:
    kind: ChangeKind = "added" if now else "removed"
    fields = {}
    if was and now:
        kind = "edited"
        if was.billable != now.billable:
            kind = "released" if now.billable else "put_on_hold"
        for name in Row.__struct_fields__:
            if getattr(was, name) != getattr(now, name):
                fields[name] = {"was": getattr(was, name), "now": getattr(now, name)}
    row = now or was
    assert row
    effect = EXACT.subtract(_billed(now), _billed(was))
    return Change(row.placement_id, row.client_name, kind, row.fee_amount, effect, fields)


def _billed(row: Row | None) -> Decimal:
    return row.fee_amount if row and row.billable and row.fee_amount else ZERO
