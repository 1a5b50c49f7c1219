"""A workspace as `match` and `bill` read it: its downloads if it has any, and its own tables if it has those."""

from pathlib import Path
from typing import NamedTuple

from tieout.billing.bill_to_cash.invoiced_book import InvoicedBook, match_book
from tieout.billing.book.contract import refuse_if_missing
from tieout.billing.book.review import REVIEW
from tieout.books.all_sources import AllSources, build_revenue, read_all_sources
from tieout.books.revenue.build import Ledger
from tieout.books.sales_reading import read_sales_ledger
from tieout.books.steps import TABLES_PREFIX
from tieout.engines.duck import Duck
from tieout.manifest import sha256
from tieout.matching.customers_lines import CustomersLines
from tieout.matching.sales_ledger import SalesLedger
from tieout.model.period import Period
from tieout.reading.part import Reading
from tieout.reconciliation.run import build_unpublished
from tieout.settings import Config, OptionalPath
from tieout.sources.decisions import read_decisions
from tieout.sources.downloads import find_downloads
from tieout.workspace import Workspace

_OWN_ORDERS = f"""
select * replace ('{TABLES_PREFIX}' || file as file) from own_orders
qualify row_number() over (partition by id order by row_order) = 1
"""


class Billing(NamedTuple):
    book: InvoicedBook
    readings: list[Reading]
    flags: list[str]  # What the rules of revenue found in our own tables.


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


def read_workspace(engine: Duck, space: Workspace, book: Path) -> Billing:
    """Hold the book against a workspace, on all dates. The rules run afresh, whatever an earlier run wrote."""
    refuse_if_missing(book)
    if has_downloads(space):
        sources = read_all_sources(engine, space, Period(), space.settings.close.start, CustomersLines)
        sales, ledger = read_sales_ledger(sources), None
        if sources.table_readings:
            (folder := engine.scratch_file()).mkdir()
            ledger = build_revenue(sources, sales, folder)
        return Billing(match_book_against(sources, book, sales, ledger), sources.readings, _flags(ledger, "close"))
    space.inputs.note(space.decisions_path)
    decisions = read_decisions(engine, space.decisions_to_read)
    if not space.has_tables:
        return Billing(match_book(engine, [book], space.settings, decisions, []), [], [])
    ledger, readings = build_unpublished(space, engine, Period())
    ledger.runner.build("distinct_orders")
    engine.create_view("table_orders", "from distinct_orders")
    invoiced = match_book(engine, [book], space.settings, decisions, ledger.doubts, ledger=ledger)
    return Billing(invoiced, readings, _flags(ledger, "reconcile"))


def match_book_against(sources: AllSources, book: Path, sales: SalesLedger, ledger: Ledger | None) -> InvoicedBook:
    """Hold the book against the downloads: the one way for `match`, `bill` and `close`.

    Of the orders, only our own table's are invoices. A shop's or a processor's are sales.
    """
    engine, of_tables = sources.intake.engine, ledger if sources.table_readings else None
    if of_tables:
        engine.create_view("table_orders", _OWN_ORDERS)
    books = _with_earlier_extracts(book, [file.path for file in sources.intake.extracts if file.path])
    return match_book(engine, books, sources.space.settings, sources.decisions, sources.warnings, sales, of_tables)


def _with_earlier_extracts(book: Path, downloaded: list[Path]) -> list[Path]:
    """The other extracts, and last the book: a copy of it that has its review and history beside it, if one has."""
    digests = {path: sha256(path) for path in (book, *downloaded)}
    copies = [path for path, digest in digests.items() if digest == digests[book]]
    others = {digest: path for path, digest in digests.items() if path not in copies}
    return [*others.values(), max(copies, key=lambda path: path.with_name(REVIEW).exists())]


def _flags(ledger: Ledger | None, command: str) -> list[str]:
    return [f"{found} `tieout {command}` lists them." for found, _ in ledger.flagged] if ledger else []
