"""What accounts were called before, and which placements they had, as an extract's history tells it."""

import gzip
import zlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
from msgspec import Struct

from tieout.billing.book.contract import checked_rows
from tieout.billing.book.review import REVIEW
from tieout.billing.book.rules import AccountVerdict


class _Accounts(Struct):
    by_account: list[AccountVerdict]


class _Edit(Struct, gc=False):
    was: str | None
    now: str | None


class _Edits(Struct, gc=False):
    client_id: _Edit | None = None
    client_name: _Edit | None = None


class _Change(Struct, gc=False):
    placement_id: str
    fields: _Edits


class _Changes(Struct):
    placements: list[_Change]


class _Review(Struct):
    holds: _Accounts
    billable: _Accounts
    changes: _Changes | None
    accounts_without_placements: list[AccountVerdict]
    retired_placements: list[str]


@dataclass
class EarlierAccounts:
    names: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))  # All that each account has had.
    owners: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))  # By placement: those that it left.
    merged: dict[str, str] = field(default_factory=dict)  # A deleted account, and the one that took its placements.
    retired: set[str] | None = None  # Placements. None: the extract has no review beside it.
    warnings: list[str] = field(default_factory=list)


def read_earlier_accounts(folder: Path, earlier_extracts: Iterable[Path] = ()) -> EarlierAccounts:
    """Gather accounts' past from the reviews, which list each account and change and are far smaller than extracts."""
    found = EarlierAccounts()
    for extract in earlier_extracts:
        for row in checked_rows(extract):
            if row.client_id and row.client_name:
                found.names[row.client_id].add(row.client_name)
    heirs: dict[str, set[str]] = defaultdict(set)
    gone: set[str | None] = set()
    for path in [*sorted(folder.glob(f"history/*/{REVIEW}.gz")), *folder.glob(REVIEW)]:
        try:
            data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
            review = msgspec.json.decode(data, type=_Review)
        except (OSError, EOFError, zlib.error, msgspec.DecodeError, ValueError, RecursionError):
            found.warnings.append(f"{path} cannot be read, so an account's earlier name may not be known. Restore it.")
            continue
        if path.name == REVIEW:
            found.retired = set(review.retired_placements)
        called = defaultdict(list)
        for account in *review.holds.by_account, *review.billable.by_account, *review.accounts_without_placements:
            if account.client_id and account.name:
                found.names[account.client_id].add(account.name)
                called[account.name].append(account.client_id)
        unused = review.accounts_without_placements
        gone = {account.client_id for account in unused if account.hold_reason == "account_deleted"}
        for change in review.changes.placements if review.changes else ():
            account_id, name = change.fields.client_id, change.fields.client_name
            if account_id and account_id.was:
                found.owners[change.placement_id].add(account_id.was)
                heirs[account_id.was].add(account_id.now or "")
            elif not account_id and name and name.was and name.now and len(called[name.now]) == 1:
                found.names[called[name.now][0]].add(name.was)  # The extract that had it may not have been kept.
    found.merged = {account: min(heir) for account, heir in heirs.items() if account in gone and len(heir) == 1}
    return found
