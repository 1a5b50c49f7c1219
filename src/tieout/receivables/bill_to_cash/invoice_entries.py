"""Invoices, credit notes and their cash go on their placements, or among the unlinked. None is lost on the way."""

from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from typing import Literal

from tieout.engines.duck import Duck
from tieout.errors import RunError
from tieout.money import ZERO, figure, total
from tieout.receivables.bill_to_cash import entries
from tieout.receivables.bill_to_cash.entries import Entry, Unlinked
from tieout.receivables.bill_to_cash.invoice_lines import Share, shares_of, texts_of
from tieout.receivables.bill_to_cash.links import Links
from tieout.receivables.bill_to_cash.placement_ids import PlacementIds
from tieout.receivables.records import Invoice, Rule
from tieout.receivables.sales_ledger import SalesLedger
from tieout.receivables.shares import split

Shares = dict[Invoice, list[Share]]
ByShare = dict[Invoice, list[Decimal]]

_AS_STORED = """
select if(heading in ('cash', 'collected'), 'cash', 'invoices'), currency, sum(amount)
from (select heading, currency, amount from placement_entries union all select kind, currency, amount from unlinked)
where heading not in ('draft', 'written off')
group by all
"""


def add_invoices(engine: Duck, sales: SalesLedger, links: Links, tax_rate: Decimal) -> None:
    """Call this while the placements have no other money on them."""
    live = [each for each in sales.invoices if each.counts or (each.status == "draft" and not each.is_credit_note)]
    ids = PlacementIds(engine, (text for invoice in live for text in texts_of(invoice, links)))
    shares = {invoice: shares_of(invoice, ids, links, tax_rate) for invoice in live}
    _follow_credited_invoices(shares, sales)
    collected, written_off = {}, {}
    for invoice, position in sales.positions().items():
        collected[invoice] = position.collected
        if position.written_off:
            written_off[invoice] = position.written_off
    cash = _by_share(collected, shares, sales)
    entries.add_entries(engine, _on_placements(shares, cash, _by_share(written_off, shares, sales)))
    entries.add_unlinked(engine, [*_on_no_placement(shares, cash), *_unallocated(sales)])
    _tie_out(engine, sales, collected)


def _follow_credited_invoices(shares: Shares, sales: SalesLedger) -> None:
    """A credit note that names no placement is for those of the invoices that it reduces."""
    credits = defaultdict(list)
    for credit in sales.credits:
        credits[credit.note].append(credit)
    for note, parts in credits.items():
        own = shares[note]
        if any(share.placement for share in own) or not any(part.invoice for part in parts):
            continue
        followed: list[Share] = []
        for part in parts:
            pattern = shares[part.invoice] if part.invoice else own
            amounts = split(-part.amount, [abs(share.amount) for share in pattern])
            followed += [
                share._replace(amount=amount, location=note.at, is_worked_out=len(pattern) > 1)
                for share, amount in zip(pattern, amounts, strict=True)
            ]
        taxes = split(note.tax or ZERO, [share.amount for share in followed])
        shares[note] = [
            share._replace(tax=None if note.tax is None else tax) for share, tax in zip(followed, taxes, strict=True)
        ]


def _by_share(cleared: dict[Invoice, Decimal], shares: Shares, sales: SalesLedger) -> ByShare:
    """What has cleared an invoice goes to its shares in proportion to what credit notes have left of each."""
    credited: dict[tuple[Invoice | None, str | None], Decimal] = defaultdict(Decimal)
    for note, invoice in dict.fromkeys((credit.note, credit.invoice) for credit in sales.credits):
        for share in shares[note]:
            if share.placement:
                credited[invoice, share.placement] -= share.amount
    by_share = {}
    for invoice, amount in cleared.items():
        if amount:
            whole = [share.amount for share in shares[invoice]]
            left = []
            for share in shares[invoice]:
                credit = credited.get((invoice, share.placement)) or credited.get((None, share.placement))
                left.append(max(share.amount - credit, ZERO) if credit else share.amount)
            by_share[invoice] = split(amount, left if amount <= total(left) else whole)
    return by_share


def _heading(invoice: Invoice) -> Literal["invoice", "credit note", "draft"]:
    return "credit note" if invoice.is_credit_note else "invoice" if invoice.counts else "draft"


def _on_placements(shares: Shares, cash: ByShare, written_off: ByShare) -> Iterator[Entry]:
    for invoice, its_shares in shares.items():
        nothing = [ZERO] * len(its_shares)
        cleared = cash.get(invoice, nothing), written_off.get(invoice, nothing)
        for share, paid, forgone in zip(its_shares, *cleared, strict=True):
            if share.placement:
                entry = Entry(
                    placement=share.placement,
                    heading=_heading(invoice),
                    number=invoice.number,
                    amount=share.amount,
                    currency=invoice.currency,
                    location=share.location,
                    customer=invoice.customer,
                    day=invoice.issued,
                    tax=share.tax,
                    is_share=share.is_worked_out,
                )
                yield entry
                if paid:  # At the invoice's own rate, so that a rate which moved is no shortfall.
                    yield entry._replace(heading="collected", amount=paid, tax=None, is_share=False)
                if forgone:
                    yield entry._replace(heading="written off", amount=forgone, tax=None, is_share=True)


def _on_no_placement(shares: Shares, cash: ByShare) -> Iterator[Unlinked]:
    for invoice, its_shares in shares.items():
        for share, paid in zip(its_shares, cash.get(invoice) or [ZERO] * len(its_shares), strict=True):
            if not share.placement:
                row = Unlinked(
                    kind=_heading(invoice),
                    number=invoice.number,
                    customer=invoice.customer,
                    day=invoice.issued,
                    amount=share.amount,
                    currency=invoice.currency,
                    location=share.location,
                    why=share.why_unlinked,
                    description=share.description,
                    tax=share.tax,
                )
                yield row
                if paid:
                    yield row._replace(kind="cash", amount=paid, tax=None, why=entries.INVOICE_FOR_NONE)


def _unallocated(sales: SalesLedger) -> Iterator[Unlinked]:
    for allocation in sales.allocations:
        if allocation.rule == Rule.UNALLOCATED:
            receipt = allocation.receipt
            yield Unlinked(
                kind="cash",
                number=None,
                customer=receipt.payer or None,
                day=receipt.day,
                amount=allocation.amount,
                currency=receipt.currency,
                location=receipt.at,
                why=entries.NO_INVOICE,
                description=receipt.words,
            )


def _tie_out(engine: Duck, sales: SalesLedger, collected: dict[Invoice, Decimal]) -> None:
    """One side is the invoices and the allocations as they were read, and the other their shares in the engine."""
    expected: dict[tuple[str, str], Decimal] = defaultdict(Decimal)
    for invoice in sales.invoices:
        if invoice.counts:
            expected["invoices", invoice.currency] += invoice.total
            expected["cash", invoice.currency] += collected.get(invoice, ZERO)
    for allocation in sales.allocations:
        if allocation.rule == Rule.UNALLOCATED:
            expected["cash", allocation.receipt.currency] += allocation.amount
    found = {(subject, currency): amount for subject, currency, amount in engine.rows(_AS_STORED)}
    for key in sorted(expected.keys() | found.keys()):
        if expected[key] != found.get(key, ZERO):
            raise RunError(
                f"The {key[0]} in {key[1]} come to {figure(expected[key])}, but to {figure(found.get(key, ZERO))} on "
                "and off the placements, so nothing was written. This is a fault in tieout, not in your files."
            )
