"""The words that the large files of a run are likely to repeat. They change no file's content, only its speed."""

from collections.abc import Iterable

from tieout.books.model_values import CATCH_UP, DEFERRAL, WRITE_OFFS
from tieout.books.runner import Runner
from tieout.currencies import CURRENCIES
from tieout.engines import Words
from tieout.model.cash_kinds import CASH_KINDS
from tieout.model.kinds import KINDS, ORDER_STATUSES
from tieout.model.roles import ROLES

MANY_ROWS = 100_000
"""With fewer, naming the words takes longer than it saves."""


def files_of_downloads(runner: Runner) -> list[str]:
    """By their rows, since a signed close hands some on under the names of its own copies."""
    if runner.row_count < MANY_ROWS:
        return []
    return _distinct(runner, "file", "source_entries", "source_orders", "source_invoices")


def words_of_revenue(runner: Runner, files: Iterable[str]) -> Words:
    """For the ledger and the files beside it. `statuses_as_read` must have been made."""
    if runner.row_count < MANY_ROWS:
        return {}
    statuses = _distinct(runner, "word", "statuses_as_read")
    currencies = _distinct(runner, "currency", "amounts_as_read")
    return {
        "file": set(files),
        "status": {*statuses, *ORDER_STATUSES, "unpaid"},
        "currency": {*currencies, *CURRENCIES},
    }


def words_of_movements(runner: Runner, of_revenue: Words) -> Words:
    if not of_revenue:
        return {}
    return {
        **of_revenue,
        "kind": CASH_KINDS,
        "disposition": {disposition.name for kind in KINDS.values() for disposition in kind.dispositions},
        "account": _distinct(runner, "account", "movements_as_read", "cash_by_day"),
    }


def words_of_postings(runner: Runner, of_revenue: Words) -> Words:
    """Not their kinds and files, which the rules and the signed closes add to."""
    if not of_revenue:
        return {}
    accounts = _distinct(
        runner, "account", "movement_totals", "stated", "prior_entries", "signed_pairs", "source_stripe_invoices"
    )
    return {
        "currency": of_revenue["currency"],
        "debit": ROLES,
        "credit": ROLES,
        "account": accounts,
        "journal": {*accounts, CATCH_UP, DEFERRAL, WRITE_OFFS},
        "rule": {*runner.steps, "balance_differences"},
    }


def _distinct(runner: Runner, column: str, *relations: str) -> list[str]:
    query = " union ".join(f"select distinct {column} from {relation}" for relation in relations)
    return [text for (text,) in runner.engine.rows(query) if text is not None]
