"""The words that the large files of a run are likely to repeat. They change no file's content, only its speed."""

from collections.abc import Iterable

from tieout.books.model_values import CATCH_UP, DEFERRAL
from tieout.books.runner import Runner
from tieout.currencies import CURRENCIES
from tieout.engines import Words
from tieout.model.kinds import KINDS, ORDER_STATUSES
from tieout.model.roles import ROLES

MANY_ROWS = 100_000
"""With fewer, naming the words takes longer than it saves."""


def words_of_revenue(runner: Runner, files: Iterable[str]) -> Words:
    """For the ledger and the files beside it. `statuses_as_read` must have been made."""
    if runner.row_count < MANY_ROWS:
        return {}
    statuses = _texts(runner, "select word from statuses_as_read")
    currencies = _texts(runner, "select distinct currency from amounts_as_read")
    return {
        "file": set(files),
        "status": {*statuses, *ORDER_STATUSES, "unpaid"},
        "currency": {*currencies, *CURRENCIES},
    }


def words_of_the_books(runner: Runner, of_revenue: Words, accounts: Iterable[str]) -> Words:
    """For the movements and the postings. `accounts` are those that have no balance."""
    if not of_revenue:
        return {}
    accounts = {*accounts, *_texts(runner, "select distinct account from cash_by_day")}
    return {
        **of_revenue,
        "disposition": {disposition.name for kind in KINDS.values() for disposition in kind.dispositions},
        "debit": ROLES,
        "credit": ROLES,
        "account": accounts,
        "journal": {*accounts, CATCH_UP, DEFERRAL, "writeoff"},
        "rule": {*runner.steps},
    }


def _texts(runner: Runner, query: str) -> list[str]:
    return [text for (text,) in runner.engine.rows(query) if text is not None]
