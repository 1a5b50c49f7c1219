"""`decide`: one decision, from a program or a terminal."""

from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from tieout.audit.saved_close import SavedClose, drafts_in
from tieout.billing.drafts.last_run import last_run
from tieout.closing.saved_exceptions import SavedException, read_exceptions
from tieout.closing.signatures.chain import signed_closes
from tieout.deciding.proposals import Proposal, propose, propose_for
from tieout.deciding.trial import Trial, refuse_unless_settled, trying
from tieout.engines.duck import open_duck
from tieout.errors import InputError, Problem, disk_errors, shown
from tieout.model.decisions import ACCEPT, BILL_AGAIN, LINK, UNDO, plain_word
from tieout.model.keys import digest_in
from tieout.publish import refuse_if_closed
from tieout.scratch import scratch_folder
from tieout.settings import OptionalPath
from tieout.sources.decisions import not_undone, read_rows
from tieout.turns import taking_turn
from tieout.workspace import Workspace


@dataclass(frozen=True)
class DecideResult:
    key: str  # As the row has it: the invoice or the party, for a decision that names one.
    decision: str
    to: str
    is_new: bool  # False: the file had it already, and nothing was added.
    file: Path


def decide(
    key: str, decision: str, workspace: OptionalPath = None, *, to: str | None = None, by: str, reason: str
) -> DecideResult:
    """Add a decision to `workspace`/decisions.csv, or with "undo" take one back. The next close shows its effect.

    `key` is that of an exception in a draft under out/, or the invoice, name or words that such a decision is about.
    Raises InputError, and adds nothing, if no draft has the key or the decision does not apply.
    """
    space = Workspace.at(workspace)
    with disk_errors():
        if not space.root.is_dir():
            raise InputError(Problem(str(space.root), "no such folder", "Name the workspace that was closed."))
        refuse_if_closed(space.root)
    with taking_turn(space.root), disk_errors():
        proposal, draft = _proposal(space, key.strip(), plain_word(decision), to or "", by, reason)
        with trying(space, [proposal]) as trial:
            if trial.proposals:
                _try(trial, proposal, draft)
            elif proposal.decision.word == UNDO:
                raise InputError(Problem("key", f"no decision on {shown(key)} stands", "There is nothing to undo."))
            trial.keep()
    row = proposal.decision
    return DecideResult(row.key, row.word, row.to, bool(trial.proposals), space.decisions_path)


def _proposal(space: Workspace, key: str, word: str, to: str, by: str, reason: str) -> tuple[Proposal, Path | None]:
    """Also gives the draft that it is to be tried on, which is the latest that has its key, or the month in hand."""
    as_typed, drafts = propose(word, key, to, by, reason), drafts_in(space.root)
    draft, exception = _find_exception(drafts, key)
    if word == UNDO:
        return propose(word, _key_to_undo(space, key, exception), to, by, reason), None
    if exception and exception.key == key:
        return propose_for(exception, word, to, by, reason), draft
    is_of_an_exception = not exception and digest_in(key) and not key.startswith("bank_line-")
    if (word == ACCEPT or is_of_an_exception) and not _stands(space, as_typed):
        remedy = "Run tieout close, and take the key from its exceptions.csv."
        raise InputError(Problem(str(space.output_dir), f"no draft here has the key {shown(key)}", remedy))
    next_days = [close.next_day for close in signed_closes(space.root)[-1:]]
    in_hand = (folder for folder in drafts if SavedClose(folder).period.first in next_days)
    return as_typed, draft or next(chain(in_hand, drafts), None)


def _find_exception(drafts: list[Path], key: str) -> tuple[Path | None, SavedException | None]:
    """The exception that has the key, or else one that suggests a decision on it."""
    suggesting: tuple[Path | None, SavedException | None] = None, None
    for draft in drafts:
        try:
            exceptions = read_exceptions(draft)
        except InputError:
            if draft == drafts[0]:
                raise
            continue  # An earlier release's draft of a month that is long done.
        for exception in exceptions:
            if exception.key == key:
                return draft, exception
            if not suggesting[0] and any(candidate.key == key for candidate in exception.candidates):
                suggesting = draft, exception
    return suggesting


def _key_to_undo(space: Workspace, key: str, exception: SavedException | None) -> str:
    """An exception's key also undoes what was decided on its invoice or its party."""
    with open_duck() as engine:
        decided = {row.key for row in not_undone(read_rows(engine, space.decisions_path))}
    keys = [key, *(exception.decided_on.values() if exception and exception.key == key else ())]
    return next((candidate for candidate in keys if candidate in decided), key)


def _stands(space: Workspace, proposal: Proposal) -> bool:
    """A decision may have settled its exception, which is then in no draft. To repeat it is no error."""
    with trying(space, [proposal]) as trial:
        return not trial.proposals


def _try(trial: Trial, proposal: Proposal, draft: Path | None) -> None:
    word, space = proposal.decision.word, trial.space
    if word in (ACCEPT, UNDO):  # They need no books: the one changes no figure, and the other restores what was.
        return
    if word in (LINK, BILL_AGAIN) and not proposal.settles and (billed := last_run(space.output_dir)):
        trial.bill(Path(billed.book))
    elif draft:
        with scratch_folder() as scratch:
            trial.close(SavedClose(draft).period, scratch)
            refuse_unless_settled([proposal], read_exceptions(scratch))
    else:
        raise InputError(
            Problem(
                str(space.output_dir),
                "has no draft to decide on",
                "Run tieout close first, or for a link, tieout bill.",
            )
        )
