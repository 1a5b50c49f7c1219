"""Debits that look like a receipt going back. Only a person's decision reopens the invoice."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from tieout.receivables.receipts.matching import Matching, Waiting
from tieout.receivables.receipts.numbers import Clarity
from tieout.receivables.receipts.words import words_of
from tieout.receivables.records import Allocation, Invoice, Receipt

_FOR_GOING_BACK = {
    "reversal", "reversed", "return", "returned", "unpaid", "recall", "recalled", "bounced", "dishonoured", "storno",
    "ruckbuchung", "rucklastschrift", "ruckuberweisung", "terugboeking", "retour", "impaye", "devolucion",
}  # fmt: skip


class GoingBack(NamedTuple):
    debit: Receipt
    amount: Decimal  # What no decision has placed. It is negative.
    invoices: list[Invoice]  # Those that it may reopen.
    returns: Receipt | None = None  # Or the unallocated receipt that it seems to pay back.


def going_back(matching: Matching, lines: Sequence[Waiting]) -> Iterator[GoingBack]:
    unallocated: dict[tuple[str, Decimal], list[Waiting]] = defaultdict(list)
    for each in lines:
        if each.left > 0 and each.receipt.is_at_bank:
            unallocated[each.receipt.currency, each.left].append(each)
    by_amount: dict[tuple[str, Decimal], list[Allocation]] = defaultdict(list)
    by_sale: dict[str, list[Allocation]] = defaultdict(list)
    for allocation in matching.allocations:
        receipt = allocation.receipt
        if allocation.invoice and allocation.amount > 0:
            if receipt.sale_id is not None:
                by_sale[receipt.sale_id].append(allocation)
            else:
                for amount in {receipt.amount, allocation.amount}:
                    by_amount[receipt.currency, amount].append(allocation)
    for each in (each for each in lines if each.left < 0):
        debit, customers = each.receipt, matching.customers_of(each)
        spare = [one for one in unallocated.get((debit.currency, -each.left), ()) if one.receipt.day <= debit.day]
        if returned := next((one for one in spare if customers & matching.customers_of(one)), None):
            yield GoingBack(debit, each.left, [], returned.receipt)
            continue
        if debit.sale_id is not None:
            earlier = by_sale.get(debit.sale_id, [])
        else:
            equal = [one for one in by_amount.get((debit.currency, -debit.amount), ()) if one.receipt.day <= debit.day]
            earlier = _to_their_payer(matching, each, equal) or (equal if _says_so(debit) else [])
        if not earlier and (own := matching.belonging_to(customers, each.quoted(Clarity.CLEAR))):
            yield GoingBack(debit, each.left, own)  # A part of what was paid, as after a credit note.
        elif earlier or (debit.is_reversal and debit.is_at_bank):
            latest_first = sorted(earlier, key=lambda one: one.receipt.day, reverse=True)
            yield GoingBack(debit, each.left, list(dict.fromkeys(one.invoice for one in latest_first if one.invoice)))


def _to_their_payer(matching: Matching, debit: Waiting, equal: Sequence[Allocation]) -> list[Allocation]:
    if not equal:
        return []
    quoted, customers = debit.quoted(Clarity.CLEAR), matching.customers_of(debit)
    name = debit.payer.other_name
    return [each for each in equal if each.invoice in quoted] or [
        each
        for each in equal
        if (each.invoice and matching.customers.of(each.invoice) in customers)
        or (name and name == matching.payers.of(each.receipt).other_name)
    ]


def _says_so(debit: Receipt) -> bool:
    return debit.is_reversal or any(word.text in _FOR_GOING_BACK for word in words_of(debit.words))
