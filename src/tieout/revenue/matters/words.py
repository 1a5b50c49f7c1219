"""A matter in Finance's words: its name, what happened, and what to do."""

from collections.abc import Collection
from decimal import Decimal
from typing import NamedTuple

from tieout.ledger.flags import FLAGS
from tieout.ledger.kinds import KINDS
from tieout.money import figure
from tieout.reading.currencies import DECIMALS
from tieout.reports.model import counted
from tieout.revenue.matters.records import Flagged, Matter, OrderCash


class Wording(NamedTuple):
    name: str
    what: str  # {row} is such as "Payment P1 of 5.00 USD". There are also {id}, {amount} and {detail}.
    action: str = ""  # Where there is none, the flag's own.
    explains: Collection[str] = ()  # Exceptions that follow from this one, and need no words of their own.


class Told(NamedTuple):
    what: str
    action: str


_COUNT_BOTH = 'put duplicates = "payment_id" under [payments] in tieout.toml'
_IF_TWICE = f"If the customer was charged twice, refund one. If it is an instalment, {_COUNT_BOTH}."
_OF_UNPAID = ("cash_on_unpaid_order", "order_not_paid", "order_not_included")
_OF_NO_PAYMENT = ("paid_without_payment", "no_captured_payment", "order_not_included")

WORDINGS = {
    "likely_match": Wording(
        "Id written two ways",
        "{row} finds no match, but {detail}.",
        explains=("orphan", "unknown_customer", "missing_canonical", *_OF_NO_PAYMENT),
    ),
    "unknown_customer": Wording(
        "Unknown customer",
        "{row} belongs to a customer that the customers table lacks, so its money is left out.",
        explains=_OF_NO_PAYMENT,
    ),
    "orphan": Wording(
        "Unknown order",
        "{row} is left out, because the orders table lacks its order.",
        "Add the order to the orders table, or correct the order id.",
    ),
    "unfamiliar_status": Wording("Unfamiliar status", "{row} has the status {detail}, which tieout does not know."),
    "cash_on_unpaid_order": Wording(
        "Cash on an unpaid order",
        "{row} is left out, because its order is cancelled or otherwise not paid.",
        "Refund it, or mark the order as paid.",
        _OF_UNPAID,
    ),
    "order_not_paid": Wording(
        "Refund on an unpaid order",
        "{row} is not deducted, because its order is cancelled or otherwise not paid.",
        "Correct the order's status, or check why money was given back on it.",
        _OF_UNPAID,
    ),
    "paid_without_payment": Wording(
        "Paid order with no payment",
        "{row} is marked as paid, but no payment was captured on it.",
        "Add its payment, or correct the order's status.",
        _OF_NO_PAYMENT,
    ),
    "no_captured_payment": Wording(
        "Refund with no payment",
        "{row} is not deducted, because its order has no captured payment.",
        "Add the payment that it gives back.",
        _OF_NO_PAYMENT,
    ),
    "order_not_included": Wording(
        "Chargeback outside revenue",
        "{row} is not deducted, because its order is not in revenue.",
        "Check the order's status, its customer and its payment.",
    ),
    "possible_instalment": Wording(
        "Duplicate or instalment",
        "{row} is left out as a duplicate of the one at {detail}, but may be an instalment.",
        _IF_TWICE,
    ),
    "duplicate": Wording(
        "Duplicate payment",
        "{row} is left out: the one at {detail} has the same order, amount and currency.",
        _IF_TWICE,
    ),
    "over_refunded": Wording("Refunded beyond its cash", "Order {id} gave back {amount} more than it captured."),
    "over_reversed": Wording("Reversal too large", "{row} reverses more than its order has had deducted."),
    "cash_differs": Wording("Paid short or over", "The cash on order {id} is {amount} {detail}."),
    "reused_payment_id": Wording("Payment id used twice", "{row} has the id of another payment. Both count."),
    "negative_payment": Wording("Negative payment", "{row} is counted as written."),
    "negative_net": Wording(
        "Customer below zero",
        "The net revenue of {id} is {amount}.",
        "Check that the sale was earlier. If it was, nothing is wrong.",
    ),
    "missing_canonical": Wording(
        "Customer with no row", "Customer {id} has no row, so it takes the name and region of its first alias."
    ),
    "stale_rate": Wording("Old exchange rate", "{row} took the rate of {detail}, which is over five days older."),
    "doubtful_rate": Wording("Doubtful exchange rate", "The rate for {id}, which converted {amount}: {detail}."),
}

_NOUNS = {"orders": "order", "customers": "customer"}
_DUPLICATES = ("possible_instalment", "duplicate")
_WITH_CASH_STORY = ("likely_match", "unknown_customer", "orphan", *_OF_UNPAID, *_OF_NO_PAYMENT)


def name_of(kind: str) -> str:
    return WORDINGS[kind].name if kind in WORDINGS else kind.replace("_", " ").capitalize()


def tell(matter: Matter) -> Told:
    whats, actions = [], []
    explained: set[str] = set()
    for flagged in matter.flagged:
        if flagged.exception in explained:
            continue
        wording = _wording(flagged.exception)
        explained |= _explained_by(flagged, matter.cash) | set(wording.explains)
        whats += [_sentence(wording, flagged), _others_like(flagged)]
        actions.append(_fitted_action(flagged, matter.cash) or wording.action or f"{FLAGS[flagged.exception].advice}.")
    if matter.cash and any(each.exception in (*_WITH_CASH_STORY, *_DUPLICATES) for each in matter.flagged):
        whats.append(_cash_story(matter.cash))
    return Told(" ".join(filter(None, whats)), " ".join(dict.fromkeys(actions)))


