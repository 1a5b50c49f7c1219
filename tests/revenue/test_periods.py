"""Periods, dates as people write them, and dated rates."""

import zipfile
from datetime import date
from decimal import Decimal
from random import Random

import pytest
import reference
from support import (
    CONTRACT,
    FIGURES,
    contents,
    flags,
    ledger,
    metrics,
    notes,
    read_json,
    refusal,
    run,
    workspace,
)
from tables import read

import tieout

PAYMENTS = "payment_id,order_id,amount,currency,status,date\n"
ECB = "Date,USD,JPY,RUB,ALL,\n2024-11-04,1.2,150,N/A,99,\n2024-11-01,1.1,160,N/A,99,\n2024-10-31,1.05,170,N/A,99,\n"
MONTHS, QUARTERS = [f"2024-{month:02}" for month in range(1, 13)], [f"2024-Q{quarter}" for quarter in range(1, 5)]


def dated(*days, currency="USD"):
    return PAYMENTS + "".join(f'P{n},O1,{100 * n},{currency},captured,"{day}"\n' for n, day in enumerate(days, 1))


@pytest.mark.parametrize(
    ("seed", "parts"), [(0, QUARTERS), *(pytest.param(seed, MONTHS, marks=pytest.mark.slow) for seed in range(2))]
)
def test_its_parts_add_up_to_the_year_to_the_cent(seed, parts):
    root = reference.save(reference.random_tables(Random(seed), size=40, dated_rates=True), "books")

    def money(period):
        rows = metrics(tieout.reconcile(root, period=period)).values()
        return [Decimal(row[name]) for row in rows for name in row if name.endswith("_usd")]

    year = money("2024")
    assert any(year)
    assert [sum(each) for each in zip(*map(money, parts), strict=True)] == year


def test_novembers_refund_of_an_october_order_reduces_november():
    result = run(
        "2024-11",
        payments=dated("2024-10-31") + "P8,O1,100,USD,captured,2024-11-01\nP9,gone,1,USD,captured,2024-12-01\n",
        refunds="refund_id,order_id,amount,currency,date\nR1,O1,30,USD,2024-11-30\n",
    )
    assert ledger(result) == [
        ("P1", "outside_period"),
        ("P8", "duplicate"),
        ("P9", "outside_period"),
        ("R1", "counted"),
    ]
    assert (result.net_revenue, metrics(result)["C1"]["order_count"]) == (-30, "0")
    assert read_json(result.output_dir / FIGURES[2])["orphan_payment_ids"] == []
    assert "P9" not in notes(result)
    assert "Payments are dated 2024-10-31 to 2024-12-01" in notes(result)
    assert ("over_refunded", "O1") not in flags(result)
    assert not any("does not span" in warning for warning in result.warnings)


def test_a_period_that_the_payments_do_not_span_is_flagged():
    assert "does not span" in run("2024-Q4", payments=dated("2024-10-01", "2024-12-15")).warnings[0]


@pytest.mark.parametrize(
    "days",
    [
        ("2024-12-05", "2024-12-05T23:30:00-08:00", "2024-12-05 00:10:00.123 +0400", "2024-12-05T10:00Z", "20241205"),
        ("5 Dec 2024", "Dec 5, 2024", "December 5th, 2024 9:15 PM", "05-Dec-24", "2024/12/05"),
        ("05/12/2024", "5.12.2024 14:00", "18/05/2015"),
        ("12/05/2024", "12/5/2024 2:00 pm", "05/18/2015"),
    ],
)
def test_dates_as_people_write_them(days):
    found = [day for (day,) in read(has_period=True, payments=dated(*days)).rows("day")]
    assert found == [date(2015, 5, 18) if "2015" in day else date(2024, 12, 5) for day in days]


@pytest.mark.parametrize(
    ("payments", "words"),
    [
        (dated("12/05/2024"), "could be 12 May 2024 or 5 Dec 2024. Say what comes first: the day (dmy) or the month"),
        (dated("12/05/2024"), 'date_order = "dmy"'),
        (
            dated("18/05/2024", "19/05/2024", "05/18/2024"),
            "payments.csv:4: column date: '05/18/2024' has the month first",
        ),
        (dated("2024-02-30"), "'2024-02-30' is not a date"),
        (dated("2024-02-03 25:00"), "is not a date"),
        (dated("2024-02-03", ""), "payments.csv:3: column date: no date"),
        (["P1,O1,5,USD,captured"], "payments.csv:1: no date column"),
    ],
)
def test_dates_are_never_guessed_and_are_read_only_when_needed(payments, words):
    assert words in refusal("2024", payments=payments)
    assert read(payments=payments).captured > 0


