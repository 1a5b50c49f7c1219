"""A close's exceptions as exceptions.json has them, with all that may be decided on each."""

from decimal import Decimal
from pathlib import Path

import msgspec

from tieout.closing.exceptions import heading_of, largest_first
from tieout.closing.files import EXCEPTIONS_IN_FULL
from tieout.errors import InputError, Problem


class SavedCandidate(msgspec.Struct, frozen=True, rename={"words": "is"}):
    key: str
    decision: str
    to: str
    words: str


class SavedException(msgspec.Struct, frozen=True):
    key: str
    kind: str
    status: str
    amount: Decimal | None
    currency: str | None
    customer: str | None
    order_id: str | None
    at: str | None
    what: str
    action: str
    decision: str | None
    to: str | None
    by: str | None
    reason: str | None
    # A close that has only exceptions.csv lacks the rest.
    title: str = ""
    value: Decimal | None = None
    is_of_a_proof: bool = False
    stops_signing: bool = False
    decisions: tuple[str, ...] = ()
    decided_on: dict[str, str] = {}
    candidates: tuple[SavedCandidate, ...] = ()
    decision_key: str | None = None

    @property
    def is_open(self) -> bool:
        return self.status == "open"

    @property
    def name(self) -> str:
        return self.title or self.kind.replace("_", " ").capitalize()

    @property
    def heading(self) -> str:
        return heading_of(self.name, self.amount, self.currency)

    def rank(self) -> tuple[object, ...]:
        return not self.is_open, largest_first(self.amount, self.value), self.kind, self.key

    @property
    def open_choices(self) -> list[str]:
        """The decisions that it takes whatever its candidates are."""
        return [word for word in self.decisions if self.decided_on.get(word, self.key)]

    def key_for(self, word: str, to: str) -> str:
        """The key of a decision on it: its own, or the receipt, the invoice or the party that such a decision names."""
        suggested = (candidate.key for candidate in self.candidates if (candidate.decision, candidate.to) == (word, to))
        return next(suggested, None) or self.decided_on.get(word) or self.key


def read_exceptions(folder: Path) -> list[SavedException]:
    path = folder / EXCEPTIONS_IN_FULL
    try:
        return msgspec.json.decode(path.read_bytes(), type=list[SavedException])
    except (FileNotFoundError, msgspec.DecodeError):
        raise InputError(Problem(str(path), "is missing or cannot be read", "Run tieout close again.")) from None
