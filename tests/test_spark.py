"""The same rules on Spark, with two real executor processes on loopback."""

import os
import re
import shutil
import sys
import time
from decimal import Decimal
from importlib.util import find_spec
from pathlib import Path
from random import Random

import duckdb
import pytest
import reference
from pyarrow import parquet
from support import CASES, CONTRACT, HEADERS, case, contents, refusal, workspace, zoned_payments

import tieout
from tieout.books.revenue import build
from tieout.engines.duck import Duck, open_duck
from tieout.reading.folders import LocalFolder
from tieout.reading.local import LocalFiles
from tieout.reading.part import HEAD_ROWS
from tieout.settings import load_settings
from tieout.sources.tables.source import load_tables

pytestmark = pytest.mark.xdist_group("spark")
SAME = (*CONTRACT, "exceptions.csv", "report.html")


@pytest.fixture(scope="module")
def spark():
    if not (find_spec("pyspark") and find_spec("sqlglot") and shutil.which("java")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Spark needs Java 17 and `make spark`")
    import pyspark
    from pyspark.sql import SparkSession

    from tieout.engines.spark import BRIEF_JAVA

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_HOME", pyspark.__path__[0])
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("SPARK_SCALA_VERSION", "2.13")
        session = (
            SparkSession.builder.master("local-cluster[2,1,1024]")
            .config("spark.ui.enabled", "false")
            .config("spark.driver.extraJavaOptions", BRIEF_JAVA)
            .config("spark.executor.extraJavaOptions", BRIEF_JAVA)
            .config("spark.sql.shuffle.partitions", "2")
            .config("spark.sql.files.maxPartitionBytes", "1500")  # Splits inside a file, as large ones have.
            .config("spark.sql.session.timeZone", "Asia/Tokyo")
            .getOrCreate()
        )
        session.sparkContext.setLogLevel("OFF")
        yield session
        session.stop()


def without_the_time(result):
    """The page names its run by the time at which that started."""
    files = contents(result.output_dir, SAME)
    return files | {"report.html": re.sub(rb"Run of [-0-9]+ [:0-9]+ UTC", b"", files["report.html"])}


def compare(spark, root, **options):
    expected = without_the_time(tieout.reconcile(root, output_dir="duck", **options))
    result = tieout.reconcile(root, spark=spark, **options)
    assert without_the_time(result) == expected
    return result


def compare_case(spark, name, id_to_explain):
    root = case(name, f"Zoë's [{name}] 100%")
    result = compare(spark, root)
    assert (result.output_dir / "ledger.parquet").is_dir()
    assert tieout.verify(root).findings == []
    assert tieout.explain(id_to_explain, root) == tieout.explain(id_to_explain, output_dir="duck")
    assert (spark.conf.get("spark.sql.session.timeZone"), spark.catalog.listTables()) == ("Asia/Tokyo", [])


def executors(spark):
    found = spark.sparkContext._jsc.sc().getExecutorIds()
    return {found.apply(number) for number in range(found.size())}


def test_a_small_case_gives_the_same_bytes_in_few_jobs(spark):
    scheduler = spark.sparkContext._jsc.sc().dagScheduler()
    jobs_before = scheduler.numTotalJobs()
    compare_case(spark, "core", "C006")
    assert scheduler.numTotalJobs() - jobs_before <= 100


def test_a_run_spread_over_two_executors_gives_the_same_bytes_though_it_loses_one(spark, monkeypatch):
    monkeypatch.setattr("tieout.engines.spark._FEW_BYTES", 0)  # As large inputs are run.
    find_flagged_rows, lost = build.find_flagged_rows, []

    def lose_an_executor_first(runner):
        if not isinstance(runner.engine, Duck):
            first, _ = sorted(executors(spark))
            assert spark.sparkContext._jsc.sc().killAndReplaceExecutor(first)
            while first in executors(spark):
                time.sleep(0.1)
            lost.append(first)
        find_flagged_rows(runner)

    monkeypatch.setattr(build, "find_flagged_rows", lose_an_executor_first)
    compare_case(spark, "edges", "P20")
    assert lost


@pytest.mark.parametrize("form", ["csv", "parquet"])
def test_random_tables_with_a_period_and_dated_rates(spark, form):
    tables = reference.random_tables(Random(form), size=40, dated_rates=True)
    for row in tables["customers"] if form == "csv" else ():
        row[2] = row[2].replace("\n", " ")
    if form == "csv":  # Amounts in a frame.
        tables["refunds"] = [[*row[:2], f"{row[2]} {row[3]}", *row[3:]] for row in tables["refunds"]]
    for row in tables["payments"]:
        row[4:] = row[4].replace("captured", "Settled ${OK}"), f"{row[5]} 23:30:15+00"
    root = reference.save(tables, "books")
    (root / "tieout.toml").write_text('timezone = "Europe/London"\n[payments]\nstatuses.captured = ["settled ${ok}"]')
    for path in (root / "in").glob("*.csv") if form == "parquet" else ():
        table, folder = duckdb.read_csv(path), path.with_suffix("")
        folder.mkdir()
        table.limit(7).write_parquet(str(folder / "a.parquet"))
        table.limit(10**6, offset=7).write_parquet(str(folder / "b.parquet"))
        path.unlink()
    assert compare(spark, root, period="2024-Q3").gross_revenue > 0


@pytest.mark.parametrize(
    "tables",
    [
        {"payments": ["P1,O1,5,USD,captured", "", "P2,O1,five,USD,captured"]},
        {"orders": ["O1,C1,paid", "O1,C2,paid"]},
        {"payments": ["P1,O1,5,CRC,captured"]},
    ],
)
def test_bad_input_gets_the_same_message_and_earlier_outputs_stay(spark, tables):
    before = contents(tieout.reconcile(workspace()).output_dir)
    message = refusal(**tables)
    with pytest.raises(tieout.InputError) as caught:
        tieout.reconcile("books", input_dir=Path("books/in").absolute().as_uri(), spark=spark)
    assert str(caught.value) == message
    assert contents("books/out") == before


def test_amounts_in_frames_that_the_first_rows_do_not_show_are_read_alike(spark):
    later = {"(€1,234.50)": "-1234.5", "2'000.25 EUR": "2000.25", "€1\u202f000": "1000", "1E2": "100"}
    amounts = ["1.50"] * HEAD_ROWS + list(later)
    root = workspace(payments=[f'P{number},O1,"{amount}",EUR,failed' for number, amount in enumerate(amounts)])
    from tieout.engines.spark import open_spark
    from tieout.reading.lake import LakeFolder

    with open_spark(None, spark) as engine:
        lake = LakeFolder(engine, str(root / "in"))
        load_tables(engine, lake, lake.open_parts, load_settings(root)[0], has_period=False)
        found = list(engine.rows("select amount from movements_as_read where kind = 'payments' order by row_order"))
    assert found[HEAD_ROWS:] == [(Decimal(amount),) for amount in later.values()]


def test_partition_folders_and_int96_timestamps_are_read_alike(spark):
    root = workspace(payments=None, refunds=None, toml='timezone = "Asia/Tokyo"')
    (root / "in" / "payments" / "currency=USD").mkdir(parents=True)
    shutil.copy(CASES / "int96.parquet", root / "in" / "payments" / "currency=USD")
    for amount, status in (10, "completed"), (80, "failed"), (1, "__HIVE_DEFAULT_PARTITION__"):
        (folder := root / "in" / "refunds" / f"status={status}" / "date=2024-11-05 10%3A00").mkdir(parents=True)
        (folder / "0.csv").write_text(f"{HEADERS['refunds']}\nR{amount},O1,{amount},USD")
    from tieout.engines.spark import open_spark
    from tieout.reading.lake import LakeFolder

    def movements(engine, folder, open_parts):
        load_tables(engine, folder, open_parts, load_settings(root)[0], has_period=True)
        columns = "amount, status, cast(day as varchar), file, line"
        return list(engine.rows(f"select {columns} from movements_as_read order by kind, row_order"))

    with open_duck() as duck, open_spark(None, spark) as engine:
        lake = LakeFolder(engine, str(root / "in"))
        found = movements(engine, lake, lake.open_parts)
        assert found == movements(duck, LocalFolder(root / "in"), LocalFiles(duck).open_parts)
    assert [row[:3] for row in found] == [
        (100, "captured", "2024-11-01"), (20, "captured", "2024-12-01"), (3, "captured", "2024-12-01"),
        (1, None, "2024-11-05"), (10, "completed", "2024-11-05"), (80, "failed", "2024-11-05"),
    ]  # fmt: skip


def test_other_forms_are_told_what_to_convert(spark):
    root = workspace(
        customers=f"{HEADERS['customers']}\nC1,,Müller,W".encode("cp1252"),
        orders=HEADERS["orders"].replace(",", ";"),
        payments=['P1,O1,5,USD,"two\nlines"'],
        refunds=["Total,,0,"],
        chargebacks=None,
    )
    (root / "in" / "chargebacks.csv.gz").write_text("x")
    with pytest.raises(tieout.InputError) as caught:
        tieout.reconcile(root, spark=spark)
    places = ["customers.csv:2", "orders.csv:1", "payments.csv:2", "payments.csv:3", "refunds.csv:2"]
    assert [problem.where for problem in caught.value.problems] == [*places, "chargebacks.csv.gz"]
    assert all("Convert it" in problem.remedy for problem in caught.value.problems)


@pytest.mark.usefixtures("spark")
def test_the_command_shows_no_java_stack_trace_and_says_when_java_is_missing(cli_process):
    root = workspace(payments=None)
    (root / "in" / "payments.parquet").write_text("damaged")
    done = cli_process("reconcile", root, "--engine", "spark")
    assert (done.returncode, "not a readable Parquet file" in done.stderr, "\tat " in done.stderr) == (2, True, False)
    done = cli_process("reconcile", root, "--engine", "spark", env={"PATH": "", "JAVA_HOME": ""})
    assert (done.returncode, "Install Java 17" in done.stderr) == (2, True)


def test_without_the_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.delitem(sys.modules, "tieout.engines.spark", raising=False)
    monkeypatch.setitem(sys.modules, "pyspark.errors", None)
    with pytest.raises(tieout.InputError, match=r"\[spark\]"):
        tieout.reconcile(workspace(), engine="spark")


def test_a_company_whose_currency_is_a_word_of_sql(spark):
    tables = {"payments": ["P1,O1,10.01,EUR,captured", "P2,O1,5,TRY,captured"], "refunds": ["R1,O1,1,USD"]}
    root = workspace(toml='company.currency = "TRY"', fx_rates=["EUR,1.10", "TRY,0.03"], **tables)
    assert str(compare(spark, root).net_revenue) == "338.70"


@pytest.mark.slow
def test_a_timestamps_own_zone_and_a_32_bit_float_are_taken_alike(spark):
    path = workspace(payments=None) / "in" / "payments.parquet"
    for zone, gross in ("Asia/Tokyo", 100), ("-03:30", 23):
        parquet.write_table(zoned_payments(zone), path)
        assert tieout.reconcile("books", period="2024-11", spark=spark).gross_revenue == gross
    table = zoned_payments("UTC")
    parquet.write_table(table.set_column(1, "amount", table["amount"].cast("float32")), path)
    with pytest.raises(tieout.InputError, match="column amount: is float32"):
        tieout.reconcile("books", spark=spark)
