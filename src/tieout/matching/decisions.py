"""What people decided about receipts and debts, as plain values."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from tieout.errors import shown
from tieout.model.decisions import (
    ALLOCATE,
    BILL_AGAIN,
    NOT_A_RECEIPT,
    POST_TO,
    SAME_CUSTOMER,
    SUPPLIER,
    WRITE_OFF,
    Decision,
    Decisions,
)
from tieout.model.keys import digest_in, digest_of
from tieout.model.links import Receipt

_IN_A_NUMBER = r"[^\s,;=]"
_EQUALS_AMOUNT = r"(?:\s*=\s*((?:[^\s,;]|(?<=[0-9]),(?=[0-9]))*))?"  # A comma between digits belongs to the amount.
_AMOUNT = re.compile(r"-?([0-9]{1,14}|[0-9]{1,3}(,[0-9]{3}){1,4}(?=\.))(\.[0-9]{1,4})?")


class DecidedShare(NamedTuple):
    number: str
    amount: Decimal | None = None  # In the invoice's currency. Without it, as much as the invoice has open.


@dataclass(frozen=True)
class ReceiptDecisions:
    """The decisions that bear on receipts and debts. They name a line by `digest_of_line`."""

    allocate: Mapping[str, Sequence[DecidedShare]] = field(default_factory=dict)
    not_receipts: Collection[str] = ()
    posted_elsewhere: Collection[str] = ()  # As `not_receipts`, but only of lines at the bank.
    not_receipt_words: Sequence[str] = ()
    suppliers: Sequence[str] = ()  # Names.
    written_off: Sequence[str] = ()  # Invoice numbers.
    same_customer: Mapping[str, str] = field(default_factory=dict)  # A payer's or a customer's name, and the right one.
    takings_are_invoiced: bool = False  # The settings say so.


NO_DECISIONS = ReceiptDecisions()


def digest_of_line(receipt: Receipt, amount: Decimal) -> str:
    """The digest in the key of an exception about that much of it."""
    return digest_of(receipt.identity, amount, receipt.currency)


def decisions_on_receivables(decided: Decisions, numbers: Collection[str]) -> ReceiptDecisions:
    """Pick out and check the decisions on receipts and debts. `numbers` are those of all the invoices."""
    spaced = [number for number in numbers if not re.fullmatch(f"{_IN_A_NUMBER}+", number)]
    spaced.sort(key=len, reverse=True)
    allocate = {}
    for decision in decided.of(ALLOCATE):
        if not (digest := digest_in(decision.key)):
            remedy = "Copy the line's key from exceptions.csv."
            raise decision.refusal(f"{shown(decision.key)} is not the key of an exception", remedy)
        allocate[digest] = _shares(decision, spaced)
    marked, posted = decided.of(NOT_A_RECEIPT), decided.of(POST_TO)
    for decision in (*marked, *posted):
        if digest_in(decision.key) in allocate:
            raise decision.refusal("this line is allocated too", "Undo one of the two decisions.")
    return ReceiptDecisions(
        allocate=allocate,
        not_receipts={digest_in(decision.key) for decision in marked} - {""},
        posted_elsewhere={digest_in(decision.key) for decision in posted} - {""},
        not_receipt_words=[decision.key for decision in (*marked, *posted) if not digest_in(decision.key)],
        suppliers=[decision.key for decision in decided.of(SUPPLIER)],
        written_off=[decision.key for decision in decided.of(WRITE_OFF)],
        same_customer=same_customers(decided),
    )


def same_customers(decided: Decisions) -> dict[str, str]:
    return {decision.key: decision.to for decision in decided.of(SAME_CUSTOMER)}


def note_what_applied(decided: Decisions, used: Collection[str], why_not: Mapping[str, str]) -> None:
    decided.applied.update(decided.of(BILL_AGAIN))  # Only `bill` can tell, and it warns of one that is idle.
    for decision in decided.rows:
        if decision.word in (ALLOCATE, NOT_A_RECEIPT, WRITE_OFF, SAME_CUSTOMER, SUPPLIER):
            if decision.key in used or digest_in(decision.key) in used:
                decided.applied.add(decision)
            elif why := why_not.get(digest_in(decision.key)):
                decided.why_not[decision] = why


def _shares(decision: Decision, spaced_numbers: Sequence[str]) -> list[DecidedShare]:
    """Read what an `allocate` goes to. Spaces, commas or semicolons part numbers, unless a number has one."""
    numbers = [f"{re.escape(number)}(?!{_IN_A_NUMBER})" for number in spaced_numbers if number in decision.to]
    shares = []
    for found in re.finditer(f"({'|'.join([*numbers, f'{_IN_A_NUMBER}+'])}){_EQUALS_AMOUNT}", decision.to):
        number, amount = found.groups()
        if amount is not None and not _AMOUNT.fullmatch(amount):
            remedy = "Write it like INV-1031=1200.50, with a space before the next number."
            raise decision.refusal(f"{shown(amount)} is not an amount", remedy)
        shares.append(DecidedShare(number, None if amount is None else Decimal(amount.replace(",", ""))))
    return shares
