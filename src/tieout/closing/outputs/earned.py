"""What is earned: the bridge to it from the cash collected, and the schedule of deferred revenue."""

from collections.abc import Iterator
from pathlib import Path

from tieout.books.invoicing import has_invoicing
from tieout.books.stripe_invoices import has_stripe_invoices
from tieout.closing.build import Close
from tieout.closing.files import DEFERRED, DEFERRED_FIGURES, INVOICE_EVENTS
from tieout.engines.sql import literal
from tieout.outputs.csv import number_cell, text_cell, write_csv
from tieout.outputs.model import Table, Waterfall

_TITLE = "From cash collected to earned"


def write_deferred(close: Close, folder: Path) -> None:
    if not has_invoicing(close.sources.runner):
        return
    cells = {"invoice": text_cell("number"), "customer": text_cell("customer")}
    cells |= {name: number_cell(name) for name in ("first_day", "last_day")}
    cells |= {"month": "strftime(ends, '%Y-%m')", "from": number_cell("starts"), "to": number_cell("ends")}
    cells |= {name: number_cell(f"cast({name} as decimal(18, {close.currency.decimals}))") for name in DEFERRED_FIGURES}
    cells |= {"at": text_cell("(file || ':' || line)")}
    write_csv(
        close.engine,
        folder / DEFERRED,
        cells,
        f"{_schedule(close)} order by issued, invoice, first_day, last_day, ends",
    )


def write_invoice_events(close: Close, folder: Path) -> None:
    runner = close.sources.runner
    if has_stripe_invoices(runner):
        close.engine.write_parquet("saved_invoice_events", runner.query("invoice_events"), folder / INVOICE_EVENTS)


def earned_bridge(close: Close) -> Waterfall | Table:
    """The bridge as a chart, or as a table where a step has no value to draw."""
    known = [(step.label, step.amount) for step in close.earned_bridge if step.amount is not None]
    if len(known) < len(close.earned_bridge):
        return earned_table(close)
    return Waterfall(_TITLE, known[0], known[1:-1], known[-1])


def earned_table(close: Close) -> Table:
    return Table(_TITLE, ["Step", close.currency.code], [list(step) for step in close.earned_bridge], is_bridge=True)


def deferred_tables(close: Close) -> Iterator[Table]:
    """The table of deferred revenue, if anything has days of service."""
    if not has_invoicing(close.sources.runner):
        return
    sums = ", ".join(f"sum({name})" for name in DEFERRED_FIGURES)
    query = f"select starts, ends, {sums} from {_schedule(close)} group by all order by all"
    if rows := [[starts, ends, *map(close.currency.rounded, its)] for starts, ends, *its in close.engine.rows(query)]:
        note = (
            f"In {close.currency.code}, without tax. The days after {close.days.last} are what is still to be earned."
        )
        columns = ["From", "To", *DEFERRED_FIGURES.values()]
        yield Table("Deferred revenue", columns, rows, note, full_list=DEFERRED, on_phone=["To", "Earned", "Closing"])


def _schedule(close: Close) -> str:
    is_of_use = "(opening <> 0 or invoiced <> 0 or closing <> 0)"
    return f"schedule where starts >= {literal(close.days.first)} and {is_of_use}"
