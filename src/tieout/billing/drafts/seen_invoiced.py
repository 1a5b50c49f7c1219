"""The placements that `bill` has seen invoiced. An export that leaves an invoice out cannot have one billed twice."""

from collections import defaultdict
from collections.abc import Iterator

from tieout.billing.bill_to_cash.invoiced_book import InvoicedBook
from tieout.billing.drafts.given_numbers import GivenNumbers, SeenInvoice
from tieout.errors import shown
from tieout.model.decisions import BILL_AGAIN

_INVOICED = "select distinct placement, number from placement_shares where heading = 'invoice' order by all"
_ORDERS = "select order_id, heading is null from linked_orders"


def remember_invoices(book: InvoicedBook, numbers: GivenNumbers) -> None:
    """Note each invoice that is on a placement, and each earlier one that is now voided or linked elsewhere.

    One that has merely stopped naming its placement still stands, as the export may have lost that line.
    """
    invoiced = list(book.engine.rows(_INVOICED))
    is_void = {invoice.number: invoice.status == "voided" for invoice in book.invoices if not invoice.is_credit_note}
    if book.has_orders_table:
        is_void = dict(book.engine.rows(_ORDERS)) | is_void
    standing = numbers.standing()
    for placement, number in sorted(standing - set(invoiced)):
        if number in is_void and (is_void[number] or number.lower() in book.linked_numbers):
            numbers.seen.append(SeenInvoice(placement, number, stands=False))
    new = (pair for pair in invoiced if pair not in standing)
    numbers.seen += [SeenInvoice(placement, number, stands=True) for placement, number in new]


def invoices_seen(book: InvoicedBook, numbers: GivenNumbers) -> dict[str, list[str]]:
    """Each placement's, less those that a person decided to bill again."""
    released = {decision.key.lower() for decision in book.decisions.of(BILL_AGAIN)}
    found = defaultdict(list)
    for placement, number in sorted(numbers.standing()):
        if number.lower() not in released:
            found[placement].append(number)
    return found


def unknown_to_bill_again(book: InvoicedBook, numbers: GivenNumbers) -> Iterator[str]:
    known = {seen.number.lower() for seen in numbers.seen}
    for decision in book.decisions.of(BILL_AGAIN):
        if decision.key.lower() not in known:
            yield f"{decision.at} bills {shown(decision.key)} again, but no invoice was seen with that number."
