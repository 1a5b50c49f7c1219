"""Downloads as their makers write them. Each table's layout is a function from a row to its cells, by header."""

import csv
import shutil
from collections.abc import Callable, Iterable
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path
from zoneinfo import ZoneInfo

from statements import Line, write_camt, write_mt940, write_ofx

from simulator.downloads import BALANCES, PAYOUTS, SUMMARY, Download
from simulator.life import ZERO, Firm, Row

Cells = dict[str, object]

_STATEMENTS = {"camt": write_camt, "mt940": write_mt940, "ofx": write_ofx}


def write_workspace(firm: Firm, files: Iterable[Download], root: Path) -> None:
    """Write the settings, and put those files in place of the downloads that were there."""
    shutil.rmtree(root / "sources", ignore_errors=True)
    (root / "sources").mkdir(parents=True)
    settings = f'timezone = "{firm.timezone}"\n[company]\nname = "Made-up Ltd"\ncurrency = "{firm.currency}"\n'
    (root / "tieout.toml").write_text(settings, encoding="utf-8")
    for file in files:
        _write(firm, file, root / "sources" / file.name)


def _write(firm: Firm, file: Download, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if file.layout in _STATEMENTS:
        lines = [Line(row.day, row.amount, row.party, row.text) for row in file.rows]
        details = file.opening, lines, file.first, file.last, file.closing
        _STATEMENTS[file.layout](path, file.account, firm.currency, *details)
    else:
        _write_table(firm, file, path)
    if file.is_torn:
        content = path.read_bytes()
        last_line = content.splitlines(keepends=True)[-1]
        lost = len(content) // 4 if file.layout in _STATEMENTS else len(last_line) * 2 // 3
        path.write_bytes(content[:-lost])


def _write_table(firm: Firm, file: Download, path: Path) -> None:
    rows = [_TABLES[file.layout](firm, row) for row in (file.rows[::-1] if file.is_newest_first else file.rows)]
    # With no day past the twelfth, nothing would tell 03/04 from 04/03, and the person would need a setting.
    is_day_first = file.layout in _DAY_FIRST and any(row.day.day > 12 for row in file.rows)
    is_german = file.layout == "german table"

    def written(cell: object) -> object:
        if isinstance(cell, date) and is_day_first:
            return f"{cell:%d.%m.%Y}" if is_german else f"{cell:%d/%m/%Y}"
        if isinstance(cell, Decimal) and is_german:
            return f"{cell:,}".translate(str.maketrans(",.", ".,"))
        return cell

    with path.open("w", encoding="utf-8-sig" if file.layout == "paypal" else "utf-8", newline="") as text:
        writer = csv.writer(text, delimiter=";" if is_german else ",")
        writer.writerows([rows[0], *(map(written, row.values()) for row in rows)])


def _moment(firm: Firm, row: Row) -> datetime:
    return datetime.combine(row.day, row.at, ZoneInfo(firm.timezone))


def _in_utc(firm: Firm, row: Row) -> str:
    return f"{_moment(firm, row).astimezone(UTC):%Y-%m-%d %H:%M:%S}"


def _with_offset(firm: Firm, row: Row) -> str:
    return f"{_moment(firm, row):%Y-%m-%d %H:%M:%S %z}"


def _email(row: Row) -> str:
    return row.party and f"{row.party.replace(' ', '').lower()}@example.com"


def _customer_id(row: Row) -> str:
    return row.party and f"cus_{row.party.replace(' ', '')}"


def _order(row: Row) -> str:
    return row.sale and f"#{1000 + int(row.sale[-6:])}"


def _stripe_source(row: Row) -> str:
    prefix = {"refund": "re", "chargeback": "dp"}.get(row.kind)
    own = row.payout if row.kind == "payout" else row.failed_payout or row.sale
    return row.id.replace("txn", prefix) if prefix else own


def _stripe_itemized(firm: Firm, row: Row) -> Cells:
    categories = {"sale": "charge", "receipt": "charge", "failure": "payout_reversal"}
    categories["chargeback"] = "dispute" if row.amount < 0 else "dispute_reversal"
    return {
        "balance_transaction_id": row.id, "created_utc": _in_utc(firm, row), "currency": firm.currency.lower(),
        "gross": row.amount, "fee": row.fee, "net": row.net, "reporting_category": categories.get(row.kind, row.kind),
        "description": row.text, "charge_id": row.sale, "source_id": _stripe_source(row),
        "customer_id": _customer_id(row), "customer_email": _email(row), "customer_name": row.party,
        "automatic_payout_id": row.payout,
    }  # fmt: skip


def _stripe_activity(firm: Firm, row: Row) -> Cells:
    return _stripe_itemized(firm, row) | {"automatic_payout_effective_at": row.paid_on and f"{row.paid_on} 00:00:00"}


def _stripe_report(firm: Firm, row: Row) -> Cells:
    """With the report's default columns, which name no payout."""
    return {name: cell for name, cell in _stripe_itemized(firm, row).items() if name != "automatic_payout_id"}


def _stripe_report_with_local_times(firm: Firm, row: Row) -> Cells:
    return _stripe_activity(firm, row) | {"created": f"{row.day} {row.at}"}


def _stripe_payout(firm: Firm, row: Row) -> Cells:
    return {
        "payout_id": row.failed_payout or row.payout, "effective_at_utc": _in_utc(firm, row),
        "currency": firm.currency.lower(), "gross": -row.amount, "fee": ZERO, "net": -row.amount,
        "reporting_category": "payout_reversal" if row.failed_payout else "payout", "balance_transaction_id": row.id,
        "description": "STRIPE PAYOUT", "payout_status": "failed" if row.failed_payout else "paid",
    }  # fmt: skip


def _stripe_summary(firm: Firm, row: Row) -> Cells:
    title = row.id.replace("_", " ").capitalize()
    description = f"{title} ({row.day})" if row.id.endswith("balance") else title
    return {"category": row.id, "description": description, "net_amount": row.amount, "currency": firm.currency.lower()}


def _stripe_history(firm: Firm, row: Row) -> Cells:
    types = {"sale": "charge", "receipt": "charge", "chargeback": "adjustment", "fee": "stripe_fee"}
    types["failure"] = "payout_failure"
    texts = {"chargeback": f"Chargeback {'withdrawal' if row.amount < 0 else 'reversal'} for {row.sale}"}
    return {
        "id": row.id, "Type": types.get(row.kind, row.kind), "Source": _stripe_source(row), "Amount": row.amount,
        "Fee": row.fee, "Net": row.net, "Currency": firm.currency.lower(), "Created (UTC)": _in_utc(firm, row),
        "Description": texts.get(row.kind, row.text), "Transfer": row.payout,
    }  # fmt: skip


def _stripe_payments(firm: Firm, row: Row) -> Cells:
    refund = next((other for other in firm.rows if other.kind == "refund" and other.sale == row.sale), None)
    refund = refund if row.balance != row.amount else None
    return {
        "id": row.sale, "Created date (UTC)": _in_utc(firm, row), "Amount": row.amount,
        "Amount Refunded": -refund.amount if refund else ZERO, "Currency": firm.currency.lower(), "Captured": "true",
        "Fee": row.fee, "Refunded date (UTC)": refund and _in_utc(firm, refund),
        "Status": "Paid" if row.balance else "Refunded", "Customer ID": _customer_id(row),
        "Customer Email": _email(row),
    }  # fmt: skip


def _paypal(firm: Firm, row: Row) -> Cells:
    types = {"sale": "Express Checkout Payment", "refund": "Payment Refund", "payout": "General Withdrawal"}
    return {
        "Date": row.day, "Time": row.at, "TimeZone": _moment(firm, row).tzname(), "Name": row.party,
        "Type": types[row.kind], "Status": "Completed", "Currency": firm.currency, "Gross": row.amount,
        "Fee": ZERO - row.fee, "Net": row.net, "From Email Address": _email(row) if row.kind == "sale" else "",
        "Transaction ID": row.id, "Reference Txn ID": row.sale if row.kind == "refund" else "",
        "Balance": row.balance, "Balance Impact": "Credit" if row.net > 0 else "Debit",
    }  # fmt: skip


def _shopify_payments(firm: Firm, row: Row) -> Cells:
    types = {"sale": "charge", "chargeback": "chargeback" if row.amount < 0 else "chargeback won"}
    return {
        "Transaction Date": _with_offset(firm, row), "Type": types.get(row.kind, row.kind), "Order": _order(row),
        "Payout Status": "paid" if row.payout else "pending", "Payout Date": row.paid_on, "Payout ID": row.payout,
        "Amount": row.amount, "Fee": row.fee, "Net": row.net, "Currency": firm.currency,
    }  # fmt: skip


def _shopify_orders(firm: Firm, row: Row) -> Cells:
    status = "paid" if row.balance == row.amount else "partially_refunded" if row.balance else "refunded"
    return {
        "Name": _order(row), "Email": _email(row), "Financial Status": status, "Paid at": _with_offset(firm, row),
        "Currency": firm.currency, "Total": row.amount, "Taxes": ZERO, "Created at": _with_offset(firm, row),
        "Refunded Amount": row.amount - row.balance, "Billing Name": row.party, "Payment Method": row.account,
    }  # fmt: skip


def _shopify_transactions(firm: Firm, row: Row) -> Cells:
    return {
        "Name": _order(row), "Kind": row.kind, "Gateway": row.account, "Created At": _with_offset(firm, row),
        "Status": "success", "Amount": abs(row.amount), "Currency": firm.currency,
    }  # fmt: skip


def _xero(firm: Firm, row: Row) -> Cells:
    return {
        "ContactName": row.party, "InvoiceNumber": row.id, "Reference": row.text, "InvoiceDate": row.day,
        "DueDate": row.due, "Total": row.amount, "TaxTotal": row.tax, "InvoiceAmountPaid": row.amount - row.balance,
        "InvoiceAmountDue": row.balance, "Description": "Fee", "LineAmount": row.amount - row.tax, "TaxAmount": row.tax,
        "Currency": firm.currency, "Type": f"Sales {row.kind}", "Status": "Awaiting Payment" if row.balance else "Paid",
    }  # fmt: skip


def _invoice_list(_: Firm, row: Row) -> Cells:
    return {
        "Invoice Number": row.id, "Customer": row.party, "Invoice Date": row.day, "Due Date": row.due,
        "Reference": row.text, "Amount": row.amount, "Tax": row.tax, "Open Balance": row.balance,
    }  # fmt: skip


def _signed_table(_: Firm, row: Row) -> Cells:
    return {"Date": row.day, "Description": f"{row.party} {row.text}", "Amount": row.amount, "Balance": row.balance}


def _two_column_table(_: Firm, row: Row) -> Cells:
    sides = {"Paid out": -row.amount if row.amount < 0 else "", "Paid in": row.amount if row.amount > 0 else ""}
    return {"Date": row.day, "Details": f"{row.party} {row.text}", **sides, "Balance": row.balance}


def _german_table(_: Firm, row: Row) -> Cells:
    text = f"{row.party} {row.text}"
    return {"Buchungstag": row.day, "Verwendungszweck": text, "Betrag": row.amount, "Saldo": row.balance}


def _table_with_account(firm: Firm, row: Row) -> Cells:
    return {
        "Account": row.account, "Date": row.day, "Name": row.party, "Description": row.text, "Amount": row.amount,
        "Currency": firm.currency, "Balance": row.balance,
    }  # fmt: skip


def _stated_balance(firm: Firm, row: Row) -> Cells:
    return {"account": row.account, "date": row.day, "currency": firm.currency, "balance": row.amount}


_TABLES: dict[str, Callable[[Firm, Row], Cells]] = {
    "stripe itemized": _stripe_itemized,
    "stripe activity": _stripe_activity,
    "stripe report": _stripe_report,
    "stripe report with local times": _stripe_report_with_local_times,
    PAYOUTS: _stripe_payout,
    SUMMARY: _stripe_summary,
    "stripe history": _stripe_history,
    "stripe payments": _stripe_payments,
    "paypal": _paypal,
    "shopify_payments": _shopify_payments,
    "shopify orders": _shopify_orders,
    "shopify transactions": _shopify_transactions,
    "xero": _xero,
    "invoice list": _invoice_list,
    "signed table": _signed_table,
    "two-column table": _two_column_table,
    "german table": _german_table,
    "table with account": _table_with_account,
    BALANCES: _stated_balance,
}
_DAY_FIRST = ("paypal", "xero", "two-column table", "german table")
