"""Which statements are of one account. Their names say so, or else the lines and balances that they share."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from functools import cached_property
from itertools import combinations

from tieout.doubts import Doubt, doubt
from tieout.errors import shown
from tieout.settings import setting_advice, source_section
from tieout.sources.bank.account_names import is_iban, is_same_number, may_be_same_number
from tieout.sources.bank.statements import BankStatement
from tieout.sources.intake import Intake

UNNAMED = "bank"
_NO_COINCIDENCE = 3  # So many lines, each of the same day and amount.


class _Account:
    """The statements that go by one name."""

    def __init__(self, name: str, statements: list[BankStatement]) -> None:
        self.name, self.statements, self.file = name, statements, statements[0].file
        self.is_named_by_settings = all(statement.is_named_by_settings for statement in statements)
        days = [day for statement in statements for day in statement.days]
        self.first_day, self.last_day = min(days, default=date.max), max(days, default=date.min)

    @cached_property
    def lines(self) -> set[tuple[date, str, Decimal]]:
        return {
            (line.day, statement.currency, line.amount) for statement in self.statements for line in statement.lines
        }

    @cached_property
    def end_of_day_balances(self) -> dict[tuple[date, str], Decimal]:
        """The balance after each day on which something moved, where that can be told."""
        ends = {}
        for statement in self.statements:
            if statement.opening:
                balance = statement.opening.amount
                for line in sorted(statement.lines, key=lambda line: line.day):
                    balance += line.amount
                    ends[line.day, statement.currency] = balance
        return ends

    def leads_to(self, other: "_Account") -> bool:
        """Whether the other starts with the very balance at which this one ends."""
        closings = {
            (statement.currency, statement.closing.amount)
            for statement in self.statements
            if statement.closing and self.last_day in statement.days
        }
        openings = {
            (statement.currency, statement.opening.amount)
            for statement in other.statements
            if statement.opening and other.first_day in statement.days
        }
        return self.last_day <= other.first_day and any(amount for _, amount in closings & openings)


def settle_accounts(statements: Sequence[BankStatement], intake: Intake) -> None:
    """Give all the statements of one account one name."""
    accounts = _by_name(statements)
    for account in accounts:
        fitting = [other for other in accounts if other is not account and _is_same_by_name(account, other)]
        # A bare number that fits two accounts of different banks is neither's.
        if fitting and all(is_same_number(one.name, other.name) for one, other in combinations(fitting, 2)):
            _rename([account, *fitting])
    for one, other in combinations(_by_name(statements), 2):
        if one.statements[0].account != other.statements[0].account:
            _join_if_alike(one, other, statements, intake)
    for statement in statements:
        statement.account = statement.account or UNNAMED


def _by_name(statements: Sequence[BankStatement]) -> list[_Account]:
    by_name: dict[str, list[BankStatement]] = {}
    for statement in statements:
        by_name.setdefault(statement.account, []).append(statement)
    return [_Account(name, by_name[name]) for name in sorted(by_name)]


def _is_same_by_name(one: _Account, other: _Account) -> bool:
    if not (one.name and other.name):
        return UNNAMED in (one.name, other.name)
    return not (one.is_named_by_settings and other.is_named_by_settings) and is_same_number(one.name, other.name)


def _rename(accounts: Sequence[_Account]) -> str:
    """Give the accounts the name that was first in use, so that a download in a new format renames nothing."""

    def seniority(account: _Account) -> tuple[bool, date, bool, int, str]:
        return not account.name, account.first_day, not is_iban(account.name), -len(account.name), account.name

    kept = min(accounts, key=seniority)
    for account in accounts:
        for statement in account.statements:
            statement.account = kept.name
    return kept.name


def _join_if_alike(one: _Account, other: _Account, statements: Sequence[BankStatement], intake: Intake) -> None:
    """Join two accounts that show the same lines, or warn if in doubt. `one` has no name, if either has none."""
    shared = len(one.lines & other.lines)
    ours, theirs = one.end_of_day_balances, other.end_of_day_balances
    agreeing = Counter(ours[day] == theirs[day] for day in ours.keys() & theirs.keys())
    if (is_iban(one.name) and is_iban(other.name)) or (agreeing[False] and not agreeing[True]):
        return
    first, last = max(one.first_day, other.first_day), min(one.last_day, other.last_day)
    fewest = min(sum(first <= day <= last for day, _, _ in account.lines) for account in (one, other))
    is_alike = shared > 0 and 2 * shared > fewest
    is_certain = is_alike and (shared >= _NO_COINCIDENCE or agreeing[True] or one.lines == other.lines)
    is_sequel = not one.name and (one.leads_to(other) or other.leads_to(one))
    may_be_one = may_be_same_number(one.name, other.name) and not (
        one.is_named_by_settings and other.is_named_by_settings
    )
    is_unnamed_and_taken = not one.name and bool(one.statements[0].account)
    if (is_certain or is_sequel) and may_be_one and not is_unnamed_and_taken:
        names = {account.statements[0].account for account in (one, other)}
        name = _rename([account for account in _by_name(statements) if account.name in names])
        why = "show the same lines" if is_certain else "follow on from each other"
        intake.caveat(f"{one.file} and {other.file} {why}, so both are taken to be of the account {name}.")
    elif is_certain or (is_alike and may_be_one):
        intake.warn(_alike(one, other))


def _alike(one: _Account, other: _Account) -> Doubt:
    facts = {"first_file": one.file, "second_file": other.file, "first": one.name or UNNAMED, "second": other.name}
    found = (
        f"{one.file} and {other.file} have lines of the same days and amounts, and each is counted, as they are of the "
        f"accounts {shown(one.name or UNNAMED)} and {shown(other.name)}. If those are one account,"
    )
    unnamed, named = (other, one) if other.is_named_by_settings and one.name else (one, other)
    if unnamed.name and not unnamed.is_named_by_settings:
        return doubt("accounts_alike", f"{found} remove one of the files", **facts)
    advice = setting_advice(source_section(unnamed.file), "account", named.name)
    return doubt("accounts_alike_unnamed", f"{found} say so. {advice}", **facts, file=unnamed.file, account=named.name)
