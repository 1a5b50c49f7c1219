"""Invoices that are on one placement, and show signs of being for another too."""

from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from itertools import groupby, pairwise
from typing import NamedTuple

from tieout.billing.bill_to_cash.invoiced_book import InvoicedBook
from tieout.matching.receipts.words import words_of
from tieout.model.documents import Invoice
from tieout.money import ZERO, to_cents, total

_ON_PLACEMENTS = """
select number, customer, client_id, candidate_name, fee_amount, amount, tax
from placement_shares inner join book on placement = placement_id
where heading in ('invoice', 'draft') and day is not null
order by number
"""

Name = tuple[str, ...]


class _Billed(NamedTuple):
    number: str
    customer: str
    client_id: str | None
    candidate: str | None
    fee: str | None
    amount: Decimal
    tax: Decimal | None


def candidate_name(candidate: str | None) -> Name:
    """The last two words, as `names_in` gives them."""
    return tuple(word.text for word in words_of(candidate or ""))[-2:]


def names_in(text: str) -> set[Name]:
    """Any two words in a row."""
    return set(pairwise(word.text for word in words_of(text)))


class OtherInvoices:
    """Finds invoices to which a clerk added a line, or with a mistyped id. One that is linked is beyond doubt."""

    def __init__(self, book: InvoicedBook) -> None:
        self._book = book
        self._by_sign: dict[tuple[str, Name | Decimal], list[str]] = defaultdict(list)  # With the account.
        invoices = {invoice.number: invoice for invoice in book.invoices if not invoice.is_credit_note}
        for number, rows in groupby(map(_Billed._make, book.engine.rows(_ON_PLACEMENTS)), key=lambda row: row.number):
            billed = list(rows)
            if number in invoices and number.lower() not in book.linked_numbers:
                for account in book.accounts.resembling(billed[0].customer):
                    for sign in self._signs(invoices[number], billed, account):
                        self._by_sign[account, sign].append(number)

    def that_may_be_for(self, placement_id: str, account: str, candidate: str | None, fee: Decimal) -> list[str]:
        """Those to its account that name it or its candidate, or that are over their own fees by just its fee."""
        signs = candidate_name(placement_id), candidate_name(candidate), fee
        account = self._book.accounts.canonical(account)
        return list(dict.fromkeys(number for sign in signs for number in self._by_sign.get((account, sign), ())))

    def _signs(self, invoice: Invoice, billed: list[_Billed], account: str) -> Iterator[Name | Decimal]:
        own = [row for row in billed if self._book.accounts.canonical(row.client_id or "") == account]
        fees = total(Decimal(row.fee or 0) for row in own)
        before_tax = total(row.amount - (row.tax or ZERO) for row in billed)
        excesses = {to_cents(before_tax - fees)}
        if any(row.tax is None for row in billed):
            excesses.add(to_cents(before_tax / (1 + self._book.settings.book.tax_rate) - fees))
        if min(excesses, key=abs) != 0:  # One that is for just its own fees has no room for another.
            yield from excesses
            texts = [invoice.reference, *(line.description for line in invoice.lines)]
            yield from names_in("\n".join(texts)) - {candidate_name(row.candidate) for row in own}
