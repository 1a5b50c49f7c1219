"""What a signer reviews in a close: its exceptions, the decisions on them, and what changed in signed periods."""

from collections.abc import Iterator
from dataclasses import replace

from tieout.closing import exceptions
from tieout.closing.build import Close
from tieout.closing.files import EXCEPTIONS, PRIOR_PERIODS
from tieout.closing.outputs.lists import PRIOR_ORDER
from tieout.engines.sql import literals, lookup
from tieout.ledger.cash_kinds import CASH_KINDS
from tieout.ledger.kinds import KINDS
from tieout.money import figure
from tieout.reports.model import Cell, Status, Table
from tieout.revenue.matters import words
from tieout.revenue.outputs.page_exceptions import Entry, exception_row, exceptions_by_kind, exceptions_table
from tieout.revenue.outputs.queries import first_and_ends, query_table
from tieout.revenue.outputs.rows_behind import rows_by
from tieout.sources.decisions import DECISIONS_FILE

_NAMES = {
    "line_without_payout": "Bank line with no payout",
    "unknown_kind": "Row of an unknown kind",
    "net_differs": "Row does not add up",
    "payout_differs": "Payout does not add up",
    "doubtful_source": "Doubt about a file",
}
"""Where a kind's own name, read as words, would not do."""

_NOTE = (
    "One entry for each matter: the open ones first, and of those the largest. To decide one, fill in its row of "
    f"{EXCEPTIONS} and add it to {DECISIONS_FILE}."
)
_CHOSEN = f"""
select kind, customer, name, order_id, amount, currency, value, what, action, location,
    key, decision, decided_by, reason
from chosen_exceptions
left join (select canonical_customer_id as customer, name from customer_totals) using (customer)
order by {exceptions.ORDER}
"""


def name_of(kind: str) -> str:
    return _NAMES.get(kind) or words.name_of(kind)


def choose_exceptions(close: Close) -> None:
    """Make `chosen_exceptions` of those that a page may hold."""
    (count,) = close.engine.count_rows("close_exceptions", ["true"])
    chosen = first_and_ends("close_exceptions", exceptions.ORDER, ["amount", "value"], count)
    close.engine.create_table("chosen_exceptions", chosen)


def page_exceptions(close: Close) -> Iterator[Table]:
    """The rows behind the chosen ones must have been fetched."""
    ledger, rows = close.ledger, []
    count, still_open = close.engine.count_rows("close_exceptions", ["true", "status = 'open'"])
    by_order = rows_by(ledger, "wanted_order_id")
    for kind, *cells, key, decision, decided_by, reason in close.engine.rows(_CHOSEN):
        entry = Entry._make([name_of(kind), *cells, key])
        entry = entry._replace(explain=entry.order_id or key)
        if decision:
            entry = entry._replace(action=f"Nothing more. {decided_by} decided to {decision} it: {reason}")
        row = exception_row(ledger, entry, by_order, [("Key", key)])
        row.append(Status("decided", "plain") if decision else Status("open", "doubtful"))
        rows.append(row)
    open_rows = "close_exceptions where status = 'open'"
    yield from exceptions_by_kind(ledger, open_rows, still_open, name_of, "Open exceptions by kind")
    table = exceptions_table(ledger, rows, count, _NOTE if still_open else "", EXCEPTIONS)
    yield replace(table, columns=[*table.columns, "Status"])


def all_exceptions(close: Close) -> Table:
    kinds = {kind: name_of(kind) for (kind,) in close.engine.rows("select distinct kind from close_exceptions")}
    columns = {
        "Exception": lookup("kind", kinds), "Status": "status", "Customer": "customer", "Order": "order_id",
        "Amount": "amount", "Currency": "currency", "What happened": "what", "What to do": "action",
        "File and line": "location", "Key": "key", "Decision": "decision", "By": "decided_by", "Reason": "reason",
    }  # fmt: skip
    return query_table(close.ledger, "Exceptions", columns, f"close_exceptions order by {exceptions.ORDER}")


def decisions(close: Close) -> Iterator[Table]:
    """Those that this close acted on, after those that apply to nothing. Earlier closes have their own."""
    given = close.sources.decisions
    standings = [(each, Status("applies to nothing", "doubtful")) for each in close.idle_decisions]
    standings += [(each, Status("applied", "plain")) for each in given.rows if each in given.applied]
    rows: list[list[Cell]] = [
        [each.word.capitalize(), each.key, each.to, each.by, each.reason, standing, each.at]
        for each, standing in standings
    ]
    if rows:
        columns = ["Decision", "On", "To", "By", "Reason", "Standing", "File and line"]
        yield Table("Decisions", columns, rows, full_list=DECISIONS_FILE, on_phone=["By", "Standing"])


def prior_periods(close: Close, *, for_page: bool) -> Iterator[Table]:
    if not close.prior.previous:
        return
    (count,) = close.engine.count_rows("prior_changes", ["true"])
    code, rows = close.currency.code, "prior_changes"
    is_revenue = f"kind in {literals(KINDS)} and not is_left_out"
    columns = {
        "Row": "id", "Kind": lookup("kind", {name: kind.title for name, kind in CASH_KINDS.items()}, "kind"),
        "Account": "account", "Date": "day", "Customer": "customer", "As signed": "signed_value", "Now": "value_today",
        "Change": "value", "Change in revenue": f"if({is_revenue}, value, 0)", "File and line": "location",
    }  # fmt: skip
    if for_page:
        figures = ["signed_value", "value_today", "value", columns["Change in revenue"]]
        rows = f"({first_and_ends(rows, PRIOR_ORDER, figures, count)})"
    table = query_table(close.ledger, "Prior periods", columns, f"{rows} order by {PRIOR_ORDER}")
    note = (
        f"Rows up to {close.prior.previous.name} to which today's files give another figure than was signed, "
        f"in {code}. They change revenue by {figure(close.prior.net_revenue)}, which is reported here only."
    )
    yield replace(table, note=note, total_rows=count, full_list=PRIOR_PERIODS, has_ends=True, on_phone=["Change"])
