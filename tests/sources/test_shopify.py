"""Shopify's exports and Shopify Payments, as a close reads them. All rows are made up."""

from pathlib import Path

from downloads import handed, refused, without

import tieout

ORDERS = """\
Name,Email,Financial Status,Paid at,Currency,Total,Taxes,Refunded Amount,Payment Method
#1,ann@example.com,partially_refunded,2024-10-01 10:00:00 +0200,EUR,119.00,19.00,59.50,Shopify Payments
#2,bob@example.com,pending,,EUR,50.00,0,0,Shopify Payments
#3,cat@example.com,paid,2024-10-02 10:00:00 +0200,EUR,23.80,3.80,0,Bank Deposit
"""
TRANSACTIONS = """\
Name,Kind,Gateway,Created At,Status,Amount,Currency
#1,sale,shop_pay,2024-10-01 10:00:00 +0200,success,119.00,EUR
#3,sale,bank_deposit,2024-10-02 10:00:00 +0200,success,23.80,EUR
#2,sale,shopify_payments,2024-10-02 11:00:00 +0200,success,50.00,EUR
#1,refund,shopify_payments,2024-10-05 10:00:00 +0200,success,59.50,EUR
"""
PAYMENTS = """\
Transaction Date,Type,Order,Payout Status,Payout Date,Payout ID,Amount,Fee,Net,Currency
2024-10-01 10:00:02 +0200,charge,#1,paid,2024-10-04,901,119.00,2.00,117.00,EUR
2024-10-02 11:00:02 +0200,charge,#2,paid,2024-10-04,901,50.00,1.00,49.00,EUR
2024-10-05 10:00:02 +0200,refund,#1,pending,2024-10-08,,-59.50,0.00,-59.50,EUR
2024-10-06 10:00:00 +0200,chargeback,#2,pending,,,-50.00,15.00,-65.00,EUR
2024-10-07 10:00:00 +0200,chargeback won,#2,pending,,,50.00,-15.00,65.00,EUR
2024-10-07 11:00:00 +0200,adjustment,,pending,,,-1.00,0.00,-1.00,EUR
"""


def test_shopify_payments_alone_names_its_payouts_but_none_for_pending_rows():
    read = handed(PAYMENTS)
    assert read.cash("account kind amount fee paid_in paid_on") == [
        "shopify_payments payments 119 2 901 2024-10-04",
        "shopify_payments payments 50 1 901 2024-10-04",
        "shopify_payments refunds -59.5 0 - -",
        "shopify_payments chargebacks -50 15 - -",
        "shopify_payments chargebacks 50 -15 - -",
        "shopify_payments unknown -1 0 - -",
    ]
    assert read.revenue("order_id is_reversal") == ["#1 False", "#2 False", "#1 False", "#2 False", "#2 True"]
    assert "no customer and no tax for sales of 169.00 EUR" in read.caveats[0]


def test_without_ids_the_day_names_a_payout_unless_another_file_gives_its_id():
    bare = without(PAYMENTS, "Payout ID")
    assert handed(bare).cash("paid_in")[:3] == ["2024-10-04", "2024-10-04", "-"]
    assert handed(bare, "\n".join(PAYMENTS.splitlines()[:2])).cash("paid_in", kind="payments") == ["901", "901"]


def test_the_later_download_gives_a_row_its_payout_in_either_order():
    later = PAYMENTS.replace("pending,2024-10-08,", "paid,2024-10-07,902")
    for files in (PAYMENTS, later), (later, PAYMENTS):
        read = handed(*files)
        assert (len(read.cash("id")), read.cash("paid_in paid_on", kind="refunds")) == (6, ["902 2024-10-07"])


def test_a_payout_that_failed_is_taken_back():
    read = handed(PAYMENTS, PAYMENTS.replace("paid,", "failed,"))
    assert read.cash("payout_id amount date", kind="failed_payouts") == ["901 166 2024-10-04"]


def test_beside_the_shop_a_sale_counts_once_and_has_its_customer():
    read = handed(ORDERS, TRANSACTIONS, PAYMENTS)
    assert read.revenue("account order_id amount")[:4] == [
        "shopify #3 23.8",
        "shopify_payments #1 119",
        "shopify_payments #2 50",
        "shopify_payments #1 -59.5",
    ]
    assert read.rows("sales", "id status amount customer_id") == [
        "#1 paid 119 ann@example.com",
        "#2 paid 50 bob@example.com",
        "#3 paid 23.8 cat@example.com",
    ]
    assert read.warnings == []
    assert handed(ORDERS, PAYMENTS).revenue("order_id amount") == read.revenue("order_id amount")


