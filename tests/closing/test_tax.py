"""Tax comes from the order, whichever gateway took the money. In the one shop here, each country is one case."""

import random
from collections import Counter
from contextlib import chdir
from decimal import ROUND_HALF_UP, Decimal

import duckdb
import pytest
from closes import balances, bean_check, books, posted
from shops import PAYMENTS, PAYPAL, TRANSACTIONS, at_paypal, at_shopify, order, orders, paid, tax_return
from support import csv_rows

import tieout

CARDS = "shopify_payments"
REFUND, CHARGEBACK = {"type_": "Payment Refund"}, {"type_": "Chargeback"}
SHOP = {"orders": [], "transactions": [], "payments": [], "paypal": [], "stripe": []}
EXPECTED = {}


def case(what, country, *lines_of_the_return, **rows):
    EXPECTED[what] = country, list(lines_of_the_return)
    for file, its_rows in rows.items():
        SHOP[file] += its_rows


case(
    "paypal names the order, and states its tax too", "AT", "20,100.00,20.00",
    orders=[order("#1", "120.00", "20.00", "AT")],
    transactions=[paid("#1", "paypal", "120.00")],
    paypal=[at_paypal("P1", "120.00", invoice="1", tax="20.00")],
)  # fmt: skip
case(
    "a chargeback follows the checkout's token", "BE", "21,50.00,10.50",
    orders=[order("#2", "121.00", "21.00", "BE", reference="c991.1")],
    transactions=[paid("#2", "paypal", "121.00")],
    paypal=[
        at_paypal("P2", "121.00", "01-09", invoice="c991.1"), at_paypal("C2", "-60.50", "01-20", of="P2", **CHARGEBACK),
    ],
)  # fmt: skip
case(
    "of two equal payments, the time tells which was charged back", "BG",
    orders=[order("#3", "60.00", "10.00", "BG"), order("#4", "60.00", "0.00", "CH")],
    transactions=[paid("#3", "paypal", "60.00", "01-06 11:00"), paid("#4", "paypal", "60.00", "01-06 10:00")],
    paypal=[
        at_paypal("P4", "60.00", "01-06 10:00"), at_paypal("P3", "60.00", "01-06 11:01"),
        at_paypal("C3", "-60.00", "01-21", of="P3", **CHARGEBACK),
    ],
)  # fmt: skip
case("an export is at 0%", "CH", "0,60.00,0.00")
case(
    "with nothing to tell two apart, the shop's rows carry the tax, once", "CY", "19,84.03,15.97", "0,100.00,0.00",
    orders=[order("#5", "100.00", "15.97", "CY"), order("#6", "100.00", "0.00", "CY")],
    transactions=[paid("#5", "paypal", "100.00", "01-07"), paid("#6", "paypal", "100.00", "01-07")],
    paypal=[at_paypal("P5", "100.00", "01-07", tax="15.97"), at_paypal("P6", "100.00", "01-07")],
)  # fmt: skip
case(
    "several gateways at once add up to the order's tax", "CZ", "11.1,90.00,10.00",
    orders=[order("#7", "100.00", "10.00", "CZ")],
    transactions=[paid("#7", "cash", "33.33"), paid("#7", CARDS, "33.33"), paid("#7", "paypal", "33.34")],
    payments=[at_shopify("charge", "#7", "33.33")],
    paypal=[at_paypal("P7", "33.34")],
)  # fmt: skip
case(
    "refunds in parts give back all the tax", "DK",
    orders=[order("#8", "1.00", "0.20", "DK")],
    payments=[
        at_shopify("charge", "#8", "1.00"),
        *(at_shopify("refund", "#8", part, f"01-1{n}") for n, part in enumerate(["-0.32", "-0.32", "-0.36"])),
    ],
)  # fmt: skip
case(
    "a deposit bears its share in its own month", "EE", "22,25.00,5.50",
    orders=[order("#9", "122.00", "22.00", "EE", at="01-30")],
    transactions=[paid("#9", "bank_deposit", "30.50", "01-30"), paid("#9", "bank_deposit", "91.50", "02-02")],
)  # fmt: skip
case(
    "a dispute that is won gives its tax back", "ES", "21,200.00,42.00",
    orders=[order("#10", "242.00", "42.00", "ES")],
    payments=[
        at_shopify("charge", "#10", "242.00"), at_shopify("chargeback", "#10", "-242.00", "01-10"),
        at_shopify("chargeback won", "#10", "242.00", "01-25"),
    ],
)  # fmt: skip
case(
    "a refund of a sale from before the start", "FI", "24,-50.00,-12.00",
    orders=[order("#11", "124.00", "24.00", "FI")],
    transactions=[paid("#11", "cash", "-62.00", "01-12")],
)  # fmt: skip
case(
    "two rates and goods with none", "GB", "20,100.00,20.00", "5,40.00,2.00", "0,10.00,0.00",
    orders=[order("#12", "172.00", "22.00", "JE", taxes=[("GB\xa0VAT 20\xa0%", "20.00"), ("GB VAT 5%", "2.00")])],
    transactions=[paid("#12", "cash", "172.00")],
)  # fmt: skip
case(
    "the rounding of a line's tax is not sales at 0%", "HU", "27,7.88,2.12",
    orders=[order("#13", "10.00", "2.12", "HU", taxes=[("HU VAT 27%", "2.12")])],
    transactions=[paid("#13", "cash", "10.00")],
)  # fmt: skip
case(
    "a state's tax and a county's lie on the same goods", "US", "7.25,200.00,14.50",
    orders=[order("#14", "214.50", "14.50", "US", taxes=[("CA State Tax 6%", "12.00"), ("County 1.25%", "2.50")])],
    transactions=[paid("#14", "cash", "214.50")],
)  # fmt: skip
case(
    "an order in dollars that was settled in euros", "IE", "23,90.00,20.70",
    orders=[order("#15", "123.00", "23.00", "IE", currency="USD")],
    payments=[at_shopify("charge", "#15", "110.70")],
)  # fmt: skip
case(
    "an order in dollars, at the day's rate", "IT", "22,90.00,19.80",
    orders=[order("#16", "122.00", "22.00", "IT", currency="USD")],
    transactions=[paid("#16", "cash", "122.00", currency="USD")],
)  # fmt: skip
case(
    "stripe's description names the order", "LT", "21,300.00,63.00",
    orders=[order("#17", "363.00", "63.00", "LT")],
    transactions=[paid("#17", "stripe", "363.00")],
    stripe=["txn_1,2025-01-05 18:00:00,eur,363.00,0.00,363.00,charge,ch_1,Order #17 at the shop"],
)  # fmt: skip
case(
    "money beyond the order's total has no tax", "LU", "17,100.00,17.00",
    orders=[order("#18", "117.00", "17.00", "LU")],
    transactions=[paid("#18", "cash", "117.00"), paid("#18", "cash", "7.00", "01-06")],
)  # fmt: skip
case(
    "an equal amount on another gateway is not the order", "LV", "21,400.00,84.00",
    orders=[order("#19", "484.00", "84.00", "LV")],
    transactions=[paid("#19", "cash", "484.00")],
    paypal=[at_paypal("P19", "484.00", invoice="19"), at_paypal("R19", "-84.00", "01-22", of="P19", **REFUND)],
)  # fmt: skip
case(
    "tax that a marketplace withholds is the sale's, and is not owed", "MT", "8,50.00,0.00",
    orders=[order("#21", "54.00", "0.00", "MT")],
    payments=[at_shopify("charge", "#21", "54.00"), at_shopify("marketplace sales tax", "#21", "-4.00")],
)  # fmt: skip
case(
    "withheld tax that the order states is split out once", "NL", "9,100.00,0.00",
    orders=[order("#22", "109.00", "9.00", "NL")],
    payments=[at_shopify("charge", "#22", "109.00"), at_shopify("marketplace sales tax", "#22", "-9.00")],
)  # fmt: skip
case(
    "stripe converted the money, at the order's time", "PL", "23,180.00,41.40",
    orders=[order("#23", "246.00", "46.00", "PL", currency="USD")],
    transactions=[paid("#23", "stripe", "246.00", "01-05 15:00", "USD")],
    stripe=["txn_2,2025-01-05 15:00:20,eur,221.40,0.00,221.40,charge,ch_2,"],
)  # fmt: skip
case(
    "paypal's own tax stands where there is no order, and the rest is not split", "", "10,25.00,2.50", ",407.00,0.00",
    paypal=[at_paypal("P20", "55.00", tax="5.00"), at_paypal("R20", "-27.50", "01-23", of="P20", **REFUND)],
)  # fmt: skip


