"""The signed closes' books, as the relations of `books.signed`. A close with no postings gives what it knew."""

from decimal import Decimal

import msgspec

from tieout.books.build import MOVEMENTS, POSTINGS, Entries
from tieout.books.model_values import IS_COMPARED
from tieout.books.signed import BROUGHT_FORWARD, MOVEMENTS_WITHOUT_BOOKS, SIGNED_BALANCES, SIGNED_PAIRS
from tieout.closing.files import BALANCES, CLOSES, SUMMARY
from tieout.closing.prior.kept_rows import with_kept_paths
from tieout.closing.prior.predecessors import Predecessors
from tieout.closing.prior.signed_invoices import aged_debtors
from tieout.closing.signatures.chain import SignedClose
from tieout.engines.duck import Duck, parquet
from tieout.engines.sql import casts, literal, literals, sql_file
from tieout.model.proofs import LedgerFigure

_OPENING_DEBTS = {
    "rule": "'opening_debts'", "kind": "'opening'", "debit": "'receivables'", "credit": "'opening'", "id": "number",
    "item": "number", "amount": "open_amount", "currency": "currency", "file": "file", "line": "line",
    "dated": "issued",
}  # fmt: skip


class SignedAccount(msgspec.Struct):
    account: str
    currency: str
    closing: Decimal | None


class _SignedSummary(msgspec.Struct):
    accounts: list[SignedAccount]
    ledger: list[LedgerFigure] = []


def signed_accounts(close: SignedClose) -> list[SignedAccount]:
    return _summary(close).accounts


def signed_ledger_figures(before: Predecessors) -> list[LedgerFigure]:
    return [figure for close in before.with_books for figure in _summary(close).ledger]


def _summary(close: SignedClose) -> _SignedSummary:
    return msgspec.json.decode(close.unedited(SUMMARY).read_bytes(), type=_SignedSummary)


def open_signed_pairs(engine: Duck, before: Predecessors) -> None:
    """Make `signed_pairs`."""
    if before.with_books:
        files = parquet(*(close.unedited(POSTINGS) for close in before.with_books))
        is_needed = f"{IS_COMPARED} or kind in ('write_offs', 'balance_differences', 'pair_differences')"
        is_needed += " or rule = 'opened_by_ledger' or kind = 'withheld_tax'"
        columns, rows = {name: name for name in SIGNED_PAIRS}, f"{files} where {is_needed}"
    else:
        columns, rows = _OPENING_DEBTS, f"({aged_debtors(before)})"
    cells = ", ".join(f"cast({columns.get(name, 'null')} as {type_}) as {name}" for name, type_ in SIGNED_PAIRS.items())
    engine.create_table("signed_pairs", f"select {cells} from {rows}")


def bring_forward(previous: SignedClose, entries: Entries) -> None:
    """Make `signed_balances` and `brought_forward`, and after a close with no postings `movements_without_books`."""
    runner, engine = entries.sources.runner, entries.ledger.engine
    known = [
        (held.account, held.currency, held.closing) for held in signed_accounts(previous) if held.closing is not None
    ]
    engine.load_rows("signed_balances", SIGNED_BALANCES, known)
    if previous.has_books:
        values = runner.values | {"pairs": parquet(previous.unedited(POSTINGS))}
        values["postings"] = f"({runner.steps['postings'].query(values)})"
        values["processors"] = literals(account.name for account in entries.all_accounts if not account.is_bank)
        values["signed_file"] = literal(f"{CLOSES}/{previous.name}/{BALANCES}")
        engine.create_table("brought_forward", sql_file(__package__, "sql/carried/brought_forward", **values))
        return
    banks = {account.name for account in entries.all_accounts if account.is_bank}
    file = f"{CLOSES}/{previous.name}/{SUMMARY}"
    rows = [
        ("bank" if name in banks else "clearing", name, None, currency, file, closing, None, None)
        for name, currency, closing in known
        if closing
    ]
    rows += engine.rows("select debit, null, item, currency, file, amount, null, line from signed_pairs")
    engine.load_rows("brought_forward", BROUGHT_FORWARD, rows)
    days = f"{literal(previous.signature.chain_starts_on)} and {literal(previous.signature.last_day)}"
    movements = f"{with_kept_paths(MOVEMENTS, previous)} where day between {days}"
    engine.create_view("movements_without_books", f"select {casts(MOVEMENTS_WITHOUT_BOOKS)} from {movements}")
