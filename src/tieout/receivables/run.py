"""Match the book to the cash: the rules run afresh on the workspace's tables, and each placement gets a verdict."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from importlib.resources import files
from pathlib import Path

from tieout.book.contract import Book, read_book
from tieout.engines import Engine
from tieout.engines.duck import open_duck
from tieout.errors import InputError, Problem, Problems, shown
from tieout.money import EXACT, to_cents
from tieout.publish import publishing
from tieout.receivables.outputs import MatchResult, summarise, write_outputs
from tieout.receivables.verdicts import Activity, Invoice, Match, Sum, judge
from tieout.revenue.period import Period
from tieout.revenue.run import rehearse
from tieout.revenue.workspace import Workspace
from tieout.settings import OptionalPath, Settings
from tieout.sources.rates import Rates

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
    space.note_input(Path(book))
    extract = read_book(Path(book))
    with open_duck() as engine, publishing(space.output_dir, "match") as run:
        tables, outcome = rehearse(space, engine, Period())
        engine.load_rows("book", {"id": "varchar"}, ([row.placement_id] for row in extract.placements))
        engine.create_table("invoices", _sql("invoices"))
        matches = list(_matches(engine, extract, space.settings, tables.rates))
        (unlinked,) = engine.one_row("select count(*) from known_orders anti join invoices using (order_id)")
        result = summarise(matches, unlinked, outcome.warnings, space.output_dir)
        write_outputs(
            engine, run.stage, matches, result, {row.placement_id: row.client_name for row in extract.placements}
        )
        details = space.input_details() | {"files": tables.readings, "warnings": result.warnings}
        run.commit(settings=space.settings, details=details, inputs=space.inputs())
    for warning in result.warnings[len(outcome.warnings) :]:  # The rules have logged their own.
        log.warning("%s", warning)
    return result


def _matches(engine: Engine, book: Book, settings: Settings, rates: Rates) -> Iterator[Match]:
    def to_usd(money: Sum) -> Decimal:
        if not (rate := rates.find(money.currency, money.day, settings.fx_rates.max_age_days)):
            found = f"no rate for {shown(money.currency)}{f' on {money.day}' if money.day else ''}"
            raise InputError(Problem(money.where, found, "Add it to fx_rates.csv: the comparison is in USD."))
        return to_cents(EXACT.multiply(money.amount, rate))

    activities: dict[str, Activity] = defaultdict(Activity)
    query = "select placement, amount, currency, customer_id, file || ':' || line from invoices where is_invoice"
    for placement, *invoice in engine.rows(f"{query} order by file, line"):
        activities[placement].invoices.append(Invoice(*invoice))
    rows = {row.placement_id: row for row in book.placements}
    query = (
        f"select placement, kind, amount, currency, day, file || ':' || line from ({_sql('cash')}) order by file, line"
    )
    for placement, kind, *money in engine.rows(query):
        activities[placement].cash[kind].append(Sum(*money))
    aliases: dict[str | None, str] = dict(engine.rows("select alias_id, canonical_customer_id from aliases"))
    problems = Problems()
    for placement in sorted(rows.keys() | activities.keys()):
        account = row.client_id if (row := rows.get(placement)) else None
        with problems.collecting():
            activity = activities.get(placement) or Activity()
            yield judge(placement, row, aliases.get(account, account), activity, settings.book, to_usd)
    problems.raise_if_any()


def _sql(name: str) -> str:
    return files("tieout.receivables").joinpath(f"{name}.sql").read_text(encoding="utf-8")
