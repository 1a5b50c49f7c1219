"""The names of a close's files. Other programs rely on them."""

import re

JOB = "close"

CLOSES = "closes"
WITHDRAWN = "withdrawn"

PAGE = "close.html"
SUMMARY = "close.json"
WORKBOOK = "close.xlsx"
CUSTOMERS = "customers.csv"
PAYOUTS = "payouts.csv"
EXCEPTIONS = "exceptions.csv"
MOVEMENTS = "movements.parquet"
ALLOCATIONS = "allocations.csv"
AGED_DEBTORS = "aged_debtors.csv"
SAMPLE = "sample.csv"
PRIOR_PERIODS = "prior_periods.csv"
VANISHED = "vanished.parquet"
SIGNATURE = "signature.json"
JOURNAL = "journal.csv"
BEANCOUNT = "journal.beancount"


def is_optional(name: str) -> bool:
    """Whether only some runs write this file, so that an earlier run's must go."""
    if re.fullmatch(r"bill_to_cash(\.csv|\.html|_unlinked\.csv|_summary\.json)", name):
        return True
    is_for_a_package = re.fullmatch(r"journal_(xero(_[0-9]+)?|quickbooks)\.csv", name)
    return bool(is_for_a_package) or name in (WORKBOOK, SAMPLE, PRIOR_PERIODS, VANISHED, BEANCOUNT)
