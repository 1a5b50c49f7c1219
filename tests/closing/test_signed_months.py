"""A signed close is the next one's opening in every account, and each later change to its days is posted once."""

import shutil
from contextlib import chdir
from decimal import Decimal
from pathlib import Path

import duckdb
import pytest
from business import STRIPE_HEADER
from closes import balances, bean_check, books, charge, decide, exceptions, payout, posted, sign, statement
from python_calamine import CalamineWorkbook
from support import csv_rows, read_json

import tieout

pytestmark = pytest.mark.slow

HEADER = "Invoice No,Client,Date,Due date,Amount,Tax,Open balance,Currency"
ALDER, BIRCH = "Alder Ltd", "Birch Ltd"
STRIPE = [charge(1, "01-02", "100.00", "3.00", "po_1"), payout("po_1", "01-30", "97.00")]
JANUARY_LINES = [
    ("01-05", "300.00", ALDER, "INV-0"),
    ("01-10", "500.00", ALDER, "INV-1"),
    ("01-12", "70.00", "J Smith", ""),
    ("01-14", "-30.00", "Landlord", "Rent"),
]
FEBRUARY_LINES = [("02-02", "97.00", "Stripe", "po_1"), ("02-10", "700.00", ALDER, "INV-1")]
AS_SIGNED = {
    "bank": 1840, "in_transit": 97, "receivables": 940, "unapplied": -70, "sales": -1300, "tax": -240, "fees": 3,
    "other": 30, "opening": -1300,
}  # fmt: skip
IN_FEBRUARY = AS_SIGNED | {"bank": 2637, "in_transit": 0, "receivables": 240}


def invoice(number, customer, issued, total, still_open):
    return f"INV-{number},{customer},{issued},{issued},{total}.00,{total // 6}.00,{still_open}.00,EUR"


FROM_LAST_YEAR = [invoice(9, BIRCH, "2024-11-01", 600, 0), invoice(0, ALDER, "2024-12-01", 300, 0)]
INVOICES = [*FROM_LAST_YEAR, invoice(1, ALDER, "2025-01-03", 1200, 700), invoice(2, BIRCH, "2025-01-20", 240, 240)]


def downloads(invoices=INVOICES, stripe=STRIPE):
    stated = [f"stripe,{day},EUR,0.00" for day in ("2024-12-31", "2025-01-31", "2025-02-28", "2025-03-31")]
    return books(
        stripe,
        '[close]\ntakings = "not invoiced"\n',
        invoices_csv=[HEADER, *invoices],
        balances_csv=["account,date,currency,balance", *stated],
    )


@pytest.fixture(scope="module")
def january_signed_once(tmp_path_factory):
    with chdir(tmp_path_factory.mktemp("signed")):
        statement("01-01", "01-31", *JANUARY_LINES, opening="1000.00")
        january = sign(downloads(), "2025-01")
        assert balances(january) == AS_SIGNED
        assert "600.00 EUR, on 1 invoice" in january.proofs[-1].detail
        statement("02-01", "03-31", *FEBRUARY_LINES, opening="1840.00", name="february.xml")
        return Path("books").absolute()


@pytest.fixture
def root(january_signed_once):
    return Path(shutil.copytree(january_signed_once, "books"))


def close_february(**moved):
    """Its books open as January's closed, and end as expected but for what has `moved`."""
    result = tieout.close("books", period="2025-02", journal="beancount")
    expected = {role: IN_FEBRUARY.get(role, 0) + moved.get(role, 0) for role in IN_FEBRUARY | moved}
    assert balances(result, "opening") == AS_SIGNED
    assert balances(result) == {role: amount for role, amount in expected.items() if amount}
    assert bean_check(result.output_dir / "journal.beancount") == ""
    return result


def changes(result):
    rows = csv_rows(result.output_dir / "prior_periods.csv")
    return sorted((row["kind"], row["change_eur"], row["posted_to"]) for row in rows)


def still_open(result):
    return [(row["kind"], row["amount"]) for row in exceptions(result) if row["status"] == "open"]


@pytest.mark.parametrize("put_away", [[], ["bank.xml"], ["bank.xml", "stripe.csv", "invoices.csv"]])
def test_old_downloads_may_be_put_away(root, put_away):
    for name in put_away:
        (root / "sources" / name).unlink()
    if "invoices.csv" in put_away:
        downloads([invoice(3, BIRCH, "2025-03-02", 6, 6)], [charge(5, "04-01", "1.00")])
    february = close_february()
    assert (changes(february), still_open(february), posted(february)) == ([], [], {})
    assert [row["invoice"] for row in csv_rows(february.output_dir / "aged_debtors.csv")] == ["INV-2"]


