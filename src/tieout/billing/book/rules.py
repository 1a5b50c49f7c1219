"""A placement bills only when Placemint holds its account, undeleted and trading. Nothing bills by default."""

import re
from collections.abc import Collection
from decimal import Decimal
from typing import Literal

from msgspec import Struct

from tieout.billing.placemint.records import Account, Placement
from tieout.errors import RunError, shown

HoldReason = Literal["account_deleted", "account_inactive", "account_status_unknown", "account_not_found"]

PLACED, FELL_THROUGH = "placed", "fell_through"

HOLD_WORDS: dict[HoldReason, str] = {
    "account_deleted": "Account deleted",
    "account_inactive": "Account inactive",
    "account_status_unknown": "Account status unknown",
    "account_not_found": "Account not found",
}

# Decimal alone would also take NaN, 1_000 and 1e999999. Within these bounds, no sum of fees is ever rounded.
_NUMBER = re.compile(r"\s*[+-]?(?:\d{1,18}(?:\.\d{0,30})?|\.\d{1,30})(?:[eE][+-]?0*1?\d)?\s*", re.ASCII)


class AccountVerdict(Struct, gc=False):
    """An account, the verdict on it, and the placements that follow that verdict."""

    client_id: str | None
    name: str | None
    industry: str | None
    status: str | None
    hold_reason: HoldReason | None
    placements: int = 0
    fees: Decimal = Decimal("0.00")


def judge_account(client_id: str | None, account: Account | None, trading_statuses: Collection[str]) -> AccountVerdict:
    if account is None:
        return AccountVerdict(client_id, "", "", None, "account_not_found")
    return AccountVerdict(
        client_id, account.name, account.industry, account.status, _hold_reason(account, trading_statuses)
    )


def _hold_reason(account: Account, trading_statuses: Collection[str]) -> HoldReason | None:
    if account.is_deleted:
        return "account_deleted"
    status = (account.status or "").lower()
    if status and status in map(str.lower, trading_statuses):
        return None
    return "account_inactive" if status == "inactive" else "account_status_unknown"


def plain_stage(stage: str | None) -> str:
    """A stage as it is compared with PLACED and FELL_THROUGH."""
    return (stage or "").strip().lower()


def fee_of(placement: Placement) -> Decimal | None:
    """The vendor's exact value. A number sent as text is that number, and anything else stops the run."""
    fee = placement.fee_amount
    if fee is None:
        return None
    if type(fee) in (str, int) and _NUMBER.fullmatch(str(fee)):
        return Decimal(fee)
    raise RunError(
        f"Placement {shown(placement.id)} has the fee {shown(fee)}, which is not an amount. Correct it in Placemint."
    )
