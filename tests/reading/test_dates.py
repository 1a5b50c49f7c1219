"""A row's day, whatever wrote its date."""

import shutil
from pathlib import Path

import duckdb
import pytest
from support import CASES, HEADERS, csv_rows, refusal, workspace
from tables import read_workspace

import tieout


def november(zone):
    Path("books/tieout.toml").write_text(f'timezone = "{zone}"' if zone else "")
    rows = read_workspace(has_period=True).rows("day, amount", status="captured", currency="USD")
    return sum(amount for day, amount in rows if (day.year, day.month) == (2024, 11))


@pytest.mark.parametrize(("zone", "gross"), [(None, 20), ("Asia/Tokyo", 100), ("America/New_York", 23)])
def test_sparks_int96_timestamps_are_utc(zone, gross):
    """Spark wrote 100 at 23:30 UTC on 31 October, 20 at 23:30 on 30 November, and 3 at 02:00 on 1 December."""
    shutil.copy(CASES / "int96.parquet", workspace(payments=None) / "in" / "payments.parquet")
    assert november(zone) == gross


@pytest.mark.parametrize(("type_", "gross"), [("timestamp", 0), ("timestamp_ns", 0), ("timestamptz", 100)])
def test_a_parquet_timestamp_that_says_it_is_local_is_not_converted(type_, gross):
    row = f"('P1', 'O1', 100, 'USD', 'captured', {type_} '2024-10-31 23:30:00+00')"
    path = workspace(payments=None) / "in" / "payments.parquet"
    duckdb.sql(f"from (values {row}) as rows({HEADERS['payments']}, date)").write_parquet(str(path))
    assert november("Asia/Tokyo") == gross


@pytest.mark.parametrize(
    ("refunded", "days"),
    [
        ("25/11/2024", ["2024-10-03", "2024-11-04", "2024-11-25"]),
        ("11/25/2024", ["2024-03-10", "2024-04-11", "2024-11-25"]),
    ],
)
def test_one_date_column_of_an_export_settles_the_order_of_its_others(refunded, days):
    Path("stripe.csv").write_text(
        "id,Created date (UTC),Amount,Amount Refunded,Currency,Refunded date (UTC),Status\n"
        f"ch_1,03/10/2024 09:15,50.00,10.00,usd,{refunded} 10:00,Paid\n"
        "ch_2,04/11/2024 09:15,70.00,0.00,usd,,Paid\n"
    )
    tieout.import_exports(["stripe.csv"], "in")
    assert [row["date"][:10] for row in csv_rows("in/payments.csv") + csv_rows("in/refunds.csv")] == days


def test_excels_number_for_a_day_is_refused_with_its_own_remedy():
    message = refusal("2024", payments=f"{HEADERS['payments']},date\nP1,O1,5,USD,captured,45622.4375")
    assert message.endswith("is not a date, but may be Excel's number for one. Format the column as dates.")
