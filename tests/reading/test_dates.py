"""A row's day, whatever wrote its date."""

import shutil
from pathlib import Path

import duckdb
import pytest
from support import CASES, HEADERS, workspace

import tieout


def november(zone):
    Path("books/tieout.toml").write_text(f'timezone = "{zone}"' if zone else "")
    return tieout.reconcile("books", period="2024-11").gross_revenue_usd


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
