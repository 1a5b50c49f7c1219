"""`book_review.json`: what Finance should know before invoicing from the extract beside it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import datetime
from decimal import Decimal

from msgspec import Struct

from tieout.billing.book.assessment import Assessment, Subtotal
from tieout.billing.book.changes import Changes
from tieout.billing.book.contract import Totals
from tieout.billing.book.drift import Drift
from tieout.billing.book.rules import HOLD_WORDS, AccountVerdict, HoldReason, plain_stage
from tieout.billing.book.spooled_list import SpooledList
from tieout.billing.book.store import Mode
from tieout.errors import shown
from tieout.money import figure, total
from tieout.outputs.model import counted, first_few

REVIEW = "book_review.json"
FORMAT_VERSION = 1


class ReadSummary(Struct):
    mode: Mode
    started_at: datetime
    finished_at: datetime
    placements: int  # Retired ones too.


class NamedSubtotal(Struct):
    name: str | None
    placements: int
    fees: Decimal


class Holds(Struct):
    placements: int
    fees: Decimal
    by_reason: dict[HoldReason, Subtotal]
    by_account: list[AccountVerdict]


class Billable(Struct):
    placements_without_fee: int
    by_industry: list[NamedSubtotal]
    by_stage: list[NamedSubtotal]
    by_account: list[AccountVerdict]

    def split_at(self, stage: str) -> tuple[Subtotal, Subtotal]:
        """What is at that stage, and what is at any other."""
        at_stage, elsewhere = Subtotal(), Subtotal()
        for subtotal in self.by_stage:
            (at_stage if plain_stage(subtotal.name) == stage else elsewhere).add(subtotal.placements, subtotal.fees)
        return at_stage, elsewhere


class Review(Struct):
    format_version: int
    read: ReadSummary
    totals: Totals
    warnings: list[str]
    holds: Holds
    billable: Billable
    changes: Changes | None  # None: there was no previous extract to compare with.
    drift: Drift | None  # None: there was no snapshot to compare with.
    missed_by_incremental_reads: SpooledList[str]
    retired_placements: SpooledList[str]
    accounts_without_placements: list[AccountVerdict]


def summarise_holds(assessment: Assessment) -> Holds:
    accounts = [account for account in assessment.accounts_on_book() if account.hold_reason]
    by_reason = {reason: Subtotal() for reason in HOLD_WORDS}
    for account in accounts:
        assert account.hold_reason
        by_reason[account.hold_reason].add(account.placements, account.fees)
    placements = sum(account.placements for account in accounts)
    return Holds(placements, total(account.fees for account in accounts), by_reason, accounts)


def summarise_billable(assessment: Assessment) -> Billable:
    accounts = [account for account in assessment.accounts_on_book() if not account.hold_reason]
    by_industry: dict[str | None, Subtotal] = defaultdict(Subtotal)
    for account in accounts:
        by_industry[account.industry].add(account.placements, account.fees)
    return Billable(
        assessment.billable_without_fee,
        _named_subtotals(by_industry),
        _named_subtotals(assessment.billable_by_stage),
        accounts,
    )


def _named_subtotals(subtotals: Mapping[str | None, Subtotal]) -> list[NamedSubtotal]:
    named = [NamedSubtotal(name, subtotal.placements, subtotal.fees) for name, subtotal in subtotals.items()]
    return sorted(named, key=lambda subtotal: (-subtotal.fees, subtotal.name or ""))


def warnings_about(review: Review, previous: Totals | None) -> Iterator[str]:
    """The warnings that the book itself gives cause for."""
    by_status = defaultdict(list)
    for account in review.holds.by_account:
        if account.hold_reason == "account_status_unknown":
            by_status[account.status].append(account)
    for status, accounts in by_status.items():
        placements = counted(sum(account.placements for account in accounts), "placement")
        ids = first_few([shown(str(account.client_id)) for account in accounts], 3)
        yield (
            f"{placements} on hold for the unknown account status {shown(status)} ({ids}). "
            "If such accounts trade, add the status to [book] trading_statuses."
        )
    if previous:
        was, now = previous.placement_count, review.totals.placement_count
        if was > 0 and now * 2 <= was:
            yield f"The book has halved, from {was:,} placements to {now:,}. Find out why before invoicing."
        was_billable, billable = previous.fee_total_billable, review.totals.fee_total_billable
        if was_billable > 0 and billable * 2 <= was_billable:
            yield f"The billable total has halved, from {figure(was_billable)} to {figure(billable)}. Find out why."
    missed = review.missed_by_incremental_reads
    if missed.count:
        ids = first_few(list(map(shown, missed.largest)), 3, of=missed.count)
        yield (
            f"Incremental reads had missed changes to {counted(missed.count, 'placement')} ({ids}). This extract has "
            "them. Placemint's modified_since does not return every change, so stop using --incremental and --resume."
        )