def test_an_invoice_that_is_dated_back_is_posted_once(root):
    downloads([*INVOICES, invoice(4, BIRCH, "2025-01-28", 480, 480)])
    assert changes(close_february(receivables=480, sales=-400, tax=-80)) == [("invoices", "480.00", "receivables")]
    february = sign(root, "2025-02")
    march = tieout.close(root, period="2025-03")
    assert (changes(march), balances(march), balances(march, "opening")) == ([], *[balances(february)] * 2)


def test_a_late_debt_from_before_the_start_changes_the_opening_balances(root):
    downloads([*INVOICES, invoice(8, BIRCH, "2024-10-01", 60, 60)])
    assert changes(close_february(receivables=60, opening=-60)) == [("opening_debts", "60.00", "receivables")]


def test_cash_that_was_signed_unapplied_is_allocated_after_its_statement_is_put_away(root):
    (key,) = [row["key"] for row in csv_rows(root / "decisions.csv") if row["key"].startswith("receipt")]
    (root / "sources" / "bank.xml").unlink()
    decide(root, (key, "allocate", "INV-2"))
    february = close_february(receivables=-70, unapplied=70)
    assert (february.revenue.prior_periods, still_open(february)) == (70, [])

    sign(root, "2025-02")
    statement("01-01", "01-31", *JANUARY_LINES, opening="1000.00")
    (root / "decisions.csv").unlink()
    march = tieout.close(root, period="2025-03")
    assert (march.revenue.prior_periods, balances(march, "moved")) == (-70, {"receivables": 70, "unapplied": -70})


def test_a_debt_that_the_package_later_calls_paid_is_still_owed_and_is_accepted_once(root):
    downloads([*INVOICES[:-1], invoice(2, BIRCH, "2025-01-20", 240, 0)])
    assert still_open(close_february()) == [("debtors_differ", "240.00")]
    sign(root, "2025-02")
    assert still_open(tieout.close(root, period="2025-03")) == []


def test_an_open_invoice_that_an_export_loses_stays_until_it_is_taken_back(root):
    downloads([*INVOICES[:-1], invoice(3, BIRCH, "2025-03-02", 6, 6)])
    (vanished,) = [row for row in exceptions(close_february()) if row["status"] == "open"]
    assert (vanished["kind"], vanished["amount"]) == ("signed_row_vanished", "240.00")
    decide(root, (vanished["key"], "take back"))
    assert still_open(close_february(receivables=-240, sales=200, tax=40)) == []


def test_a_late_row_that_a_signed_balance_contradicts_is_an_exception_once(root):
    downloads(stripe=[*STRIPE, charge(2, "01-20", "7000.00", payout="po_1")])
    february = close_february(sales=-7000, suspense=7000)
    assert ("signed_balance_differs", "-7000.00") in still_open(february)
    assert posted(february) == {"Sales": -7000, "Suspense": 7000}
    sign(root, "2025-02")
    assert still_open(tieout.close(root, period="2025-03")) == []


def test_a_late_bank_line_is_listed_and_raises_its_own_exception(root):
    statement("01-01", "01-31", *JANUARY_LINES, ("01-31", "9.00", "K Jones", ""), opening="1000.00")
    statement("02-01", "03-31", *FEBRUARY_LINES, opening="1849.00", name="february.xml")
    february = close_february(bank=9, unapplied=-9)
    assert changes(february) == [("bank_lines", "9.00", "unapplied")]
    assert still_open(february) == [("receipt_unallocated", "9.00")]


def test_a_write_off_that_is_then_applied_in_the_package_is_not_reversed(root):
    decide(root, ("INV-2", "write off"))
    assert posted(tieout.close(root, period="2025-03")) == {}  # February comes first.
    assert posted(sign(root, "2025-02")) == {"Bad debts": 240, "Takings to apply to invoices": -240}
    downloads([*INVOICES[:-1], invoice(2, BIRCH, "2025-01-20", 240, 0)])
    march = tieout.close(root, period="2025-03")
    assert (balances(march, "moved"), still_open(march)) == ({}, [])


def test_a_signed_close_keeps_only_what_is_its_own_and_stands_alone(root):
    kept = shutil.move(sign(root, "2025-02").close_dir, "elsewhere")
    assert [path.name for path in Path(kept, "sources").iterdir()] == ["february.xml"]
    ids = {row_id for (row_id,) in duckdb.sql(f"select id from '{kept}/movements.parquet'").fetchall()}
    assert len(ids) == 5  # Two bank lines, a receipt, and the payout that arrived with its payment.
    assert tieout.verify(kept).findings == []
    assert [row["id"] for row in tieout.explain("po_1", kept)[0].rows] == ["txn_1", "txn_1"]

    shutil.rmtree(root / "out")
    (finding,) = tieout.verify(root).findings
    assert "2025-02: it was signed by A. Weber" in finding
    with pytest.raises(tieout.InputError, match="a signed close is lost"):
        tieout.close(root, period="2025-02", sign="A. Weber")
    tieout.withdraw("2025-02", root)
    assert tieout.verify(root).findings == []


