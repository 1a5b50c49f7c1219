"""Money that is left out, or missing, is flagged, and every summary says how much."""

from decimal import Decimal

import pytest
from python_calamine import CalamineWorkbook
from support import csv_rows, flags, notes, run, workspace

import tieout

ORDERS = "order_id,customer_id,order_status,order_amount,currency\nO1,C1,paid,,\n"
PAID = "P1,O1,99.00,USD,captured"


@pytest.mark.parametrize(
    ("tables", "words"),
    [
        ({"payments": [PAID, "P2,gone,1.00,USD,captured"]}, None),
        ({"payments": [PAID, "P2,gone,1.01,USD,captured"]}, "1 row, 1.01 USD, which is 1.0% of their money"),
        ({"payments": [PAID, PAID, "P3,O1,99999,USD,failed"]}, "1 row, 99.00 USD, which is 50.0% of their money"),
        ({"payments": [PAID, "P2,gone,99999,USD,failed"]}, None),
        ({"payments": [PAID, "P2,gone,5,CRC,captured"]}, "1 row, 5.00 CRC with no rate"),
        (
            {"payments": [PAID, "P2,gone,50,USD,captured", "P3,lost,-50,USD,captured"]},
            "2 rows, 0.00 USD (100.00 without signs), which is 50.3% of their money",
        ),
        (
            {"payments": [PAID], "refunds": ["R1,#O1,10,EUR", "R2,,5,CRC"]},
            "2 rows, 11.00 USD, which is 100.0% of their money, and 5.00 CRC with no rate",
        ),
        ({"payments": [PAID], "refunds": ["R1,O1,10,USD", "R1,O1,10,USD"]}, None),
        ({"payments": [PAID], "chargebacks": ["K1,O1,10,USD,won_by_merchant"]}, None),
        (
            {"payments": [PAID], "chargebacks": ["K1,O1,9999,USD,open", "K2,gone,10,USD,won_by_customer"]},
            "1 row, 10.00 USD, which is 100.0% of their money",
        ),
    ],
)
def test_more_than_a_hundredth_of_a_tables_money_left_out_is_flagged(tables, words):
    result, table = run(**tables), list(tables)[-1].capitalize()
    expected = [f"{table} left out as duplicates, orphans or anomalies: {words}. See exceptions.csv."] if words else []
    assert result.warnings == expected
    assert ("left out as" in notes(result)) == bool(words)


def test_the_share_is_of_the_periods_money():
    payments = "id,order_id,amount,currency,status,date\nP1,O1,9999,USD,captured,2024-10-01\n"
    payments += "P2,O1,9,USD,captured,2024-11-01\nP3,gone,1,USD,captured,2024-11-30\n"
    assert run(payments=payments).warnings == []
    assert "1.00 USD, which is 10.0%" in run("2024-11", payments=payments).warnings[0]
    assert run("2024-10", payments=payments).left_out["payments"] == 0


def test_every_summary_says_how_much_was_left_out(cli):
    payments = ["P1,O1,1000,USD,captured", "P2,gone,2,USD,captured", "P3,O2,3,USD,captured"]
    root = workspace(orders=["O1,C1,paid", "O2,C1,open"], payments=payments, refunds=["R1,,10,EUR", "R2,,5,CRC"])
    words = "Left out as duplicates, orphans or anomalies: 5.00 of payments, 11.00 of refunds, 1 row with no rate."
    assert words in cli("reconcile", root).stdout
    result = tieout.reconcile(root, xlsx=True)
    assert result.left_out == {"payments": 5, "refunds": 11, "chargebacks": 0}
    assert words in (result.output_dir / "report.html").read_text(encoding="utf-8")
    summary = CalamineWorkbook.from_path(result.output_dir / "reconciliation.xlsx").get_sheet_by_name("Summary")
    assert [figure for title, figure in summary.to_python() if "left out" in title] == [5, 11, 0, 1]


def test_a_paid_order_with_no_captured_payment_is_flagged_with_its_amount():
    orders = ORDERS + "O2,C1,paid,500,EUR\nO3,C1,paid,7,USD\nO4,C1,paid,0,USD\nO5,C1,open,9,USD\nO6,C9,paid,9,USD\n"
    result = run(orders=orders + "O2,C1,paid,500,EUR\n", payments=[PAID, "P2,O3,7,USD,failed"])
    assert flags(result) == {("paid_without_payment", "O2"), ("paid_without_payment", "O3"), ("unknown_customer", "O6")}
    assert result.warnings[0].startswith("Paid orders with no captured payment: 2 rows, 557.00 USD (such as O2).")


@pytest.mark.parametrize(
    ("orders", "words"),
    [
        ("O2,C1,paid,,\n", "1 row (O2)"),
        ("O2,C1,paid,50,\n", "1 row (O2: 50.00)"),
        ("O2,C1,paid,50,CRC\nO3,C1,paid,7,USD\n", "2 rows, at least 7.00 USD (such as O2: 50.00 CRC)"),
    ],
)
def test_a_missing_payment_of_unknown_worth_is_not_given_a_value(orders, words):
    assert words in run(orders=ORDERS + orders, payments=[PAID]).warnings[0]


def test_a_missing_payment_may_belong_to_any_period_and_one_in_another_period_is_not_missing():
    result = run(
        "2024-11",
        orders=ORDERS + "O2,C1,paid,100,EUR\n",
        payments="id,order_id,amount,currency,status,date\nP1,O1,5,USD,captured,2024-10-01\n",
        fx_rates="date,currency,usd_rate\n2024-10-01,EUR,1.1\n2024-11-01,EUR,1.2\n",
    )
    (row,) = csv_rows(result.output_dir / "exceptions.csv")
    assert (row["kind"], row["id"], Decimal(row["usd"])) == ("paid_without_payment", "O2", 120)
