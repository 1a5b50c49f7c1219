"""How the figures of two closes differ: before and after a decision, or one month and another."""

from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from tieout.audit.diff import diff
from tieout.closing.files import BALANCES
from tieout.deciding.proposals import Proposal
from tieout.matching.checks import added_up
from tieout.model.roles import ROLES
from tieout.money import EXACT, ZERO
from tieout.review.month import Month

_MOST_CUSTOMERS = 25
_PRIOR = "Earned in prior periods"  # A step of the bridge to what is earned.
_ROLES_WITH_A_HEADLINE = ("receivables", "unapplied")


class Change(NamedTuple):
    label: str
    before: Decimal | None  # None: it is not known.
    after: Decimal | None

    @property
    def difference(self) -> Decimal | None:
        return None if self.before is None or self.after is None else EXACT.subtract(self.after, self.before)


class Effect(NamedTuple):
    changes: list[Change]
    settled: int  # Exceptions that were open, and no longer are.
    decided_amounts: dict[str, Decimal]  # The sizes of those that were decided together, added up by currency.
    raised: list[str]  # What each new one says.


def effect_of(before: Month, after: Month, proposals: Sequence[Proposal]) -> Effect:
    accounts = _side_by_side(_balances(before, _ROLES_WITH_A_HEADLINE), _balances(after, _ROLES_WITH_A_HEADLINE))
    changes = [change for change in (*compare_figures(before, after), *accounts) if change.before != change.after]
    was_open, is_open = ({one.key: one for one in month.open_exceptions} for month in (before, after))
    raised = [exception.what for key, exception in is_open.items() if key not in was_open]
    decided = [was_open[key] for _, key in proposals if key in was_open] if len(proposals) > 1 else []
    amounts = added_up((one.currency, abs(one.amount)) for one in decided if one.amount and one.currency)
    return Effect(changes, len(was_open.keys() - is_open.keys()), dict(amounts), raised)


def compare_figures(before: Month, after: Month) -> list[Change]:
    return _side_by_side(_figures(before), _figures(after), lacking=None)


def compare_balances(before: Month, after: Month) -> list[Change]:
    return _side_by_side(_balances(before), _balances(after))


def compare_customers(before: Month, after: Month) -> list[Change]:
    old, new = after.currency.column("old_net"), after.currency.column("new_net")
    moved = diff(before.folder, after.folder, limit=_MOST_CUSTOMERS).customers
    return [Change(row["name"] or row["canonical_customer_id"], row[old], row[new]) for row in moved]


def _side_by_side(
    before: dict[str, Decimal | None], after: dict[str, Decimal | None], lacking: Decimal | None = ZERO
) -> list[Change]:
    changes = (Change(label, before.get(label, lacking), after.get(label, lacking)) for label in before | after)
    return [change for change in changes if (change.before, change.after) != (None, None)]


def _figures(month: Month) -> dict[str, Decimal | None]:
    summary, revenue = month.summary, month.summary.revenue
    return {
        "Payments": revenue["gross"],
        "Refunds": revenue["refunds"],
        "Chargebacks": revenue["chargebacks"],
        "Cash collected": revenue["net"],
        "Cash collected in prior periods": revenue["prior_periods"],
        "Earned": revenue.get("earned"),
        _PRIOR: next((step.amount for step in summary.earned_bridge if step.step == _PRIOR), ZERO),
        "Fees": revenue["fees"],
        "In transit": summary.in_transit,
        "Missing payouts": summary.missing_payouts,
        "Owed by customers": summary.receivables["owed"],
        "Unapplied cash": summary.receivables["unallocated"],
    }


def _balances(month: Month, left_out: Sequence[str] = ()) -> dict[str, Decimal | None]:
    """Each account's closing balance. Debits are positive."""
    balances: dict[str, Decimal | None] = {}
    for row in month.rows_of(BALANCES):
        if row["role"] not in left_out:
            label = f"Balance of {account_title(row['role'], row['account'])}"
            so_far, closing = balances.get(label, ZERO), row["closing"]
            balances[label] = EXACT.add(so_far, Decimal(closing)) if closing and so_far is not None else None
    return balances


def account_title(role: str, account: str) -> str:
    """A bare code says little, so it gets the usual name of its role."""
    if role not in ROLES or not account[:1].isdigit() or " " in account:
        return account
    return f"{account} {ROLES[role].title}"
