"""Import processors' exports into a folder of our tables, with a record beside them."""

import hashlib
import logging
import shutil
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from pathlib import Path

from msgspec.structs import asdict

from tieout import progress
from tieout.books.all_sources import build_sales_alone
from tieout.doubts import Doubt, doubt
from tieout.engines.duck import Duck, open_duck
from tieout.engines.sql import literal, lookup
from tieout.errors import InputError, Problem, disk_errors
from tieout.input_log import InputLog
from tieout.json_writer import to_json
from tieout.manifest import sha256
from tieout.model.cash_kinds import CASH_KINDS, UNKNOWN
from tieout.model.kinds import CHARGEBACK, IS_REVENUE, KINDS, OUTGOING_KINDS, PAYMENT, REFUND
from tieout.money import Currency, reporting_in, trimmed
from tieout.outputs.csv import amount_cell, number_cell, restorable_text_cell, write_csv
from tieout.publish import publishing, refuse_if_closed
from tieout.reading.part import TableFile
from tieout.settings import FILE_NAME, Config, Settings, SourceSettings, load_settings
from tieout.sources.combine import hold_shop_against_processors
from tieout.sources.company import company_currency
from tieout.sources.downloads import settings_for
from tieout.sources.intake import Intake
from tieout.sources.registry import SALES_SOURCES, read_downloads
from tieout.sources.tables.imported import JOB, import_mark, read_import_record
from tieout.version import __version__

log = logging.getLogger(__name__)

_KIND_AND_STATUS = "kind || ', ' || if(is_reversal, 'reversed', status)"
_WHEN = {"currency": "currency", "status": "status", "date": "date"}
_ORIGIN = {"source_file": "file", "source_line": "line"}
_AS_RECORDED = {
    "is_processor_record": "true",
    "processor_settled_amount": "settled_amount",
    "processor_settled_currency": "settled_currency",
}
_AFTER_A_DEDUCTION = {**_WHEN, "is_reversal": "is_reversal", **_ORIGIN, **_AS_RECORDED}
_HEADERS = {  # SQL for the cells under each name.
    "customers": {
        "customer_id": "id", "canonical_customer_id": "canonical_customer_id", "name": "name", "region": "region",
        **_ORIGIN,
    },
    "orders": {
        "order_id": "id", "customer_id": "customer_id", "order_status": "status", "order_amount": "amount",
        "currency": "currency", **_ORIGIN,
    },
    PAYMENT.name: {"payment_id": "id", "order_id": "order_id", "amount": "amount", **_WHEN, **_ORIGIN, **_AS_RECORDED},
    REFUND.name: {"refund_id": "id", "order_id": "order_id", "refund_amount": "amount", **_AFTER_A_DEDUCTION},
    CHARGEBACK.name: {"chargeback_id": "id", "order_id": "order_id", "amount": "amount", **_AFTER_A_DEDUCTION},
}  # fmt: skip
_RELATIONS = {"customers": "parties", "orders": "sales"}
# In the tables, money that goes out is positive, and a reversal is marked.
_AS_WRITTEN = f"""(
    select * replace (
        if(kind in {OUTGOING_KINDS}, abs(amount), amount) as amount,
        if(kind in {OUTGOING_KINDS}, abs(settled_amount), settled_amount) as settled_amount
    ), sale_id as order_id
    from collected
)"""


@dataclass(frozen=True)
class Tally:
    kind: str
    currency: str
    rows: int
    amount: Decimal


@dataclass(frozen=True)
class ImportResult:
    took: list[Tally]
    left: list[Tally]
    caveats: list[str]
    warnings: list[str]
    output_dir: Path


def import_exports(
    files: Iterable[str | Path], to: str | Path, *, force: bool = False, config: Config = None
) -> ImportResult:
    """Write our five tables into the folder `to` from processors' exports. Only `force` replaces any."""
    given = [files] if isinstance(files, str | Path) else files
    paths, folder = list(dict.fromkeys(map(Path, given))), Path(to)
    settings, workspace = load_settings(Path(), config)[0].imports, _workspace_settings(folder, config)
    currency = company_currency(workspace)
    if not paths:
        raise InputError(Problem("import", "no file is given", "Name at least one export."))
    with disk_errors(), reporting_in(currency), open_duck() as engine:
        refuse_if_closed(folder)
        _refuse_to_replace(folder, paths, force=force)
        exports = InputLog()
        for path in paths:
            exports.note(path)
        named = _named(paths)
        usual = SourceSettings(**asdict(settings))
        by_file = {
            file.name: settings_for(path.as_posix(), workspace.sources, usual)
            for file, path in zip(named, paths, strict=True)
        }
        intake = Intake(engine, by_file, currency)
        readings = read_downloads(named, intake, SALES_SOURCES)
        hold_shop_against_processors(intake, PAYMENT)
        _leave_what_is_no_revenue(intake)
        build_sales_alone(intake)
        took = _tallies(engine, _KIND_AND_STATUS, "downloaded_entries")
        left = _tallies(engine, "reason", "left_rows")
        digests = exports.digests()
        facts = [__version__, settings, currency.code, by_file, readings, *digests.values()]
        mark = import_mark(hashlib.sha256(to_json(facts)).hexdigest())
        with publishing(folder, JOB) as run:
            progress.report("Writing the tables", 0, 1)
            _write_tables(engine, run.stage, mark)
            intake.warn(*_save_edited_tables(folder, run.started_at))
            details: dict[str, object] = {"took": took, "left": left, "caveats": intake.caveats, "files": readings}
            details |= {"warnings": intake.warnings, "doubts": intake.doubts}
            details |= {"mark": mark, "settled_in": _settled_in(engine, currency)}
            run.commit(settings=settings, details=details, inputs=digests)
    for warning in intake.warnings:
        log.warning("%s", warning)
    return ImportResult(took, left, intake.caveats, intake.warnings, folder)


