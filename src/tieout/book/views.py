"""The review as a page and the book as a workbook."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from tieout.book.assessment import Assessment
from tieout.book.changes import Change
from tieout.book.contract import EXTRACT, Row
from tieout.book.drift import Drift
from tieout.book.review import REVIEW, NamedSubtotal, Review
from tieout.book.rules import FELL_THROUGH, HOLD_WORDS, PLACED
from tieout.money import figure
from tieout.reports.html import write_page
from tieout.reports.model import Cell, Headline, Notice, Page, Section, Table, cell_text, counted

PAGE = "book_review.html"
WORKBOOK = "book_extract.xlsx"

_MODE_WORDS = {"full": "in full", "resumed": "in full, over more than one run", "incremental": "incrementally"}


def write_review_page(path: Path, review: Review, assessment: Assessment, currency: str) -> None:
    totals, holds, read = review.totals, review.holds, review.read
    placed, not_placed = review.billable.split_at(PLACED)
    fell_through, _ = review.billable.split_at(FELL_THROUGH)
    headlines = [
        Headline("Billable fees", totals.fee_total_billable, counted(totals.billable_count, "placement"), "lead"),
        Headline("Billable and placed", placed.fees, counted(placed.placements, "placement")),
        Headline("Billable, but not placed", not_placed.fees, counted(not_placed.placements, "placement")),
        Headline("Fees on hold", holds.fees, counted(holds.placements, "placement")),
        Headline("Placements on the book", totals.placement_count, f"and {assessment.retired.count:,} retired"),
    ]
    if fell_through.placements:
        detail = f"{counted(fell_through.placements, 'placement')} of those not placed"
        fees = fell_through.fees
        headlines.append(Headline("Billable, but fell through", fees, detail, "alert" if fees else "plain"))
    sections: list[Section | tuple[Section, Section]] = [
        Notice("Warnings", review.warnings, "alert"),
        _hold_reasons(review),
        _held_accounts(review),
        (_billable_by("Industry", review.billable.by_industry), _billable_by("Stage", review.billable.by_stage)),
        *_page_changes(review),
        *_page_drift(review.drift),
        _placements(assessment.rows.largest, assessment),
    ]
    when = f"{read.started_at:%Y-%m-%d %H:%M} UTC"
    subtitle = f"Read from Placemint {_MODE_WORDS[read.mode]}, as of {when}. Fees are in {currency.upper()}."
    write_page(path, Page("Billing book", subtitle, headlines, sections))


def write_book_workbook(path: Path, review: Review, assessment: Assessment) -> None:
    from tieout.reports.workbook import write_workbook

    totals = review.totals
    summary: list[list[Cell]] = [
        ["Billable", totals.billable_count, totals.fee_total_billable],
        ["On hold", totals.on_hold_count, review.holds.fees],
        ["Retired, not on the book", assessment.retired.count, None],
        [f"Read from Placemint, {review.read.started_at:%Y-%m-%d %H:%M} UTC", review.read.placements, None],
    ]
    tables = [
        _placements(assessment.rows, assessment),
        Table("Summary", ["Book", "Placements", "Fees"], summary),
        _held_accounts(review),
        _billable_by("Industry", review.billable.by_industry),
        _billable_by("Stage", review.billable.by_stage),
    ]
    if review.changes:
        tables.append(_changes(review.changes.placements, review.changes.placements.count))
    if review.drift:
        tables.append(_drifted_accounts(review.drift))
    write_workbook(path, tables)


def _placements(rows: Iterable[Row], assessment: Assessment) -> Table:
    def cells(row: Row) -> list[Cell]:
        hold = assessment.accounts[row.client_id].hold_reason
        account = row.client_id, row.client_name, row.client_industry
        work = row.candidate_name, row.role_title, row.stage
        verdict = cell_text(row.billable), hold and HOLD_WORDS[hold]
        return [row.placement_id, *account, *work, row.fee_amount, *verdict]

    columns = "Placement", "Account", "Name", "Industry", "Candidate", "Role", "Stage", "Fee", "Billable", "Hold"
    return Table("Placements", columns, map(cells, rows), total_rows=assessment.rows.count, full_list=EXTRACT)


def _hold_reasons(review: Review) -> Table:
    holds = review.holds
    rows: list[list[Cell]] = [
        [HOLD_WORDS[reason], held.placements, held.fees] for reason, held in holds.by_reason.items()
    ]
    footer = "On hold", holds.placements, holds.fees
    return Table("Holds by reason", ["Reason", "Placements", "Fees"], rows, bar=2, footer=footer)


def _held_accounts(review: Review) -> Table:
    rows: Iterator[list[Cell]] = (
        [
            account.client_id,
            account.name,
            account.hold_reason and HOLD_WORDS[account.hold_reason],
            account.status,
            account.placements,
            account.fees,
        ]
        for account in review.holds.by_account
    )
    columns = "Account", "Name", "Reason", "Status", "Placements", "Fees"
    return Table("Accounts on hold", columns, rows, full_list=REVIEW)


def _billable_by(by: str, subtotals: list[NamedSubtotal]) -> Table:
    rows: list[list[Cell]] = [[subtotal.name or "(none)", subtotal.placements, subtotal.fees] for subtotal in subtotals]
    return Table(f"Billable by {by.lower()}", [by, "Placements", "Fees"], rows, full_list=REVIEW, bar=2)


def _page_changes(review: Review) -> Iterator[Section]:
    if not (changes := review.changes):
        yield Notice("Changes", ["There is no previous extract to compare with."])
    elif not changes.placements.count:
        yield Notice("Changes", ["Nothing has changed since the previous extract."])
    else:
        counts = ", ".join(
            f"{count:,} {_key_in_words(kind).lower()}" for kind, count in changes.counts.items() if count
        )
        was, now = figure(changes.previous.fee_total_billable), figure(review.totals.fee_total_billable)
        note = f"Since the previous extract: {counts}. Billable fees were {was} and are {now}."
        yield _changes(changes.placements.largest, changes.placements.count, note)


def _changes(changes: Iterable[Change], count: int, note: str = "") -> Table:
    rows: Iterator[list[Cell]] = (
        [
            change.placement_id,
            change.client_name,
            _key_in_words(change.change),
            _differences(change.fields),
            change.fee_amount,
            change.billable_fee_change,
        ]
        for change in changes
    )
    columns = "Placement", "Account name", "Change", "Details", "Fee", "Effect on billable fees"
    return Table("Changes", columns, rows, note, total_rows=count, full_list=REVIEW)


def _page_drift(drift: Drift | None) -> Iterator[Section]:
    if drift:
        rows: list[list[Cell]] = [
            [_key_in_words(effect), subtotal.placements, subtotal.fees] for effect, subtotal in drift.by_effect.items()
        ]
        note = "The snapshot is never a source for the extract. This is what a job relying on it would get wrong."
        yield Table("Snapshot drift", ["Effect", "Placements", "Fees"], rows, note, bar=2)
        yield _drifted_accounts(drift)


def _drifted_accounts(drift: Drift) -> Table:
    def cells() -> Iterator[list[Cell]]:
        for account in drift.accounts:
            details = "" if account.effect == "missing_from_snapshot" else _differences(account.fields)
            yield [
                account.client_id,
                account.name,
                _key_in_words(account.effect or "none"),
                details,
                account.placements,
                account.fees,
            ]

    columns = "Account", "Name", "Effect", "Snapshot → now", "Placements", "Fees"
    return Table("Accounts that drifted", columns, cells(), full_list=REVIEW)


def _differences(fields: Mapping[str, Mapping[str, Cell]]) -> str:
    differences = []
    for name, values in fields.items():
        before_and_after = " → ".join(cell_text(value) or "none" for value in values.values())
        differences.append(f"{_key_in_words(name)}: {before_and_after}")
    return "; ".join(differences)


def _key_in_words(name: str) -> str:
    return name.replace("_", " ").capitalize()
