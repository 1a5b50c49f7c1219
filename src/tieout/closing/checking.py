"""`check`: read a workspace as its job would, and say what each file was taken for."""

import logging
from collections import defaultdict
from operator import attrgetter
from typing import Any

from tieout.books.all_sources import AllSources, build_revenue, read_all_sources
from tieout.books.own_tables import refuse_unexplained_orders
from tieout.books.sales_reading import read_sales_ledger
from tieout.closing.start import days_to_close, start_of_the_books
from tieout.engines.duck import open_duck
from tieout.errors import InputError, disk_errors
from tieout.matching.customers_lines import CustomersLines
from tieout.model.period import read_period
from tieout.model.statements import Statement
from tieout.money import as_written, reporting_in, total
from tieout.reconciliation.frames import Frames
from tieout.reconciliation.run import CheckResult, check_tables
from tieout.settings import Config, OptionalPath, Settings
from tieout.sources.bank import source as bank
from tieout.sources.company import company_currency
from tieout.sources.downloads import find_downloads
from tieout.workspace import Workspace

log = logging.getLogger(__name__)


def check(
    workspace: OptionalPath = None,
    *,
    input_dir: OptionalPath = None,
    config: Config = None,
    tables: Frames | None = None,
    period: str | None = None,
) -> CheckResult:
    """Read and validate a workspace, and say how each file was read. Nothing is written.

    One with downloads in sources/ is read as `close` would read it, and any other as `reconcile` would.
    """
    space = Workspace(workspace, input_dir, None, config, needs_tables=False)
    with disk_errors():
        if input_dir or tables or not space.sources_dir.is_dir():
            return check_tables(space, period, tables)
        try:
            if not space.has_tables or find_downloads(space.sources_dir, space.settings.sources).files:
                return _check_downloads(space, period)
        except InputError as error:
            if not space.has_tables or _is_set_up_to_close(space.settings):
                raise
            # A firm that only reconciles may keep anything in a folder of that name.
            log.warning("Only the tables are checked, since `tieout close` would stop: %s", error.problems[0])
    return check_tables(space, period)


def _check_downloads(space: Workspace, period: str | None) -> CheckResult:
    days = days_to_close(space, read_period(period, None, None, space.settings.timezone))
    with reporting_in(company_currency(space.settings)), open_duck() as engine:
        sources = read_all_sources(engine, space, days, start_of_the_books(space, days), CustomersLines)
        (folder := engine.scratch_file()).mkdir()
        refuse_unexplained_orders(engine, space.settings.close)
        build_revenue(sources, read_sales_ledger(sources), folder)
        left = sources.rows_left()
    for warning in sources.warnings:
        log.warning("%s", warning)
    passed_over = sources.downloads.passed_over
    return CheckResult(sources.readings, sources.warnings, "close", passed_over, left, bank_files(sources))


def bank_files(sources: AllSources) -> list[dict[str, Any]]:
    """Each bank file's money in, money out and closing balance, by account and currency."""
    files = {reading.file for reading in sources.download_readings if reading.table in bank.SOURCE.layouts}
    by_owner: dict[tuple[str, str, str], list[Statement]] = defaultdict(list)
    for statement in sources.intake.statements:
        if statement.file in files:
            by_owner[statement.file, statement.account, statement.currency].append(statement)
    return [_summed_up(*owner, statements) for owner, statements in by_owner.items()]


def _summed_up(file: str, account: str, currency: str, statements: list[Statement]) -> dict[str, Any]:
    lines = {line.id: line for statement in statements for line in statement.lines}.values()
    closings = sorted((statement.closing for statement in statements if statement.closing), key=attrgetter("day"))
    return {
        "file": file,
        "account": account,
        "currency": currency,
        "first_day": min((line.day for line in lines), default=None),
        "last_day": max((line.day for line in lines), default=None),
        "money_in": as_written(total(line.amount for line in lines if line.amount > 0), currency),
        "money_out": as_written(total(-line.amount for line in lines if line.amount < 0), currency),
        "closing": as_written(closings[-1].amount + 0, currency) if closings else None,
        "closing_day": closings[-1].day if closings else None,
    }


def _is_set_up_to_close(settings: Settings) -> bool:
    unset = Settings()
    return (settings.company, settings.sources, settings.close) != (unset.company, unset.sources, unset.close)
