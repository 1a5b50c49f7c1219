"""Why a receipt stayed unallocated, and the invoices that a person should look at first."""

from decimal import Decimal
from itertools import islice
from typing import NamedTuple

from tieout.receivables.receipts.by_amount import sets_for
from tieout.receivables.receipts.matching import Matching, Waiting
from tieout.receivables.receipts.numbers import Clarity
from tieout.receivables.records import Invoice, Receipt

MOST_CANDIDATES = 10


class Leftover(NamedTuple):
    receipt: Receipt
    amount: Decimal
    customer: str | None
    why: str
    candidates: list[Invoice]


def leftover(matching: Matching, waiting: Waiting, names: dict[str, str]) -> Leftover:
    """`names` has each customer's name as its invoices write it."""
    customers = matching.customers_of(waiting)
    why, candidates = _why(matching, waiting, customers)
    customer = names.get(min(customers)) if len(customers) == 1 else None
    return Leftover(waiting.receipt, waiting.left, customer, why, list(dict.fromkeys(candidates))[:MOST_CANDIDATES])


def _why(matching: Matching, waiting: Waiting, customers: frozenset[str]) -> tuple[str, list[Invoice]]:
    receipt, items = waiting.receipt, matching.items
    equal = list(islice(items.for_exactly(waiting.left, customers, receipt), MOST_CANDIDATES))
    sets, is_whole = ([], True) if equal else sets_for(matching, waiting, customers)
    fitting = equal or [invoice for shares in sets for invoice, _ in shares]
    quoted = waiting.quoted(Clarity.CLEAR) + matching.belonging_to(customers, waiting.quoted(Clarity.BARE))
    if receipt.is_reversal:
        return "The bank marks it as a reversal", []
    if waiting.left < receipt.amount:
        return "It is more than was open, and the rest is the customer's credit", fitting
    if quoted:
        candidates = [invoice for invoice, _ in matching.still_open(quoted, waiting)] + fitting
        return f"It quotes {quoted[0].number}, {_obstacle(matching, waiting, quoted[0], customers)}", candidates
    if not customers:
        anyones = islice(items.anyones_for_exactly(waiting.left, receipt), MOST_CANDIDATES)
        return "Its payer is not known, and it quotes no invoice", list(anyones)
    if len(equal) > 1:
        return "More than one open invoice is for this amount", fitting
    if len(sets) > 1:
        return "More than one set of open invoices adds up to it", fitting
    oldest = [invoice for invoice, _ in islice(items.open_to(customers, receipt), MOST_CANDIDATES)]
    if not is_whole:
        return "The payer has too many open invoices to try each set of them", fitting or oldest
    return ("No open invoice of the payer fits it" if oldest else "The payer had no open invoice"), fitting or oldest


def _obstacle(matching: Matching, waiting: Waiting, invoice: Invoice, customers: frozenset[str]) -> str:
    receipt = waiting.receipt
    if not invoice.counts:
        return "which is a draft" if invoice.status == "draft" else "which was voided"
    if invoice.currency != receipt.currency:
        return f"which is in {invoice.currency}"
    if invoice.issued > receipt.day:
        return f"which is dated later, on {invoice.issued}"
    if not matching.items.open_for(invoice, receipt):
        return "which was settled already"
    if matching.customers.of(invoice) not in customers:
        return f"which is to {invoice.customer}, and the payer is not known to pay for them"
    return "but its amount leaves open which invoices it pays"
