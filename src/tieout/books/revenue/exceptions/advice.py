"""What happened in an exception and what to do about it, fitted to the money on its order."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from tieout.books.revenue.exceptions.counting_both import CountingBoth
from tieout.books.revenue.exceptions.kinds import IF_TWICE, OF_NO_PAYMENT, OF_UNPAID, kind_named
from tieout.currencies import DECIMALS
from tieout.model.kinds import KINDS
from tieout.money import figure
from tieout.outputs.model import counted

_NOUNS = {"orders": "order", "customers": "customer"}
DUPLICATES = ("possible_instalment", "duplicate")
_WITH_CASH_STORY = ("likely_match", "unknown_customer", "orphan", *OF_UNPAID, *OF_NO_PAYMENT, *DUPLICATES)


class Flagged(NamedTuple):
    """An exception's flagged rows of one kind. All but the last two are of the first row."""

    exception: str
    subject: str
    id: str
    order_id: str | None
    file: str
    line: int
    amount: Decimal | None
    currency: str | None
    detail: str | None
    row_count: int
    total_amount: Decimal | None


class OrderCash(NamedTuple):
    """What came in on an order and what went back, on any date. The sums mean something only in one currency."""

    currency: str
    is_one_currency: bool
    paid: Decimal  # Without duplicates.
    given_back: Decimal
    given_back_on: date | None
    awaited: Decimal  # Refunds that are pending, and disputes that are open.
    duplicated: Decimal
    duplicate_has_own_id: bool
    order_amount: Decimal | None


def what_and_action(parts: Sequence[Flagged], cash: OrderCash | None, both: CountingBoth) -> tuple[str, str]:
    """Say what happened and what to do, leaving out each part that follows from an earlier one."""
    sentences, actions = [], []
    explained: set[str] = set()
    for flagged in parts:
        if flagged.exception in explained:
            continue
        kind = kind_named(flagged.exception)
        explained |= _explained_by(flagged, cash) | set(kind.explains)
        sentences.append(_sentence(kind.what, flagged))
        if flagged.row_count > 1:
            sentences.append(f"The same goes for {counted(flagged.row_count - 1, 'more row')}.")
        actions.append(_fitted_action(flagged, cash, both) or kind.advice)
    if cash and any(flagged.exception in _WITH_CASH_STORY for flagged in parts):
        sentences.append(_cash_story(cash))
    return " ".join(filter(None, sentences)), " ".join(dict.fromkeys(actions))


def _explained_by(flagged: Flagged, cash: OrderCash | None) -> set[str]:
    """The kinds that follow from these rows on this order, beyond those that always do."""
    if flagged.exception in DUPLICATES:
        if cash and cash.is_one_currency and cash.paid + cash.duplicated == cash.order_amount:
            return {*DUPLICATES, "cash_differs"}
        if cash and cash.is_one_currency and cash.paid < cash.given_back <= cash.paid + cash.duplicated:
            return {*DUPLICATES, "over_refunded"}
        return set(DUPLICATES)
    if flagged.exception == "unfamiliar_status" and flagged.subject == "orders":
        return set(OF_UNPAID)
    if flagged.exception == "unfamiliar_status":
        return set(OF_NO_PAYMENT) if KINDS[flagged.subject].sign > 0 else set()
    return {flagged.exception}


def _sentence(what: str, flagged: Flagged) -> str:
    noun = KINDS[flagged.subject].noun if flagged.subject in KINDS else _NOUNS.get(flagged.subject, "row")
    amount = _money(flagged.amount, flagged.currency)
    row = f"{noun.capitalize()} {flagged.id}{f' of {amount}' if amount else ''}"
    if flagged.exception == "orphan" and flagged.order_id is None:
        what = "{row} is left out, because it names no order."
    return what.format(row=row, id=flagged.id, amount=amount, detail=(flagged.detail or "").rstrip("."))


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


def _fitted_action(flagged: Flagged, cash: OrderCash | None, both: CountingBoth) -> str | None:
    """Advice for this order, or None where the kind's own fits."""
    if cash and flagged.exception in DUPLICATES:
        return _for_a_duplicate(cash, both.advice(flagged.order_id))
    if cash and flagged.exception in ("cash_on_unpaid_order", "order_not_paid"):
        return _for_an_unpaid_order(cash)
    if flagged.exception == "cash_differs" and flagged.detail == "short":
        return "Collect the rest, add the payment that the files lack, or correct the order's amount."
    if flagged.exception == "cash_differs" and not (cash and cash.given_back):
        return "Refund the excess, or correct the order's amount."
    return None


def _for_a_duplicate(cash: OrderCash, count_both: str) -> str:
    if not cash.duplicate_has_own_id:
        return "It has the same id too, so it is probably one payment listed twice. Remove the repeat from the file."
    if cash.is_one_currency and cash.paid + cash.duplicated == cash.order_amount:
        return f"With it the order is paid exactly, so it is probably an instalment. To count it, {count_both}"
    if cash.given_back or cash.awaited:
        return (
            "Check whether the money going back is for this second charge. If so, a refund is deducted for a payment "
            f"that is not counted: to count it, {count_both}"
        )
    return f"{IF_TWICE} If it is an instalment, {count_both}"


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
