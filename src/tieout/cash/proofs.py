"""What a proof comes to, and what it gives a person to look at."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from tieout.cash.amounts import amount_in
from tieout.ledger.period import Period

Outcome = Literal["ties", "differs", "unproved"]


@dataclass(frozen=True)
class Proof:
    """One line of the checklist. It ties only against a figure that someone else stated."""

    name: str
    subject: str
    outcome: Outcome
    detail: str
    action: str = ""


@dataclass(frozen=True)
class Finding:
    """An exception that is not the ledger's own."""

    kind: str
    identity: Sequence[object]  # With its kind and amount, this makes its key. No file name or line belongs in it.
    what: str
    action: str
    amount: Decimal | None = None
    currency: str | None = None
    at: str | None = None
    customer: str | None = None
    order_id: str | None = None
    is_proof: bool = False  # A proof differs or is unproved because of it, so no materiality lets it pass.

    @property
    def period(self) -> Period | None:
        """The one that its identity has, if it is to be decided anew in each."""
        return next((part for part in self.identity if isinstance(part, Period)), None)


def disagreement(stated: Decimal, ours: Decimal, currency: str) -> str:
    """The three figures that a proof gives when it differs."""
    difference = amount_in(stated - ours, currency)
    return f"{amount_in(stated, currency)} is stated, and the rows give {amount_in(ours, currency)}: {difference} apart"
