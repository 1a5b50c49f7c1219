"""A later download that lacks rows, a column or a whole file takes nothing away, and what it hides is an exception."""

import csv
from decimal import Decimal
from pathlib import Path

import pytest
from business import write_lines
from closes import balances, books, caught_up, exceptions, posted, sign
from shops import PAYMENTS, PAYPAL, TRANSACTIONS, at_paypal, at_shopify, order, orders, paid, tax_return
from subscriptions import export, figures, firm, invoice, money

import tieout

pytestmark = pytest.mark.slow

LIST = "Invoice No,Client,Date,Due date,Amount,Tax,Open balance,Service start,Service end"
JANUARYS = "INV-1,Alder Ltd,2026-01-01,2026-01-31,108.00,18.00,108.00,2026-01-01,2026-03-31"
FEBRUARYS = "INV-2,Birch Ltd,2026-02-01,2026-02-28,70.80,11.80,70.80,2026-02-01,2026-03-31"


def raised(result):
    rows = [row for row in exceptions(result) if row["status"] == "open"]
    return [(row["kind"], row["amount"]) for row in rows if not row["kind"].endswith("_unproved")]


def drop_columns(name, *columns):
    path = Path("books/sources", name)
    rows = list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, [key for key in rows[0] if key not in columns], extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)


def put_away(name):
    Path("books/sources", name).unlink()


def paid_invoice(name, day):
    return invoice(name, "10.00", day, paid=day), money(name, "10.00", day)


@pytest.mark.parametrize(("is_kept", "kind"), [(True, "doubtful_source"), (False, "stripe_invoice_vanished")])
def test_an_open_invoice_that_a_later_export_of_stripes_lacks(is_kept, kind):
    root = firm("books", *paid_invoice("1", "01-02"), invoice("2", "90.00", "01-10"), *paid_invoice("3", "01-20"))
    sign(root, "2026-01")
    filtered = *paid_invoice("1", "01-02"), *paid_invoice("3", "01-20"), *paid_invoice("4", "02-05")
    export(root, *filtered, suffix="_2")
    if not is_kept:
        export(root)
    assert raised(tieout.close(root, period="2026-02")) == [(kind, "90.00")]
    export(root, *filtered, invoice("2", "90.00", "01-10", voided="02-03"), suffix="_3")
    result = tieout.close(root, period="2026-02")
    assert (raised(result), balances(result, "moved")["receivables"]) == ([], -90)


def test_an_export_that_has_an_invoice_as_a_draft_does_not_lack_it():
    ends = *paid_invoice("1", "01-02"), *paid_invoice("3", "01-20")
    root = firm("books", *ends, invoice("2", "90.00", "01-10", status="draft"))
    export(root, *ends, invoice("2", "90.00", "01-10"), suffix="_2")
    assert raised(tieout.close(root, period="2026-01")) == []


@pytest.mark.parametrize("is_kept", [True, False])
@pytest.mark.parametrize(
    ("columns", "meanwhile"),
    [
        (["Tax"], figures(receivables="70.8", deferred="-9.2", sales="-61.6")),
        (["Service start", "Service end"], figures(receivables="70.8", tax="-11.8", deferred=28, sales=-87)),
    ],
)
def test_a_list_of_invoices_without_a_column_that_it_had(columns, meanwhile, is_kept):
    root = firm("books")
    write_lines(root / "sources/1.csv", LIST, JANUARYS)
    sign(root, "2026-01")
    write_lines(root / "sources/2.csv", LIST, JANUARYS, FEBRUARYS)
    drop_columns("2.csv", *columns)
    if not is_kept:
        put_away("1.csv")
    result = tieout.close(root, period="2026-02")
    assert (raised(result), balances(result, "moved")) == ([("column_lacking", "70.80")], meanwhile)
    write_lines(root / "sources/0.csv", LIST, JANUARYS, FEBRUARYS)
    result = tieout.close(root, period="2026-02")
    true = figures(receivables="70.8", tax="-11.8", deferred=-3, sales=-56)
    assert (raised(result), balances(result, "moved")) == ([], true)


def test_a_column_is_looked_for_only_from_when_the_firm_had_it():
    root = firm("books")
    write_lines(root / "sources/1.csv", LIST, JANUARYS)
    drop_columns("1.csv", "Tax", "Service start", "Service end")
    assert raised(tieout.close(root, period="2026-01")) == []
    write_lines(root / "sources/2.csv", LIST, FEBRUARYS)
    assert raised(tieout.close(root, period="2026-01")) == []
    write_lines(root / "sources/3.csv", LIST, "INV-3,Cedar Ltd,2026-02-09,2026-02-28,12.00,2.00,12.00,,")
    drop_columns("3.csv", "Tax")
    assert raised(tieout.close(root, period="2026-02")) == [("column_lacking", "12.00")]


def test_stripes_invoices_keep_their_signed_tax_and_days():
    quarter = invoice("1", "108.00", "01-01", "04-01", tax="18.00")
    root = firm("books", quarter)
    sign(root, "2026-01")
    export(root, quarter, invoice("2", "12.00", "02-01", tax="2.00"))
    drop_columns("invoices.csv", "Tax", "Maximum Line Item Period End (UTC)")
    result = tieout.close(root, period="2026-02")
    assert raised(result) == [("column_lacking", "12.00")] * 2
    assert balances(result, "moved") == figures(receivables=12, deferred=28, sales=-40)


