"""What a signer reviews in a close: its exceptions, the decisions on them, and what changed in signed periods."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from tieout.closing.build import Close
from tieout.closing.exceptions import ListedException
from tieout.closing.files import EXCEPTIONS, PRIOR_PERIODS
from tieout.closing.outputs.lists import PRIOR_ORDER
from tieout.engines.sql import lookup
from tieout.model.cash_kinds import CASH_KINDS
from tieout.model.decisions import DECISIONS_FILE
from tieout.money import figure
from tieout.outputs.model import PAGE_ROWS, Cell, Status, Table
from tieout.reconciliation.outputs.page_exceptions import (
    TOO_MANY_TO_READ,
    exception_row,
    exceptions_by_kind,
    exceptions_table,
)
from tieout.reconciliation.outputs.queries import first_and_ends, query_table
from tieout.reconciliation.outputs.rows_behind import rows_by

_NOTE = "The open ones come first, and of those the largest. To decide them, run: tieout review"

_OTHER_CHANGES = {
    "invoices": "Invoices", "deposits": "Deposits", "decided": "Decisions",
    "opening_debts": "Opening debts",
    "balance_differences": "Difference from the signed balance",
}  # fmt: skip


def exceptions_for_page(close: Close) -> list[ListedException]:
    """Those that a page may hold. It also makes `chosen_exceptions`, with their orders."""
    chosen = list(close.exceptions[:PAGE_ROWS])
    close.engine.load_rows("chosen_exceptions", {"order_id": "varchar"}, ([record.order_id] for _, record, _ in chosen))
    return chosen


def page_exceptions(close: Close, chosen: Sequence[ListedException]) -> Iterator[Table]:
    """The rows behind the chosen ones must have been fetched."""
    ledger, rows = close.ledger, []
    by_order = rows_by(ledger, "wanted_order_id") if chosen else {}
    for key, record, accepted in chosen:
        if accepted:
            record = replace(record, action=f"Nothing more. {accepted.in_words}")
        row = exception_row(ledger, record, by_order, record.order_id or key, [("Key", key)])
        row.append(Status("decided", "plain") if accepted else Status("open", "doubtful"))
        row.headlines = [] if accepted else ["Open exceptions"]
        rows.append(row)
    still_open = [(record.kind.title, record.value) for _, record, _ in close.open_exceptions]
    if len(still_open) >= TOO_MANY_TO_READ:
        close.engine.load_rows("open_exceptions", {"kind": "varchar", "value": "decimal(38, 4)"}, still_open)
        yield from exceptions_by_kind(ledger, "open_exceptions", len(still_open), str, "Open exceptions by kind")
    table = exceptions_table(ledger, rows, len(close.exceptions), _NOTE if still_open else "", EXCEPTIONS)
    yield replace(table, columns=[*table.columns, "Status"], has_ends=False)


def all_exceptions(close: Close) -> Table:
    columns = ["Exception", "Status", "Customer", "Order", "Amount", "Currency", "What happened", "What to do"]
    rows = []
    for exception in close.exceptions:
        key, record, accepted = exception
        about = record.kind.title, exception.status, record.customer, record.order_id, record.amount, record.currency
        decided = (accepted.word, accepted.by, accepted.reason) if accepted else (None,) * 3
        rows.append([*about, record.what, record.action, record.at, key, *decided])
    return Table("Exceptions", [*columns, "File and line", "Key", "Decision", "By", "Reason"], rows)


def decisions(close: Close) -> Iterator[Table]:
    """Those that this close acted on, after those that apply to nothing. Earlier closes have their own."""
    given = close.sources.decisions
    standings = [(decision, Status("applies to nothing", "doubtful")) for decision in close.idle_decisions]
    standings += [(decision, Status("applied", "plain")) for decision in given.rows if decision in given.applied]
    rows: list[list[Cell]] = [
        [decision.word.capitalize(), decision.key, decision.to, decision.by, decision.reason, standing, decision.at]
        for decision, standing in standings
    ]
    if rows:
        columns = ["Decision", "On", "To", "By", "Reason", "Standing", "File and line"]
        yield Table("Decisions", columns, rows, full_list=DECISIONS_FILE, on_phone=["By", "Standing"])


def prior_periods(close: Close, *, for_page: bool) -> Iterator[Table]:
    if not close.prior.previous:
        return
    (count,) = close.engine.count_rows("prior_rows", ["true"])
    code, rows = close.currency.code, "prior_rows"
    titles = {name: kind.title for name, kind in CASH_KINDS.items()} | _OTHER_CHANGES
    columns = {
        "Row": "id", "Kind": lookup("kind", titles, "kind"), "Posted to": "posted_to",
        "Account": "account", "Date": "day", "Customer": "customer", "As signed": "signed_value", "Now": "value_today",
        "Change": "value", "Change in cash collected": "if(is_revenue, value, 0)", "File and line": "location",
    }  # fmt: skip
    if for_page:
        figures = ["signed_value", "value_today", "value", columns["Change in cash collected"]]
        rows = f"({first_and_ends(rows, PRIOR_ORDER, figures, count)})"
    table = query_table(close.ledger, "Prior periods", columns, f"{rows} order by {PRIOR_ORDER}")
    note = (
        f"Transactions up to {close.prior.previous.name} whose figures in today's files differ from those signed, "
        f"in {code}. They change the cash collected by {figure(close.prior.net_revenue)}, and are posted here."
    )
    yield replace(table, note=note, total_rows=count, full_list=PRIOR_PERIODS, has_ends=True, on_phone=["Change"])
