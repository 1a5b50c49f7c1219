"""The period as a beancount ledger that is complete in itself, so that `bean-check` is an outside judge of it.

Unlike the other journals it has the bank's side, and goes day by day, since each stated balance is asserted.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from tieout.cash.balances import Account
from tieout.cash.journal import CLEARING, role_of
from tieout.cash.stated_points import DAY, Point
from tieout.cash.totals import MovementTotal
from tieout.closing.build import Close
from tieout.closing.files import BEANCOUNT
from tieout.ledger.cash_kinds import BANK_LINE, CASH_KINDS
from tieout.money import ZERO, total, trimmed
from tieout.reports.text import printable

_USUAL_NAMES = {
    "sales": "Income:Sales", "tax": "Liabilities:SalesTax", "refunds": "Income:Refunds",
    "chargebacks": "Income:Chargebacks", "fees": "Expenses:PaymentFees", "reserves": "Assets:ProcessorReserves",
    "in_transit": "Assets:InTransit", "exchange_differences": "Expenses:ExchangeDifferences",
    "suspense": "Equity:Suspense",
}  # fmt: skip
_OPENING = "Equity:OpeningBalances"
_ACROSS_MIDNIGHT = "Assets:BetweenTimeZones"
_ACCOUNT_NAME = re.compile("(Assets|Liabilities|Equity|Income|Expenses)(:[A-Z0-9][A-Za-z0-9-]*)+")
_BANK_LINES = f"""
select account, account_day, amount, currency, value, paired_kind is not null, party, text
from saved_movements
where kind = '{BANK_LINE.name}' and is_in_accounts_period
order by account_day, account, file, line, id
"""


class Leg(NamedTuple):
    account: str
    amount: Decimal
    currency: str
    value: Decimal | None = None  # In the company's currency, where that is another.


class Transaction(NamedTuple):
    day: date
    payee: str
    narration: str
    legs: list[Leg]


class Assertion(NamedTuple):
    day: date  # At whose start it holds.
    account: str
    amount: Decimal
    currency: str
    at: str


def write_beancount(close: Close, folder: Path) -> None:
    (folder / BEANCOUNT).write_text("\n".join(_Ledger(close).lines()) + "\n", encoding="utf-8", newline="\n")


class _Ledger:
    def __init__(self, close: Close) -> None:
        self._close, self._code = close, close.currency.code
        days = [day for each in close.totals for day in (each.day, each.account_day) if day]
        days += [point.day for account in close.accounts for point in account.points]
        self._first_day = close.period.first or min(days, default=close.period.last or date(1970, 1, 2))

    def lines(self) -> Iterator[str]:
        close = self._close
        transactions = sorted(
            [*self._openings(), *self._processors(), *self._bank(), *self._prior()], key=lambda each: each.day
        )
        assertions = [each for account in close.accounts for each in self._assertions(account)]
        title = f"{close.company} {close.period}{'' if close.signature else ' (DRAFT)'}"
        yield f'option "title" {_quoted(title.strip())}'
        yield f'option "operating_currency" "{self._code}"\n'
        names = {leg.account for each in transactions for leg in each.legs} | {each.account for each in assertions}
        opened_on = min([self._first_day - DAY, *(each.day for each in transactions[:1])])
        yield from (f"{opened_on} open {name}" for name in sorted(names))
        for each in transactions:
            yield f"\n{each.day} * {_quoted(each.payee)} {_quoted(each.narration)}"
            for leg in each.legs:
                cost = "" if leg.value is None else f" @@ {trimmed(abs(leg.value)):f} {self._code}"
                yield f"  {leg.account}  {trimmed(leg.amount):f} {leg.currency}{cost}"
        yield ""
        for stated in sorted(assertions):  # Without ~ 0, beancount lets a balance be a cent out.
            amount = f"{trimmed(stated.amount):f} ~ 0 {stated.currency}"
            yield f"{stated.day} balance {stated.account}  {amount} ; {printable(stated.at)}"

    def _openings(self) -> Iterator[Transaction]:
        close, eve = self._close, self._first_day - DAY
        for account in close.accounts:
            amount, narration = account.opening, "Opening balance"
            if amount is None and (points := self._points(account)):
                amount = points[0].origin + account.movements.through(eve)
                narration += f", worked back from {points[0].at}"
            if amount:
                legs = [Leg(_holder(account.name), amount, account.currency), Leg(_OPENING, -amount, account.currency)]
                yield Transaction(eve, account.name, narration, legs)
        if value := total(each.sent.value or ZERO for each in close.payouts if each.sent.day <= eve):
            legs = [Leg(self._named("in_transit"), value, self._code), Leg(_OPENING, -value, self._code)]
            yield Transaction(eve, "", "Earlier payouts that had not arrived", legs)

    def _processors(self) -> Iterator[Transaction]:
        """A movement that is in the period by only one of its two days waits in an account of its own."""
        by_day: dict[tuple[date, str, str], list[Leg]] = defaultdict(list)
        for each in self._close.totals:
            if each.is_at_bank:
                continue
            is_held_now = each.is_in_accounts_period or not each.moves_balance
            day = each.account_day if each.account_day and each.is_in_accounts_period else each.day
            holder = _holder(each.account) if is_held_now else _ACROSS_MIDNIGHT
            if (against := CASH_KINDS[each.kind].posted_against) != CLEARING:
                holder = self._named(against)
            if each.is_receipt:  # It takes its part of the bank line out of suspense.
                holder = self._named("suspense")
            value = None if each.lacks_rate else each.value
            by_day[day, each.account, CASH_KINDS[each.kind].title] += self._legs(
                holder, each.amount, each.currency, value, self._shares(each)
            )
        for (day, account, title), legs in by_day.items():
            yield Transaction(day, account, title, legs)

    def _prior(self) -> Iterator[Transaction]:
        """The opening balances have these changes in them already."""
        for each in self._close.prior.totals:
            legs = self._legs(_OPENING, each.value, self._code, each.value, self._shares(each))
            yield Transaction(each.day, each.account, f"{CASH_KINDS[each.kind].title} (prior periods)", legs)

    def _shares(self, movements: MovementTotal) -> tuple[str, Decimal]:
        """The account on the other side, and how much of the value is tax."""
        if not movements.is_in_period:
            return _ACROSS_MIDNIGHT, ZERO
        return self._named(role_of(movements)), ZERO if movements.is_left_out else movements.tax_value

    def _bank(self) -> Iterator[Transaction]:
        for account, day, amount, currency, value, is_paired, party, text in self._close.engine.rows(_BANK_LINES):
            other = self._named("in_transit" if is_paired else "suspense")
            legs = self._legs(_holder(account), amount, currency, value, (other, ZERO))
            yield Transaction(day, party or "", text or "", legs)

    def _legs(
        self, holder: str, amount: Decimal, currency: str, value: Decimal | None, shares: tuple[str, Decimal]
    ) -> list[Leg]:
        other, tax = shares
        if value is None or (currency == self._code and value != amount):  # No rate, or a part of the minor unit.
            return [Leg(holder, amount, currency), Leg(other, -amount, currency)]
        legs = [Leg(holder, amount, currency, None if currency == self._code else value)]
        legs.append(Leg(other, tax - value, self._code))
        return [*legs, Leg(self._named("tax"), -tax, self._code)] if tax else legs

    def _points(self, account: Account) -> list[Point]:
        """The period's stated balances that stand between two days. Beancount can assert no others."""
        eve, last = self._first_day - DAY, self._close.period.last_or_max
        return [
            point
            for point in account.points
            if eve <= _day_ended(point) <= last and point.moved == account.movements.through(_day_ended(point))
        ]

    def _assertions(self, account: Account) -> Iterator[Assertion]:
        for point in self._points(account):
            day = _day_ended(point) + DAY
            yield Assertion(day, _holder(account.name), point.balance.amount, account.currency, point.at)

    def _named(self, role: str) -> str:
        """The firm's own name for an account serves, if beancount can take it."""
        own = str(getattr(self._close.journal.chart, role))
        return own if _ACCOUNT_NAME.fullmatch(own) else _USUAL_NAMES[role]


def _day_ended(point: Point) -> date:
    return point.day - DAY if point.is_opening else point.day


def _holder(account: str) -> str:
    """A name that loses anything on the way gets a digest, so that no two accounts become one."""
    name = re.sub("[^A-Za-z0-9]+", "-", re.sub("_([a-z])", lambda found: found[1].upper(), account)).strip("-")
    if not re.fullmatch("[a-z][a-z0-9]*(-[a-z0-9]+|_[a-z][a-z0-9]*)*|[A-Z0-9]{2,}", account):
        name = f"{name}-{hashlib.sha256(account.encode()).hexdigest()[:6]}".lstrip("-")
    return f"Assets:Accounts:{name[0].upper()}{name[1:]}"


def _quoted(text: str) -> str:
    return '"' + printable(text).replace("\\", "\\\\").replace('"', '\\"') + '"'
