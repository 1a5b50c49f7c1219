"""Match the book to the cash: the rules run afresh on the workspace's tables, and each placement gets a verdict."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path

from tieout.book.contract import Book, read_book
from tieout.engines.duck import open_duck
from tieout.errors import Problems
from tieout.ledger.build import Ledger
from tieout.ledger.period import Period
from tieout.publish import publishing
from tieout.receivables.conversion import Converter, Money
from tieout.receivables.outputs import MatchResult, summarise, write_outputs
from tieout.receivables.verdicts import Activity, Invoice, Match, judge
from tieout.revenue.run import build_unpublished
from tieout.revenue.workspace import Workspace
from tieout.settings import BookSettings, OptionalPath

log = logging.getLogger(__name__)


def match(
    workspace: OptionalPath = None,
    *,
    book: str | Path,
    input_dir: OptionalPath = None,
    output_dir: OptionalPath = None,
    config: OptionalPath = None,
) -> MatchResult:
    """Match each placement of `book`, a book_extract.json, to its invoices and cash, in `workspace`/out."""
    space = Workspace(workspace, input_dir, output_dir, config)
    space.check_output_dir()
    space.inputs.note(Path(book))
    extract = read_book(Path(book))
    with open_duck() as engine, publishing(space.output_dir, "match") as run:
        ledger, readings = build_unpublished(space, engine, Period())
        engine.load_rows("book", {"placement_id": "varchar"}, ([row.placement_id] for row in extract.placements))
        engine.create_table("invoices", _query(ledger, "invoices"))
        matches = list(_matches(ledger, extract, space.settings.book))
        (unlinked,) = engine.one_row("select count(*) from distinct_orders anti join invoices on id = order_id")
        result = summarise(matches, unlinked, ledger.warnings, space.output_dir)
        write_outputs(run.stage, matches, result, {row.placement_id: row.client_name for row in extract.placements})
        details = space.input_details() | {"files": readings, "warnings": result.warnings}
        run.commit(settings=space.settings, details=details, inputs=space.inputs.digests())
    for warning in result.warnings:
        log.warning("%s", warning)
    return result


def _matches(ledger: Ledger, book: Book, settings: BookSettings) -> Iterator[Match]:
    engine = ledger.engine
    activities: dict[str, Activity] = defaultdict(Activity)
    query = "select placement, amount, currency, customer_id, file || ':' || line from invoices where is_invoice"
    for placement, *invoice in engine.rows(f"{query} order by file, line"):
        activities[placement].invoices.append(Invoice(*invoice))
    for placement, heading, *money in engine.rows(_query(ledger, "cash")):
        activities[placement].cash[heading].append(Money(*money))
    rows = {row.placement_id: row for row in book.placements}
    aliases: dict[str | None, str] = dict(engine.rows("select alias_id, canonical_customer_id from aliases"))
    converter, problems = Converter(ledger), Problems()
    for placement in sorted(rows.keys() | activities.keys()):
        row = rows.get(placement)
        account = aliases.get(row.client_id, row.client_id) if row else None
        with problems.collecting():
            yield judge(placement, row, account, activities.get(placement) or Activity(), settings, converter)
    problems.raise_if_any()


def _query(ledger: Ledger, name: str) -> str:
    query = files("tieout.receivables").joinpath(f"{name}.sql").read_text(encoding="utf-8")
    ledger.runner.build_inputs(query)
    return query