def test_the_orders_export_alone_gives_the_money():
    assert handed(ORDERS).revenue("id amount") == ["#1-payment 119", "#1-refund -59.5", "#3-payment 23.8"]


def test_a_file_with_no_currency_is_told_how_to_give_one():
    bare = without(PAYMENTS, "Currency")
    assert 'under [sources."1.csv"], put: defaults = { currency = "EUR" }' in refused(bare)
    assert set(handed(bare, settings={1: {"defaults": {"currency": "EUR"}}}).cash("currency")) == {"EUR"}


def test_two_shops_clash_until_one_has_an_account_and_then_each_keeps_its_own_payments():
    other = ORDERS.replace("ann@", "dan@")
    assert (
        'two shops, give all the files of one an account of its own. In tieout.toml, under [sources."2.csv"]'
        in refused(ORDERS, other)
    )
    read = handed(ORDERS, other, PAYMENTS, settings={2: {"account": "eu"}, 3: {"account": "eu"}})
    assert read.revenue("order_id source", kind="payments") == [
        "#1 shopify", "#3 shopify", "eu:#3 shopify", "eu:#1 shopify_payments", "eu:#2 shopify_payments",
    ]  # fmt: skip
    unsure = {2: {"account": "eu"}, 3: {"account": "cards"}}
    assert "3.csv: could be of any of the shops shopify, eu" in refused(ORDERS, other, PAYMENTS, settings=unsure)


def test_transactions_that_pay_the_same_orders_again_look_like_two_shops():
    (warning,) = handed(TRANSACTIONS, TRANSACTIONS.replace("2024-10", "2024-11")).warnings
    assert "2.csv and 1.csv show different payments for the same orders. If these are two shops" in warning


def test_import_follows_the_settings_of_each_file():
    Path("eu").mkdir()
    Path("orders.csv").write_text(ORDERS)
    Path("eu/orders.csv").write_text(ORDERS.replace("ann@", "dan@"))
    Path("tieout.toml").write_text('[company]\ncurrency = "EUR"\n[sources."eu/*.csv"]\naccount = "eu"\n')
    result = tieout.import_exports(["orders.csv", Path("eu/orders.csv").absolute()], "in")
    assert [(each.rows, str(each.amount)) for each in result.took] == [(4, "285.60"), (2, "119.00")]


def listed(*payouts):
    """Each is its day in October, its status, its total and perhaps the amount that it tries again."""
    rows = [f"2024-10-{day},{status},0,0,{''.join(again) or 0},{total},EUR" for day, status, total, *again in payouts]
    return "\n".join(["Payout Date,Status,Charges,Refunds,Retried Amount,Total,Currency", *rows])


def test_the_list_states_each_payout_under_the_name_that_its_rows_give_it():
    files = listed(("04", "in_transit", 170), ("08", "scheduled", 5)), listed(("02", "paid", 9), ("04", "paid", 170))
    assert sorted(handed(PAYMENTS, *files).cash("payout_id amount", kind="payouts")) == ["2024-10-02 -9", "901 -170"]
    assert handed(without(PAYMENTS, "Payout ID"), files[0]).cash("payout_id", kind="payouts") == ["2024-10-04"]


def test_two_payouts_of_one_day_are_told_apart_by_their_amounts():
    two, payouts = PAYMENTS.replace("901,50.00", "902,50.00"), listed(("04", "paid", 49), ("04", "paid", 117))
    assert handed(two, payouts).cash("payout_id amount", kind="payouts") == ["902 -49", "901 -117"]
    read = handed(without(two, "Payout ID"), payouts)
    assert read.cash("payout_id", kind="payouts") == ["2024-10-04", "2024-10-04-2"]
    assert read.cash("paid_in", kind="payments") == ["-", "-"]


def test_a_listed_payout_that_failed_comes_back_once_and_goes_into_the_one_that_tries_it_again():
    read = handed(PAYMENTS.replace("paid,", "failed,"), listed(("04", "failed", 166), ("09", "paid", 170, "166")))
    assert read.cash("payout_id amount paid_in", kind="failed_payouts") == ["901 166 2024-10-09"]


def test_a_status_of_a_payout_that_is_not_known_is_refused():
    assert "1.csv:2: 'odd' is not a status of a payout" in refused(listed(("04", "odd", 5)))
