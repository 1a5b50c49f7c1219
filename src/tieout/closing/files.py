"""The names of a close's files. Other programs rely on them."""

import re

JOB = "close"

PAGE = "close.html"
SUMMARY = "close.json"
WORKBOOK = "close.xlsx"
CUSTOMERS = "customers.csv"
PAYOUTS = "payouts.csv"
EXCEPTIONS = "exceptions.csv"
MOVEMENTS = "movements.parquet"
JOURNAL = "journal.csv"
BEANCOUNT = "journal.beancount"
JOURNALS_FOR_PACKAGES = re.compile(r"journal_(xero(_[0-9]+)?|quickbooks)\.csv|journal\.beancount")
