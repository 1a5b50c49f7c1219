"""What people decided about receipts and debts, as plain values."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from tieout.cash.keys import digest_in, digest_of
from tieout.errors import shown
from tieout.receivables.records import Receipt
from tieout.sources import decisions as as_read
from tieout.sources.decisions import ALLOCATE, NOT_A_RECEIPT, SAME_CUSTOMER, WRITE_OFF, Decision

_IN_A_NUMBER = r"[^\s,;=]"
_EQUALS_AMOUNT = r"(?:\s*=\s*((?:[^\s,;]|(?<=[0-9]),(?=[0-9]))*))?"  # A comma between digits belongs to the amount.
_AMOUNT = re.compile(r"-?([0-9]{1,14}|[0-9]{1,3}(,[0-9]{3}){1,4}(?=\.))(\.[0-9]{1,4})?")


class DecidedShare(NamedTuple):
    number: str
    amount: Decimal | None = None  # In the invoice's currency. Without it, as much as the invoice has open.


@dataclass(frozen=True)
class ReceiptDecisions:
    """A line is named by `digest_of_line`."""

    allocate: Mapping[str, Sequence[DecidedShare]] = field(default_factory=dict)
    not_receipts: Collection[str] = ()
    not_receipt_words: Sequence[str] = ()
    written_off: Sequence[str] = ()  # Invoice numbers.
    same_customer: Mapping[str, str] = field(default_factory=dict)  # A payer's or a customer's name, and the right one.


NO_DECISIONS = ReceiptDecisions()


def digest_of_line(receipt: Receipt, amount: Decimal) -> str:
    """The digest in the key of an exception about that much of it."""
    return digest_of(receipt.identity, amount, receipt.currency)


def decisions_on_receivables(decided: as_read.Decisions, numbers: Collection[str]) -> ReceiptDecisions:
    """`numbers` are those of all the invoices."""
    for each in decided.of(ALLOCATE):
        if not digest_in(each.key):
            raise each.refusal(f"{shown(each.key)} is no exception's key", "Copy the line's key from exceptions.csv.")
    spaced = sorted((each for each in numbers if not re.fullmatch(f"{_IN_A_NUMBER}+", each)), key=len, reverse=True)
    allocate = {digest_in(each.key): _shares(each, spaced) for each in decided.of(ALLOCATE)}
    marked = decided.of(NOT_A_RECEIPT)
    for each in marked:
        if digest_in(each.key) in allocate:
            raise each.refusal("this line is allocated too", "Keep the decision that holds.")
    return ReceiptDecisions(
        allocate=allocate,
        not_receipts={digest_in(each.key) for each in marked} - {""},
        not_receipt_words=[each.key for each in marked if not digest_in(each.key)],
        written_off=[each.key for each in decided.of(WRITE_OFF)],
        same_customer={each.key: each.to for each in decided.of(SAME_CUSTOMER)},
    )


def note_what_applied(decided: as_read.Decisions, used: Collection[str], why_not: Mapping[str, str]) -> None:
    for each in decided.rows:
        if each.word in (ALLOCATE, NOT_A_RECEIPT, WRITE_OFF, SAME_CUSTOMER):
            if each.key in used or digest_in(each.key) in used:
                decided.applied.add(each)
            elif why := why_not.get(digest_in(each.key)):
                decided.why_not[each] = why


def _shares(decision: Decision, spaced_numbers: Sequence[str]) -> list[DecidedShare]:
    """Numbers are set apart by spaces, commas or semicolons, but for those that have such a mark in them."""
    numbers = [f"{re.escape(each)}(?!{_IN_A_NUMBER})" for each in spaced_numbers if each in decision.to]
    shares = []
    for found in re.finditer(f"({'|'.join([*numbers, f'{_IN_A_NUMBER}+'])}){_EQUALS_AMOUNT}", decision.to):
        number, amount = found.groups()
        if amount is not None and not _AMOUNT.fullmatch(amount):
            remedy = "Write it like INV-1031=1200.50, with a space before the next number."
            raise decision.refusal(f"{shown(amount)} is not an amount", remedy)
        shares.append(DecidedShare(number, None if amount is None else Decimal(amount.replace(",", ""))))
    return shares
