"""What a proof comes to."""

from dataclasses import dataclass
from datetime import date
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
    exceptions: tuple[str, ...] = ()  # The keys of those for which it does not tie.
    acceptance: str = ""  # Who decided them and why, once all are decided.


@dataclass(frozen=True)
class LedgerFigure:
    """One account of a trial balance beside ours: ours - to_post - to_record + rates + difference is the ledger's."""

    account: str  # Our name or code for it. Where several of ours are one there, that of the first.
    day: date
    ours: Decimal | None
    to_post: Decimal  # In journals that the ledger lacks.
    to_record: Decimal  # In receipts that it lacks.
    rates: Decimal  # What is only that it has not revalued.
    ledger: Decimal
    difference: Decimal | None  # None where ours is not known.
    at: str

    @property
    def outcome(self) -> Outcome:
        return "unproved" if self.difference is None else "differs" if self.difference else "ties"


def disagreement(stated: Decimal, ours: Decimal, currency: str) -> str:
    """The three figures that a proof gives when it differs."""
    difference = amount_in(stated - ours, currency)
    return (
        f"{amount_in(stated, currency)} is stated, and the transactions give {amount_in(ours, currency)}: "
        f"a difference of {difference}"
    )
