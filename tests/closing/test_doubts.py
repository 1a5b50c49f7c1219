"""A doubt about a file is listed in the closes that it bears on, with its amount and its row."""

from business import SETTINGS
from closes import balances, books, decide, exceptions, outcomes

import tieout

PAYPAL = "Date,Type,Status,Currency,Gross,Fee,Transaction ID"
NO_FEES = "balance_transaction_id,created_utc,currency,gross,reporting_category"


def doubts(period):
    result = tieout.close("books", period=period)
    assert result.warnings == []
    return exceptions(result, "doubtful_source")


def test_a_doubt_has_the_amount_of_its_days_since_the_start():
    rows = [f"2025-0{month}-15,Website Payment,Pending,EUR,{month}0.00,0,T{month}" for month in (1, 2, 3, 5)]
    books(settings="[close]\nstart = 2025-02-01", paypal_csv=[PAYPAL, *rows])
    assert [(row["amount"], row["at"]) for row in doubts("2025-04")] == [("50.00", "paypal.csv:3")]


def test_a_doubt_about_a_file_goes_by_its_days_and_a_later_file_does_not_take_its_acceptance():
    root = books(b_csv=[NO_FEES, "txn_1,2025-01-15 10:00:00,eur,5.00,charge"])
    (january,) = doubts("2025-01")
    assert (january["at"], january["what"].endswith("how much is at stake.")) == ("b.csv:2", True)
    decide(root, (january["key"], "accept"))
    books(a_csv=[NO_FEES, "txn_2,2025-02-15 10:00:00,eur,5.00,charge"])
    assert [(row["at"], row["status"]) for row in doubts("2025-02")] == [("a.csv:2", "open")]


def test_a_doubt_about_a_time_in_utc_falls_in_the_companys_month():
    balance = [f"{NO_FEES},fee", "txn_1,2025-01-15 10:00:00,eur,5.00,charge,0"]
    payments = ["id,Created date (UTC),Amount,Currency,Status", "ch_2,2025-01-31 23:20:00,7.00,eur,Paid"]
    root = books(balance_csv=balance, payments_csv=payments)
    (root / "tieout.toml").write_text(f'timezone = "Europe/Berlin"\n{SETTINGS}', encoding="utf-8")
    assert [[row["amount"] for row in doubts(month)] for month in ("2025-01", "2025-02")] == [[], ["7.00"]]


def test_a_time_with_no_zone_is_on_the_companys_clock_when_it_is_held_against_a_shop():
    stripe = [
        "balance_transaction_id,created,currency,gross,fee,reporting_category",
        "txn_1,2025-01-02 00:20,eur,5,0,charge",
    ]
    shop = [
        "Name,Kind,Gateway,Created At,Status,Amount,Currency",
        "#1,sale,stripe,2025-01-02 00:20:00 +0100,success,5,EUR",
    ]
    root = books(stripe_csv=stripe, shop_csv=shop)
    (root / "tieout.toml").write_text(f'timezone = "Europe/Berlin"\n{SETTINGS}', encoding="utf-8")
    result = tieout.close(root, period="2025-01")
    assert (balances(result, "moved")["sales"], outcomes(result)["Shop stripe EUR"]) == (-5, "ties")
