"""The journal as a plain table, and as Xero and QuickBooks import it."""

from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path

from tieout.cash.journal import CLEARING, Journal, JournalEntry, Posting
from tieout.closing.build import Close
from tieout.closing.files import JOURNAL
from tieout.engines.sql import Value
from tieout.errors import InputError, Problem
from tieout.reports.csv import write_rows
from tieout.reports.text import spelt
from tieout.settings import as_toml

JOURNAL_COLUMNS = ("date", "journal", "account", "description", "debit", "credit")

_XERO_COLUMNS = ("*Narration", "*Date", "Description", "*AccountCode", "*TaxRate", "*Amount")
_XERO_LINES = 299  # It takes 300 lines in a file, and the header may be one.
_XERO_NO_TAX = {"GBP": "No VAT", "AUD": "BAS Excluded", "NZD": "No GST"}  # Each edition has its own name for it.
_QUICKBOOKS_COLUMNS = ("*JournalNo", "*JournalDate", "*AccountName", "Debits", "Credits", "Description")


def write_journal(close: Close, folder: Path) -> None:
    write_rows(folder / JOURNAL, JOURNAL_COLUMNS, journal_rows(close.journal))


def journal_rows(journal: Journal) -> Iterator[list[Value]]:
    for entry, posting in _postings(journal):
        yield [entry.day, entry.number, journal.account(entry, posting), posting.description, *_sides(posting)]


def write_quickbooks(close: Close, folder: Path) -> None:
    rows = (
        [entry.number, entry.day, close.journal.account(entry, posting), *_sides(posting), posting.description]
        for entry, posting in _postings(close.journal)
    )
    write_rows(folder / "journal_quickbooks.csv", _QUICKBOOKS_COLUMNS, rows)


def write_xero(close: Close, folder: Path) -> None:
    """No entry is split between two files."""
    journal = close.journal
    _require_account_codes(journal)
    no_tax = journal.chart.no_tax_rate or _XERO_NO_TAX.get(close.currency.code, "Tax Exempt")
    files: list[list[list[Value]]] = [[]]
    for entry in journal.entries:
        if len(files[-1]) + len(entry.postings) > _XERO_LINES:
            files.append([])
        for posting in entry.postings:
            code = journal.own_account(entry, posting)
            files[-1].append([entry.number, spelt(entry.day), posting.description, code, no_tax, posting.debit])
    for number, rows in enumerate(files, 1):
        write_rows(folder / f"journal_xero{f'_{number}' if number > 1 else ''}.csv", _XERO_COLUMNS, rows)


def _require_account_codes(journal: Journal) -> None:
    lacking: dict[str, str | dict[str, str]] = {}
    clearing = dict(journal.chart.clearing) if isinstance(journal.chart.clearing, dict) else {}
    for entry, posting in _postings(journal):
        if journal.own_account(entry, posting) is not None:
            continue
        if posting.role == CLEARING:
            clearing[entry.source_account] = "its code"
            lacking[CLEARING] = {name: str(code) for name, code in clearing.items()}
        else:
            lacking[posting.role] = "its code"
    if lacking:
        lines = "; ".join(f"{role} = {as_toml(value)}" for role, value in lacking.items())
        remedy = f"In tieout.toml, under [accounts], put each on a line, with its code from your chart in Xero: {lines}"
        raise InputError(Problem("--journal xero", "needs a code for each account that it posts to", remedy))


def _postings(journal: Journal) -> Iterator[tuple[JournalEntry, Posting]]:
    return ((entry, posting) for entry in journal.entries for posting in entry.postings)


def _sides(posting: Posting) -> tuple[Decimal | None, Decimal | None]:
    return (posting.debit, None) if posting.debit > 0 else (None, -posting.debit)
