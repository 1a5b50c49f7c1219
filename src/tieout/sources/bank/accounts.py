"""Which statements are of one account. Their names say so, or else the lines and balances that they share."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from functools import cached_property
from itertools import combinations

from tieout.errors import shown
from tieout.settings import setting_advice, source_section
from tieout.sources.bank.account_names import is_iban, is_same_number, may_be_same_number
from tieout.sources.bank.printed import Printed
from tieout.sources.intake import Intake

UNNAMED = "bank"
_NO_COINCIDENCE = 3  # So many lines, each of the same day and amount.


class _Account:
    """The statements that go by one name."""

    def __init__(self, name: str, statements: list[Printed]) -> None:
        self.name, self.statements, self.file = name, statements, statements[0].file
        self.is_named_by_settings = all(each.is_named_by_settings for each in statements)
        days = [day for each in statements for day in each.days]
        self.first_day, self.last_day = min(days, default=date.max), max(days, default=date.min)

    @cached_property
    def lines(self) -> set[tuple[date, str, Decimal]]:
        return {(entry.day, each.currency, entry.amount) for each in self.statements for entry in each.entries}

    @cached_property
    def days_ends(self) -> dict[tuple[date, str], Decimal]:
        """The balance after each day on which something moved, where that can be told."""
        ends = {}
        for statement in self.statements:
            if statement.opening:
                balance = statement.opening.amount
                for entry in sorted(statement.entries, key=lambda entry: entry.day):
                    balance += entry.amount
                    ends[entry.day, statement.currency] = balance
        return ends

    def leads_to(self, other: "_Account") -> bool:
        """Whether the other starts with the very balance at which this one ends."""
        closings = {
            (each.currency, each.closing.amount)
            for each in self.statements
            if each.closing and self.last_day in each.days
        }
        openings = {
            (each.currency, each.opening.amount)
            for each in other.statements
            if each.opening and other.first_day in each.days
        }
        return self.last_day <= other.first_day and any(amount for _, amount in closings & openings)


def settle_accounts(statements: Sequence[Printed], intake: Intake) -> None:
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


def _by_name(statements: Sequence[Printed]) -> list[_Account]:
    by_name: dict[str, list[Printed]] = {}
    for statement in statements:
        by_name.setdefault(statement.account, []).append(statement)
    return [_Account(name, by_name[name]) for name in sorted(by_name)]


def _is_same_by_name(one: _Account, other: _Account) -> bool:
    if not (one.name and other.name):
        return UNNAMED in (one.name, other.name)
    return not (one.is_named_by_settings and other.is_named_by_settings) and is_same_number(one.name, other.name)


def _rename(accounts: Sequence[_Account]) -> str:
    """The name that was first in use stays, so that a download in a new format renames nothing."""
    kept = min(
        accounts,
        key=lambda each: (not each.name, each.first_day, not is_iban(each.name), -len(each.name), each.name),
    )
    for account in accounts:
        for statement in account.statements:
            statement.account = kept.name
    return kept.name


def _join_if_alike(one: _Account, other: _Account, statements: Sequence[Printed], intake: Intake) -> None:
    """`one` is the account with no name, if either is."""
    shared = len(one.lines & other.lines)
    agreeing = Counter(
        one.days_ends[day] == other.days_ends[day] for day in one.days_ends.keys() & other.days_ends.keys()
    )
    if (is_iban(one.name) and is_iban(other.name)) or (agreeing[False] and not agreeing[True]):
        return
    first, last = max(one.first_day, other.first_day), min(one.last_day, other.last_day)
    fewest = min(sum(first <= day <= last for day, _, _ in each.lines) for each in (one, other))
    is_alike = shared > 0 and 2 * shared > fewest
    is_certain = is_alike and (shared >= _NO_COINCIDENCE or agreeing[True] or one.lines == other.lines)
    is_sequel = not one.name and (one.leads_to(other) or other.leads_to(one))
    may_be_one = may_be_same_number(one.name, other.name) and not (
        one.is_named_by_settings and other.is_named_by_settings
    )
    is_unnamed_and_taken = not one.name and bool(one.statements[0].account)
    if (is_certain or is_sequel) and may_be_one and not is_unnamed_and_taken:
        names = {each.statements[0].account for each in (one, other)}
        name = _rename([each for each in _by_name(statements) if each.name in names])
        why = "show the same lines" if is_certain else "follow on from each other"
        intake.caveat(f"{one.file} and {other.file} {why}, so both are taken to be of the account {name}.")
    elif is_certain or (is_alike and may_be_one):
        found = f"{one.file} and {other.file} have lines of the same days and amounts, and each is counted, as they are"
        found += f" of the accounts {shown(one.name or UNNAMED)} and {shown(other.name)}."
        unnamed, named = (other, one) if other.is_named_by_settings and one.name else (one, other)
        remedy = "remove one of the files"
        if not unnamed.name or unnamed.is_named_by_settings:
            remedy = f"say so. {setting_advice(source_section(unnamed.file), 'account', named.name)}"
        intake.warn(f"{found} If those are one account, {remedy}")
