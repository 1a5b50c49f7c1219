"""The names and headers of the reconciliation's files. Other programs rely on them."""

from tieout.books.runner import SAVED_FILES
from tieout.money import Currency

JOB = "reconciliation"

METRICS = "customer_metrics.csv"
REGIONS = "region_summary.json"
AUDIT = "reconciliation_audit.json"
NOTES = "reconciliation_notes.md"
EXCEPTIONS = "exceptions.csv"
LEDGER = SAVED_FILES["ledger_file"]
REPORT = "report.html"
WORKBOOK = "reconciliation.xlsx"

CUSTOMER_FIGURES = ("gross_revenue", "refund_amount", "chargeback_amount", "net_revenue")


def metric_columns(currency: Currency) -> dict[str, str]:
    """The header of customer_metrics.csv, and the column of `customer_totals` under each name."""
    identity = {name: name for name in ("canonical_customer_id", "name", "region", "order_count")}
    return identity | {currency.column(figure): figure for figure in CUSTOMER_FIGURES} | {"segment": "segment"}


def exception_columns(currency: Currency) -> dict[str, str]:
    """The header of exceptions.csv, and the column of `flagged_rows` under each name."""
    row = {name: name for name in ("file", "line", "id", "order_id", "amount", "currency")}
    return {"kind": "exception", "source": "subject", **row, currency.code.lower(): "value", "reason": "reason"}
