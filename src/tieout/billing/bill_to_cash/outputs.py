"""What a match writes: a row for each placement, the money that is on none, a summary, and a page."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from operator import attrgetter
from pathlib import Path

from tieout.billing.bill_to_cash.invoiced_book import InvoicedBook
from tieout.billing.bill_to_cash.page import bill_to_cash_page
from tieout.billing.bill_to_cash.summary import PAGE, ROWS, SUMMARY, UNLINKED, MatchResult, Tally
from tieout.billing.bill_to_cash.verdicts import Match
from tieout.engines.sql import Value
from tieout.json_writer import write_json
from tieout.manifest import Manifest
from tieout.outputs.csv import amount_cell, number_cell, text_cell, write_csv, write_rows
from tieout.outputs.html import write_page
from tieout.outputs.output_table import OutputTable

_FIRST_COLUMNS = Match._fields[: Match._fields.index("findings")]
_HEADER = (*_FIRST_COLUMNS, "findings", "invoice_numbers", "client_name", "at_stake", "owed", "credited")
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
    order = "kind desc, day, number, location, share_order"
    write_csv(book.engine, folder / UNLINKED, _UNLINKED_COLUMNS, f"unlinked order by {order}")
    summary = {key: value for key, value in vars(result).items() if key not in ("output_dir", "tables")}
    write_json(folder / SUMMARY, summary)
    write_page(folder / PAGE, replace(bill_to_cash_page(book, tally, result), run_at=run_at))


def tables_of(folder: Path, manifest: Manifest) -> dict[str, OutputTable]:
    money = "fee", "invoiced", "collected", "refunded", "set_aside", "at_stake", "owed", "credited"
    types = dict.fromkeys(money, "decimal(38, 2)") | {"invoice_count": "bigint"}
    types |= {"amount": "decimal(38, 4)", "day": "date"}
    return {Path(name).stem: OutputTable.of(folder, manifest, name, types) for name in (ROWS, UNLINKED)}


def _rows(matches: Iterable[Match]) -> Iterator[tuple[Value, ...]]:
    first_cells = attrgetter(*_FIRST_COLUMNS)
    for match in matches:
        lists = "; ".join(match.findings), "; ".join(match.invoice_numbers)
        yield *first_cells(match), *lists, match.client_name, match.at_stake, match.owed, match.credited
