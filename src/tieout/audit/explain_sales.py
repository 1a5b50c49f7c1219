"""An invoice's life and its schedule, and an order's tax and gift cards, from a close's own files."""

from collections.abc import Iterator
from decimal import Decimal

from tieout.audit.saved import named, records
from tieout.audit.saved_close import SavedClose
from tieout.books.build import POSTINGS
from tieout.closing.files import DEFERRED, DEFERRED_COLUMNS, DEFERRED_FIGURES, INVOICE_EVENTS
from tieout.engines.duck import Duck, parquet, read_csv
from tieout.engines.sql import literal
from tieout.money import amount_in, as_written, total
from tieout.outputs.csv import defused
from tieout.outputs.model import Explanation


def explain_sales(engine: Duck, close: SavedClose, id: str) -> list[Explanation]:
    """`id` may be an invoice's number, the id of one of Stripe's, or an order's."""
    invoices = list(_stripe_invoices(engine, close, id))
    numbers = dict.fromkeys([id, *(invoice.id for invoice in invoices)])
    schedules = [schedule for number in numbers for schedule in _schedule(engine, close, number)]
    return [*invoices, *schedules, *_tax_of_order(engine, close, id)]


def _stripe_invoices(engine: Duck, close: SavedClose, id: str) -> Iterator[Explanation]:
    """Two of Stripe's accounts may each have an invoice of one number."""
    if INVOICE_EVENTS not in close.manifest.outputs:
        return
    events = parquet(close.unedited(INVOICE_EVENTS))
    issues = f"{events} where {literal(id)} in (invoice, number) and not is_later order by invoice"
    columns = {"stripe_id": "invoice", "issued": "day", "total": "amount"}
    for facts in records(engine, columns | named("number customer currency first_day last_day file line"), issues):
        its_events = f"{events} where invoice = {literal(facts['stripe_id'])} order by day, is_later, description, id"
        rows = records(engine, named("day description amount tax id file line"), its_events)
        currency = facts["currency"]
        owed = amount_in(total(row["amount"] for row in rows), currency)
        summary = f"It is Stripe's, for {amount_in(facts['total'], currency)}. {owed} was owed at the period's end."
        facts["total"] = as_written(facts["total"], currency)
        rows = [row | {name: as_written(row[name], currency) for name in ("amount", "tax")} for row in rows]
        yield Explanation("invoice", facts.pop("number"), summary, facts, rows)


def _schedule(engine: Duck, close: SavedClose, number: str) -> Iterator[Explanation]:
    """Explain when an invoice is earned, unless the file of schedules was edited."""
    if not close.is_unedited(DEFERRED):
        return
    lines = (
        f"{read_csv([close.folder / DEFERRED], DEFERRED_COLUMNS, ',', 1)} where invoice = {defused(literal(number))}"
    )
    columns = {name: f'"{name}"' for name in ("from", "to", *DEFERRED_FIGURES)}
    if rows := records(engine, columns, f'{lines} order by first_day, last_day, "to"'):
        rows = [row | {name: Decimal(row[name]) for name in DEFERRED_FIGURES} for row in rows]
        earned = amount_in(total(row["earned"] for row in rows), close.currency.code)
        yield Explanation("schedule", number, f"{earned} is earned from this period on, without tax.", {}, rows)


def _tax_of_order(engine: Duck, close: SavedClose, id: str) -> Iterator[Explanation]:
    if POSTINGS not in close.manifest.outputs:
        return
    pairs = f"{parquet(close.unedited(POSTINGS))} where order_id = {literal(id)}"
    columns = named("day description debit credit country") | {"rate": "tax_rate"} | named("value id file line")
    if rows := records(engine, columns, f"{pairs} order by day, id, credit, tax_rate desc"):
        tax = total(row["value"] for row in rows if row["credit"] == "tax" and row["value"] is not None)
        summary = f"The period posts {amount_in(tax, close.currency.code)} of tax for this order."
        rows = [row | {"rate": row["rate"] and Decimal(f"{row['rate'].normalize():f}")} for row in rows]
        yield Explanation("tax", id, summary, {}, rows)
