"""Invoices and receipts for tests, with days counted from 1 June 2024."""

from datetime import date, timedelta
from decimal import Decimal
from itertools import count

from tieout.matching.decisions import ReceiptDecisions, digest_of_line
from tieout.matching.sales_ledger import build_sales_ledger
from tieout.model.documents import Advance, Invoice
from tieout.model.links import Receipt
from tieout.model.period import Span

ACME, BIRCH = "Acme Engineering Ltd", "Birchwood Clinics Ltd"
_ids = count(1000)


def day(number):
    return date(2024, 6, 1) + timedelta(number)


def invoice(number, total, customer=ACME, on=0, paid=0, currency="GBP", **more):
    """`paid` is what the package has cleared, or None where it does not say."""
    total, number = Decimal(str(total)), f"INV-{number}" if isinstance(number, int) else number
    stated = {} if paid is None else {"paid": Decimal(paid), "open_amount": total - paid}
    return Invoice(
        number, customer, day(on), total, currency, day(on + 30), at=f"invoices.csv:{number}", **stated | more
    )


def credit_note(size, names="", on=5, applied=0, number="CN-1", **more):
    return invoice(number, -size, on=on, paid=applied and -applied, is_credit_note=True, reference=names, **more)


def advance(total, still_open, customer=ACME, on=20):
    return Advance(customer, day(on), Decimal(total), Decimal(still_open), "GBP", "invoices.csv:9")


def receipt(amount, text, on=20, currency="GBP", **more):
    id_ = str(next(_ids))
    return Receipt("bank", id_, day(on), Decimal(str(amount)), currency, text=text, at=f"bank.csv:{id_}", **more)


def key(line, amount=None):
    """By which a decision names the line, or that much of it."""
    return digest_of_line(line, Decimal(amount or line.amount))


def ledger_of(invoices, receipts=(), statements=(0, 200), advances=(), start=None, **decided):
    days, opens = statements and Span(*map(day, statements)), None if start is None else day(start)
    return build_sales_ledger(
        invoices, receipts, days, ReceiptDecisions(**decided), (), advances, opens, days.first if days else date.max
    )
