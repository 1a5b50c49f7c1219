"""A close that was built with exports at rest is kept only if nothing in it could be for want of them."""

from collections.abc import Iterator
from contextlib import contextmanager

from tieout.closing.build import Close
from tieout.closing.doubts import DOUBTFUL_SOURCE
from tieout.closing.prior.resting import Resting, digest_of_decision
from tieout.closing.prior.waking import WakeError
from tieout.engines.sql import literal, literals
from tieout.errors import TieoutError


@contextmanager
def waking_on_failure(resting: Resting) -> Iterator[None]:
    """Only a run that has read everything may refuse a file or a decision, or fail a check."""
    try:
        yield
    except TieoutError:
        if resting:
            raise WakeError("The close cannot be made from the recent exports") from None
        raise


def wake_for_what_was_found(close: Close) -> None:
    if not (record := close.prior.resting.record):
        return
    if close.prior.exceptions or _has_changes_beyond_recent_invoices_and_bank_lines(close):
        raise WakeError("Something has changed in the signed days")
    # The key of such an exception depends on all the files.
    if any(exception.record.kind is DOUBTFUL_SOURCE for exception in close.exceptions):
        raise WakeError("A file may be incomplete")
    if not set(map(digest_of_decision, close.idle_decisions)) <= set(record.decisions):
        raise WakeError("A new decision fits nothing recent")


def _has_changes_beyond_recent_invoices_and_bank_lines(close: Close) -> bool:
    banks = literals(account.name for account in close.all_accounts if account.is_bank)
    is_recent = f"day >= {literal(close.prior.resting.horizon)} and (kind = 'invoices' or account in {banks})"
    return any(close.engine.count_rows("prior_rows", [f"({is_recent}) is not true"]))