@pytest.fixture(scope="module")
def january(tmp_path_factory):
    stripe = "balance_transaction_id,created_utc,currency,gross,fee,net,reporting_category,charge_id,description"
    with chdir(tmp_path_factory.mktemp("shop")):
        root = books(
            orders_csv=orders(*SHOP["orders"]),
            transactions_csv=[TRANSACTIONS, *SHOP["transactions"]],
            payments_csv=[PAYMENTS, *SHOP["payments"]],
            paypal_csv=[PAYPAL, *SHOP["paypal"]],
            cards_csv=[stripe, *SHOP["stripe"]],
            rates_csv=["date,currency,eur_rate", "2025-01-01,USD,0.90"],
        )
        return tieout.close(root.resolve(), period="2025-01", journal="beancount", xlsx=True)


@pytest.mark.parametrize("what", EXPECTED)
def test_the_return(january, what):
    country, lines = EXPECTED[what]
    assert tax_return(january, country) == lines


def test_the_return_is_the_balances_and_the_journal(january):
    rows, moved = csv_rows(january.output_dir / "tax.csv"), balances(january, "moved")
    assert sum(Decimal(row["tax"]) for row in rows) == -moved["tax"] == -posted(january)["Sales tax"]
    assert sum(Decimal(row["net"]) for row in rows) == -sum(moved[role] for role in ("sales", "refunds", "chargebacks"))
    assert bean_check(january.output_dir / "journal.beancount") == ""


