"""Bill to cash in a close: its own files, and its table for the page and the workbook.

Few closes have a book, and its code is slow to load, so that is imported only where there is one.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tieout.closing.build import Close
from tieout.outputs.model import Table


def write_bill_to_cash(close: Close, folder: Path) -> None:
    if held := close.billing_book:
        from tieout.billing.bill_to_cash.outputs import write_reports

        write_reports(held.book, held.tally, held.result, folder, close.run_at)


def book_tables(close: Close) -> Iterator[Table]:
    if close.billing_book and close.billing_book.result.findings:
        from tieout.billing.bill_to_cash.page import findings_table
        from tieout.billing.bill_to_cash.summary import PAGE, ROWS

        note = f"On all dates, as the book has none. A placement may have several. Each is in {PAGE} and {ROWS}."
        yield replace(findings_table(close.billing_book.result), title="Bill to cash", note=note)
