"""Match the book to its invoices and their cash, from end to end."""

import logging
from dataclasses import replace
from pathlib import Path

from tieout.billing.bill_to_cash.outputs import tables_of, write_placements, write_reports
from tieout.billing.bill_to_cash.summary import MatchResult
from tieout.billing.bill_to_cash.workspace import has_downloads, open_workspace, read_workspace
from tieout.engines.duck import open_duck
from tieout.errors import InputError, Problem
from tieout.manifest import relative
from tieout.money import reporting_in
from tieout.publish import publishing
from tieout.settings import Config, OptionalPath
from tieout.sources.company import company_currency, settings_on_record

log = logging.getLogger(__name__)


def match(
    workspace: OptionalPath = None,
    *,
    book: str | Path,
    input_dir: OptionalPath = None,
    output_dir: OptionalPath = None,
    config: Config = None,
    memory_limit: str | None = None,
) -> MatchResult:
    """Match each placement of `book`, a book_extract.json, to its invoices and cash, in `workspace`/out.

    The invoices are those among the downloads in `workspace`/sources, and the orders in `workspace`/in.
    """
    space = open_workspace(workspace, input_dir, output_dir, config, Path(book))
    if not (space.has_tables or has_downloads(space)):
        remedy = f"Put your invoices and bank statements in {space.sources_dir}, or name a folder of tables with --in."
        raise InputError(Problem(space.location, "no such folder, and there are no downloads", remedy))
    with (
        reporting_in(company_currency(space.settings)),
        open_duck(memory_limit) as engine,
        publishing(space.output_dir, "match") as run,
    ):
        invoiced, readings, flags = read_workspace(engine, space, Path(book))
        tally = write_placements(invoiced.matches(), run.stage)
        result = tally.result(invoiced, run.folder)
        write_reports(invoiced, tally, result, run.stage, run.started_at)
        # Added only now, so that the files are the same as those that a close writes.
        result = replace(result, warnings=[*flags, *result.warnings])
        details = space.input_details() if space.has_tables else {}
        if has_downloads(space) and not input_dir:
            details = {"workspace": relative(space.root, run.folder)}
        details |= {"files": readings, "warnings": result.warnings}
        settings, inputs = settings_on_record(space.settings), space.inputs.digests()
        manifest = run.commit(settings=settings, details=details, inputs=inputs)
    for warning in result.warnings:
        log.warning("%s", warning)
    return replace(result, tables=tables_of(run.folder, manifest))
