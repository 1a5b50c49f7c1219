"""From Python: data frames in, Arrow streams out, and settings as a mapping."""

import json
import re
import sqlite3
import subprocess
import sys
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path
from types import MappingProxyType

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from support import CASES, FIGURES, HEADERS, STRIPE, case, contents, csv_rows, ledger, read_json, run, workspace

import tieout
from tieout.model import period

DOCS = Path(__file__).parents[2] / "docs"


def payments(amounts, **columns):
    ids = [f"P{number}" for number in range(len(amounts))]
    usual = {"payment_id": ids, "order_id": "O1", "amount": amounts, "currency": "USD", "status": "captured"}
    return pd.DataFrame(usual | columns)


def with_payments(frame, **options):
    return tieout.reconcile(workspace(payments=None), tables={"payments": frame}, **options)


def test_frames_of_each_library_give_the_figures_of_the_files(core):
    files = {name: CASES / "core/in" / f"{name}.csv" for name in HEADERS}
    tables = {name: pd.read_csv(path) for name, path in files.items()}
    tables["orders"] = pl.read_csv(files["orders"])
    tables["refunds"] = pa.table(tables["refunds"]).to_reader()
    tables["customers"] = duckdb.connect().read_csv(str(files["customers"]), all_varchar=True)
    result = tieout.reconcile("books", tables=tables)
    assert contents(result.output_dir, FIGURES) == contents(core / "out", FIGURES)
    manifest = read_json("books/out/reconciliation_manifest.json")
    assert (manifest["details"]["not_hashed"], list(manifest["inputs"])) == (list(HEADERS), ["../tieout.toml"])
    assert manifest["details"]["read_from_floats"]["fx_rates"] == ["usd_rate"]


def test_the_recipe_for_a_database_works_on_sqlite(core):
    with sqlite3.connect("billing.db") as database:
        for name in HEADERS:
            rows = pd.read_csv(CASES / "core/in" / f"{name}.csv")
            rows.to_sql(name, database, index=False)
    (recipe,) = re.findall(
        "(?s)```python\n(import sqlite3.*?)```", (DOCS / "reconciliation.md").read_text(encoding="utf-8")
    )
    exec(recipe, {})
    assert contents("books/out", FIGURES) == contents(core / "out", FIGURES)


def test_decimals_are_exact_and_rows_keep_their_order_however_many():
    amounts = [Decimal(number) for number in range(1, 130_000)] + [Decimal("9999999999999.0001")]
    result = with_payments(payments(amounts))
    last = duckdb.sql(f"select id, line, amount from '{result.tables['ledger'].path}' order by amount desc limit 1")
    assert last.fetchall() == [("P129999", 130_000, amounts[-1])]


def test_a_floats_noise_is_dropped_and_real_digits_are_refused():
    assert ledger(with_payments(payments([0.1 + 0.2, 19.99])), "amount") == [(Decimal("0.3"),), (Decimal("19.99"),)]
    with pytest.raises(tieout.InputError, match=r"payments.parquet:2.*3\.3333"):
        with_payments(payments([1.0, 10 / 3]))
    with pytest.raises(tieout.InputError, match=r"payments.parquet:1.*blank"):
        with_payments(payments([float("nan")]))
    with pytest.raises(tieout.InputError, match=r"amount.*float32"):
        with_payments(payments([1234567.89]).astype({"amount": "float32"}))


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"payment": payments([1])}, "Did you mean payments"),
        ({"payments": [1]}, "is a list"),
        ({"payments": pl.LazyFrame({"a": [1]})}, "Collect"),
        ({"payments": payments([1, "2"])}, "one type"),
        ({"orders": payments([1])}, "so is 'orders.csv'"),
    ],
)
def test_a_table_that_cannot_be_used_is_named(tables, message):
    with pytest.raises(tieout.InputError, match=message):
        tieout.check(workspace(payments=None), tables=tables)


