"""A gift card is a liability when it is sold, and a sale with its tax when it is spent."""

import pytest
from closes import balances, bean_check, books, posted
from shops import TRANSACTIONS, order, orders, paid, tax_return
from support import csv_rows

import tieout

pytestmark = pytest.mark.slow

LAMP = order("#1", "120.00", "20.00")
CARD = order("#2", "50.00", "0.00", lines=["1,Gift Card - 50,50.00,0"])
LAMP_AND_CARDS = order("#3", "170.00", "20.00", lines=["1,Lamp,120.00,0", "2,E-Gift-Card,25.00,0"])
SOLD = paid("#3", "cash", "170.00")

CASES = {
    "among other lines": ([LAMP_AND_CARDS], [SOLD], {"sales": -100, "tax": -20, "gift_cards": -50}),
    "at a discount": (
        [order("#2", "45.00", "0.00", lines=["1,Gift card,50.00,0"])],
        [paid("#2", "cash", "45.00")],
        {"sales": 5, "gift_cards": -50},
    ),
    "given away": (
        [order("#2", "0.00", "0.00", lines=["1,Gift card,50.00,50.00"]), LAMP],
        [paid("#1", "cash", "120.00")],
        {"sales": -50, "tax": -20, "gift_cards": -50},
    ),
    "paying for all": ([LAMP], [paid("#1", "gift_card", "120.00")], {"sales": -100, "tax": -20, "gift_cards": 120}),
    "paying for an order that no file has": (
        [CARD],
        [paid("#2", "cash", "50.00"), paid("#9", "gift_card", "30.00")],
        {"sales": -30, "gift_cards": -20},
    ),
    "a refund to store credit": (
        [LAMP],
        [paid("#1", "cash", "120.00"), paid("#1", "shopify_store_credit", "-60.00", "01-09")],
        {"sales": -100, "refunds": 50, "tax": -10, "gift_cards": -60},
    ),
    "itself refunded": ([CARD], [paid("#2", "cash", "50.00"), paid("#2", "cash", "-20.00")], {"gift_cards": -30}),
    "the goods beside it refunded": (
        [LAMP_AND_CARDS],
        [SOLD, paid("#3", "cash", "-60.00", "01-09")],
        {"sales": -100, "refunds": 50, "tax": -10, "gift_cards": -50},
    ),
    "refunded from beside goods": (
        [LAMP_AND_CARDS],
        [SOLD, paid("#3", "cash", "-50.00", "01-09")],
        {"sales": -100, "tax": -20},
    ),
}


def without_cash(totals):
    return {role: amount for role, amount in totals.items() if role != "clearing"}


@pytest.mark.parametrize("what", CASES)
def test_a_card(what):
    its_orders, transactions, moved = CASES[what]
    root = books(orders_csv=orders(*its_orders), transactions_csv=[TRANSACTIONS, *transactions])
    result = tieout.close(root, period="2025-01")
    assert without_cash(balances(result, "moved")) == moved
    assert any("both goods and gift cards" in note for note in result.notes) == ("beside" in what)
    assert any("in debit" in note for note in result.notes) == (moved.get("gift_cards", 0) > 0)
    assert result.revenue.earned == -moved.get("sales", 0) - moved.get("refunds", 0)
    assert result.revenue.net == balances(result, "moved").get("clearing", 0)


def test_a_setting_names_the_products_and_an_order_given_twice_has_its_lines_once():
    rows = orders(order("#1", "60.00", "0.00", lines=["1,Gift card holder,10.00,0", "1,GUTSCHEIN 50,50.00,0"]))
    root = books(settings='[close]\ngift_cards = ["Gutschein"]', a_csv=rows, b_csv=[*rows, *rows[1:]])
    assert without_cash(balances(tieout.close(root), "moved")) == {"sales": -10, "gift_cards": -50}


def test_cards_sold_before_the_start_open_the_account_and_are_in_the_catch_up_journal():
    transactions = [
        paid("#2", "cash", "50.00"),
        paid("#1", "gift_card", "30.00", "02-03"),
        paid("#1", "cash", "90.00", "02-03"),
    ]
    root = books(orders_csv=orders(CARD, LAMP), transactions_csv=[TRANSACTIONS, *transactions])
    result = tieout.close(root, period="2025-02", journal="beancount")
    assert (balances(result, "opening")["gift_cards"], balances(result)["gift_cards"]) == (-50, -20)
    assert posted(result) == {"Sales": -100, "Sales tax": -20, "Gift cards": 30, "shopify clearing": 90}
    assert tax_return(result) == ["DE,20,100.00,20.00"]
    catch_up = csv_rows(result.output_dir / "journal_catch_up.csv")
    assert [(row["account"], row["debit"], row["credit"]) for row in catch_up] == [
        ("Gift cards", "", "50.00"),
        ("Sales", "50.00", ""),
    ]
    assert bean_check(result.output_dir / "journal.beancount") == ""


def test_a_card_that_is_spent_in_another_currency_needs_its_rate():
    rows = orders(order("#1", "120.00", "20.00", currency="USD"), CARD)
    transactions = [TRANSACTIONS, paid("#1", "gift_card", "120.00", currency="USD"), paid("#2", "cash", "50.00")]
    root = books(orders_csv=rows, transactions_csv=transactions)
    with pytest.raises(tieout.InputError, match=r"transactions\.csv:2: no rate for .USD. on 2025-01-05"):
        tieout.close(root, period="2025-01")
    books(settings="[close]\ngift_cards = []", rates_csv=["date,currency,eur_rate", "2025-01-01,USD,0.90"])
    moved = balances(tieout.close(root, period="2025-01"), "moved")
    assert without_cash(moved) == {"sales": -140, "tax": -18, "gift_cards": 108}
