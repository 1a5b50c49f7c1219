"""Why a receipt stayed unallocated, and the invoices that a person should look at first."""

from datetime import date
from decimal import Decimal
from itertools import islice
from typing import NamedTuple

from tieout.matching.receipts.by_amount import sets_for
from tieout.matching.receipts.matching import Matching, ReceiptLine
from tieout.matching.receipts.numbers import Clarity
from tieout.model.documents import Invoice
from tieout.model.links import Receipt

MOST_CANDIDATES = 10


class Leftover(NamedTuple):
    receipt: Receipt
    amount: Decimal  # Negative for a debit that pays such cash back.
    customer: str | None
    why: str
    candidates: list[Invoice]
    explained_on: date | None = None  # From then on it is no exception: the package has it, or it was paid back.
    lacking: str | None = None  # An earlier invoice that it quotes, and that the export lacks.
    quotes_an_open_invoice: bool = False


def leftover(matching: Matching, line: ReceiptLine) -> Leftover:
    customers = matching.customers_of(line)
    why, candidates = _why(matching, line, customers)
    if lacking := matching.series.lacking_in(line.receipt):
        why = f"It quotes {lacking}, an earlier invoice that the export lacks"
    elif later := matching.series.later_in(line.receipt):
        why = f"It quotes {later}, which is later than any invoice that was exported. Export them again, up to today"
    payable = [
        invoice for invoice in dict.fromkeys(candidates) if matching.items.unreceived(invoice, line.receipt.day) > 0
    ]
    own = matching.still_open(matching.belonging_to(customers, line.quoted(Clarity.CLEAR)), line)
    customer = matching.name_of(customers)
    return Leftover(line.receipt, line.left, customer, why, payable[:MOST_CANDIDATES], None, lacking, bool(own))


def _why(matching: Matching, line: ReceiptLine, customers: frozenset[str]) -> tuple[str, list[Invoice]]:
    receipt, items = line.receipt, matching.items
    equal = list(islice(items.for_exactly(line.left, customers, receipt), MOST_CANDIDATES))
    sets, is_whole = ([], True) if equal else sets_for(matching, line, customers)
    fitting = equal or [invoice for shares in sets for invoice, _ in shares]
    quoted = line.quoted(Clarity.CLEAR) + matching.belonging_to(customers, line.quoted(Clarity.BARE))
    oldest = [invoice for invoice, _ in islice(items.open_to(customers, receipt), MOST_CANDIDATES)]
    if receipt.is_reversal:
        return "The bank marks it as a reversal", []
    if line.left < receipt.amount:
        return "It is more than was open, and the rest is the customer's credit", fitting or oldest
    if quoted:
        # A person may allocate to one that no rule would: a later one, or one that seems to have been paid long ago.
        listed = [invoice for invoices in matching.series.lists_in(receipt) for invoice in invoices]
        named = [*quoted, *matching.belonging_to(customers, listed)]
        candidates = [invoice for invoice in named if invoice.counts] + fitting
        return f"It quotes {quoted[0].number}, {_obstacle(matching, line, quoted[0], customers)}", candidates
    if not customers:
        anyones = islice(items.anyones_for_exactly(line.left, receipt), MOST_CANDIDATES)
        return "Its payer is not known, and it quotes no invoice", list(anyones)
    if len(equal) > 1:
        return "More than one open invoice is for this amount", fitting
    if len(sets) > 1:
        return "More than one set of open invoices adds up to it", fitting
    if not is_whole:
        return "The payer has too many open invoices to try each set of them", fitting or oldest
    return ("No open invoice of the payer fits it" if oldest else "The payer had no open invoice"), fitting or oldest


def _obstacle(matching: Matching, line: ReceiptLine, invoice: Invoice, customers: frozenset[str]) -> str:
    receipt = line.receipt
    if not invoice.counts:
        return "which is a draft" if invoice.status == "draft" else "which was voided"
    if invoice.currency != receipt.currency:
        return f"which is in {invoice.currency}"
    if invoice.issued > receipt.day:
        return f"which is dated later, on {invoice.issued}"
    if not matching.items.open_for(invoice, receipt):
        return "which was settled already"
    if matching.parties.of(invoice) not in customers:
        return f"which is to {invoice.customer}, and the payer is not known to pay for them"
    return "but its amount does not show which invoices it pays"
