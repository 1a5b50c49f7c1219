"""Drafts in the layouts that Xero and QuickBooks Online import."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from pathlib import Path

from tieout.engines.sql import Value
from tieout.outputs.csv import write_rows
from tieout.outputs.text import spelt
from tieout.settings import Settings


@dataclass(frozen=True)
class Draft:
    number: str
    placement_id: str
    client_id: str
    client_name: str
    description: str
    amount: Decimal  # Before tax.
    invoice_date: date
    due_date: date
    first_drafted: date  # The date that it had when it got its number.


@dataclass(frozen=True)
class Format:
    name: str
    title: str
    header: str
    most_invoices: int  # In one file.
    row: Callable[[Draft, Settings], Sequence[Value]]

    def write(self, drafts: Sequence[Draft], settings: Settings, folder: Path) -> list[str]:
        """Write the drafts in as many files as the package needs, and give their names."""
        names: list[str] = []
        for start in range(0, len(drafts), self.most_invoices):
            names.append(f"invoices_{self.name}{f'_{len(names) + 1}' if names else ''}.csv")
            rows = (self.row(draft, settings) for draft in drafts[start : start + self.most_invoices])
            write_rows(folder / names[-1], self.header.split(","), rows)
        return names

    def files_in(self, folder: Path) -> list[str]:
        pattern = rf"invoices_{self.name}(_[0-9]+)?\.csv"
        return sorted(path.name for path in folder.iterdir() if re.fullmatch(pattern, path.name))


def _xero_row(draft: Draft, settings: Settings) -> Sequence[Value]:
    tax = _tax_code(settings, british=("20% (VAT on Income)", "No VAT"), other=("Tax on Sales", "Tax Exempt"))
    return (
        *(draft.client_name, draft.number, draft.placement_id, spelt(draft.invoice_date), spelt(draft.due_date)),
        *(draft.description, 1, draft.amount, settings.bill.account_code, tax, settings.book.currency.upper()),
    )


def _quickbooks_row(draft: Draft, settings: Settings) -> Sequence[Value]:
    tax = _tax_code(settings, british=("20.0% S", "No VAT"), other=("TAX", "NON"))
    return (
        *(draft.number, draft.client_name, draft.invoice_date, draft.due_date),
        *(draft.placement_id, draft.description, draft.amount, tax),
    )


def _tax_code(settings: Settings, british: tuple[str, str], other: tuple[str, str]) -> str:
    """The tax code in the settings, or else the package's own usual one, with tax or without."""
    if settings.bill.tax_code is not None:
        return settings.bill.tax_code
    rate = settings.book.tax_rate
    is_british = "GBP" in (settings.company.currency.upper(), settings.book.currency.upper())
    taxed, untaxed = british if is_british and rate in (0, Decimal("0.2")) else other
    return taxed if rate else untaxed


_XERO = (
    "*ContactName,*InvoiceNumber,Reference,*InvoiceDate,*DueDate,*Description,*Quantity,*UnitAmount,*AccountCode,"
    "*TaxType,Currency"
)
_QUICKBOOKS = "*InvoiceNo,*Customer,*InvoiceDate,*DueDate,Memo,ItemDescription,*ItemAmount,ItemTaxCode"
FORMATS = {
    "xero": Format("xero", "Xero", _XERO, 500, _xero_row),
    "quickbooks": Format("quickbooks", "QuickBooks", _QUICKBOOKS, 100, _quickbooks_row),
}
