"""A row's day, whatever wrote its date."""

import shutil
from pathlib import Path

import duckdb
import polars
import pytest
import xlsxwriter
from pyarrow import parquet
from support import CASES, HEADERS, csv_rows, refusal, workspace, zoned_payments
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


@pytest.mark.parametrize(("serial", "gross"), [("45596.99", 0), ("45597", 5), ('"45626,4375"', 5), ("45627", 0)])
def test_excels_number_for_a_day_is_that_day(serial, gross):
    workspace(payments=f"{HEADERS['payments']},date\nP1,O1,5,USD,captured,{serial}")
    assert november(None) == gross


@pytest.mark.parametrize("number", ["1730419200", "2024", "241101", "12345"])
def test_no_other_number_is_taken_for_one(number):
    message = refusal("2024", payments=f"{HEADERS['payments']},date\nP1,O1,5,USD,captured,{number}")
    assert f"'{number}' is not a date" in message


@pytest.mark.parametrize(("is_of_1904", "serial"), [(False, 45597), (True, 44135)])
def test_a_workbook_numbers_its_days_in_its_own_calendar(is_of_1904, serial):
    with xlsxwriter.Workbook(workspace(payments=None) / "in" / "payments.xlsx", {"date_1904": is_of_1904}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, [*HEADERS["payments"].split(","), "date"])
        sheet.write_row(1, 0, ["P1", "O1", 45597, "USD", "captured", serial])
    assert november(None) == 45597


def test_the_fraction_of_such_a_number_is_the_time():
    Path("stripe.csv").write_text("id,Created date (UTC),Amount,Currency,Status\nch_1,45596.979166667,5.00,usd,Paid\n")
    tieout.import_exports(["stripe.csv"], "in")
    assert csv_rows("in/payments.csv")[0]["date"] == "2024-10-31T23:30:00Z"


@pytest.mark.parametrize(
    ("own_zone", "zone", "gross"),
    [
        ("Asia/Tokyo", None, 100),
        ("+05:45", None, 100),
        ("-03:30", None, 23),
        ("UTC", None, 20),
        ("Asia/Tokyo", "UTC", 20),
        ("-03:30", "UTC", 20),
    ],
)
@pytest.mark.parametrize("write", [parquet.write_table, lambda table, path: table.to_pandas().to_parquet(path)])
def test_a_parquet_timestamp_keeps_the_zone_that_its_writer_gave_it(own_zone, zone, gross, write):
    write(zoned_payments(own_zone), workspace(payments=None) / "in" / "payments.parquet")
    assert november(zone) == gross


def test_so_it_does_from_polars():
    polars.from_arrow(zoned_payments("Asia/Tokyo")).write_parquet(workspace(payments=None) / "in" / "payments.parquet")
    assert november(None) == 100


def test_a_zone_that_is_not_known_is_refused():
    parquet.write_table(zoned_payments("Mars/Olympus"), workspace(payments=None) / "in" / "payments.parquet")
    assert "Mars/Olympus" in refusal("2024", payments=None)
