"""The rules in their order. Each runs over all receipts before the next, and gives one answer or none."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date

from tieout.errors import shown
from tieout.money import ZERO
from tieout.receivables.credit_notes import place_credit_notes
from tieout.receivables.decisions import ReceiptDecisions
from tieout.receivables.receipts import by_amount, by_number
from tieout.receivables.receipts.decided import Deciding
from tieout.receivables.receipts.going_back import GoingBack, going_back
from tieout.receivables.receipts.leftovers import Leftover, leftover
from tieout.receivables.receipts.matching import Matching, Waiting
from tieout.receivables.receipts.numbers import InvoiceNumbers
from tieout.receivables.receipts.open_items import OpenItems
from tieout.receivables.receipts.payers import Customers, Payers
from tieout.receivables.receipts.words import plain
from tieout.receivables.records import Allocation, Invoice, Receipt, Rule

RULES = (
    by_number.payer_and_amount,
    by_number.instalments,
    by_number.amount_alone,
    by_number.payer_alone,
    by_amount.one_invoice,
    by_amount.one_set,
)
_MOST_ROUNDS = 5
_USES_OF_A_USUAL_FEE = 50


@dataclass(frozen=True)
class Allocated:
    allocations: list[Allocation]  # In order of day. Those of a credit at the bank add up to it.
    leftovers: list[Leftover]
    going_back: list[GoingBack]
    used: set[str]  # The keys of the decisions that were acted on.
    why_not: dict[str, str]  # For those that name a line, and could not be.


def allocate(
    invoices: Sequence[Invoice], receipts: Sequence[Receipt], statements_start: date | None, decisions: ReceiptDecisions
) -> Allocated:
    """`receipts` has the debits too. The order in which either is given changes nothing."""
    invoices = sorted(invoices, key=lambda each: (each.issued, each.number))
    billed = [each for each in invoices if not each.is_credit_note]
    customers = Customers(decisions.same_customer)
    numbers = InvoiceNumbers(billed)
    crediting = place_credit_notes(invoices, {}, customers, statements_start)
    items = OpenItems([each for each in billed if each.counts], crediting, customers, statements_start)
    payers = Payers({each.customer for each in invoices} | decisions.same_customer.keys(), customers)
    uses = Counter(each.total for each in billed)
    usual_fees = frozenset(amount for amount, count in uses.items() if count >= _USES_OF_A_USUAL_FEE)
    matching = Matching(items, customers, payers, usual_fees)
    lines = [
        Waiting(each, each.amount, payers.of(each), numbers.mentioned_in(each.words, each.day.year))
        for each in sorted(receipts, key=_in_order)
    ]

    deciding = Deciding(matching, decisions, billed)
    deciding.apply(lines)
    _run_rules(matching, lines)
    used_before = len(deciding.used)
    deciding.apply([each for each in lines if each.left and each.is_answered])
    if len(deciding.used) > used_before:
        _run_rules(matching, lines)
    if refused := {deciding.taking_back[debit]: why for debit, why in _more_back_than_came(matching)}:
        kept = {digest: shares for digest, shares in decisions.allocate.items() if digest not in refused}
        again = allocate(invoices, receipts, statements_start, replace(decisions, allocate=kept))
        return replace(again, why_not=again.why_not | refused)

    names = customers.names(invoices)
    leftovers = [leftover(matching, each, names) for each in lines if each.left > 0 and each.receipt.is_at_bank]
    rests = [Allocation(each.receipt, None, each.amount, Rule.UNALLOCATED, ZERO) for each in leftovers]
    return Allocated(
        sorted([*matching.allocations, *rests], key=lambda each: _in_order(each.receipt)),
        leftovers,
        list(going_back(matching, lines)),
        deciding.used | _names_in_use(decisions, invoices, receipts),
        deciding.why_not,
    )


def _run_rules(matching: Matching, lines: Sequence[Waiting]) -> None:
    """An invoice that a later rule clears can end a tie under an earlier one, so they go round again."""
    waiting = [each for each in lines if each.left > 0 and not (each.is_answered or each.receipt.is_reversal)]
    for _ in range(_MOST_ROUNDS):
        before = len(waiting)
        for rule in RULES:
            rule(matching, waiting)
            waiting = [each for each in waiting if not each.is_answered]
        if len(waiting) == before:
            return


def _more_back_than_came(matching: Matching) -> Iterator[tuple[Receipt, str]]:
    """Whether a decided debit had a receipt to take back is known only when the rules have run."""
    items = matching.items
    for receipt, invoice, amount, *_ in matching.allocations:
        if invoice and amount < 0 and items.received(invoice, receipt.day) + items.paid_earlier(invoice) < 0:
            yield receipt, f"less than that had been paid on invoice {shown(invoice.number)}"


def _names_in_use(decisions: ReceiptDecisions, invoices: Sequence[Invoice], receipts: Sequence[Receipt]) -> set[str]:
    """Of the names that were decided to be another's, those that an invoice or a line has."""
    if not decisions.same_customer:
        return set()
    payers = Payers(decisions.same_customer, Customers({}))
    seen = {plain(each.customer) for each in invoices}.union(*(payers.of(each).named for each in receipts))
    return {name for name in decisions.same_customer if plain(name) in seen}


def _in_order(receipt: Receipt) -> tuple[date, str, str]:
    return receipt.day, receipt.account, receipt.id
