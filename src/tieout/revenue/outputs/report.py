"""report.html and reconciliation.xlsx: what Finance opens."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tieout.ledger.build import Ledger
from tieout.ledger.kinds import OUTSIDE_PERIOD, PAYMENT
from tieout.ledger.steps import ledger_order
from tieout.reports.html import write_page
from tieout.reports.model import PAGE_ROWS, Cell, Headline, Notice, Page, Section, Table, Waterfall, counted
from tieout.reports.workbook import write_workbook
from tieout.revenue.files import EXCEPTIONS, LEDGER, METRICS, REGIONS, REPORT, WORKBOOK
from tieout.revenue.outputs.contract import EXCEPTION_ORDER
from tieout.revenue.outputs.views import (
    basis,
    bridge_by_currency,
    bridge_in_value,
    headline_totals,
    left_out_words,
    row_count,
)

_CUSTOMER_COLUMNS = {
    "Customer": "canonical_customer_id", "Name": "name", "Region": "region", "Orders": "order_count",
    "Gross": "gross_revenue", "Refunds": "refund_amount", "Chargebacks": "chargeback_amount", "Net": "net_revenue",
    "Segment": "segment",
}  # fmt: skip


def write_report(ledger: Ledger, folder: Path) -> None:
    engine = ledger.engine
    customers, orders = engine.one_row("select count(*), coalesce(sum(order_count), 0) from customer_totals")
    (exceptions,) = engine.one_row("select count(*) from exceptions")
    headlines = [Headline("Net revenue", ledger.net_revenue, counted(customers, "customer"), "lead")]
    for kind, value in ledger.totals.items():
        rows = row_count(ledger.bridges[kind].counted)
        detail = f"{counted(rows, kind.noun)} on {counted(orders, 'order')}" if kind.sign > 0 else f"{rows:,} deducted"
        headlines.append(Headline(kind.total_title, value, detail))
    headlines.append(Headline("Exceptions", exceptions, "for a person to look at", "alert" if exceptions else "plain"))

    gross, net = (PAYMENT.total_title, ledger.totals[PAYMENT]), ("Net revenue", ledger.net_revenue)
    deductions = [(kind.total_title, -value) for kind, value in ledger.totals.items() if kind.sign < 0]
    largest = customers_table(ledger, f"abs(net_revenue) desc, canonical_customer_id limit {PAGE_ROWS}")
    gravest = _exceptions(ledger, f"abs(value) desc nulls last, {EXCEPTION_ORDER} limit {PAGE_ROWS}")
    halves: list[Section] = [*map(bridge_in_value, ledger.bridges.values()), Notice("Basis", basis(ledger))]
    sections: list[Section | tuple[Section, Section]] = [
        Waterfall("From gross to net", gross, deductions, net),
        _breakdowns(ledger),
        Notice("Flags", ledger.warnings, "alert"),
        Notice("About the imported data", ledger.caveats),
        replace(largest, total_rows=customers, full_list=METRICS),
        replace(gravest, total_rows=exceptions, full_list=EXCEPTIONS),
        *zip(halves[::2], halves[1::2], strict=False),
        *halves[len(halves) // 2 * 2 :],
        replace(bridge_by_currency(ledger), full_list=LEDGER),
    ]
    read = sum(row_count(bridge.as_read.values()) for bridge in ledger.bridges.values())
    subtitle = (
        f"In {ledger.currency.code}, {ledger.period}. These totals agree with the {counted(read, 'money row')} read. "
        "Left out as duplicates, orphans or anomalies: "
        f"{left_out_words(ledger.values_left_out, ledger.rows_left_out_without_rate)}."
    )
    title = f"{ledger.company}: revenue reconciliation" if ledger.company else "Revenue reconciliation"
    write_page(folder / REPORT, Page(title, subtitle, headlines, sections))


def write_report_workbook(ledger: Ledger, folder: Path) -> None:
    write_workbook(folder / WORKBOOK, _sheets(ledger))


def _sheets(ledger: Ledger) -> Iterator[Table]:
    code = ledger.currency.code
    yield Table(
        "Summary",
        [ledger.company or "Total", f"{code}, {ledger.period}"],
        [*headline_totals(ledger), *_left_out(ledger)],
    )
    yield customers_table(ledger, "canonical_customer_id")
    yield from _breakdowns(ledger)
    yield _exceptions(ledger, EXCEPTION_ORDER)
    yield bridge_by_currency(ledger)
    columns = {
        "Table": "kind", "File": "file", "Line": "line", "Id": "id", "Order": "order_id",
        "Customer": "canonical_customer_id", "Date": "day", "Amount": "shown_amount", "Currency": "currency",
        "Rate": "rate", "Rate date": "rate_day", code: "shown_value",
        "Disposition": f"case when is_in_period then disposition else '{OUTSIDE_PERIOD}' end",
    }  # fmt: skip
    yield query_table(ledger, "Ledger", columns, f"ledger order by {ledger_order()}")
    notes = {"Basis": basis(ledger), "Import": ledger.caveats, "Flag": ledger.warnings}
    yield Table("Notes", ["Kind", "Note"], [(topic, line) for topic, lines in notes.items() for line in lines])


def _left_out(ledger: Ledger) -> Iterator[tuple[str, Cell]]:
    for table, value in ledger.values_left_out.items():
        yield f"{table.capitalize()} left out as duplicates, orphans or anomalies", value
    if ledger.rows_left_out_without_rate:
        yield "Further rows left out, which have no rate", ledger.rows_left_out_without_rate


def customers_table(ledger: Ledger, order: str) -> Table:
    return query_table(ledger, "Customers", _CUSTOMER_COLUMNS, f"customer_totals order by {order}")


def _exceptions(ledger: Ledger, order: str) -> Table:
    columns = {"Id": "id", "Place": "file || ':' || line", "Amount": "amount", "Currency": "currency"}
    columns |= {ledger.currency.code: "value", "Reason": "reason"}
    return query_table(ledger, "Exceptions", columns, f"exceptions order by {order}")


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


def query_table(ledger: Ledger, title: str, columns: dict[str, str], rows: str) -> Table:
    """`columns` gives SQL for the cells under each heading, and `rows` is the SQL after `from`."""
    return Table(title, list(columns), ledger.engine.rows(f"select {', '.join(columns.values())} from {rows}"))
