"""One balanced entry for each processor and month, against its clearing account. It never posts to the bank."""

import calendar
import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from itertools import groupby
from typing import NamedTuple

from tieout.cash.amounts import amount_in
from tieout.cash.balances import Account
from tieout.cash.totals import MovementTotal
from tieout.engines import Engine
from tieout.errors import InputError, Problem, shown
from tieout.ledger.cash_kinds import CASH_KINDS
from tieout.ledger.kinds import PAYMENT
from tieout.ledger.period import Period
from tieout.money import ZERO, Currency, total
from tieout.reports.model import counted
from tieout.settings import Chart, nearest

CLEARING = "clearing"
USUAL_NAMES = {
    "sales": "Sales", "tax": "Sales tax", "refunds": "Refunds", "chargebacks": "Chargebacks", "fees": "Payment fees",
    "reserves": "Processor reserves", "in_transit": "Payouts in transit",
    "exchange_differences": "Exchange differences", "suspense": "Suspense",
    "holding": "Takings to apply to invoices",
}  # fmt: skip
"""For each key of [accounts], the name that it has until the firm gives its own."""

_LEFT_OUT = "Money that the rules left out of revenue"
_LONGEST_CODE = 8  # QuickBooks takes a journal number of 21 characters.
_USUAL_ACCOUNTS = {"stripe", "paypal", "shopify", "shopify_payments"}  # The settings may come before the downloads.


class Posting(NamedTuple):
    role: str  # A key of [accounts].
    description: str
    debit: Decimal  # A credit is negative.


@dataclass(frozen=True)
class JournalEntry:
    source_account: str
    day: date
    postings: list[Posting]
    is_draft: bool = True

    @property
    def number(self) -> str:
        code = self.source_account
        if not re.fullmatch(f"[a-z0-9_-]{{1,{_LONGEST_CODE}}}", code):
            code = re.sub("[^a-z0-9]", "", code.lower())[:4] + hashlib.sha256(code.encode()).hexdigest()[:4]
        return f"{'DRAFT-' if self.is_draft else ''}{self.day:%y%m%d}-{code}"


@dataclass(frozen=True)
class Journal:
    entries: list[JournalEntry]
    notes: list[str]
    chart: Chart

    def as_signed(self) -> "Journal":
        return replace(self, entries=[replace(entry, is_draft=False) for entry in self.entries])

    def own_account(self, entry: JournalEntry, posting: Posting) -> str | None:
        """The account as the settings name it, if they do."""
        given = getattr(self.chart, posting.role)
        given = given.get(entry.source_account) if isinstance(given, dict) else given
        return None if given is None else str(given)

    def account(self, entry: JournalEntry, posting: Posting) -> str:
        usual = USUAL_NAMES.get(posting.role, f"{entry.source_account} clearing")
        return self.own_account(entry, posting) or usual


def build_journal(
    totals: Sequence[MovementTotal],
    of_prior_periods: Sequence[MovementTotal],
    accounts: Sequence[Account],
    chart: Chart,
    currency: Currency,
    period: Period,
    *,
    takings_are_invoiced: bool = False,
) -> Journal:
    """The package has booked each invoice as a sale, with its tax, and records the receipts at the bank by itself."""
    posted = [each for each in totals if _is_posted(each, chart)]
    caught_up = [each for each in of_prior_periods if _is_posted(each, chart)]
    postings: dict[tuple[date, str], list[Posting]] = defaultdict(list)
    for movements, remark in (posted, ""), (caught_up, " (prior periods)"):
        for (day, name), its in _by_month(movements, period).items():
            postings[day, name] += _postings(name + remark, its, currency, takings_are_invoiced)
    entries = [JournalEntry(name, day, its) for (day, name), its in sorted(postings.items())]
    processors = [each for each in accounts if not (each.is_bank or each.is_dormant or each.name in chart.leave_out)]
    notes = list(_on_sales([each for each in totals if each.is_in_period], chart, takings_are_invoiced))
    notes += [*_limits(posted, chart, currency), *_lacking_rates(totals)]
    for name, currencies in groupby(processors, key=lambda account: account.name):
        holdings = " and ".join(_what_clearing_holds(account, posted) for account in currencies)
        notes.append(f"Once this is posted, the clearing account of {name} should {holdings}.")
    return Journal([entry for entry in entries if entry.postings], notes, chart)


def role_of(movements: MovementTotal) -> str:
    return "suspense" if movements.is_left_out else CASH_KINDS[movements.kind].posted_to


def _is_posted(movements: MovementTotal, chart: Chart) -> bool:
    return not (movements.is_at_bank or movements.is_receipt or movements.account in chart.leave_out)


def _is_takings(movements: MovementTotal) -> bool:
    return movements.kind == PAYMENT.name and not movements.is_left_out


