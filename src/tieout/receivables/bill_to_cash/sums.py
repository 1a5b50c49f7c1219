"""One placement's money, under its headings."""

from collections import defaultdict
from datetime import date
from decimal import Decimal

from tieout.errors import InputError
from tieout.money import ZERO, to_cents, total
from tieout.receivables.bill_to_cash.conversion import Comparison, Converter, Money
from tieout.receivables.bill_to_cash.entries import Entry, Placement


class Sums:
    def __init__(self, placement: Placement, fee_currency: str, converter: Converter) -> None:
        under: dict[str, list[Entry]] = defaultdict(list)
        for entry in placement.entries:
            under[entry.heading].append(entry)
        self.documents = under["invoice"] + under["credit note"]
        self.numbers = [each.number for each in under["invoice"]]
        self.has_draft = bool(under["draft"])
        self.is_credited_in_full = is_credited_in_full(self.documents)
        # An order has no date, and so takes that of its first cash.
        day = _first_day(self.documents) or _first_day(under["collected"])
        fee = placement.row.fee if placement.row else None
        self.fees = [] if fee is None else [Money(to_cents(fee), fee_currency, day, f"placement {placement.id}")]

        def sums(entries: list[Entry], undated: date | None = None) -> list[Money]:
            found = []
            for each in entries:
                if each.amount is None:
                    found += self.fees
                else:
                    currency, on = each.currency or fee_currency, each.day or undated
                    found.append(Money(each.amount, currency, on, each.location, each.value, bool(each.is_share)))
            return found

        self.credited = sums(under["credit note"], day)
        self.raised = sums(under["invoice"], day)
        self.invoiced = self.raised + self.credited
        self.collected, self.refunded = sums(under["collected"]), sums(under["refunded"])
        self._set_aside = sums(under["set_aside"])
        self.written_off = sums(under["written off"])
        currencies = {each.currency for each in (*self.invoiced, *self.collected, *self.refunded, *self._set_aside)}
        self.comparison = Comparison(converter, currencies <= {fee_currency}, day)

    def before_tax(self) -> list[Money]:
        """The invoices less their tax, if each states it."""
        taxes = [each.tax for each in self.documents if each.tax is not None]
        if len(taxes) < len(self.documents):
            return []
        return [each._replace(amount=each.amount - tax) for each, tax in zip(self.invoiced, taxes, strict=True)]

    def worth_set_aside(self) -> Decimal | None:
        try:
            return self.comparison.worth(self._set_aside)
        except InputError:
            return None

    def all_at_stake(self) -> Decimal:
        worth = self.comparison.worth
        return worth(self.invoiced) or worth(self.collected) or self.worth_set_aside() or ZERO


def is_credited_in_full(documents: list[Entry]) -> bool:
    if all(each.heading == "invoice" for each in documents) or any(each.amount is None for each in documents):
        return False
    currencies = {each.currency for each in documents}
    return not any(total(each.amount or ZERO for each in documents if each.currency == code) for code in currencies)


def _first_day(entries: list[Entry]) -> date | None:
    return min((each.day for each in entries if each.day), default=None)
