"""A close from end to end."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path

from tieout import progress
from tieout.closing import files
from tieout.closing.build import Close, build_close, read_for_close
from tieout.closing.files import JOB
from tieout.closing.files_present import FILES_PRESENT, digest_of_names
from tieout.closing.outputs.balances import write_balances
from tieout.closing.outputs.beancount import write_beancount
from tieout.closing.outputs.book import write_bill_to_cash
from tieout.closing.outputs.earned import write_deferred, write_invoice_events
from tieout.closing.outputs.journals import lines_by_file, write_journal, write_quickbooks, write_xero
from tieout.closing.outputs.lists import (
    write_customers,
    write_exceptions,
    write_payouts,
    write_prior_periods,
    write_sample,
)
from tieout.closing.outputs.page import write_close_page, write_close_workbook
from tieout.closing.outputs.receivables import write_aged_debtors, write_allocations
from tieout.closing.outputs.tax import write_tax
from tieout.closing.prior.predecessors import Predecessors, find_predecessors
from tieout.closing.prior.resting import find_resting
from tieout.closing.prior.waking import WakeError
from tieout.closing.reading_further import wake_for_what_was_found, waking_on_failure
from tieout.closing.result import CloseResult, result_of, tables_of
from tieout.closing.signatures.register import write_register
from tieout.closing.signatures.signing import check_can_sign, keeping_signed, reasons_not_to_sign, signed
from tieout.closing.start import days_to_close
from tieout.closing.typed_decisions import refuse_to_lose_typed_decisions
from tieout.engines.duck import open_duck
from tieout.errors import InputError, Problem, RunError, disk_errors, shown
from tieout.json_writer import write_json
from tieout.manifest import manifest_path, real_path, relative
from tieout.model.period import Period, read_period
from tieout.money import reporting_in
from tieout.outputs.model import first_few
from tieout.publish import Publication, publishing, refuse_if_closed
from tieout.reconciliation import files as reconciliation
from tieout.settings import Config, OptionalPath, nearest, workspace_root
from tieout.sources.company import company_currency, settings_on_record
from tieout.turns import LONGEST_WAIT, is_shared, taking_turn
from tieout.workspace import Workspace

log = logging.getLogger(__name__)

_LARGEST_SAMPLE = 100_000

Output = Callable[[Close, Path], None]
LISTS: list[Output] = [
    write_customers,
    write_payouts,
    write_allocations,
    write_aged_debtors,
    write_bill_to_cash,
    write_exceptions,
    write_prior_periods,
    write_journal,
    write_balances,
    write_tax,
    write_deferred,
    write_invoice_events,
]
OUTPUTS = [*LISTS, write_close_page]
JOURNALS: dict[str, Output] = {"xero": write_xero, "quickbooks": write_quickbooks, "beancount": write_beancount}


def close(
    workspace: OptionalPath = None,
    *,
    output_dir: OptionalPath = None,
    config: Config = None,
    period: str | None = None,
    from_date: date | str | None = None,
    to_date: date | str | None = None,
    sign: str | None = None,
    journal: str | Sequence[str] | None = None,
    sample: int | None = None,
    xlsx: bool = False,
    memory_limit: str | None = None,
) -> CloseResult:
    """Close a period from the downloads in `workspace`/sources, and from the tables in `workspace`/in if it has any.

    The arguments are the flags of `tieout close`. A proof that differs is in the result, and is no error. Nor is a
    close that may not be signed yet: its `close_dir` is None, and it has `reasons_not_signed`. Raises InputError for
    wrong input and RunError for a failed run; earlier outputs then stay as they were.
    """
    outputs, root = chosen_outputs(journal, sample, xlsx=xlsx), workspace_root(workspace)
    with taking_turn(root) if is_shared(root) else nullcontext():
        space = Workspace(root, None, output_dir, config, needs_tables=False)
        days = read_period(period, from_date, to_date, space.settings.timezone)
        if not output_dir:
            space.output_dir /= days.name
        result = run_close(space, days, outputs, sign=sign, memory_limit=memory_limit)
    for warning in result.warnings:
        log.warning("%s", warning)
    return result


def run_close(
    space: Workspace,
    asked: Period,
    outputs: Sequence[Output],
    *,
    sign: str | None = None,
    memory_limit: str | None = None,
    approve: Callable[[Close], None] | None = None,
) -> CloseResult:
    """Build a close and publish it. `approve` sees it first, and stops it by raising an error."""
    days = days_to_close(space, asked)
    with disk_errors():
        _check_output_dir(space)
        if sign is not None:
            check_can_sign(space, days, sign)
        before, present = find_predecessors(space, days), digest_of_names(space.root)
        before = replace(before, resting=find_resting(before.closes, space))
    while True:
        try:
            with _built(space, days, before, memory_limit) as (built, run):
                refuse_to_lose_typed_decisions(built.sources.intake.engine, run.folder, built.sources.decisions.rows)
                if approve:
                    approve(built)
                reasons = reasons_not_to_sign(built) if sign else []
                close = signed(built, sign, run.started_at) if sign and not reasons else built
                return replace(_publish(close, run, outputs, present), reasons_not_signed=reasons)
        except WakeError as wake:
            log.info("%s, so earlier exports are read too.", wake.reason)
            before = replace(before, resting=before.resting.back_to(wake.day))


@contextmanager
def _built(
    space: Workspace, days: Period, before: Predecessors, memory_limit: str | None
) -> Iterator[tuple[Close, Publication]]:
    with reporting_in(company_currency(space.settings)), open_duck(memory_limit) as engine:
        with waking_on_failure(before.resting):
            sources = read_for_close(engine, space, days, before)
        with publishing(space.output_dir, JOB, patience=LONGEST_WAIT if is_shared(space.root) else 0) as run:
            with waking_on_failure(before.resting):
                built = replace(build_close(sources, before, run.stage), run_at=run.started_at)
            wake_for_what_was_found(built)
            if unread := before.resting.downloads:
                log.info("Not read again, as signed and unchanged: %s", first_few(sorted(unread)))
            yield built, run


def _publish(built: Close, run: Publication, outputs: Sequence[Output], present: str) -> CloseResult:
    sources, space = built.sources, built.sources.space
    for done, write in enumerate(outputs):
        progress.report("Writing reports", done, len(outputs))
        write(built, run.stage)
    result = result_of(built, run.folder)
    write_json(run.stage / files.SUMMARY, result.as_json())
    details = {"workspace": relative(space.root, run.folder), "period": built.period, "files": sources.readings}
    details |= {"passed_over": sources.downloads.passed_over, "rows_left": sources.rows_left()}
    selectors = {name: [line.selector for line in lines] for name, lines in lines_by_file(built.journal).items()}
    details["postings_of_lines"] = selectors | {files.BALANCES: [balance.selector for balance in built.balances]}
    details |= {
        FILES_PRESENT: present,
        "payouts_in_bridge": dict(built.engine.rows("from payout_statuses order by all")),
    }
    of_other_runs = [path.name for path in run.folder.iterdir() if files.is_optional(path.name)]
    with keeping_signed(built, run, details) if built.signature else nullcontext() as close_dir:
        settings, inputs = settings_on_record(space.settings), space.inputs.digests()
        manifest = run.commit(settings=settings, details=details, inputs=inputs, optional=of_other_runs)
    if close_dir:
        try:
            write_register(space.root)
        except RunError as error:  # The close is signed all the same, and the next one enters it.
            log.warning("The register of signatures is not up to date. %s", error)
    return replace(result, close_dir=close_dir, tables=tables_of(run.folder, manifest, built.currency))


def chosen_outputs(
    journal: str | Sequence[str] | None = None, sample: int | None = None, *, xlsx: bool = False
) -> list[Output]:
    outputs = list(OUTPUTS)
    for form in [journal] if isinstance(journal, str) else dict.fromkeys(journal or ()):
        if form not in JOURNALS:
            raise InputError(Problem("--journal", f"{shown(form)} is unknown", nearest(form, JOURNALS)))
        outputs.insert(0, JOURNALS[form])  # It may refuse, which should not wait for the others.
    if sample is not None:
        if not 0 < sample <= _LARGEST_SAMPLE:
            raise InputError(Problem("--sample", f"{sample} is out of range", f"Give 1 to {_LARGEST_SAMPLE:,}."))
        outputs.append(partial(write_sample, size=sample))
    return [*outputs, write_close_workbook] if xlsx else outputs


def _check_output_dir(space: Workspace) -> None:
    space.check_output_dir()
    refuse_if_closed(space.output_dir)
    space.refuse_output_among_downloads()
    if real_path(space.output_dir).is_relative_to(real_path(space.root / files.CLOSES)):
        raise InputError(Problem("--out", "is among the signed closes", "Name another folder, or add --sign."))
    if manifest_path(space.output_dir, reconciliation.JOB).exists():
        found = "holds a reconciliation, some of whose files a close would replace"
        raise InputError(Problem(str(space.output_dir), found, "Name another folder with --out."))
