"""decisions.csv: what people decided, who did, and why. It is theirs, and tieout never writes to it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from tieout.engines.duck import Duck
from tieout.errors import InputError, Problem, Problems, shown
from tieout.reading.headers import check_header
from tieout.reading.load import load_table
from tieout.reading.local import LocalFiles
from tieout.reading.part import TableFile
from tieout.reading.schema import Column, Schema
from tieout.reading.table import InputTable
from tieout.settings import TableSettings, nearest

DECISIONS_FILE = "decisions.csv"

ACCEPT = "accept"
ALLOCATE = "allocate"
NOT_A_RECEIPT = "not a receipt"
PAIR = "pair"
WRITE_OFF = "write off"
LINK = "link"
SAME_CUSTOMER = "same customer"
TAKE_BACK = "take back"

_NEEDS_UNDER_TO = {
    ACCEPT: None,
    ALLOCATE: "the invoices' numbers, each perhaps with =amount",
    NOT_A_RECEIPT: None,
    PAIR: "the key of its bank line",
    WRITE_OFF: None,
    LINK: "the invoice's placements, or none",
    SAME_CUSTOMER: "the customer's own id or name",
    TAKE_BACK: None,
}
_SCHEMA = Schema(
    "decisions",
    (
        Column("key", "id"),
        Column("decision", "text"),
        Column("target", "text", "to", required=False),  # SQL keeps `to` and `by` for itself.
        Column("decided_by", "text", "by"),
        Column("reason", "text"),
    ),
)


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
        return [each for each in self.rows if each.word == word]


def read_decisions(engine: Duck, path: Path) -> Decisions:
    """A row with nothing decided is passed over, so that a whole list of exceptions may be copied in."""
    if not path.exists():
        return Decisions()
    problems, settings = Problems(), TableSettings()
    part = LocalFiles(engine).open_part(TableFile(DECISIONS_FILE, path), [_SCHEMA], settings)
    if lacking := [column.other_names or column.name for column in part.header.missing]:
        remedy = "Start the file with the header of exceptions.csv, or with key,decision,to,by,reason."
        raise InputError(Problem(DECISIONS_FILE, f"has no column {' or '.join(lacking)}", remedy))
    check_header(DECISIONS_FILE, part.header, settings, needs_dates=False)
    load_table(InputTable(engine, "decisions_as_read", _SCHEMA, settings, [part], problems))
    problems.raise_if_any()
    cells = ", ".join(f"coalesce({column.name}, '')" for column in _SCHEMA.columns)
    decided: dict[tuple[str, str], Decision] = {}
    for key, word, to, by, reason, line in engine.rows(f"select {cells}, line from decisions_as_read order by line"):
        decision = Decision(re.sub(r"[\s_-]+", " ", word.lower()), key, to, by, reason, line)
        if word or to:
            problems.add(_faults(decision))
            earlier = decided.setdefault((decision.word, key), decision)
            if earlier.to != to:
                found = f"{shown(key)} goes to {shown(to)} here, and to {shown(earlier.to)} on line {earlier.line}"
                problems.add([Problem(decision.at, found, "Keep the one that holds.")])
    problems.raise_if_any()
    return Decisions(list(decided.values()))


def _faults(decision: Decision) -> Iterator[Problem]:
    if decision.word not in _NEEDS_UNDER_TO:
        found = f"{shown(decision.word)} is not a decision"
        yield Problem(decision.at, found, nearest(decision.word, _NEEDS_UNDER_TO), "decision")
        return
    wanted = {"key": "what it is about", "by": "who decided", "reason": "the reason"}
    if target := _NEEDS_UNDER_TO[decision.word]:
        wanted["to"] = target
    elif decision.to:
        yield Problem(decision.at, f"{decision.word} takes nothing here", "Empty it, or correct the decision.", "to")
    for column, words in wanted.items():
        if not getattr(decision, column):
            yield Problem(decision.at, "is blank", f"Give {words}.", column)
