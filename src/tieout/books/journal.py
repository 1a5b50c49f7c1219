"""The postings that the accounting package lacks, as one balanced journal for each processor and month."""

import calendar
import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import groupby
from typing import NamedTuple

from tieout.books.model_values import CATCH_UP, DEFERRAL, WRITE_OFFS
from tieout.books.runner import Runner
from tieout.books.tax_return import TaxBand, notes_on_splits
from tieout.books.views import AccountBalance
from tieout.engines import Engine
from tieout.engines.sql import literal, literals
from tieout.errors import InputError, Problem, shown
from tieout.model.kinds import PAYMENT
from tieout.model.period import Period
from tieout.model.roles import ROLES, Role, account_name, given_name
from tieout.money import ZERO, Currency, amount_in, total
from tieout.outputs.model import counted
from tieout.settings import Chart, nearest
from tieout.sources.registry import SALES_SOURCES

CATCH_UP_NOTE = (
    "journal_catch_up.csv has what your ledger may have already, from before this period. Post each part that it "
    "lacks, and no other. No later close gives it again."
)

_LONGEST_CODE = 8  # QuickBooks takes a journal number of 21 characters.
_SELECTED_BY = ("journal_month", "journal", "is_prior", "journal_role", "journal_holder", "journal_text")


class JournalLine(NamedTuple):
    day: date
    journal: str  # The processor's account, or the word for the write-offs or the catch-up.
    role: Role
    holder: str  # Whose account of that role it is.
    description: str
    debit: Decimal  # A credit is negative.
    selector: dict[str, object]  # The columns of `postings` that pick out its own.


@dataclass(frozen=True)
class Journal:
    lines: list[JournalLine]
    catch_up: list[JournalLine]  # What the ledger may have already, for the controller to post or not.
    notes: list[str]
    chart: Chart
    edition: int | None = None  # None for a draft, and 2 for a period that is signed a second time.

    def number(self, journal: str, day: date) -> str:
        code = journal
        if not re.fullmatch(f"[a-z0-9_-]{{1,{_LONGEST_CODE}}}", code):
            code = re.sub("[^a-z0-9]", "", code.lower())[:4] + hashlib.sha256(code.encode()).hexdigest()[:4]
        number = f"{day:%y%m%d}-{code}"
        return f"DRAFT-{number}" if not self.edition else number if self.edition == 1 else f"{number}-{self.edition}"

    def given_account(self, line: JournalLine) -> str | None:
        return given_name(self.chart, line.role, line.holder)

    def account(self, line: JournalLine) -> str:
        return account_name(self.chart, line.role, line.holder)


def journal_day(day: date, period: Period) -> date:
    """The last of its month, or of the period. What catches up is dated the day before the period."""
    if day < period.first_or_min:
        return day
    return min(day.replace(day=calendar.monthrange(day.year, day.month)[1]), period.last_or_max)


def read_journal(
    runner: Runner,
    balances: Sequence[AccountBalance],
    tax_return: Sequence[TaxBand],
    chart: Chart,
    currency: Currency,
    period: Period,
) -> Journal:
    engine, lines, catch_up = runner.engine, list[JournalLine](), list[JournalLine]()
    _refuse_unknown_accounts(chart, engine)
    for *selected, last_day, debit in engine.rows(runner.query("journal_lines")):
        _, journal, is_prior, role, holder, text = selected
        description = text if journal in (WRITE_OFFS, CATCH_UP, DEFERRAL) else f"{text}, {journal}"
        description += " (prior periods)" * is_prior
        selector = dict(zip(_SELECTED_BY, selected, strict=True))
        line = JournalLine(journal_day(last_day, period), journal, ROLES[role], holder, description, debit, selector)
        (catch_up if journal == CATCH_UP else lines).append(line)
    notes = [
        *_on_sales(engine),
        *notes_on_splits(runner, tax_return, balances, currency),
        *_limits(engine, chart, currency),
        *_on_clearing(engine, balances, chart),
    ]
    return Journal(lines, catch_up, [CATCH_UP_NOTE] * bool(catch_up) + notes, chart)


