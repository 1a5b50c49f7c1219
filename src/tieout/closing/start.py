"""The day on which the books open. Earlier rows only make opening balances and open items."""

from datetime import date

from tieout.closing.signatures.chain import signed_closes
from tieout.errors import InputError, Problem
from tieout.model.period import Period
from tieout.workspace import Workspace

_SETTING = "tieout.toml, [close] start"


def days_to_close(space: Workspace, asked: Period) -> Period:
    """Cut off those before a start that the settings give."""
    start = space.settings.close.start
    if start and asked.last_or_max < start:
        raise InputError(Problem(_SETTING, f"the books open on {start}, after {asked.name}", "Close a later period."))
    return Period(max(start, asked.first_or_min), asked.last) if start else asked


def start_of_the_books(space: Workspace, period: Period) -> date | None:
    """The settings' start, or the first day that is signed or in the period. None stands for that of the files."""
    start, signed = space.settings.close.start, signed_closes(space.root)
    if start and signed and start > signed[0].signature.first_day:
        found = f"is {start}, and {signed[0].name} is signed"
        raise InputError(Problem(_SETTING, found, "Take it out: the books open with the first signed close."))
    if start or not period.first:
        return start
    return min([period.first, *(close.signature.first_day for close in signed)])
