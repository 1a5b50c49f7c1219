"""A doubt about a file keeps the key that the first release gave it, however it is worded. All rows are made up."""

import ast
import json
from dataclasses import replace
from pathlib import Path

import pytest
import xlsxwriter
from business import PAYPAL_HEADER, SETTINGS, write_lines
from closes import day, exceptions
from statements import write_camt, write_ofx

import tieout
from tieout.closing import doubt_keys
from tieout.closing.doubt_keys import identity_of
from tieout.doubts import Doubt, doubt

pytestmark = pytest.mark.slow

RELEASED_KEYS = json.loads(Path(__file__).with_name("doubt_keys.json").read_text())
"""By workspace: the keys of its doubts, as the first release listed them."""
NOW_NOTES = {"doubtful_source-808291ed6c", "doubtful_source-2bb0fd59f4"}  # No region, and no aliases.

SHOP_ORDERS = "Name,Email,Financial Status,Paid at,Currency,Total,Taxes,Refunded Amount,Payment Method"
SHOP_MONEY = "Name,Kind,Created At,Status,Amount,Currency"
BALANCE = "balance_transaction_id,created_utc,currency,gross,reporting_category"
CHARGES = "id,Created date (UTC),Amount,Currency,Status"
INVOICES = "Invoice Number,Customer,Invoice Date,Due Date,Total,Open Balance,Type,Status"


def download(name, *lines):
    write_lines(Path("books/sources", name), *lines)


def table(name, *lines):
    write_lines(Path("books/in", name), *lines)


def bank_statements():
    lines = [(day(f"01-{number:02}"), f"{number}.50", f"Payer {number}") for number in range(2, 9)]
    for name, write, account, its_lines in (
        ("a.xml", write_camt, "DE02120300000000202051", lines),
        ("b.ofx", write_ofx, "DE02120300000000202051", lines[:2] + lines[4:]),
        ("c.ofx", write_ofx, "99887766", lines),
    ):
        write(Path("books/sources", name), account, "EUR", "0.00", its_lines, day("01-01"), day("01-31"))
    download("d.csv", "Date,Memo,Amount", "2025-01-08,Payer,8.50", "2025-02-05,Rent,-1.00")
    unsigned = Path("books/sources/e.ofx")
    write_ofx(unsigned, "55554444", "EUR", "0.00", [(day("03-03"), "77.00")], day("03-01"), day("03-31"))
    unsigned.write_text(unsigned.read_text().replace("OTHER", "FEE"))
    download("balances.csv", "account,date,currency,balance", "Savings,2025-01-31,EUR,5.00")


def tables_of_a_bank():
    write_lines("books/tieout.toml", SETTINGS + '[sources."b.csv"]\naccount = "bank"')
    lines = [f"2025-01-{number:02},Line {number},-{number}.00" for number in range(2, 7)]
    download("a.csv", "Date,Memo,Amount", *lines)
    download("b.csv", "Date,Memo,Amount", *lines[:2], *lines[3:])
    with xlsxwriter.Workbook("books/sources/c.xlsx") as book:
        for name in "February", "Old":
            sheet = book.add_worksheet(name)
            for row, cells in enumerate([("account", "date", "currency", "balance"), ("bank", "2025-01-31", "EUR", 5)]):
                sheet.write_row(row, 0, cells)
            sheet.set_row(1, options={"hidden": True})
            sheet.set_column(3, 3, options={"hidden": True})
        sheet.hide()


def invoices():
    download("paid.csv", INVOICES, "1,Alder,2025-01-02,2025-02-01,10.00,0,Invoice,Paid")
    download(
        "later.csv",
        INVOICES,
        "1,Alder,2025-01-02,2025-02-01,10.00,10.00,Invoice,Open",
        "2,Birch,2025-01-09,2025-02-08,20.00,20.00,Invoice,Chased",
        "3,Birch,2025-01-09,2025-02-08,30.00,30.00,Pro forma,Open",
    )
    download("drafts.csv", "InvoiceNo,Customer,ItemAmount", "4,Cedar,5.00")
    download("bank.csv", "Date,Memo,Amount", "2025-01-05,Rent,-1.00")
    download("ecb.csv", "Date,USD,GBP", "2025-01-02,1.03,0.83")
    download("rates.csv", "date,currency,rate", "2025-01-02,JPY,0.0062")


