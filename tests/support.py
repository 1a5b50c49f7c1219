"""Tiny workspaces, and what their runs wrote."""

import csv
import json
import shutil
from decimal import Decimal
from pathlib import Path

import duckdb
import pytest

import tieout

CASES = Path(__file__).parent / "cases"
STRIPE = CASES / "exports" / "stripe_payments.csv"
FIGURES = ("customer_metrics.csv", "region_summary.json", "reconciliation_audit.json")
CONTRACT = (*FIGURES, "reconciliation_notes.md")
HEADERS = {
    "customers": "customer_id,canonical_customer_id,name,region",
    "orders": "order_id,customer_id,order_status",
    "payments": "payment_id,order_id,amount,currency,status",
    "refunds": "refund_id,order_id,refund_amount,currency",
    "chargebacks": "chargeback_id,order_id,amount,currency,status",
    "fx_rates": "currency,usd_rate",
}
USUAL = {"customers": ["C1,C1,Alder,West"], "orders": ["O1,C1,paid"], "fx_rates": ["EUR,1.10", "JPY,0.0067"]}


def workspace(root="books", toml=None, **tables):
    """A table is a list of rows under its usual header, or a whole file as text or bytes, or None for no file."""
    folder = Path(root, "in")
    folder.mkdir(parents=True, exist_ok=True)
    for name, header in HEADERS.items():
        content = tables.get(name, USUAL.get(name, []))
        if isinstance(content, list):
            content = "\n".join([header, *content, ""])
        (folder / f"{name}.csv").unlink(missing_ok=True)
        if content is not None:
            (folder / f"{name}.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    if toml is not None:
        Path(root, "tieout.toml").write_text(toml, encoding="utf-8")
    return Path(root)


def case(name, root=None):
    return Path(shutil.copytree(CASES / name, root or name))


def seeds(count, quick):
    """The seeds of a property. `make test` runs the first few, and `make test-slow` the rest."""
    return [pytest.param(seed, marks=[pytest.mark.slow] if seed >= quick else []) for seed in range(count)]


def run(period=None, **tables):
    return tieout.reconcile(workspace(**tables), period=period)


def refusal(period=None, **tables):
    with pytest.raises(tieout.InputError) as caught:
        run(period, **tables)
    return str(caught.value)


def csv_rows(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def read_json(path):
    return json.loads(Path(path).read_bytes(), parse_float=Decimal)


def metrics(result):
    return {row["canonical_customer_id"]: row for row in csv_rows(result.output_dir / "customer_metrics.csv")}


def flags(result):
    return {(row["kind"], row["id"]) for row in csv_rows(result.output_dir / "exceptions.csv")}


def ledger(result, columns="id, disposition"):
    query = f"select {columns} from read_parquet(?) order by source, file, line"
    return duckdb.execute(query, [str(result.output_dir / "ledger.parquet")]).fetchall()


def notes(result):
    return (result.output_dir / "reconciliation_notes.md").read_text(encoding="utf-8")


def contents(folder, names=None):
    names = names or [path.name for path in Path(folder).iterdir() if not path.name.startswith(".")]
    return {name: Path(folder, name).read_bytes() for name in names}


def zoned_payments(zone):
    """An Arrow table: 100 at 23:30 UTC on 31 October, 20 at 23:30 on 30 November, and 3 at 02:00 on 1 December."""
    import pyarrow

    moments = pyarrow.array(["2024-10-31T23:30:00Z", "2024-11-30T23:30:00Z", "2024-12-01T02:00:00Z"])
    dates = moments.cast(pyarrow.timestamp("us", "UTC")).cast(pyarrow.timestamp("us", zone))
    alike = {"order_id": ["O1"] * 3, "currency": ["USD"] * 3, "status": ["captured"] * 3}
    return pyarrow.table({"payment_id": ["P1", "P2", "P3"], "amount": [100, 20, 3], "date": dates, **alike})
