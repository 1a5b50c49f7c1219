"""The balances that a trial balance of the day before the books opens. They are those that nobody else states."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal

from tieout.books.accounts import CashAccount
from tieout.books.all_sources import AllSources
from tieout.books.ledger_accounts import OurAccount, find_in_ledger, latest_made
from tieout.model.relations import AMOUNT
from tieout.model.roles import ROLES
from tieout.model.trial_balances import TrialBalance
from tieout.settings import Chart

OPENED_ROLES = ("gift_cards", "reserves", "deferred", "in_transit")
_OPENINGS = {"role": "varchar", "balance": AMOUNT, "file": "varchar", "line": "bigint"}


def provide_ledger_openings(sources: AllSources, accounts: Sequence[CashAccount], eve: date | None) -> None:
    """Make `ledger_openings`, of each account on which that day's trial balances agree. With no `eve` it is empty."""
    ours = [(ROLES["bank" if account.is_bank else "clearing"], account.name) for account in accounts]
    ours += [(role, "") for role in ROLES.values() if role.kept_by in ("company", "currency")]
    trial_balances = latest_made(sources.intake.trial_balances, eve) if eve else []
    first, *others = [_stated(one, sources.space.settings.accounts, ours) for one in trial_balances] or [{}]
    agreed = [
        (role, balance, file, line)
        for role, (balance, file, line) in first.items()
        if all(role in other and other[role][0] == balance for other in others)
    ]
    if agreed:
        sources.intake.engine.load_rows("ledger_openings", _OPENINGS, agreed)
    else:
        sources.runner.provide_nothing(
            ledger_openings=_OPENINGS, opened_by_ledger={"debit": "varchar", "value": AMOUNT}
        )


def _stated(trial_balance: TrialBalance, chart: Chart, ours: list[OurAccount]) -> dict[str, tuple[Decimal, str, int]]:
    """By role. The ledger may have yet to keep an account that is nil, and a shared one is no role's."""
    return {
        account.ours[0][0].name: (account.balance, trial_balance.file, account.lines[0].line)
        for account in find_in_ledger(trial_balance, chart, ours)
        if len(account.ours) == 1 and account.has_role(*OPENED_ROLES) and account.balance
    }
