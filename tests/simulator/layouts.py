"""Each table's layout, as a function from a row to its cells, by header."""

from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

from simulator.downloads import BALANCES, PAYOUTS, SUMMARY
from simulator.life import BILLING, DAY, FOREIGN, ORDERS, RATES, STRIPE, TRANSACTIONS, ZERO, Firm, Row

Cells = dict[str, object]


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
        "balance_transaction_id": row.id, "created_utc": _in_utc(firm, row),
        "currency": firm.currency_of(row.account).lower(), "gross": row.amount, "fee": row.fee, "net": row.net,
        "reporting_category": categories.get(row.kind, row.kind), "description": row.text, "charge_id": row.sale,
        "source_id": _stripe_source(row), "customer_id": _customer_id(row), "customer_email": _email(row),
        "customer_name": row.party, "automatic_payout_id": row.payout,
    }  # fmt: skip


def _stripe_activity(firm: Firm, row: Row) -> Cells:
    return _stripe_itemized(firm, row) | {"automatic_payout_effective_at": row.paid_on and f"{row.paid_on} 00:00:00"}


def _stripe_report(firm: Firm, row: Row) -> Cells:
    """It names no payout, and has only the firm's own clock."""
    cells = _stripe_report_with_more_columns(firm, row)
    return {name: cell for name, cell in cells.items() if not name.startswith(("automatic_payout", "created_utc"))}


def _stripe_report_with_more_columns(firm: Firm, row: Row) -> Cells:
    return _stripe_activity(firm, row) | {"created": f"{row.day} {row.at}"}


def _stripe_payout(firm: Firm, row: Row) -> Cells:
    return {
        "payout_id": row.failed_payout or row.payout, "effective_at_utc": _in_utc(firm, row),
        "currency": firm.currency_of(row.account).lower(), "gross": -row.amount, "fee": ZERO, "net": -row.amount,
        "reporting_category": "payout_reversal" if row.failed_payout else "payout", "balance_transaction_id": row.id,
        "description": "STRIPE PAYOUT", "payout_status": "failed" if row.failed_payout else "paid",
    }  # fmt: skip


def _stripe_summary(firm: Firm, row: Row) -> Cells:
    title = row.id.replace("_", " ").capitalize()
    description = f"{title} ({row.day})" if row.id.endswith("balance") else title
    currency = firm.currency_of(STRIPE).lower()
    return {"category": row.id, "description": description, "net_amount": row.amount, "currency": currency}


def _stripe_history(firm: Firm, row: Row) -> Cells:
    types = {"sale": "charge", "receipt": "charge", "chargeback": "adjustment", "fee": "stripe_fee"}
    types["failure"] = "payout_failure"
    source = row.sale if row.kind == "refund" else _stripe_source(row)
    texts = {"chargeback": f"Chargeback {'withdrawal' if row.amount < 0 else 'reversal'} for {row.sale}"}
    return {
        "id": row.id, "Type": types.get(row.kind, row.kind), "Source": source, "Amount": row.amount,
        "Fee": row.fee, "Net": row.net, "Currency": firm.currency_of(row.account).lower(),
        "Created (UTC)": _in_utc(firm, row), "Description": texts.get(row.kind, row.text), "Transfer": row.payout,
    }  # fmt: skip


def _stripe_payments(firm: Firm, row: Row) -> Cells:
    refund = next((other for other in firm.rows if other.kind == "refund" and other.sale == row.sale), None)
    refund = refund if row.balance != row.amount else None
    return {
        "id": row.sale, "Created date (UTC)": _in_utc(firm, row), "Amount": row.amount,
        "Amount Refunded": -refund.amount if refund else ZERO, "Currency": firm.currency_of(row.account).lower(),
        "Captured": "true", "Fee": row.fee, "Refunded date (UTC)": refund and _in_utc(firm, refund),
        "Status": "Paid" if row.balance else "Refunded", "Customer ID": _customer_id(row),
        "Customer Email": _email(row),
    }  # fmt: skip


def _stripe_invoice(firm: Firm, row: Row) -> Cells:
    def at(day: date, status: str = "") -> str:
        return _in_utc(firm, replace(row, day=day))[:16] if status in ("", row.text) else ""

    return {
        "id": f"in_{row.id.replace('-', '')}", "Number": row.id, "Customer": _customer_id(row),
        "Customer Name": row.party, "Currency": firm.currency_of(BILLING).lower(), "Date (UTC)": at(row.day),
        "Due Date (UTC)": at(row.due), "Subtotal": row.amount - row.tax, "Tax": row.tax, "Total": row.amount,
        "Amount Due": row.amount, "Amount Paid": row.amount if row.text == "paid" else ZERO, "Status": row.text,
        "Charge": row.sale, "Paid At (UTC)": at(row.recorded, "paid"), "Voided At (UTC)": at(row.recorded, "void"),
        "Marked Uncollectible At (UTC)": at(row.recorded, "uncollectible"), "Starting Balance": ZERO,
        "Customer Address Country": "DE", "Minimum Line Item Period Start (UTC)": at(row.service[0]),
        "Maximum Line Item Period End (UTC)": at(row.service[1] + DAY),
    }  # fmt: skip


