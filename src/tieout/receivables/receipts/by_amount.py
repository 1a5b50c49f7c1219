"""The rules for a known payer who quotes no number that holds: one open invoice for the amount, or one set of them."""

from collections.abc import Sequence
from itertools import islice

from tieout.receivables.receipts.exact_sets import exact_sets
from tieout.receivables.receipts.matching import Matching, Shares, Waiting
from tieout.receivables.receipts.numbers import Clarity, is_slip_for
from tieout.receivables.records import Invoice, Rule

SET_SIZES = range(2, 6)
MOST_INVOICES_SEARCHED = 100
_NEAR_DAYS = 45  # Further from an invoice's date and its payment, its number is more likely mistyped.


def one_invoice(matching: Matching, waiting: Sequence[Waiting]) -> None:
    for each in waiting:
        if _may_go_by_amount(each):
            fitting = list(islice(matching.items.for_exactly(each.left, matching.customers_of(each), each.receipt), 2))
            if len(fitting) == 1 and not quoted_against(matching, each, fitting):
                matching.answer(each, [(fitting[0], each.left)], Rule.AMOUNT)


def one_set(matching: Matching, waiting: Sequence[Waiting]) -> None:
    for each in waiting:
        customers = matching.customers_of(each)
        if _may_go_by_amount(each) and not any(matching.items.for_exactly(each.left, customers, each.receipt)):
            sets, is_whole = sets_for(matching, each, customers)
            if is_whole and len(sets) == 1 and not quoted_against(matching, each, [invoice for invoice, _ in sets[0]]):
                matching.answer(each, sets[0], Rule.SUM)


def sets_for(matching: Matching, waiting: Waiting, customers: frozenset[str]) -> tuple[list[Shares], bool]:
    """Up to two sets of open invoices that add up to what is left, and whether the search ran to its end."""
    smaller = (share for share in matching.items.open_to(customers, waiting.receipt) if share[1] < waiting.left)
    shares = list(islice(smaller, MOST_INVOICES_SEARCHED + 1))
    if len(shares) > MOST_INVOICES_SEARCHED:
        return [], False
    asked = waiting.left, *(amount for _, amount in shares)
    if asked not in matching.searched:
        matching.searched[asked] = exact_sets(asked[1:], waiting.left, SET_SIZES)
    sets = matching.searched[asked]
    return [[shares[at] for at in each] for each in sets.found], sets.is_whole


def quoted_against(matching: Matching, waiting: Waiting, answer: Sequence[Invoice]) -> list[Invoice]:
    """The invoices that the receipt quotes and could well be for, though its amount points to others."""
    receipt, items = waiting.receipt, matching.items
    customers = matching.customers_of(waiting)
    rivals = []
    for invoice, clarity, _ in waiting.mentions:
        if invoice in answer or not invoice.counts or clarity is Clarity.FAINT:
            continue
        if matching.customers.of(invoice) in customers:
            is_open = invoice.currency != receipt.currency or items.open_for(invoice, receipt) > 0
            could_be = is_open or _is_paid_twice_or_early(matching, waiting, invoice)
        else:  # One customer may be paying for another.
            is_slip = any(is_slip_for(invoice.number, other.number) for other in answer)
            could_be = clarity is Clarity.CLEAR and not is_slip and items.is_exactly(waiting.left, invoice, receipt)
        if could_be:
            rivals.append(invoice)
    return rivals


def _is_paid_twice_or_early(matching: Matching, waiting: Waiting, invoice: Invoice) -> bool:
    day = waiting.receipt.day
    if waiting.left not in (invoice.total, matching.items.net_total(invoice, day)):
        return False
    others = [invoice.issued] if invoice.issued > day else matching.items.days_paid(invoice)
    return any(abs((other - day).days) <= _NEAR_DAYS for other in others)


def _may_go_by_amount(waiting: Waiting) -> bool:
    """A processor's payment may be for anything, and what a person left over of a receipt stays so."""
    return waiting.receipt.is_at_bank and waiting.left == waiting.receipt.amount
