"""The lists of a close that programs and spreadsheets read: customers, payouts and exceptions."""

from collections.abc import Iterator
from pathlib import Path

from tieout.cash.amounts import as_written
from tieout.closing import exceptions
from tieout.closing.build import Close
from tieout.closing.files import CUSTOMERS, EXCEPTIONS, PAYOUTS
from tieout.engines.sql import Value
from tieout.reports.csv import amount_cell, number_cell, text_cell, write_csv, write_rows
from tieout.revenue.outputs.contract import write_metrics

PAYOUT_COLUMNS = ("payout_id", "account", "day", "amount", "currency", "status", "contents", "bank_day", "bank_at")
DECISION_COLUMNS = ("decision", "to", "by", "reason")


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
    cells = {name: text_cell(name) for name in ("key", "kind", "status")} | {"amount": amount_cell("amount")}
    cells |= {name: text_cell(name) for name in ("currency", "customer", "order_id")} | {"at": text_cell("location")}
    cells |= {name: text_cell(name) for name in ("what", "action")}
    cells |= dict.fromkeys(DECISION_COLUMNS, number_cell("null"))
    write_csv(close.engine, folder / EXCEPTIONS, cells, f"close_exceptions order by {exceptions.ORDER}")
