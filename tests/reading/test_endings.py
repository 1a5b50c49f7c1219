"""A file's content says what form it has, whatever its ending."""

import shutil
from datetime import date
from decimal import Decimal

import duckdb
import pytest
import xlsxwriter
from support import CASES, HEADERS, workspace
from tables import read_workspace

import tieout


def payments(name, toml=None):
    return workspace(payments=None, toml=toml) / "in" / name


def write_workbook(path, *sheets):
    with xlsxwriter.Workbook(path) as book:
        for number, name in enumerate(sheets, 1):
            sheet = book.add_worksheet(name)
            sheet.write_row(0, 0, HEADERS["payments"].split(","))
            sheet.write_row(1, 0, ["P1", "O1", 5 * number, "USD", "captured"])


def refused():
    with pytest.raises(tieout.InputError) as caught:
        read_workspace()
    return str(caught.value)


@pytest.mark.parametrize("name", ["payments.xls", "Payments.CSV", "payments.xlsx", "finance.xls"])
def test_an_old_workbook_is_read_in_its_own_calendar(name):
    shutil.copy(CASES / "payments_1904.xls", payments(name))
    read = read_workspace(has_period=True)
    assert read.rows("day, amount") == [(date(2024, 10, 31), Decimal("1234.5")), (date(2024, 11, 1), 7)]
    assert "has 1 hidden or filtered row (3)" in read.warnings[0]
    assert "the hidden column 'amount'" in read.warnings[1]


def test_an_error_in_an_old_workbook_is_no_blank():
    shutil.copy(CASES / "payments_with_an_error.xls", payments("payments.xls"))
    assert "#N/A" in refused()


@pytest.mark.parametrize("size", [8, 600, 3000])
def test_an_old_workbook_that_is_cut_short_is_refused(size):
    payments("payments.xls").write_bytes((CASES / "payments_1904.xls").read_bytes()[:size])
    assert "is not a readable workbook" in refused()


@pytest.mark.parametrize("name", ["payments.csv", "payments.xls", "payments.xlsm", "payments.parquet"])
def test_a_workbook_is_read_under_any_ending(name):
    write_workbook(payments(name, 'payments.sheet = "Final"'), "Draft", "Final")
    assert read_workspace().captured == 10


@pytest.mark.parametrize("name", ["payments.xls", "payments.xlsx"])
def test_so_is_text(name):
    payments(name).write_text(f"{HEADERS['payments']}\nP1,O1,5,USD,captured\n".replace(",", "\t"), encoding="utf-16")
    assert read_workspace().captured == 5


def test_so_is_parquet():
    rows = duckdb.sql(f"from (values ('P1', 'O1', 5, 'USD', 'captured')) as rows({HEADERS['payments']})")
    rows.write_parquet(str(payments("payments.csv")))
    assert read_workspace().captured == 5


@pytest.mark.parametrize(
    "start",
    [
        "\n<TABLE border=1>",
        '<!DOCTYPE html>\n<html lang="en"><table>',
        "MIME-Version: 1.0\n\n<html><table>",
        '<?xml version="1.0"?><Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet">',
    ],
)
def test_a_web_page_that_is_called_a_workbook_is_refused_as_what_it_is(start):
    payments("payments.xls").write_text(f"{start}<tr><td>payment_id</td></tr></table>")
    assert "is a web page or Excel's XML, and not a workbook. Open it in Excel and save it as .xlsx" in refused()
