"""All the period's postings as a beancount ledger, so that `bean-check` judges the very books that are posted.

It goes day by day, since each stated balance is asserted. What is in a journal too has that journal's number.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from tieout.books.journal import journal_day
from tieout.closing.build import Close
from tieout.closing.files import BEANCOUNT
from tieout.engines.sql import literal
from tieout.model.period import DAY, day_before
from tieout.model.roles import ROLES, given_name
from tieout.money import ZERO, total, trimmed
from tieout.outputs.text import printable

_ACCOUNT_NAME = re.compile("(Assets|Liabilities|Equity|Income|Expenses)(:[A-Z0-9][A-Za-z0-9-]*)+")
_BELOW_THE_MINOR_UNIT = "Expenses:Rounding"
# The first columns make a transaction. A bank line is one, and so is a processor's day of one kind of entry.
# A change to a signed period stands before the first day, since the stated balances have it from then on.
_POSTINGS = """
select
    if(is_prior, {eve}, day), day, kind <> 'opening', account, id, journal, is_prior, if(id is null, kind, null),
    party, description, role, holder, currency, amount, value
from postings
order by 1, 2, 3, 4, 5, 6, 7, 8, not is_debit_side, role, description, currency, amount
"""


class _Posting(NamedTuple):
    party: str | None
    description: str
    role: str
    holder: str
    currency: str
    amount: Decimal
    value: Decimal | None


def write_beancount(close: Close, folder: Path) -> None:
    (folder / BEANCOUNT).write_text("\n".join(_Beancount(close).lines()) + "\n", encoding="utf-8", newline="\n")


class _Beancount:
    def __init__(self, close: Close) -> None:
        self._close, self._code = close, close.currency.code
        self._names_in_use: set[str] = set()

    def lines(self) -> Iterator[str]:
        close = self._close
        body = [*self._transactions(), "", *sorted(self._assertions())]
        title = f"{close.company} {close.period}{'' if close.signature else ' (DRAFT)'}"
        yield f'option "title" {_quoted(title.strip())}'
        # Beancount divides a total price by the amount, and multiplies it back.
        yield f'option "inferred_tolerance_default" "{self._code}:0.000001"'
        yield f'option "operating_currency" "{self._code}"\n'
        yield from (f"{day_before(close.days.first)} open {name}" for name in sorted(self._names_in_use))
        yield from body

    def _transactions(self) -> Iterator[str]:
        close = self._close
        all_rows = close.engine.rows(_POSTINGS.format(eve=literal(day_before(close.days.first))))
        for (day, posted_on, _, account, _, journal, is_prior, _), rows in groupby(all_rows, lambda row: row[:8]):
            postings = [_Posting(*row[8:]) for row in rows]
            payee = next((posting.party for posting in postings if posting.party), account or "")
            narration = "; ".join(dict.fromkeys(posting.description for posting in postings if posting.description))
            yield f"\n{day} * {_quoted(payee)} {_quoted(narration + (' (prior periods)' if is_prior else ''))}"
            if journal:
                yield f"  journal: {_quoted(close.journal.number(journal, journal_day(posted_on, close.period)))}"
            yield from self._legs(postings)

    def _legs(self, postings: Sequence[_Posting]) -> Iterator[str]:
        """A bank or a processor holds its own currency. The other accounts hold values, where there is a rate."""
        sums: dict[tuple[str, str, bool], list[Decimal]] = defaultdict(lambda: [ZERO, ZERO])
        for _, _, role, holder, currency, amount, value in postings:
            name = self._name(role, holder, currency)
            if value is not None and ROLES[role].kept_by != "account":
                currency, amount = self._code, value
            sums[name, currency, value is None][0] += amount
            sums[name, currency, value is None][1] += value or ZERO
        unbalanced = []
        for (name, currency, lacks_rate), (amount, value) in sums.items():
            if lacks_rate or currency == self._code:
                yield _leg(name, amount, currency)
                unbalanced += [] if lacks_rate else [value - amount]
            elif amount * value > 0:
                yield f"{_leg(name, amount, currency)} @@ {trimmed(abs(value)):f} {self._code}"
            else:  # A balance may be nil in its own currency, and still have a value.
                yield f"{_leg(name, amount, currency)} @ 0 {self._code}"
                yield _leg(name, value, self._code)
        if rounding := total(unbalanced):
            self._names_in_use.add(_BELOW_THE_MINOR_UNIT)
            yield _leg(_BELOW_THE_MINOR_UNIT, rounding, self._code)

    def _assertions(self) -> Iterator[str]:
        """Beancount can assert only a balance that stands between two days. Without ~ 0, it lets one be a cent out."""
        days = self._close.days
        for account in self._close.accounts:
            name = self._name("bank" if account.is_bank else "clearing", account.name, account.currency)
            for point in account.points_between_days(day_before(days.first), days.last):
                stated = f"{trimmed(point.balance.amount):f} ~ 0 {account.currency}"
                yield f"{point.day_ended + DAY} balance {name}  {stated} ; {printable(point.at)}"

    def _name(self, role_name: str, account: str, currency: str) -> str:
        """The firm's own name for an account serves, if beancount can take it."""
        role = ROLES[role_name]
        if role.kept_by == "account":
            name = f"{role.beancount_name}:{_as_a_name(account)}{'' if currency == self._code else f'--{currency}'}"
        else:
            given = given_name(self._close.journal.chart, role, account) or ""
            usual = f"{role.beancount_name}:{_as_a_name(account)}" if role.kept_by == "name" else role.beancount_name
            name = given if _ACCOUNT_NAME.fullmatch(given) else usual
        self._names_in_use.add(name)
        return name


def _leg(name: str, amount: Decimal, currency: str) -> str:
    return f"  {name}  {trimmed(amount):f} {currency}"


def _as_a_name(account: str) -> str:
    """A name that loses anything on the way gets a digest, so that no two accounts become one."""
    name = re.sub("[^A-Za-z0-9]+", "-", re.sub("_([a-z])", lambda found: found[1].upper(), account)).strip("-")
    if not re.fullmatch("[a-z][a-z0-9]*(-[a-z0-9]+|_[a-z][a-z0-9]*)*|[A-Z0-9]{2,}", account):
        name = f"{name}-{hashlib.sha256(account.encode()).hexdigest()[:6]}".lstrip("-")
    return name[0].upper() + name[1:]


def _quoted(text: str) -> str:
    return '"' + printable(text).replace("\\", "\\\\").replace('"', '\\"') + '"'
