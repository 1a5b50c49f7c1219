"""From the entries to the books of a period."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from tieout import progress
from tieout.books.accounts import CashAccount, read_accounts
from tieout.books.all_sources import AllSources, build_revenue
from tieout.books.debtors import Debtors, age_debtors
from tieout.books.decided_accounts import with_debts_paid_elsewhere, without_those_posted_earlier
from tieout.books.journal import Journal, read_journal
from tieout.books.loose_ends import LooseEnds, find_loose_ends
from tieout.books.movements import write_movements
from tieout.books.own_tables import refuse_unexplained_orders
from tieout.books.payouts import Payout, judge_payouts
from tieout.books.posting import days_of_the_books, post
from tieout.books.revenue.build import Ledger
from tieout.books.sales_reading import read_sales_ledger
from tieout.books.signed import SignedBooks
from tieout.books.tax_return import TaxBand, read_tax_return
from tieout.books.views import AccountBalance, BridgeStep, EarnedStep, read_balances, read_bridge, read_earned_bridge
from tieout.engines import Engine
from tieout.engines.sql import literal
from tieout.matching.sales_ledger import SalesLedger
from tieout.model.decisions import Decision
from tieout.model.period import Period, Span
from tieout.money import EXACT, Currency, total

MOVEMENTS, POSTINGS = "movements.parquet", "postings.parquet"


@dataclass(frozen=True)
class Entries:
    """All that moved money, on all dates, linked and valued. Its rows are the relation `saved_movements`."""

    sources: AllSources
    sales: SalesLedger
    ledger: Ledger
    all_accounts: Sequence[CashAccount]


@dataclass(frozen=True)
class Books(Entries):
    """One period of them, posted. Its rows are the relations `posting_pairs` and `postings`."""

    period: Period
    days: Span
    signed: SignedBooks
    payouts: Sequence[Payout]
    loose_ends: LooseEnds
    debtors: Debtors | None  # None where there are no invoices.
    balances: Sequence[AccountBalance]
    bridge: Sequence[BridgeStep]
    tax_return: Sequence[TaxBand]
    earned_bridge: Sequence[EarnedStep]
    journal: Journal
    redirected: Mapping[str, Decision]  # Each `post to` decision, by the digest in its exception's key.
    closing_rates: Mapping[str, Decimal | None]  # For each currency of the books.

    @property
    def engine(self) -> Engine:
        return self.ledger.engine

    @property
    def currency(self) -> Currency:
        return self.ledger.currency

    @property
    def accounts(self) -> list[CashAccount]:
        """Those of which the period has anything to say."""
        return [account for account in self.all_accounts if not account.is_dormant]

    def figure(self, of_a_balance: Callable[[AccountBalance], Decimal | None], *roles: str) -> Decimal | None:
        """One figure of the balances, added up over some roles. None if a part of it is not known."""
        parts = [of_a_balance(balance) for balance in self.balances if balance.role.name in roles]
        return None if None in parts else self.currency.rounded(total(filter(None, parts)))

    def value_at_closing_rates(self, amounts: Iterable[tuple[Decimal, str]]) -> Decimal | None:
        """Each is rounded on its own, as an entry is. None if one of them has no rate."""
        values = []
        for amount, code in amounts:
            if (rate := self.closing_rates.get(code)) is None:
                return None
            values.append(self.currency.rounded(EXACT.multiply(amount, rate)))
        return self.currency.rounded(total(values))


def build_entries(sources: AllSources, folder: Path) -> Entries:
    """The ledger and the movements are written to `folder`, and all that follows is read back from there."""
    engine = sources.intake.engine
    sales = with_debts_paid_elsewhere(read_sales_ledger(sources), sources)
    refuse_unexplained_orders(engine, sources.space.settings.close)
    ledger = build_revenue(sources, sales, folder)
    progress.report("Valuing the transactions", 0, 1)
    write_movements(sources.runner, ledger, folder / MOVEMENTS, sources.rates.how_to_add_a_rate)
    return Entries(sources, sales, ledger, read_accounts(sources))


def build_books(entries: Entries, signed: SignedBooks, folder: Path) -> Books:
    """The postings are written to `folder`."""
    sources, sales, ledger, accounts = entries.sources, entries.sales, entries.ledger, entries.all_accounts
    settings, period, runner = sources.space.settings, sources.period, sources.runner
    progress.report("Posting", 0, 1)
    payouts = judge_payouts(sources, accounts)
    loose_ends = find_loose_ends(sources, sales, accounts, payouts)
    debtors = age_debtors(sales, period.last) if sales.has_invoices else None
    days = days_of_the_books(sources, accounts, debtors)
    redirected = post(sources, ledger, sales, accounts, payouts, loose_ends, days, signed, folder / POSTINGS)
    payouts = without_those_posted_earlier(payouts, redirected, ledger.engine)
    balances = read_balances(runner)
    tax_return = read_tax_return(runner)
    journal = read_journal(runner, balances, tax_return, settings.accounts, ledger.currency, period)
    bridge = read_bridge(runner)
    return Books(
        sources,
        sales,
        ledger,
        accounts,
        period,
        days,
        signed,
        payouts,
        loose_ends,
        debtors,
        balances,
        bridge,
        tax_return,
        read_earned_bridge(runner, ledger.currency),
        journal,
        redirected,
        dict(ledger.engine.rows(f"select currency, rate from day_rates where day = {literal(days.last)}")),
    )
