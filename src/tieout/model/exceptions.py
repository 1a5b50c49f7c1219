"""The one form of all that a person should look at, and the key by which a decision names it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from tieout.model.decisions import ACCEPT
from tieout.model.keys import digest_of
from tieout.model.period import Period


@dataclass(frozen=True)
class ExceptionKind:
    """Declared beside the code that raises it."""

    name: str  # It starts each key, so it never changes.
    title: str
    decisions: tuple[str, ...] = (ACCEPT,)  # Those that can settle it.
    is_of_a_proof: bool = False  # A proof differs or is unproved because of it, so no materiality lets it pass.
    lasts: bool = False  # It would come back in each period, so a signed acceptance of it stands.


class Candidate(NamedTuple):
    """A decision that is likely to be the right one, as a row of decisions.csv would have it."""

    decision: str
    to: str
    words: str  # What that is, for a person who chooses.
    key: str | None = None  # Where the decision is on something else than the exception, such as an invoice.


@dataclass(frozen=True, kw_only=True)
class ExceptionRecord:
    kind: ExceptionKind
    facts: Sequence[object]  # What it is about. No wording, file name or line belongs here.
    what: str
    action: str
    amount: Decimal | None = None
    currency: str | None = None
    value: Decimal | None = None  # In the company's currency. None for want of a rate.
    at: str | None = None
    customer: str | None = None
    customer_name: str | None = None
    order_id: str | None = None
    candidates: Sequence[Candidate] = ()
    # For a decision that names something else, such as an invoice: its key, or "" where only a candidate has one.
    decided_on: Mapping[str, str] = field(default_factory=dict)

    @property
    def key(self) -> str:
        """It survives a new download, and changes with the amount or with a period among the facts."""
        periods = [fact.name for fact in self.facts if isinstance(fact, Period)]
        return "-".join([self.kind.name, *periods, digest_of(map(str, self.facts), self.amount, self.currency)])
