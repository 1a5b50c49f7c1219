"""Every receipt, credit note and invoice ends in one place. Each check holds what was read against what was made."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import TypeVar

from tieout.errors import RunError
from tieout.money import ZERO, figure
from tieout.receivables.credit_notes import Crediting
from tieout.receivables.records import Allocation, Invoice, Receipt

Key = TypeVar("Key")


def check_receipts(receipts: Sequence[Receipt], allocations: Sequence[Allocation]) -> None:
    """A credit at the bank is what was allocated, what was not, and what is no receipt. No other line gives more."""
    placed = added_up((each.receipt, each.amount) for each in allocations)
    for receipt in receipts:
        found = placed.pop(receipt, ZERO)
        may_be_in_part = receipt.amount < 0 or not receipt.is_at_bank
        is_a_part = found * receipt.amount >= 0 and abs(found) <= abs(receipt.amount)
        if found != receipt.amount and not (may_be_in_part and is_a_part):
            raise fault(f"the line at {receipt.at}", receipt.amount, found)
    for receipt, found in placed.items():
        raise fault(f"the line at {receipt.at}, which is no receipt,", ZERO, found)


def check_credit_notes(invoices: Sequence[Invoice], crediting: Crediting) -> None:
    as_read = {each: -each.total for each in invoices if each.is_credit_note and each.counts}
    placed = added_up((each.note, each.amount) for each in (*crediting.credits, *crediting.spent))
    for note, expected, found in differences(as_read, placed):
        raise fault(f"the credit note {note.number}", expected, found)


def added_up(amounts: Iterable[tuple[Key, Decimal]]) -> dict[Key, Decimal]:
    sums: dict[Key, Decimal] = defaultdict(Decimal)
    for key, amount in amounts:
        sums[key] += amount
    return sums


def differences(expected: Mapping[Key, Decimal], found: Mapping[Key, Decimal]) -> list[tuple[Key, Decimal, Decimal]]:
    pairs = ((key, expected.get(key, ZERO), found.get(key, ZERO)) for key in {**expected, **found})
    return [each for each in pairs if each[1] != each[2]]


def fault(subject: str, expected: Decimal, found: Decimal) -> RunError:
    return RunError(
        f"The receipts and debtors do not tie out: {subject} should come to {figure(expected)}, and comes to "
        f"{figure(found)}. Nothing was published. This is a fault in tieout, not in your files."
    )
