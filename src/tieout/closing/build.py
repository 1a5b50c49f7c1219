"""From a workspace's files to a close: its revenue, its cash, and what proves them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from pathlib import Path

from tieout import progress
from tieout.cash.all_sources import AllSources, build_revenue
from tieout.cash.balances import Account, read_accounts
from tieout.cash.bridge import BridgeStep, build_bridge
from tieout.cash.journal import Journal, build_journal, refuse_unknown_accounts
from tieout.cash.movements import write_movements
from tieout.cash.odd_rows import odd_rows
from tieout.cash.pairing import Pairing
from tieout.cash.payouts import Payout, PayoutProofs, Status, judge_payouts
from tieout.cash.proofs import Finding, Proof
from tieout.cash.shop import shop_proofs
from tieout.cash.totals import MovementTotal, read_totals
from tieout.closing.book import MatchedBook, match_book_in_close
from tieout.closing.chain import Signature, signed_closes
from tieout.closing.debts import Debts, find_debts
from tieout.closing.exceptions import doubts_as_findings, list_exceptions
from tieout.closing.files import MOVEMENTS
from tieout.closing.prior_periods import VANISHED_EXCEPTIONS, PriorPeriods, catch_up
from tieout.engines import Engine
from tieout.ledger.build import Ledger
from tieout.ledger.cash_kinds import FEE
from tieout.ledger.period import Period
from tieout.money import Currency, total
from tieout.receivables.receipt_revenue import hand_over_receipts
from tieout.receivables.sales_ledger import SalesLedger
from tieout.receivables.sales_reading import read_sales_ledger
from tieout.sources.decisions import Decision


@dataclass(frozen=True)
class Close:
    """What a close found. Its rows are the relations `saved_movements`, `customer_totals` and `close_exceptions`."""

    sources: AllSources
    ledger: Ledger
    totals: Sequence[MovementTotal]
    accounts: Sequence[Account]
    payouts: Sequence[Payout]
    proofs: Sequence[Proof]
    bridge: Sequence[BridgeStep]
    journal: Journal
    prior: PriorPeriods
    sales: SalesLedger
    debts: Debts | None  # None where there are no invoices.
    book: MatchedBook | None  # None where no extract of it is among the downloads.
    signature: Signature | None = None
    run_at: datetime | None = None

    @property
    def engine(self) -> Engine:
        return self.ledger.engine

    @property
    def currency(self) -> Currency:
        return self.ledger.currency

    @property
    def period(self) -> Period:
        return self.ledger.period

    @property
    def company(self) -> str:
        return self.sources.space.settings.company.name

    @property
    def fees(self) -> Decimal:
        values = (each.value for each in self.totals if each.is_in_period and each.kind == FEE.name)
        return self.currency.rounded(-total(values))

    @property
    def open_exceptions(self) -> int:
        return self.engine.count_rows("close_exceptions", ["status = 'open'"])[0]

    @property
    def notes(self) -> list[str]:
        return [*self.prior.notes, *self.sources.notes, *(self.debts.notes if self.debts else ())]

    @property
    def idle_decisions(self) -> list[Decision]:
        """Those that apply to nothing here, and that no signed close acted on."""
        decisions = self.sources.decisions
        used = {each for signed in signed_closes(self.sources.space.root) for each in signed.signature.decisions}
        return [each for each in decisions.rows if each not in decisions.applied and (each.word, each.key) not in used]

    def value_of_payouts(self, status: Status) -> Decimal | None:
        """None if one of them has no rate."""
        values = [each.sent.value for each in self.payouts if each.status == status]
        return None if None in values else self.currency.rounded(total(filter(None, values)))


def build_close(sources: AllSources, folder: Path) -> Close:
    """The ledger and the movements are written to `folder`, and all that follows is read back from there."""
    settings, period, runner = sources.space.settings, sources.period, sources.runner
    engine = runner.engine
    sales = read_sales_ledger(sources)
    hand_over_receipts(sales, sources)
    ledger = build_revenue(sources, folder)

    progress.report("Writing the movements", 0, 2)
    write_movements(runner, ledger, folder / MOVEMENTS, sources.rates.how_to_add_a_rate)
    totals = read_totals(engine)

    progress.report("Proving the cash", 1, 2)
    all_accounts = read_accounts(engine, sources.intake.statements, period)
    accounts = [account for account in all_accounts if not account.is_dormant]
    payouts = judge_payouts(engine, sources.pairing, all_accounts, period, settings.close.payout_days)
    of_payouts = PayoutProofs(payouts, _without_customers_lines(sources.pairing, sales), accounts, period)
    of_shops = list(shop_proofs(runner, period))
    proofs = [*(account.proof() for account in accounts), *of_payouts.proofs(), *(proof for proof, _ in of_shops)]
    findings: list[Finding] = [finding for account in accounts for finding in account.findings()]
    findings += of_payouts.findings()
    findings += [finding for _, finding in of_shops if finding]
    if debts := find_debts(sales, ledger):
        proofs.append(debts.proof)
        findings += debts.findings
    book, invoiced_wrongly = match_book_in_close(sources, sales, ledger, folder)
    findings += invoiced_wrongly
    findings += odd_rows(engine, period)
    findings += doubts_as_findings(sources.warnings, [reading.file for reading in sources.readings])
    prior = catch_up(sources, all_accounts, folder)
    list_exceptions(ledger, findings, [VANISHED_EXCEPTIONS] if prior.previous else [], sources.decisions)

    bridge = build_bridge(ledger, totals, payouts)
    are_invoiced = sales.has_invoices and settings.close.takings == "invoiced"
    refuse_unknown_accounts(settings.accounts, engine)
    journal = build_journal(
        totals,
        prior.totals,
        all_accounts,
        settings.accounts,
        ledger.currency,
        period,
        takings_are_invoiced=are_invoiced,
    )
    return Close(sources, ledger, totals, accounts, payouts, proofs, bridge, journal, prior, sales, debts, book)


def _without_customers_lines(pairing: Pairing, sales: SalesLedger) -> Pairing:
    """A line that pays an invoice is no payout, whatever name it has."""
    allocated = {each.receipt.identity for each in sales.allocations if each.invoice}
    return pairing._replace(unpaired=[each for each in pairing.unpaired if (each.account, each.id) not in allocated])
