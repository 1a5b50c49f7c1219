"""One placement against its invoices and its cash. The verdict is the first that applies."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from tieout.book.contract import Row
from tieout.errors import InputError
from tieout.money import CENT, EXACT, ZERO, to_cents, total
from tieout.reading.amounts import minor_units
from tieout.receivables.conversion import Converter, Money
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


class Invoice(NamedTuple):
    amount: Decimal | None
    currency: str | None
    customer_id: str | None
    location: str


@dataclass
class Activity:
    invoices: list[Invoice] = field(default_factory=list)
    cash: dict[str, list[Money]] = field(default_factory=lambda: {"collected": [], "refunded": [], "set_aside": []})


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


@dataclass(frozen=True)
class _Comparison:
    """Adds up one placement's money: in the fee's currency if all of it is in that, and else in the reporting one."""

    converter: Converter
    is_in_fee_currency: bool
    day: date | None  # That of its first cash. Money with no date takes this day's rate.

    def worth(self, sums: Iterable[Money]) -> Decimal:
        return to_cents(total(each.amount if self.is_in_fee_currency else self.converter.value(each) for each in sums))

    def excess(self, these: Sequence[Money], over: Sequence[Money]) -> Decimal:
        """Sums in one currency are compared in it, whatever the rates did. Others may be a cent out for each row."""
        both = [*these, *(each.negated() for each in over)]
        if len({each.currency for each in both}) == 1:
            difference = to_cents(total(each.amount for each in both))
            return self.worth([Money(difference, both[0].currency, self.day, both[0].location)])
        allowed = CENT * sum(each.currency != self.converter.currency.code for each in both)
        return ZERO if abs(self.worth(both)) <= allowed else self.worth(both)


def judge(
    placement_id: str,
    row: Row | None,
    account: str | None,
    activity: Activity,
    settings: BookSettings,
    converter: Converter,
) -> Match:
    """`account` is the placement's account after aliases."""
    fee_currency, cash = settings.currency.upper(), activity.cash
    day = min((each.day for each in cash["collected"] if each.day), default=None)
    fees = (
        [Money(row.fee_amount, fee_currency, day, f"placement {placement_id}")]
        if row and row.fee_amount is not None
        else []
    )
    invoices: list[Money] = []
    for invoice in activity.invoices:
        if invoice.amount is None:
            invoices += fees
        else:
            invoices.append(Money(invoice.amount, invoice.currency or fee_currency, day, invoice.location))
    is_in_fee_currency = all(each.currency == fee_currency for sums in (invoices, *cash.values()) for each in sums)
    sums = _Comparison(converter, is_in_fee_currency, day)
    invoiced, collected, set_aside = sums.worth(invoices), sums.worth(cash["collected"]), None
    with suppress(InputError):
        set_aside = sums.worth(cash["set_aside"])
    if row and not activity.invoices:
        verdict = _uninvoiced(row)
        at_stake = sums.worth(fees) if verdict == "not_invoiced" else ZERO
    elif verdict := _wrongly_invoiced(row, account, activity.invoices):
        at_stake = invoiced or collected or set_aside or ZERO
    else:
        verdict, at_stake = _by_amounts(sums, fees, invoices, activity, settings)
    return Match(
        placement_id=placement_id,
        client_id=row.client_id if row else next((invoice.customer_id for invoice in activity.invoices), None),
        stage=row.stage if row else None,
        currency=fee_currency if is_in_fee_currency else converter.currency.code,
        fee=sums.worth(fees) if fees else None,
        invoice_count=len(activity.invoices),
        invoiced=invoiced,
        collected=collected,
        refunded=sums.worth(cash["refunded"]),
        set_aside=set_aside,
        verdict=verdict,
        at_stake=at_stake,
    )


def _by_amounts(
    sums: _Comparison, fees: list[Money], invoices: list[Money], activity: Activity, settings: BookSettings
) -> tuple[str, Decimal]:
    """The verdict on a placement that was rightly invoiced, and what is at stake."""
    unit = minor_units().get(settings.currency.upper(), CENT)
    untaxed = [fee._replace(amount=to_cents(fee.amount)) for fee in fees]
    taxed = [
        fee._replace(amount=EXACT.quantize(EXACT.multiply(fee.amount, 1 + settings.tax_rate), unit)) for fee in fees
    ]
    if excess := min(sums.excess(invoices, untaxed), sums.excess(invoices, taxed), key=abs):
        return "invoice_differs", abs(excess)
    collected = activity.cash["collected"]
    surplus = sums.excess(collected, invoices)
    if all(invoice.amount is None for invoice in activity.invoices):  # Such an invoice may have had tax on it.
        surplus = min(surplus, sums.excess(collected, taxed), key=abs)
    if not surplus:
        return "settled", ZERO
    if sums.excess(collected, []) <= 0:
        return "invoiced_unpaid", abs(surplus)
    return "short_paid" if surplus < 0 else "over_paid", abs(surplus)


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
