"""Invoices, credit notes and their cash go on their placements, or on none. Nothing is lost on the way."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from decimal import Decimal

from tieout.billing.bill_to_cash.invoice_lines import shares_of, texts_of
from tieout.billing.bill_to_cash.links import Links
from tieout.billing.bill_to_cash.placement_ids import PlacementIds
from tieout.billing.bill_to_cash.shares import INVOICE_FOR_NONE, NO_INVOICE, Share, add_shares
from tieout.engines.duck import Duck
from tieout.errors import RunError
from tieout.matching.checks import differences
from tieout.matching.sales_ledger import Position, SalesLedger
from tieout.matching.split import split
from tieout.model.documents import Invoice
from tieout.model.links import Rule
from tieout.money import ZERO, figure, total

ByInvoice = dict[Invoice, list[Share]]

_AS_STORED = """
select if(heading = 'collected', 'cash', 'invoices'), currency, sum(amount)
from shares
where heading not in ('draft', 'written off')
group by all
"""


def add_invoices(engine: Duck, sales: SalesLedger, links: Links, tax_rate: Decimal) -> None:
    """Put the invoices and their cash into `shares`, which must be empty."""
    live = [
        invoice
        for invoice in sales.invoices
        if invoice.counts or (invoice.status == "draft" and not invoice.is_credit_note)
    ]
    ids = PlacementIds(engine, (text for invoice in live for text in texts_of(invoice, links)))
    billed = {invoice: shares_of(invoice, ids, links, tax_rate) for invoice in live}
    _follow_credited_invoices(billed, sales)
    positions = sales.positions()
    add_shares(engine, _with_what_cleared_them(billed, positions, sales))
    add_shares(engine, _paid_back(billed, sales))
    add_shares(engine, _unallocated(sales))
    _check_totals(engine, sales, positions)


def _follow_credited_invoices(billed: ByInvoice, sales: SalesLedger) -> None:
    """Put a credit note that names no placement on those of the invoices that it reduces."""
    credits = defaultdict(list)
    for credit in sales.credits:
        credits[credit.note].append(credit)
    for note, parts in credits.items():
        own = billed[note]
        if any(share.placement for share in own) or not any(part.invoice for part in parts):
            continue
        followed: list[tuple[Share, Decimal, bool]] = []
        for part in parts:
            pattern = billed[part.invoice] if part.invoice else own
            amounts = split(-part.amount, [abs(share.amount or ZERO) for share in pattern])
            followed += [(share, amount, len(pattern) > 1) for share, amount in zip(pattern, amounts, strict=True)]
        taxes = split(note.tax or ZERO, [amount for _, amount, _ in followed])
        billed[note] = [
            own[0]._replace(
                placement=share.placement,
                amount=amount,
                tax=None if note.tax is None else tax,
                location=note.at,
                is_divided=is_divided,
                why=share.why,
                description=share.description,
            )
            for (share, amount, is_divided), tax in zip(followed, taxes, strict=True)
        ]


def _with_what_cleared_them(
    billed: ByInvoice, positions: Mapping[Invoice, Position], sales: SalesLedger
) -> Iterator[Share]:
    """Each share, and then its part of the cash and of a write-off, in proportion to what credit notes left of it."""
    credited: dict[tuple[Invoice | None, str | None], Decimal] = defaultdict(Decimal)
    for note, reduced in dict.fromkeys((credit.note, credit.invoice) for credit in sales.credits):
        for share in billed[note]:
            if share.placement:
                credited[reduced, share.placement] -= share.amount or ZERO
    for invoice, shares in billed.items():
        whole, left = [share.amount or ZERO for share in shares], []
        for share, amount in zip(shares, whole, strict=True):
            credit = credited.get((invoice, share.placement)) or credited.get((None, share.placement))
            left.append(max(amount - credit, ZERO) if credit else amount)
        position = positions.get(invoice)
        cleared = (position.collected, position.written_off) if position else (ZERO, ZERO)
        nothing = [ZERO] * len(shares)
        parts = [split(amount, left if amount <= total(left) else whole) if amount else nothing for amount in cleared]
        for share, paid, forgone in zip(shares, *parts, strict=True):
            yield share
            if paid:  # It keeps the invoice's day, so that a rate which moved is no shortfall.
                why = share.why and INVOICE_FOR_NONE
                yield share._replace(heading="collected", amount=paid, tax=None, is_divided=False, why=why)
            if forgone:
                yield share._replace(heading="written off", amount=forgone, tax=None, is_divided=True)


def _paid_back(billed: ByInvoice, sales: SalesLedger) -> Iterator[Share]:
    """What was refunded on a credit note comes off what was collected."""
    for note, amount in _refunds(sales).items():
        shares = billed[note]
        for share, part in zip(shares, split(amount, [abs(share.amount or ZERO) for share in shares]), strict=True):
            yield share._replace(heading="collected", amount=part, tax=None, why=share.why and INVOICE_FOR_NONE)


def _refunds(sales: SalesLedger) -> dict[Invoice, Decimal]:
    paid = sales.allocations_of.items()
    return {note: total(part.settles for part in parts) for note, parts in paid if note.is_credit_note}


def _unallocated(sales: SalesLedger) -> Iterator[Share]:
    for receipt, _, amount, rule, _ in sales.allocations:
        if rule == Rule.UNALLOCATED:
            cash = Share(None, "collected", "", amount, receipt.currency, receipt.at, receipt.payer or None)
            yield cash._replace(day=receipt.day, why=NO_INVOICE, description=receipt.words)


def _check_totals(engine: Duck, sales: SalesLedger, positions: Mapping[Invoice, Position]) -> None:
    """Hold the invoices and the receipts as they were read against their shares in the engine."""
    expected: dict[tuple[str, str], Decimal] = defaultdict(Decimal)
    for invoice in sales.invoices:
        if invoice.counts:
            expected["invoices", invoice.currency] += invoice.total
    for invoice, position in positions.items():
        expected["cash", invoice.currency] += position.collected
    for note, amount in _refunds(sales).items():
        expected["cash", note.currency] += amount
    for leftover in sales.leftovers:
        expected["cash", leftover.receipt.currency] += leftover.amount
    stored = {(subject, currency): amount for subject, currency, amount in engine.rows(_AS_STORED)}
    for (subject, currency), as_read, found in differences(expected, stored):
        raise RunError(
            f"The {subject} in {currency} come to {figure(as_read)}, but to {figure(found)} on and off the "
            "placements, so nothing was written. This is a fault in tieout, not in your files."
        )
