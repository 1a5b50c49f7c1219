"""The billing book in a close, where its extract is among the downloads: what was invoiced wrongly is an exception."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from tieout.book.contract import checked_rows
from tieout.book.published import time_of_reading
from tieout.cash.all_sources import AllSources
from tieout.cash.amounts import amount_in
from tieout.cash.proofs import Finding
from tieout.errors import InputError, Problem
from tieout.ledger.build import Ledger
from tieout.ledger.period import Period
from tieout.manifest import sha256
from tieout.receivables.bill_to_cash.findings import FINDINGS, WRONGLY_INVOICED
from tieout.receivables.bill_to_cash.invoiced_book import InvoicedBook
from tieout.receivables.bill_to_cash.links import note_links_that_apply
from tieout.receivables.bill_to_cash.outputs import write_placements
from tieout.receivables.bill_to_cash.summary import ROWS, MatchResult, Tally
from tieout.receivables.bill_to_cash.verdicts import Match
from tieout.receivables.bill_to_cash.workspace import match_book_against
from tieout.receivables.sales_ledger import SalesLedger
from tieout.reports.model import counted
from tieout.settings import setting_advice, source_section


@dataclass(frozen=True)
class MatchedBook:
    """It covers all dates, as the book has none."""

    book: InvoicedBook
    tally: Tally
    result: MatchResult


def match_book_in_close(
    sources: AllSources, sales: SalesLedger, ledger: Ledger, folder: Path
) -> tuple[MatchedBook | None, list[Finding]]:
    """Each placement's row is written to `folder`. Gives the exceptions too."""
    if not sources.intake.books:  # The links are then for `bill` and `match` alone.
        note_links_that_apply(sources.decisions, {each.number.lower() for each in sales.invoices})
        return None, []
    book = match_book_against(sources, _oldest_first(sources), sales, ledger)
    sources.intake.caveat(*book.accounts.earlier.warnings)
    findings: list[Finding] = []

    def noting_exceptions(matches: Iterable[Match]) -> Iterator[Match]:
        for each in matches:
            findings.extend(_exceptions(each, sources.period))
            yield each

    try:
        tally = write_placements(noting_exceptions(book.matches()), folder)
    except InputError as error:  # A rate is missing, and only revenue must have one.
        (folder / ROWS).unlink()
        first = error.problems[0]
        what = f"The billing book could not be held against the invoices: {first.found}."
        return None, [Finding("book_not_held", [first.found], what, first.remedy, at=first.where)]
    result = tally.result(book, [], sources.space.output_dir)
    for each in result.verdicts:
        if each.verdict == "not_invoiced" and each.at_stake:
            placements, fees = counted(each.placement_count, "placement"), amount_in(each.at_stake, each.currency)
            sources.intake.caveat(f"The billing book has {placements} to invoice, with fees of {fees}. See {ROWS}.")
    return MatchedBook(book, tally, result), findings


def _exceptions(match: Match, period: Period) -> Iterator[Finding]:
    """For what was invoiced in the period, and for what was invoiced before and is still owed or fell through."""
    days = [each.day for each in match.documents if each.day]
    if days and min(days) > period.last_or_max:
        return
    is_current = not days or any(map(period.holds, days)) or match.owed
    for finding, at_stake in match.findings.items():
        if finding in WRONGLY_INVOICED and (is_current or finding == "fell_through"):
            first = match.documents[0] if match.documents else None
            numbers = f" ({', '.join(match.invoice_numbers)})" if match.invoice_numbers else ""
            yield Finding(
                kind=finding,
                identity=[match.placement_id],
                what=f"{match.placement_id}{numbers}: {FINDINGS[finding]}.",
                action=WRONGLY_INVOICED[finding],
                amount=at_stake,
                currency=match.currency,
                at=first and first.location,
                customer=match.client_name,
                order_id=first and first.number,
            )


def _oldest_first(sources: AllSources) -> list[Path]:
    """Extracts may pile up. Their manifests date them, or else the later has placements beyond the earlier's last."""
    distinct = {sha256(file.path): (file.path, file.name) for file in sources.intake.books if file.path}
    names = dict(distinct.values())
    if len(names) == 1:
        return list(names)
    times = {path: time for path in names if (time := time_of_reading(path))}
    if len(times) == len(names):
        ages: dict[Path, tuple[int, str]] = {path: (0, time.isoformat()) for path, time in times.items()}
    else:
        ages = {path: _last_id(path) for path in names}
    *earlier, latest = sorted(names, key=ages.__getitem__)
    if ages[earlier[-1]] == ages[latest]:
        found = f"this billing book and {names[earlier[-1]]} differ, and nothing says which is later"
        advice = setting_advice(source_section(names[latest]), "ignore", True)
        raise InputError(Problem(names[latest], found, f"Remove the earlier, or ignore it. {advice} (or the other)"))
    sources.intake.caveat(f"Of {len(names)} billing books, {names[latest]} was taken for the latest.")
    return [*earlier, latest]


def _last_id(path: Path) -> tuple[int, str]:
    return max(((len(row.placement_id), row.placement_id) for row in checked_rows(path)), default=(0, ""))
