"""Which placements an invoice is for, and how much of it is for each."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal

from tieout.billing.bill_to_cash.links import Links
from tieout.billing.bill_to_cash.placement_ids import PlacementIds
from tieout.billing.bill_to_cash.shares import FOR_NONE, LINE_NAMES_NONE, NAMES_NONE, Heading, Share, divide
from tieout.matching.split import split
from tieout.model.documents import Invoice, InvoiceLine
from tieout.money import ZERO, total

# Only at the end of a text: terms such as "no placement, no fee" say nothing of the kind.
_SAYS_NONE = re.compile(r"\bno placement\W*$", re.IGNORECASE | re.MULTILINE)


def texts_of(invoice: Invoice, links: Links) -> Iterator[str]:
    """All that may name its placements."""
    yield from (invoice.reference, invoice.number, *links.get(invoice.number.lower(), ()))
    for line in invoice.lines:
        yield from (line.description, line.placement or "")


def shares_of(invoice: Invoice, ids: PlacementIds, links: Links, tax_rate: Decimal) -> list[Share]:
    """Divide an invoice into a share for each of its placements, and one for each line that is for none."""
    heading: Heading = "credit note" if invoice.is_credit_note else "invoice" if invoice.counts else "draft"
    whole = Share(None, heading, invoice.number, None, invoice.currency, "", invoice.customer, day=invoice.issued)
    lines = _lines_with_tax(invoice)
    named = _placements_of_lines(invoice, lines, ids, links)
    unlinked, pooled = [], defaultdict(list)
    for line, placements in zip(lines, named, strict=True):
        share = whole._replace(amount=line.amount or ZERO, tax=line.tax, location=line.at)
        if placements:
            pooled[tuple(placements)].append(share)
        else:
            texts = f"{invoice.reference}\n{line.description}\n{line.placement}"
            is_marked = invoice.number.lower() in links or _SAYS_NONE.search(texts)
            why = FOR_NONE if is_marked else LINE_NAMES_NONE if any(named) else NAMES_NONE
            unlinked.append(share._replace(why=why, description=line.description))
    by_placement = defaultdict(list)
    for group, shares in pooled.items():
        for share in _on_placements(_added_up(shares), group, ids, tax_rate):
            by_placement[share.placement].append(share)
    return [*map(_added_up, by_placement.values()), *unlinked]


def _placements_of_lines(
    invoice: Invoice, lines: Sequence[InvoiceLine], ids: PlacementIds, links: Links
) -> list[list[str]]:
    """Each line's placements: a person's link, else its own cells', else the reference's that no line has."""
    if invoice.number.lower() in links:
        return [links[invoice.number.lower()]] * len(lines)
    named = [_in_its_column(line, ids) or ids.named_in(line.description) for line in lines]
    of_invoice = ids.named_in(invoice.reference)
    if not of_invoice and not any(named) and not invoice.number.isdecimal():
        of_invoice = ids.named_in(invoice.number)
    rest = [placement for placement in of_invoice if not any(placement in own for own in named)] or of_invoice
    return [
        own or ([] if _SAYS_NONE.search(line.description) else rest) for line, own in zip(lines, named, strict=True)
    ]


def _in_its_column(line: InvoiceLine, ids: PlacementIds) -> list[str]:
    """The placements in a line's column for them, where any text is an id, even one that the book lacks."""
    if not line.placement or _SAYS_NONE.search(line.placement):
        return []
    return [placement for text in line.placement.split("\n") for placement in ids.named_in(text)] or [line.placement]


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


def _on_placements(share: Share, placements: Sequence[str], ids: PlacementIds, tax_rate: Decimal) -> Iterable[Share]:
    if len(placements) == 1:
        return [share._replace(placement=placements[0])]
    amount = share.amount or ZERO
    return divide(share, placements, ids.fees, amount / (1 + tax_rate) if share.tax is None else amount - share.tax)


def _added_up(shares: Sequence[Share]) -> Share:
    if len(shares) == 1:
        return shares[0]
    taxes = [share.tax for share in shares if share.tax is not None]
    return shares[0]._replace(
        amount=total(share.amount or ZERO for share in shares),
        tax=total(taxes) if len(taxes) == len(shares) else None,
        is_divided=any(share.is_divided for share in shares),
    )
