"""The names of a close's files. Other programs rely on them."""

import re

JOB = "close"

CLOSES = "closes"
WITHDRAWN = "withdrawn"
REGISTER = "register.json"  # In the folder of the closes.

PAGE = "close.html"
SUMMARY = "close.json"
WORKBOOK = "close.xlsx"
CUSTOMERS = "customers.csv"
PAYOUTS = "payouts.csv"
EXCEPTIONS = "exceptions.csv"
EXCEPTIONS_IN_FULL = "exceptions.json"
BALANCES = "balances.csv"
TAX = "tax.csv"
DEFERRED = "deferred.csv"
INVOICE_EVENTS = "invoice_events.parquet"
ALLOCATIONS = "allocations.csv"
AGED_DEBTORS = "aged_debtors.csv"
SAMPLE = "sample.csv"
PRIOR_PERIODS = "prior_periods.csv"
RESTATED = "restated.parquet"
INVOICES = "invoices.parquet"
STRIPE_INVOICES = "stripe_invoices.parquet"
EARLIER_MONEY = "earlier_money.parquet"
ADVANCES = "advances.parquet"
CARRIED_ENTRIES = "carried_entries.parquet"
CASH_BY_DAY = "cash_by_day.parquet"
SIGHTINGS = "sightings.parquet"
SALE_TERMS = "sale_terms.parquet"
SPLIT_CHANGES = "splits.parquet"
VANISHED = "vanished.parquet"  # In a signed close of format 1.
SIGNATURE = "signature.json"
JOURNAL = "journal.csv"
CATCH_UP_JOURNAL = "journal_catch_up.csv"
BEANCOUNT = "journal.beancount"

PAYOUT_COLUMNS = ("payout_id", "account", "day", "amount", "currency", "status", "contents", "bank_day", "bank_at")
EXCEPTION_COLUMNS = (
    "key", "kind", "status", "amount", "currency", "customer", "order_id", "at", "what", "action",
    "decision", "to", "by", "reason",
)  # fmt: skip
DEFERRED_FIGURES = {
    "opening": "Opening", "invoiced": "Invoiced", "taken_back": "Taken back", "earned": "Earned", "closing": "Closing",
}  # fmt: skip
DEFERRED_COLUMNS = ("invoice", "customer", "first_day", "last_day", "month", "from", "to", *DEFERRED_FIGURES, "at")
DEBT_COLUMNS = {
    "customer": "Customer", "invoice": "Invoice", "invoice_date": "Date", "due_date": "Due", "currency": "Currency",
    "total": "Total", "owed": "Owed", "days_overdue": "Days overdue", "bucket": "Age",
}  # fmt: skip


def is_optional(name: str) -> bool:
    """Whether only some runs write this file, so that an earlier run's must go."""
    if re.fullmatch(r"bill_to_cash(\.csv|\.html|_unlinked\.csv|_summary\.json)", name):
        return True
    is_for_a_package = re.fullmatch(r"journal(_catch_up)?_(xero(_[0-9]+)?|quickbooks)\.csv", name)
    others = WORKBOOK, SAMPLE, PRIOR_PERIODS, RESTATED, VANISHED, BEANCOUNT, CATCH_UP_JOURNAL
    return bool(is_for_a_package) or name in (*others, DEFERRED, INVOICE_EVENTS)
