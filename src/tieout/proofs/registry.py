"""The proofs, in the order of the checklist."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from tieout.books.build import Books
from tieout.model.exceptions import ExceptionRecord
from tieout.model.proofs import LedgerFigure, Proof
from tieout.proofs import arrival, balance, debtors, odd_rows, payout, rates, receipts, shop, stripe_invoices, transfers
from tieout.proofs.ledger import proof as ledger

Prove = Callable[[Books], Iterable[Proof | ExceptionRecord | LedgerFigure]]
"""Holds the books against what others stated. It gives its lines of the checklist, and what a person must look at."""

PROOFS: list[Prove] = [
    balance.prove,
    payout.prove,
    arrival.prove,
    transfers.prove,
    rates.prove,
    shop.prove,
    debtors.prove,
    stripe_invoices.prove,
    receipts.prove,
    odd_rows.prove,
    ledger.prove,
]

PROOFS_OF_ROWS: list[Prove] = [payout.prove, arrival.prove, odd_rows.prove]
"""Those that run again on signed days whose rows have changed. Debts and receipts are proved from the start."""


class Findings(NamedTuple):
    proofs: list[Proof]
    exceptions: list[ExceptionRecord]
    ledger_figures: list[LedgerFigure]


def prove_all(books: Books, proofs: Iterable[Prove] = PROOFS) -> Findings:
    found = [result for prove in proofs for result in prove(books)]
    return Findings(
        [result for result in found if isinstance(result, Proof)],
        [result for result in found if isinstance(result, ExceptionRecord)],
        [result for result in found if isinstance(result, LedgerFigure)],
    )
