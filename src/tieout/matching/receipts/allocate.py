"""The rules in their order. Each runs over all receipts before the next, and gives one answer or none."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date

from tieout.errors import shown
from tieout.matching.decisions import ReceiptDecisions
from tieout.matching.parties import Parties, name_key
from tieout.matching.receipts import by_amount, by_number
from tieout.matching.receipts.decided import Deciding
from tieout.matching.receipts.going_back import GoingBack, going_back, pay_back_notes_by_amount, pay_back_quoted_notes
from tieout.matching.receipts.leftovers import Leftover
from tieout.matching.receipts.matching import Matching, ReceiptLine
from tieout.matching.receipts.numbers import Clarity, InvoiceNumbers
from tieout.matching.receipts.open_items import OpenItems
from tieout.matching.receipts.payers import Payers
from tieout.matching.receipts.series import Series
from tieout.matching.receipts.unapplied import UnappliedCash
from tieout.matching.receipts.words import FOR_CREDIT_NOTE
from tieout.model.documents import Advance, Invoice
from tieout.model.links import Allocation, Receipt

RULES = (
    by_number.payer_and_amount,
    by_number.remittance,
    by_number.instalments,
    by_number.amount_alone,
    by_number.payer_alone,
    by_amount.one_invoice,
    by_amount.one_set,
    by_amount.one_that_is_called_paid,
)
_MOST_ROUNDS = 5
_USES_OF_A_USUAL_FEE = 50


@dataclass(frozen=True)
class Allocated:
    allocations: Sequence[Allocation]  # In order of day. Those of a credit at the bank add up to it.
    leftovers: Sequence[Leftover]
    going_back: Sequence[GoingBack]
    in_package_only: Sequence[Receipt]  # Advances from before the books open, which stand as receipts.
    unseen_advances: Sequence[Advance]  # Later ones, whose money no line shows.
    used_decisions: set[str]  # The keys of the decisions that were acted on.
    why_not_used: dict[str, str]  # For those that name a line, and could not be.


def allocate(
    invoices: Sequence[Invoice],
    parties: Parties,
    receipts: Sequence[Receipt],
    statements_start: date | None,
    decisions: ReceiptDecisions,
    advances: Sequence[Advance] = (),
    start: date | None = None,
) -> Allocated:
    """Allocate the receipts, which have the debits among them, to the invoices, which are in order of date."""
    billed = [invoice for invoice in invoices if not invoice.is_credit_note]
    items = OpenItems([invoice for invoice in invoices if invoice.counts], parties, statements_start)
    uses = Counter(invoice.total for invoice in billed)
    usual_fees = frozenset(amount for amount, count in uses.items() if count >= _USES_OF_A_USUAL_FEE)
    matching = Matching(
        items, parties, Payers(parties), Series(billed, start), usual_fees, decisions.takings_are_invoiced
    )
    lines = list(_read(sorted(receipts, key=_in_order), invoices, matching.payers))
    debits = [line for line in lines if line.left < 0]

    deciding = Deciding(matching, decisions, invoices)
    # Money that went back comes first, as it makes room for the receipts after it.
    deciding.apply(debits)
    pay_back_quoted_notes(matching, [line for line in debits if line.left and line.notes])
    deciding.apply([line for line in lines if line.left > 0])
    tried = _run_rules_around_words(matching, deciding, lines)
    used_before = len(deciding.used)
    deciding.apply([line for line in lines if line.left and line.is_answered])
    if len(deciding.used) > used_before:
        _run_rules(matching, tried)
    unapplied = UnappliedCash(matching, lines, start)
    if advances:
        unapplied.follow_package(advances, start or statements_start or date.max)
        deciding.apply([line for line in lines if line.left and line.is_answered])
        _run_rules(matching, tried)
    deciding.apply_words(lines)
    if refused := {deciding.taking_back[debit]: why for debit, why in _more_back_than_came(matching)}:
        kept = {digest: shares for digest, shares in decisions.allocate.items() if digest not in refused}
        again = allocate(
            invoices, parties, receipts, statements_start, replace(decisions, allocate=kept), advances, start
        )
        return replace(again, why_not_used=again.why_not_used | refused)

    unapplied.pay_back(debits, in_part=False)
    pay_back_notes_by_amount(matching, debits)
    unapplied.pay_back(debits, in_part=True)
    leftovers = list(unapplied.leftovers())
    return Allocated(
        sorted(matching.allocations, key=lambda allocation: _in_order(allocation.receipt)),
        leftovers,
        list(going_back(matching, debits, start)),
        unapplied.in_package_only,
        unapplied.unseen,
        deciding.used | _names_in_use(decisions, invoices, receipts),
        deciding.why_not,
    )


def _read(receipts: Sequence[Receipt], documents: Sequence[Invoice], payers: Payers) -> Iterator[ReceiptLine]:
    invoices = InvoiceNumbers(document for document in documents if not document.is_credit_note)
    notes = InvoiceNumbers((document for document in documents if document.is_credit_note), FOR_CREDIT_NOTE)
    for receipt in receipts:
        words, year = receipt.words, receipt.day.year
        of_notes = notes.mentioned_in(words, year) if receipt.amount < 0 else ()
        quoted_notes = tuple(mention.invoice for mention in of_notes if mention.clarity is Clarity.CLEAR)
        yield ReceiptLine(receipt, receipt.amount, payers.of(receipt), invoices.mentioned_in(words, year), quoted_notes)


def _run_rules_around_words(matching: Matching, deciding: Deciding, lines: Sequence[ReceiptLine]) -> list[ReceiptLine]:
    """A line with decided words waits until the others show whether its payer owed anything. Gives those tried."""
    waiting = {line for line in lines if line.left > 0 and deciding.has_decided_words(line)}
    _run_rules(matching, tried := [line for line in lines if line not in waiting])
    if released := set(filter(deciding.words_lose, waiting)):
        _run_rules(matching, tried := [line for line in lines if line in released or line not in waiting])
    return tried


def _run_rules(matching: Matching, lines: Sequence[ReceiptLine]) -> None:
    """Run the rules in rounds, since an invoice that a later rule clears can end a tie under an earlier one."""
    waiting = [line for line in lines if line.left > 0 and not (line.is_answered or line.receipt.is_reversal)]
    for _ in range(_MOST_ROUNDS):
        before = len(waiting)
        for rule in RULES:
            rule(matching, waiting)
            waiting = [line for line in waiting if not line.is_answered]
        if len(waiting) == before:
            return


def _more_back_than_came(matching: Matching) -> Iterator[tuple[Receipt, str]]:
    """The decided debits that take back more than was paid, which is known only when the rules have run."""
    items = matching.items
    for receipt, invoice, amount, *_ in matching.allocations:
        if not invoice or invoice.is_credit_note or amount > 0:
            continue
        if items.received(invoice, receipt.day) + items.paid_earlier(invoice) < 0:
            yield receipt, f"less than that had been paid on invoice {shown(invoice.number)}"


def _names_in_use(decisions: ReceiptDecisions, invoices: Sequence[Invoice], receipts: Sequence[Receipt]) -> set[str]:
    """Of the names that were decided to be another's, those that an invoice or a line has."""
    if not decisions.same_customer:
        return set()
    payers = Payers(Parties([], {name: name for name in decisions.same_customer}))
    seen = {name_key(invoice.customer) for invoice in invoices}
    seen.update(party for receipt in receipts for party in payers.of(receipt).named)
    return {name for name in decisions.same_customer if name_key(name) in seen}


def _in_order(receipt: Receipt) -> tuple[date, str, str]:
    return receipt.day, receipt.account, receipt.id
