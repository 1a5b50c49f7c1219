"""The reconciliation from end to end, and the same run without its outputs."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING

from tieout import progress
from tieout.engines import Engine
from tieout.engines.duck import Duck, open_duck
from tieout.errors import InputError, Problem, shown
from tieout.publish import publishing
from tieout.reading.folders import InputFolder
from tieout.reading.local import LocalFiles
from tieout.reading.part import Reading
from tieout.reports.workbook import write_workbook
from tieout.revenue.close import close_folder, closing
from tieout.revenue.files import JOB, NOTES, REPORT, WORKBOOK
from tieout.revenue.ledger import Outcome, build_ledger
from tieout.revenue.outputs.contract import write_contract
from tieout.revenue.outputs.notes import write_notes
from tieout.revenue.outputs.report import workbook_tables, write_report
from tieout.revenue.period import Period, read_period
from tieout.revenue.workspace import Workspace
from tieout.settings import OptionalPath
from tieout.sources.tables import OpenParts, Tables, load_tables

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ReconcileResult:
    gross_revenue_usd: Decimal
    refund_amount_usd: Decimal
    chargeback_amount_usd: Decimal
    net_revenue_usd: Decimal
    customer_count: int
    exception_count: int
    warnings: list[str]
    output_dir: Path
    close_dir: Path | None


@dataclass(frozen=True)
class CheckResult:
    readings: list[Reading]
    warnings: list[str]


def reconcile(
    workspace: OptionalPath = None,
    *,
    input_dir: OptionalPath = None,
    output_dir: OptionalPath = None,
    config: OptionalPath = None,
    period: str | None = None,
    from_date: date | str | None = None,
    to_date: date | str | None = None,
    xlsx: bool = False,
    keep: str | None = None,
    memory_limit: str | None = None,
    engine: str | None = None,
    master: str | None = None,
    spark: "SparkSession | None" = None,
) -> ReconcileResult:
    """Turn the tables in `workspace`/in into customer and region revenue in `workspace`/out.

    The arguments are the flags of `tieout reconcile`. `spark` runs the rules on your own session, which is left as
    it was. Raises InputError for wrong input and RunError for a failed run; earlier outputs then stay as they were.
    """
    days = read_period(period, from_date, to_date)
    space = Workspace(workspace, input_dir, output_dir, config)
    space.check_output_dir()
    close_dir = None if keep is None else close_folder(space, keep)
    engine = engine or ("spark" if spark else "duckdb")
    with (
        _opened(space, engine, memory_limit, master, spark) as (sql, folder, parts),
        publishing(space.output_dir, JOB) as run,
    ):
        tables, outcome = _run_rules(space, sql, folder, parts, days, run.stage)
        progress.report("Writing reports", 0, 1)
        write_contract(sql, run.stage)
        write_notes(sql, outcome, run.stage / NOTES)
        write_report(sql, outcome, run.stage / REPORT)
        if xlsx:
            write_workbook(run.stage / WORKBOOK, workbook_tables(sql, outcome))
        counts = [sql.one_row(f"select count(*) from {table}")[0] for table in ("customer_metrics", "exceptions")]
        details = space.input_details() | {"engine": engine, "period": days, "files": tables.readings}
        details["warnings"] = outcome.warnings
        with closing(space, run, details, close_dir) if close_dir else nullcontext():
            run.commit(settings=space.settings, details=details, inputs=space.inputs(), optional=[WORKBOOK])
    return ReconcileResult(*outcome.totals, counts[0], counts[1], outcome.warnings, space.output_dir, close_dir)


def check(
    workspace: OptionalPath = None,
    *,
    input_dir: OptionalPath = None,
    config: OptionalPath = None,
    period: str | None = None,
) -> CheckResult:
    """Read and validate a workspace as `reconcile` would, and say how each file was read. Nothing is written."""
    days = read_period(period, None, None)
    with open_duck() as engine:
        tables, outcome = rehearse(Workspace(workspace, input_dir, None, config), engine, days)
    return CheckResult(tables.readings, outcome.warnings)


def rehearse(space: Workspace, engine: Duck, period: Period) -> tuple[Tables, Outcome]:
    """Run the rules with the ledger in the engine's scratch folder."""
    (folder := engine.scratch_file()).mkdir()
    return _run_rules(space, engine, space.local_folder(), LocalFiles(engine).open_parts, period, folder)


def _run_rules(
    space: Workspace, engine: Engine, inputs: InputFolder, parts: OpenParts, period: Period, folder: Path
) -> tuple[Tables, Outcome]:
    tables = load_tables(engine, inputs, space.noting_inputs(parts), space.settings, has_period=bool(period))
    caveats, warnings = space.import_caveats()
    tables.warnings.extend(warnings)
    outcome = replace(build_ledger(engine, tables, space.settings, period, folder), caveats=caveats)
    for note in outcome.notes:
        log.info("%s", note)
    for warning in outcome.warnings:
        log.warning("%s", warning)
    return tables, outcome


@contextmanager
def _opened(
    space: Workspace, name: str, memory_limit: str | None, master: str | None, session: "SparkSession | None"
) -> Iterator[tuple[Engine, InputFolder, OpenParts]]:
    if name == "duckdb" and not (master or session):
        with open_duck(memory_limit) as duck:
            yield duck, space.local_folder(), LocalFiles(duck).open_parts
    elif name == "spark" and not memory_limit:
        try:
            from tieout.engines.spark import open_spark
            from tieout.reading.lake import LakeFolder
        except ImportError as error:
            remedy = 'Install Java 17 and the spark extra: pip install ".[spark]" in the tieout folder.'
            raise InputError(Problem("--engine spark", f"needs the package {error.name}", remedy)) from None
        with open_spark(master, session) as spark:
            lake = LakeFolder(spark, space.location)
            yield spark, lake, lake.open_parts
    else:
        remedy = "Use duckdb, which takes --memory-limit, or spark, which takes --master."
        raise InputError(Problem("--engine", f"{shown(name)} does not go with these options", remedy))
