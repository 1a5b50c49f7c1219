"""Which statements are of one account. Their names say so, or else the lines and balances that they share."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from datetime import date
from itertools import combinations
from operator import attrgetter

from tieout.doubts import Doubt, doubt
from tieout.errors import shown
from tieout.settings import setting_advice, source_section
from tieout.sources.bank.account_names import is_iban, is_same_number, may_be_same_number
from tieout.sources.bank.carrying_on import ask_about_strays, carry_on_named_accounts
from tieout.sources.bank.line_ids import plain_id
from tieout.sources.bank.statements import UNNAMED, BankStatement
from tieout.sources.intake import Intake

_NO_COINCIDENCE = 3  # So many lines, each of the same day and amount.


class _Account:
    """The statements that go by one name."""

    def __init__(self, statements: list[BankStatement]) -> None:
        self.statements, self.name, self.file = statements, statements[0].account, statements[0].file
        self.is_named_by_settings = all(statement.is_named_by_settings for statement in statements)
        days = [day for statement in statements for day in statement.days]
        self.first_day, self.last_day = min(days, default=date.max), max(days, default=date.min)
        self.lines = {(line.day, own.currency, line.amount) for own in statements for line in own.lines}
        self.day_ends = {(line.day, own.currency): after for own in statements for line, _, after in own.steps()}

    def is_in_use_as(self, name: str, intake: Intake) -> bool:
        """Whether a signed close has an account of that name, or a decision names one of its lines under it."""
        return name in intake.lines_in_use.signed_accounts or any(
            intake.lines_in_use.is_decided(name, own.currency, plain_id(line, own.currency), line.amount)
            for own in self.statements
            for line in own.lines
        )

    def call(self, name: str) -> None:
        for statement in self.statements:
            statement.account = name

    def leads_to(self, other: "_Account") -> bool:
        """Whether the other starts with the very balance at which this one ends."""
        ends = {
            (own.currency, own.closing.amount) for own in self.statements if own.closing and self.last_day in own.days
        }
        starts = (own for own in other.statements if other.first_day in own.days)
        return self.last_day <= other.first_day and any(
            own.opening and own.opening.amount and (own.currency, own.opening.amount) in ends for own in starts
        )

    def likeness(self, other: "_Account") -> tuple[bool, bool]:
        """Whether the two have mostly the same lines on the days that they share, and whether that is no chance."""
        shared, days = len(self.lines & other.lines), (self.first_day, self.last_day, other.first_day, other.last_day)
        first, last = max(days[::2]), min(days[1::2])
        fewest = min(sum(first <= day <= last for day, _, _ in account.lines) for account in (self, other))
        share_a_balance = bool(self.day_ends.items() & other.day_ends.items())
        is_alike = 2 * shared > fewest and (share_a_balance or self.day_ends.keys().isdisjoint(other.day_ends))
        return is_alike, is_alike and (shared >= _NO_COINCIDENCE or share_a_balance or self.lines == other.lines)


def settle_accounts(statements: Sequence[BankStatement], intake: Intake) -> None:
    """Give all the statements of one account one name."""
    for statement in statements:
        statement.own_name = statement.account
    carry_on_named_accounts(statements, intake)
    accounts = _accounts(statements)
    for account in accounts:
        fitting = [other for other in accounts if other is not account and _is_same_by_name(account, other)]
        # A bare number that fits two accounts of different banks is neither's.
        if fitting and all(is_same_number(one.name, other.name) for one, other in combinations(fitting, 2)):
            _rename([account, *fitting])
    for one, other in combinations(_accounts(statements), 2):
        are_told_apart = (is_iban(one.name) and is_iban(other.name)) or (one.name and one.file == other.file)
        if one.statements[0].account != other.statements[0].account and not are_told_apart:
            _join_if_alike(one, other, statements, intake)
    ask_about_strays(statements, intake)
    for statement in statements:
        statement.account = statement.account or UNNAMED
    _part_namesakes(statements, intake)
    _keep_names_in_use(statements, intake)


def _accounts(
    statements: Sequence[BankStatement], key: Callable[..., Hashable] = attrgetter("account")
) -> list[_Account]:
    grouped: dict[Hashable, list[BankStatement]] = defaultdict(list)
    for statement in sorted(statements, key=attrgetter("account")):
        grouped[key(statement)].append(statement)
    return [_Account(group) for group in grouped.values()]


def _is_same_by_name(one: _Account, other: _Account) -> bool:
    if not (one.name and other.name):
        return UNNAMED in (one.name, other.name)
    return not (one.is_named_by_settings and other.is_named_by_settings) and is_same_number(one.name, other.name)


def _rename(accounts: Sequence[_Account]) -> str:
    """Give the accounts the name that was first in use, so that a download in a new format renames nothing."""
    kept = min(accounts, key=lambda own: (not own.name, own.first_day, not is_iban(own.name), -len(own.name), own.name))
    for account in accounts:
        account.call(kept.name)
    return kept.name


def _join_if_alike(one: _Account, other: _Account, statements: Sequence[BankStatement], intake: Intake) -> None:
    """Join two accounts that show the same lines, or warn if in doubt. `one` has no name, if either has none."""
    is_alike, is_certain = one.likeness(other)
    is_sequel = not one.name and (one.leads_to(other) or other.leads_to(one))
    are_named_apart = one.is_named_by_settings and other.is_named_by_settings
    may_be_one = may_be_same_number(one.name, other.name) and not are_named_apart
    is_unnamed_and_taken = not one.name and bool(one.statements[0].account)
    if (is_certain or is_sequel) and may_be_one and not is_unnamed_and_taken:
        names = {account.statements[0].account for account in (one, other)}
        name = _rename([account for account in _accounts(statements) if account.name in names])
        why = "show the same lines" if is_certain else "follow on from each other"
        intake.caveat(f"{one.file} and {other.file} {why}, so both are taken to be of the account {name}.")
    elif is_certain or (is_alike and may_be_one):
        intake.warn(_alike(one, other))


def _part_namesakes(statements: Sequence[BankStatement], intake: Intake) -> None:
    """Of accounts with one number and another bank or type, the oldest keeps the bare number.

    Which is oldest changes when downloads are put away. So a longer name that is signed or decided stays.
    """

    def seniority(account: _Account) -> tuple[date, bool, tuple[str, str]]:
        bank_and_type = account.statements[0].bank_and_type
        return account.first_day.replace(day=1), "checking" not in bank_and_type, bank_and_type

    accounts = _accounts(statements, attrgetter("account", "currency", "bank_and_type"))
    for account in accounts:
        marks = list(filter(None, account.statements[0].bank_and_type))
        longer = [f"{account.name} {suffix}" for suffix in dict.fromkeys([" ".join(marks), *marks]) if suffix]
        for name in longer:
            if account.is_in_use_as(name, intake):
                account.call(name)
                break
    for senior, junior in combinations(sorted(accounts, key=seniority), 2):
        one, other = senior.statements[0], junior.statements[0]
        pairs = zip(one.bank_and_type, other.bank_and_type, strict=True)
        differences = [theirs for ours, theirs in pairs if ours and theirs and ours != theirs]
        are_namesakes = (one.account, one.currency) == (other.account, other.currency)
        if are_namesakes and differences and (one.file == other.file or not all(senior.likeness(junior))):
            junior.call(" ".join([one.account, *differences]))


def _keep_names_in_use(statements: Sequence[BankStatement], intake: Intake) -> None:
    """Keys and signed balances hold the account's name. So such a one stays, though a later file has another."""
    accounts = _accounts(statements)
    for account in accounts:
        former = {own.own_name or UNNAMED for own in account.statements} - {other.name for other in accounts}
        kept = next((name for name in sorted(former) if account.is_in_use_as(name, intake)), None)
        if kept and not account.is_in_use_as(account.name, intake):
            intake.caveat(f"The account {account.name} keeps the name {kept}, under which it was decided or signed.")
            account.call(kept)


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
