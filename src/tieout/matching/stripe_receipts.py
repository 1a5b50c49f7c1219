"""The lines at the bank that pay Stripe's invoices, which a customer may settle without a charge."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tieout.matching.parties import name_stem
from tieout.matching.receipts.words import as_whole_words, plain


class PossibleReceipt(NamedTuple):
    """A line, and an invoice of which just as much is due. A row of `possible_stripe_receipts`."""

    account: str
    id: str
    invoice: str
    number: str
    customer: str | None
    words: str
    may_quote_it: bool
    is_in_time: bool

    @property
    def is_shown(self) -> bool:
        """Whether the line's words bear it out. An equal amount alone pairs nothing."""
        if self.may_quote_it and as_whole_words(self.number).search(plain(self.words)):
            return True
        return bool(
            self.is_in_time and self.customer and f" {name_stem(self.customer)} " in f" {name_stem(self.words)} "
        )


def choose_receipts(possible: Iterable[PossibleReceipt]) -> Iterator[PossibleReceipt]:
    """One line for each invoice at most, and one invoice for each line. `possible` has the likeliest first."""
    lines, invoices = set(), set()
    for receipt in possible:
        if (receipt.account, receipt.id) not in lines and receipt.invoice not in invoices and receipt.is_shown:
            lines.add((receipt.account, receipt.id))
            invoices.add(receipt.invoice)
            yield receipt
