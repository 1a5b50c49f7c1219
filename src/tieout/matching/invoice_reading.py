"""The invoices and our own customers, as records."""

from collections import defaultdict
from dataclasses import replace
from itertools import starmap

from tieout.engines import Engine
from tieout.matching.parties import OwnCustomer
from tieout.model.documents import Advance, DatedAmount, History, Invoice, InvoiceLine
from tieout.sources.intake import Intake

_LINES = """
select number, is_credit_note, coalesce(description, ''), placement, amount, tax, file || ':' || line
from source_invoice_lines
order by row_order
"""
# In the order of an Invoice's fields.
_INVOICES = """
select
    number, customer, issued, total, currency, due, status, is_credit_note, tax, paid, open_amount,
    coalesce(reference, ''), [], file || ':' || line
from source_invoices
order by issued, number, is_credit_note
"""
_HISTORY = "select number, is_credit_note, fact, day, amount from invoice_history order by day, amount"


def read_invoices(intake: Intake) -> list[Invoice]:
    """Each invoice and credit note once, drafts and voided ones too, in order of date and number."""
    lines: dict[tuple[str, bool], list[InvoiceLine]] = defaultdict(list)
    for number, is_credit_note, *line in intake.engine.rows(_LINES):
        lines[number, is_credit_note].append(InvoiceLine(*line))
    facts: dict[tuple[str, bool], dict[str, tuple[DatedAmount, ...]]] = defaultdict(dict)
    for number, is_credit_note, fact, *dated in intake.engine.rows(_HISTORY):
        known = facts[number, is_credit_note]
        known[fact] = (*known.get(fact, ()), DatedAmount(*dated))
    invoices = []
    for invoice in starmap(Invoice, intake.engine.rows(_INVOICES)):
        key = invoice.number, invoice.is_credit_note
        invoices.append(replace(invoice, lines=tuple(lines[key]), history=History(**facts.get(key, {}))))
    return invoices


def read_advances(engine: Engine) -> list[Advance]:
    query = "select customer, day, total, open_amount, currency, file || ':' || line from source_advances"
    return list(map(Advance._make, engine.rows(f"{query} order by day, customer, total, open_amount, row_order")))


def read_own_customers(engine: Engine) -> list[OwnCustomer]:
    query = "select id, canonical_customer_id, name from own_customers order by row_order"
    return list(map(OwnCustomer._make, engine.rows(query)))
