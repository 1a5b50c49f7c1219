"""What a match writes: a row for each placement, the money that is on none, a summary, and a page."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import astuple, replace
from datetime import datetime
from operator import attrgetter
from pathlib import Path

from tieout.engines.sql import Value
from tieout.json_writer import write_json
from tieout.manifest import Manifest
from tieout.money import total
from tieout.receivables.bill_to_cash.findings import DEBTS, FINDINGS, VERDICTS
from tieout.receivables.bill_to_cash.invoiced_book import InvoicedBook
from tieout.receivables.bill_to_cash.summary import (
    PAGE,
    ROWS,
    SUMMARY,
    UNLINKED,
    FindingTotal,
    Largest,
    MatchResult,
    Stake,
    Tally,
)
from tieout.receivables.bill_to_cash.verdicts import Match
from tieout.reports.csv import amount_cell, number_cell, text_cell, write_csv, write_rows
from tieout.reports.html import write_page
from tieout.reports.model import PAGE_ROWS, Headline, Notice, Page, Table, counted
from tieout.reports.output_table import OutputTable

_FIRST_COLUMNS = Match._fields[: Match._fields.index("findings")]
_HEADER = (*_FIRST_COLUMNS, "findings", "invoice_numbers", "client_name", "at_stake", "owed", "credited")
_FIGURES = {
    "Currency": "currency", "Fee": "fee", "Invoiced": "invoiced", "Collected": "collected", "Refunded": "refunded",
    "Set aside": "set_aside", "At stake": "at_stake", "Owed": "owed",
}  # fmt: skip
_INVOICED_WRONGLY = ("not_on_book", "invoiced_on_hold", "wrong_account", "invoiced_no_fee", "invoice_differs")
_UNLINKED_COLUMNS = {
    "kind": "kind",
    "number": text_cell("number"),
    "customer": text_cell("customer"),
    "day": number_cell("day"),
    "amount": amount_cell("amount"),
    "currency": text_cell("currency"),
    "description": text_cell("description"),
    "why": "why",
    "at": text_cell("location"),
}


def write_placements(matches: Iterable[Match], folder: Path) -> Tally:
    tally = Tally()
    write_rows(folder / ROWS, _HEADER, _rows(tally.counting(matches)))
    return tally


def write_reports(book: InvoicedBook, tally: Tally, result: MatchResult, folder: Path, run_at: datetime | None) -> None:
    order = "kind desc, day, number, location, entry_order"
    write_csv(book.engine, folder / UNLINKED, _UNLINKED_COLUMNS, f"unlinked order by {order}")
    summary = {key: value for key, value in vars(result).items() if key not in ("output_dir", "tables")}
    write_json(folder / SUMMARY, summary)
    write_page(folder / PAGE, replace(_page(book, tally, result), run_at=run_at))


def tables_of(folder: Path, manifest: Manifest) -> dict[str, OutputTable]:
    money = "fee", "invoiced", "collected", "refunded", "set_aside", "at_stake", "owed", "credited"
    types = dict.fromkeys(money, "decimal(38, 2)") | {"invoice_count": "bigint"}
    types |= {"amount": "decimal(38, 4)", "day": "date"}
    return {Path(name).stem: OutputTable.of(folder, manifest, name, types) for name in (ROWS, UNLINKED)}


def _rows(matches: Iterable[Match]) -> Iterator[tuple[Value, ...]]:
    first_cells = attrgetter(*_FIRST_COLUMNS)
    for each in matches:
        lists = "; ".join(each.findings), "; ".join(each.invoice_numbers)
        yield *first_cells(each), *lists, each.client_name, each.at_stake, each.owed, each.credited


def findings_table(result: MatchResult) -> Table:
    table = _totals_table("Finding", FINDINGS, result.findings)
    return replace(table, note="A placement may have several.", totalled=[])


def _totals_table(noun: str, meanings: Mapping[str, str], totals: Iterable[Stake | FindingTotal]) -> Table:
    rows = [(word, meanings[word], count, currency, stake) for word, currency, count, stake in map(astuple, totals)]
    return Table(f"{noun}s", [noun, "Meaning", "Placements", "Currency", "At stake"], rows, bar=4)


def _page(book: InvoicedBook, tally: Tally, result: MatchResult) -> Page:
    subtitle = f"{counted(result.placement_count, 'placement')} against their invoices and cash."
    if book.order_count or not book.invoices:
        subtitle += f" Linked to no placement: {counted(result.unlinked_order_count, 'order')}."
    return Page(
        "Bill to cash",
        subtitle,
        list(_headlines(result, tally.in_order.count)),
        [
            _totals_table("Verdict", VERDICTS, result.verdicts),
            findings_table(result),
            Notice("Flags", [warning for warning in result.warnings if PAGE not in warning], "alert"),
            _placements("To look into", tally.to_look_into),
            _unlinked(book, result),
            _placements("In order", tally.in_order),
        ],
        company=book.settings.company.name,
    )


def _placements(title: str, largest: Largest) -> Table:
    figures = attrgetter(*_FIGURES.values())
    rows = [
        [
            *(each.placement_id, each.client_name or each.client_id, each.verdict),
            ", ".join(finding for finding in each.findings if finding != each.verdict),
            ", ".join(each.invoice_numbers),
            *figures(each),
        ]
        for each in largest.rows()
    ]
    columns = ["Placement", "Account", "Verdict", "Also", "Invoices", *_FIGURES]
    return Table(title, columns, rows, total_rows=largest.count, full_list=ROWS)


def _unlinked(book: InvoicedBook, result: MatchResult) -> Table:
    query = (
        "select kind, number, customer, day, amount, currency, description, why, location from unlinked "
        f"order by abs(amount) desc nulls last, kind desc, number, location limit {PAGE_ROWS}"
    )
    columns = ["Kind", "Number", "Customer", "Date", "Amount", "Currency", "Text", "Why", "At"]
    count = sum(each.row_count for each in result.unlinked)
    return Table("On no placement", columns, list(book.engine.rows(query)), total_rows=count, full_list=UNLINKED)


def _headlines(result: MatchResult, in_order: int) -> Iterator[Headline]:
    """A wrong invoice counts once, by its verdict. A debt counts whatever else is wrong."""
    yield Headline("In order", in_order, f"of {counted(result.placement_count, 'placement')}", "lead")
    verdicts, findings = (list(map(astuple, totals)) for totals in (result.verdicts, result.findings))
    for label, totals, words, is_always_shown in (
        ("Invoiced wrongly", verdicts, _INVOICED_WRONGLY, True),
        ("Never invoiced", verdicts, ("not_invoiced",), True),
        ("Not collected", findings, DEBTS, True),
        ("Overpaid", findings, ("over_paid",), True),
        ("Invoiced, but fell through", findings, ("fell_through",), False),
        ("Tax missing", findings, ("tax_missing",), False),
    ):
        for currency in sorted({each.currency for each in result.verdicts}):
            found = [(count, stake) for word, code, count, stake in totals if word in words and code == currency]
            if found or is_always_shown:
                detail = f"{currency}, on {counted(sum(count for count, _ in found), 'placement')}"
                yield Headline(label, total(stake for _, stake in found), detail, "alert" if found else "plain")
    cash = [each for each in result.unlinked if each.kind == "cash"]
    for currency in sorted({each.currency for each in cash}):
        amount = total(each.amount for each in cash if each.currency == currency)
        yield Headline("Cash on no placement", amount, currency, "alert")