def stripe_payments():
    download("a.csv", CHARGES, "ch_1,2025-01-02 10:00,10.00,eur,Partially refunded")
    download(
        "b.csv",
        f"{CHARGES},Converted Amount,Converted Currency,Disputed Amount,Dispute Status",
        "ch_2,2025-01-20 10:00,110.00,usd,Paid,100.00,eur,50.00,warning_closed",
    )
    download("paypal.csv", PAYPAL_HEADER.removesuffix(",Balance Impact"),
             "14/01/2025,10:00:00,GMT,Ann,Website Payment,Pending,EUR,9.00,0,9.00,a@example.com,S1,,9.00")  # fmt: skip


def stripe_balance():
    download("a.csv", BALANCE, "t1,2025-01-02 10:00,eur,10.00,charge", "t2,2025-01-09 10:00,eur,5.00,charge")
    download("payments.csv", CHARGES, "ch_1,2025-01-03 10:00,99.00,eur,Paid", "ch_2,2025-02-03 10:00,7.00,eur,Refunded")


def two_accounts():
    for name in "a", "b":
        rows = [f"{name}{number},2025-01-{number:02} 10:00,eur,{number}.00,charge" for number in range(1, 9)]
        download(f"{name}.csv", BALANCE, *rows, f"{name}9,2025-01-09 10:00,eur,-36.00,payout")
    for name, hour in ("c", 10), ("d", 11):
        sales = [f"#{order},sale,2025-02-02 {hour}:00:00 +0100,success,{hour}.00,EUR" for order in range(3)]
        download(f"{name}.csv", SHOP_MONEY, *sales)


def shop_refunds():
    rows = "#1,sale,2025-01-02 10:00:00 +0100,success,9.00,EUR", "#1,refund,2025-01-03 10:00:00 +0100,success,4.00,EUR"
    download("money.csv", f"{SHOP_MONEY},Gateway", *(f"{row},stripe" for row in rows))
    download("stripe.csv", BALANCE, "t1,2025-01-02 09:00,eur,9.00,charge", "t2,2025-01-09 10:00,eur,-5.00,refund")


def shop_orders():
    download(
        "orders.csv",
        SHOP_ORDERS,
        "#1,ann@example.com,partially_refunded,2025-01-02 10:00:00 +0100,EUR,119.00,19.00,0,Cash",
        "#2,bob@example.com,partially_paid,2025-01-03 10:00:00 +0100,EUR,50.00,0,0,Cash",
        "#3,cat@example.com,paid,2025-01-04 10:00:00 +0100,EUR,20.00,0,0,Cash + Bank Deposit",
        "#4,dan@example.com,refunded,2025-01-01 10:00:00 +0100,EUR,30.00,0,30.00,Stripe",
    )
    download("stripe.csv", BALANCE, "t1,2025-01-03 10:00,eur,10.00,charge", "t2,2025-01-09 10:00,eur,5.00,charge")


def shop_transactions():
    download(
        "orders.csv",
        SHOP_ORDERS,
        "#1,ann@example.com,partially_refunded,2025-01-02 10:00:00 +0100,EUR,119.00,19.00,59.50,Stripe",
        "#2,bob@example.com,paid,2025-01-03 10:00:00 +0100,EUR,50.00,0,0,Stripe",
    )
    download(
        "money.csv",
        SHOP_MONEY,
        "#1,sale,2025-01-02 10:00:00 +0100,success,119.00,EUR",
        "#9,sale,2025-01-03 10:00:00 +0100,success,8.00,EUR",
        "#9,gift,2025-01-04 10:00:00 +0100,success,1.00,EUR",
    )
    download("stripe.csv", BALANCE, "t1,2025-01-02 10:00,eur,119.00,charge", "t2,2025-01-09 10:00,eur,-5.00,refund")


