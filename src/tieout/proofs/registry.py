"""The proofs, in the order of the checklist."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

from tieout.books.build import Books
from tieout.model.exceptions import ExceptionRecord
from tieout.model.proofs import LedgerFigure, Proof
from tieout.proofs import arrival, balance, debtors, odd_rows, payout, rates, receipts, shop, stripe_invoices, transfers
from tieout.proofs.ledger import proof as ledger

Finding = Proof | ExceptionRecord | LedgerFigure
Prove = Callable[[Books], Iterable[Finding]]
"""Holds the books against what others stated. It gives its lines of the checklist, and what a person must look at.

The exceptions for which a line does not tie follow that line.
"""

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
    found = [result for prove in proofs for result in _with_their_exceptions(prove(books))]
    return Findings(
        [result for result in found if isinstance(result, Proof)],
        [result for result in found if isinstance(result, ExceptionRecord)],
        [result for result in found if isinstance(result, LedgerFigure)],
    )


def _with_their_exceptions(findings: Iterable[Finding]) -> list[Finding]:
    found, keys = list(findings), list[str]()
    for place in reversed(range(len(found))):
        match found[place]:
            case ExceptionRecord() as record if record.kind.is_of_a_proof:
                keys.append(record.key)
            case Proof() as proof:
                found[place], keys = replace(proof, exceptions=tuple(reversed(keys))), []
    return found
