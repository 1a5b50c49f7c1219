"""Reading decisions.csv: what people decided, who did, and why."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from tieout.engines.duck import Duck
from tieout.errors import InputError, Problem, Problems, shown
from tieout.model.decisions import DECISIONS_FILE, TARGETS, UNDO, Decision, Decisions, plain_word
from tieout.outputs.csv import restored
from tieout.reading.header_checks import check_header
from tieout.reading.load import load_table
from tieout.reading.local import LocalFiles
from tieout.reading.part import Part, TableFile
from tieout.reading.schema import Column, Schema
from tieout.reading.table import InputTable
from tieout.settings import TableSettings, nearest

_SCHEMA = Schema(
    "decisions",
    (
        Column("key", "id"),
        Column("decision", "text"),
        Column("target", "text", "to", required=False),  # SQL keeps `to` and `by` for itself.
        Column("decided_by", "text", "by"),
        Column("reason", "text"),
        Column("decided_at", "text", required=False),
    ),
)


def read_decisions(engine: Duck, path: Path) -> Decisions:
    """Read the decisions that stand, or refuse with all that is wrong with them."""
    history, problems = read_rows(engine, path), Problems()
    decided: dict[tuple[str, str], Decision] = {}
    for decision in (row for row in history if row.word == UNDO):
        problems.add(faults_of(decision))
    for decision in not_undone(history):
        problems.add(faults_of(decision))
        earlier = decided.setdefault((decision.word, decision.key), decision)
        if earlier.to != decision.to:
            found = f"goes to {shown(decision.to)} here, and to {shown(earlier.to)} on line {earlier.line}"
            problems.add([Problem(decision.at, f"{shown(decision.key)} {found}", "Keep the one that holds.")])
    problems.raise_if_any()
    return Decisions(list(decided.values()), history)


def read_rows(engine: Duck, path: Path, name: str = DECISIONS_FILE) -> list[Decision]:
    """Read each row as it is. One with no decision is passed over, so that a list of exceptions may be copied in."""
    if not path.exists():
        return []
    problems, part = Problems(), open_decisions(engine, path, name)
    load_table(InputTable(engine, "decisions_as_read", _SCHEMA, TableSettings(), [part], problems))
    problems.raise_if_any()
    cells = ", ".join(f"coalesce({restored(column.name)}, '')" for column in _SCHEMA.columns)
    rows = engine.rows(f"select {cells}, line from decisions_as_read order by line")
    return [
        Decision(plain_word(word), key, to, by, reason, line, decided_at)
        for key, word, to, by, reason, decided_at, line in rows
        if word or to
    ]


def open_decisions(engine: Duck, path: Path, name: str = DECISIONS_FILE) -> Part:
    """Find the file's form and its columns."""
    part = LocalFiles(engine).open_part(TableFile(name, path), [_SCHEMA], TableSettings())
    if lacking := [column.other_names or column.name for column in part.header.missing]:
        remedy = "Start the file with the header of exceptions.csv, or with key,decision,to,by,reason."
        raise InputError(Problem(name, f"has no column {' or '.join(lacking)}", remedy))
    check_header(part, TableSettings(), needs_dates=False)
    return part


def not_undone(rows: Iterable[Decision]) -> list[Decision]:
    """The decisions that no later row takes back, in their order."""
    by_key: dict[str, list[Decision]] = {}
    for row in rows:
        earlier = by_key.get(row.key, [])
        by_key[row.key] = [one for one in earlier if not row.undoes(one)] if row.word == UNDO else [*earlier, row]
    return sorted((row for its_rows in by_key.values() for row in its_rows), key=lambda row: row.line)


def faults_of(decision: Decision) -> Iterator[Problem]:
    """What is wrong with a row in itself."""
    wanted = {"key": "what it is about", "by": "who decided", "reason": "the reason"}
    if decision.word != UNDO:
        if decision.word not in TARGETS:
            found = f"{shown(decision.word)} is not a decision"
            yield Problem(decision.at, found, nearest(decision.word, [*TARGETS, UNDO]), "decision")
            return
        if target := TARGETS[decision.word]:
            wanted["to"] = target
        elif decision.to:
            remedy = "Empty it, or correct the decision."
            yield Problem(decision.at, f"{decision.word} takes nothing here", remedy, "to")
    for column, words in wanted.items():
        if not getattr(decision, column):
            yield Problem(decision.at, "is blank", f"Give {words}.", column)
