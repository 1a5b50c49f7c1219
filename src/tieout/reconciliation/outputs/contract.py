"""The files that programs read: customer metrics, regions, the audit's lists, and the exceptions."""

from collections.abc import Iterator
from pathlib import Path

from tieout.books.revenue.build import Ledger
from tieout.engines import Engine
from tieout.json_writer import write_json
from tieout.model.kinds import CHARGEBACK, COUNTED, PAYMENT, REFUND
from tieout.outputs.csv import amount_cell, number_cell, text_cell, write_csv
from tieout.reconciliation.files import AUDIT, EXCEPTIONS, METRICS, REGIONS, exception_columns, metric_columns

EXCEPTION_ORDER = "exception, subject, file, line"

_AUDIT = {
    "duplicate_payment_ids": (PAYMENT, ["duplicate"]),
    "orphan_payment_ids": (PAYMENT, ["orphan"]),
    "refund_anomaly_ids": (REFUND, ["orphan", "order_not_paid", "no_captured_payment", "unknown_customer"]),
    "included_chargeback_ids": (CHARGEBACK, [COUNTED]),
    "excluded_chargeback_ids": (CHARGEBACK, ["orphan", "order_not_included", "not_lost"]),
}


def write_metrics(ledger: Ledger, folder: Path, file_name: str = METRICS, rows: str = "customer_totals") -> None:
    texts = ("canonical_customer_id", "name", "region")
    cells = {
        name: text_cell(column) if column in texts else number_cell(column)
        for name, column in metric_columns(ledger.currency).items()
    }
    write_csv(ledger.engine, folder / file_name, cells, f"{rows} order by canonical_customer_id")


def write_regions(ledger: Ledger, folder: Path) -> None:
    keys = ["canonical_customer_count", *map(ledger.currency.column, ("gross_revenue", "net_revenue"))]
    query = "select region, canonical_customer_count, gross_revenue, net_revenue from region_totals order by region"
    summary = {region: dict(zip(keys, figures, strict=True)) for region, *figures in ledger.engine.rows(query)}
    write_json(folder / REGIONS, summary)


def write_audit(ledger: Ledger, folder: Path) -> None:
    lists = {key: _sorted_ids(ledger.engine, "id", ledger.rows_with(*chosen)) for key, chosen in _AUDIT.items()}
    write_json(folder / AUDIT, lists | {"alias_customer_ids": _sorted_ids(ledger.engine, "alias_id", "aliases")})


def write_exceptions(ledger: Ledger, folder: Path) -> None:
    formats = {"line": number_cell, "amount": amount_cell, "value": number_cell}
    cells = {
        name: formats.get(column, text_cell)(column) for name, column in exception_columns(ledger.currency).items()
    }
    write_csv(ledger.engine, folder / EXCEPTIONS, cells, f"flagged_rows order by {EXCEPTION_ORDER}")


def _sorted_ids(engine: Engine, column: str, rows: str) -> Iterator[str]:
    for (id_,) in engine.rows(f"select distinct {column} from {rows} order by {column}"):
        yield id_
