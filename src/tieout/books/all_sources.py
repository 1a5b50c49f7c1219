"""All of a workspace's files in one engine: the downloads, our own tables if there are any, and the rates."""

import logging
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

from tieout.books.invoicing import prepare_invoicing
from tieout.books.likely_words import files_of_downloads
from tieout.books.links import load_links
from tieout.books.own_tables import have_no_own_tables, unite_with_downloads
from tieout.books.revenue.build import Ledger, build_ledger
from tieout.books.runner import SAVED_FILES, Runner
from tieout.books.steps import TABLES_PREFIX, runner_of_the_books
from tieout.doubts import Doubt
from tieout.engines.duck import Duck
from tieout.errors import InputError, Problem, Problems
from tieout.matching.cash_rows import CashRow, read_cash_rows
from tieout.matching.parties import Parties
from tieout.matching.payouts import Pairing, PairingRules, SignedCash, pair_cash
from tieout.matching.sales_ledger import SalesLedger, build_sales_ledger
from tieout.model.decisions import DECISIONS_FILE, SAME_CUSTOMER, Decisions
from tieout.model.inputs import Inputs
from tieout.model.period import Period
from tieout.reading.part import Reading
from tieout.settings import Settings, source_section
from tieout.sources.company import company_currency
from tieout.sources.decisions import read_decisions
from tieout.sources.downloads import Downloads, find_downloads
from tieout.sources.intake import Intake
from tieout.sources.lines_in_use import LinesInUse
from tieout.sources.rates.files import LoadedRates, load_rates
from tieout.sources.registry import OTHER_SOURCES, SALES_SOURCES, names_at_the_bank, read_downloads
from tieout.sources.tables.imported import hold_against_import, problems_at_their_exports
from tieout.sources.tables.source import TablesBesideDownloads, load_beside_downloads
from tieout.workspace import Workspace

log = logging.getLogger(__name__)


class ReadTooEarlyError(Exception):
    """The decisions that were awaited bear on the ids of bank lines, so the files must be read again."""


@dataclass(frozen=True)
class AllSources:
    space: Workspace
    period: Period
    start: date | None  # The day on which the books open. None where that is the first day of any file.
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
    def doubts(self) -> list[Doubt]:
        """Of money that may be missing or doubtful."""
        return [*self.intake.doubts, *self.intake.cash_doubts]

    @property
    def warnings(self) -> list[str]:
        return [raised.text for raised in self.doubts]

    @property
    def notes(self) -> list[str]:
        """What the files cannot tell."""
        return [*self.intake.caveats, *dict.fromkeys(self.intake.cash_caveats)]

    def rows_left(self) -> list[dict[str, Any]]:
        """The rows of each download that were left, by reason."""
        names = "file", "reason", "currency", "rows", "amount"
        query = "select file, reason, currency, count(*), sum(amount) from left_rows group by all order by all"
        return [dict(zip(names, row, strict=True)) for row in self.intake.engine.rows(query)]


@dataclass(frozen=True)
class HandedOn:
    """What the signed closes give to the reading of the next one's files."""

    carry_over: Callable[[Intake, Decisions], None] | None = None
    cash: SignedCash = field(default_factory=SignedCash)
    movements: Sequence[Path] = ()  # The file of each.
    layouts: Mapping[Path, str] = field(default_factory=dict)
    first_unsigned_day: date = date.min
    not_to_read: Mapping[str, str] = field(default_factory=dict)  # Why, by the download's name.
    after_sales: Callable[[Intake], None] | None = None  # Sees the shops' and processors' rows before the rest is read.


