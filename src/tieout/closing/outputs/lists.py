"""The lists of a close that programs and spreadsheets read: customers, payouts, exceptions and the rest."""

from collections.abc import Iterator
from pathlib import Path

from tieout.cash.amounts import as_written
from tieout.closing import exceptions
from tieout.closing.build import Close
from tieout.closing.files import CUSTOMERS, EXCEPTIONS, PAYOUTS, PRIOR_PERIODS, SAMPLE
from tieout.engines.sql import Value, literals
from tieout.ledger.kinds import COUNTED, KINDS, PAYMENT
from tieout.reading.currencies import DECIMALS
from tieout.reports.csv import amount_cell, number_cell, text_cell, write_csv, write_rows
from tieout.revenue.outputs.contract import write_metrics

PAYOUT_COLUMNS = ("payout_id", "account", "day", "amount", "currency", "status", "contents", "bank_day", "bank_at")
_OF_AN_EXCEPTION = {
    "key": "key", "kind": "kind", "status": "status", "amount": "amount", "currency": "currency",
    "customer": "customer", "order_id": "order_id", "at": "location", "what": "what", "action": "action",
    "decision": "decision", "to": "cast(null as varchar)", "by": "decided_by", "reason": "reason",
}  # fmt: skip
EXCEPTION_COLUMNS = tuple(_OF_AN_EXCEPTION)
PRIOR_ORDER = "abs(value) desc, day, account, kind, id, is_left_out"


def write_customers(close: Close, folder: Path) -> None:
    write_metrics(close.ledger, folder, CUSTOMERS)


def write_payouts(close: Close, folder: Path) -> None:
    write_rows(folder / PAYOUTS, PAYOUT_COLUMNS, payout_rows(close))


def payout_rows(close: Close) -> Iterator[list[Value]]:
    for payout in close.payouts:
        sent, line = payout.sent, payout.line
        its: list[Value] = [sent.payout_id, sent.account, sent.day, as_written(sent.amount, sent.currency)]
        at_the_bank = (line.day, line.at) if line else (None, None)
        yield [*its, sent.currency, payout.status, payout.contents, *at_the_bank]


def write_exceptions(close: Close, folder: Path) -> None:
    cells = {name: text_cell(column) for name, column in _OF_AN_EXCEPTION.items()} | {"amount": _as_written("amount")}
    write_csv(close.engine, folder / EXCEPTIONS, cells, f"close_exceptions order by {exceptions.ORDER}")


def write_prior_periods(close: Close, folder: Path) -> None:
    if not close.prior.previous:
        return
    column = close.currency.column
    cells = {name: text_cell(name) for name in ("kind", "account", "id")} | {"day": number_cell("day")}
    cells |= {"customer": text_cell("customer"), column("signed"): number_cell("signed_value")}
    cells |= {column("now"): number_cell("value_today"), column("change"): number_cell("value")}
    cells |= {"is_revenue": number_cell(f"kind in {literals(KINDS)} and not is_left_out"), "at": text_cell("location")}
    write_csv(close.engine, folder / PRIOR_PERIODS, cells, f"prior_changes order by {PRIOR_ORDER}")


def write_sample(close: Close, folder: Path, size: int) -> None:
    """Each payment's chance rests on its own id alone, so the sample is the same on each run, and in any row order."""
    close.sources.runner.build("trails")
    cells = {"payment_id": text_cell("id"), "day": number_cell("day"), "amount": _as_written("amount")}
    cells |= {"currency": "currency", close.currency.column("value"): number_cell("value")}
    cells |= {"customer": text_cell("canonical_customer_id"), "order_id": text_cell("order_id")}
    cells |= {"account": text_cell("account"), "at": text_cell("(file || ':' || line)")}
    cells |= {"payout_id": text_cell("payout"), "payout_day": number_cell("payout_day")}
    cells |= {"payout_at": text_cell("payout_at"), "bank_day": number_cell("bank_day"), "bank_at": text_cell("bank_at")}
    payments = f"trails where kind = '{PAYMENT.name}' and disposition = '{COUNTED}' and is_in_period"
    drawn = f"from {payments} order by sha256(id), account, amount, day limit {size}"
    write_csv(close.engine, folder / SAMPLE, cells, f"({drawn}) order by day, account, id, amount")


def _as_written(column: str) -> str:
    """SQL for an amount in `currency`. One that has no minor unit is written whole."""
    is_whole = f"currency in {literals(code for code, decimals in DECIMALS.items() if not decimals)}"
    return f"if({is_whole}, regexp_replace({amount_cell(column)}, '[.]00$', ''), {amount_cell(column)})"
