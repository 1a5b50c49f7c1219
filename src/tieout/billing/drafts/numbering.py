"""Each placement that is due gets its number: the one that it had, or else the next of the firm's series."""

from collections.abc import Iterator, Sequence
from datetime import date
from itertools import chain

from tieout.billing.bill_to_cash.invoiced_book import InvoicedBook
from tieout.billing.drafts.due import Due
from tieout.billing.drafts.given_numbers import GivenNumber, GivenNumbers
from tieout.billing.drafts.series import FIRST_SERIES, LATEST, Series, usual_series
from tieout.errors import shown

_NUMBERED_ORDERS = "select order_id from linked_orders where order_id is distinct from placement"


def give_numbers(book: InvoicedBook, due: Sequence[Due], numbers: GivenNumbers, day: date) -> Iterator[str]:
    """Number the placements that are due. Gives a warning for each that could not keep its number."""
    earlier = {given.number.casefold() for given in numbers.all}
    taken = {number.casefold() for number in _in_the_books(book, numbers) if number.casefold() in earlier}
    free = _series(book, numbers).free_numbers(
        chain(_in_the_books(book, numbers), (given.number for given in numbers.all))
    )
    for placement in due:
        had = numbers.by_placement.get(placement.placement_id)
        if had and had.number.casefold() not in taken:
            continue
        numbers.give(given := GivenNumber(placement.placement_id, next(free), day))
        if had:
            yield (
                f"{had.placement_id} was drafted as {shown(had.number)}, which has since been voided or used for "
                f"an invoice. It is now {shown(given.number)}, so import no earlier file."
            )


def _series(book: InvoicedBook, numbers: GivenNumbers) -> Series:
    """The series in the settings, or else that of the invoices, the orders or the earlier drafts."""
    invoices = sorted(
        (invoice for invoice in book.invoices if not invoice.is_credit_note), key=lambda invoice: invoice.issued
    )
    orders = []
    if book.order_count:
        query = f"{_NUMBERED_ORDERS} and heading = 'invoice' order by row_order desc limit {LATEST}"
        orders = [number for (number,) in book.engine.rows(query)][::-1]
    for latest in (
        [book.settings.bill.next_number or ""],
        [invoice.number for invoice in invoices],
        orders,
        [given.number for given in numbers.all],
    ):
        if series := usual_series(latest):
            return series
    return FIRST_SERIES


def _in_the_books(book: InvoicedBook, numbers: GivenNumbers) -> Iterator[str]:
    """The numbers in use. Voided invoices, drafts and credit notes have used theirs too."""
    yield from (seen.number for seen in numbers.seen)
    yield from (invoice.number for invoice in book.invoices)
    if book.order_count:
        yield from (number for (number,) in book.engine.rows(_NUMBERED_ORDERS))
