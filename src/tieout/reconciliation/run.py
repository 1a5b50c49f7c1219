"""The reconciliation from end to end, and the same run without its outputs."""

import logging
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from tieout import progress
from tieout.books.revenue.build import Ledger, build_ledger
from tieout.books.revenue.rates import doubts_of_rates
from tieout.books.runner import SAVED_FILES
from tieout.engines import Engine
from tieout.engines.duck import Duck, open_duck
from tieout.errors import InputError, Problem, disk_errors, shown
from tieout.keeping import Layout, keeping
from tieout.model.period import Period, read_period
from tieout.money import reporting_in
from tieout.publish import Publication, publishing, refuse_if_closed
from tieout.reading.folders import InputFolder
from tieout.reading.local import LocalFiles
from tieout.reading.part import Reading
from tieout.reconciliation.files import JOB, LEDGER, WORKBOOK
from tieout.reconciliation.frames import Frames, FramesFolder, with_frames
from tieout.reconciliation.outputs.contract import write_audit, write_exceptions, write_metrics, write_regions
from tieout.reconciliation.outputs.notes import write_notes
from tieout.reconciliation.outputs.report import write_report, write_report_workbook
from tieout.reconciliation.result import ReconcileResult, result_of
from tieout.settings import Config, OptionalPath
from tieout.sources.company import company_currency, settings_on_record
from tieout.sources.tables.imported import hold_against_import, problems_at_their_exports
from tieout.sources.tables.source import OpenParts, load_tables
from tieout.workspace import Workspace

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

log = logging.getLogger(__name__)

Output = Callable[[Ledger, Path], None]
OUTPUTS: list[Output] = [
    write_metrics,
    write_regions,
    write_audit,
    write_exceptions,
    write_notes,
]
_KEPT = Layout("close", outputs="out", inputs="in", inputs_key="input_dir")


@dataclass(frozen=True)
class CheckResult:
    readings: list[Reading]
    warnings: list[str]
    ready_to: str = "reconcile"  # Or "close", for a workspace with downloads.
    passed_over: dict[str, str] = field(default_factory=dict)  # The downloads that were not read, and why.
    rows_left: list[dict[str, Any]] = field(default_factory=list)  # The downloads' rows that were left, by reason.
    bank_files: list[dict[str, Any]] = field(default_factory=list)  # What each shows of each account and currency.


