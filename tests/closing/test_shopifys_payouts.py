"""Shopify's list of payouts, Shop Cash, and tax that a marketplace withholds, in a close. All rows are made up."""

from decimal import Decimal
from pathlib import Path

import pytest
from closes import balances, books, exceptions, outcomes, payouts, statement

import tieout

pytestmark = pytest.mark.slow

ROWS = "Transaction Date,Type,Order,Payout Status,Payout Date,Payout ID,Amount,Fee,Currency"
LIST = "Payout Date,Status,Charges,Refunds,Total,Currency"
JANUARY = {
    "orders_csv": [
        "Name,Email,Financial Status,Currency,Total,Taxes",
        "#1,ann@example.com,paid,EUR,108.00,8.00",
        "#2,bob@example.com,paid,EUR,50.00,0",
    ],
    "shop_csv": [
        "Name,Kind,Gateway,Created At,Status,Amount,Currency",
        "#1,sale,shopify_payments,2025-01-10 10:00:00 +0100,success,81.00,EUR",
        "#1,sale,shop_cash,2025-01-10 10:00:00 +0100,success,27.00,EUR",
        "#2,sale,shopify_payments,2025-01-28 10:00:00 +0100,success,50.00,EUR",
    ],
    "rows_csv": [
        ROWS,
        "2025-01-10 10:00:00 +0100,charge,#1,paid,2025-01-14,901,81.00,2.00,EUR",
        "2025-01-10 10:00:01 +0100,shop_cash_credit,#1,paid,2025-01-14,901,27.00,1.00,EUR",
        "2025-01-10 10:00:01 +0100,marketplace sales tax,#1,paid,2025-01-14,901,-8.00,0,EUR",
        "2025-01-28 10:00:00 +0100,charge,#2,paid,2025-01-31,902,50.00,1.00,EUR",
    ],
    "list_csv": [LIST, "2025-01-31,in_transit,50,0,49.00,EUR", "2025-01-14,paid,81,0,97.00,EUR"],
    "held_csv": [
        "account,date,currency,balance",
        *(f"shopify_payments,{day},EUR,0" for day in ("2024-12-31", "2025-01-31")),
    ],
}


def january(**changed):
    root = books(**JANUARY | changed)
    statement("01-01", "01-31", ("01-15", "97.00", "Shopify"))
    return root


def test_shop_cash_counts_once_and_withheld_tax_leaves_no_tax_to_pay():
    result = tieout.close(january(), period="2025-01")
    assert (exceptions(result), set(outcomes(result).values())) == ([], {"ties"})
    assert balances(result, "moved") == {"sales": -150, "fees": 4, "bank": 97, "in_transit": 49}


def test_a_payout_that_is_not_the_sum_of_its_rows_shows():
    result = tieout.close(
        january(list_csv=[line.replace("49.00", "59.00") for line in JANUARY["list_csv"]]), period="2025-01"
    )
    assert [Decimal(row["amount"]) for row in exceptions(result, "payout_differs")] == [10]


@pytest.mark.parametrize("had_the_list", [True, False])
def test_a_list_that_reaches_back_over_signed_days_brings_no_payout_again(had_the_list):
    root = january(**{} if had_the_list else {"list_csv": [LIST]})
    assert tieout.close(root, period="2025-01", sign="A. Weber").close_dir
    for path in Path(root, "sources").iterdir():
        path.unlink()
    books(
        orders_csv=[JANUARY["orders_csv"][0], "#3,ann@example.com,paid,EUR,20.00,0"],
        shop_csv=[JANUARY["shop_csv"][0], "#3,sale,shopify_payments,2025-02-10 10:00:00 +0100,success,20.00,EUR"],
        rows_csv=[ROWS, "2025-02-10 10:00:00 +0100,charge,#3,paid,2025-02-12,903,20.00,1.00,EUR"],
        list_csv=[*JANUARY["list_csv"], "2025-02-12,paid,20,0,19.00,EUR"],
        held_csv=["account,date,currency,balance", "shopify_payments,2025-02-28,EUR,0"],
    )
    statement("02-01", "02-28", ("02-03", "49.00", "Shopify"), ("02-13", "19.00", "Shopify"), opening="97.00")
    result = tieout.close(root, period="2025-02")
    assert exceptions(result) == []
    assert {id_: row["status"] for id_, row in payouts(result).items()} == {"902": "arrived", "903": "arrived"}
    assert balances(result, "moved") == {"sales": -20, "fees": 1, "bank": 68, "in_transit": -49}


def test_tax_that_paypal_withholds_is_no_fee_and_no_exception():
    download = [
        "Date,Type,Currency,Gross,Fee,Transaction ID,Reference Txn ID,Sales Tax,Balance",
        "2025-01-10,eBay Auction Payment,EUR,108.00,-3.00,S1,,8.00,105.00",
        "2025-01-11,Tax collected by partner,EUR,-8.00,0,T1,S1,,97.00",
    ]
    result = tieout.close(books(paypal_csv=download))
    assert (exceptions(result), balances(result, "moved")) == ([], {"sales": -100, "fees": 3, "clearing": 97})
