"""`book_review.json`: what Finance should know before invoicing from the extract beside it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import datetime
from decimal import Decimal

from msgspec import Struct

from tieout.book.changes import Changes
from tieout.book.contract import Totals
from tieout.book.drift import Drift
from tieout.book.ledger import Ledger, Tally
from tieout.book.listing import Listing
from tieout.book.rules import HOLD_WORDS, Hold, Standing
from tieout.book.store import Mode
from tieout.errors import shown
from tieout.money import figure, total
from tieout.reports.model import counted

REVIEW = "book_review.json"
FORMAT_VERSION = 1


class Read(Struct):
    mode: Mode
    started_at: datetime
    finished_at: datetime
    placements: int  # Retired ones too.


class Share(Struct):
    name: str | None
    placements: int
    fees: Decimal


class Holds(Struct):
    placements: int
    fees: Decimal
    by_reason: dict[Hold, Tally]
    by_account: list[Standing]


class Billable(Struct):
    placements_without_fee: int
    by_industry: list[Share]
    by_stage: list[Share]
    by_account: list[Standing]


class Review(Struct):
    format_version: int
    read: Read
    totals: Totals
    warnings: list[str]
    holds: Holds
    billable: Billable
    changes: Changes | None  # None: there was no previous extract to compare with.
    drift: Drift | None  # None: there was no snapshot to compare with.
    missed_by_incremental_reads: Listing[str]
    retired_placements: Listing[str]
    accounts_without_placements: list[Standing]


def holds(ledger: Ledger) -> Holds:
    accounts = [account for account in ledger.on_book() if account.hold_reason]
    by_reason = {reason: Tally() for reason in HOLD_WORDS}
    for account in accounts:
        assert account.hold_reason
        by_reason[account.hold_reason].add(account.placements, account.fees)
    return Holds(sum(a.placements for a in accounts), total(a.fees for a in accounts), by_reason, accounts)


def billable(ledger: Ledger) -> Billable:
    accounts = [account for account in ledger.on_book() if not account.hold_reason]
    by_industry: dict[str | None, Tally] = defaultdict(Tally)
    for account in accounts:
        by_industry[account.industry].add(account.placements, account.fees)
    return Billable(ledger.billable_without_fee, _shares(by_industry), _shares(ledger.billable_by_stage), accounts)


def _shares(tallies: Mapping[str | None, Tally]) -> list[Share]:
    shares = [Share(name, tally.placements, tally.fees) for name, tally in tallies.items()]
    return sorted(shares, key=lambda share: (-share.fees, share.name or ""))


def concerns(review: Review, previous: Totals | None) -> Iterator[str]:
    """The warnings that the book itself gives cause for."""
    by_status = defaultdict(list)
    for account in review.holds.by_account:
        if account.hold_reason == "account_status_unknown":
            by_status[account.status].append(account)
    for status, accounts in by_status.items():
        yield (
            f"{counted(sum(account.placements for account in accounts), 'placement')} on hold for the unknown account "
            f"status {shown(status)} ({_some([str(account.client_id) for account in accounts], len(accounts))}). "
            "If such accounts trade, add the status to [book] trading_statuses."
        )
    if previous:
        was, now = previous.placement_count, review.totals.placement_count
        if was > 0 and now * 2 <= was:
            yield f"The book has halved, from {was:,} placements to {now:,}. Find out why before invoicing."
        billed, bills = previous.fee_total_billable, review.totals.fee_total_billable
        if billed > 0 and bills * 2 <= billed:
            yield f"The billable total has halved, from {figure(billed)} to {figure(bills)}. Find out why."
    if (missed := review.missed_by_incremental_reads).count:
        yield (
            f"Incremental reads had missed changes to {counted(missed.count, 'placement')} "
            f"({_some(missed.largest, missed.count)}). This extract has them. Placemint does not move updated_at on "
            "every change, so stop using --incremental."
        )


def _some(ids: list[str], count: int) -> str:
    return ", ".join(map(shown, ids[:3])) + (f" and {count - 3:,} more" if count > 3 else "")
