"""A workspace as `match` and `bill` read it: its downloads if it has any, and its own tables if it has those."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tieout.cash.all_sources import AllSources, build_revenue, read_all_sources
from tieout.engines.duck import Duck
from tieout.ledger.build import Ledger
from tieout.ledger.period import Period
from tieout.reading.part import Reading
from tieout.receivables.bill_to_cash.invoiced_book import InvoicedBook, match_book
from tieout.receivables.customers_lines import CustomersLines
from tieout.receivables.sales_ledger import SalesLedger
from tieout.receivables.sales_reading import read_sales_ledger
from tieout.revenue.run import build_unpublished
from tieout.revenue.workspace import Workspace
from tieout.settings import Config, OptionalPath
from tieout.sources.all_revenue import TABLES_PREFIX
from tieout.sources.decisions import DECISIONS_FILE, read_decisions
from tieout.sources.downloads import find_downloads

_OWN_ORDERS = f"""
select * replace ('{TABLES_PREFIX}' || file as file) from own_orders
qualify row_number() over (partition by id order by row_order) = 1
"""


class Read(NamedTuple):
    book: InvoicedBook
    readings: list[Reading]
    warnings: list[str]  # Of the files.


def open_workspace(
    root: OptionalPath, input_dir: OptionalPath, output_dir: OptionalPath, config: Config, book: Path
) -> Workspace:
    space = Workspace(root, input_dir, output_dir, config, needs_tables=False)
    if input_dir:
        space.require_tables()
    space.check_output_dir()
    space.refuse_output_among_downloads()
    space.inputs.note(book)
    return space


def has_downloads(space: Workspace) -> bool:
    return bool(find_downloads(space.sources_dir, space.settings.sources).files)


def read_workspace(engine: Duck, space: Workspace, book: Path) -> Read:
    """All dates are read. The rules run afresh, whatever an earlier run wrote."""
    if has_downloads(space):
        sources = read_all_sources(engine, space, Period(), CustomersLines)
        sales, ledger = read_sales_ledger(sources), None
        if sources.table_readings:
            (folder := engine.scratch_file()).mkdir()
            ledger = build_revenue(sources, folder)
        invoiced = match_book_against(sources, [book], sales, ledger)
        return Read(invoiced, sources.readings, [*sources.warnings, *_flags(ledger, "close")])
    space.inputs.note(space.root / DECISIONS_FILE)
    decisions = read_decisions(engine, space.root / DECISIONS_FILE)
    if not space.has_tables:
        return Read(match_book(engine, [book], space.settings, decisions), [], [])
    ledger, readings = build_unpublished(space, engine, Period())
    ledger.runner.build("distinct_orders")
    engine.create_view("table_orders", "from distinct_orders")
    invoiced = match_book(engine, [book], space.settings, decisions, ledger=ledger)
    return Read(invoiced, readings, _flags(ledger, "reconcile"))


def match_book_against(
    sources: AllSources, books: Sequence[Path], sales: SalesLedger, ledger: Ledger | None
) -> InvoicedBook:
    """Of the orders, only our own table's are invoices: a shop's or a processor's are sales."""
    engine, of_tables = sources.intake.engine, ledger if sources.table_readings else None
    if of_tables:
        engine.create_view("table_orders", _OWN_ORDERS)
    return match_book(engine, books, sources.space.settings, sources.decisions, sales, of_tables)


def _flags(ledger: Ledger | None, command: str) -> list[str]:
    """The rules' warnings cite a file that another command writes."""
    cited = r"See (\w+ in )?exceptions\.csv\.$"
    return [re.sub(cited, f"`tieout {command}` lists them.", each) for each in (ledger.warnings if ledger else ())]
