"""Shopify Payments' list of payouts. It states each payout, which the transactions only name."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from itertools import chain, count
from typing import NamedTuple

from tieout.engines.duck import parquet
from tieout.engines.sql import literal, literals
from tieout.model.cash_kinds import FAILED_PAYOUT, PAYOUT
from tieout.reading.headers import Header, plain_name
from tieout.reading.schema import Column
from tieout.sources.exports.layout import FirstRows, Layout, Leave, Versions, optional
from tieout.sources.exports.row_types import refuse_unknown_payout_statuses
from tieout.sources.intake import Intake

_NOT_SENT, _FAILED = ("pending", "scheduled"), ("failed", "cancelled")
_STATUSES = (*_NOT_SENT, "in_transit", "paid", "deposited", "withdrawn", *_FAILED)
_STATUS = "cast(status as varchar)"


def _has_the_parts_of_a_payout(header: Header, _: FirstRows) -> bool:
    return {"payoutdate", "charges", "refunds", "total"} <= set(map(plain_name, header.names))


PAYOUTS = Layout(
    "Shopify Payments payouts",
    (
        Column("payout_date", "date", filled=True),
        Column("status", "status", filled=True),
        Column("total", "amount", filled=True),
        Column("currency", "currency", filled=True),
        optional("retried_amount", "amount"),
        optional("bank_reference", "text"),
    ),
    id=None,
    content=("payout_date", "total", "currency"),
    amount="total",
    leaves=(Leave(f"{_STATUS} in {literals(_NOT_SENT)}", "payouts that are only planned, and may still change"),),
    versions=Versions(
        changing=("status",),
        progress=(f"list_position({list(_STATUSES)}, {_STATUS})",),
        incidental=("bank_reference",),
    ),
    has_its_marks=_has_the_parts_of_a_payout,
)

_NAMED_BY_ROWS = f"""
select
    payout, paid_on, currency,
    coalesce(-sum(amount) filter (kind = '{PAYOUT.name}'), sum(amount - coalesce(fee, 0))),
    bool_or(kind = '{PAYOUT.name}'), bool_or(has_failed) is true
from shopify_payments_rows
where paid_on is not null
group by payout, paid_on, currency
order by all
"""
_HANDED_OVER = {
    "key": "varchar", "payout": "varchar", "is_new": "boolean", "has_failed": "boolean", "retried_in": "varchar",
}  # fmt: skip


class _Listed(NamedTuple):
    key: str
    day: date
    currency: str
    total: Decimal
    has_failed: bool
    retried: Decimal | None


class _Named(NamedTuple):
    """A payout as the transactions name it, or as a signed close did."""

    name: str
    day: date
    currency: str
    total: Decimal
    has_own_row: bool = False
    has_failed: bool = False


def state_payouts(intake: Intake) -> None:
    """Give each listed payout under the name that its rows in `shopify_payments_rows` have for it."""
    engine = intake.engine
    refuse_unknown_payout_statuses(PAYOUTS.table, _STATUSES, intake)
    columns = f"key, cast(payout_date[:10] as date), currency, total, {_STATUS} in {literals(_FAILED)}, retried_amount"
    listed = [_Listed(*row) for row in engine.rows(f"select {columns} from {PAYOUTS.table} order by 2, total, key")]
    named = [_Named(*row) for row in engine.rows(_NAMED_BY_ROWS)]
    found, unclear = _find_among(listed, named, _signed_payouts(intake))
    names = _with_a_name_for_each(listed, found, intake)
    with_rows = {payout.name for payout in named}
    rows = []
    for payout in listed:
        name, known = names[payout.key], found.get(payout.key)
        # The money of a payout that failed goes into a later one, unless its rows already name that.
        retries = (later for later in listed if later.day > payout.day and later.retried == payout.total)
        retried_in = next((names[later.key] for later in retries), None) if name in with_rows else None
        has_failed = payout.has_failed or bool(known and known.has_failed)
        rows.append((payout.key, name, not (known and known.has_own_row), has_failed, retried_in))
    engine.load_rows("listed_names", _HANDED_OVER, rows)
    if unclear:
        engine.execute(
            f"update shopify_payments_rows set payout = null, paid_on = null where payout in {literals(unclear)}"
        )
    stated = f"{PAYOUTS.table} inner join listed_names using (key) where"
    engine.execute(
        f"update shopify_payments_rows set has_failed = false where payout in (select payout from {stated} is_new)"
    )
    intake.leave_repeats(f"{stated} not is_new", "total")
    shared = {"date": "payout_date[:10]", "currency": "currency", "payout_id": "payout"}
    sent = {"kind": literal(PAYOUT.name), "id": "payout", "amount": "-total", "reference": "bank_reference"}
    intake.add_entries(f"{stated} is_new", **shared, **sent)
    back = {
        "kind": literal(FAILED_PAYOUT.name),
        "id": "payout || '-failed'",
        "amount": "total",
        "paid_in": "retried_in",
    }
    intake.add_entries(f"{stated} is_new and has_failed", **shared, **back)


def _find_among(
    listed: Sequence[_Listed], named: Sequence[_Named], signed: Sequence[_Named]
) -> tuple[dict[str, _Named], list[str]]:
    """The list has no ids, so a payout is known by its day, and among several of one day by its amount.

    Gives what each listed payout is, by its key, and the names that may be any of several listed payouts.
    """
    by_day: dict[tuple[date, str], list[_Listed]] = defaultdict(list)
    for payout in listed:
        by_day[payout.day, payout.currency].append(payout)
    found, unclear = {}, []
    for day, waiting in by_day.items():
        of_rows = {payout.name: payout for payout in named if (payout.day, payout.currency) == day}
        taken = set()
        for known in [*of_rows.values(), *(payout for payout in signed if (payout.day, payout.currency) == day)]:
            equal = next((payout for payout in waiting if payout.total == known.total), None)
            if equal and known.name not in taken:
                found[equal.key] = of_rows.get(known.name, known)
                waiting.remove(equal)
                taken.add(known.name)
        others = [payout for name, payout in of_rows.items() if name not in taken]
        if len(waiting) == len(others) == 1:
            found[waiting[0].key] = others[0]
        elif waiting:
            unclear += [payout.name for payout in others]
    return found, unclear


def _with_a_name_for_each(listed: Sequence[_Listed], found: dict[str, _Named], intake: Intake) -> dict[str, str]:
    """One that nothing names goes by its day, as it would in transactions that have no ids."""
    names = {key: known.name for key, known in found.items()}
    for payout in listed:
        if payout.key not in names:
            day = str(payout.day) if payout.currency == intake.currency.code else f"{payout.day}-{payout.currency}"
            choices = chain([day], (f"{day}-{number}" for number in count(2)))
            names[payout.key] = next(name for name in choices if name not in names.values())
    return names


def _signed_payouts(intake: Intake) -> list[_Named]:
    """A payout keeps the name under which it was signed, though the transactions that gave it are put away."""
    is_its_own = f"kind = '{PAYOUT.name}' and account = {literal(intake.account)}"
    columns = "coalesce(payout_id, id), account_day, currency, -amount"
    return [
        _Named(*row)
        for path in reversed(intake.signed_movements)
        for row in intake.engine.rows(f"select {columns} from {parquet(path)} where {is_its_own} order by all")
    ]
