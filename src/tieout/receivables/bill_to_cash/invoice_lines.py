"""Which placements an invoice is for, and how much of it is for each."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from tieout.money import ZERO, total
from tieout.receivables.bill_to_cash import entries
from tieout.receivables.bill_to_cash.links import Links
from tieout.receivables.bill_to_cash.placement_ids import PlacementIds
from tieout.receivables.records import Invoice, InvoiceLine
from tieout.receivables.shares import split, weights_of

# Only at the end of a text: terms such as "no placement, no fee" say nothing of the kind.
_FOR_NONE = re.compile(r"\bno placement\W*$", re.IGNORECASE | re.MULTILINE)


class Share(NamedTuple):
    """A part of one invoice. Its shares add up to its total."""

    placement: str | None
    amount: Decimal  # With tax.
    tax: Decimal | None
    location: str
    is_worked_out: bool = False  # From one sum for several placements.
    why_unlinked: str = ""
    description: str = ""


def texts_of(invoice: Invoice, links: Links) -> Iterator[str]:
    """All that may name its placements."""
    yield from (invoice.reference, invoice.number, *links.get(invoice.number.lower(), ()))
    for line in invoice.lines:
        yield from (line.description, line.placement or "")


def shares_of(invoice: Invoice, ids: PlacementIds, links: Links, tax_rate: Decimal) -> list[Share]:
    """One for each of its placements, and one for each line that is for none."""
    lines = _lines_with_tax(invoice)
    named = _placements_of_lines(invoice, lines, ids, links)
    unlinked, pooled = [], defaultdict(list)
    for line, placements in zip(lines, named, strict=True):
        if placements:
            pooled[tuple(placements)].append(line)
        else:
            why = entries.LINE_NAMES_NONE if any(named) else entries.NAMES_NONE
            if invoice.number.lower() in links or _FOR_NONE.search(
                f"{invoice.reference}\n{line.description}\n{line.placement}"
            ):
                why = entries.FOR_NONE
            unlinked.append(Share(None, line.amount or ZERO, line.tax, line.at, False, why, line.description))
    by_placement = defaultdict(list)
    for group, its_lines in pooled.items():
        for share in _divided(its_lines, group, ids, tax_rate):
            by_placement[share.placement].append(share)
    return [*map(_added_up, by_placement.values()), *unlinked]


def _placements_of_lines(
    invoice: Invoice, lines: Sequence[InvoiceLine], ids: PlacementIds, links: Links
) -> list[list[str]]:
    """A person's link, or else those in a line's own cells, or else those in the reference that no other line has."""
    if invoice.number.lower() in links:
        return [links[invoice.number.lower()]] * len(lines)
    named = [_in_its_column(line, ids) or ids.named_in(line.description) for line in lines]
    of_invoice = ids.named_in(invoice.reference)
    if not of_invoice and not any(named) and not invoice.number.isdecimal():
        of_invoice = ids.named_in(invoice.number)
    rest = [placement for placement in of_invoice if not any(placement in own for own in named)] or of_invoice
    return [own or ([] if _FOR_NONE.search(line.description) else rest) for line, own in zip(lines, named, strict=True)]


def _in_its_column(line: InvoiceLine, ids: PlacementIds) -> list[str]:
    """A column for the placement holds an id in any form, even one that the book lacks."""
    if not line.placement or _FOR_NONE.search(line.placement):
        return []
    return [each for text in line.placement.split("\n") for each in ids.named_in(text)] or [line.placement]


def _lines_with_tax(invoice: Invoice) -> list[InvoiceLine]:
    """Lines whose amounts have the tax in them, and add up to the invoice. Without amounts, they are one line."""
    lines = invoice.lines
    amounts = [line.amount for line in lines if line.amount is not None]
    if len(lines) < 2 or len(amounts) < len(lines):
        description = "\n".join(line.description for line in lines)
        placement = "\n".join(line.placement for line in lines if line.placement)
        tax = lines[0].tax if invoice.tax is None and len(lines) == 1 else invoice.tax
        return [InvoiceLine(description, placement, invoice.total, tax, invoice.at)]
    if total(amounts) != invoice.total:  # Else there is no tax, or the package was given prices with tax in them.
        amounts = [amount + (line.tax or ZERO) for amount, line in zip(amounts, lines, strict=True)]
    amounts = split(invoice.total, amounts)
    taxes: Sequence[Decimal | None] = [line.tax for line in lines]
    if None in taxes and invoice.tax is not None and invoice.tax != total(filter(None, taxes)):
        taxes = split(invoice.tax, amounts)
    elif invoice.tax is not None:
        taxes = [tax or ZERO for tax in taxes]
    return [line._replace(amount=amount, tax=tax) for line, amount, tax in zip(lines, amounts, taxes, strict=True)]


def _divided(
    lines: Sequence[InvoiceLine], placements: Sequence[str], ids: PlacementIds, tax_rate: Decimal
) -> Iterator[Share]:
    """Lines that are for several placements go to them in proportion to their fees."""
    _, amount, tax, location, *_ = _added_up([Share(None, line.amount or ZERO, line.tax, line.at) for line in lines])
    if len(placements) == 1:
        yield Share(placements[0], amount, tax, location)
        return
    before_tax = amount / (1 + tax_rate) if tax is None else amount - tax
    weights = weights_of([ids.fees.get(placement) for placement in placements], before_tax)
    for placement, untaxed, its_tax in zip(
        placements, split(amount - (tax or ZERO), weights), split(tax or ZERO, weights), strict=True
    ):
        yield Share(placement, untaxed + its_tax, None if tax is None else its_tax, location, True)


def _added_up(shares: Sequence[Share]) -> Share:
    if len(shares) == 1:
        return shares[0]
    taxes = [share.tax for share in shares if share.tax is not None]
    return shares[0]._replace(
        amount=total(share.amount for share in shares),
        tax=total(taxes) if len(taxes) == len(shares) else None,
        is_worked_out=any(share.is_worked_out for share in shares),
    )
