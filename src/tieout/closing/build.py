"""From a workspace's files to a close: its books, what proves them, and what a person must look at."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING

from tieout import progress
from tieout.billing.bill_to_cash.links import note_links_that_apply
from tieout.books.all_sources import AllSources, read_all_sources
from tieout.books.build import Books, build_books, build_entries
from tieout.books.payouts import Status
from tieout.books.views import notes_on_deferral
from tieout.closing.debts import Debts, value_debts
from tieout.closing.doubts import doubts_of_sources
from tieout.closing.exceptions import (
    ListedException,
    Weight,
    at_closing_rate,
    exceptions_of_revenue,
    list_exceptions,
    stop_signing,
    with_acceptances,
)
from tieout.closing.lacking.columns import lacking_columns
from tieout.closing.lacking.downloads import lacking_downloads
from tieout.closing.lacking.sales import lacking_sales
from tieout.closing.prior.carried_over import handed_on
from tieout.closing.prior.changes import PriorPeriods, catch_up, compare_with_signed
from tieout.closing.prior.predecessors import Predecessors
from tieout.closing.prior.signed_books import signed_ledger_figures
from tieout.closing.prior.standing_in import carry_daily_totals, carry_sightings
from tieout.closing.signatures.chain import Signature, signed_closes
from tieout.closing.signatures.register import Registered
from tieout.closing.start import start_of_the_books
from tieout.engines.duck import Duck
from tieout.matching.customers_lines import CustomersLines
from tieout.model.cash_kinds import FEE
from tieout.model.decisions import Decision
from tieout.model.exceptions import ExceptionRecord
from tieout.model.period import Period
from tieout.model.proofs import LedgerFigure, Proof
from tieout.model.roles import EARNED_ROLES
from tieout.proofs.registry import prove_all
from tieout.workspace import Workspace

if TYPE_CHECKING:
    from tieout.closing.book import MatchedBook


@dataclass(frozen=True)
class Close(Books):
    proofs: Sequence[Proof]
    exceptions: Sequence[ListedException]
    ledger_figures: Sequence[LedgerFigure]
    prior: PriorPeriods
    debts: Debts | None  # None where there are no invoices.
    billing_book: "MatchedBook | None"  # None where no extract of it is among the downloads.
    signature: Signature | None = None
    run_at: datetime | None = None

    @property
    def company(self) -> str:
        return self.sources.space.settings.company.name

    @property
    def fees(self) -> Decimal:
        query = f"select coalesce(-sum(value), 0) from pair_totals where kind = '{FEE.name}' and not is_prior"
        return self.currency.rounded(self.engine.one_row(query)[0])

    @property
    def earned(self) -> Decimal | None:
        """Sales less refunds and chargebacks, in the books."""
        debits = self.figure(lambda balance: balance.movement, *EARNED_ROLES)
        return None if debits is None else self.currency.rounded(-debits)

    @property
    def open_exceptions(self) -> list[ListedException]:
        return [exception for exception in self.exceptions if not exception.acceptance]

    @property
    def obstacles(self) -> list[ListedException]:
        """The open exceptions that stop a signature."""
        still_open, materiality = self.open_exceptions, self.sources.space.settings.company.materiality
        weights = [Weight(record.kind.is_of_a_proof, record.value) for _, record, _ in still_open]
        return list(compress(still_open, stop_signing(weights, materiality)))

    @property
    def notes(self) -> list[str]:
        deferral = notes_on_deferral(self.sources.runner, self.days.last, self.currency.code)
        return [*self.prior.notes, *self.sources.notes, *deferral, *(self.debts.notes if self.debts else ())]

    @property
    def idle_decisions(self) -> list[Decision]:
        """Those that apply to nothing here, and that no signed close acted on."""
        decisions = self.sources.decisions
        used = {acted for signed in signed_closes(self.sources.space.root) for acted in signed.signature.decisions}
        return [row for row in decisions.rows if row not in decisions.applied and (row.word, row.key) not in used]

    def value_of_payouts(self, status: Status) -> Decimal | None:
        """Of those that no decision has posted elsewhere, at the closing rate. None if one of them has no rate."""
        still_open = [payout for payout in self.payouts if payout.sent.digest not in self.redirected]
        amounts = [(payout.sent.amount, payout.sent.currency) for payout in still_open if payout.status == status]
        return self.value_at_closing_rates(amounts)

    def signed_with(self, signature: Signature, withdrawn: Sequence[Registered]) -> "Close":
        """`withdrawn` are the earlier signatures of its days, whose journals may have been posted."""
        notes = [
            f"{entry.period.name} was signed on {entry.signed_at.date()}, and withdrawn. If its journal was posted, "
            "reverse that before you post this one, which has new numbers."
            for entry in {entry.period: entry for entry in withdrawn}.values()
        ]
        journal = replace(self.journal, edition=signature.edition, notes=[*notes, *self.journal.notes])
        return replace(self, signature=signature, journal=journal)


def read_for_close(engine: Duck, space: Workspace, days: Period, before: Predecessors) -> AllSources:
    """Read the workspace's files, with what its signed closes hand on."""
    start = start_of_the_books(space, days)
    sources = read_all_sources(engine, space, days, start, CustomersLines, handed_on(before, space, engine))
    carry_sightings(before, sources)
    carry_daily_totals(before, sources)
    return sources


def build_close(sources: AllSources, before: Predecessors, folder: Path) -> Close:
    """The entries and the postings are written to `folder`, and all that follows is read back from there."""
    entries = build_entries(sources, folder)
    comparison = compare_with_signed(entries, before) if before else None
    signed_figures = signed_ledger_figures(before) if sources.intake.trial_balances else []
    books = build_books(entries, before.books._replace(ledger_figures=signed_figures), folder)

    progress.report("Proving the books", 0, 1)
    proofs, exceptions, ledger_figures = prove_all(books)
    book, invoiced_wrongly = _match_billing_book(books, folder)
    prior = catch_up(comparison, books, before, folder) if comparison else PriorPeriods(notes=before.notes)
    raised = {exception.key for exception in exceptions}  # A late row may have been found twice.
    exceptions += [exception for exception in prior.exceptions if exception.key not in raised]
    exceptions += [*lacking_columns(books, before), *lacking_downloads(books, before)]
    exceptions += lacking_sales(books)
    exceptions = list(at_closing_rate(books, [*exceptions, *invoiced_wrongly, *doubts_of_sources(sources)]))
    exceptions += exceptions_of_revenue(books, follows_a_close=bool(before))
    listed = list_exceptions(books, exceptions, [close.signature.period for close in before.closes])
    return Close(
        **vars(books),
        proofs=with_acceptances(proofs, {exception.key: exception.acceptance for exception in listed}),
        exceptions=listed,
        ledger_figures=ledger_figures,
        prior=prior,
        debts=value_debts(books),
        billing_book=book,
    )


def _match_billing_book(books: Books, folder: Path) -> tuple["MatchedBook | None", list[ExceptionRecord]]:
    if not books.sources.intake.extracts:  # The links are then for `bill` and `match` alone.
        note_links_that_apply(books.sources.decisions, {invoice.number.lower() for invoice in books.sales.invoices})
        return None, []
    from tieout.closing.book import match_book_in_close  # Few closes have a book, and its code is slow to load.

    return match_book_in_close(books.sources, books.sales, books.ledger, folder)
