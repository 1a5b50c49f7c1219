"""Invoices, credit notes and advances. Each amount is in its document's own currency."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Literal, NamedTuple


class InvoiceLine(NamedTuple):
    description: str
    placement: str | None  # Only where the file has a column for it.
    amount: Decimal | None  # Unknown where a list repeats the invoice's total on each line.
    tax: Decimal | None
    at: str


class DatedAmount(NamedTuple):
    day: date
    amount: Decimal


class History(NamedTuple):
    """What earlier exports and signed closes say of an invoice."""

    shown_settled: tuple[DatedAmount, ...] = ()  # By each export, with a day before which that was not made.
    cleared_at_opening: tuple[DatedAmount, ...] = ()  # By the end of the day before the signed books open.
    receipts_put_away: tuple[DatedAmount, ...] = ()  # Signed ones that no file has any more.

    def most_settled_before(self, day: date) -> Decimal | None:
        """The least that an export made since then shows as settled."""
        return min((shown.amount for shown in self.shown_settled if shown.day >= day), default=None)


NO_HISTORY = History()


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
    lines: tuple[InvoiceLine, ...] = ()
    at: str = ""
    history: History = NO_HISTORY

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


class Advance(NamedTuple):
    """An overpayment or a prepayment: a customer's cash that the accounting package took in on no invoice."""

    customer: str
    day: date
    total: Decimal  # Above zero.
    open_amount: Decimal  # What the package has neither applied nor paid back.
    currency: str
    at: str = ""
