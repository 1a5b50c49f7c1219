"""Where rows of signed days have changed, their proofs run again. Otherwise what was signed stands."""

from collections.abc import Iterator
from dataclasses import replace

from tieout.books.build import Books
from tieout.books.payouts import judge_payouts
from tieout.books.runner import Runner
from tieout.closing.prior.predecessors import Predecessors
from tieout.model.exceptions import ExceptionKind, ExceptionRecord
from tieout.model.period import Period
from tieout.money import amount_in
from tieout.proofs.registry import PROOFS_OF_ROWS, prove_all

BALANCE_CHANGED = ExceptionKind("signed_balance_differs", "Signed balance no longer holds", is_of_a_proof=True)


def prove_again(comparison: Runner, books: Books, before: Predecessors) -> Iterator[ExceptionRecord]:
    yield from _balances(comparison, before)
    yield from _rows(comparison, books, before)


def _balances(comparison: Runner, before: Predecessors) -> Iterator[ExceptionRecord]:
    last = before.last
    for account, currency, apart, at in comparison.engine.rows(comparison.query("changed_balances")):
        size = f"{amount_in(abs(apart), currency)} {'more' if apart > 0 else 'less'}"
        yield ExceptionRecord(
            kind=BALANCE_CHANGED,
            facts=(account, currency, last.signature.period),
            what=f"The signed balance of {account} no longer holds. At the end of {last.name}, the files state {size} "
            "than the signed balance with the changes under prior periods. The difference is in suspense.",
            action="Check those changes and the stated balance. Remove a file that is wrong, or download it again. If "
            "a paid invoice was voided, bring back the statement that has its receipt.",
            amount=apart,
            currency=currency,
            at=at,
        )


def _rows(comparison: Runner, books: Books, before: Predecessors) -> Iterator[ExceptionRecord]:
    """The exceptions that the changed rows raise on their own days."""
    changed = list(books.engine.rows(comparison.query("changed_places")))
    if not changed:
        return
    places, sources = {location for _, location in changed}, books.sources
    period = Period(max(min(day for day, _ in changed), before.days.first), before.days.last)
    payouts = judge_payouts(replace(sources, period=period), books.all_accounts)
    settled = [payout for payout in payouts if payout.status == "arrived"]  # This period has the others.
    exceptions = prove_all(replace(books, period=period, payouts=settled), PROOFS_OF_ROWS).exceptions
    yield from (exception for exception in exceptions if exception.at in places)
