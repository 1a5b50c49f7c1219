"""close.html and close.xlsx: what Finance opens."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC
from pathlib import Path

from tieout.books.journal import CATCH_UP_NOTE
from tieout.closing.build import Close
from tieout.closing.files import CUSTOMERS, JOURNAL, PAGE, WORKBOOK
from tieout.closing.outputs import cash_tables, review_tables
from tieout.closing.outputs.balances import balances_table, ledger_tables
from tieout.closing.outputs.bank_lines import bank_line_tables
from tieout.closing.outputs.book import book_tables
from tieout.closing.outputs.earned import deferred_tables, earned_bridge, earned_table
from tieout.closing.outputs.journals import journal_rows, lines_by_file
from tieout.closing.outputs.months import months_table
from tieout.closing.outputs.receivables import debtor_headlines, debtor_tables
from tieout.closing.outputs.tax import tax_tables
from tieout.closing.signatures.signing import reasons_not_to_sign
from tieout.outputs.html import write_page
from tieout.outputs.model import Headline, Notice, Page, Section, Table
from tieout.outputs.workbook import write_workbook
from tieout.proofs.rates import rates_of_the_books
from tieout.reconciliation.outputs.customers import PageCustomers, all_customers
from tieout.reconciliation.outputs.queries import query_table
from tieout.reconciliation.outputs.rates import rates_tables
from tieout.reconciliation.outputs.rows_behind import fetch_rows_behind


def write_close_page(close: Close, folder: Path) -> None:
    customers = PageCustomers(close.ledger)
    exceptions = review_tables.exceptions_for_page(close)
    fetch_rows_behind(close.ledger, customers.keys_to_open(), "chosen_exceptions")
    sections: list[Section] = [
        _readiness(close),
        cash_tables.checklist(close),
        earned_bridge(close),
        cash_tables.bridge(close),
        *review_tables.page_exceptions(close, exceptions),
        *review_tables.decisions(close),
        *review_tables.prior_periods(close, for_page=True),
        months_table(close),
        balances_table(close),
        *tax_tables(close),
        *ledger_tables(close),
        cash_tables.accounts(close),
        cash_tables.payouts(close, cash_tables.payout_details(close)),
        *bank_line_tables(close),
        customers.table(CUSTOMERS),
        *debtor_tables(close),
        *deferred_tables(close),
        *book_tables(close),
        *_journals(close),
        Notice("About the journal", close.journal.notes),
        *rates_tables(rates_of_the_books(close)),
        _files(close),
        Notice("About the sources", close.notes),
    ]
    page = Page(
        title="Signed close" if close.signature else "Draft close",
        subtitle=f"For {close.period}, in {close.currency.code}. {_standing(close)}.",
        headlines=_headlines(close),
        sections=sections,
        company=close.company,
        period=str(close.period),
        run_at=close.run_at,
        currency=close.currency.code,
        standing=_standing(close),
    )
    write_page(folder / PAGE, page)


def write_close_workbook(close: Close, folder: Path) -> None:
    write_workbook(folder / WORKBOOK, _sheets(close))


def _sheets(close: Close) -> Iterator[Table]:
    yield cash_tables.checklist(close)
    heading = f"{close.company} {close.currency.code}, {close.period}".strip()
    yield Table("Bridge", ["Step", heading], [(step.label, step.amount) for step in close.bridge])
    yield replace(earned_table(close), title="Earned")
    yield review_tables.all_exceptions(close)
    yield from review_tables.decisions(close)
    yield from review_tables.prior_periods(close, for_page=False)
    yield balances_table(close)
    yield from tax_tables(close)
    yield from ledger_tables(close)
    yield cash_tables.accounts(close)
    yield cash_tables.payouts(close)
    yield from bank_line_tables(close, in_full=True)
    if isinstance(months := months_table(close), Table):
        yield replace(months, title="Months")
    yield all_customers(close.ledger)
    yield from debtor_tables(close, in_full=True)
    yield from deferred_tables(close)
    yield from book_tables(close)
    yield from _journals(close)
    columns = {
        "Kind": "kind", "Account": "account", "Id": "id", "Date": "day", "Amount": "amount", "Currency": "currency",
        close.currency.code: "value", "Disposition": "disposition", "Customer": "canonical_customer_id",
        "Payout": "coalesce(payout_id, paid_in)", "Party": "party", "Text": "text", "File": "file", "Line": "line",
    }  # fmt: skip
    rows = "saved_movements where is_in_period order by day, account, file, line, kind"
    yield query_table(close.ledger, "Movements", columns, rows)
    yield _files(close)
    yield Table("Notes", ["Note"], [[note] for note in (f"{_standing(close)}.", *close.journal.notes, *close.notes)])


def _readiness(close: Close) -> Notice:
    if reasons := reasons_not_to_sign(close):
        return Notice("Before it can be signed", [*reasons, "To decide them, run: tieout review"], "alert")
    ready = "No exception stands in the way. To sign, run: tieout review"
    return Notice("Ready to sign", [] if close.signature else [ready])


def _standing(close: Close) -> str:
    if not close.signature:
        return "Not signed"
    return f"Signed by {close.signature.signed_by} on {close.signature.signed_at.astimezone(UTC):%Y-%m-%d at %H:%M} UTC"


def _headlines(close: Close) -> list[Headline]:
    still_open, decided = len(close.open_exceptions), len(close.exceptions) - len(close.open_exceptions)
    headlines = [
        Headline("Cash collected", close.ledger.net_revenue, "less refunds, with tax in it and before fees", "lead")
    ]
    if close.prior.net_revenue:
        headlines.append(Headline("Prior periods", close.prior.net_revenue, "the change in their cash collected"))
    detail = f"and {decided:,} decided" if decided else "for a person to look at"
    return [
        *headlines,
        Headline("Earned", close.earned, "sales less refunds and chargebacks, in the books"),
        Headline("Fees", close.fees, "charged by the processors"),
        Headline("In transit", close.value_of_payouts("in_transit"), "paid out, and not yet at the bank"),
        *debtor_headlines(close),
        _proofs(close),
        Headline("Open exceptions", still_open, detail, "alert" if still_open else "plain"),
    ]


def _proofs(close: Close) -> Headline:
    if not close.proofs:
        return Headline("Proofs that tie", "None", "no file proves anything for this period", "alert")
    outcomes = Counter(proof.outcome for proof in close.proofs)
    value = f"{outcomes['ties']:,} of {len(close.proofs):,}"
    detail = f"{outcomes['differs']:,} differing, {outcomes['unproved']:,} unproved"
    is_waiting = any(proof.exceptions and not proof.acceptance for proof in close.proofs)
    return Headline("Proofs that tie", value, detail, "alert" if is_waiting else "plain")


def _journals(close: Close) -> Iterator[Table]:
    columns = ["Date", "Journal", "Account", "Description", "Debit", "Credit"]
    for name, lines in lines_by_file(close.journal).items():
        title, note = ("Journal", "") if name == JOURNAL else ("Catch-up journal", CATCH_UP_NOTE)
        rows = journal_rows(close.journal, lines)
        yield Table(title, columns, rows, note, full_list=name, is_bridge=True, on_phone=["Account", "Debit", "Credit"])


def _files(close: Close) -> Table:
    rows: list[tuple[str, str, int | None]] = [
        (reading.file, reading.table, reading.rows) for reading in close.sources.readings
    ]
    rows += [(name, f"Passed over: {why}", None) for name, why in close.sources.downloads.passed_over.items()]
    return Table("Files", ["File", "Taken for", "Rows"], rows)
