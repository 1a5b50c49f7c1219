"""Which lines at the bank look like a customer's, and so are not taken for a payout or a transfer."""

from functools import cached_property

from tieout.matching.cash_rows import CashRow
from tieout.matching.decisions import same_customers
from tieout.matching.invoice_reading import read_invoices
from tieout.matching.parties import Parties
from tieout.matching.receipts.numbers import Clarity, InvoiceNumbers
from tieout.matching.receipts.payers import Payers
from tieout.model.decisions import ALLOCATE, Decisions
from tieout.model.documents import Invoice
from tieout.model.keys import digest_in
from tieout.model.links import Receipt
from tieout.sources.intake import Intake


class CustomersLines:
    """The bank's lines that look like a customer's. Few are ever in doubt, so invoices are read only for one."""

    def __init__(self, intake: Intake, decisions: Decisions) -> None:
        self._intake = intake
        self._allocated = {digest_in(decision.key) for decision in decisions.of(ALLOCATE)}
        self._same_customer = same_customers(decisions)

    def __contains__(self, line: object) -> bool:
        """Whether a person allocated it, or it plainly quotes an invoice, or it names a customer."""
        if not isinstance(line, CashRow):
            return False
        if line.digest in self._allocated:
            return True
        if any(mention.clarity is Clarity.CLEAR for mention in self._numbers.mentioned_in(line.words, line.day.year)):
            return True
        receipt = Receipt(line.account, line.id, line.day, line.amount, line.currency, text=line.words)
        return bool(self._payers.of(receipt).named)

    @cached_property
    def _invoices(self) -> list[Invoice]:
        return read_invoices(self._intake)

    @cached_property
    def _numbers(self) -> InvoiceNumbers:
        return InvoiceNumbers(self._invoices)

    @cached_property
    def _payers(self) -> Payers:
        return Payers(Parties(self._invoices, self._same_customer if self._invoices else {}))