def _paypal(firm: Firm, row: Row) -> Cells:
    types = {"sale": "Express Checkout Payment", "refund": "Payment Refund", "payout": "General Withdrawal"}
    return {
        "Date": row.day, "Time": row.at, "TimeZone": _moment(firm, row).tzname(), "Name": row.party,
        "Type": types[row.kind], "Status": "Completed", "Currency": firm.currency_of(row.account), "Gross": row.amount,
        "Fee": ZERO - row.fee, "Net": row.net, "From Email Address": _email(row) if row.kind == "sale" else "",
        "Transaction ID": row.id, "Reference Txn ID": row.sale if row.kind == "refund" else "", "Balance": row.balance,
        "Balance Impact": "Credit" if row.net > 0 else "Debit",
    }  # fmt: skip


def _shopify_payments(firm: Firm, row: Row) -> Cells:
    types = {"sale": "charge", "chargeback": "chargeback" if row.amount < 0 else "chargeback won"}
    return {
        "Transaction Date": _with_offset(firm, row), "Type": types.get(row.kind, row.kind), "Order": _order(row),
        "Payout Status": "paid" if row.payout else "pending", "Payout Date": row.paid_on, "Payout ID": row.payout,
        "Amount": row.amount, "Fee": row.fee, "Net": row.net, "Currency": firm.currency_of(row.account),
    }  # fmt: skip


def _shopify_orders(firm: Firm, row: Row) -> Cells:
    status = "paid" if row.balance == row.amount else "partially_refunded" if row.balance else "refunded"
    return {
        "Name": _order(row), "Email": _email(row), "Financial Status": status, "Paid at": _with_offset(firm, row),
        "Currency": firm.currency_of(row.account), "Total": row.amount, "Taxes": row.tax,
        "Created at": _with_offset(firm, row), "Refunded Amount": row.amount - row.balance, "Billing Name": row.party,
        "Payment Method": row.text, "Billing Country": "GB", "Lineitem quantity": 1, "Lineitem price": row.amount,
        "Lineitem name": "Gift card" if row.is_for_a_gift_card else "Lamp",
    }  # fmt: skip


def _shopify_transactions(firm: Firm, row: Row) -> Cells:
    return {
        "Name": _order(row), "Kind": row.kind, "Gateway": row.account, "Created At": _with_offset(firm, row),
        "Status": "success", "Amount": abs(row.amount), "Currency": firm.currency_of(row.account),
    }  # fmt: skip


def _xero(firm: Firm, row: Row) -> Cells:
    return {
        "ContactName": row.party, "InvoiceNumber": row.id, "Reference": row.text, "InvoiceDate": row.day,
        "DueDate": row.due, "Total": row.amount, "TaxTotal": row.tax, "InvoiceAmountPaid": row.amount - row.balance,
        "InvoiceAmountDue": row.balance, "Description": "Fee", "LineAmount": row.amount - row.tax, "TaxAmount": row.tax,
        "Currency": firm.currency_of(row.account), "Type": f"Sales {row.kind}",
        "Status": "Awaiting Payment" if row.balance else "Paid",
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
        "Currency": firm.currency_of(row.account), "Balance": row.balance,
    }  # fmt: skip


def _stated_balance(firm: Firm, row: Row) -> Cells:
    return {"account": row.account, "date": row.day, "currency": firm.currency_of(row.account), "balance": row.amount}


def _rate(firm: Firm, row: Row) -> Cells:
    return {"date": row.day, "currency": FOREIGN, f"{firm.currency.lower()}_rate": row.amount}


def _quickbooks_balance(_: Firm, row: Row) -> Cells:
    return {"Full name": row.id, "Debit": max(row.amount, 0) or "", "Credit": max(-row.amount, 0) or ""}


def _xero_balance(firm: Firm, row: Row) -> Cells:
    name, debit, credit = _quickbooks_balance(firm, row).values()
    return {
        "Account Code": sum(name.encode()), "Account": name, "Account Type": "Bank" if name in firm.banks else "Other",
        "Debit - Year to date": debit, "Credit - Year to date": credit,
    }  # fmt: skip


TABLES: dict[str, Callable[[Firm, Row], Cells]] = {
    "stripe itemized": _stripe_itemized,
    "stripe activity": _stripe_activity,
    "stripe report": _stripe_report,
    "stripe report with more columns": _stripe_report_with_more_columns,
    PAYOUTS: _stripe_payout,
    SUMMARY: _stripe_summary,
    "stripe history": _stripe_history,
    "stripe payments": _stripe_payments,
    "paypal": _paypal,
    "shopify_payments": _shopify_payments,
    ORDERS: _shopify_orders,
    TRANSACTIONS: _shopify_transactions,
    "xero": _xero,
    "invoice list": _invoice_list,
    "signed table": _signed_table,
    "two-column table": _two_column_table,
    "german table": _german_table,
    "table with account": _table_with_account,
    BALANCES: _stated_balance,
    BILLING: _stripe_invoice,
    RATES: _rate,
    "xero trial balance": _xero_balance,
    "quickbooks trial balance": _quickbooks_balance,
}
DAY_FIRST = ("paypal", "xero", "two-column table", "german table")
