"""What people decided about receipts and debts, as plain values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from tieout.receivables.records import ReceiptKey


class Share(NamedTuple):
    number: str
    amount: Decimal | None = None  # In the invoice's currency. Without it, as much as the invoice has open.


@dataclass(frozen=True)
class Decisions:
    allocate: Mapping[ReceiptKey, Sequence[Share]] = field(default_factory=dict)
    not_receipts: Mapping[ReceiptKey, Decimal | None] = field(default_factory=dict)  # How much, if not the whole line.
    not_receipt_words: Sequence[str] = ()
    written_off: Sequence[str] = ()  # Invoice numbers.
    same_customer: Mapping[str, str] = field(default_factory=dict)  # A payer's or a customer's name, and the right one.


class Unused(NamedTuple):
    """A decision that does not apply, and so changed nothing."""

    decision: str
    key: ReceiptKey | str
    why: str


NO_DECISIONS = Decisions()
