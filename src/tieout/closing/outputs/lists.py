"""The lists of a close that programs and spreadsheets read: customers, payouts, exceptions and the rest."""

from collections.abc import Container, Iterator
from pathlib import Path

from tieout.closing.build import Close
from tieout.closing.exceptions import ListedException
from tieout.closing.files import (
    CUSTOMERS,
    EXCEPTION_COLUMNS,
    EXCEPTIONS,
    EXCEPTIONS_IN_FULL,
    PAYOUT_COLUMNS,
    PAYOUTS,
    PRIOR_PERIODS,
    SAMPLE,
)
from tieout.currencies import DECIMALS
from tieout.engines.sql import Value, literals
from tieout.json_writer import write_json
from tieout.model.kinds import COUNTED, PAYMENT
from tieout.money import as_written
from tieout.outputs.csv import amount_cell, number_cell, text_cell, write_csv, write_rows
from tieout.reconciliation.outputs.contract import write_metrics

PRIOR_ORDER = "abs(value) desc, day, account, kind, id, is_revenue, posted_to"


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
    """Beside the table, the JSON has what may be decided on each."""
    rows = [_exception_cells(exception) for exception in close.exceptions]
    write_rows(folder / EXCEPTIONS, EXCEPTION_COLUMNS, rows)
    obstacles = {exception.key for exception in close.obstacles}
    in_full = (
        dict(zip(EXCEPTION_COLUMNS, cells, strict=True)) | _for_deciding(exception, obstacles)
        for cells, exception in zip(rows, close.exceptions, strict=True)
    )
    write_json(folder / EXCEPTIONS_IN_FULL, in_full)


def _for_deciding(exception: ListedException, obstacles: Container[str]) -> dict[str, object]:
    key, record, accepted = exception
    return {
        "title": record.kind.title,
        "value": record.value,
        "is_of_a_proof": record.kind.is_of_a_proof,
        "stops_signing": key in obstacles,
        "decisions": record.kind.decisions,
        "decided_on": record.decided_on,
        "candidates": [
            {"key": candidate.key or key, "decision": candidate.decision, "to": candidate.to, "is": candidate.words}
            for candidate in record.candidates
        ],
        "decision_key": accepted and accepted.key,
    }


def _exception_cells(exception: ListedException) -> list[Value]:
    key, record, accepted = exception
    amount = None if record.amount is None else as_written(record.amount, record.currency or "")
    facts = amount, record.currency, record.customer, record.order_id, record.at, record.what, record.action
    decided = (accepted.word, accepted.to or None, accepted.by, accepted.reason) if accepted else (None,) * 4
    return [key, record.kind.name, exception.status, *facts, *decided]


def write_prior_periods(close: Close, folder: Path) -> None:
    if not close.prior.previous:
        return
    column = close.currency.column
    cells = {name: text_cell(name) for name in ("kind", "account", "id")} | {"day": number_cell("day")}
    cells |= {"customer": text_cell("customer"), column("signed"): number_cell("signed_value")}
    cells |= {column("now"): number_cell("value_today"), column("change"): number_cell("value")}
    cells |= {"is_revenue": number_cell("is_revenue"), "at": text_cell("location"), "posted_to": text_cell("posted_to")}
    write_csv(close.engine, folder / PRIOR_PERIODS, cells, f"prior_rows order by {PRIOR_ORDER}")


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
