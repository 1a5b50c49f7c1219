"""The receipts and the debits that a person should look at."""

from collections.abc import Iterator, Sequence
from datetime import date

from tieout.cash.amounts import amount_in
from tieout.cash.proofs import Finding
from tieout.errors import shown
from tieout.receivables.records import Invoice
from tieout.receivables.sales_ledger import SalesLedger


def receipt_findings(sales: SalesLedger, last_day: date) -> Iterator[Finding]:
    """Those of earlier periods too, since each still bears on what is owed."""
    for receipt, amount, customer, why, candidates in sales.leftovers:
        if receipt.day <= last_day:
            received = amount_in(receipt.amount, receipt.currency)
            part = "" if amount == receipt.amount else f"{amount_in(amount, receipt.currency)} of "
            what = f"{part}{received} received on {receipt.day} ({shown(_one_line(receipt.words))}) is not allocated. "
            what += f"{why}.{_listed('Candidates', candidates)}"
            action = 'Decide "allocate", with the numbers of the invoices that it pays, or "not a receipt".'
            where = receipt.currency, receipt.at, customer
            yield Finding("receipt_unallocated", receipt.identity, what, action, amount, *where)
    for debit, amount, invoices, returned in sales.going_back:
        if debit.day <= last_day:
            what = f"{amount_in(-amount, debit.currency)} paid out on {debit.day} ({shown(_one_line(debit.words))}) "
            what += f"looks like a receipt going back.{_listed('It may reopen', invoices)}"
            action = 'If it is one, decide "allocate", with the invoice that it reopens. If not, "not a receipt".'
            if returned:
                what += f" It may pay back what is unallocated of the receipt at {returned.at}."
                action = 'If it does, decide "not a receipt" on both.'
            customers = {sales.customer_name(each) for each in invoices}
            where = debit.currency, debit.at, customers.pop() if len(customers) == 1 else None
            yield Finding("receipt_going_back", debit.identity, what, action, amount, *where)


def _listed(heading: str, invoices: Sequence[Invoice]) -> str:
    named = ", ".join(f"{each.number} ({amount_in(each.total, each.currency)})" for each in invoices)
    return f" {heading}: {named}." if invoices else ""


def _one_line(text: str) -> str:
    return " ".join(text.split())
