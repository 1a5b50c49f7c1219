"""Drafts in the layouts that Xero and QuickBooks Online import."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from pathlib import Path

from tieout.engines.sql import Value
from tieout.errors import InputError, Problem
from tieout.model.xero_taxes import EDITIONS, built_in_tax_code
from tieout.outputs.csv import write_rows
from tieout.outputs.text import spelt
from tieout.settings import Company, Settings, as_toml, setting_advice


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
    row: Callable[[Draft, Settings, str], Sequence[Value]]
    usual_tax_code: Callable[[Settings], str]

    def tax_code(self, settings: Settings) -> str:
        """That in the settings, or else the package's own for their rate. Raises InputError if it has none."""
        return self.usual_tax_code(settings) if settings.bill.tax_code is None else settings.bill.tax_code

    def write(self, drafts: Sequence[Draft], settings: Settings, folder: Path) -> list[str]:
        """Write the drafts in as many files as the package needs, and give their names."""
        names: list[str] = []
        for start in range(0, len(drafts), self.most_invoices):
            names.append(f"invoices_{self.name}{f'_{len(names) + 1}' if names else ''}.csv")
            tax = self.tax_code(settings)
            rows = (self.row(draft, settings, tax) for draft in drafts[start : start + self.most_invoices])
            write_rows(folder / names[-1], self.header.split(","), rows)
        return names

    def files_in(self, folder: Path) -> list[str]:
        pattern = rf"invoices_{self.name}(_[0-9]+)?\.csv"
        return sorted(path.name for path in folder.iterdir() if re.fullmatch(pattern, path.name))


def _xero_row(draft: Draft, settings: Settings, tax: str) -> Sequence[Value]:
    return (
        *(draft.client_name, draft.number, draft.placement_id, spelt(draft.invoice_date), spelt(draft.due_date)),
        *(draft.description, 1, draft.amount, settings.bill.account_code, tax, settings.book.currency.upper()),
    )


def _quickbooks_row(draft: Draft, settings: Settings, tax: str) -> Sequence[Value]:
    return (
        *(draft.number, draft.client_name, draft.invoice_date, draft.due_date),
        *(draft.placement_id, draft.description, draft.amount, tax),
    )


def _xero_tax_code(settings: Settings) -> str:
    """A company that names no currency keeps USD, so fees in another edition's currency leave its own in doubt."""
    company, fees, rate = settings.company.currency.upper(), settings.book.currency.upper(), settings.book.tax_rate
    may_be_of_another_edition = company == Company().currency and fees in EDITIONS
    if not may_be_of_another_edition and (code := built_in_tax_code(company, rate)):
        return code
    found = f"no tax code of Xero's is known to be {(rate * 100).normalize():f}% for a company that keeps {company}"
    remedy = f"Find yours among the tax rates in Xero. {setting_advice('bill', 'tax_code', 'its name')}"
    if may_be_of_another_edition:
        remedy += f" (or, if the company keeps {fees}, put currency = {as_toml(fees)} under [company])"
    raise InputError(Problem("--format xero", found, remedy))


def _quickbooks_tax_code(settings: Settings) -> str:
    rate = settings.book.tax_rate
    is_british = "GBP" in (settings.company.currency.upper(), settings.book.currency.upper())
    taxed, untaxed = ("20.0% S", "No VAT") if is_british and rate in (0, Decimal("0.2")) else ("TAX", "NON")
    return taxed if rate else untaxed


_XERO = (
    "*ContactName,*InvoiceNumber,Reference,*InvoiceDate,*DueDate,*Description,*Quantity,*UnitAmount,*AccountCode,"
    "*TaxType,Currency"
)
_QUICKBOOKS = "*InvoiceNo,*Customer,*InvoiceDate,*DueDate,Memo,ItemDescription,*ItemAmount,ItemTaxCode"
FORMATS = {
    "xero": Format("xero", "Xero", _XERO, 500, _xero_row, _xero_tax_code),
    "quickbooks": Format("quickbooks", "QuickBooks", _QUICKBOOKS, 100, _quickbooks_row, _quickbooks_tax_code),
}