def _leave_what_is_no_revenue(intake: Intake) -> None:
    """The tables have no place for fees, payouts and the like."""
    fees, money = "'the fees of ' || source || ' on these rows'", {"currency": "currency"}
    intake.leave("taken_entries where fee <> 0", reason=fees, amount="fee", **money)
    titles = lookup("kind", {name: kind.title.lower() for name, kind in CASH_KINDS.items()})
    others, is_unknown = f"taken_entries where not {IS_REVENUE}", f"kind = {literal(UNKNOWN.name)}"
    intake.leave(f"{others} and not {is_unknown}", reason=f"coalesce(type, {titles})", amount="amount", **money)
    unknown = f"{others} and {is_unknown}"
    intake.leave_unfamiliar(unknown, "date", reason="coalesce(type, kind)", amount="amount", **money)


def _workspace_settings(folder: Path, config: Config) -> Settings:
    """Those of the workspace which the tables go to, if it has settings: `reconcile` will read those."""
    workspace = folder.absolute().parent
    return load_settings(workspace if (workspace / FILE_NAME).exists() else Path(), config)[0]


def _settled_in(engine: Duck, currency: Currency) -> str | None:
    code = literal(currency.code)
    (count,) = engine.count_rows("source_entries", [f"currency = {code} and charged_currency <> {code}"])
    return currency.code if count else None


def _save_edited_tables(folder: Path, now: datetime) -> list[Doubt]:
    """Copy aside each table that is about to be replaced and that no import could make again."""
    try:
        record = read_import_record(folder)
    except InputError:
        record = None
    doubts = []
    for path in filter(Path.is_file, (folder / f"{table}.csv" for table in _HEADERS)):
        digest = sha256(path)
        is_the_users = digest != record.digests.get(path.name) if record else _has_rows(path)
        if is_the_users:
            copy = Path("edited", f"{now:%Y-%m-%d}-{digest[:8]}", path.name)
            (folder / copy).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(path, folder / copy)
            text = f"{path.name} had edits, which no longer count. It is kept as {copy.as_posix()}."
            doubts.append(doubt("import_replaced_edits", text, file=path.name, copy=copy.as_posix()))
    return doubts


def _has_rows(path: Path) -> bool:
    with path.open("rb") as file:
        return len(file.read(2**20).strip().splitlines()) > 1


def _refuse_to_replace(folder: Path, exports: list[Path], *, force: bool) -> None:
    for target in filter(Path.exists, (folder / f"{table}.csv" for table in _HEADERS)):
        if any(path.exists() and path.samefile(target) for path in exports):
            raise InputError(Problem(str(target), "is an export, and would be replaced", "Import to another folder."))
        if not force:
            raise InputError(Problem(str(target), "exists already", "Add --force to replace the tables."))


def _named(paths: list[Path]) -> list[TableFile]:
    """Each goes by its own name, unless another has that too."""
    uses = Counter(path.name for path in paths)
    names = {path: path.name if uses[path.name] == 1 else path.as_posix() for path in paths}
    return [TableFile(name, path, settings_under="import") for path, name in names.items()]


def _tallies(engine: Duck, kind: str, rows: str) -> list[Tally]:
    figures = "coalesce(currency, ''), count(*), coalesce(sum(amount), 0)"
    query = f"select {kind}, {figures} from {rows} group by all order by all"
    return [Tally(kind, currency, count, trimmed(amount, 2)) for kind, currency, count, amount in engine.rows(query)]


def _write_tables(engine: Duck, folder: Path, mark: str) -> None:
    formats = dict.fromkeys(["amount", "settled_amount"], amount_cell)
    formats |= dict.fromkeys(["is_reversal", "true", "line"], number_cell)
    for table, columns in _HEADERS.items():
        cells = {name: formats.get(column, restorable_text_cell)(column) for name, column in columns.items()}
        rows = f"{_AS_WRITTEN} where kind = {literal(table)}" if table in KINDS else _RELATIONS[table]
        write_csv(engine, folder / f"{table}.csv", cells | {mark: "''"}, f"{rows} order by row_order")
