"""Debits that name a customer, an invoice or a credit note. Each pays back a credit, or is for a person to decide."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from tieout.matching.receipts.leftovers import MOST_CANDIDATES
from tieout.matching.receipts.matching import Matching, ReceiptLine
from tieout.matching.receipts.numbers import Clarity
from tieout.matching.receipts.words import words_of
from tieout.model.documents import Invoice
from tieout.model.links import Allocation, Receipt, Rule
from tieout.money import total

_FOR_GOING_BACK = {
    "reversal", "reversed", "return", "returned", "unpaid", "recall", "recalled", "bounced", "dishonoured", "storno",
    "ruckbuchung", "rucklastschrift", "ruckuberweisung", "terugboeking", "retour", "impaye", "devolucion",
}  # fmt: skip
_FOR_REFUND = {"refund", "refunded", "erstattung", "ruckerstattung", "terugbetaling", "remboursement", "reembolso"}


class GoingBack(NamedTuple):
    debit: Receipt
    amount: Decimal  # What no decision has placed. It is negative.
    why: str
    invoices: list[Invoice]  # Those that it may reopen, and the credit notes that it may pay back.
    customer: str | None
    payee: str | None = None  # The name to decide as a supplier's, where that would settle it.


def pay_back_quoted_notes(matching: Matching, debits: Iterable[ReceiptLine]) -> None:
    """Put a debit on the credit notes that it quotes, if their customer or their exact amount bears that out."""
    for line in debits:
        debit = line.receipt
        notes = [note for note in line.notes if matching.items.may_pay_back(note, debit)]
        shares = [(note, -matching.items.not_paid_back(note)) for note in notes]
        is_theirs = matching.belonging_to(line.payer.named, notes) == notes
        if total(amount for _, amount in shares) == line.left and (is_theirs or not line.payer.named):
            matching.answer(line, shares, Rule.NUMBER)
        elif len(shares) == 1 and is_theirs and shares[0][1] < line.left:
            matching.answer(line, [(notes[0], line.left)], Rule.NUMBER)


def pay_back_notes_by_amount(matching: Matching, debits: Iterable[ReceiptLine]) -> None:
    """Put a debit to a customer on its one credit note that has just that much on no invoice."""
    paid_by_sale = _by_sale(matching.allocations)
    for line in debits:
        debit = line.receipt
        if line.left and not line.notes and (not line.is_to_supplier or says_it_is_paid_back(debit)):
            paid = () if debit.is_at_bank else paid_by_sale[debit.sale_id]
            customers = frozenset(matching.parties.of(part.invoice) for part in paid if part.invoice)
            customers = customers or matching.customers_of(line)
            spare = matching.items.spare_credits(customers, debit)
            if len(notes := [note for note, amount in spare.items() if amount == -line.left]) == 1:
                matching.answer(line, [(notes[0], line.left)], Rule.AMOUNT)


def going_back(matching: Matching, debits: Iterable[ReceiptLine], start: date | None) -> Iterator[GoingBack]:
    """The debits that a person must decide. One from before the start counts only if it leaves an invoice open."""
    by_sale = _by_sale(matching.allocations)
    by_amount: dict[tuple[str, Decimal], list[Allocation]] = defaultdict(list)
    for allocation in by_sale[None]:
        for amount in {allocation.receipt.amount, allocation.amount}:
            by_amount[allocation.receipt.currency, amount].append(allocation)
    for line in debits:
        debit = line.receipt
        if debit.is_at_bank:
            equal = [paid for paid in by_amount[debit.currency, -debit.amount] if paid.receipt.day <= debit.day]
            earlier = _to_their_payer(matching, line, equal) or (equal if _says_it_went_back(debit) else [])
        else:
            earlier = by_sale[debit.sale_id]
        latest_first = sorted(earlier, key=lambda paid: paid.receipt.day, reverse=True)
        reopened = list(dict.fromkeys(paid.invoice for paid in latest_first if paid.invoice))
        if not line.left or (start and debit.day < start and not any(map(matching.items.is_unrecorded, reopened))):
            continue
        if reopened or (debit.is_reversal and debit.is_at_bank):
            customers = frozenset(map(matching.parties.of, reopened))
            documents = [*reopened, *matching.items.spare_credits(customers, debit)][:MOST_CANDIDATES]
            yield GoingBack(debit, line.left, "looks like a returned receipt", documents, matching.name_of(customers))
        elif named := _naming(matching, line):
            yield named


def says_it_is_paid_back(debit: Receipt) -> bool:
    return _says_it_went_back(debit) or any(word.text in _FOR_REFUND for word in words_of(debit.words))


def _naming(matching: Matching, line: ReceiptLine) -> GoingBack | None:
    """A debit that matches no receipt, and names a customer or a document. A supplier has numbers of its own."""
    debit, items = line.receipt, matching.items
    customers = matching.customers_of(line) if debit.is_at_bank else frozenset()
    quoted = [*line.notes, *line.quoted(Clarity.CLEAR)]
    own = matching.belonging_to(customers, quoted)
    is_whoever_it_is_to = bool(own or (customers and says_it_is_paid_back(debit)) or not debit.is_at_bank)
    if not (quoted or customers) or (line.is_to_supplier and not is_whoever_it_is_to):
        return None
    owners = customers or frozenset(map(matching.parties.of, quoted))
    documents = [*quoted, *items.spare_credits(owners, debit)]
    if is_whoever_it_is_to or len(customers) == 1:  # A cut name alone may be any of several firms'.
        documents += items.latest_paid(customers)
    fitting = [document for document in dict.fromkeys(documents) if items.may_take_back(-line.left, document, debit)]
    customer = matching.name_of(customers)
    why = f"quotes {(own or quoted)[0].number}" if quoted else "is to a customer"
    as_written = " ".join(debit.payer.split())  # A name that the bank has cut may fit several customers.
    payee = None if is_whoever_it_is_to else customer or line.payer.other_name.upper() or as_written or None
    return GoingBack(debit, line.left, why, fitting[:MOST_CANDIDATES], customer, payee)


def _by_sale(allocations: Iterable[Allocation]) -> dict[str | None, list[Allocation]]:
    """What paid invoices, by its processor's sale. What came to the bank is under None."""
    found = defaultdict(list)
    for allocation in allocations:
        if allocation.invoice and allocation.amount > 0:
            found[allocation.receipt.sale_id].append(allocation)
    return found


def _to_their_payer(matching: Matching, debit: ReceiptLine, equal: Sequence[Allocation]) -> list[Allocation]:
    """Of the allocations for its amount, those whose invoice it quotes, or else those that its payee paid."""
    quoted, customers = debit.quoted(Clarity.CLEAR), matching.customers_of(debit)
    name = debit.payer.other_name
    return [paid for paid in equal if paid.invoice in quoted] or [
        paid
        for paid in equal
        if (paid.invoice and matching.parties.of(paid.invoice) in customers)
        or (name and name == matching.payers.of(paid.receipt).other_name)
    ]


def _says_it_went_back(debit: Receipt) -> bool:
    return debit.is_reversal or any(word.text in _FOR_GOING_BACK for word in words_of(debit.words))