def read_all_sources(
    engine: Duck,
    space: Workspace,
    period: Period,
    start: date | None,
    customers_lines: Callable[[Intake, Decisions], Container[CashRow]],
    signed: HandedOn | None = None,
) -> AllSources:
    """Read every file, and pair the cash."""
    settings, signed = space.settings, signed or HandedOn()
    downloads = find_downloads(space.sources_dir, settings.sources).passing_over(signed.not_to_read)
    intake = Intake(engine, downloads.settings, company_currency(settings), settings.timezone)
    intake.shapes = settings.bank_tables
    decisions_path = space.decisions_path
    if not space.await_decisions:
        space.inputs.note(decisions_path)
    decisions = read_decisions(engine, space.decisions_to_read)
    intake.signed_movements, intake.signed_layouts = signed.movements, signed.layouts
    intake.first_unsigned_day = signed.first_unsigned_day
    intake.lines_in_use = LinesInUse(engine, decisions.rows, signed.movements)
    for other in sorted(set(space.root.glob(f"{decisions_path.stem}*.*")) - {decisions_path}):
        log.warning("%s is not read. Decisions count only in %s.", other, DECISIONS_FILE)
    paths = [file.path for file in downloads.files if file.path]
    for path in paths:
        space.inputs.note(path)
    if not space.has_tables:
        engine.fit_threads([*paths, *signed.movements])
    readings = read_downloads(downloads.files, intake, [*SALES_SOURCES, *OTHER_SOURCES], signed.after_sales)
    for pattern in downloads.unused_patterns:
        intake.caveat(f"No download fits [{source_section(pattern)}] of the settings.")
    tables = _read_tables_and_rates(space, intake, period)
    if not (readings or tables.readings):
        remedy = "Put your processors' exports and your bank statements there, as you downloaded them."
        raise InputError(Problem(str(space.sources_dir), "has no export and no statement", remedy))
    intake.warn(*tables.doubts)
    if space.await_decisions:
        decisions = read_decisions(engine, space.await_decisions())
        if not intake.lines_in_use.would_answer_alike(decisions.rows):
            raise ReadTooEarlyError
    if signed.carry_over:
        signed.carry_over(intake, decisions)
    runner = runner_of_the_books(intake, period, settings)
    (runner.row_count,) = engine.count_rows("source_entries", ["true"])
    runner.build("cash_by_day", "payouts")
    prepare_invoicing(runner, intake)
    of_customers = customers_lines(intake, decisions)
    rules = PairingRules(names_at_the_bank(), settings.close.payout_days, start or date.min, period.first_or_min)
    pairing = pair_cash(read_cash_rows(engine, "cash"), rules, decisions, of_customers, signed.cash)
    return AllSources(
        space, period, start, downloads, decisions, intake, runner, pairing, tables.rates, readings, tables.readings
    )


def build_revenue(sources: AllSources, sales: SalesLedger, folder: Path) -> Ledger:
    """The ledger of all the sources together, with its files in `folder`."""
    intake, rates, settings = sources.intake, sources.rates, sources.space.settings
    load_links(intake.engine, sources.pairing, sales)
    row_count = unite_with_downloads(sources.runner, intake, sources.table_readings, settings.close)
    sources.runner.row_count = row_count
    _merge_customers(sources, sales.parties)
    sources.runner.build("sales")
    files = files_of_downloads(sources.runner)
    files += [TABLES_PREFIX + reading.file for reading in sources.table_readings]
    inputs = Inputs(
        intake.currency, rates.is_dated, rates.is_daily, rates.how_to_add_a_rate, row_count, files=files, sales="sales"
    )
    ledger = build_ledger(intake.engine, inputs, settings, sources.period, folder)
    ledger.runner.build(*SAVED_FILES)
    intake.caveat(*ledger.notes)
    return ledger


def build_sales_alone(intake: Intake) -> None:
    """Make `collected`, `sales` and `parties` of exports that have no tables, bank or invoices beside them."""
    have_no_own_tables(intake.engine)
    load_links(intake.engine, Pairing(), build_sales_ledger([], []))
    runner_of_the_books(intake, Period(), Settings()).build("sales", "parties")


def _merge_customers(sources: AllSources, parties: Parties) -> None:
    """Make `customers`, by the decisions that two are the same."""
    engine, merged = sources.intake.engine, {decision.key: decision for decision in sources.decisions.of(SAME_CUSTOMER)}
    engine.load_rows("same_customers", {"id": "varchar", "same_as": "varchar"}, parties.decided_ids().items())
    sources.runner.build("customers")
    found = {id_ for (id_,) in engine.rows("select id from same_customers semi join customers using (id)")}
    sources.decisions.applied.update(merged[key] for key in merged.keys() & {*found, *parties.merged_by_name})


def _read_tables_and_rates(space: Workspace, intake: Intake, period: Period) -> TablesBesideDownloads:
    if not (space.input_dir and space.input_dir.is_dir()):
        problems = Problems()
        have_no_own_tables(intake.engine)
        rates = load_rates(intake.engine, intake.rate_parts, space.settings, problems)
        problems.raise_if_any()
        return TablesBesideDownloads(rates, [], rates.doubts)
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