def _wording(exception: str) -> Wording:
    """A new flag or disposition is listed even before it has words here."""
    if exception in WORDINGS:
        return WORDINGS[exception]
    if exception in FLAGS:
        return Wording(name_of(exception), f"{{row}}: {FLAGS[exception].finding}.")
    return Wording(name_of(exception), "{row} is left out.", "Check the row.")


def _explained_by(flagged: Flagged, cash: OrderCash | None) -> set[str]:
    """Beyond those that always follow from it."""
    if flagged.exception in _DUPLICATES:
        if cash and cash.is_one_currency and cash.paid + cash.duplicated == cash.order_amount:
            return {*_DUPLICATES, "cash_differs"}
        if cash and cash.is_one_currency and cash.paid < cash.given_back <= cash.paid + cash.duplicated:
            return {*_DUPLICATES, "over_refunded"}
        return set(_DUPLICATES)
    if flagged.exception == "unfamiliar_status" and flagged.subject == "orders":
        return set(_OF_UNPAID)
    if flagged.exception == "unfamiliar_status":
        return set(_OF_NO_PAYMENT) if KINDS[flagged.subject].sign > 0 else set()
    return {flagged.exception}


def _sentence(wording: Wording, flagged: Flagged) -> str:
    noun = KINDS[flagged.subject].noun if flagged.subject in KINDS else _NOUNS.get(flagged.subject, "row")
    amount = _money(flagged.amount, flagged.currency)
    row = f"{noun.capitalize()} {flagged.id}{f' of {amount}' if amount else ''}"
    what = wording.what
    if flagged.exception == "orphan" and flagged.order_id is None:
        what = "{row} is left out, because it names no order."
    return what.format(row=row, id=flagged.id, amount=amount, detail=(flagged.detail or "").rstrip("."))


def _others_like(flagged: Flagged) -> str:
    others = flagged.row_count - 1
    return f"The same goes for {counted(others, 'more row')}." if others else ""


def _cash_story(cash: OrderCash) -> str:
    """What went back on the order, if anything did."""
    if not cash.is_one_currency:
        return "Money was also given back on the order, which has several currencies." if cash.given_back else ""
    paid, back = _money(cash.paid, cash.currency), _money(cash.given_back, cash.currency)
    when = f" by {cash.given_back_on}" if cash.given_back_on else ""
    awaited = f" A refund or dispute of {_money(cash.awaited, cash.currency)} is pending." if cash.awaited else ""
    if not cash.given_back:
        story = ""
    elif not cash.paid:
        story = f"The files have {back} given back on the order, and no payment."
    elif cash.duplicated:
        story = f"{back} was given back on the order{when}."
    elif cash.given_back == cash.paid:
        story = f"The {paid} paid was given back in full{when}."
    else:
        story = f"{paid} was paid on the order, and {back} given back{when}."
    return (story + awaited).strip()


def _fitted_action(flagged: Flagged, cash: OrderCash | None) -> str | None:
    """None where the usual advice fits."""
    if cash and flagged.exception in _DUPLICATES:
        return _for_a_duplicate(cash)
    if cash and flagged.exception in ("cash_on_unpaid_order", "order_not_paid"):
        return _for_an_unpaid_order(cash)
    if flagged.exception == "cash_differs" and flagged.detail == "short":
        return "Collect the rest, add the payment that the files lack, or correct the order's amount."
    if flagged.exception == "cash_differs" and not (cash and cash.given_back):
        return "Refund the excess, or correct the order's amount."
    return None


def _for_a_duplicate(cash: OrderCash) -> str | None:
    if not cash.duplicate_has_own_id:
        return "It has the same id too, so it is probably one payment listed twice. Remove the repeat from the file."
    if cash.is_one_currency and cash.paid + cash.duplicated == cash.order_amount:
        return f"With it the order is paid exactly, so it is probably an instalment. To count it, {_COUNT_BOTH}."
    if cash.given_back or cash.awaited:
        return (
            "Check whether the money going back is for this second charge. If so, a refund is deducted for a payment "
            f"that is not counted: to count it, {_COUNT_BOTH}."
        )
    return None


def _for_an_unpaid_order(cash: OrderCash) -> str | None:
    held = cash.paid - cash.given_back
    if not cash.is_one_currency:
        has_gone_back = cash.given_back or cash.awaited
        return (
            "Check that what was given back is all that was paid, or mark the order as paid." if has_gone_back else None
        )
    if held < 0 or not cash.paid:
        return "Add the payment that the files lack, or check why this money was given back."
    if not held:
        return "Nothing, if the order was rightly cancelled: the money has gone back."
    if cash.awaited:
        return "See how the pending refund or dispute ends before giving any more back."
    if cash.given_back:
        return f"Refund the remaining {_money(held, cash.currency)}, or mark the order as paid."
    return None


def _money(amount: Decimal | None, currency: str | None) -> str:
    return "" if amount is None else f"{figure(amount, DECIMALS.get(currency or '', 2))} {currency or ''}".strip()
