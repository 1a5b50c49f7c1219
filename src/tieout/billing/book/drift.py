"""The weekly snapshot against Placemint: what the same rules would get wrong if they were fed the snapshot."""

import hashlib
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Literal, get_args

import msgspec
from msgspec import Struct

from tieout.billing.book.assessment import Assessment, Subtotal
from tieout.billing.book.rules import AccountVerdict, judge_account
from tieout.billing.book.spooled_list import SpooledList
from tieout.billing.placemint.records import Account
from tieout.encoding import decode_text

Effect = Literal["wrongly_billed", "wrongly_held", "missing_from_snapshot", "wrong_name_or_industry"]


class _SnapshotFile(Struct):
    accounts: list[Account]


class Snapshot(Struct):
    path: Path
    sha256: str | None = None
    accounts: list[Account] | None = None
    fault: str = ""


class DriftedAccount(Struct, gc=False):
    client_id: str | None
    name: str | None
    effect: Effect | None  # None: it differs, but no row would.
    placements: int
    fees: Decimal
    fields: dict[str, dict[str, str | None]]  # Each as the `snapshot` has it and as it is `now`.


class DriftedPlacement(Struct, gc=False):
    placement_id: str
    client_id: str | None
    effect: Effect
    fee_amount: Decimal | None


class Drift(Struct):
    snapshot: str
    by_effect: dict[Effect, Subtotal]
    accounts: list[DriftedAccount]
    placements: SpooledList[DriftedPlacement]


def read_snapshot(path: Path) -> Snapshot:
    """Read the snapshot, or note its fault. It is no source for the extract, so a bad one is only a warning."""
    snapshot = Snapshot(path)
    try:
        data = path.read_bytes()
        snapshot.sha256 = hashlib.sha256(data).hexdigest()
        snapshot.accounts = msgspec.json.decode(decode_text(data), type=_SnapshotFile).accounts
    except OSError as error:
        snapshot.fault = str(error.strerror)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        snapshot.fault = str(error)
    return snapshot


def measure_drift(snapshot: Snapshot, assessment: Assessment, spool_folder: Path) -> Drift | None:
    if snapshot.accounts is None:
        return None
    accounts = sorted(
        _drifted(snapshot.accounts, assessment), key=lambda account: (-account.fees, account.client_id or "")
    )
    by_effect = {effect: Subtotal() for effect in get_args(Effect)}
    effects = {}
    for account in accounts:
        if account.effect and account.placements:
            by_effect[account.effect].add(account.placements, account.fees)
            effects[account.client_id] = account.effect
    placements = SpooledList(spool_folder / "drift", DriftedPlacement, lambda placement: placement.fee_amount)
    placements.extend(
        DriftedPlacement(row.placement_id, row.client_id, effects[row.client_id], row.fee_amount)
        for row in (assessment.rows if effects else ())
        if row.client_id in effects
    )
    return Drift(str(snapshot.path), by_effect, accounts, placements)


def _drifted(snapshot: list[Account], assessment: Assessment) -> Iterator[DriftedAccount]:
    stale = {account.id: account for account in snapshot}
    for client_id in stale.keys() | assessment.accounts.keys():
        then = judge_account(client_id, stale.get(client_id), assessment.trading_statuses)
        now = assessment.accounts.get(client_id) or judge_account(client_id, None, ())
        fields = {}
        for name in "name", "industry", "hold_reason":
            if getattr(then, name) != getattr(now, name):
                fields[name] = {"snapshot": getattr(then, name), "now": getattr(now, name)}
        if (then.status or "").lower() != (now.status or "").lower():
            fields["status"] = {"snapshot": then.status, "now": now.status}
        if fields:
            yield DriftedAccount(client_id, now.name or then.name, _effect(then, now), now.placements, now.fees, fields)


def _effect(then: AccountVerdict, now: AccountVerdict) -> Effect | None:
    if then.hold_reason == "account_not_found":
        return "missing_from_snapshot"
    if bool(then.hold_reason) != bool(now.hold_reason):
        return "wrongly_billed" if now.hold_reason else "wrongly_held"
    return None if (then.name, then.industry) == (now.name, now.industry) else "wrong_name_or_industry"
