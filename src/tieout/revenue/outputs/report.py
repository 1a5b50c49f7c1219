"""report.html and reconciliation.xlsx: what Finance opens."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tieout.engines import Engine
from tieout.reports.html import write_page
from tieout.reports.model import PAGE_ROWS, Headline, Notice, Page, Table, Waterfall, counted
from tieout.revenue.files import EXCEPTIONS, LEDGER, LEDGER_ORDER, METRIC_HEADER, METRICS, REGIONS
from tieout.revenue.ledger import Outcome
from tieout.revenue.outputs.contract import EXCEPTION_ORDER, EXCEPTION_REASON
from tieout.revenue.outputs.views import TOTAL_NAMES, basis, bridge_by_currency, bridge_in_usd

_REGIONS = "select region, canonical_customer_count, gross_revenue_usd, net_revenue_usd from region_summary"
_SEGMENTS = "select segment, count(*), sum(gross_revenue_usd), sum(net_revenue_usd) from customer_metrics group by 1"
_CUSTOMERS = f"select {', '.join(METRIC_HEADER)} from customer_metrics"
_CUSTOMER_COLUMNS = ["Customer", "Name", "Region", "Orders", "Gross", "Refunds", "Chargebacks", "Net", "Segment"]
_EXCEPTIONS = f"select id, file || ':' || line, amount, currency, usd, {EXCEPTION_REASON} from exceptions"
_EXCEPTION_COLUMNS = ["Id", "Place", "Amount", "Currency", "USD", "Reason"]
_LEDGER_COLUMNS = {
    "source": "Table", "file": "File", "line": "Line", "id": "Id", "order_id": "Order",
    "canonical_customer_id": "Customer", "day": "Date", "amount": "Amount", "currency": "Currency",
    "usd_rate": "Rate", "rate_day": "Rate date", "usd": "USD", "disposition": "Disposition",
}  # fmt: skip


def write_report(engine: Engine, outcome: Outcome, path: Path) -> None:
    gross, refunds, chargebacks, net = outcome.totals
    customers, orders = engine.one_row("select count(*), coalesce(sum(order_count), 0) from customer_metrics")
    (exceptions,) = engine.one_row("select count(*) from exceptions")
    counts = [sum(tally.rows for tally in bridge.counted) for bridge in outcome.bridges]
    read = sum(tally.rows for bridge in outcome.bridges for tally in bridge.as_read.values())
    headlines = [
        Headline("Net revenue", net, counted(customers, "customer"), "lead"),
        Headline("Gross revenue", gross, f"{counted(counts[0], 'payment')} on {counted(orders, 'order')}"),
        Headline("Refunds", refunds, f"{counts[1]:,} deducted"),
        Headline("Chargebacks", chargebacks, f"{counts[2]:,} deducted"),
        Headline("Exceptions", exceptions, "for a person to look at", "alert" if exceptions else "plain"),
    ]
    steps = [("Refunds", -refunds), ("Chargebacks", -chargebacks)]
    regions, segments = _breakdowns(engine)
    largest = engine.rows(f"{_CUSTOMERS} order by abs(net_revenue_usd) desc, canonical_customer_id limit {PAGE_ROWS}")
    gravest = engine.rows(f"{_EXCEPTIONS} order by abs(usd) desc nulls last, {EXCEPTION_ORDER} limit {PAGE_ROWS}")
    payment_bridge, refund_bridge, chargeback_bridge = map(bridge_in_usd, outcome.bridges)
    page = Page(
        "Revenue reconciliation",
        f"In USD, {outcome.period}. All {counted(read, 'money row')} tie out to these totals.",
        headlines,
        [
            Waterfall("From gross to net", ("Gross revenue", gross), steps, ("Net revenue", net)),
            (regions, segments),
            Notice("Flags", outcome.warnings, "alert"),
            Notice("About the imported data", outcome.caveats),
            Table("Customers", _CUSTOMER_COLUMNS, largest, total_rows=customers, full_list=METRICS),
            Table("Exceptions", _EXCEPTION_COLUMNS, gravest, total_rows=exceptions, full_list=EXCEPTIONS),
            (payment_bridge, refund_bridge),
            (chargeback_bridge, Notice("Basis", basis(outcome))),
            replace(bridge_by_currency(outcome.bridges), full_list=LEDGER),
        ],
    )
    write_page(path, page)


def workbook_tables(engine: Engine, outcome: Outcome) -> Iterator[Table]:
    yield Table("Summary", ["Total", f"USD, {outcome.period}"], zip(TOTAL_NAMES, outcome.totals, strict=True))
    yield Table("Customers", _CUSTOMER_COLUMNS, engine.rows(f"{_CUSTOMERS} order by canonical_customer_id"))
    yield from _breakdowns(engine)
    yield Table("Exceptions", _EXCEPTION_COLUMNS, engine.rows(f"{_EXCEPTIONS} order by {EXCEPTION_ORDER}"))
    yield bridge_by_currency(outcome.bridges)
    query = f"select {', '.join(_LEDGER_COLUMNS)} from ledger order by {LEDGER_ORDER}"
    yield Table("Ledger", list(_LEDGER_COLUMNS.values()), engine.rows(query))
    notes = {"Basis": basis(outcome), "Import": outcome.caveats, "Flag": outcome.warnings}
    yield Table("Notes", ["Kind", "Note"], [(kind, line) for kind, lines in notes.items() for line in lines])


def _breakdowns(engine: Engine) -> tuple[Table, Table]:
    columns = ["Customers", "Gross", "Net"]
    regions = engine.rows(f"{_REGIONS} order by net_revenue_usd desc, region")
    segments = engine.rows(f"{_SEGMENTS} order by min(net_revenue_usd) desc")
    return (
        Table("Regions", ["Region", *columns], regions, bar=3, full_list=REGIONS),
        Table("Segments", ["Segment", *columns], segments, bar=3),
    )
