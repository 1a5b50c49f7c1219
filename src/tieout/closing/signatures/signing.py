"""Signing a close: what must hold first, and keeping it with what it was made from."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from datetime import datetime
from functools import partial
from pathlib import Path

from tieout.closing.build import Close
from tieout.closing.files import CLOSES
from tieout.closing.prior.resting import EXPORTS
from tieout.closing.signatures import chain
from tieout.closing.signatures.chain import KEPT_EARLIER, Signature, SignedClose, broken_links, is_signed, signed_closes
from tieout.closing.signatures.exports_record import record_of_exports
from tieout.closing.signatures.kept_files import downloads_kept_earlier, write_signed_files
from tieout.closing.signatures.register import losses_in_words, withdrawn_signatures
from tieout.errors import MAX_SHOWN, InputError, Problem
from tieout.keeping import Layout, keeping
from tieout.manifest import relative
from tieout.model.period import Period
from tieout.money import ZERO, amount_in, total
from tieout.outputs.model import counted
from tieout.publish import Publication, refuse_if_closed
from tieout.sources.company import company_currency
from tieout.workspace import Workspace

_LAYOUT = Layout("signed close", outputs=".", inputs=".", inputs_key="workspace")


def check_can_sign(space: Workspace, period: Period, name: str) -> None:
    """Refuse to sign, for any reason that can be known before a file is read."""
    if not name.strip():
        raise InputError(Problem("--sign", "names nobody", 'Give the name of who signs: --sign "A. Weber".'))
    if not (period.first and period.last):
        raise InputError(Problem("--sign", "needs a period with both its ends", "Add one, such as --period 2026-10."))
    folder, signed = space.root / CLOSES / period.name, signed_closes(space.root)
    if folder.exists() and not is_signed(folder):
        remedy = f"Rename it, as to {period.name}-reconciled, and sign again. It still verifies under any name."
        raise InputError(Problem(str(folder), "is there already, and is not a signed close", remedy))
    for fault in broken_links(signed):
        raise InputError(Problem("--sign", f"the chain of signed closes is broken. {fault[:-1]}", "Restore it."))
    for loss in losses_in_words(space.root):
        remedy = "Restore it. If that cannot be done, withdraw it, and sign its period again."
        raise InputError(Problem("--sign", f"a signed close is lost. {loss[:-1]}", remedy))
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
    """Say which exceptions stop a signature, how much each is, and what to do."""
    obstacles = close.obstacles
    reasons = [f"{found.heading}. {found.record.what} {found.record.action}" for found in obstacles[:MAX_SHOWN]]
    if rest := len(obstacles[MAX_SHOWN:]):
        reasons.append(f"And {counted(rest, 'more exception')}.")
    materiality, code = close.sources.space.settings.company.materiality, close.currency.code
    values = [abs(record.value) for _, record, _ in obstacles if record.value and not record.kind.is_of_a_proof]
    if values and materiality:
        reasons.append(
            f"Those that do not come from a proof add up to {amount_in(total(values), code)}, and may stay open only "
            f"up to the materiality of {amount_in(materiality, code)}."
        )
    return reasons


def signed(close: Close, name: str, now: datetime) -> Close:
    period, before = close.period, close.prior.previous
    assert period.first and period.last
    acted_on = {(decision.word, decision.key) for decision in close.sources.decisions.applied}
    withdrawn = withdrawn_signatures(close.sources.space.root, period)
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
        edition=1 + max((entry.edition for entry in withdrawn), default=0),
    )
    return close.signed_with(signature, withdrawn)


def keeping_signed(close: Close, run: Publication, details: Mapping[str, object]) -> AbstractContextManager[Path]:
    """Keep what `run` has staged under closes/, with its signature and the documents among its downloads."""
    space, signature = close.sources.space, close.signature
    assert signature
    for name in close.sources.downloads.documents:
        space.inputs.note(space.sources_dir / name)

    def check_again() -> None:
        check_can_sign(space, close.period, signature.signed_by)
        earlier = signed_closes(space.root)
        if signature.previous != (earlier[-1].link() if earlier else None):
            raise InputError(Problem("--sign", "the signed closes changed during this run", "Run it again."))

    folder = space.root / CLOSES / close.period.name
    earlier = downloads_kept_earlier(space, close.prior.closes)
    details = {**details, KEPT_EARLIER: {relative(path, space.root): kept for path, kept in earlier.items()}}
    details[EXPORTS] = record_of_exports(close)
    finish = partial(write_signed_files, close)
    return keeping(space, run, details, folder, _LAYOUT, check=check_again, kept_earlier=earlier, finish=finish)
