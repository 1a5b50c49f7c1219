"""report.html and reconciliation.xlsx: what Finance opens."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from tieout.books.revenue.build import Ledger
from tieout.books.revenue.exceptions.gather import LARGEST_FIRST, RevenueExceptions
from tieout.books.revenue.exceptions.kinds import FLAGS, kind_named
from tieout.books.revenue.rates import rates_of_revenue
from tieout.books.runner import ledger_order
from tieout.model.kinds import PAYMENT, SHOWN_DISPOSITION
from tieout.outputs.html import write_page
from tieout.outputs.model import Cell, Headline, Notice, Page, Section, Table, Waterfall, counted
from tieout.outputs.workbook import write_workbook
from tieout.reading.part import Reading
from tieout.reconciliation.files import EXCEPTIONS, LEDGER, METRICS, REGIONS, REPORT, WORKBOOK
from tieout.reconciliation.outputs.contract import EXCEPTION_ORDER
from tieout.reconciliation.outputs.customers import PageCustomers, all_customers
from tieout.reconciliation.outputs.dated_rows import dated_rows
from tieout.reconciliation.outputs.months import months_section
from tieout.reconciliation.outputs.page_exceptions import exception_row, exceptions_by_kind, exceptions_table
from tieout.reconciliation.outputs.queries import first_and_ends, query_table
from tieout.reconciliation.outputs.rates import rates_tables
from tieout.reconciliation.outputs.rows_behind import disposition_in_words, fetch_rows_behind, rows_by
from tieout.reconciliation.outputs.views import (
    basis,
    bridge_by_currency,
    bridge_in_value,
    headline_totals,
    left_out_words,
    row_count,
)
from tieout.settings import Settings


def write_report(
    ledger: Ledger, folder: Path, settings: Settings, readings: Sequence[Reading], run_at: datetime
) -> None:
    customers, exceptions = PageCustomers(ledger), RevenueExceptions(ledger)
    (exception_count,) = ledger.engine.one_row("select count(*) from revenue_exceptions")
    order = f"{LARGEST_FIRST}, exception_id"
    chosen = first_and_ends("revenue_exceptions", order, ["amount", "value"], exception_count)
    ledger.engine.create_table("chosen_exceptions", chosen)
    fetch_rows_behind(ledger, customers.keys_to_open(), "chosen_exceptions")

    gross, net = (PAYMENT.total_title, ledger.totals[PAYMENT]), ("Net revenue", ledger.net_revenue)
    deductions = [(kind.total_title, -value) for kind, value in ledger.totals.items() if kind.sign < 0]
    halves: list[Section] = [bridge_in_value(bridge, disposition_in_words) for bridge in ledger.bridges.values()]
    halves.append(Notice("Basis", basis(ledger)))
    sections: list[Section | tuple[Section, Section]] = [
        Waterfall("From gross to net", gross, deductions, net),
        months_section(ledger, dated_rows(ledger, settings, readings)),
        _breakdowns(ledger),
        Notice("Flags", _warnings_beside_exceptions(ledger), "alert"),
        Notice("About the imported data", ledger.caveats),
        *exceptions_by_kind(ledger, "revenue_exceptions", exception_count, lambda name: kind_named(name).title),
        _page_exceptions(ledger, exceptions, exception_count),
        customers.table(METRICS),
        *zip(halves[::2], halves[1::2], strict=False),
        *halves[len(halves) // 2 * 2 :],
        replace(bridge_by_currency(ledger, disposition_in_words), full_list=LEDGER),
        *rates_tables(rates_of_revenue(ledger, settings.fx_rates)),
    ]
    code, read = ledger.currency.code, sum(row_count(bridge.as_read.values()) for bridge in ledger.bridges.values())
    subtitle = (
        f"In {code}, {ledger.period}. These totals agree with the {counted(read, 'money row')} read, and are not "
        "proved against a bank. Left out as duplicates, orphans or anomalies: "
        f"{left_out_words(ledger.values_left_out, ledger.rows_left_out_without_rate)}."
    )
    headlines = _headlines(ledger, customers, exception_count, exceptions.flagged_row_count)
    page = Page(
        "Revenue reconciliation", subtitle, headlines, sections, ledger.company, str(ledger.period), run_at, code
    )
    write_page(folder / REPORT, page)


def _headlines(ledger: Ledger, customers: PageCustomers, exception_count: int, flagged: int) -> list[Headline]:
    headlines = [Headline("Net revenue", ledger.net_revenue, counted(customers.count, "customer"), "lead")]
    for kind, value in ledger.totals.items():
        rows, orders = row_count(ledger.bridges[kind].counted), counted(customers.order_count, "order")
        detail = f"{counted(rows, kind.noun)} on {orders}" if kind.sign > 0 else f"{rows:,} deducted"
        headlines.append(Headline(kind.total_title, value, detail))
    detail = f"from {counted(flagged, 'row')} of {EXCEPTIONS}" if flagged else ""
    return [*headlines, Headline("Exceptions", exception_count, detail, "alert" if exception_count else "plain")]


def _warnings_beside_exceptions(ledger: Ledger) -> list[str]:
    """Leave out the warnings that only count exceptions, which the page lists."""
    endings = tuple(f"See {name} in {EXCEPTIONS}." for name in FLAGS)
    return [warning for warning in ledger.warnings if not warning.endswith(endings)]


def _page_exceptions(ledger: Ledger, exceptions: RevenueExceptions, count: int) -> Table:
    by_order, rows = rows_by(ledger, "wanted_order_id"), []
    for record in exceptions.records("chosen_exceptions", "rows_behind"):
        _, subject_id, *_ = record.facts
        explain = None if record.kind.name == "doubtful_rate" else str(subject_id)
        rows.append(exception_row(ledger, record, by_order, explain))
    note = f"Largest first. {EXCEPTIONS} has a row for each thing that was found in one."
    return exceptions_table(ledger, rows, count, note if count else "", EXCEPTIONS)


def write_report_workbook(ledger: Ledger, folder: Path) -> None:
    write_workbook(folder / WORKBOOK, _sheets(ledger))


def _sheets(ledger: Ledger) -> Iterator[Table]:
    code = ledger.currency.code
    yield Table(
        "Summary",
        [ledger.company or "Total", f"{code}, {ledger.period}"],
        [*headline_totals(ledger), *_left_out(ledger)],
    )
    yield all_customers(ledger)
    yield from _breakdowns(ledger)
    yield _exceptions(ledger)
    yield bridge_by_currency(ledger)
    columns = {
        "Table": "kind", "File": "file", "Line": "line", "Id": "id", "Order": "order_id",
        "Customer": "canonical_customer_id", "Date": "day", "Amount": "shown_amount", "Currency": "currency",
        "Rate": "rate", "Rate date": "rate_day", code: "shown_value",
        "Disposition": SHOWN_DISPOSITION,
    }  # fmt: skip
    yield query_table(ledger, "Ledger", columns, f"ledger order by {ledger_order()}")
    notes = {"Basis": basis(ledger), "Import": ledger.caveats, "Flag": ledger.warnings}
    yield Table("Notes", ["Kind", "Note"], [(topic, line) for topic, lines in notes.items() for line in lines])


def _left_out(ledger: Ledger) -> Iterator[tuple[str, Cell]]:
    for table, value in ledger.values_left_out.items():
        yield f"{table.capitalize()} left out as duplicates, orphans or anomalies", value
    if ledger.rows_left_out_without_rate:
        yield "Further rows left out, which have no rate", ledger.rows_left_out_without_rate


def _exceptions(ledger: Ledger) -> Table:
    columns = {"Id": "id", "Place": "file || ':' || line", "Amount": "amount", "Currency": "currency"}
    columns |= {ledger.currency.code: "value", "Reason": "reason"}
    return query_table(ledger, "Exceptions", columns, f"flagged_rows order by {EXCEPTION_ORDER}")


def _breakdowns(ledger: Ledger) -> tuple[Table, Table]:
    columns = {
        "Region": "region",
        "Customers": "canonical_customer_count",
        "Gross": "gross_revenue",
        "Net": "net_revenue",
    }
    regions = query_table(ledger, "Regions", columns, "region_totals order by net_revenue desc, region")
    columns = {"Segment": "segment", "Customers": "count(*)", "Gross": "sum(gross_revenue)", "Net": "sum(net_revenue)"}
    segments = query_table(
        ledger, "Segments", columns, "customer_totals group by segment order by min(net_revenue) desc"
    )
    return replace(regions, bar=3, full_list=REGIONS), replace(segments, bar=3)
