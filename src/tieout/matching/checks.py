"""Every receipt, credit note and invoice ends in one place. Each check holds what was read against what was made."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import TypeVar

from tieout.errors import RunError
from tieout.matching.credit_notes import Crediting
from tieout.model.documents import Invoice
from tieout.model.links import Allocation, Receipt
from tieout.money import ZERO, figure

Key = TypeVar("Key")


def check_receipts(receipts: Sequence[Receipt], allocations: Sequence[Allocation]) -> None:
    """Check that the parts of a credit at the bank add up to it, and that no other line gives more than it has."""
    placed = added_up((allocation.receipt, allocation.amount) for allocation in allocations)
    for receipt in receipts:
        found = placed.pop(receipt, ZERO)
        may_be_in_part = receipt.amount < 0 or not receipt.is_at_bank
        is_a_part = found * receipt.amount >= 0 and abs(found) <= abs(receipt.amount)
        if found != receipt.amount and not (may_be_in_part and is_a_part):
            raise fault(f"the line at {receipt.at}", receipt.amount, found)
    for receipt, found in placed.items():
        raise fault(f"the line at {receipt.at}, which is not a receipt,", ZERO, found)


def check_credit_notes(invoices: Sequence[Invoice], crediting: Crediting) -> None:
    as_read = {note: -note.total for note in invoices if note.is_credit_note and note.counts}
    placed = added_up((credit.note, credit.amount) for credit in (*crediting.credits, *crediting.spent))
    for note, expected, found in differences(as_read, placed):
        raise fault(f"the credit note {note.number}", expected, found)


def added_up(amounts: Iterable[tuple[Key, Decimal]]) -> dict[Key, Decimal]:
    sums: dict[Key, Decimal] = defaultdict(Decimal)
    for key, amount in amounts:
        sums[key] += amount
    return sums


def differences(expected: Mapping[Key, Decimal], found: Mapping[Key, Decimal]) -> list[tuple[Key, Decimal, Decimal]]:
    both = ((key, expected.get(key, ZERO), found.get(key, ZERO)) for key in {**expected, **found})
    return [(key, should_be, amount) for key, should_be, amount in both if should_be != amount]


def fault(subject: str, expected: Decimal, found: Decimal) -> RunError:
    return RunError(
        f"The receipts and debtors do not tie out: {subject} should come to {figure(expected)}, and comes to "
        f"{figure(found)}. Nothing was published. This is a fault in tieout, not in your files."
    )
