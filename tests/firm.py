"""A recruitment firm's workspace: its Placemint, its accounting package's export, and its bank statement."""

import csv
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path

from support import csv_rows

import tieout
from tieout.money import to_cents
from tieout.sandbox.server import serve
from tieout.sandbox.tenant import Tenant

SETTINGS = '[company]\nname = "Meridian Talent Group"\ncurrency = "GBP"\n[book]\ntax_rate = 0.20\n'
EXPORT = (
    "ContactName,InvoiceNumber,Reference,InvoiceDate,DueDate,Total,TaxTotal,InvoiceAmountPaid,InvoiceAmountDue,"
    "Description,LineAmount,TaxAmount,Currency,Type,Status"
)
NAMES = {"A": "Alder Ltd", "B": "Birch Ltd", "C": "Cedar Ltd"}


def invoice(number, *lines, to="Alder Ltd", reference="", tax="0.2", paid=0, day="2026-01-05", **others):
    """Its rows in Xero's export. Each line is a description and an amount before tax."""
    taxes = [to_cents(Decimal(amount) * Decimal(tax)) for _, amount in lines]
    whole = sum(Decimal(amount) for _, amount in lines) + sum(taxes)
    kind = "Sales credit note" if whole < 0 else "Sales invoice"
    status, currency = others.get("status", "Awaiting Payment"), others.get("currency", "GBP")
    head = [to, number, reference, day, others.get("due", day), whole, sum(taxes), paid, whole - Decimal(paid)]
    return [[*head, *line, its_tax, currency, kind, status] for line, its_tax in zip(lines, taxes, strict=True)]


class Firm:
    def __init__(self, sandbox):
        self.sandbox, self.tenant, self.root = sandbox, sandbox.tenant, Path("books").absolute()
        self.book, self.out = self.root.with_name("output") / "book_extract.json", self.root / "out"
        (self.root / "sources").mkdir(parents=True)
        self.set(SETTINGS)

    def set(self, settings):
        (self.root / "tieout.toml").write_text(settings, encoding="utf-8")

    def places(self, *changes, names=NAMES, inactive=""):
        """Placements plc_1 and on, each at Alder for 1,000 unless changed. Then it runs the extract."""
        for id, name in names.items():
            status = "inactive" if id in inactive else "active"
            account = {"id": id, "name": name, "industry": "retail", "status": status, "is_deleted": False}
            if not any(each["id"] == id for each in self.tenant.accounts):
                self.tenant.add(self.tenant.accounts, account)
        usual = {"client_id": "A", "candidate_name": "Ada Okafor", "role_title": "Buyer", "stage": "placed"}
        for change in changes:
            own = {"id": f"plc_{len(self.tenant.placements) + 1}", "fee_amount": 1000, "is_deleted": False}
            self.tenant.add(self.tenant.placements, usual | own | change)
        self.extract()

    def change(self, id, **changes):
        (record,) = (each for each in self.tenant.accounts + self.tenant.placements if each["id"] == id)
        self.tenant.update(record, **changes)

    def extract(self, folder=None):
        sandbox = self.sandbox
        keys = {"base_url": sandbox.url, "client_id": sandbox.client_id, "client_secret": sandbox.client_secret}
        return tieout.extract(folder or self.book.parent, config=self.root / "tieout.toml", **keys)

    def download(self, name, header, rows):
        with (self.root / "sources" / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header.split(","), *rows])

    def exports(self, *invoices, name="SalesInvoices.csv"):
        self.download(name, EXPORT, [row for rows in invoices for row in rows])

    def banks(self, *lines, name="bank.csv", opening=0):
        """Each line is a day, its text and its amount. Gives the closing balance."""
        rows, balance = [], Decimal(opening)
        for day, text, amount in lines:
            balance += Decimal(amount)
            rows.append([day, text, f"{Decimal(amount):.2f}", f"{balance:.2f}"])
        self.download(name, "Date,Description,Amount,Balance", rows)
        return balance

    def decides(self, *rows):
        """Each row is a key, a decision and what it goes to."""
        lines = ["key,decision,to,by,reason", *(f"{row},A. Clerk,Checked" for row in rows)]
        (self.root / "decisions.csv").write_text("\n".join(lines), encoding="utf-8")

    def match(self, **options):
        result = tieout.match(self.root, book=self.book, **options)
        return result, {row["placement_id"]: row for row in csv_rows(self.out / "bill_to_cash.csv")}

    def bill(self, **options):
        return tieout.bill(self.root, **{"book": self.book, "format": "xero", "date": "2026-02-02"} | options)


@contextmanager
def opened(tenant=None):
    with serve(tenant or Tenant([], [])) as sandbox:
        yield Firm(sandbox)
