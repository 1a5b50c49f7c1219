"""close.html and close.xlsx: what Finance opens."""

from collections.abc import Iterator
from dataclasses import astuple, replace
from pathlib import Path

from tieout.cash.payouts import STATUS_WORDS
from tieout.closing import exceptions
from tieout.closing.build import Close
from tieout.closing.files import CUSTOMERS, EXCEPTIONS, JOURNAL, PAGE, PAYOUTS, WORKBOOK
from tieout.closing.outputs.journals import journal_rows
from tieout.closing.outputs.lists import payout_rows
from tieout.closing.outputs.receivables import debtor_headlines, debtor_tables
from tieout.closing.result import figures_of
from tieout.ledger.cash_kinds import FEE
from tieout.ledger.kinds import CHARGEBACK, PAYMENT, REFUND
from tieout.reports.html import write_page
from tieout.reports.model import PAGE_ROWS, Headline, Notice, Page, Section, Table, Waterfall, counted
from tieout.reports.workbook import write_workbook
from tieout.revenue.outputs.report import customers_table, query_table


def write_close_page(close: Close, folder: Path) -> None:
    customers, all_exceptions = close.engine.one_row(
        "select (select count(*) from customer_totals), (select count(*) from close_exceptions)"
    )
    largest = customers_table(close.ledger, f"net_revenue desc, canonical_customer_id limit {PAGE_ROWS}")
    sections: list[Section] = [
        _checklist(close),
        _bridge(close),
        replace(_exceptions(close, f"limit {PAGE_ROWS}"), total_rows=all_exceptions, full_list=EXCEPTIONS),
        _accounts(close),
        replace(_payouts(close), full_list=PAYOUTS),
        _months(close),
        replace(largest, total_rows=customers, full_list=CUSTOMERS),
        *debtor_tables(close),
        replace(_journal(close), full_list=JOURNAL),
        Notice("About the journal", close.journal.notes),
        _files(close),
        Notice("About the sources", close.sources.notes),
    ]
    title = f"{close.company}: close" if close.company else "Close"
    subtitle = f"A draft for {close.period}, in {close.currency.code}. {_standing_of_proofs(close)}"
    write_page(folder / PAGE, Page(title, subtitle, _headlines(close), sections))


def write_close_workbook(close: Close, folder: Path) -> None:
    write_workbook(folder / WORKBOOK, _sheets(close))


def _sheets(close: Close) -> Iterator[Table]:
    yield _checklist(close)
    heading = f"{close.company} {close.currency.code}, {close.period}".strip()
    yield Table("Bridge", ["Step", heading], [(step.label, step.amount) for step in close.bridge])
    yield _exceptions(close)
    yield _accounts(close)
    yield _payouts(close)
    yield _months(close)
    yield customers_table(close.ledger, "canonical_customer_id")
    yield from debtor_tables(close, in_full=True)
    yield _journal(close)
    columns = {
        "Kind": "kind", "Account": "account", "Id": "id", "Date": "day", "Amount": "amount", "Currency": "currency",
        close.currency.code: "value", "Disposition": "disposition", "Customer": "canonical_customer_id",
        "Payout": "coalesce(payout_id, paid_in)", "Party": "party", "Text": "text", "File": "file", "Line": "line",
    }  # fmt: skip
    rows = "saved_movements where is_in_period order by day, account, file, line, kind"
    yield query_table(close.ledger, "Movements", columns, rows)
    yield _files(close)
    yield Table("Notes", ["Note"], [[note] for note in (*close.journal.notes, *close.sources.notes)])


def _standing_of_proofs(close: Close) -> str:
    outcomes: list[str] = [proof.outcome for proof in close.proofs]
    if not outcomes:
        return "No file shows any money in this period, so nothing is proved."
    ties, differs, unproved = map(outcomes.count, ("ties", "differs", "unproved"))
    return f"Of {counted(len(outcomes), 'proof')}: {ties} tied, {differs} differing, {unproved} unproved."


def _headlines(close: Close) -> list[Headline]:
    open_exceptions = close.open_exceptions
    return [
        Headline("Cash collected", close.ledger.net_revenue, "net revenue, with tax in it and before fees", "lead"),
        Headline("Fees", close.fees, "charged by the processors"),
        Headline("In transit", close.value_of_payouts("in_transit"), "paid out, and not yet at the bank"),
        *debtor_headlines(close),
        Headline(
            "Open exceptions", open_exceptions, "for a person to look at", "alert" if open_exceptions else "plain"
        ),
    ]


def _checklist(close: Close) -> Table:
    return Table("Checklist", ["Proof", "Of", "Outcome", "What it shows", "Next"], map(astuple, close.proofs))


def _bridge(close: Close) -> Waterfall:
    first, *steps, last = close.bridge
    return Waterfall(
        "From sales to the bank",
        (first.label, first.amount),
        [(step.label, step.amount) for step in steps],
        (last.label, last.amount),
        subtotals={step.label for step in steps if step.is_subtotal},
    )


def _exceptions(close: Close, limit: str = "") -> Table:
    columns = {
        "Amount": "amount", "Currency": "currency", "What": "what", "What to do": "action", "Customer": "customer",
        "At": "location", "Key": "key",
    }  # fmt: skip
    return query_table(close.ledger, "Exceptions", columns, f"close_exceptions order by {exceptions.ORDER} {limit}")


def _accounts(close: Close) -> Table:
    columns = ["Account", "Currency", "Opening", "Money in", "Money out", "Closing", "Balance proof"]
    note = "Each is in its own currency, on its own days. A balance that no file states is blank."
    return Table("Accounts", columns, [astuple(figures_of(account)) for account in close.accounts], note)


def _payouts(close: Close) -> Table:
    columns = ["Payout", "Account", "Day", "Amount", "Currency", "Status", "Contents", "At the bank", "Bank line"]
    rows = list(payout_rows(close))
    for row, payout in zip(rows, close.payouts, strict=True):
        row[columns.index("Status")] = STATUS_WORDS[payout.status]
    return Table("Payouts", columns, rows)


def _months(close: Close) -> Table:
    def total_of(*kinds: str) -> str:
        names = ", ".join(f"'{kind}'" for kind in kinds)
        return f"coalesce(sum(value) filter (kind in ({names}) and not is_left_out), 0)"

    columns = {
        "Month": "strftime(day, '%Y-%m')",
        "Gross": total_of(PAYMENT.name),
        "Refunds": f"-{total_of(REFUND.name)}",
        "Chargebacks": f"-{total_of(CHARGEBACK.name)}",
        "Net": total_of(PAYMENT.name, REFUND.name, CHARGEBACK.name),
        "Fees": f"-{total_of(FEE.name)}",
    }
    rows = "movement_totals where is_in_period group by 1 order by 1"
    return replace(query_table(close.ledger, "Months", columns, rows), bar=4)


def _journal(close: Close) -> Table:
    columns = ["Date", "Journal", "Account", "Description", "Debit", "Credit"]
    return Table("Journal", columns, journal_rows(close.journal))


def _files(close: Close) -> Table:
    rows: list[tuple[str, str, int | None]] = [(each.file, each.table, each.rows) for each in close.sources.readings]
    rows += [(name, f"Passed over: {why}", None) for name, why in close.sources.downloads.passed_over.items()]
    return Table("Files", ["File", "Taken for", "Rows"], rows)
