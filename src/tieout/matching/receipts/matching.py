"""What the rules share while they work: the receipts that wait, what is open, and who is known to pay for whom."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from tieout.matching.parties import Parties
from tieout.matching.receipts.exact_sets import Sets
from tieout.matching.receipts.numbers import Clarity, Mention
from tieout.matching.receipts.open_items import OpenItems
from tieout.matching.receipts.payers import Payer, Payers
from tieout.matching.receipts.series import Series
from tieout.model.documents import Invoice
from tieout.model.links import Allocation, Receipt, Rule

Shares = Sequence[tuple[Invoice, Decimal]]


@dataclass(slots=True, eq=False)
class ReceiptLine:
    """A receipt, and what can be read from it."""

    receipt: Receipt
    left: Decimal
    payer: Payer
    mentions: list[Mention]
    notes: Sequence[Invoice] = ()  # The credit notes that a debit plainly quotes.
    is_to_supplier: bool = False
    is_answered: bool = False

    @property
    def is_for_invoices(self) -> bool:
        """Whether what is left of it is unapplied. A processor's payment that names no invoice is takings."""
        return self.receipt.is_at_bank or self.left != self.receipt.amount or bool(self.quoted(Clarity.CLEAR))

    def quoted(self, at_least: Clarity) -> list[Invoice]:
        return [mention.invoice for mention in self.mentions if mention.clarity >= at_least]


@dataclass
class Matching:
    items: OpenItems
    parties: Parties
    payers: Payers
    series: Series
    usual_fees: frozenset[Decimal]  # Amounts that so many invoices are for that they tell little.
    takings_are_invoiced: bool  # So a processor's payment may go by its payer and amount.
    allocations: list[Allocation] = field(default_factory=list)
    searched: dict[tuple[Decimal, ...], Sets] = field(default_factory=dict)  # Each round would search them again.

    def customers_of(self, line: ReceiptLine) -> frozenset[str]:
        return self.payers.customers_of(line.payer)

    def name_of(self, customers: frozenset[str]) -> str | None:
        return self.parties.names.get(min(customers)) if len(customers) == 1 else None

    def belonging_to(self, customers: frozenset[str], invoices: Iterable[Invoice]) -> list[Invoice]:
        return [invoice for invoice in invoices if self.parties.of(invoice) in customers]

    def still_open(self, invoices: Iterable[Invoice], line: ReceiptLine) -> Shares:
        amounts = ((invoice, self.items.open_for(invoice, line.receipt)) for invoice in invoices)
        return [(invoice, amount) for invoice, amount in amounts if amount]

    def answer(self, line: ReceiptLine, shares: Shares, rule: Rule) -> None:
        line.is_answered = True
        for invoice, amount in shares:
            self.allocate(line, invoice, Allocation(line.receipt, invoice, amount, rule, amount))

    def allocate(self, line: ReceiptLine, invoice: Invoice, allocation: Allocation) -> None:
        self.allocations.append(allocation)
        self.items.add(allocation, invoice)
        line.left -= allocation.amount
        if allocation.rule in (Rule.DECISION, Rule.NUMBER) and allocation.amount > 0:
            self.payers.learn(line.payer, self.parties.of(invoice))
