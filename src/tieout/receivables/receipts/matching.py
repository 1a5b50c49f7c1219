"""What the rules share while they work: the receipts that wait, what is open, and who is known to pay for whom."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from tieout.receivables.receipts.exact_sets import Sets
from tieout.receivables.receipts.numbers import Clarity, Mention
from tieout.receivables.receipts.open_items import OpenItems
from tieout.receivables.receipts.payers import Customers, Payer, Payers
from tieout.receivables.records import Allocation, Invoice, Receipt, Rule

Shares = Sequence[tuple[Invoice, Decimal]]


@dataclass(slots=True, eq=False)
class Waiting:
    """A receipt, and what can be read from it."""

    receipt: Receipt
    left: Decimal
    payer: Payer
    mentions: list[Mention]
    is_answered: bool = False

    def quoted(self, at_least: Clarity) -> list[Invoice]:
        return [mention.invoice for mention in self.mentions if mention.clarity >= at_least]


@dataclass
class Matching:
    items: OpenItems
    customers: Customers
    payers: Payers
    usual_fees: frozenset[Decimal]  # Amounts that so many invoices are for that they tell little.
    allocations: list[Allocation] = field(default_factory=list)
    searched: dict[tuple[Decimal, ...], Sets] = field(default_factory=dict)  # Each round would search them again.

    def customers_of(self, waiting: Waiting) -> frozenset[str]:
        return self.payers.customers_of(waiting.payer)

    def belonging_to(self, customers: frozenset[str], invoices: Iterable[Invoice]) -> list[Invoice]:
        return [invoice for invoice in invoices if self.customers.of(invoice) in customers]

    def still_open(self, invoices: Iterable[Invoice], waiting: Waiting) -> Shares:
        amounts = ((invoice, self.items.open_for(invoice, waiting.receipt)) for invoice in invoices)
        return [(invoice, amount) for invoice, amount in amounts if amount]

    def answer(self, waiting: Waiting, shares: Shares, rule: Rule) -> None:
        waiting.is_answered = True
        for invoice, amount in shares:
            self.allocate(waiting, invoice, Allocation(waiting.receipt, invoice, amount, rule, amount))

    def allocate(self, waiting: Waiting, invoice: Invoice, allocation: Allocation) -> None:
        self.allocations.append(allocation)
        self.items.add(allocation, invoice)
        waiting.left -= allocation.amount
        if allocation.rule in (Rule.DECISION, Rule.NUMBER) and allocation.amount > 0:
            self.payers.learn(waiting.payer, self.customers.of(invoice))