def test_a_withdrawn_month_is_signed_again_under_new_numbers(root):
    (root / "sources" / "february.xml").unlink()
    tieout.withdraw("2025-01", root)
    assert [path.name for path in (root / "out" / "2025-01").glob("[!.]*")] == []
    again = sign(root, "2025-01")
    assert {row["journal"] for row in csv_rows(again.output_dir / "journal.csv")} == {"250131-stripe-2"}
    assert any("reverse that before you post this one" in note for note in again.notes)


def test_the_page_rolls_the_debtors_forward_and_asks_for_an_export_that_is_gone(root):
    (root / "sources" / "invoices.csv").unlink()
    february = tieout.close(root, period="2025-02", xlsx=True)
    sheet = CalamineWorkbook.from_path(february.output_dir / "close.xlsx").get_sheet_by_name("Debtors rolled forward")
    assert sheet.to_python()[1:] == [["Owed at the start", 940], ["Receipts", -700], ["Owed at the end", 240]]
    assert still_open(february) == [("debtors_unproved", "")]


def test_an_invoice_that_shrinks_after_its_receipt_is_put_away_leaves_a_credit(root):
    (root / "sources" / "bank.xml").unlink()
    statement("02-01", "03-31", FEBRUARY_LINES[0], opening="1840.00", name="february.xml")
    downloads([*FROM_LAST_YEAR, invoice(1, ALDER, "2025-01-03", 300, 0), INVOICES[-1]])
    debts = csv_rows(close_february(bank=-700, receivables=-200, sales=750, tax=150).output_dir / "aged_debtors.csv")
    assert [row["owed"] for row in debts] == ["-200.00", "240.00"]


def test_a_quiet_processor_goes_on_from_its_signed_balance_though_an_older_one_is_stated():
    stated = ["account,date,currency,balance", "stripe,2024-12-31,EUR,0.00"]
    root = books([charge(1, "01-02", "500.00")], balances_csv=[*stated, "stripe,2025-01-31,EUR,500.00"])
    statement("01-01", "02-28")
    sign(root, "2025-01")
    (root / "sources" / "stripe.csv").unlink()
    books(balances_csv=[*stated, "stripe,2025-02-28,EUR,500.00"])
    february = tieout.close(root, period="2025-02")
    assert (balances(february), changes(february)) == ({"clearing": 500, "sales": -500}, [])
    assert [kind for kind, _ in still_open(february) if "balance" in kind] == []


def test_a_signed_pair_keeps_its_difference_when_its_line_is_put_away():
    rows = [charge(1, "01-02", "100.00", payout="po_1"), payout("po_1", "01-12", "100.00")]
    root = books(rows)
    statement("01-01", "01-31", ("01-13", "96.00", "STRIPE"))
    (missing,) = [
        row
        for row in read_json(tieout.close(root, period="2025-01").output_dir / "exceptions.json")
        if row["kind"] == "payout_missing"
    ]
    decide(root, [missing["candidates"][0][column] for column in ("key", "decision", "to")])
    january = sign(root, "2025-01")
    statement("02-01", "02-28", opening="96.00")
    february = tieout.close(root, period="2025-02")
    assert (changes(february), balances(february, "moved")) == ([], {})
    assert balances(january, "moved") == {"bank": 96, "fees": 4, "sales": -100}


def test_a_corrected_rate_leaves_nothing_of_a_signed_payout_in_transit():
    rows = [row.at_stripe().replace("eur", "usd") for row in STRIPE]
    root = books(stripe_csv=[STRIPE_HEADER, *rows], rates_csv=["Date,USD,", "2025-01-31,2.0,", "2025-01-01,1.0,"])
    statement("01-01", "02-28", ("01-31", "97.00", "STRIPE"), currency="USD")
    assert "in_transit" not in balances(sign(root, "2025-01"), "moved")
    books(rates_csv=["Date,USD,", "2025-01-31,1.25,", "2025-01-01,1.0,"])
    moved = balances(tieout.close(root, period="2025-02"), "moved")
    assert moved == {"bank": Decimal("29.10"), "exchange_differences": Decimal("-29.10")}


def test_of_two_equal_receipts_on_no_invoice_the_one_that_a_later_statement_lacks_stays_open():
    twins = [("01-31", "70.00", "J Smith", "")] * 2
    statement("01-01", "01-31", *twins)
    sign(root := books(invoices_csv=[HEADER, invoice(2, BIRCH, "2025-01-20", 240, 240)]), "2025-01")
    statement("01-31", "02-28", twins[0], opening="70.00")
    february = tieout.close(root, period="2025-02")
    assert (balances(february)["unapplied"], february.receivables["unallocated"]) == (-140, 140)
