"""The kinds of movement. Each says here, once, which way it goes, what may become of it, and in what words.

A kind's rule is `books/revenue/sql/rules/<noun>_verdicts.sql`, which gives each of its rows one of its dispositions.
"""

from dataclasses import dataclass
from typing import Literal

from tieout.engines.sql import literals, lookup

COUNTED = "counted"
OUTSIDE_PERIOD = "outside_period"
"""What outputs show in place of the disposition of a row that is dated outside the period."""


@dataclass(frozen=True)
class Disposition:
    name: str
    reason: str
    needs_a_person: bool = False  # It leaves money out for a reason that may be a mistake.
    has_own_flag: bool = False  # That flag then lists its rows among the exceptions.


@dataclass(frozen=True)
class Kind:
    noun: str
    sign: Literal[1, -1]  # Whether the money comes in or goes out.
    dispositions: tuple[Disposition, ...]  # In the order in which they apply.
    statuses: tuple[str | None, ...]  # Familiar words, with None for a blank. The first is the one that counts.
    total_title: str
    total_column: str | None = None  # Its column among a customer's figures. None: it is no part of net revenue.
    has_unique_ids: bool = True  # Rows that share an id must then agree, and count once.

    @property
    def name(self) -> str:
        return f"{self.noun}s"

    @property
    def verb(self) -> str:
        """What is done with a row that counts."""
        return "counted" if self.sign > 0 else "deducted"

    @property
    def reasons(self) -> dict[str, str]:
        """The words for each disposition that an output may show."""
        return {OUTSIDE_PERIOD: "it is dated outside the period"} | {
            disposition.name: disposition.reason for disposition in self.dispositions
        }

    def reason(self, disposition: str, *, is_processor_record: bool) -> str:
        if is_processor_record and disposition == COUNTED and self.sign < 0:
            return "the processor's own record shows that the money moved"
        return self.reasons[disposition]


NOT_COMPLETED = ("failed", "cancelled", "rejected", "voided", "pending")
_NOT_PAID = "its order is cancelled or otherwise not paid"
_REPEATED = Disposition("repeated", "it repeats an earlier row")
_ORPHAN = Disposition("orphan", "its order is not in the orders table", needs_a_person=True)
_NO_CUSTOMER = Disposition(
    "unknown_customer", "its order's customer is not in the customers table", needs_a_person=True
)

PAYMENT = Kind(
    "payment",
    sign=1,
    dispositions=(
        Disposition("not_captured", "it was not captured"),
        Disposition(
            "duplicate", "an earlier captured payment has the same order, amount and currency", needs_a_person=True
        ),
        _ORPHAN,
        Disposition("order_not_paid", _NOT_PAID, needs_a_person=True, has_own_flag=True),
        _NO_CUSTOMER,
        Disposition(COUNTED, "it was captured on a paid order"),
    ),
    statuses=("captured", *NOT_COMPLETED, "authorized", "authorised", "declined", "expired", "uncaptured"),
    total_title="Gross revenue",
    total_column="gross_revenue",
    has_unique_ids=False,
)
REFUND = Kind(
    "refund",
    sign=-1,
    dispositions=(
        _REPEATED,
        _ORPHAN,
        Disposition("order_not_paid", _NOT_PAID, needs_a_person=True),
        Disposition("no_captured_payment", "its order has no captured payment", needs_a_person=True),
        _NO_CUSTOMER,
        Disposition("not_completed", "it was not completed"),
        Disposition(COUNTED, "it is a refund of an included order"),
    ),
    statuses=("completed", "succeeded", "success", "processed", "refunded", "settled", "paid", *NOT_COMPLETED, None),
    total_title="Refunds",
    total_column="refund_amount",
)
CHARGEBACK = Kind(
    "chargeback",
    sign=-1,
    dispositions=(
        _REPEATED,
        _ORPHAN,
        Disposition("order_not_included", "its order is not included in revenue", needs_a_person=True),
        Disposition("not_lost", "the customer has not won it"),
        Disposition(COUNTED, "the customer won it, on an included order"),
    ),
    statuses=("won_by_customer", "won_by_merchant", "open", "pending", "under_review", "needs_response", "withdrawn"),
    total_title="Chargebacks",
    total_column="chargeback_amount",
)

KINDS = {kind.name: kind for kind in (PAYMENT, REFUND, CHARGEBACK)}
"""By name, in the order in which outputs show them."""

ORDER_STATUSES = ("paid", *NOT_COMPLETED, "unpaid", "open", "draft", "expired")
ORDER_VERDICTS = ("eligible", "not_paid", "unknown_customer")

IS_REVENUE = f"kind in {literals(KINDS)}"
OUTGOING_KINDS = literals(kind.name for kind in KINDS.values() if kind.sign < 0)
SHOWN_AMOUNT = f"if(kind in {OUTGOING_KINDS}, -amount, amount)"
"""SQL for an entry's amount as people speak of it: a refund is positive."""

SHOWN_DISPOSITION = f"case when is_in_period then disposition else '{OUTSIDE_PERIOD}' end"
"""SQL for a ledger row's disposition as outputs show it."""

COUNTING_STATUS = lookup("kind", {name: kind.statuses[0] for name, kind in KINDS.items()})
"""SQL for the status with which an entry of its kind has moved money."""
