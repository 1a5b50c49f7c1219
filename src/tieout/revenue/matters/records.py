"""A matter, and what it is made of."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from typing import NamedTuple


class Flagged(NamedTuple):
    """The rows of one matter that have one kind of exception. All but the last three are of the first row."""

    exception: str
    subject: str
    id: str
    order_id: str | None
    file: str
    line: int
    amount: Decimal | None
    currency: str | None
    detail: str | None
    row_count: int
    total_amount: Decimal | None
    is_one_currency: bool


class OrderCash(NamedTuple):
    """What came in on an order and what went back, on any date. The sums mean something only in one currency."""

    currency: str
    is_one_currency: bool
    paid: Decimal  # Without duplicates.
    given_back: Decimal
    given_back_on: date | None
    awaited: Decimal  # Refunds that are pending, and disputes that are open.
    duplicated: Decimal
    duplicate_has_own_id: bool
    order_amount: Decimal | None


class Matter(NamedTuple):
    kind: str
    order_id: str | None
    amount: Decimal | None
    currency: str | None
    value: Decimal | None  # In the company's currency.
    customer: str | None
    customer_name: str | None
    flagged: Sequence[Flagged]  # The first gives it its kind.
    cash: OrderCash | None

    @property
    def location(self) -> str:
        return f"{self.flagged[0].file}:{self.flagged[0].line}"

    @property
    def identity(self) -> list[object]:
        """What it is about, whatever its files are called and whichever of two like rows comes first."""
        first = self.flagged[0]
        about = ["order", self.order_id] if self.order_id else [first.subject, first.id]
        return [*about, *sorted(f"{each.exception} {each.row_count} {each.total_amount}" for each in self.flagged)]
