"""One placement against its invoices and its cash. The verdict is the first that applies."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from tieout.book.contract import Row
from tieout.errors import InputError
from tieout.money import CENT, EXACT, ZERO, to_cents, total
from tieout.reading.amounts import minor_units
from tieout.settings import BookSettings

VERDICTS = {
    "not_on_book": "Invoiced, but the placement is retired or unknown",
    "invoiced_on_hold": "Invoiced, and the account is on hold now",
    "wrong_account": "Invoiced to a customer that is not the placement's account",
    "on_hold": "Not invoiced: the account is on hold",
    "no_fee": "Not invoiced: it has no fee",
    "not_due": "Not invoiced: it is not yet placed",
    "not_invoiced": "Billable and placed, but never invoiced",
    "invoiced_no_fee": "Invoiced, but it has no fee",
    "invoice_differs": "Invoiced for another amount than the fee",
    "invoiced_unpaid": "Invoiced, and nothing is collected",
    "short_paid": "Less is collected than was invoiced",
    "over_paid": "More is collected than was invoiced",
    "settled": "Invoiced and collected in full",
}
IN_ORDER = ("on_hold", "no_fee", "not_due", "settled")


class Sum(NamedTuple):
    amount: Decimal
    currency: str
    day: date | None
    where: str


class Invoice(NamedTuple):
    amount: Decimal | None
    currency: str | None
    customer_id: str | None
    where: str


@dataclass
class Activity:
    invoices: list[Invoice] = field(default_factory=list)
    cash: dict[str, list[Sum]] = field(default_factory=lambda: {"collected": [], "refunded": [], "set_aside": []})


class Match(NamedTuple):
    placement_id: str
    client_id: str | None
    stage: str | None
    currency: str
    fee: Decimal | None
    invoice_count: int
    invoiced: Decimal
    collected: Decimal
    refunded: Decimal
    set_aside: Decimal | None  # None: some of it has no rate, which is no error for money that is not counted.
    verdict: str
    at_stake: Decimal


def judge(
    placement_id: str,
    row: Row | None,
    account: str | None,
    activity: Activity,
    settings: BookSettings,
    to_usd: Callable[[Sum], Decimal],
) -> Match:
    """`account` is the placement's account after aliases. A fee or an invoice takes the rate of its first cash."""
    own, cash = settings.currency.upper(), activity.cash
    day = min((each.day for each in cash["collected"] if each.day), default=None)
    fees = [] if not row or row.fee_amount is None else [Sum(row.fee_amount, own, day, f"placement {placement_id}")]
    invoices: list[Sum] = []
    for amount, code, _, where in activity.invoices:
        invoices += fees if amount is None else [Sum(amount, code or own, day, where)]
    is_own = all(each.currency == own for sums in (invoices, *cash.values()) for each in sums)

    def worth(sums: Iterable[Sum]) -> Decimal:
        return to_cents(total(each.amount if is_own else to_usd(each) for each in sums))

    def gap(left: Sequence[Sum], right: Sequence[Sum]) -> Decimal:
        """Sums in one currency are compared in it, whatever the rates did. Others may be a cent out for each row."""
        both = [*left, *(each._replace(amount=-each.amount) for each in right)]
        if len({each.currency for each in both}) == 1:
            return worth([both[0]._replace(amount=to_cents(total(each.amount for each in both)), day=day)])
        return ZERO if abs(worth(both)) <= CENT * sum(each.currency != "USD" for each in both) else worth(both)

    unit = minor_units().get(own, CENT)
    plain = [each._replace(amount=to_cents(each.amount)) for each in fees]
    taxed = [
        each._replace(amount=EXACT.quantize(EXACT.multiply(each.amount, 1 + settings.tax_rate), unit)) for each in fees
    ]
    invoiced, collected, set_aside = worth(invoices), worth(cash["collected"]), None
    with suppress(InputError):
        set_aside = worth(cash["set_aside"])
    if not activity.invoices and row:
        verdict = _uninvoiced(row)
        at_stake = worth(fees) if verdict == "not_invoiced" else ZERO
    elif verdict := _wrongly_invoiced(row, account, activity.invoices):
        at_stake = invoiced or collected or set_aside or ZERO
    elif excess := min(gap(invoices, plain), gap(invoices, taxed), key=abs):
        verdict, at_stake = "invoice_differs", abs(excess)
    else:
        surplus = gap(cash["collected"], invoices)
        if all(invoice.amount is None for invoice in activity.invoices):  # Such an invoice may have had tax on it.
            surplus = min(surplus, gap(cash["collected"], taxed), key=abs)
        verdict = "short_paid" if surplus < 0 else "over_paid" if surplus else "settled"
        verdict, at_stake = "invoiced_unpaid" if surplus and gap(cash["collected"], []) <= 0 else verdict, abs(surplus)
    return Match(
        placement_id,
        row.client_id if row else next((invoice.customer_id for invoice in activity.invoices), None),
        row.stage if row else None,
        own if is_own else "USD",
        worth(fees) if fees else None,
        len(activity.invoices),
        invoiced,
        collected,
        worth(cash["refunded"]),
        set_aside,
        verdict,
        at_stake,
    )


def is_placed(stage: str | None) -> bool:
    return (stage or "").strip().lower() == "placed"


def _uninvoiced(row: Row) -> str:
    if not row.billable:
        return "on_hold"
    if row.fee_amount is None:
        return "no_fee"
    return "not_invoiced" if is_placed(row.stage) else "not_due"


def _wrongly_invoiced(row: Row | None, account: str | None, invoices: list[Invoice]) -> str:
    if not row:
        return "not_on_book"
    if not row.billable:
        return "invoiced_on_hold"
    if any(invoice.customer_id != account for invoice in invoices):
        return "wrong_account"
    return "invoiced_no_fee" if row.fee_amount is None else ""