def _on_sales(engine: Engine) -> Iterator[str]:
    is_takings = f"kind = {literal(PAYMENT.name)} and journal is not null and not is_prior"
    receipts, to_code, to_apply = engine.count_rows(
        "pair_totals",
        [
            "debit = 'bank' and credit = 'receivables'",
            "debit = 'bank' and credit = 'stripe_receivables'",
            f"{is_takings} and credit in ('receivables', 'unapplied', 'takings')",
        ],
    )
    if to_code:
        yield "Bank lines that pay Stripe's invoices are not in the journal. Code them to the account of those debts."
    if receipts:
        yield "Receipts at the bank are not in the journal. Record them in the package, as allocations.csv has them."
    if to_apply:
        yield "There are invoices, so takings go to a holding account: apply them to the invoices from there."


def _limits(engine: Engine, chart: Chart, currency: Currency) -> Iterator[str]:
    unstated = f"stated where not is_known and currency <> {literal(currency.code)} order by all"
    for account, code in engine.rows(f"select account, currency from {unstated}"):
        yield f"No file states the balance of {account} in {code}, so it is not revalued."
    if chart.leave_out:
        yield f"The settings leave out {', '.join(chart.leave_out)}."
    lacking = "pair_totals where lacks_rate and credit <> 'timing' and amount <> 0 group by all order by all"
    of_whom = "if(kind = 'opening', 'the opening balances', coalesce(account, 'the invoices'))"
    for subject, code, rows, amount in engine.rows(
        f"select {of_whom}, currency, sum(row_count), sum(amount) from {lacking}"
    ):
        yield (
            f"The books have no value for {counted(rows, 'posting')} of {subject}, {amount_in(amount, code)} in all, "
            "as no exchange rate is given."
        )
    unrevalued = "pair_totals where lacks_rate and (kind = 'revaluations' or is_catch_up) and amount = 0"
    for day, codes in engine.rows(f"select day, list(distinct currency) from {unrevalued} group by day order by day"):
        yield (
            f"Balances in {', '.join(sorted(codes))} are not revalued on {day}, as no exchange rate is given for that "
            "day, or for the day of a posting."
        )


def _on_clearing(engine: Engine, balances: Sequence[AccountBalance], chart: Chart) -> Iterator[str]:
    """The journal goes by the company's days, so its clearing account has the timing differences in it."""
    timing = {(row.holder, row.kept_in): row.own_closing for row in balances if row.role.name == "timing"}
    roles = literals(["clearing", "timing"])
    query = (
        f"select account, currency, sum(amount) from postings where role in {roles} and kind <> 'opening' group by all"
    )
    moved = {(account, code): amount for account, code, amount in engine.rows(query)}
    cleared = [row for row in balances if row.role.name == "clearing" and row.holder not in chart.leave_out]
    for name, currencies in groupby(cleared, key=lambda row: row.holder):
        holdings = [
            f"have moved by {amount_in(moved.get((name, row.kept_in), ZERO), row.kept_in)} (no balance is stated)"
            if row.own_closing is None
            else f"hold {amount_in(total([row.own_closing, timing.get((name, row.kept_in)) or ZERO]), row.kept_in)}"
            for row in currencies
        ]
        yield f"Once this is posted, the clearing account of {name} should {' and '.join(holdings)}."


def _refuse_unknown_accounts(chart: Chart, engine: Engine) -> None:
    """A misspelt name would have a processor posted twice, or to another account. Any date's accounts are known."""
    query = "select account from movement_totals union select account from stated order by account"
    known = [name for (name,) in engine.rows(query)]
    usual = [source.name for source in SALES_SOURCES]  # The settings may come before the downloads.
    for key in "leave_out", "clearing", "bank":
        given = getattr(chart, key)
        for name in given if isinstance(given, dict | tuple) else ():
            if name not in known and name not in usual:
                found = f"no download has the account {shown(name)}"
                raise InputError(Problem(f"tieout.toml, [accounts] {key}", found, nearest(name, known)))
