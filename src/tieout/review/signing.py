"""Signing what a page showed, and nothing else."""

from pathlib import Path

from tieout.closing.build import Close
from tieout.closing.result import CloseResult
from tieout.closing.run import chosen_outputs, run_close
from tieout.closing.signatures.signing import check_can_sign
from tieout.closing.start import days_to_close
from tieout.errors import InputError, Problem
from tieout.model.period import Period
from tieout.review.file_state import FileState
from tieout.turns import taking_turn
from tieout.workspace import Workspace

_MOST_NAMED = 5


def problems_with_signing(root: Path, period: Period) -> list[Problem]:
    """What stands in the way apart from exceptions, such as an earlier month that is not signed."""
    space = Workspace.at(root)
    try:
        check_can_sign(space, days_to_close(space, period), "anyone")
    except InputError as error:
        return list(error.problems)
    return []


def sign_as_shown(root: Path, period: Period, shown: FileState, name: str, package: str | None) -> CloseResult:
    """`shown` is the state of the files from which the page was made."""

    def refuse_if_changed(_: Close | None = None) -> None:
        if changes := FileState.of(root, rehash=True).changes_since(shown):
            more = f" and {len(changes) - _MOST_NAMED:,} more" if changes[_MOST_NAMED:] else ""
            found = f"Since the page that you signed was shown, {', '.join(changes[:_MOST_NAMED])}{more} changed"
            raise InputError(Problem("", found, "Nothing was signed. This is the month as it is now: look again."))

    with taking_turn(root):
        refuse_if_changed()
        space = Workspace.at(root, root / "out" / period.name)
        return run_close(space, period, chosen_outputs(package), sign=name, approve=refuse_if_changed)
