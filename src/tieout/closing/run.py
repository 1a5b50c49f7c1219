"""A close from end to end."""

from collections.abc import Callable
from datetime import date
from pathlib import Path

from tieout import progress
from tieout.cash.all_sources import read_all_sources
from tieout.closing.build import Close, build_close
from tieout.closing.files import JOB, JOURNALS_FOR_PACKAGES, SUMMARY, WORKBOOK
from tieout.closing.outputs.beancount import write_beancount
from tieout.closing.outputs.journals import write_journal, write_quickbooks, write_xero
from tieout.closing.outputs.lists import write_customers, write_exceptions, write_payouts
from tieout.closing.outputs.page import write_close_page, write_close_workbook
from tieout.closing.result import CloseResult, result_of
from tieout.engines.duck import open_duck
from tieout.errors import InputError, Problem, shown
from tieout.json_writer import write_json
from tieout.ledger.period import Period, read_period
from tieout.manifest import manifest_path, real_path, relative
from tieout.publish import publishing
from tieout.revenue import files as reconciliation
from tieout.revenue.workspace import Workspace
from tieout.settings import OptionalPath, nearest

Output = Callable[[Close, Path], None]
OUTPUTS: list[Output] = [write_customers, write_payouts, write_exceptions, write_journal, write_close_page]
JOURNALS: dict[str, Output] = {"xero": write_xero, "quickbooks": write_quickbooks, "beancount": write_beancount}


def close(
    workspace: OptionalPath = None,
    *,
    output_dir: OptionalPath = None,
    config: OptionalPath = None,
    period: str | None = None,
    from_date: date | str | None = None,
    to_date: date | str | None = None,
    journal: str | None = None,
    xlsx: bool = False,
    memory_limit: str | None = None,
) -> CloseResult:
    """Close a period from the downloads in `workspace`/sources, and from the tables in `workspace`/in if it has any.

    The arguments are the flags of `tieout close`. A proof that differs is in the result, and is no error. Raises
    InputError for wrong input and RunError for a failed run; earlier outputs then stay as they were.
    """
    days = read_period(period, from_date, to_date)
    outputs = _outputs(journal, xlsx=xlsx)
    space = Workspace(workspace, None, output_dir, config, needs_tables=False)
    if not output_dir:
        space.output_dir /= name_of(days)
    _check_output_dir(space)
    with open_duck(memory_limit) as engine:
        sources = read_all_sources(engine, space, days)
        with publishing(space.output_dir, JOB) as run:
            built = build_close(sources, run.stage)
            for done, write in enumerate(outputs):
                progress.report("Writing reports", done, len(outputs))
                write(built, run.stage)
            result = result_of(built, space.output_dir)
            write_json(run.stage / SUMMARY, result.as_json())
            details = {"workspace": relative(space.root, space.output_dir), "period": days, "files": sources.readings}
            details |= {"passed_over": sources.downloads.passed_over, "rows_left": sources.rows_left()}
            stale = [
                WORKBOOK,
                *filter(JOURNALS_FOR_PACKAGES.fullmatch, (path.name for path in space.output_dir.iterdir())),
            ]
            run.commit(settings=space.settings, details=details, inputs=space.inputs.digests(), optional=stale)
    return result


def name_of(period: Period) -> str:
    """The name of a period's folder: 2026-10, 2026-Q4, 2026, its two ends, or `all`."""
    if first := period.first:
        for name in f"{first:%Y-%m}", f"{first.year}-Q{(first.month + 2) // 3}", str(first.year):
            if 1000 <= first.year < 3000 and read_period(name, None, None) == period:
                return name
    return str(period).replace(" ", "-") if period else "all"


def _outputs(journal: str | None, *, xlsx: bool) -> list[Output]:
    if journal is not None and journal not in JOURNALS:
        raise InputError(Problem("--journal", f"{shown(journal)} is unknown", nearest(journal, JOURNALS)))
    return [*([JOURNALS[journal]] if journal else []), *OUTPUTS, *([write_close_workbook] if xlsx else [])]


def _check_output_dir(space: Workspace) -> None:
    space.check_output_dir()
    if real_path(space.output_dir).is_relative_to(real_path(space.sources_dir)):
        raise InputError(
            Problem("--out", "is among the downloads, and would be read next time", "Name another folder.")
        )
    if manifest_path(space.output_dir, reconciliation.JOB).exists():
        found = "holds a reconciliation, some of whose files a close would replace"
        raise InputError(Problem(str(space.output_dir), found, "Name another folder with --out."))