def own_tables():
    settings = '[payments]\nminor_units = true\n[chargebacks]\nabsent = true\n[fx_rates]\ncolumns = { date = "" }\n'
    write_lines("books/tieout.toml", SETTINGS + settings)
    table("customers.csv", "customer_id,name", "C1,Alder")
    table("orders.csv", "order_id,customer_id,order_status", "O1,C1,paid")
    table("payments.csv", "payment_id,order_id,amount,payment_amount,currency,status", "P1,O1,900,800,ISK,captured")
    table("payments_old.csv", "payment_id")
    table("refunds.csv", "refund_id,order_id,refund_amount,currency")
    table("disputes.csv", "chargeback_id")
    table("my_disputes.xls", "")
    table("fx_rates.csv", "currency,eur_rate", "ISK,150")
    with xlsxwriter.Workbook("books/in/other.xlsx") as book:
        book.add_worksheet("Notes")
        book.add_worksheet("Refunds 2024").hide()


def imported_tables():
    write_lines("charges.csv", f"{CHARGES},Converted Amount,Converted Currency",
                "ch_1,2025-01-02 10:00,10.00,eur,Paid,11.00,usd")  # fmt: skip
    Path("books/tieout.toml").unlink()
    tieout.import_exports(["charges.csv"], "books/in")
    write_lines("books/tieout.toml", SETTINGS)
    table("fx_rates.csv", "currency,eur_rate", "USD,0.9")
    with Path("books/in/customers.csv").open("a") as customers:
        customers.write("\n")


def tables_of_an_import_that_kept_only_words():
    imported_tables()
    path = Path("books/in/import_manifest.json")
    manifest = json.loads(path.read_bytes())
    details = manifest["details"]
    details.pop("doubts", None)
    details["warnings"] = ["charges.csv has no Dispute Status column, so no chargeback in it is deducted."]
    path.write_text(json.dumps(manifest))


WORKSPACES = [
    bank_statements, tables_of_a_bank, invoices, stripe_payments, stripe_balance, shop_orders, shop_transactions,
    shop_refunds, two_accounts, own_tables, imported_tables, tables_of_an_import_that_kept_only_words,
]  # fmt: skip


def doubts_of(workspace):
    """What the close says of each doubt, by its key."""
    write_lines("books/tieout.toml", SETTINGS)
    Path("books/sources").mkdir(exist_ok=True)
    workspace()
    return {row["key"]: row["what"] for row in exceptions(tieout.close("books"), "doubtful_source")}


@pytest.mark.parametrize("workspace", WORKSPACES)
def test_reworded_doubts_have_the_released_keys(workspace, monkeypatch):
    def reworded(self, code, text, facts, **more):
        made(self, code, f"Reworded: {text.upper()}", facts, **more)

    made = Doubt.__init__
    monkeypatch.setattr(Doubt, "__init__", reworded)
    found = doubts_of(workspace)
    assert sorted(found) == [key for key in RELEASED_KEYS[workspace.__name__] if key not in NOW_NOTES]
    assert all(text.startswith("Reworded: ") for text in found.values())


def test_a_new_doubt_has_a_key_of_its_code_and_facts_but_of_no_files_name():
    first = doubt("new", "a.csv is 5.00 short.", file="a.csv", amount="5.00")
    renamed = doubt("new", "There is too little in b.csv.", amount="5.00", file="b.csv")
    others = [replace(first, code="other"), replace(first, facts=first.facts | {"amount": "6.00"})]
    assert identity_of(first, ["a.csv"]) == identity_of(renamed, ["b.csv"])
    assert len({identity_of(other, ["a.csv"]) for other in [first, *others]}) == 3


def test_no_released_code_is_renamed():
    modules = set(Path(tieout.__file__).parent.rglob("*.py")) - {Path(doubt_keys.__file__)}
    trees = [ast.parse(path.read_bytes()) for path in modules if b"doubt(" in path.read_bytes()]
    texts = {node.value for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant)}
    assert doubt_keys.SENTENCES.keys() - texts == {"no_canonical_customer_id", "no_region"}  # Made of a column's name.