def reconcile(
    workspace: OptionalPath = None,
    *,
    input_dir: OptionalPath = None,
    output_dir: OptionalPath = None,
    config: Config = None,
    tables: Frames | None = None,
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

    The arguments are the flags of `tieout reconcile`. `tables` gives data frames in place of files, and `config` may be
    a mapping. `spark` runs the rules on your own session, which is left as it was. Raises InputError for wrong input
    and RunError for a failed run; earlier outputs then stay as they were.
    """
    space = Workspace(workspace, input_dir, output_dir, config, needs_tables=not tables)
    days = read_period(period, from_date, to_date, space.settings.timezone)
    space.check_output_dir()
    close_dir = None if keep is None else _folder_to_keep(space, keep)
    engine = engine or ("spark" if spark else "duckdb")
    with (
        reporting_in(company_currency(space.settings)),
        with_frames(space, tables) as frames,
        _opened(space, frames, engine, memory_limit, master, spark) as access,
        publishing(space.output_dir, JOB) as run,
    ):
        ledger, readings = _read_and_build(space, access, days, run.stage)
        run.finish([LEDGER])
        _log_warnings(ledger)
        progress.report("Writing reports", 0, 1 + xlsx)
        with ledger.engine.meanwhile(partial(_write_files, ledger, run)):
            write_report(ledger, run.stage, space.settings, readings, run.started_at)
        if xlsx:
            progress.report("Writing reports", 1, 2)
            write_report_workbook(ledger, run.stage)
        counts = ledger.engine.one_row(
            "select * from (select count(*) from customer_totals) as customers "
            "cross join (select count(*) from flagged_rows) as flagged"
        )
        ledger.engine.release()
        details = space.input_details() | {"engine": engine, "period": days, "files": readings}
        details["warnings"] = ledger.warnings
        copies = frames.copies if frames else {}
        if frames:
            details["read_from_floats"] = frames.float_columns
        kept: AbstractContextManager[object] = nullcontext()
        if close_dir:
            check = partial(_refuse_if_taken, close_dir)
            kept = keeping(space, run, details, close_dir, _KEPT, check=check, frames=copies.values())
        with kept:
            manifest = run.commit(
                settings=settings_on_record(space.settings),
                details=details | ({"not_hashed": list(copies)} if copies else {}),
                inputs={path: digest for path, digest in space.inputs.digests().items() if path not in copies.values()},
                optional=[WORKBOOK],
            )
    return result_of(ledger, counts, manifest, space.output_dir, close_dir)


def _write_files(ledger: Ledger, run: Publication, engine: Engine) -> None:
    ledger = replace(ledger, runner=ledger.runner.on(engine))
    ledger.runner.build(*SAVED_FILES)
    run.finish(SAVED_FILES.values())
    for write in OUTPUTS:
        write(ledger, run.stage)


def _folder_to_keep(space: Workspace, name: str) -> Path:
    if not re.fullmatch(r"\w([\w .-]{0,98}\w)?", name):
        raise InputError(Problem("--keep", f"{shown(name)} is not a plain name", "Use one such as 2026-11."))
    if not space.input_dir:
        raise InputError(Problem("--keep", "copies the inputs, which are not on this machine", "Leave it out."))
    folder = space.root / "closes" / name
    with disk_errors():
        _refuse_if_taken(folder)
        refuse_if_closed(folder)
    return folder


def _refuse_if_taken(folder: Path) -> None:
    if folder.exists():
        raise InputError(Problem(str(folder), "exists, and a close is never overwritten", "Choose another name."))


def check_tables(space: Workspace, period: str | None, tables: Frames | None = None) -> CheckResult:
    """Read and validate a workspace as `reconcile` would. Nothing is written."""
    if not tables:
        space.require_tables()
    days = read_period(period, None, None, space.settings.timezone)
    with reporting_in(company_currency(space.settings)), with_frames(space, tables) as frames, open_duck() as engine:
        ledger, readings = build_unpublished(space, engine, days, frames)
    _log_warnings(ledger)
    return CheckResult(readings, ledger.warnings)


def build_unpublished(
    space: Workspace, engine: Duck, period: Period, frames: FramesFolder | None = None
) -> tuple[Ledger, list[Reading]]:
    """A workspace's ledger, with its files in the engine's scratch folder. Its warnings are not yet logged."""
    folder = engine.scratch_file()
    folder.mkdir()
    return _read_and_build(space, _local_access(space, engine, frames), period, folder)


class _Access(NamedTuple):
    """An engine, and its way to the inputs."""

    engine: Engine
    folder: InputFolder
    open_parts: OpenParts


def _local_access(space: Workspace, engine: Duck, frames: FramesFolder | None) -> _Access:
    open_parts = LocalFiles(engine).open_parts
    if frames:
        return _Access(engine, frames, frames.watching_floats(open_parts))
    return _Access(engine, space.local_folder(), open_parts)


def _read_and_build(space: Workspace, access: _Access, period: Period, folder: Path) -> tuple[Ledger, list[Reading]]:
    record = space.import_record()
    with problems_at_their_exports(record):
        open_parts = space.noting_inputs(access.open_parts)
        tables = load_tables(access.engine, access.folder, open_parts, space.settings, has_period=bool(period))
        doubts = hold_against_import(record, tables.readings, space.inputs.digests() if record else {})
        doubts += record.doubts_of_currency(tables.inputs.currency) if record else []
        caveats = record.caveats if record else []
        warnings = [*tables.inputs.warnings, *(doubt.text for doubt in doubts)]
        files = [reading.file for reading in tables.readings]
        inputs = replace(tables.inputs, warnings=warnings, caveats=caveats, files=files)
        ledger = build_ledger(access.engine, inputs, space.settings, period, folder)
        ledger = replace(ledger, doubts=[*ledger.doubts, *doubts_of_rates(ledger, space.settings.fx_rates)])
    for note in ledger.notes:
        log.info("%s", note)
    return ledger, tables.readings


def _log_warnings(ledger: Ledger) -> None:
    for warning in ledger.warnings:
        log.warning("%s", warning)


@contextmanager
def _opened(
    space: Workspace,
    frames: FramesFolder | None,
    name: str,
    memory_limit: str | None,
    master: str | None,
    session: "SparkSession | None",
) -> Iterator[_Access]:
    if name == "duckdb" and not (master or session):
        with open_duck(memory_limit) as duck:
            yield _local_access(space, duck, frames)
    elif frames:
        raise InputError(Problem("tables", "are read by DuckDB only", "For Spark, write them to the input folder."))
    elif name == "spark" and not memory_limit:
        try:
            from tieout.engines.spark import open_spark
            from tieout.reading.lake import LakeFolder
        except ImportError as error:
            remedy = 'Install Java 17 and the spark extra: pip install ".[spark]" in the tieout folder.'
            raise InputError(Problem("--engine spark", f"needs the package {error.name}", remedy)) from None
        with open_spark(master, session) as spark:
            lake = LakeFolder(spark, space.location)
            yield _Access(spark, lake, lake.open_parts)
    else:
        remedy = "Use duckdb, which takes --memory-limit, or spark, which takes --master."
        raise InputError(Problem("--engine", f"{shown(name)} does not go with these options", remedy))
