"""Trial balances in each form that people save, and those that are refused. `samples/ledger` has the plain forms."""

from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import msgspec
import pytest
import xlsxwriter
from business import write_lines

from tieout.engines.duck import open_duck
from tieout.errors import InputError
from tieout.model.trial_balances import LedgerLine, TrialBalance
from tieout.money import Currency
from tieout.reading.part import TableFile
from tieout.settings import SourceSettings
from tieout.sources.intake import Intake
from tieout.sources.registry import OTHER_SOURCES, SALES_SOURCES, read_downloads
from tieout.sources.trial_balances.dates import day_over_columns, days_in_titles, moment_in_stamp

TITLES = ["Trial Balance", "Made-up GmbH", "As at 31 March 2026", ""]
TABLE = ["Account,Debit,Credit", "Bank,1200.50,", "Sales,,1200.50"]
MARCH = date(2026, 3, 31)


def read(*lines, name="report.csv", **settings):
    if lines:
        write_lines(name, *lines)
    with open_duck() as engine:
        intake = Intake(engine, {name: msgspec.convert(settings, SourceSettings)}, Currency("EUR", 2))
        read_downloads([TableFile(name, Path(name))], intake, [*SALES_SOURCES, *OTHER_SOURCES])
    return intake.trial_balances


def figures(trial_balance):
    return {line.name: line.balance for line in trial_balance.lines if line.balance}


@pytest.mark.parametrize(
    "title",
    [
        "As at 31 March 2026", "As at 31st Mar 2026", "As of March 31, 2026", "As of Mar 31, 2026", "As at 2026-03-31",
        "As of 03/31/2026", "As at 31.03.2026", "For the month ended 31 March 2026", "Trial Balance as at 31-Mar-26",
        "For the period 1 April 2025 to 31 March 2026", "March 1-31, 2026", "January - March, 2026", "March 2026",
        "January 1-March 31, 2026", "As at, 2026-03-31 00:00:00",
    ],
)  # fmt: skip
def test_a_title_gives_its_last_day(title):
    assert set(days_in_titles(["04/13/26", "May 2020 Ltd", title]).values()) == {MARCH}


def test_other_titles_give_no_day():
    assert days_in_titles(["Trial Balance", "All Dates", "04/13/26", "Marketing 2020"]) == {}


@pytest.mark.parametrize("label", ["March 2026", "Mar 2026", "Mar-26", "Mar 31, 26", "2026-03-01", "Mar 10-31, 2026"])
def test_a_months_label_gives_its_last_day(label):
    assert day_over_columns(label) == MARCH


@pytest.mark.parametrize(
    "stamp",
    [
        "Accrual Basis Friday, April 3, 2026 02:05 PM GMT+01:00",
        "Friday, Apr 03, 2026 06:05:00 AM GMT-07:00 - Accrual Basis",
        "Accrual Basis Friday, 3 April 2026 13:05 GMTZ",
    ],
)
def test_a_stamp_says_when_it_was_made(stamp):
    assert moment_in_stamp(stamp) == datetime(2026, 4, 3, 13, 5, tzinfo=UTC)


@pytest.mark.parametrize(
    "lines",
    [
        ["Trial Balance", "As of March 31, 2026", *TABLE, "Accrual Basis Friday, April 3, 2026 02:05 PM GMT+01:00"],
        [*TITLES, "Account;Debit;Credit", "Bank;1.200,50 €;", "Sales;;1.200,50 €", "Total;1.200,50 €;1.200,50 €"],
        [*TITLES, "Account,Debit,Credit,YTD Debit,YTD Credit", "Bank,5,,1200.50,", "Sales,,5,,1200.50"],
        [*TITLES, TABLE[0], "Assets,,", TABLE[1], "Total Assets,1200.50,", TABLE[2], "Total,1200.50,1200.50", "A note"],
        [*TITLES, TABLE[0], "Bank,1300.50,100.00", "Sales,(200.50),1000"],
        ["Trial Balance", '"As of March 31, 2026",,,checked', *TABLE],
        ["Trial Balance", ',,"Mar 31, 26",', ",,Debit,Credit", ",Bank,1200.50,", ",Sales,,1200.50"],
    ],
    ids=["unquoted", "continental", "month and year", "sections", "both sides", "a remark", "date over the columns"],
)
def test_each_form_gives_the_same_balances(lines):
    (found,) = read(*lines)
    assert (found.day, figures(found)) == (MARCH, {"Bank": Decimal("1200.50"), "Sales": Decimal("-1200.50")})


