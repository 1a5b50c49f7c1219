"""Which of our accounts are which in the ledger."""

from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from tieout.errors import InputError, Problem, shown
from tieout.model.roles import ROLES, Role, account_name, given_name
from tieout.model.trial_balances import LedgerLine, TrialBalance, comparable
from tieout.money import total
from tieout.settings import Chart

COMPARED_ROLES = ("bank", "clearing", "in_transit", "receivables", "deferred", "gift_cards", "reserves")
"""Those that are held against a trial balance, with all their parts."""

_DEBTORS = ("receivables", "unapplied", "holding")  # They are compared as one.

OurAccount = tuple[Role, str]
"""A role, and whose account of that role it is."""


class LedgerAccount(NamedTuple):
    """Accounts of ours that the ledger has as one, and its lines for them. With no line it is nil there."""

    name: str  # Our name or code for the first of them.
    ours: list[OurAccount]
    lines: list[LedgerLine]
    names: set[str]  # Those of all of them, as they compare.

    @property
    def balance(self) -> Decimal:
        return total(line.balance for line in self.lines)

    def has(self, chart: Chart, role: Role, holder: str) -> bool:
        return comparable(account_name(chart, role, holder)) in self.names and not _is_elsewhere(chart, role, holder)

    def has_role(self, *names: str) -> bool:
        return any(role.name in names for role, _ in self.ours)


def find_in_ledger(trial_balance: TrialBalance, chart: Chart, accounts: Iterable[OurAccount]) -> list[LedgerAccount]:
    """Those to compare: each has a line there, or is named under [accounts]."""
    accounts = [account for account in dict.fromkeys(accounts) if not _is_elsewhere(chart, *account)]
    if any(role.name == "receivables" for role, _ in accounts):
        accounts += [(ROLES[name], "") for name in _DEBTORS if (ROLES[name], "") not in accounts]
    found: list[LedgerAccount] = []
    for role, holder in sorted(accounts, key=lambda account: list(ROLES).index(account[0].name)):
        name = account_name(chart, role, holder)
        lines = _lines_of(trial_balance, chart, role, holder)
        if not (lines or given_name(chart, role, holder) or role.name in _DEBTORS[1:]):
            continue
        account = LedgerAccount(name, [(role, holder)], lines, {comparable(name)})
        shared = [other for other in found if _are_one(other, account)]
        found = [other for other in found if other not in shared] + [_joined([*shared, account])]
    compared = [account for account in found if any(role.key in COMPARED_ROLES for role, _ in account.ours)]
    return sorted(compared, key=lambda account: (list(ROLES).index(account.ours[0][0].name), account.name))


def latest_made(trial_balances: Iterable[TrialBalance], day: date) -> list[TrialBalance]:
    """Those of a day, less any whose stamp shows that another was made later."""
    of_the_day = [trial_balance for trial_balance in trial_balances if trial_balance.day == day]
    latest = max((other.made_at for other in of_the_day if other.made_at), default=None)
    return [trial_balance for trial_balance in of_the_day if trial_balance.made_at in (None, latest)]


def _is_elsewhere(chart: Chart, role: Role, holder: str) -> bool:
    """A processor that the package reads by itself is not in the one clearing account of all the others."""
    return role.key == "clearing" and holder in chart.leave_out and isinstance(chart.clearing, str | int)


def _lines_of(trial_balance: TrialBalance, chart: Chart, role: Role, holder: str) -> list[LedgerLine]:
    if role.key not in (*COMPARED_ROLES, *_DEBTORS):
        return []  # It counts only where it has the name of one that is compared.
    name = account_name(chart, role, holder)
    lines = trial_balance.lines_called(name)
    if role.name == "receivables" and (not given_name(chart, role, holder) or any(line.is_debtors for line in lines)):
        return [line for line in trial_balance.lines if line.is_debtors or line in lines]
    if len(lines) > 1:
        found = f"{shown(name)} could be {' or '.join(f'{shown(line.name)} (line {line.line})' for line in lines)}"
        remedy = f"In tieout.toml, under [accounts], give `{role.setting}` the code or the full name of one of them."
        raise InputError(Problem(trial_balance.file, found, remedy))
    return lines


def _are_one(first: LedgerAccount, second: LedgerAccount) -> bool:
    are_debtors = first.has_role(*_DEBTORS) and second.has_role(*_DEBTORS)
    return are_debtors or bool(first.names & second.names or set(first.lines) & set(second.lines))


def _joined(accounts: Sequence[LedgerAccount]) -> LedgerAccount:
    ours = [our for account in accounts for our in account.ours]
    lines = list(dict.fromkeys(line for account in accounts for line in account.lines))
    return LedgerAccount(accounts[0].name, ours, lines, {name for account in accounts for name in account.names})
