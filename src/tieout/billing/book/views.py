"""The review as a page and the book as a workbook."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import datetime
from pathlib import Path

from tieout.billing.book.account_details import AccountOpener, OpenAccount, stage_in_words, unopened
from tieout.billing.book.assessment import Assessment
from tieout.billing.book.changes import Change
from tieout.billing.book.contract import EXTRACT, Row
from tieout.billing.book.drift import Drift
from tieout.billing.book.review import REVIEW, NamedSubtotal, Review
from tieout.billing.book.rules import FELL_THROUGH, HOLD_WORDS, PLACED, plain_stage
from tieout.money import figure
from tieout.outputs.html import write_page
from tieout.outputs.model import Cell, Detail, Headline, Notice, OpeningRow, Page, Section, Table, cell_text, counted

PAGE = "book_review.html"
WORKBOOK = "book_extract.xlsx"

_MODE_WORDS = {"full": "in full", "resumed": "in full, over more than one run", "incremental": "incrementally"}

_BILLABLE, _ON_HOLD = "Billable fees", "Fees on hold"
_PLACED, _NOT_PLACED, _FELL_THROUGH = "Billable and placed", "Billable, but not placed", "Billable, but fell through"

_OF_CODES = ("hold_reason", "stage")

Named = Callable[[str | None], str | None]


def _as_it_is(name: str | None) -> str | None:
    return name


def write_review_page(
    path: Path, review: Review, assessment: Assessment, currency: str, company: str, run_at: datetime
) -> None:
    totals, holds, read = review.totals, review.holds, review.read
    placed, not_placed = review.billable.split_at(PLACED)
    fell_through, _ = review.billable.split_at(FELL_THROUGH)
    headlines = [
        Headline(_BILLABLE, totals.fee_total_billable, counted(totals.billable_count, "placement"), "lead"),
        Headline(_PLACED, placed.fees, counted(placed.placements, "placement")),
        Headline(_NOT_PLACED, not_placed.fees, counted(not_placed.placements, "placement")),
        Headline(_ON_HOLD, holds.fees, counted(holds.placements, "placement")),
        Headline("Placements on the book", totals.placement_count, f"and {assessment.retired.count:,} retired"),
    ]
    if fell_through.placements:
        detail = f"{counted(fell_through.placements, 'placement')} of those not placed"
        fees = fell_through.fees
        headlines.append(Headline(_FELL_THROUGH, fees, detail, "alert" if fees else "plain"))
    open_account = AccountOpener(assessment)
    sections: list[Section | tuple[Section, Section]] = [
        Notice("Warnings", review.warnings, "alert"),
        _hold_reasons(review),
        _held_accounts(review, open_account),
        _billable_accounts(review, open_account),
        (
            _billable_by("Industry", review.billable.by_industry),
            _billable_by("Stage", review.billable.by_stage, stage_in_words),
        ),
        *_page_changes(review),
        *_page_drift(review.drift, open_account),
        _placements(assessment.rows.largest_and_ends(), assessment, stage_in_words),
    ]
    when = f"{read.started_at:%Y-%m-%d %H:%M} UTC"
    subtitle = f"Read from Placemint {_MODE_WORDS[read.mode]}, as of {when}. Fees are in {currency.upper()}."
    write_page(
        path, Page("Billing book", subtitle, headlines, sections, company, f"as of {when}", run_at, currency.upper())
    )


def write_book_workbook(path: Path, review: Review, assessment: Assessment) -> None:
    from tieout.outputs.workbook import write_workbook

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


def _placements(rows: Iterable[Row], assessment: Assessment, named: Named = _as_it_is) -> Table:
    def cells(row: Row) -> list[Cell]:
        hold = assessment.accounts[row.client_id].hold_reason
        account = row.client_id, row.client_name, row.client_industry
        work = row.candidate_name, row.role_title, named(row.stage)
        verdict = cell_text(row.billable), hold and HOLD_WORDS[hold]
        return OpeningRow(
            [row.placement_id, *account, *work, row.fee_amount, *verdict],
            Detail(explain=row.placement_id),
            _counted_in(row),
        )

    columns = "Placement", "Account", "Name", "Industry", "Candidate", "Role", "Stage", "Fee", "Billable", "Hold"
    return Table(
        "Placements",
        columns,
        map(cells, rows),
        total_rows=assessment.rows.count,
        full_list=EXTRACT,
        has_ends=True,
        standing="Hold",
    )


def _counted_in(row: Row) -> list[str]:
    if not row.billable:
        return [_ON_HOLD]
    stage = plain_stage(row.stage)
    return [_BILLABLE, _PLACED if stage == PLACED else _NOT_PLACED, *[_FELL_THROUGH] * (stage == FELL_THROUGH)]


def _hold_reasons(review: Review) -> Table:
    holds = review.holds
    rows: list[list[Cell]] = [
        [HOLD_WORDS[reason], held.placements, held.fees] for reason, held in holds.by_reason.items()
    ]
    footer = "On hold", holds.placements, holds.fees
    return Table("Holds by reason", ["Reason", "Placements", "Fees"], rows, bar=2, footer=footer)


def _held_accounts(review: Review, open_account: OpenAccount = unopened) -> Table:
    rows: Iterator[list[Cell]] = (
        OpeningRow(
            [
                account.client_id,
                account.name,
                account.hold_reason and HOLD_WORDS[account.hold_reason],
                account.status,
                account.placements,
                account.fees,
            ],
            open_account(account.client_id),
        )
        for account in review.holds.by_account
    )
    columns = "Account", "Name", "Reason", "Status", "Placements", "Fees"
    return Table("Accounts on hold", columns, rows, full_list=REVIEW, standing="Reason")


def _billable_accounts(review: Review, open_account: OpenAccount) -> Table:
    rows = [
        OpeningRow(
            [account.client_id, account.name, account.industry, account.placements, account.fees],
            open_account(account.client_id),
        )
        for account in review.billable.by_account
    ]
    footer = "Billable", None, None, review.totals.billable_count, review.totals.fee_total_billable
    columns = "Account", "Name", "Industry", "Placements", "Fees"
    return Table("Billable accounts", columns, rows, full_list=REVIEW, footer=footer)


def _billable_by(by: str, subtotals: list[NamedSubtotal], named: Named = _as_it_is) -> Table:
    rows: list[list[Cell]] = [
        [named(subtotal.name) or "(none)", subtotal.placements, subtotal.fees] for subtotal in subtotals
    ]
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
        yield _changes(changes.placements.largest_and_ends(), changes.placements.count, note)


def _changes(changes: Iterable[Change], count: int, note: str = "") -> Table:
    rows: Iterator[list[Cell]] = (
        OpeningRow(
            [
                change.placement_id,
                change.client_name,
                _key_in_words(change.change),
                _differences(change.fields),
                change.fee_amount,
                change.billable_fee_change,
            ],
            None if change.change == "removed" else Detail(explain=change.placement_id),
        )
        for change in changes
    )
    columns = "Placement", "Account name", "Change", "Details", "Fee", "Effect on billable fees"
    return Table(
        "Changes",
        columns,
        rows,
        note,
        total_rows=count,
        full_list=REVIEW,
        has_ends=True,
        on_phone=["Account name", "Effect on billable fees"],
        standing="Change",
    )


def _page_drift(drift: Drift | None, open_account: OpenAccount) -> Iterator[Section]:
    if drift:
        rows: list[list[Cell]] = [
            [_key_in_words(effect), subtotal.placements, subtotal.fees] for effect, subtotal in drift.by_effect.items()
        ]
        note = "The snapshot is never a source for the extract. This is what a job relying on it would get wrong."
        yield Table("Snapshot drift", ["Effect", "Placements", "Fees"], rows, note, bar=2)
        yield _drifted_accounts(drift, open_account)


def _drifted_accounts(drift: Drift, open_account: OpenAccount = unopened) -> Table:
    def rows() -> Iterator[list[Cell]]:
        for account in drift.accounts:
            details = "" if account.effect == "missing_from_snapshot" else _differences(account.fields)
            cells: list[Cell] = [
                account.client_id,
                account.name,
                _key_in_words(account.effect or "none"),
                details,
                account.placements,
                account.fees,
            ]
            yield OpeningRow(cells, open_account(account.client_id))

    columns = "Account", "Name", "Effect", "Snapshot → now", "Placements", "Fees"
    return Table("Accounts that drifted", columns, rows(), full_list=REVIEW, standing="Effect")


def _differences(fields: Mapping[str, Mapping[str, Cell]]) -> str:
    differences = []
    for name, values in fields.items():
        before_and_after = " → ".join(cell_text(value) or "none" for value in values.values())
        if name in _OF_CODES:
            before_and_after = before_and_after.replace("_", " ")
        differences.append(f"{_key_in_words(name)}: {before_and_after}")
    return "; ".join(differences)


def _key_in_words(name: str) -> str:
    return name.replace("_", " ").capitalize()
