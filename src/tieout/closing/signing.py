"""Signing a close: what must hold first, keeping it with all that it was made from, and withdrawing it."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from tieout.cash.amounts import amount_in
from tieout.closing import chain
from tieout.closing.build import Close
from tieout.closing.chain import Signature, SignedClose, broken_links, is_signed, signed_closes
from tieout.closing.files import CLOSES, SIGNATURE, WITHDRAWN
from tieout.errors import InputError, Problem, disk_errors, shown
from tieout.json_writer import write_json
from tieout.ledger.period import Period
from tieout.money import ZERO, total
from tieout.publish import CLOSE_MARK, Publication, locked, publishing, refuse_if_closed
from tieout.reports.model import counted
from tieout.revenue.kept_close import copy_inputs
from tieout.revenue.workspace import Workspace
from tieout.settings import OptionalPath, workspace_root
from tieout.sources.company import company_currency, settings_on_record


def check_can_sign(space: Workspace, period: Period, name: str) -> None:
    """All that can be known before any file is read."""
    if not name.strip():
        raise InputError(Problem("--sign", "names nobody", 'Give the name of who signs: --sign "A. Weber".'))
    if not (period.first and period.last):
        raise InputError(Problem("--sign", "needs a period with both its ends", "Add one, such as --period 2026-10."))
    folder, signed = space.root / CLOSES / period.name, signed_closes(space.root)
    if folder.exists() and not is_signed(folder):
        remedy = f"Rename it, as to {period.name}-reconciled, and sign again. It still verifies under any name."
        raise InputError(Problem(str(folder), "is there already, and is no signed close", remedy))
    for fault in broken_links(signed):
        raise InputError(Problem("--sign", f"the chain of signed closes is broken. {fault[:-1]}", "Restore it."))
    if signed:
        _check_follows(space, period, signed[-1])
    refuse_if_closed(folder)


def _check_follows(space: Workspace, period: Period, latest: SignedClose) -> None:
    signature, settings = latest.signature, space.settings
    if period == signature.period:
        found = f"was signed by {signature.signed_by} on {signature.signed_at.date()}, and is never overwritten"
        remedy = f"The next close catches up with any change. To sign it anew, first run: tieout withdraw {latest.name}"
        raise InputError(Problem(str(latest.folder), found, remedy))
    if period.first != latest.next_day:
        found = f"{period.name} does not follow {latest.name}, which was signed last"
        raise InputError(Problem("--sign", found, f"Sign the period that starts on {latest.next_day}."))
    for setting, signed, now in (
        ("currency", signature.currency, company_currency(settings).code),
        ("timezone", signature.timezone, settings.timezone),
    ):
        if signed != now:
            found = f"{setting} is {now or 'not set'}, and {latest.name} was signed with {signed or 'none'}"
            remedy = "Set it back, or start a new workspace: closes add up only while it stays the same."
            raise InputError(Problem(str(space.settings_path), found, remedy))


def reasons_not_to_sign(close: Close) -> list[str]:
    """Each proof must tie or be decided, and what else is open must be within the materiality."""
    engine, code = close.engine, close.currency.code
    proofs, unsized, others, size = engine.one_row(
        "select count(*) filter (is_proof), count(*) filter (not is_proof and value is null), "
        "count(value) filter (not is_proof), coalesce(sum(abs(value)) filter (not is_proof), 0) "
        "from close_exceptions where status = 'open'"
    )
    materiality, reasons = close.sources.space.settings.company.materiality, []
    if proofs:
        reasons.append(f"No decision is made on {counted(proofs, 'exception')} of proofs that differ or are unproved.")
    if unsized:
        reasons.append(f"No decision is made on {counted(unsized, 'exception')} of a size that is not known.")
    if size > materiality:
        reasons.append(
            f"No decision is made on {counted(others, 'other exception')}, of {amount_in(size, code)} in all. "
            f"The materiality is {amount_in(materiality, code)}."
        )
    return reasons


def signed(close: Close, name: str, now: datetime) -> Close:
    period, before = close.period, close.prior.previous
    assert period.first and period.last
    acted_on = {(each.word, each.key) for each in close.sources.decisions.applied}
    signature = Signature(
        format_version=chain.FORMAT_VERSION,
        signed_by=name.strip(),
        signed_at=now,
        first_day=period.first,
        last_day=period.last,
        currency=close.currency.code,
        timezone=close.sources.space.settings.timezone,
        chain_starts_on=before.signature.chain_starts_on if before else period.first,
        net_so_far=total(
            [before.signature.net_so_far if before else ZERO, close.ledger.net_revenue, close.prior.net_revenue]
        ),
        previous=before.link() if before else None,
        decisions=sorted(acted_on.union(before.signature.decisions if before else ())),
    )
    return replace(close, signature=signature, journal=close.journal.as_signed())


@contextmanager
def keeping_signed(close: Close, run: Publication, details: Mapping[str, object]) -> Iterator[Path]:
    """Keep what `run` has staged under closes/, and take it away again if the block fails."""
    space, signature = close.sources.space, close.signature
    assert signature
    folder = space.root / CLOSES / close.period.name
    for name in close.sources.downloads.documents:
        space.inputs.note(space.sources_dir / name)
    with publishing(folder.parent, run.job) as closes:
        check_can_sign(space, close.period, signature.signed_by)  # Again, now that no other run can sign.
        if signature.previous != next((each.link() for each in reversed(signed_closes(space.root))), None):
            raise InputError(Problem("--sign", "the signed closes changed during this run", "Run it again."))
        draft = closes.stage / folder.name
        inputs = copy_inputs(space, draft)
        with publishing(draft, run.job) as kept:
            shutil.copytree(run.stage, kept.stage, dirs_exist_ok=True)
            write_json(kept.stage / SIGNATURE, signature)
            (kept.stage / CLOSE_MARK).write_text(
                f"The signed close {folder.name}. tieout never writes here.\n", "utf-8"
            )
            kept = replace(kept, started_at=run.started_at)
            kept.commit(
                settings=settings_on_record(space.settings), details={**details, "workspace": "."}, inputs=inputs
            )
        closes.swap([folder.name])
        try:
            yield folder
        except BaseException:
            folder.rename(draft)
            raise


def withdraw(period: str, workspace: OptionalPath = None) -> Path:
    """Withdraw the latest signature, which must be that of `period`. Gives the folder to which its close was moved."""
    root = workspace_root(workspace)
    if not signed_closes(root):
        raise InputError(Problem(str(root / CLOSES), "holds no signed close", "There is nothing to withdraw."))
    with disk_errors(), locked(root / CLOSES):
        latest = signed_closes(root)[-1]
        if period.strip().upper() != latest.name.upper():
            found = f"only the latest signature can be withdrawn, and that is of {latest.name}, not {shown(period)}"
            raise InputError(Problem("withdraw", found, "Withdraw them one by one, from the latest back."))
        (root / WITHDRAWN).mkdir(exist_ok=True)
        stamp = f"{datetime.now(UTC):%Y%m%dT%H%M%S.%f}Z"
        return latest.folder.rename(root / WITHDRAWN / f"{latest.name}-withdrawn-{stamp}")
