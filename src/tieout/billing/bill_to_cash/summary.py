"""What is kept of the placements as they stream by: counts, the money at stake, and the largest for the page."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from heapq import nsmallest
from pathlib import Path

from tieout.billing.bill_to_cash.findings import FINDINGS, VERDICTS
from tieout.billing.bill_to_cash.invoiced_book import WITHOUT_PLACEMENT, InvoicedBook
from tieout.billing.bill_to_cash.shares import NO_INVOICE
from tieout.billing.bill_to_cash.verdicts import Match
from tieout.billing.book.review import REVIEW
from tieout.billing.book.rules import PLACED, plain_stage
from tieout.engines.sql import literal
from tieout.money import EXACT, ZERO, figure, to_cents
from tieout.outputs.model import PAGE_ROWS, counted
from tieout.outputs.output_table import OutputTable

ROWS, UNLINKED = "bill_to_cash.csv", "bill_to_cash_unlinked.csv"
SUMMARY, PAGE = "bill_to_cash_summary.json", "bill_to_cash.html"


@dataclass(frozen=True)
class Stake:
    verdict: str
    currency: str
    placement_count: int
    at_stake: Decimal


@dataclass(frozen=True)
class FindingTotal:
    """The placements with one finding. A placement may have several, so these do not add up."""

    finding: str
    currency: str
    placement_count: int
    at_stake: Decimal


@dataclass(frozen=True)
class UnlinkedTotal:
    """Invoices, credit notes, drafts or cash that are on no placement."""

    kind: str
    why: str
    currency: str
    row_count: int
    amount: Decimal


@dataclass(frozen=True)
class MatchResult:
    placement_count: int
    unlinked_order_count: int
    verdicts: list[Stake]
    warnings: list[str]
    output_dir: Path
    findings: list[FindingTotal] = field(default_factory=list)
    unlinked: list[UnlinkedTotal] = field(default_factory=list)
    tables: dict[str, OutputTable] = field(default_factory=dict, repr=False)  # The CSV files, by their stems.


class Largest:
    """As many placements as a page shows, those with most at stake first."""

    def __init__(self) -> None:
        self.count = 0
        self._kept: list[Match] = []

    def add(self, match: Match) -> None:
        self.count += 1
        self._kept.append(match)
        if len(self._kept) > 5 * PAGE_ROWS:
            self._kept = self.rows()

    def rows(self) -> list[Match]:
        def rank(match: Match) -> tuple[Decimal, Decimal, Decimal, str]:
            return -abs(match.at_stake), -match.invoiced, -(match.fee or ZERO), match.placement_id

        return nsmallest(PAGE_ROWS, self._kept, key=rank)


class Tally:
    def __init__(self) -> None:
        self.to_look_into, self.in_order = Largest(), Largest()
        self._counts: Counter[tuple[str, str, str]] = Counter()  # By column, its word, and currency.
        self._stakes: dict[tuple[str, str, str], Decimal] = defaultdict(lambda: ZERO)
        self._invoiced = self._early = 0
        self._first_early = ""

    def counting(self, matches: Iterable[Match]) -> Iterator[Match]:
        for match in matches:
            (self.to_look_into if match.findings else self.in_order).add(match)
            self._add(("verdict", match.verdict, match.currency), match.findings.get(match.verdict))
            for finding, at_stake in match.findings.items():
                self._add(("finding", finding, match.currency), at_stake)
            if match.invoice_count:
                self._invoiced += 1
                if match.stage and plain_stage(match.stage) != PLACED and (match.invoiced or not match.credited):
                    self._early += 1
                    self._first_early = self._first_early or match.placement_id
            yield match

    def result(self, book: InvoicedBook, folder: Path) -> MatchResult:
        count, unlinked = self.to_look_into.count + self.in_order.count, _unlinked_totals(book)
        warnings = list(book.warnings)
        if self.to_look_into.count:
            warnings.append(f"{counted(self.to_look_into.count, 'placement')} of {count:,} to look into. See {PAGE}.")
        if self._early:
            placements = f"{counted(self._early, 'placement')}, such as {self._first_early}"
            warnings.append(f"Invoiced though not at the stage placed: {placements}.")
        warnings += self.doubts_of_accounts(book)
        if book.unlinked_order_count and not self._invoiced and not book.invoices:
            warnings.append("No order is linked to a placement. Give the orders table a placement_id column.")
        warnings += _about_the_unlinked(book)
        verdicts = [Stake(*figures) for figures in self._totals("verdict", list(VERDICTS))]
        findings = [FindingTotal(*figures) for figures in self._totals("finding", list(FINDINGS))]
        return MatchResult(count, book.unlinked_order_count, verdicts, warnings, folder, findings, unlinked)

    def doubts_of_accounts(self, book: InvoicedBook) -> Iterator[str]:
        count = sum(count for key, count in self._counts.items() if key[:2] == ("finding", "wrong_account"))
        if count and book.accounts.earlier.retired is None:
            yield (
                f"On the wrong account: {counted(count, 'placement')}. The extract has no {REVIEW} and no history "
                "beside it, so an account that was renamed or merged is not known. Use the extract's whole folder."
            )

    def _add(self, key: tuple[str, str, str], at_stake: Decimal | None) -> None:
        self._counts[key] += 1
        if at_stake:
            self._stakes[key] = EXACT.add(self._stakes[key], at_stake)

    def _totals(self, column: str, words: list[str]) -> list[tuple[str, str, int, Decimal]]:
        keys = sorted((key for key in self._counts if key[0] == column), key=lambda key: (words.index(key[1]), key[2]))
        return [(key[1], key[2], self._counts[key], self._stakes[key]) for key in keys]


def _unlinked_totals(book: InvoicedBook) -> list[UnlinkedTotal]:
    currency = f"coalesce(currency, {literal(book.settings.book.currency.upper())})"
    query = f"select kind, why, {currency}, count(*), coalesce(sum(amount), 0) from unlinked group by all order by all"
    return [
        UnlinkedTotal(kind, why, code, count, to_cents(amount))
        for kind, why, code, count, amount in book.engine.rows(query)
    ]


def _about_the_unlinked(book: InvoicedBook) -> Iterator[str]:
    """Warn of invoices and cash on no placement. An order on none may be any other sale, so it is passed over."""
    of_invoices = f"{WITHOUT_PLACEMENT} and kind = 'invoice' and day is not null"
    cash = f"unlinked where why = {literal(NO_INVOICE)}"
    for rows, noun, key, title in (
        (of_invoices, "invoice", "number", "Invoiced for no placement"),
        (cash, "receipt", "location", "Cash on no invoice, and so on no placement"),
    ):
        query = f"select currency, count(distinct {key}), sum(amount) from {rows} group by currency order by currency"
        if found := list(book.engine.rows(query)):
            amounts = " and ".join(f"{figure(amount)} {currency}" for currency, _, amount in found)
            yield f"{title}: {counted(sum(count for _, count, _ in found), noun)}, {amounts}. See {UNLINKED}."
