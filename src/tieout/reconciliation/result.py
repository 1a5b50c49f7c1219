"""What a reconciliation hands back to Python."""

from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path

from tieout.books.revenue.build import Ledger
from tieout.manifest import Manifest
from tieout.model.kinds import CHARGEBACK, PAYMENT, REFUND
from tieout.money import Currency
from tieout.outputs.output_table import OutputTable
from tieout.reconciliation.files import CUSTOMER_FIGURES, EXCEPTIONS, LEDGER, METRICS


@dataclass(frozen=True)
class ReconcileResult:
    """A reconciliation's totals and tables. Money is in `currency`."""

    customer_count: int
    exception_count: int
    warnings: list[str]
    output_dir: Path
    close_dir: Path | None
    left_out_without_rate_count: int  # Rows that have no rate, and so are not in `left_out`.
    currency: str
    gross_revenue: Decimal
    refund_amount: Decimal
    chargeback_amount: Decimal
    net_revenue: Decimal
    left_out: dict[str, Decimal]  # Duplicates, orphans and anomalies, by table.
    tables: dict[str, OutputTable] = field(repr=False, compare=False)


def result_of(
    ledger: Ledger, counts: tuple[int, int], manifest: Manifest, output_dir: Path, close_dir: Path | None
) -> ReconcileResult:
    """Gather a run's figures. `counts` are of customers and of exceptions."""
    currency = ledger.currency
    return ReconcileResult(
        customer_count=counts[0],
        exception_count=counts[1],
        warnings=ledger.warnings,
        output_dir=output_dir,
        close_dir=close_dir,
        left_out_without_rate_count=ledger.rows_left_out_without_rate,
        currency=currency.code,
        gross_revenue=currency.rounded(ledger.totals[PAYMENT]),
        refund_amount=currency.rounded(ledger.totals[REFUND]),
        chargeback_amount=currency.rounded(ledger.totals[CHARGEBACK]),
        net_revenue=currency.rounded(ledger.net_revenue),
        left_out={table: currency.rounded(value) for table, value in ledger.values_left_out.items()},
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
