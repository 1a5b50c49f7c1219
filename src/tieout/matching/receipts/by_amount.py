"""The rules for a known payer who quotes no number that holds: one open invoice for the amount, or one set of them."""

from collections.abc import Sequence
from itertools import islice

from tieout.matching.receipts.exact_sets import exact_sets
from tieout.matching.receipts.matching import Matching, ReceiptLine, Shares
from tieout.matching.receipts.numbers import Clarity, is_slip_for
from tieout.model.documents import Invoice
from tieout.model.links import Rule

SET_SIZES = range(2, 6)
MOST_INVOICES_SEARCHED = 100
_NEAR_DAYS = 45  # Further from an invoice's date and its payment, its number is more likely mistyped.


def one_invoice(matching: Matching, lines: Sequence[ReceiptLine]) -> None:
    for line in lines:
        if _may_go_by_amount(matching, line):
            fitting = list(islice(matching.items.for_exactly(line.left, matching.customers_of(line), line.receipt), 2))
            if len(fitting) == 1 and not quoted_against(matching, line, fitting):
                matching.answer(line, [(fitting[0], line.left)], Rule.AMOUNT)


def one_set(matching: Matching, lines: Sequence[ReceiptLine]) -> None:
    for line in lines:
        customers = matching.customers_of(line)
        if _may_go_by_amount(matching, line) and not any(
            matching.items.for_exactly(line.left, customers, line.receipt)
        ):
            sets, is_whole = sets_for(matching, line, customers)
            if is_whole and len(sets) == 1 and not quoted_against(matching, line, [invoice for invoice, _ in sets[0]]):
                matching.answer(line, sets[0], Rule.SUM)


def one_that_is_called_paid(matching: Matching, lines: Sequence[ReceiptLine]) -> None:
    """Where nothing open fits, an older invoice that the package calls paid may have been paid by this very receipt."""
    for line in lines:
        asked = line.left, matching.customers_of(line), line.receipt
        if _may_go_by_amount(matching, line) and not any(matching.items.for_exactly(*asked)):
            fitting = list(islice(matching.items.called_paid_for_exactly(*asked), 2))
            is_alone = len(fitting) == 1 and sets_for(matching, line, asked[1]) == ([], True)
            if is_alone and not quoted_against(matching, line, fitting):
                matching.answer(line, [(fitting[0], line.left)], Rule.AMOUNT)


def sets_for(matching: Matching, line: ReceiptLine, customers: frozenset[str]) -> tuple[list[Shares], bool]:
    """Up to two sets of open invoices that add up to what is left, and whether the search ran to its end."""
    smaller = (share for share in matching.items.open_to(customers, line.receipt) if share[1] < line.left)
    shares = list(islice(smaller, MOST_INVOICES_SEARCHED + 1))
    if len(shares) > MOST_INVOICES_SEARCHED:
        return [], False
    asked = line.left, *(amount for _, amount in shares)
    if asked not in matching.searched:
        matching.searched[asked] = exact_sets(asked[1:], line.left, SET_SIZES)
    sets = matching.searched[asked]
    return [[shares[at] for at in positions] for positions in sets.found], sets.is_whole


def quoted_against(matching: Matching, line: ReceiptLine, answer: Sequence[Invoice]) -> list[Invoice]:
    """The invoices that the receipt quotes and could well be for, though its amount points to others."""
    receipt, items = line.receipt, matching.items
    customers = matching.customers_of(line)
    rivals = []
    for invoice, clarity, _ in line.mentions:
        if invoice in answer or not invoice.counts or clarity is Clarity.FAINT:
            continue
        if matching.parties.of(invoice) in customers:
            is_open = invoice.currency != receipt.currency or items.open_for(invoice, receipt) > 0
            could_be = is_open or _is_paid_twice_or_early(matching, line, invoice)
        else:  # One customer may be paying for another.
            is_slip = any(is_slip_for(invoice.number, other.number) for other in answer)
            could_be = clarity is Clarity.CLEAR and not is_slip and items.is_exactly(line.left, invoice, receipt)
        if could_be:
            rivals.append(invoice)
    return rivals


def _is_paid_twice_or_early(matching: Matching, line: ReceiptLine, invoice: Invoice) -> bool:
    day = line.receipt.day
    if line.left not in (invoice.total, matching.items.net_total(invoice, day)):
        return False
    others = [invoice.issued] if invoice.issued > day else matching.items.days_paid(invoice)
    return any(abs((other - day).days) <= _NEAR_DAYS for other in others)


def _may_go_by_amount(matching: Matching, line: ReceiptLine) -> bool:
    """Whether it is a whole receipt, and is not for an invoice outside the export, of perhaps the same amount."""
    is_receipt = line.is_for_invoices or matching.takings_are_invoiced
    series, is_whole = matching.series, line.left == line.receipt.amount
    return is_receipt and is_whole and not (series.lacking_in(line.receipt) or series.later_in(line.receipt))