def test_the_close_says_how_much_is_not_split(january):
    assert any("No file states the tax on 407.00 EUR" in note for note in january.notes)
    assert "Not split" in (january.output_dir / "close.html").read_text(encoding="utf-8")


def test_a_line_of_tax_leads_to_its_rows(january):
    lines = csv_rows(january.output_dir / "journal.csv")
    number = next(at for at, line in enumerate(lines, 2) if line["description"] == "Tax in payments, stripe")
    (found,) = tieout.explain(f"journal.csv:{number}", january.output_dir)
    assert "2 postings, of 104.40 EUR credit" in found.summary


def test_an_order_is_explained_with_its_tax(january):
    (tax,) = [found for found in tieout.explain("#2", january.output_dir) if found.kind == "tax"]
    assert [(row["id"], row["country"], str(row["rate"]), row["value"]) for row in tax.rows] == [
        ("P2", "BE", "21", 21),
        ("C2", "BE", "21", Decimal("-10.50")),
    ]


def test_invoices_are_in_the_return_at_the_rates_of_their_lines():
    header = "ContactName,InvoiceNumber,InvoiceDate,Total,TaxTotal,InvoiceAmountDue,LineAmount,TaxAmount,Type,Status"
    invoice = "Alder Ltd,{},2025-01-03,{},{},{},{},{},{},Awaiting Payment"
    rows = [
        invoice.format("INV-1", "172.50", "22.50", "172.50", *line, "Sales invoice")
        for line in (("100.00", "19.00"), ("50.00", "3.50"))
    ]
    rows += [
        invoice.format("INV-2", "129.00", "19.00", "129.00", *line, "Sales invoice")
        for line in (("119.00", "19.00"), ("10.00", "0.00"))
    ]
    rows += [invoice.format("CN-1", "-11.90", "-1.90", "-11.90", "-10.00", "-1.90", "Sales credit note")]
    result = tieout.close(books(invoices_csv=[header, *rows]), period="2025-01")
    assert tax_return(result) == [",19,190.00,36.10", ",7,50.00,3.50", ",0,10.00,0.00"]


def share(amount, part, whole):
    return (amount * part / whole).quantize(Decimal("0.01"), ROUND_HALF_UP)


def test_a_busy_shop_with_few_prices_has_each_orders_tax_whatever_took_the_money():
    chance, expected = random.Random(1), Counter()
    its_orders, transactions, payments = [], [], []
    paypal = [at_paypal("FIRST", "1.00", "01-01"), at_paypal("LAST", "1.00", "01-31")]
    for number in range(400):
        name, total = f"#{number}", Decimal(chance.choice(["9.99", "24.50", "60.00"]))
        country, rate = chance.choice([("DE", 19), ("FR", 20), ("CH", 0)])
        tax, time = share(total, rate, 100 + rate), f"10:{chance.randrange(20):02}"
        its_orders.append(order(name, total, tax, country, taxes=[(f"VAT {rate}%", tax)]))
        first = chance.choice([total, total, Decimal("3.33")])
        money = [
            (chance.choice(["paypal", "paypal", CARDS, "cash", "gift_card"]), part) for part in (first, total - first)
        ]
        back = [chance.choice([Decimal("1.11"), Decimal("0.07")]) for _ in range(chance.randrange(3))]
        for nth, (gateway, amount) in enumerate([*money, *((money[0][0], -part) for part in back)]):
            at, its_payment = f"01-{10 + nth} {time}", {"of": f"P{number}-0", **REFUND} if amount < 0 else {}
            transactions += [paid(name, gateway, amount, at)] * bool(amount)
            if amount and gateway == "paypal":
                invoice = name if number % 3 == 0 and nth == 0 else "token"
                paypal.append(at_paypal(f"P{number}-{nth}", amount, at, invoice=invoice, **its_payment))
            elif amount and gateway == CARDS:
                payments.append(at_shopify("charge" if amount > 0 else "refund", name, amount, at))
        tax -= share(tax, sum(back), total)
        expected[country, "tax"] += tax
        expected[country, "net"] += total - sum(back) - tax
    root = books(
        orders_csv=orders(*its_orders),
        transactions_csv=[TRANSACTIONS, *transactions],
        payments_csv=[PAYMENTS, *payments],
        paypal_csv=[PAYPAL, *paypal],
    )
    rows = csv_rows(tieout.close(root, period="2025-01").output_dir / "tax.csv")
    found = Counter({(row["country"], name): Decimal(row[name]) for row in rows for name in ("net", "tax")})
    assert found == expected + Counter({("", "net"): 2})


def test_the_tax_in_a_refund_of_yen_is_in_whole_yen():
    root = books(
        orders_csv=orders(order("#1", "1100", "100", "JP", currency="JPY")),
        transactions_csv=[TRANSACTIONS, *(paid("#1", "manual", amount, currency="JPY") for amount in (1100, -500))],
        rates_csv=["currency,eur_rate", "JPY,0.01"],
    )
    postings = tieout.close(root, period="2025-01").output_dir / "postings.parquet"
    amounts = duckdb.sql(f"select abs(amount) from '{postings}' where 'tax' in (debit, credit) order by 1").fetchall()
    assert amounts == [(45,), (100,)]
