"""The names and headers of the reconciliation's files. Other programs rely on them."""

JOB, IMPORT_JOB = "reconciliation", "import"

METRICS = "customer_metrics.csv"
REGIONS = "region_summary.json"
AUDIT = "reconciliation_audit.json"
NOTES = "reconciliation_notes.md"
EXCEPTIONS = "exceptions.csv"
LEDGER = "ledger.parquet"
ORDERS = "ledger_orders.parquet"
CUSTOMERS = "ledger_customers.parquet"
REPORT = "report.html"
WORKBOOK = "reconciliation.xlsx"

LEDGER_ORDER = "source = 'payments' desc, source desc, file, line"  # Payments, refunds, chargebacks.
METRIC_HEADER = (
    "canonical_customer_id", "name", "region", "order_count",
    "gross_revenue_usd", "refund_amount_usd", "chargeback_amount_usd", "net_revenue_usd", "segment",
)  # fmt: skip
EXCEPTION_HEADER = ("kind", "source", "file", "line", "id", "order_id", "amount", "currency", "usd", "reason")