def test_a_workbook_is_read_though_its_totals_were_never_worked_out():
    with xlsxwriter.Workbook("report.xlsx") as book:
        sheet = book.add_worksheet("Trial Balance")
        for row, title in enumerate(TITLES[:3]):
            sheet.merge_range(row, 0, row, 4, title)
        sheet.write_row(
            4, 0, ["Account Code", "Account", "Account Type", "Debit - Year to date", "Credit - Year to date"]
        )
        sheet.write_row(5, 0, [90, "Current", "Bank", 1200.1 + 0.2])
        sheet.write_row(6, 0, ["200", "Sales", "Revenue", None, 1200.3])
        sheet.write_row(7, 0, ["Total", None, None, "=SUM(D6:D7)", "=SUM(E6:E7)"])
    (found,) = read(name="report.xlsx")
    assert (found.day, found.lines_called("090")) == (MARCH, [("90", "Current", "Bank", Decimal("1200.30"), 6)])


def test_the_last_month_ends_on_the_reports_own_day_and_whole_thousands_are_thousands():
    months = [",Feb 2026,,Mar 2026,,Total,", ",Debit,Credit,Debit,Credit,Debit,Credit"]
    found = read("Trial Balance", '"As of March 15, 2026"', *months, 'Bank,"1,000",,2,,2,', 'Sales,,"1,000",,2,,2')
    assert [(one.day, figures(one)["Bank"]) for one in found] == [(date(2026, 2, 28), 1000), (date(2026, 3, 15), 2)]


@pytest.mark.parametrize(
    ("lines", "complaint"),
    [
        ([*TITLES, *TABLE[:2]], r"does not add up: the debits are 1,?200\.50, and the credits 0\.00"),
        ([*TITLES, *TABLE, "Total,1300.50,1300.50"], r"report.csv:8.*its total is 1,?300\.50"),
        (TABLE, "it does not say what date it is as at"),
        (["Trial Balance", "All Dates", *TABLE], "it does not say what date it is as at"),
        (["Trial Balance", "As at 03/04/2026", *TABLE], 'could be 2026-04-03 .* date_order = "dmy"'),
        ([*TITLES, *TABLE, "Total,1200.50,1200.50", *TABLE[1:]], "goes on below its total"),
        ([*TITLES, TABLE[0], "Bank,£5.00,", "Sales,,£5.00"], "is not in EUR"),
        ([*TITLES, TABLE[0], "Bank,n/a,"], "'n/a' is not an amount"),
        ([*TITLES, *TABLE, ",5.00,5.00"], "a row names no account"),
    ],
)
def test_one_that_cannot_be_trusted_is_refused(lines, complaint):
    with pytest.raises(InputError, match=complaint):
        read(*lines)


def test_the_remedies_for_a_date_work():
    assert read("As at 31 March 2026", *TABLE)[0].day == MARCH
    assert read("Trial Balance", "As at 03/04/2026", *TABLE, date_order="mdy")[0].day == date(2026, 3, 4)


def test_a_banks_table_with_debits_and_credits_is_none():
    assert read("Date,Account,Description,Debit,Credit,Balance", "2026-03-14,12345678,RENT,5.00,,95.00") == []


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("090", [1]), ("90", [1]), ("current account", [1]), ("Bank : Savings", [2]), ("Deposit", [3]), ("1020", [3]),
        ("Bank:Deposit", [3]), ("1020 Deposit", [3]), ("200", [4]), ("Sales", [4]), ("Savings", [2, 5]), ("Bank", []),
    ],
)  # fmt: skip
def test_an_account_is_found_by_code_or_by_name(name, lines):
    names = [
        "Current Account",
        "Bank:Savings",
        "1000 Bank:1020 Deposit",
        "Sales (200)",
        "Old:Savings",
        "Online:Sales:EU",
    ]
    accounts = [LedgerLine("090" * (at == 1), its, "", Decimal(0), at) for at, its in enumerate(names, 1)]
    assert [line.line for line in TrialBalance("", MARCH, accounts).lines_called(name)] == lines
