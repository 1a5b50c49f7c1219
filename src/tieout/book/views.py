"""The review as a page and the book as a workbook."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from tieout.book.changes import Change
from tieout.book.contract import EXTRACT, Row
from tieout.book.drift import Drift
from tieout.book.ledger import Ledger
from tieout.book.review import REVIEW, Review, Share
from tieout.book.rules import HOLD_WORDS
from tieout.money import figure
from tieout.reports.html import write_page
from tieout.reports.model import Cell, Headline, Notice, Page, Section, Table, cell_text, counted

PAGE = "book_review.html"
WORKBOOK = "book_extract.xlsx"

_READS = {"full": "in full", "resumed": "in full, over more than one run", "incremental": "incrementally"}


def write_review_page(path: Path, review: Review, ledger: Ledger, currency: str) -> None:
    totals, holds, read = review.totals, review.holds, review.read
    fell = next((share for share in review.billable.by_stage if share.name == "fell_through"), None)
    headlines = [
        Headline("Billable fees", totals.fee_total_billable, counted(totals.billable_count, "placement"), "lead"),
        Headline("Fees on hold", holds.fees, counted(holds.placements, "placement")),
        Headline("Placements on the book", totals.placement_count, f"and {ledger.retired.count:,} retired"),
    ]
    if fell:
        detail = f"{counted(fell.placements, 'placement')}: check before invoicing"
        headlines.append(Headline("Billable, but fell through", fell.fees, detail, "alert" if fell.fees else "plain"))
    sections: list[Section | tuple[Section, Section]] = [
        Notice("Warnings", review.warnings, "alert"),
        _hold_reasons(review),
        _held_accounts(review),
        (_shares("Industry", review.billable.by_industry), _shares("Stage", review.billable.by_stage)),
        *_page_changes(review),
        *_page_drift(review.drift),
        _placements(ledger.rows.largest, ledger),
    ]
    when = f"{read.started_at:%Y-%m-%d %H:%M} UTC"
    subtitle = f"Read from Placemint {_READS[read.mode]}, as of {when}. Fees are in {currency.upper()}."
    write_page(path, Page("Billing book", subtitle, headlines, sections))


def write_book_workbook(path: Path, review: Review, ledger: Ledger) -> None:
    from tieout.reports.workbook import write_workbook

    totals = review.totals
    summary: list[list[Cell]] = [
        ["Billable", totals.billable_count, totals.fee_total_billable],
        ["On hold", totals.on_hold_count, review.holds.fees],
        ["Retired, not on the book", ledger.retired.count, None],
        [f"Read from Placemint, {review.read.started_at:%Y-%m-%d %H:%M} UTC", review.read.placements, None],
    ]
    tables = [
        _placements(ledger.rows, ledger),
        Table("Summary", ["Book", "Placements", "Fees"], summary),
        _held_accounts(review),
        _shares("Industry", review.billable.by_industry),
        _shares("Stage", review.billable.by_stage),
    ]
    if review.changes:
        tables.append(_changes(review.changes.placements, review.changes.placements.count))
    if review.drift:
        tables.append(_drifted_accounts(review.drift))
    write_workbook(path, tables)


def _placements(rows: Iterable[Row], ledger: Ledger) -> Table:
    def cells(row: Row) -> list[Cell]:
        hold = ledger.accounts[row.client_id].hold_reason
        account = row.client_id, row.client_name, row.client_industry
        work = row.candidate_name, row.role_title, row.stage
        verdict = cell_text(row.billable), hold and HOLD_WORDS[hold]
        return [row.placement_id, *account, *work, row.fee_amount, *verdict]

    columns = "Placement", "Account", "Name", "Industry", "Candidate", "Role", "Stage", "Fee", "Billable", "Hold"
    return Table("Placements", columns, map(cells, rows), total_rows=ledger.rows.count, full_list=EXTRACT)


def _hold_reasons(review: Review) -> Table:
    holds = review.holds
    rows: list[list[Cell]] = [[HOLD_WORDS[why], held.placements, held.fees] for why, held in holds.by_reason.items()]
    footer = "On hold", holds.placements, holds.fees
    return Table("Holds by reason", ["Reason", "Placements", "Fees"], rows, bar=2, footer=footer)


def _held_accounts(review: Review) -> Table:
    rows: Iterator[list[Cell]] = (
        [a.client_id, a.name, a.hold_reason and HOLD_WORDS[a.hold_reason], a.status, a.placements, a.fees]
        for a in review.holds.by_account
    )
    columns = "Account", "Name", "Reason", "Status", "Placements", "Fees"
    return Table("Accounts on hold", columns, rows, full_list=REVIEW)


def _shares(by: str, shares: list[Share]) -> Table:
    rows: list[list[Cell]] = [[share.name or "(none)", share.placements, share.fees] for share in shares]
    return Table(f"Billable by {by.lower()}", [by, "Placements", "Fees"], rows, full_list=REVIEW, bar=2)


def _page_changes(review: Review) -> Iterator[Section]:
    if not (changes := review.changes):
        yield Notice("Changes", ["There is no previous extract to compare with."])
    elif not changes.placements.count:
        yield Notice("Changes", ["Nothing has changed since the previous extract."])
    else:
        counts = ", ".join(f"{count:,} {_words(kind).lower()}" for kind, count in changes.counts.items() if count)
        was, now = figure(changes.previous.fee_total_billable), figure(review.totals.fee_total_billable)
        note = f"Since the previous extract: {counts}. Billable fees were {was} and are {now}."
        yield _changes(changes.placements.largest, changes.placements.count, note)


def _changes(changes: Iterable[Change], count: int, note: str = "") -> Table:
    rows: Iterator[list[Cell]] = (
        [c.placement_id, c.client_name, _words(c.change), _differences(c.fields), c.fee_amount, c.billable_fee_change]
        for c in changes
    )
    columns = "Placement", "Account name", "Change", "Details", "Fee", "Effect on billable fees"
    return Table("Changes", columns, rows, note, total_rows=count, full_list=REVIEW)


def _page_drift(drift: Drift | None) -> Iterator[Section]:
    if drift:
        rows: list[list[Cell]] = [[_words(effect), t.placements, t.fees] for effect, t in drift.by_effect.items()]
        note = "The snapshot is never a source for the extract. This is what a job relying on it would get wrong."
        yield Table("Snapshot drift", ["Effect", "Placements", "Fees"], rows, note, bar=2)
        yield _drifted_accounts(drift)


def _drifted_accounts(drift: Drift) -> Table:
    def cells() -> Iterator[list[Cell]]:
        for a in drift.accounts:
            details = "" if a.effect == "missing_from_snapshot" else _differences(a.fields)
            yield [a.client_id, a.name, _words(a.effect or "none"), details, a.placements, a.fees]

    columns = "Account", "Name", "Effect", "Snapshot → now", "Placements", "Fees"
    return Table("Accounts that drifted", columns, cells(), full_list=REVIEW)


def _differences(fields: Mapping[str, Mapping[str, Cell]]) -> str:
    return "; ".join(
        f"{_words(name)}: {' → '.join(cell_text(value) or 'none' for value in values.values())}"
        for name, values in fields.items()
    )


def _words(name: str) -> str:
    return name.replace("_", " ").capitalize()
