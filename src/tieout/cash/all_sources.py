"""All of a workspace's files in one engine: the downloads, our own tables if there are any, and the rates."""

import logging
from collections.abc import Callable, Container
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tieout.cash.pairing import CashRow, Pairing, pair_cash
from tieout.cash.steps import cash_runner
from tieout.engines.duck import Duck
from tieout.errors import InputError, Problem, Problems
from tieout.ledger.build import Inputs, Ledger, build_ledger
from tieout.ledger.period import Period
from tieout.ledger.steps import Runner
from tieout.reading.part import Reading
from tieout.revenue.workspace import Workspace
from tieout.settings import source_section
from tieout.sources.all_revenue import define_company_day, hand_over_revenue, merge_customers
from tieout.sources.company import company_currency
from tieout.sources.decisions import DECISIONS_FILE, Decisions, read_decisions
from tieout.sources.downloads import Downloads, advice_for_each_file, find_downloads
from tieout.sources.imported import hold_against_import, problems_at_their_exports
from tieout.sources.intake import Intake
from tieout.sources.rate_files import LoadedRates, load_rates
from tieout.sources.registry import read_downloads
from tieout.sources.tables import TablesBesideDownloads, load_beside_downloads

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class AllSources:
    space: Workspace
    period: Period
    downloads: Downloads
    decisions: Decisions
    intake: Intake
    runner: Runner  # Of the cash's steps.
    pairing: Pairing
    rates: LoadedRates
    download_readings: list[Reading]
    table_readings: list[Reading]

    @property
    def readings(self) -> list[Reading]:
        return [*self.download_readings, *self.table_readings, *self.rates.readings]

    @property
    def warnings(self) -> list[str]:
        """Of money that may be missing or doubtful."""
        return self.intake.warnings

    @property
    def notes(self) -> list[str]:
        """What the files cannot tell."""
        return self.intake.caveats

    def rows_left(self) -> list[dict[str, Any]]:
        """The rows of each download that were left, by reason."""
        names = "file", "reason", "currency", "rows", "amount"
        query = "select file, reason, currency, count(*), sum(amount) from left_rows group by all order by all"
        return [dict(zip(names, row, strict=True)) for row in self.intake.engine.rows(query)]


def read_all_sources(
    engine: Duck,
    space: Workspace,
    period: Period,
    customers_lines: Callable[[Intake, Decisions], Container[CashRow]],
    add_more_cash: Callable[[Intake], None] | None = None,
) -> AllSources:
    """Read every file, and pair the cash. More revenue may be given to the intake until `build_revenue`."""
    settings = space.settings
    downloads = find_downloads(space.sources_dir, settings.sources)
    intake = Intake(engine, downloads.settings, company_currency(settings), keeps_cash=True)
    define_company_day(engine, settings.timezone)
    space.inputs.note(decisions_path := space.root / DECISIONS_FILE)
    decisions = read_decisions(engine, decisions_path)
    for other in sorted(set(space.root.glob(f"{decisions_path.stem}*.*")) - {decisions_path}):
        log.warning("%s is not read. Decisions count only in %s.", other, DECISIONS_FILE)
    for file in downloads.files:
        assert file.path
        space.inputs.note(file.path)
    with advice_for_each_file(downloads):
        readings = read_downloads(downloads.files, intake)
    for pattern in downloads.unused_patterns:
        intake.caveat(f"No download fits [{source_section(pattern)}] of the settings.")
    tables = _read_tables_and_rates(space, intake, downloads, period)
    if not (readings or tables.readings):
        remedy = "Put your processors' exports and your bank statements there, as you downloaded them."
        raise InputError(Problem(str(space.sources_dir), "has no export and no statement", remedy))
    intake.warn(*tables.warnings)
    if add_more_cash:
        add_more_cash(intake)
    runner = cash_runner(intake, period)
    runner.build("cash_by_day")
    pairing = pair_cash(runner, settings.close.payout_days, decisions, customers_lines(intake, decisions))
    return AllSources(
        space, period, downloads, decisions, intake, runner, pairing, tables.rates, readings, tables.readings
    )


def build_revenue(sources: AllSources, folder: Path) -> Ledger:
    """The ledger of all the sources together, with its files in `folder`."""
    intake, rates, settings = sources.intake, sources.rates, sources.space.settings
    row_count = hand_over_revenue(intake, sources.table_readings, settings.close)
    merge_customers(intake.engine, sources.decisions)
    inputs = Inputs(intake.currency, rates.is_dated, rates.is_daily, rates.how_to_add_a_rate, row_count)
    ledger = build_ledger(intake.engine, inputs, settings, sources.period, folder)
    intake.caveat(*ledger.notes)
    return ledger


def _read_tables_and_rates(
    space: Workspace, intake: Intake, downloads: Downloads, period: Period
) -> TablesBesideDownloads:
    if not (space.input_dir and space.input_dir.is_dir()):
        problems = Problems()
        with advice_for_each_file(downloads):
            rates = load_rates(intake.engine, intake.rate_parts, space.settings, problems)
            problems.raise_if_any()
        return TablesBesideDownloads(rates, [], rates.warnings)
    record, open_parts = space.import_record(), space.noting_inputs(intake.files.open_parts)
    with problems_at_their_exports(record):
        tables = load_beside_downloads(
            intake.engine, space.local_folder(), open_parts, space.settings, intake.rate_parts, has_period=bool(period)
        )
    if record:
        intake.warn(*hold_against_import(record, tables.readings, space.inputs.digests()))
        intake.warn(*record.doubts_of_currency(intake.currency))
        intake.caveat(*record.caveats)
    return tables
