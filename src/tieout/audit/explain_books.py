"""A line of a close's journal or of its balances, down to the rows in files that were posted to it."""

import csv
from collections.abc import Iterator, Mapping
from decimal import Decimal

from tieout.audit.saved import named, records
from tieout.audit.saved_close import SavedClose
from tieout.books.build import POSTINGS
from tieout.books.model_values import values_of_the_model
from tieout.books.steps import steps_of_the_books
from tieout.closing.files import BALANCES, CATCH_UP_JOURNAL, JOURNAL
from tieout.engines.duck import Duck, parquet
from tieout.engines.sql import Value, identifier, literal
from tieout.money import as_written, total
from tieout.outputs.model import Explanation, counted

_NOUNS = {JOURNAL: "journal line", CATCH_UP_JOURNAL: "journal line", BALANCES: "balance"}
_NAMED_BY = {JOURNAL: ("journal",), CATCH_UP_JOURNAL: ("journal",), BALANCES: ("role", "account")}
_FIGURES = {"debit", "credit", "opening", "debits", "credits", "closing", "own_closing", "stated"}


def explain_books(engine: Duck, close: SavedClose, id: str) -> Iterator[Explanation]:
    """`id` may be a journal's number, a role, an account's name, or a line such as journal.csv:3."""
    for name, selectors in close.manifest.details.get("postings_of_lines", {}).items():
        if not close.is_unedited(name):
            continue
        with (close.folder / name).open(encoding="utf-8", newline="") as file:
            lines = list(csv.DictReader(file))
        for number, (cells, selector) in enumerate(zip(lines, selectors, strict=True), 2):
            if id in (f"{name}:{number}", *(cells[column] for column in _NAMED_BY[name])):
                rows = _postings(engine, close, selector)
                facts = {
                    key: Decimal(cell) if cell and key in _FIGURES else cell or None for key, cell in cells.items()
                }
                value = total(row["value"] for row in rows if row["value"] is not None)
                side = f"{abs(value):,f} {close.currency.code} {'debit' if value >= 0 else 'credit'}"
                summary = f"{cells['account']}: {counted(len(rows), 'posting')}, of {side} in all."
                yield Explanation(_NOUNS[name], f"{name}:{number}", summary, facts, rows)


def explain_postings(engine: Duck, close: SavedClose, id: str) -> Iterator[Explanation]:
    """For the id or the `file:line` of a row that only the postings know, as a line of a trial balance is."""
    if POSTINGS in close.manifest.outputs:
        pairs = f"{parquet(close.unedited(POSTINGS))} where {literal(id)} in (id, file || ':' || line)"
        columns = named("day description debit credit value file line")
        if rows := records(engine, columns, f"{pairs} order by day, rule desc, description, credit"):
            summary = f"It is posted {counted(len(rows), 'time')} in this period, in {close.currency.code}."
            yield Explanation("row", id, summary, {}, rows)


def _postings(engine: Duck, close: SavedClose, selector: Mapping[str, Value]) -> list[dict[str, Decimal]]:
    values = {"pairs": parquet(close.unedited(POSTINGS)), "currency": literal(close.currency.code)}
    postings = steps_of_the_books()["postings"].query(values_of_the_model() | values)
    is_selected = " and ".join(f"{identifier(column)} = {literal(value)}" for column, value in selector.items())
    rows = f"({postings}) where {is_selected} order by day, file, line, description, amount"
    found = records(engine, named("day description id amount currency value file line"), rows)
    return [row | {"amount": as_written(row["amount"], str(row["currency"]))} for row in found]
