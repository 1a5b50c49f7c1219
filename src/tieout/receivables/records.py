"""Invoices, receipts, and the allocations that join them. Each amount is in its record's own currency."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from enum import StrEnum
from typing import Literal, NamedTuple


class InvoiceLine(NamedTuple):
    description: str
    placement: str | None  # Only where the file has a column for it.
    amount: Decimal | None  # Unknown where a list repeats the invoice's total on each line.
    tax: Decimal | None
    at: str


@dataclass(frozen=True, slots=True, eq=False)
class Invoice:
    """An invoice or a credit note, as the accounting package last showed it. A credit note's amounts are negative."""

    number: str
    customer: str
    issued: date
    total: Decimal  # With tax.
    currency: str
    due: date | None = None
    status: Literal["owed", "draft", "voided"] = "owed"  # One that has been paid is still `owed`.
    is_credit_note: bool = False
    tax: Decimal | None = None
    paid: Decimal | None = None  # This and `open_amount` are the package's word, where it gives one.
    open_amount: Decimal | None = None
    reference: str = ""
    email: str = ""
    lines: tuple[InvoiceLine, ...] = ()
    at: str = ""

    @property
    def counts(self) -> bool:
        return self.status == "owed"

    @property
    def due_or_issued(self) -> date:
        return self.due or self.issued

    @property
    def settled(self) -> Decimal | None:
        """How much of it the package has cleared, by cash or by credit. It is never negative."""
        return None if self.open_amount is None else abs(self.total - self.open_amount)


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
    UNALLOCATED = "unallocated"
    NOT_A_RECEIPT = "not a receipt"


class Allocation(NamedTuple):
    """A part of one receipt. With no invoice it is what was left."""

    receipt: Receipt
    invoice: Invoice | None
    amount: Decimal  # In the receipt's currency.
    rule: Rule
    settles: Decimal  # In the invoice's currency, which only a decision can make another. Zero with no invoice.
