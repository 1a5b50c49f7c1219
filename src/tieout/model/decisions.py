"""What people decided, who did, and why."""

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


class Decision(NamedTuple):
    word: str
    key: str
    to: str
    by: str
    reason: str
    line: int

    @property
    def at(self) -> str:
        return f"{DECISIONS_FILE}:{self.line}"

    def refusal(self, found: str, remedy: str) -> InputError:
        return InputError(Problem(self.at, found, remedy))


@dataclass
class Decisions:
    """Whatever acts on a decision adds it to `applied`, so that the others can be reported."""

    rows: Sequence[Decision] = ()
    applied: set[Decision] = field(default_factory=set)
    why_not: dict[Decision, str] = field(default_factory=dict)  # Where more can be said of one that does not apply.

    def of(self, word: str) -> list[Decision]:
        return [decision for decision in self.rows if decision.word == word]
