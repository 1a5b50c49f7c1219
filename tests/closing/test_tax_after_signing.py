"""Tax and gift cards go on from a signed close, whatever is put away, and a change to signed days is posted once."""

import shutil
from collections import Counter
from itertools import combinations
from pathlib import Path

import pytest
from closes import books, debit_less_credit, posted, sign
from released import shop_firm
from shops import PAYMENTS, PAYPAL, TRANSACTIONS, at_paypal, at_shopify, order, orders, paid, tax_return
from support import csv_rows

import tieout

pytestmark = pytest.mark.slow

ORDERS = orders(
    order("#1", "120.00", "20.00"),
    order("#2", "60.00", "10.00"),
    order("#3", "60.00", "10.00"),
    order("#4", "24.00", "4.00"),
    order("#5", "12.00", "2.00", at="01-31"),
)
SHOP = [
    TRANSACTIONS,
    paid("#1", "paypal", "120.00"),
    *(paid(name, "paypal", "60.00", "01-08") for name in ("#2", "#3")),
    paid("#4", "gift_card", "24.00"),
]
AT_PAYPAL = [
    PAYPAL,
    at_paypal("P1", "120.00"),
    *(at_paypal(id_, "60.00", "01-08", tax="10.00") for id_ in ("P2", "P3")),
]
JANUARY = {"orders_csv": ORDERS, "shop_csv": SHOP, "paypal_csv": AT_PAYPAL}
FEBRUARY = {
    "later_paypal_csv": [PAYPAL, at_paypal("C1", "-30.00", "02-10", type_="Chargeback", of="P1")],
    "later_shop_csv": [TRANSACTIONS, paid("#5", "cash", "12.00", "02-01"), paid("#4", "gift_card", "-6.00", "02-11")],
}


def put_away(*names):
    for name in names:
        Path("books/sources", name.replace("_csv", ".csv")).unlink()


def changes(result):
    rows = csv_rows(result.output_dir / "prior_periods.csv")
    return sorted((row["kind"], row["change_eur"], row["posted_to"]) for row in rows)


def test_a_signed_sale_keeps_its_tax_when_first_the_processors_export_is_put_away_and_then_the_shops():
    root = books(
        orders_csv=orders(order("#1", 120, 20)),
        transactions_csv=[TRANSACTIONS, paid("#1", "paypal", 120)],
        paypal_csv=[PAYPAL, at_paypal("P1", 120)],
    )
    assert posted(sign(root, "2025-01"))["Sales tax"] == -20
    books(paypal_csv=[PAYPAL, at_paypal("P2", 5, "02-20")])
    assert posted(sign(root, "2025-02")) == {"Sales": -5, "paypal clearing": 5}
    put_away("orders_csv", "transactions_csv")
    books(paypal_csv=[PAYPAL, at_paypal("P3", -60, "03-20", type_="Payment Refund", of="P1")])
    assert posted(tieout.close(root, period="2025-03")) == {"Refunds": 50, "Sales tax": 10, "paypal clearing": -60}


def test_signed_sales_of_one_day_and_amount_keep_their_own_orders_when_only_the_shops_rows_are_left():
    root = books(
        orders_csv=orders(order("#1", 120, 20), order("#2", 120, 20)),
        transactions_csv=[TRANSACTIONS, paid("#1", "shopify_payments", 120), paid("#2", "paypal", 120)],
        payments_csv=[PAYMENTS, at_shopify("charge", "#1", 120)],
        paypal_csv=[PAYPAL, at_paypal("P1", 120)],
    )
    assert posted(sign(root, "2025-01"))["Sales tax"] == -40
    put_away("payments_csv", "paypal_csv")
    assert posted(tieout.close(root, period="2025-02")) == {}


def test_february_is_the_same_whichever_of_januarys_downloads_are_put_away():
    root = books(**JANUARY)
    assert posted(sign(root, "2025-01"))["Sales tax"] == -44
    for gone in (names for size in range(4) for names in combinations(JANUARY, size)):
        books(**JANUARY, **FEBRUARY)
        put_away(*gone)
        result = tieout.close(root, period="2025-02")
        assert tax_return(result) == ["DE,20,-20.00,-4.00"], gone
        assert posted(result) == {
            "Sales": -10, "Refunds": 5, "Chargebacks": 25, "Sales tax": 4, "Gift cards": -6,
            "paypal clearing": -30, "shopify clearing": 12,
        }, gone  # fmt: skip


def test_orders_that_come_late_give_signed_sales_their_tax_once():
    sign(root := books(shop_csv=SHOP[:2], paypal_csv=AT_PAYPAL[:2]), "2025-01")
    books(orders_csv=ORDERS[:2], shop_csv=[*SHOP[:2], paid("#9", "gift_card", "5.00", "01-04")])
    february = sign(root, "2025-02")
    assert posted(february) == {"Sales": 15, "Sales tax": -20, "Gift cards": 5}
    assert changes(february) == [("payments", "20.00", "tax"), ("payments", "5.00", "sales")]
    assert tax_return(february) == ["DE,20,100.00,20.00", ",,-115.00,0.00"]
    assert posted(tieout.close(root, period="2025-03")) == {}


def test_a_late_refund_and_a_corrected_order_are_posted_with_their_tax():
    sign(root := books(orders_csv=ORDERS[:2], shop_csv=[TRANSACTIONS, paid("#1", "cash", "120.00")]), "2025-01")
    late = [TRANSACTIONS, paid("#1", "cash", "120.00"), paid("#1", "cash", "-60.00", "01-20")]
    books(orders_csv=orders(order("#1", "120.00", "24.00")), shop_csv=late)
    february = sign(root, "2025-02")
    assert posted(february) == {"Sales": 4, "Refunds": 48, "Sales tax": 8, "shopify clearing": -60}
    assert tax_return(february) == ["DE,25,48.00,12.00", "DE,20,-100.00,-20.00"]
    put_away("orders_csv", "shop_csv")
    books(later_csv=[TRANSACTIONS, paid("#1", "cash", "-60.00", "03-02")])
    assert tax_return(tieout.close(root, period="2025-03")) == ["DE,25,-48.00,-12.00"]


def test_what_an_earlier_release_left_in_sales_is_caught_up_once():
    root = shop_firm.firm(shop_firm.FEBRUARY)
    shutil.copytree(shop_firm.SHOP / "closes", root / "closes")
    refunds = {"Refunds": 35, "Sales tax": 6, "paypal clearing": -11, "shopify clearing": -30}
    assert posted(tieout.close(root, period="2025-02")) == refunds

    february = sign(shop_firm.firm(shop_firm.JANUARY | shop_firm.FEBRUARY), "2025-02")
    assert (posted(february), changes(february)) == (refunds, [])
    opening = {row["role"]: row["opening"] for row in csv_rows(february.output_dir / "balances.csv")}
    assert opening["gift_cards"] == "-26.00"
    caught_up = Counter()
    for row in csv_rows(february.output_dir / "journal_catch_up.csv"):
        caught_up[row["account"]] += debit_less_credit(row)
    assert caught_up == {"Sales": 50, "Sales tax": -24, "Gift cards": -26}

    march = tieout.close(shop_firm.firm(shop_firm.MARCH), period="2025-03")
    assert posted(march) == {"Chargebacks": 100, "Sales tax": 20, "paypal clearing": -120}
    assert not (march.output_dir / "journal_catch_up.csv").exists()
