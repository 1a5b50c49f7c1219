"""Every placement that was read ends in one place: billable, on hold, or retired. All outputs are views of this."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from decimal import Decimal, localcontext
from operator import attrgetter
from pathlib import Path

from msgspec import Struct

from tieout.billing.book.contract import Row, Totals
from tieout.billing.book.rules import AccountVerdict, fee_of, judge_account
from tieout.billing.book.spooled_list import SpooledList
from tieout.billing.placemint.records import Account, Placement
from tieout.money import EXACT, ZERO, to_cents, total


class Subtotal(Struct, gc=False):
    placements: int = 0
    fees: Decimal = ZERO

    def add(self, placements: int, fees: Decimal) -> None:
        self.placements += placements
        self.fees = EXACT.add(self.fees, fees)


class Assessment:
    """The rules applied to a read: its rows, and their subtotals by account and by stage."""

    def __init__(self, spool_folder: Path, accounts: Iterable[Account], trading_statuses: Collection[str]) -> None:
        self.trading_statuses = trading_statuses
        self.accounts = {account.id: judge_account(account.id, account, trading_statuses) for account in accounts}
        fee = attrgetter("fee_amount")
        self.rows = SpooledList(spool_folder / "rows", Row, fee, [fee])
        self.retired = SpooledList(spool_folder / "retired", str)
        self.billable_by_stage: dict[str | None, Subtotal] = defaultdict(Subtotal)
        self.billable_without_fee = 0

    def assess(self, placements: Iterable[Placement], look_up: Callable[[str], Account | None]) -> None:
        with localcontext(EXACT):
            self.rows.extend(self._rows(placements, look_up))

    def _rows(self, placements: Iterable[Placement], look_up: Callable[[str], Account | None]) -> Iterator[Row]:
        retired = []
        for placement in placements:
            if placement.is_deleted:
                retired.append(placement.id)
                if len(retired) == 10_000:
                    self.retired.extend(retired)
                    retired.clear()
                continue
            client_id, fee = placement.client_id, fee_of(placement)
            account = self.accounts.get(client_id)
            if account is None:
                found = look_up(client_id) if client_id else None
                account = self.accounts[client_id] = judge_account(client_id, found, self.trading_statuses)
            account.placements += 1
            account.fees += fee or ZERO
            is_billable = account.hold_reason is None
            if is_billable:
                stage = self.billable_by_stage[placement.stage]
                stage.placements += 1
                stage.fees += fee or ZERO
                self.billable_without_fee += fee is None
            yield Row(
                placement.id,
                client_id,
                account.name,
                account.industry,
                placement.candidate_name,
                placement.role_title,
                placement.stage,
                fee,
                is_billable,
            )
        self.retired.extend(retired)

    def accounts_on_book(self) -> list[AccountVerdict]:
        """The accounts that have placements, largest first."""
        accounts = [account for account in self.accounts.values() if account.placements]
        return sorted(accounts, key=lambda account: (-account.fees, account.client_id or ""))

    def totals(self) -> Totals:
        """The contract's totals, from the subtotals. `tie_out` holds them against the rows."""
        stages = self.billable_by_stage.values()
        billable, fees = sum(stage.placements for stage in stages), total(stage.fees for stage in stages)
        held = sum(account.placements for account in self.accounts.values() if account.hold_reason)
        return Totals(billable + held, billable, held, to_cents(fees))
