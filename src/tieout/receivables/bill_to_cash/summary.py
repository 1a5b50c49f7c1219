"""What is kept of the placements as they stream by: counts, the money at stake, and the largest for the page."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from heapq import nsmallest
from pathlib import Path

from tieout.book.rules import PLACED, plain_stage
from tieout.engines.sql import literal
from tieout.money import EXACT, ZERO, figure, to_cents
from tieout.receivables.bill_to_cash import entries
from tieout.receivables.bill_to_cash.findings import FINDINGS, VERDICTS
from tieout.receivables.bill_to_cash.invoiced_book import WITHOUT_PLACEMENT, InvoicedBook
from tieout.receivables.bill_to_cash.verdicts import Match
from tieout.reports.model import PAGE_ROWS, counted
from tieout.reports.output_table import OutputTable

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
    """A placement may have several findings, so these do not add up."""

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
        def rank(each: Match) -> tuple[Decimal, Decimal, Decimal, str]:
            return -abs(each.at_stake), -each.invoiced, -(each.fee or ZERO), each.placement_id

        return nsmallest(PAGE_ROWS, self._kept, key=rank)


class Tally:
    def __init__(self) -> None:
        self.to_look_into, self.in_order = Largest(), Largest()
        self._counts: Counter[tuple[str, str, str]] = Counter()  # By column, its word, and currency.
        self._stakes: dict[tuple[str, str, str], Decimal] = defaultdict(lambda: ZERO)
        self._invoiced = self._early = 0
        self._first_early = ""

    def counting(self, matches: Iterable[Match]) -> Iterator[Match]:
        for each in matches:
            (self.to_look_into if each.findings else self.in_order).add(each)
            self._add(("verdict", each.verdict, each.currency), each.findings.get(each.verdict))
            for finding, at_stake in each.findings.items():
                self._add(("finding", finding, each.currency), at_stake)
            if each.invoice_count:
                self._invoiced += 1
                if each.stage and plain_stage(each.stage) != PLACED and (each.invoiced or not each.credited):
                    self._early += 1
                    self._first_early = self._first_early or each.placement_id
            yield each

    def result(self, book: InvoicedBook, warnings: list[str], folder: Path) -> MatchResult:
        """`warnings` are those of the sources."""
        count, unlinked = self.to_look_into.count + self.in_order.count, _unlinked_totals(book)
        warnings = [*warnings, *book.warnings]
        if self.to_look_into.count:
            warnings.append(f"{counted(self.to_look_into.count, 'placement')} of {count:,} to look into. See {PAGE}.")
        if self._early:
            placements = f"{counted(self._early, 'placement')}, such as {self._first_early}"
            warnings.append(f"Invoiced though not at the stage placed: {placements}.")
        if book.unlinked_order_count and not self._invoiced and not book.invoices:
            warnings.append("No order is linked to a placement. Give the orders table a placement_id column.")
        warnings += _about_the_unlinked(book)
        verdicts = [Stake(*each) for each in self._totals("verdict", list(VERDICTS))]
        findings = [FindingTotal(*each) for each in self._totals("finding", list(FINDINGS))]
        return MatchResult(count, book.unlinked_order_count, verdicts, warnings, folder, findings, unlinked)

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
    """An order with no placement may be any other sale, and is no cause for a warning."""
    of_invoices = f"{WITHOUT_PLACEMENT} and kind = 'invoice' and day is not null"
    cash = f"unlinked where why = {literal(entries.NO_INVOICE)}"
    for rows, noun, key, title in (
        (of_invoices, "invoice", "number", "Invoiced for no placement"),
        (cash, "receipt", "location", "Cash on no invoice, and so on no placement"),
    ):
        query = f"select currency, count(distinct {key}), sum(amount) from {rows} group by currency order by currency"
        if found := list(book.engine.rows(query)):
            amounts = " and ".join(f"{figure(amount)} {currency}" for currency, _, amount in found)
            yield f"{title}: {counted(sum(count for _, count, _ in found), noun)}, {amounts}. See {UNLINKED}."