def _by_month(totals: Sequence[MovementTotal], period: Period) -> dict[tuple[date, str], list[MovementTotal]]:
    """By the day of their entry, and by account."""
    by_month = defaultdict(list)
    for each in totals:
        if each.is_in_period:
            by_month[min(_end_of_month(each.day), period.last_or_max), each.account].append(each)
    return by_month


def _postings(account: str, totals: Sequence[MovementTotal], currency: Currency, are_invoiced: bool) -> list[Posting]:
    credits: dict[tuple[str, str], Decimal] = defaultdict(Decimal)
    for each in sorted(totals, key=lambda each: (each.is_left_out, list(CASH_KINDS).index(each.kind))):
        if are_invoiced and _is_takings(each):
            credits["holding", "Takings"] += each.value
            continue
        title, tax = (_LEFT_OUT, ZERO) if each.is_left_out else (CASH_KINDS[each.kind].title, each.tax_value)
        credits[role_of(each), title] += each.value - tax
        credits["tax", f"Tax in {each.kind}"] += tax
    for each in totals:
        against = CASH_KINDS[each.kind].posted_against
        credits[against, "Net movement" if against == CLEARING else CASH_KINDS[each.kind].title] -= each.value
    return [
        Posting(role, f"{title}, {account}", currency.rounded(-credit))
        for (role, title), credit in credits.items()
        if credit
    ]


def _on_sales(in_period: Sequence[MovementTotal], chart: Chart, are_invoiced: bool) -> Iterator[str]:
    if any(each.is_receipt for each in in_period):
        yield "Receipts at the bank are not in the journal. Record them in the package, as allocations.csv has them."
    takings = [each for each in in_period if _is_posted(each, chart) and _is_takings(each)]
    if takings and are_invoiced:
        yield (
            "There are invoices, so takings go to a holding account: apply them to the invoices from there. If they "
            'are never invoiced, put takings = "not invoiced" under [close], and they go to sales.'
        )
    elif untaxed := ", ".join(sorted({each.account for each in takings if each.taxed_row_count < each.row_count})):
        yield f"Tax is split out only where a source states it. Sales of {untaxed} may still have tax in them."


def _limits(totals: Sequence[MovementTotal], chart: Chart, currency: Currency) -> Iterator[str]:
    in_period = [each for each in totals if each.is_in_period]
    if foreign := sorted({each.currency for each in in_period if each.moves_balance} - {currency.code}):
        yield f"Balances in {', '.join(foreign)} are not revalued: each movement stays at the rate of its day."
    if chart.leave_out:
        yield f"The settings leave out {', '.join(chart.leave_out)}."


def _lacking_rates(totals: Sequence[MovementTotal]) -> Iterator[str]:
    in_period = [each for each in totals if each.is_in_period]
    for account, code in sorted({(each.account, each.currency) for each in in_period if each.lacks_rate}):
        lacking = [each for each in in_period if each.lacks_rate and (each.account, each.currency) == (account, code)]
        rows, amount = sum(each.row_count for each in lacking), total(each.amount for each in lacking)
        yield (
            f"The journal and the bridge lack {counted(rows, 'movement')} of {account}, {amount_in(amount, code)} in "
            "all, for want of a rate."
        )


def _what_clearing_holds(account: Account, totals: Sequence[MovementTotal]) -> str:
    """The journal goes by the company's days, and the balance by the processor's."""
    its = [each for each in totals if (each.account, each.currency) == (account.name, account.currency)]
    its = [each for each in its if each.moves_balance]
    if account.closing is None:
        moved = total(each.amount for each in its if each.is_in_period)
        return f"have moved by {amount_in(moved, account.currency)} (no balance is stated)"
    held = account.closing
    for each in its:
        if each.account_day and each.is_in_period and not each.is_in_accounts_period and each.day < each.account_day:
            held += each.amount
        elif each.account_day and not each.is_in_period and each.day > each.account_day:
            held -= each.amount
    return f"hold {amount_in(held, account.currency)}"


def _end_of_month(day: date) -> date:
    return day.replace(day=calendar.monthrange(day.year, day.month)[1])


def refuse_unknown_accounts(chart: Chart, engine: Engine) -> None:
    """A misspelt name would have a processor posted twice, or to another account. Any date's accounts are known."""
    known = sorted(name for (name,) in engine.rows("select distinct account from movement_totals"))
    cleared = chart.clearing if isinstance(chart.clearing, dict) else {}
    for key, names in ("leave_out", chart.leave_out), ("clearing", tuple(cleared)):
        for name in names:
            if name not in known and name not in _USUAL_ACCOUNTS:
                found = f"no download has the account {shown(name)}"
                raise InputError(Problem(f"tieout.toml, [accounts] {key}", found, nearest(name, known)))
