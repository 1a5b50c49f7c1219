"""What people decided, who did, and why."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tieout.errors import InputError, Problem

DECISIONS_FILE = "decisions.csv"

ACCEPT = "accept"
ALLOCATE = "allocate"
BILL_AGAIN = "bill again"
NOT_A_RECEIPT = "not a receipt"
PAIR = "pair"
OPENING = "opening"
POST_TO = "post to"
WRITE_OFF = "write off"
LINK = "link"
SAME_CUSTOMER = "same customer"
SUPPLIER = "supplier"
TAKE_BACK = "take back"
UNDO = "undo"

TARGETS = {
    ACCEPT: None,
    ALLOCATE: "the invoices' numbers, each perhaps with =amount",
    BILL_AGAIN: None,
    NOT_A_RECEIPT: None,
    PAIR: "the key of its bank line",
    OPENING: None,
    POST_TO: "a role, or the name or code of an account",
    WRITE_OFF: None,
    LINK: "the invoice's placements, or none",
    SAME_CUSTOMER: "the customer's own id or name",
    SUPPLIER: None,
    TAKE_BACK: None,
}
"""Each decision, and what it needs under `to`. An `undo` is no decision: it takes back the rows above it."""


def plain_word(word: str) -> str:
    """A decision as we spell it, however it was typed."""
    return " ".join(re.split(r"[\s_-]+", word.lower())).strip()


class Decision(NamedTuple):
    word: str
    key: str
    to: str
    by: str
    reason: str
    line: int = 0  # 0 until it is in the file.
    decided_at: str = ""

    @property
    def at(self) -> str:
        return f"{DECISIONS_FILE}:{self.line}"

    @property
    def substance(self) -> tuple[str, str, str]:
        """What is decided, whoever did so and why."""
        return self.word, self.key, self.to

    @property
    def in_words(self) -> str:
        """Such as "Accepted by A. Weber: Claim is open"."""
        decision = f"{self.word} {self.to}".strip()
        what = "Accepted" if self.word == ACCEPT else f'Decided "{decision}"'
        return f"{what} by {self.by}: {self.reason}"

    def undoes(self, earlier: "Decision") -> bool:
        """An `undo` may name under `to` which of a key's decisions it takes back."""
        return self.word == UNDO and self.key == earlier.key and plain_word(self.to) in ("", earlier.word)

    def refusal(self, found: str, remedy: str) -> InputError:
        return InputError(Problem(self.at, found, remedy))


@dataclass
class Decisions:
    """Whatever acts on a decision adds it to `applied`, so that the others can be reported."""

    rows: Sequence[Decision] = ()  # Those that stand.
    history: Sequence[Decision] = ()  # Every row, with each `undo` and what it took back.
    applied: set[Decision] = field(default_factory=set)
    why_not: dict[Decision, str] = field(default_factory=dict)  # Where more can be said of one that does not apply.

    def of(self, word: str) -> list[Decision]:
        return [decision for decision in self.rows if decision.word == word]
