"""Which credits at the bank look like a customer's, and so are not a payout or a transfer by their amount alone."""

from functools import cached_property

from tieout.cash.keys import digest_in
from tieout.cash.pairing import CashRow
from tieout.receivables.invoice_reading import read_invoices
from tieout.receivables.receipts.numbers import Clarity, InvoiceNumbers
from tieout.receivables.receipts.payers import Customers, Payers
from tieout.receivables.records import Invoice, Receipt
from tieout.sources.decisions import ALLOCATE, SAME_CUSTOMER, Decisions
from tieout.sources.intake import Intake


class CustomersLines:
    """Few lines are ever in doubt, so the invoices are read only when one is."""

    def __init__(self, intake: Intake, decisions: Decisions) -> None:
        self._intake = intake
        self._allocated = {digest_in(each.key) for each in decisions.of(ALLOCATE)}
        self._same_customer = {each.key: each.to for each in decisions.of(SAME_CUSTOMER)}

    def __contains__(self, line: object) -> bool:
        """Whether a person allocated it, or it plainly quotes an invoice, or it names a customer."""
        if not isinstance(line, CashRow) or line.amount <= 0:
            return False
        if line.digest in self._allocated:
            return True
        if any(each.clarity is Clarity.CLEAR for each in self._numbers.mentioned_in(line.words, line.day.year)):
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
        names = {each.customer for each in self._invoices} | self._same_customer.keys() if self._invoices else set()
        return Payers(names, Customers(self._same_customer))
