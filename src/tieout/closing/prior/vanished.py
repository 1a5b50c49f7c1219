"""Signed rows that no file has any more. They stay as signed, and are exceptions where a file should have them."""

from collections.abc import Iterator

from tieout.books.build import Books
from tieout.books.runner import Runner
from tieout.engines import Engine
from tieout.model.decisions import ACCEPT, TAKE_BACK
from tieout.model.exceptions import ExceptionKind, ExceptionRecord
from tieout.model.keys import digest_sql
from tieout.model.period import Span
from tieout.outputs.model import counted

VANISHED_ROW = ExceptionKind("signed_row_vanished", "Signed transaction missing", (TAKE_BACK, ACCEPT))

INVOICES_ACCOUNT = "invoices"
"""What stands for an account in the key of an invoice that has vanished."""


def vanished_key(account: str, row_id: str, amount: str) -> str:
    """SQL for the key of a vanished row's exception, from SQL for its facts."""
    return f"'{VANISHED_ROW.name}-' || {digest_sql(account, row_id, amount=amount)}"


def vanished_rows(comparison: Runner, books: Books) -> Iterator[ExceptionRecord]:
    engine, decisions = books.engine, books.sources.decisions
    query = "select key from lost_rows union select key from taken_back union select key from lacking_invoices"
    keys = {key for (key,) in engine.rows(f"from ({query}) semi join keys_taken_back using (key)")}
    decisions.applied.update(decision for decision in decisions.of(TAKE_BACK) if decision.key in keys)
    shown = [(account.name, *span) for account in books.all_accounts for span in account.shown_days]
    engine.load_rows("shown_days", {"account": "varchar", "first_day": "date", "last_day": "date"}, shown)
    owed = {debt.invoice.number for debt in books.debtors.debts} if books.debtors else set()
    for account, row_id, currency, amount, value, day, customer, at in engine.rows(
        comparison.query("rows_vanished_from_their_days")
    ):
        if account == INVOICES_ACCOUNT and row_id not in owed:
            continue  # An export of the open invoices is ordinary.
        yield ExceptionRecord(
            kind=VANISHED_ROW,
            facts=(account, row_id),
            what=f"{row_id} of {account}, dated {day}, is in a signed close, and is missing from the files that now "
            "cover that day. It stays as it was signed.",
            action="Download that day again. If the transaction never happened, take it back: this close reverses it.",
            amount=amount,
            currency=currency,
            value=value,
            at=at,
            customer=customer,
        )


def notes_on_what_is_put_away(engine: Engine) -> Iterator[str]:
    query = "select account, count(distinct key), min(day), max(day) from vanished_rows group by account"
    for account, rows, first, last in sorted(engine.rows(query)):
        gone = f"{counted(rows, 'signed transaction')} of {account} ({Span(first, last)})"
        yield f"The files no longer have {gone}. What was signed stays as it was."
