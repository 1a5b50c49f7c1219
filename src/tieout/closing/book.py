"""The billing book in a close, where its extract is among the downloads: what was invoiced wrongly is an exception."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from tieout.billing.bill_to_cash.findings import FINDINGS, WRONGLY_INVOICED, name_of
from tieout.billing.bill_to_cash.invoiced_book import InvoicedBook
from tieout.billing.bill_to_cash.outputs import write_placements
from tieout.billing.bill_to_cash.summary import ROWS, MatchResult, Tally
from tieout.billing.bill_to_cash.verdicts import Match
from tieout.billing.bill_to_cash.workspace import match_book_against
from tieout.billing.book.contract import checked_rows
from tieout.billing.book.published import time_of_reading
from tieout.books.all_sources import AllSources
from tieout.books.revenue.build import Ledger
from tieout.errors import InputError, Problem
from tieout.manifest import sha256
from tieout.matching.sales_ledger import SalesLedger
from tieout.model.decisions import ACCEPT, LINK, SAME_CUSTOMER
from tieout.model.exceptions import Candidate, ExceptionKind, ExceptionRecord
from tieout.model.period import Period
from tieout.money import amount_in
from tieout.outputs.model import counted
from tieout.settings import setting_advice, source_section

NOT_HELD = ExceptionKind("book_not_held", "Billing book not checked")

_DECISIONS = {"not_on_book": (LINK,), "invoice_differs": (LINK,), "wrong_account": (SAME_CUSTOMER, LINK)}


@dataclass(frozen=True)
class MatchedBook:
    """A close's bill to cash. It covers all dates, as the book has none."""

    book: InvoicedBook
    tally: Tally
    result: MatchResult


def match_book_in_close(
    sources: AllSources, sales: SalesLedger, ledger: Ledger, folder: Path
) -> tuple[MatchedBook | None, list[ExceptionRecord]]:
    """Hold the book against the invoices, write each placement's row to `folder`, and give the exceptions."""
    book = match_book_against(sources, _latest_book(sources), sales, ledger)
    sources.intake.caveat(*book.accounts.earlier.warnings)
    exceptions: list[ExceptionRecord] = []

    def noting_exceptions(matches: Iterable[Match]) -> Iterator[Match]:
        for match in matches:
            exceptions.extend(_exceptions(match, sources.period))
            yield match

    try:
        tally = write_placements(noting_exceptions(book.matches()), folder)
    except InputError as error:  # A rate is missing, and only revenue must have one.
        (folder / ROWS).unlink()
        first = error.problems[0]
        what = f"The billing book could not be compared with the invoices: {first.found}."
        # The key is made from `found`, so `Converter.value` must keep those words.
        return None, [
            ExceptionRecord(kind=NOT_HELD, facts=[first.found], what=what, action=first.remedy, at=first.where)
        ]
    result = tally.result(book, sources.space.output_dir)
    sources.intake.caveat(*tally.doubts_of_accounts(book))
    for stake in result.verdicts:
        if stake.verdict == "not_invoiced" and stake.at_stake:
            placements, fees = counted(stake.placement_count, "placement"), amount_in(stake.at_stake, stake.currency)
            sources.intake.caveat(f"The billing book has {placements} to invoice, with fees of {fees}. See {ROWS}.")
    return MatchedBook(book, tally, result), exceptions


def _exceptions(match: Match, period: Period) -> Iterator[ExceptionRecord]:
    """What was invoiced wrongly in the period, or before it if that is still owed or fell through."""
    days = [document.day for document in match.documents if document.day]
    if days and min(days) > period.last_or_max:
        return
    is_current = not days or any(map(period.holds, days)) or match.owed
    for finding, at_stake in match.findings.items():
        if finding in WRONGLY_INVOICED and (is_current or finding == "fell_through"):
            first = match.documents[0] if match.documents else None
            numbers = f" ({', '.join(match.invoice_numbers)})" if match.invoice_numbers else ""
            yield ExceptionRecord(
                kind=ExceptionKind(finding, name_of(finding), (*_DECISIONS.get(finding, ()), ACCEPT)),
                facts=[match.placement_id],
                what=f"{match.placement_id}{numbers}: {FINDINGS[finding]}.",
                action=WRONGLY_INVOICED[finding],
                amount=at_stake,
                currency=match.currency,
                at=first and first.location,
                customer=match.client_name,
                order_id=first and first.number,
                candidates=list(_same_customers(match)) if finding == "wrong_account" else (),
                decided_on={LINK: first.number if first else "", SAME_CUSTOMER: (first and first.customer) or ""},
            )


def _same_customers(match: Match) -> Iterator[Candidate]:
    names = {share.customer: share.customer_name or share.customer for share in match.documents if share.customer}
    for customer, name in names.items():
        if match.client_id and customer != match.client_id and name != match.client_name:
            yield Candidate(SAME_CUSTOMER, match.client_id, f"{name} is {match.client_name}", customer)


def _latest_book(sources: AllSources) -> Path:
    """The latest of the extracts: by their manifests, or else the one whose placements go furthest."""
    distinct = {sha256(file.path): (file.path, file.name) for file in sources.intake.extracts if file.path}
    names = dict(distinct.values())
    if len(names) == 1:
        return min(names)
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
    return latest


def _last_id(path: Path) -> tuple[int, str]:
    return max(((len(row.placement_id), row.placement_id) for row in checked_rows(path)), default=(0, ""))
