"""The balance of each account of the books."""

from collections.abc import Iterator
from pathlib import Path

from tieout.closing.build import Close
from tieout.closing.files import BALANCES
from tieout.model.roles import account_name
from tieout.money import as_written
from tieout.outputs.csv import write_rows
from tieout.outputs.model import Cell, Table

BALANCE_COLUMNS = (
    "role", "account", "opening", "debits", "credits", "closing", "currency", "own_closing", "stated", "proof",
)  # fmt: skip
_PROVED_BY = {"receivables": "Debtors", "in_transit": "Arrival"}


def write_balances(close: Close, folder: Path) -> None:
    write_rows(folder / BALANCES, BALANCE_COLUMNS, _rows(close))


def balances_table(close: Close) -> Table:
    code = close.currency.code
    figures = [f"{name}, {code}" for name in ("Opening", "Debits", "Credits", "Closing")]
    columns = ["Account", *figures, "Currency", "Own closing", "Stated", "Proof"]
    note = "Debits are positive. What is not known is blank. The last figures are in the account's own currency."
    rows = [row[1:] for row in _rows(close)]
    return Table("Balances", columns, rows, note, full_list=BALANCES, is_bridge=True, on_phone=figures[-1:])


def _rows(close: Close) -> Iterator[list[Cell]]:
    outcomes = {(account.name, account.currency): account.outcome for account in close.accounts}
    for role, holder, code, *figures, own_closing, stated in close.balances:
        name = account_name(close.journal.chart, role, holder) + role.remark
        values = [None if figure is None else close.currency.rounded(figure) for figure in figures]
        amounts = [None if amount is None else as_written(amount, code) for amount in (own_closing, stated)]
        proof = outcomes.get((holder, code)) if role.name in ("bank", "clearing") else _worst_outcome(close, role.name)
        yield [role.key, name, *values, code, *amounts, proof]


def _worst_outcome(close: Close, role: str) -> str | None:
    outcomes = {proof.outcome for proof in close.proofs if proof.name == _PROVED_BY.get(role)}
    return next((outcome for outcome in ("differs", "unproved", "ties") if outcome in outcomes), None)
