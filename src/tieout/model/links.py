"""Receipts, and the allocations that link them to invoices. Each amount is in its record's own currency."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from enum import StrEnum
from typing import NamedTuple

from tieout.model.documents import Invoice

IN_PACKAGE = "(the package)"
"""Stands for the account of an advance from before the start, which only the accounting package shows."""


@dataclass(frozen=True, slots=True, eq=False)
class Receipt:
    """A line at the bank, or a processor's payment. Money that goes out is negative."""

    account: str
    id: str  # The same in any later download.
    day: date
    amount: Decimal
    currency: str
    payer: str = ""  # Many banks give only text, with the payer somewhere in it.
    payer_account: str = ""
    text: str = ""
    reference: str = ""
    is_reversal: bool = False
    sale_id: str | None = None  # Of a processor's payment or refund, which is revenue whether or not it is allocated.
    at: str = ""

    @property
    def identity(self) -> tuple[str, str]:
        return self.account, self.id

    @property
    def is_at_bank(self) -> bool:
        return self.sale_id is None

    @property
    def words(self) -> str:
        return "  ".join(filter(None, (self.payer, self.text, self.reference)))


class Rule(StrEnum):
    """What put an amount where it is."""

    DECISION = "decision"
    NUMBER = "invoice number"
    AMOUNT = "payer and amount"
    SUM = "payer and sum"
    PACKAGE = "applied in the package"
    UNALLOCATED = "unallocated"
    BEFORE_START = "before the start"
    NOT_A_RECEIPT = "not a receipt"


class Allocation(NamedTuple):
    """A part of one receipt. With no invoice it is what was left."""

    receipt: Receipt
    invoice: Invoice | None  # For a debit, it may be a credit note that is paid back.
    amount: Decimal  # In the receipt's currency.
    rule: Rule
    settles: Decimal  # In the invoice's currency, which only a decision can make another. Zero with no invoice.