@pytest.mark.parametrize("column", ["Taxes", "Lineitem name"])
def test_orders_without_a_column_that_they_had(column):
    def with_a_card(name, at):
        return order(name, "90.00", "10.00", at=at, lines=["1,Gift card,30.00,0", "1,Vase,60.00,0"])

    root = books(orders_csv=orders(with_a_card("#1", "01-05")), shop_csv=[TRANSACTIONS, paid("#1", "cash", "90.00")])
    sign(root, "2025-01")
    both = orders(with_a_card("#1", "01-05"), with_a_card("#2", "02-05"))
    books(orders_csv=both, later_csv=[TRANSACTIONS, paid("#2", "cash", "90.00", "02-05")])
    drop_columns("orders.csv", column)
    assert raised(tieout.close(root, period="2025-02")) == [("column_lacking", "90.00")]
    books(again_csv=both)
    result = tieout.close(root, period="2025-02")
    true = {"shopify clearing": 90, "Sales": -50, "Sales tax": -10, "Gift cards": -30}
    assert (raised(result), posted(result)) == ([], true)


def test_a_month_with_none_of_the_shops_files_is_an_exception_once():
    takings = [at_paypal(f"P{month}", "120.00", f"0{month}-05", invoice=f"#{month}") for month in (1, 2, 3)]
    at_the_shop = [paid("#1", "paypal", "120.00"), paid("#2", "paypal", "120.00", "02-05")]
    root = books(orders_csv=orders(order("#1", "120.00", "20.00")), paypal_csv=[PAYPAL, *takings])
    books(shop_csv=[TRANSACTIONS, at_the_shop[0]])
    sign(root, "2025-01")
    books(later_csv=orders(order("#2", "120.00", "20.00", at="02-05")), shop_csv=[TRANSACTIONS, *at_the_shop])
    assert raised(tieout.close(root, period="2025-02")) == []
    put_away("later.csv")
    put_away("shop.csv")
    assert raised(tieout.close(root, period="2025-02")) == [("download_lacking", "120.00")]
    sign(root, "2025-02")
    assert raised(tieout.close(root, period="2025-03")) == []


def test_a_month_with_none_of_stripes_invoices_is_an_exception_once():
    root = firm("books", *paid_invoice("1", "01-02"), money("2", "12.00", "02-02"), money("3", "12.00", "03-02"))
    sign(root, "2026-01")
    assert raised(tieout.close(root, period="2026-02")) == [("download_lacking", "12.00")]
    sign(root, "2026-02")
    assert raised(tieout.close(root, period="2026-03")) == []


def test_a_balance_that_names_no_charges_is_one_exception():
    rows = invoice("1", "10.00", "01-02", paid="01-02"), money("1", "10.00", "01-02", text="Subscription creation")
    root = firm("books", *rows)
    drop_columns("stripe.csv", "charge_id")
    assert raised(tieout.close(root, period="2026-01")) == [("invoice_charges_lacking", "10.00")]
    export(root, rows[1], suffix="_2")
    assert raised(tieout.close(root, period="2026-01")) == []


def test_invoices_from_before_the_start_give_the_same_catch_up_when_they_come_late():
    rows = invoice("1", "74.40", "2025-12-01", "2026-02-01", tax="12.40"), money("other", "10.00", "01-05")
    true = {"Sales": -31, "Sales tax": Decimal("-12.4"), "Stripe receivables": Decimal("74.4"), "Deferred revenue": -31}
    assert caught_up(tieout.close(firm("on_time", *rows), period="2026-01")) == true
    sign(root := firm("books", rows[1]), "2026-01")
    export(root, *rows)
    february = sign(root, "2026-02")
    assert (caught_up(february), tax_return(february)) == (true, [])
    assert posted(february) == {"Sales": -31, "Deferred revenue": 31}
    assert not (tieout.close(root, period="2026-03").output_dir / "journal_catch_up.csv").exists()


@pytest.mark.parametrize("is_kept", [True, False])
def test_withheld_tax_follows_an_order_that_comes_late(is_kept):
    withheld = at_shopify("marketplace sales tax", "#1", "-8.00")
    root = books(payments_csv=[PAYMENTS, at_shopify("charge", "#1", "108.00"), withheld])
    assert tax_return(sign(root, "2025-01")) == [",8,100.00,0.00"]
    books(orders_csv=orders(order("#1", "108.00", "8.00", "US")))
    if not is_kept:
        put_away("payments.csv")
    february = sign(root, "2025-02")
    assert (tax_return(february), posted(february)) == (["US,8,100.00,0.00", ",8,-100.00,0.00"], {})
    assert tax_return(tieout.close(root, period="2025-03")) == []


@pytest.mark.parametrize(("charge", "expected"), [("", [("refunds_name_no_charge", "-120.00")]), ("ch_1", [])])
def test_a_chargeback_that_names_no_sale_is_an_exception_where_orders_have_tax(charge, expected):
    stripe = [
        "balance_transaction_id,created_utc,currency,gross,fee,reporting_category,description,charge_id",
        f"txn_1,2025-01-05 10:00:00,eur,120.00,0,charge,Order #1,{charge}",
        f"txn_2,2025-01-20 10:00:00,eur,-120.00,0,dispute,,{charge}",
    ]
    shop = [TRANSACTIONS, paid("#1", "stripe", 120)]
    root = books(stripe_csv=stripe, orders_csv=orders(order("#1", 120, 20)), transactions_csv=shop)
    result = tieout.close(root, period="2025-01")
    assert (raised(result), posted(result).get("Sales tax", 0)) == (expected, 0 if charge else -20)
