"""The firm's true books: all its postings, from its birth, in its own currency."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from simulator.life import BILLING, DAY, DECISIONS, GIFT_CARD, INVOICES, PROCESSORS, ZERO, Firm, Row, cents

STRIPE_DEBTS = "stripe receivables"
IN_THE_JOURNAL = (*PROCESSORS, BILLING, GIFT_CARD, DECISIONS)

_OWN_SIDE = {INVOICES: "receivables", DECISIONS: "receivables", BILLING: STRIPE_DEBTS, GIFT_CARD: "gift_cards"}
_OTHER_SIDE = {
    "sale": "sales", "refund": "refunds", "chargeback": "chargebacks", "fee": "fees", "payout": "in_transit",
    "arrival": "in_transit", "transfer": "in_transit", "receipt": "receivables", "other": "other",
    "invoice": "sales", "credit note": "refunds", "opening": "opening", "failure": "in_transit",
    "repayment": "receivables", "overpayment": "unapplied", "write-off": "bad_debts", "void": "refunds",
    "uncollectible": "bad_debts",
}  # fmt: skip


class Posting(NamedTuple):
    day: date
    account: str
    value: Decimal  # A debit is positive.
    source: str  # The account whose row made it.


def true_postings(firm: Firm) -> list[Posting]:
    lived = [row for row in firm.rows if row.day < firm.months[-1].downloaded]
    postings = [posting for row in lived for posting in _of_a_row(firm, row)]
    for account, balance in firm.at_birth.items():
        value, eve = firm.value(account, balance, firm.born), firm.born - DAY
        postings += [Posting(eve, account, value, ""), Posting(eve, "opening", -value, "")]
    for bill in [row for row in firm.rows if row.kind == "bill"]:
        postings += _of_a_bill(firm, bill)
    for day in firm.start - DAY, *(month.last for month in firm.months):
        postings += list(_revaluation(firm, postings, day))
    return postings


def owed_at_stripe(firm: Firm, bill: Row, day: date) -> Decimal:
    ends = [row for row in firm.rows if row.bill == bill.id and row.kind in ("sale", "void", "uncollectible")]
    return bill.amount if bill.day <= day and not any(row.day <= day for row in ends) else ZERO


def deferred_share(firm: Firm, write_off: Row) -> Decimal:
    (bill,) = [row for row in firm.rows if row.id == write_off.bill]
    return -sum(
        value for day, account, value, _ in _of_a_bill(firm, bill) if account == "deferred" and day < write_off.day
    )


def _of_a_row(firm: Firm, row: Row) -> Iterator[Posting]:
    day, own = firm.booked_on(row), _OWN_SIDE.get(row.account, row.account)
    amount, fee, tax = (firm.value(row.account, figure, row.day) for figure in (row.amount, row.fee, row.tax))
    if row.is_on_the_eve and row.day.day == 1:
        for value in amount, -fee:
            yield Posting(row.own_day, own, value, row.account)
            yield Posting(row.own_day, f"{own} (timing)", -value, row.account)
        own += " (timing)"
    sides = [(own, amount), (own, -fee), ("fees", fee)]
    if not row.bill:  # Its bill gives the other side.
        sides += [("gift_cards" if row.is_for_a_gift_card else _OTHER_SIDE[row.kind], tax - amount), ("tax", -tax)]
    yield from (Posting(day, account, value, row.account) for account, value in sides if value)


def _of_a_bill(firm: Firm, bill: Row) -> Iterator[Posting]:
    """Live its days one by one. What goes back takes its share of the tax, and of what is still deferred."""
    (first, last), later = bill.service, [row for row in firm.rows if row.bill == bill.id and row is not bill]
    whole = firm.value(BILLING, bill.amount, bill.day)
    tax = cents(whole * bill.tax / bill.amount)
    net, taken, deferred = whole - tax, ZERO, whole - tax

    def share(value: Decimal, amount: Decimal) -> Decimal:
        return cents(value * amount / bill.amount)

    def still_deferred(day: date) -> Decimal:
        left, days = net - share(net, taken), (last - first).days + 1
        return left - cents(left * min((day - first).days + 1, days) / days)

    yield from (Posting(bill.day, account, -value, BILLING) for account, value in (("deferred", net), ("tax", tax)))
    for day in [day for day in firm.days() if day >= bill.day]:
        sides = []
        for row in [row for row in later if row.day == day]:
            cash, before = firm.value(row.account, row.amount, day), taken
            if row.kind == "sale":
                sides.append((STRIPE_DEBTS, -cash))
                continue
            if row.amount < 0:
                taken -= row.amount
                released = deferred - still_deferred(day - DAY)
                back, its_tax = (share(value, taken) - share(value, before) for value in (whole, tax))
            else:  # A dispute that is won changes no schedule.
                back, its_tax, released = -whole, -tax, ZERO
            its_tax, deferred = ZERO if row.kind == "uncollectible" else its_tax, deferred - released
            sides += [("deferred", released), ("tax", its_tax), (_OTHER_SIDE[row.kind], back - its_tax - released)]
            sides.append(("exchange_differences", -cash - back))
        earned, deferred = deferred - still_deferred(day), still_deferred(day)
        sides += [("deferred", earned), ("sales", -earned)]
        yield from (Posting(day, account, value, BILLING) for account, value in sides if value)


def _revaluation(firm: Firm, postings: list[Posting], day: date) -> Iterator[Posting]:
    """Bring each balance of dollars to the day's rate, item by item. The package does its bank accounts."""
    booked = defaultdict(lambda: ZERO)
    for posting in postings:
        if posting.day <= day and (posting.source in firm.foreign or posting.account in firm.foreign):
            booked[posting.account] += posting.value
    for account in firm.foreign & firm.at_birth.keys():
        rows = [row for row in firm.rows_of(account) if firm.booked_on(row) <= day]
        items = {account: [firm.at_birth[account] + sum(row.net for row in rows)]}
        if account in PROCESSORS:
            ends = {row: firm.arrival(row.payout) or firm.failure(row.payout) for row in rows if row.kind == "payout"}
            items["in_transit"] = [-row.amount for row, end in ends.items() if not end or end.day > day]
            items[STRIPE_DEBTS] = [owed_at_stripe(firm, row, day) for row in firm.rows if row.kind == "bill"]
        for name, amounts in items.items():
            change = sum(firm.value(account, amount, day) for amount in amounts) - booked[name]
            yield from (Posting(day, name, change, account), Posting(day, "exchange_differences", -change, account))
