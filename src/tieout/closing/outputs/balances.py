"""The balance of each account of the books."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple
from pathlib import Path

from tieout.closing.build import Close
from tieout.closing.files import BALANCES
from tieout.closing.outputs.cash_tables import marked
from tieout.model.roles import account_name
from tieout.money import as_written
from tieout.outputs.csv import write_rows
from tieout.outputs.model import Cell, Table

BALANCE_COLUMNS = (
    "role", "account", "opening", "debits", "credits", "closing", "currency", "own_closing", "stated", "proof",
    "ledger",
)  # fmt: skip
_PROVED_BY = {"receivables": "Debtors", "stripe_receivables": "Debtors", "in_transit": "Arrival"}


def write_balances(close: Close, folder: Path) -> None:
    write_rows(folder / BALANCES, BALANCE_COLUMNS, _rows(close))


def balances_table(close: Close) -> Table:
    code = close.currency.code
    figures = [f"{name}, {code}" for name in ("Opening", "Debits", "Credits", "Closing")]
    columns = ["Account", *figures, "Currency", "Own closing", "Stated", "Proof"]
    note = "Debits are positive. What is not known is blank. The last figures are in the account's own currency."
    rows = [row[1:-1] for row in _rows(close)]
    return Table("Balances", columns, rows, note, full_list=BALANCES, is_bridge=True, on_phone=figures[-1:])


def ledger_tables(close: Close) -> Iterator[Table]:
    columns = ["Account", "Day", "Books", "To post", "To record", "Rates", "Ledger", "Difference", "Outcome", "Row"]
    note = (
        "The books, less the journals to post and the receipts to record, are what the ledger should have. Rates is "
        "the revaluation that the ledger lacks. Debtors are net of unapplied cash and of the holding account."
    )
    rows = [[*astuple(figure)[:-1], marked(figure.outcome), figure.at] for figure in close.ledger_figures]
    if rows:
        yield Table("Against the ledger", columns, rows, note, is_bridge=True, on_phone=["Difference", "Outcome"])


def _rows(close: Close) -> Iterator[list[Cell]]:
    outcomes = {(account.name, account.currency): account.outcome for account in close.accounts}
    in_ledger = {figure.account: figure for figure in close.ledger_figures if figure.day == close.days.last}
    shown = set()
    for role, holder, code, *figures, own_closing, stated in close.balances:
        name = account_name(close.journal.chart, role, holder)
        values = [None if figure is None else close.currency.rounded(figure) for figure in figures]
        amounts = [None if amount is None else as_written(amount, code) for amount in (own_closing, stated)]
        proofs = [proof.outcome for proof in close.proofs if proof.name == _PROVED_BY.get(role.name)]
        if role.name in ("bank", "clearing") and (holder, code) in outcomes:
            proofs.append(outcomes[holder, code])
        compared = in_ledger.get(name)
        proofs += [compared.outcome] if compared else []
        ledger = compared.ledger if compared and name not in shown else None  # Once, where accounts share a code.
        shown.add(name)
        yield [role.key, name + role.remark, *values, code, *amounts, _worst(proofs), ledger]


def _worst(outcomes: Sequence[str]) -> str | None:
    return next((outcome for outcome in ("differs", "unproved", "ties") if outcome in outcomes), None)
