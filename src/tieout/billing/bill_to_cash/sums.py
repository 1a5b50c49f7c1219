"""One placement's money, under its headings."""

from collections import defaultdict
from datetime import date
from decimal import Decimal

from tieout.billing.bill_to_cash.conversion import Comparison, Converter, Money
from tieout.billing.bill_to_cash.placements import Placement
from tieout.billing.bill_to_cash.shares import Share
from tieout.errors import InputError
from tieout.money import ZERO, to_cents, total


class Sums:
    def __init__(self, placement: Placement, fee_currency: str, converter: Converter) -> None:
        under: dict[str, list[Share]] = defaultdict(list)
        for share in placement.shares:
            under[share.heading].append(share)
        self.documents = under["invoice"] + under["credit note"]
        self.numbers = [invoice.number for invoice in under["invoice"]]
        self.has_draft = bool(under["draft"])
        self.is_credited_in_full = is_credited_in_full(self.documents)
        # An order has no date, and so takes that of its first cash.
        day = _first_day(self.documents) or _first_day(under["collected"])
        fee = placement.row.fee if placement.row else None
        self.fees = [] if fee is None else [Money(to_cents(fee), fee_currency, day, f"placement {placement.id}")]

        def sums(shares: list[Share], undated: date | None = None) -> list[Money]:
            found = []
            for share in shares:
                if share.amount is None:
                    found += self.fees
                else:
                    currency, on = share.currency or fee_currency, share.day or undated
                    found.append(Money(share.amount, currency, on, share.location, share.value, bool(share.is_divided)))
            return found

        self.credited = sums(under["credit note"], day)
        self.raised = sums(under["invoice"], day)
        self.invoiced = self.raised + self.credited
        self.collected, self.refunded = sums(under["collected"]), sums(under["refunded"])
        self._set_aside = sums(under["set_aside"])
        self.written_off = sums(under["written off"])
        currencies = {money.currency for money in (*self.invoiced, *self.collected, *self.refunded, *self._set_aside)}
        self.comparison = Comparison(converter, currencies <= {fee_currency}, day)

    def before_tax(self) -> list[Money]:
        """The invoices less their tax, if each states it."""
        taxes = [document.tax for document in self.documents if document.tax is not None]
        if len(taxes) < len(self.documents):
            return []
        return [money._replace(amount=money.amount - tax) for money, tax in zip(self.invoiced, taxes, strict=True)]

    def worth_set_aside(self) -> Decimal | None:
        try:
            return self.comparison.worth(self._set_aside)
        except InputError:
            return None

    def all_at_stake(self) -> Decimal:
        worth = self.comparison.worth
        return worth(self.invoiced) or worth(self.collected) or self.worth_set_aside() or ZERO


def is_credited_in_full(documents: list[Share]) -> bool:
    has_credit_note = any(document.heading != "invoice" for document in documents)
    if not has_credit_note or any(document.amount is None for document in documents):
        return False
    currencies = {document.currency for document in documents}
    return not any(
        total(document.amount or ZERO for document in documents if document.currency == code) for code in currencies
    )


def _first_day(shares: list[Share]) -> date | None:
    return min((share.day for share in shares if share.day), default=None)
