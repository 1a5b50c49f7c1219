"""Decisions that someone proposes, and what can be said against them before any books are built."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import NamedTuple

from tieout.closing.saved_exceptions import SavedException
from tieout.errors import InputError, Problem, shown
from tieout.model.decisions import DECISIONS_FILE, UNDO, Decision, plain_word
from tieout.model.keys import digest_in
from tieout.outputs.text import printable
from tieout.sources.decisions import faults_of, not_undone

LONGEST_TEXT = 1000


class Proposal(NamedTuple):
    decision: Decision
    settles: str | None = None  # The key of the exception that it is meant to settle.


def propose(word: str, key: str, to: str, by: str, reason: str, settles: str | None = None) -> Proposal:
    """Make a row of what was typed, with the time. A problem with it has the field at fault as its `column`."""
    key, to, by, reason = (printable(" ".join(text.split())) for text in (key, to, by, reason))
    decision = Decision(plain_word(word), key, to, by, reason, decided_at=f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}")
    if problems := [*faults_of(decision), *_too_long(decision)]:
        raise InputError(*(replace(problem, where=problem.column) for problem in problems))
    return Proposal(decision, settles)


def propose_to_undo(decision: Decision, standing: Sequence[Decision], by: str, reason: str) -> Proposal:
    """Its key stays as the file has it. Its word is named only if that key has others, since `to` may be lacking."""
    has_others = any(row.word != decision.word for row in standing if row.key == decision.key)
    row = propose(UNDO, decision.key, decision.word if has_others else "", by, reason).decision
    return Proposal(row._replace(key=decision.key))


def propose_for(exception: SavedException, word: str, to: str, by: str, reason: str) -> Proposal:
    """Propose one of the decisions that an exception offers. It may name an invoice or a party, and not the key."""
    proposal = propose(word, exception.key_for(plain_word(word), to.strip()), to, by, reason, exception.key)
    if proposal.decision.word not in exception.decisions:
        found = f"{shown(word)} does not apply to this exception ({exception.name})"
        raise InputError(Problem("decision", found, f"Choose among: {', '.join(exception.decisions)}.", "decision"))
    return proposal


def new_among(proposals: Sequence[Proposal], rows: Sequence[Decision]) -> list[Proposal]:
    """Leave out what the file's `rows` have already, so that nothing is doubled. Refuse what contradicts them."""
    standing: dict[str, list[Decision]] = {}
    for row in not_undone(rows):
        standing.setdefault(row.key, []).append(row)
    new = []
    for proposal in proposals:
        decision = proposal.decision
        earlier = standing.setdefault(decision.key, [])
        if decision.word == UNDO:
            is_new = any(map(decision.undoes, earlier))
            earlier[:] = [row for row in earlier if not decision.undoes(row)]
        else:
            is_new = not any(row.substance == decision.substance for row in earlier)
            if is_new:
                _refuse_a_second(decision, earlier)
                earlier.append(decision)
        new += [proposal] * is_new
    return new


def _refuse_a_second(decision: Decision, earlier: Sequence[Decision]) -> None:
    """An exception takes one decision. An invoice or a name takes one of each word."""
    for row in earlier:
        if row.word == decision.word or digest_in(row.key):
            found = f"{shown(row.key)} is decided already. {row.in_words}"
            raise InputError(Problem(row.at if row.line else DECISIONS_FILE, found, "Undo that first."))


def _too_long(decision: Decision) -> Iterator[Problem]:
    for field in "key", "to", "by", "reason":
        if len(getattr(decision, field)) > LONGEST_TEXT:
            yield Problem(field, "is too long", f"Keep it to {LONGEST_TEXT:,} characters.", field)
