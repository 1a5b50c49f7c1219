"""The invoices that the sources handed over, as records."""

from collections import defaultdict

from tieout.receivables.records import Invoice, InvoiceLine
from tieout.sources.intake import Intake

_LINES = """
select number, is_credit_note, coalesce(description, ''), placement, amount, tax, file || ':' || line
from source_invoice_lines
order by row_order
"""
_INVOICES = """
select
    number, is_credit_note, customer, issued, total, currency, due, status, tax, paid, open_amount,
    coalesce(reference, ''), coalesce(email, ''), file || ':' || line
from source_invoices
order by issued, number, is_credit_note
"""


def read_invoices(intake: Intake) -> list[Invoice]:
    """Each invoice and credit note once, drafts and voided ones too, in order of date and number."""
    lines: dict[tuple[str, bool], list[InvoiceLine]] = defaultdict(list)
    for number, is_credit_note, *line in intake.engine.rows(_LINES):
        lines[number, is_credit_note].append(InvoiceLine(*line))
    invoices = []
    for number, is_credit_note, customer, issued, total, currency, due, status, *rest in intake.engine.rows(_INVOICES):
        tax, paid, open_amount, reference, email, at = rest
        invoices.append(
            Invoice(
                number=number,
                customer=customer,
                issued=issued,
                total=total,
                currency=currency,
                due=due,
                status=status,
                is_credit_note=is_credit_note,
                tax=tax,
                paid=paid,
                open_amount=open_amount,
                reference=reference,
                email=email,
                lines=tuple(lines[number, is_credit_note]),
                at=at,
            )
        )
    return invoices
