"""What a proof comes to."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from tieout.money import amount_in

Outcome = Literal["ties", "differs", "unproved"]


@dataclass(frozen=True)
class Proof:
    """One line of the checklist. It ties only against a figure that someone else stated."""

    name: str
    subject: str
    outcome: Outcome
    detail: str
    action: str = ""


def disagreement(stated: Decimal, ours: Decimal, currency: str) -> str:
    """The three figures that a proof gives when it differs."""
    difference = amount_in(stated - ours, currency)
    return f"{amount_in(stated, currency)} is stated, and the rows give {amount_in(ours, currency)}: {difference} apart"
