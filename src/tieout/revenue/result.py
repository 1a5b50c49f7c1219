"""What a reconciliation hands back to Python."""

from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path

from tieout.ledger.build import Ledger
from tieout.ledger.kinds import CHARGEBACK, PAYMENT, REFUND
from tieout.manifest import Manifest
from tieout.money import USD, ZERO, Currency
from tieout.reports.output_table import OutputTable
from tieout.revenue.files import CUSTOMER_FIGURES, EXCEPTIONS, LEDGER, METRICS


@dataclass(frozen=True)
class ReconcileResult:
    """Money is in `currency`. The fields that end in `_usd` repeat it when that is USD, and are otherwise None."""

    gross_revenue_usd: Decimal | None = field(repr=False)
    refund_amount_usd: Decimal | None = field(repr=False)
    chargeback_amount_usd: Decimal | None = field(repr=False)
    net_revenue_usd: Decimal | None = field(repr=False)
    customer_count: int
    exception_count: int
    warnings: list[str]
    output_dir: Path
    close_dir: Path | None
    left_out_usd: dict[str, Decimal] | None = field(default_factory=dict, repr=False)
    left_out_without_rate_count: int = 0  # Rows that have no rate, and so are not in `left_out`.
    currency: str = USD.code
    gross_revenue: Decimal = ZERO
    refund_amount: Decimal = ZERO
    chargeback_amount: Decimal = ZERO
    net_revenue: Decimal = ZERO
    left_out: dict[str, Decimal] = field(default_factory=dict)  # Duplicates, orphans and anomalies, by table.
    tables: dict[str, OutputTable] = field(default_factory=dict, repr=False, compare=False)


def result_of(
    ledger: Ledger, counts: tuple[int, int], manifest: Manifest, output_dir: Path, close_dir: Path | None
) -> ReconcileResult:
    """`counts` are of customers and of exceptions."""
    currency, totals = ledger.currency, ledger.totals
    gross, refunds, chargebacks = (currency.rounded(totals[kind]) for kind in (PAYMENT, REFUND, CHARGEBACK))
    net = currency.rounded(ledger.net_revenue)
    left_out = {table: currency.rounded(value) for table, value in ledger.values_left_out.items()}
    is_usd = currency == USD
    return ReconcileResult(
        gross_revenue_usd=gross if is_usd else None,
        refund_amount_usd=refunds if is_usd else None,
        chargeback_amount_usd=chargebacks if is_usd else None,
        net_revenue_usd=net if is_usd else None,
        customer_count=counts[0],
        exception_count=counts[1],
        warnings=ledger.warnings,
        output_dir=output_dir,
        close_dir=close_dir,
        left_out_usd=left_out if is_usd else None,
        left_out_without_rate_count=ledger.rows_left_out_without_rate,
        currency=currency.code,
        gross_revenue=gross,
        refund_amount=refunds,
        chargeback_amount=chargebacks,
        net_revenue=net,
        left_out=left_out,
        tables=_tables(output_dir, manifest, currency),
    )


def _tables(folder: Path, manifest: Manifest, currency: Currency) -> dict[str, OutputTable]:
    money = f"decimal(38, {currency.decimals})"
    of_customers = {"order_count": "bigint"} | {currency.column(figure): money for figure in CUSTOMER_FIGURES}
    of_exceptions = {"line": "bigint", "amount": "decimal(38, 4)", currency.code.lower(): money}
    return {
        "customers": OutputTable.of(folder, manifest, METRICS, of_customers),
        "exceptions": OutputTable.of(folder, manifest, EXCEPTIONS, of_exceptions),
        "ledger": OutputTable.of(folder, manifest, LEDGER),
    }
