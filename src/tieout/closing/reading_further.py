"""A close that was built with exports at rest stands only if nothing in it could be for want of them."""

from collections.abc import Iterator
from contextlib import contextmanager

from tieout.closing.build import Close
from tieout.closing.doubts import DOUBTFUL_SOURCE
from tieout.closing.prior.resting import Resting
from tieout.closing.prior.waking import WakeError, digest_of_decision
from tieout.engines.sql import literal, literals
from tieout.errors import InputError


@contextmanager
def waking_on_refusal(resting: Resting) -> Iterator[None]:
    """A file or a decision is refused only by a run that has read everything."""
    try:
        yield
    except InputError:
        if resting:
            raise WakeError from None
        raise


def wake_unless_it_stands(close: Close) -> None:
    if close.prior.resting and (_changes_signed_days(close) or _doubts_a_file(close) or _has_new_idle_decision(close)):
        raise WakeError


def _changes_signed_days(close: Close) -> bool:
    """In any way, but for the recent days' invoices and bank lines."""
    banks = literals(account.name for account in close.all_accounts if account.is_bank)
    is_recent = f"day >= {literal(close.prior.resting.horizon)} and (kind = 'invoices' or account in {banks})"
    return bool(close.prior.exceptions) or any(close.engine.count_rows("prior_rows", [f"({is_recent}) is not true"]))


def _doubts_a_file(close: Close) -> bool:
    """The key of such an exception depends on all the files."""
    return any(exception.record.kind is DOUBTFUL_SOURCE for exception in close.exceptions)


def _has_new_idle_decision(close: Close) -> bool:
    assert close.prior.resting.record
    return not set(map(digest_of_decision, close.idle_decisions)) <= set(close.prior.resting.record.decisions)
