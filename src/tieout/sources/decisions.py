"""decisions.csv: what people decided, who did, and why. It is theirs, and tieout never writes to it."""

import re
from collections.abc import Iterator
from pathlib import Path

from tieout.engines.duck import Duck
from tieout.errors import InputError, Problem, Problems, shown
from tieout.model.decisions import (
    ACCEPT,
    ALLOCATE,
    BILL_AGAIN,
    DECISIONS_FILE,
    LINK,
    NOT_A_RECEIPT,
    OPENING,
    PAIR,
    POST_TO,
    SAME_CUSTOMER,
    SUPPLIER,
    TAKE_BACK,
    WRITE_OFF,
    Decision,
    Decisions,
)
from tieout.reading.header_checks import check_header
from tieout.reading.load import load_table
from tieout.reading.local import LocalFiles
from tieout.reading.part import TableFile
from tieout.reading.schema import Column, Schema
from tieout.reading.table import InputTable
from tieout.settings import TableSettings, nearest

_NEEDS_UNDER_TO = {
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


def read_decisions(engine: Duck, path: Path) -> Decisions:
    """Read the decisions. A row with none is passed over, so that a whole list of exceptions may be copied in."""
    if not path.exists():
        return Decisions()
    problems, settings = Problems(), TableSettings()
    part = LocalFiles(engine).open_part(TableFile(DECISIONS_FILE, path), [_SCHEMA], settings)
    if lacking := [column.other_names or column.name for column in part.header.missing]:
        remedy = "Start the file with the header of exceptions.csv, or with key,decision,to,by,reason."
        raise InputError(Problem(DECISIONS_FILE, f"has no column {' or '.join(lacking)}", remedy))
    check_header(part, settings, needs_dates=False)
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