@pytest.mark.parametrize("period", [None, "2024"])
@pytest.mark.parametrize("table", ["refunds", "chargebacks"])
def test_rows_that_share_an_id_must_agree_in_their_dates(table, period):
    rows = "id,order_id,amount,currency,status,date\nX1,O1,30,USD,pending,2024-10-05\nX1,O1,30,USD,pending,"
    message = refusal(period, payments=dated("2024-10-01"), **{table: rows + "2024-11-30"})
    assert f"{table}.csv:3: column date: 'X1' has '2024-11-30' here but '2024-10-05' at {table}.csv:2" in message
    assert ("X1", "repeated") in ledger(run(period, payments=dated("2024-10-01"), **{table: rows + "2024-10-05"}))


def test_date_order_decides():
    result = read(has_period=True, payments=dated("12/05/2024"), toml='[payments]\ndate_order = "mdy"')
    assert result.rows("day") == [(date(2024, 12, 5),)]


def test_a_time_zone_moves_only_timestamps_with_an_offset(cli_process):
    payments = dated("2024-06-30T23:30:15Z", "2024-06-30 23:30:15", "2024-07-01 02:00:00 +0400")
    root = workspace(payments=payments, toml='timezone = "Europe/London"')
    assert tieout.reconcile(root, period="2024-07").gross_revenue == 100
    elsewhere = {"TZ": "Pacific/Kiritimati", "LC_ALL": "C", "PYTHONUTF8": "0"}
    cli_process("reconcile", root, "--period", "2024-07", "--out", "there", env=elsewhere)
    assert contents("there", CONTRACT) == contents(root / "out", CONTRACT)


@pytest.mark.parametrize("zipped", [False, True])
def test_a_sunday_takes_fridays_rate_from_the_central_banks_file(zipped):
    payments = dated("2024-11-03", currency="EUR") + "P2,O1,10000,JPY,captured,2024-10-31\n"
    root = workspace(payments=payments, fx_rates=None if zipped else ECB)
    if zipped:
        with zipfile.ZipFile(root / "in" / "fx_rates.zip", "w") as archive:
            archive.writestr("eurofxref-hist.csv", ECB)
    assert ledger(tieout.reconcile(root), "usd_rate, rate_day, usd") == [
        (Decimal("1.1"), date(2024, 11, 1), Decimal("110.00")),
        (Decimal("0.006176470588"), date(2024, 10, 31), Decimal("61.76")),
    ]
    assert tieout.explain("P1", root)[0].facts["rate_day"] == date(2024, 11, 1)


@pytest.mark.parametrize(("currency", "day"), [("RUB", "2024-11-01"), ("EUR", "2024-10-30"), ("EUR", "2024-12-10")])
def test_a_gap_a_future_rate_and_an_old_one_are_missing_rates(currency, day):
    assert f"no rate for '{currency}' on {day}" in refusal(payments=dated(day, currency=currency), fx_rates=ECB)


def test_an_old_rate_is_flagged_only_among_daily_ones():
    payments = dated("2024-11-09", "2024-11-10", currency="EUR")
    assert flags(run(payments=payments, fx_rates=ECB)) == {("stale_rate", "P2")}
    monthly = "currency,date,usd_rate\nEUR,2024-10-01,1.1\nEUR,2024-11-01,1.2\n"
    assert flags(run(payments=payments, fx_rates=monthly)) == set()


@pytest.mark.parametrize(
    "arguments",
    [
        {"period": "2024-13"},
        {"period": "2024", "from_date": "2024-01-01"},
        {"from_date": "1/2/2024"},
        {"from_date": "2024-02-01", "to_date": "2024-01-01"},
    ],
)
def test_a_wrong_period_is_refused(arguments):
    with pytest.raises(tieout.InputError, match=r"^--(period|from)"):
        tieout.reconcile(workspace(), **arguments)


def test_a_repeated_row_may_spell_its_day_another_way_where_days_are_read():
    refunds = "id,order_id,amount,currency,date\nR1,O1,1,USD,2024-11-05\nR1,O1,1,USD,5 Nov 2024"
    assert run("2024", payments=dated("2024-11-01"), refunds=refunds).net_revenue == 99
