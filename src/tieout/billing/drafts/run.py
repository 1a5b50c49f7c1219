"""Raise the drafts from end to end: a fresh book, what is due, its numbers, and the files."""

import datetime
import logging
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from zoneinfo import ZoneInfo

from tieout.billing.bill_to_cash.invoiced_book import InvoicedBook
from tieout.billing.bill_to_cash.placement_ids import may_name_a_placement
from tieout.billing.bill_to_cash.workspace import open_workspace, read_workspace
from tieout.billing.book.published import refuse_unless_fresh
from tieout.billing.drafts.cautions import cautions
from tieout.billing.drafts.due import REASONS, Due, Held, HeldAccount, select_due
from tieout.billing.drafts.formats import FORMATS, Draft
from tieout.billing.drafts.given_numbers import COPY, JOB, GivenNumbers
from tieout.billing.drafts.numbering import give_numbers
from tieout.billing.drafts.seen_invoiced import invoices_seen, remember_invoices, unknown_to_bill_again
from tieout.engines.duck import open_duck
from tieout.errors import InputError, Problem, disk_errors, shown
from tieout.manifest import relative
from tieout.money import total
from tieout.outputs.csv import write_rows
from tieout.publish import locked, publishing
from tieout.settings import Config, OptionalPath, nearest, setting_advice
from tieout.sources.company import settings_on_record

log = logging.getLogger(__name__)

HELD_BACK = "bill_held_back.csv"


@dataclass(frozen=True)
class BillResult:
    currency: str
    total: Decimal  # Before tax.
    files: list[Path]  # Empty when there is nothing to bill.
    drafts: list[Draft]
    redrafted_count: int  # Drafts that an earlier run wrote too, and that the export lacks.
    held_back: list[Held]
    held_accounts: list[HeldAccount]
    warnings: list[str]
    output_dir: Path


def bill(
    workspace: OptionalPath = None,
    *,
    book: str | Path,
    format: str,
    date: datetime.date | str | None = None,
    max_age: datetime.timedelta = datetime.timedelta(hours=26),
    input_dir: OptionalPath = None,
    output_dir: OptionalPath = None,
    config: Config = None,
) -> BillResult:
    """Draft an invoice for each placement of `book` that is due and has none, in `workspace`/out.

    The arguments are the flags of `tieout bill`. Raises InputError for wrong input and RunError for a failed run.
    """
    if format not in FORMATS:
        raise InputError(Problem("--format", f"{shown(format)} is unknown", nearest(format, FORMATS)))
    space = open_workspace(workspace, input_dir, output_dir, config, Path(book))
    package, settings, day = FORMATS[format], space.settings, _invoice_date(date, space.settings.timezone)
    with disk_errors():
        refuse_unless_fresh(Path(book), max_age)
    with open_duck() as engine:
        invoiced, readings, warnings = read_workspace(engine, space, Path(book))
        _refuse_without_invoices(invoiced, space.sources_dir)
        with locked(space.root):  # The numbers are kept before any file shows them.
            numbers = GivenNumbers(space.root, space.output_dir)
            remember_invoices(invoiced, numbers)
            selection = select_due(invoiced, numbers.by_placement, invoices_seen(invoiced, numbers))
            if selection.due:
                package.tax_code(settings)  # It may ask, which should not wait until numbers are given.
            had = set(numbers.all)
            warnings += [*invoiced.warnings, *numbers.warnings, *give_numbers(invoiced, selection.due, numbers, day)]
            numbers.keep()
        drafts = list(_drafts(selection.due, numbers, day, settings.bill.terms_days))
        warnings += unknown_to_bill_again(invoiced, numbers)
        warnings += cautions(invoiced, drafts, selection.unknown_customers, package)
    with publishing(space.output_dir, JOB) as run:
        files = package.write(drafts, settings, run.stage)
        if selection.held:
            _write_held_back(run.stage / HELD_BACK, selection.held)
        if numbers.all or numbers.seen:
            numbers.write(run.stage / COPY)
        outdated = [package] if drafts else FORMATS.values()
        earlier = [
            HELD_BACK,
            *(name for outdated_format in outdated for name in outdated_format.files_in(space.output_dir)),
        ]
        details = {"files": readings, "format": format, "date": day, "warnings": warnings}
        details |= {"book": relative(Path(book), run.folder), "held_accounts": selection.held_accounts}
        details["held_for_invoices"] = [held for held in selection.held if held.invoices]
        # The next export and the next extract are meant to replace the inputs, which is nothing for `verify` to find.
        details["read"] = {relative(path, run.folder): digest for path, digest in space.inputs.digests().items()}
        run.commit(settings=settings_on_record(settings), details=details, inputs={}, optional=earlier)
    for warning in warnings:
        log.warning("%s", warning)
    return BillResult(
        currency=settings.book.currency.upper(),
        total=total(draft.amount for draft in drafts),
        files=[space.output_dir / name for name in files],
        drafts=drafts,
        redrafted_count=sum(numbers.by_placement[draft.placement_id] in had for draft in drafts),
        held_back=selection.held,
        held_accounts=selection.held_accounts,
        warnings=warnings,
        output_dir=space.output_dir,
    )


def _invoice_date(given: datetime.date | str | None, zone: str | None) -> datetime.date:
    if given is None:
        return datetime.datetime.now(datetime.UTC).astimezone(ZoneInfo(zone) if zone else None).date()
    with suppress(ValueError):
        day = datetime.date.fromisoformat(given if isinstance(given, str) else given.isoformat()[:10])
        if 1900 <= day.year < 3000:
            return day
    raise InputError(Problem("--date", f"{shown(given)} is not a date", "Write it like 2026-10-31."))


def _refuse_without_invoices(book: InvoicedBook, folder: Path) -> None:
    """Refuse a workspace with no invoices. Orders stand for them if some are for a placement or to an account."""
    if book.invoices or book.settings.bill.no_invoices_yet:
        return
    if not (any(book.engine.count_rows("placement_shares", ["true"])) or book.accounts_in_doubt()):
        advice = setting_advice("bill", "no_invoices_yet", True)
        remedy = f"Put your accounting package's export of all sales invoices there. Or, if there are none: {advice}"
        raise InputError(Problem(str(folder), "has no invoices, so every placement would be billed again", remedy))


def _drafts(all_due: list[Due], numbers: GivenNumbers, day: datetime.date, terms_days: int) -> Iterator[Draft]:
    for due in all_due:
        given = numbers.by_placement[due.placement_id]
        # When the invoice comes back, another id in its text would put it on that placement too.
        about = [text for text in (due.candidate, due.role) if text and not may_name_a_placement(text)]
        yield Draft(
            number=given.number,
            placement_id=due.placement_id,
            client_id=due.client_id,
            client_name=due.client_name,
            description=" ".join(", ".join([f"Placement {due.placement_id}", *about]).split()),
            amount=due.fee,
            invoice_date=day,
            due_date=day + datetime.timedelta(days=terms_days),
            first_drafted=given.date,
        )


def _write_held_back(path: Path, held: list[Held]) -> None:
    rows = (
        (
            *(placement.placement_id, placement.client_id, placement.client_name, placement.fee),
            *(placement.reason, "; ".join(placement.invoices), REASONS[placement.reason]),
        )
        for placement in held
    )
    write_rows(path, ["placement_id", "client_id", "client_name", "fee", "reason", "invoices", "why"], rows)
