"""Trying decisions on the books. None is kept that would stop the next run, or that would do nothing."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from tieout.billing.bill_to_cash.workspace import read_workspace
from tieout.billing.drafts.given_numbers import GivenNumbers
from tieout.closing.build import Close
from tieout.closing.run import LISTS, run_close
from tieout.closing.saved_exceptions import SavedException
from tieout.deciding.decisions_file import copy_with_rows
from tieout.deciding.proposals import Proposal, new_among
from tieout.engines.duck import Duck, open_duck
from tieout.errors import InputError, Problem, shown
from tieout.model.decisions import ACCEPT, BILL_AGAIN, LINK, UNDO, Decision, Decisions
from tieout.model.period import Period
from tieout.publish import replace_file
from tieout.sources.decisions import not_undone, read_rows
from tieout.workspace import Workspace


class Trial:
    """The workspace as it would be with some more decisions."""

    def __init__(self, engine: Duck, space: Workspace, proposals: Sequence[Proposal]) -> None:
        space.inputs.note(space.decisions_path)
        rows = read_rows(engine, space.decisions_path)
        self.space, self.proposals = space, new_among(proposals, rows)
        decisions = [proposal.decision for proposal in self.proposals]
        self.standing = not_undone([*rows, *decisions])
        self._last_line = rows[-1].line if rows else 0
        if decisions:
            space.decisions_to_read = copy_with_rows(engine, space.decisions_path, decisions)

    def keep(self) -> None:
        """Make the decisions the workspace's own. Call it in a turn."""
        if self.proposals:
            self.space.inputs.digests()  # It fails if a person has saved the file meanwhile.
            replace_file(self.space.decisions_path, self.space.decisions_to_read.read_bytes())

    def close(self, period: Period, folder: Path) -> None:
        """Close a period with them, into a scratch folder."""
        self.space.output_dir = folder
        with self.blaming_the_new_rows():
            run_close(self.space, period, LISTS, approve=self.refuse_unless_applied)

    def refuse_unless_applied(self, close: Close) -> None:
        self._refuse_idle(close.sources.decisions)
        words = {proposal.decision.word for proposal in self.proposals}
        if BILL_AGAIN in words or (LINK in words and not close.billing_book):
            found = "is for the billing book, which this close does not have"
            raise InputError(Problem("decision", found, "Draft invoices first, with tieout bill.", "decision"))

    def bill(self, book: Path) -> None:
        """Hold the billing book against the invoices with them, as `bill` does. Nothing is drafted."""
        with self.blaming_the_new_rows(), open_duck() as engine:
            decisions = read_workspace(engine, self.space, book).book.decisions
        seen = {invoice.number.lower() for invoice in GivenNumbers(self.space.root, self.space.output_dir).seen}
        decisions.applied.difference_update(decisions.of(BILL_AGAIN))
        decisions.applied.update(row for row in decisions.of(BILL_AGAIN) if row.key.lower() in seen)
        self._refuse_idle(decisions)

    def _new_rows(self, decisions: Decisions) -> list[Decision]:
        return [row for row in decisions.history if row.line > self._last_line and row.word != UNDO]

    def _refuse_idle(self, decisions: Decisions) -> None:
        problems = []
        for row in self._new_rows(decisions):
            if row not in decisions.applied:
                why = decisions.why_not.get(row) or "it fits nothing in the books"
                found = f"{shown(row.word)} cannot be applied to {shown(row.key)}: {why}"
                field = "to" if row.to else "decision"
                problems.append(Problem(field, found, "Nothing was decided.", field))
        if problems:
            raise InputError(*problems)

    @contextmanager
    def blaming_the_new_rows(self) -> Iterator[None]:
        """A problem with a row that is not yet in the file is one with what was typed, and has no line."""
        try:
            yield
        except InputError as error:
            error.problems = tuple(map(self._as_typed, error.problems))
            raise

    def _as_typed(self, problem: Problem) -> Problem:
        file, _, line = problem.where.rpartition(":")
        if file != self.space.decisions_path.name or not line.isdigit() or int(line) <= self._last_line:
            return problem
        field = problem.column or ("to" if any(proposal.decision.to for proposal in self.proposals) else "decision")
        return replace(problem, where=field, column=field)


def refuse_unless_settled(proposals: Sequence[Proposal], exceptions: Sequence[SavedException]) -> None:
    """`exceptions` are those of a close that has the proposals."""
    by_key = {exception.key: exception for exception in exceptions}
    for decision, settles in proposals:
        if decision.word == ACCEPT and decision.key not in by_key:
            raise InputError(Problem("key", f"no exception has the key {shown(decision.key)}", "Check it.", "key"))
        if (exception := by_key.get(settles or "")) and exception.is_open:
            found = f"would leave {exception.heading} open"
            raise InputError(Problem("decision", found, "Nothing was decided.", "decision"))


@contextmanager
def trying(space: Workspace, proposals: Sequence[Proposal]) -> Iterator[Trial]:
    with open_duck() as engine:
        yield Trial(engine, space, proposals)