def test_verify_says_what_it_cannot_check_and_a_kept_close_has_it_all():
    config = MappingProxyType({"company": {"currency": "EUR"}, "segments": {"gold": 0.1}, "timezone": None})
    result = with_payments(payments([Decimal("1.10")]), config=config, keep="march")
    verified = tieout.verify("books")
    assert (verified.findings, len(verified.not_checked)) == ([], 1)
    kept = tieout.verify(result.close_dir)
    assert (kept.findings, kept.not_checked) == ([], [])
    again = tieout.reconcile(result.close_dir, output_dir="again")
    assert contents("again", FIGURES) == contents(result.output_dir, FIGURES)
    assert [(row["net_revenue_eur"], row["segment"]) for row in again.tables["customers"].rows()] == [(1, "gold")]


def test_a_mapping_is_checked_like_a_file():
    with pytest.raises(tieout.InputError, match=r"config.*unknown key 'curency' in \[company\]"):
        tieout.check(workspace(), config={"company": {"curency": "EUR"}})


def test_a_results_tables_are_exact_in_each_library_until_they_are_replaced():
    result = run(customers=["007,007,=Alder,West"], orders=["O1,007,paid"], payments=[
        "P1,O1,9999999999999.99,USD,captured", "P2,O9,0.125,USD,captured"
    ])  # fmt: skip
    customers, net = result.tables["customers"], Decimal("9999999999999.99")
    (row,) = pa.table(customers).to_pylist()
    assert (row["canonical_customer_id"], row["name"], row["net_revenue_usd"]) == ("007", "=Alder", net)
    assert pl.DataFrame(customers).to_dicts() == list(customers.rows()) == [row]
    assert pd.DataFrame.from_arrow(customers)["net_revenue_usd"].tolist() == [net]
    assert pl.DataFrame(result.tables["exceptions"])["amount"].to_list() == [Decimal("0.125")]
    assert pl.DataFrame(result.tables["ledger"])["usd"].sum() == net + Decimal("0.13")
    run()
    with pytest.raises(tieout.InputError, match="no longer as this run wrote it"):
        list(customers.rows())


def test_no_library_of_frames_is_needed():
    script = """
import sys
sys.modules.update(pandas=None, pyarrow=None)
import polars, tieout
payments = polars.read_csv("core/in/payments.csv")
__import__("os").remove("core/in/payments.csv")
assert len(polars.DataFrame(tieout.reconcile("core", tables={"payments": payments}).tables["ledger"])) > len(payments)
"""
    case("core")
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


def test_dir_lists_the_public_names():
    assert dir(tieout) == sorted(tieout.__all__)


@pytest.mark.parametrize(("zone", "last"), [("Pacific/Auckland", date(2024, 12, 31)), ("UTC", date(2024, 11, 30))])
def test_last_month_is_the_one_that_has_ended_in_the_time_zone(monkeypatch, zone, last):
    class NewYearsEve(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime(2024, 12, 31, 20, tzinfo=UTC)

    monkeypatch.setattr(period, "datetime", NewYearsEve)
    rows = f"{HEADERS['payments']},date\nP1,O1,11,USD,captured,2024-11-30\nP2,O1,12,USD,captured,2024-12-01"
    assert run("last-month", payments=rows, toml=f'timezone = "{zone}"').net_revenue == last.month


def test_commands_print_their_results_as_json(cli):
    commands = ["init", "new"], ["import", STRIPE, "--to", "imported"], ["check", case("core")]
    written, imported, checked = (json.loads(cli(*command, "--json").stdout) for command in commands)
    assert Path(written[-1]) == Path("new/tieout.toml")
    taken = sum(each["rows"] for each in imported["took"] if each["kind"].startswith("payments"))
    assert taken == len(csv_rows("imported/payments.csv"))
    assert [each["table"] for each in checked["readings"]] == list(HEADERS)


NEAR_MIDNIGHT = pd.to_datetime(["2024-10-31 23:30", "2024-11-30 23:30"], utc=True)


@pytest.mark.parametrize(
    "as_frame", [pd.DataFrame, pl.from_pandas, pa.table, lambda frame: pa.table(frame).to_reader()]
)
@pytest.mark.parametrize(("config", "gross"), [({}, 1), ({"timezone": "UTC"}, 20)])
def test_a_timestamp_falls_on_its_day_in_its_own_zone(as_frame, config, gross):
    frame = payments([1, 20], **{"date": NEAR_MIDNIGHT.tz_convert("Europe/Berlin"), 'a "note"': "x"})
    assert with_payments(as_frame(frame), period="2024-11", config=config).gross_revenue == gross
