"""A firm that bills through Stripe: its invoices, and the money on them."""

import csv
from collections import Counter
from decimal import Decimal
from pathlib import Path

from closes import debit_less_credit, without_zeros
from support import csv_rows

INVOICE_COLUMNS = {
    "id": "id", "number": "Number", "customer": "Customer", "name": "Customer Name", "currency": "Currency",
    "date": "Date (UTC)", "due_date": "Due Date (UTC)", "tax": "Tax", "total": "Total", "due": "Amount Due",
    "amount_paid": "Amount Paid", "status": "Status", "charge": "Charge", "paid": "Paid At (UTC)",
    "voided": "Voided At (UTC)", "uncollectible": "Marked Uncollectible At (UTC)", "balance": "Starting Balance",
    "country": "Customer Address Country", "starts": "Minimum Line Item Period Start (UTC)",
    "ends": "Maximum Line Item Period End (UTC)",
}  # fmt: skip
BALANCE_COLUMNS = [
    "balance_transaction_id",
    "created_utc",
    "currency",
    "gross",
    "fee",
    "net",
    "reporting_category",
    "charge_id",
    "description",
]
_MOMENTS = ("date", "due_date", "paid", "voided", "uncollectible", "starts", "ends")


def moment(text):
    """Such as 01-31, in 2026 and at midnight, or 2025-12-31 23:30."""
    text = text if text[4:5] == "-" else f"2026-{text}"
    return text if " " in text else f"{text} 00:00"


def invoice(name, total, date, ends="", /, **cells):
    """Its service starts on its date. With `paid`, its charge is ch_NAME."""
    status = next((word for key, word in _STATUS_OF_DATE.items() if key in cells), "open")
    row = {"id": f"in_{name}", "number": f"AB12-{name}", "customer": f"cus_{name}", "name": f"Customer {name}"}
    row |= {"currency": "usd", "date": date, "total": total, "tax": "0.00", "balance": "0.00", "status": status}
    row |= {"starts": date, "ends": ends or date, "charge": f"ch_{name}" if "paid" in cells else ""} | cells
    row.setdefault("due", max(Decimal(total) + Decimal(row["balance"]), 0))
    row.setdefault("amount_paid", row["due"] if "paid" in cells else "0.00")
    return {INVOICE_COLUMNS[key]: moment(cell) if key in _MOMENTS and cell else cell for key, cell in row.items()}


_STATUS_OF_DATE = {"paid": "paid", "voided": "void", "uncollectible": "uncollectible"}


def money(name, gross, on, category="charge", currency="usd", text=""):
    """A row of the balance, on the charge of the invoice of that name."""
    created = f"{moment(on)}:00"
    cells = f"txn_{name}_{category}_{created[:10]}", created, currency, gross, "0.00", gross, category, f"ch_{name}"
    return dict(zip(BALANCE_COLUMNS, (*cells, text), strict=True))


def firm(root, *rows, settings="", timezone="UTC"):
    Path(root, "sources").mkdir(parents=True, exist_ok=True)
    Path(root, "tieout.toml").write_text(f'timezone = "{timezone}"\n[company]\ncurrency = "USD"\n{settings}')
    export(root, *rows)
    return Path(root)


def export(root, *rows, suffix=""):
    """Write the invoices and the balance, or put away the file for which there is no row."""
    for name, columns in ("invoices", list(INVOICE_COLUMNS.values())), ("stripe", BALANCE_COLUMNS):
        path = Path(root, "sources", f"{name}{suffix}.csv")
        path.unlink(missing_ok=True)
        if its_rows := [row for row in rows if columns[0] in row]:
            with path.open("w", newline="", encoding="utf-8") as file:
                writer = csv.DictWriter(file, columns)
                writer.writeheader()
                writer.writerows(its_rows)


def figures(**amounts):
    return without_zeros({role: Decimal(amount) for role, amount in amounts.items()})


def journal_by_month(result):
    """For each month, what the journal adds to each account."""
    months = {}
    for row in csv_rows(result.output_dir / "journal.csv"):
        months.setdefault(row["date"][5:7], Counter())[row["account"]] += debit_less_credit(row)
    return {month: without_zeros(totals) for month, totals in months.items()}
