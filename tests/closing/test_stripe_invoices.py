"""Stripe's invoices in a close: what pays them, what is owed, and what goes on from a signed month."""

import json
import random
from datetime import date, timedelta
from decimal import Decimal

import duckdb
import pytest
from business import write_lines
from closes import balances, bean_check, caught_up, decide, exceptions, outcomes, posted, sign
from subscriptions import export, figures, firm, invoice, money
from support import csv_rows

import tieout

pytestmark = pytest.mark.slow

QUARTER = [invoice("1", "108.00", "01-01", "04-01", tax="18.00", paid="01-01"), money("1", "108.00", "01-01")]
PACKAGE = "Invoice No,Client,Date,Due date,Amount,Open balance"


def moved(result):
    return balances(result, "moved")


def owed(result):
    return {row["invoice"]: row["owed"] for row in csv_rows(result.output_dir / "aged_debtors.csv")}


def raised(result):
    return {(row["kind"], row["amount"]) for row in exceptions(result) if row["kind"] != "balance_unproved"}


def bank(root, *lines):
    write_lines(root / "sources" / "bank.csv", "Date,Description,Paid in,Paid out", *lines)


def test_a_charge_pays_its_invoice_and_any_other_is_a_sale():
    root = firm(
        "books",
        *QUARTER,
        money("alone", "5.00", "01-09"),
        invoice("draft", "50.00", "01-09", status="draft"),
        invoice("undated", "60.00", "01-09", status="void"),
        invoice("trial", "0.00", "01-09", "02-09", paid="01-09", charge=""),
        invoice("open", "40.00", "01-10", due_date="01-20", charge="ch_failed"),
        invoice("later", "70.00", "01-30", paid="02-02"),
        money("later", "70.00", "02-02"),
    )
    result = tieout.close(root, period="2026-01", xlsx=True)
    assert moved(result) == figures(clearing=113, receivables=110, tax=-18, deferred=-59, sales=-146)
    assert (result.revenue.net, result.revenue.earned, raised(result)) == (113, 146, set())
    assert owed(result) == {"AB12-open": "40.00", "AB12-later": "70.00"}
    assert (result.receivables["owed"], outcomes(result)["Debtors Stripe's invoices"]) == (110, "ties")
    assert [found.kind for found in tieout.explain("in_1", root)] == ["invoice", "schedule"]
    (explained,) = tieout.explain("invoices.csv:2", root)
    assert [(row["credit"], row["value"]) for row in explained.rows] == [("sales", 90), ("tax", 18), ("sales", -59)]
    steps = json.loads((result.output_dir / "close.json").read_text(), parse_float=Decimal)["earned_bridge"]
    assert {step["step"]: Decimal(step["amount"]) for step in steps} == {
        "Tax": -18,
        "Invoiced, less what was paid": 110,
        "Deferred revenue": -59,
    }


def test_a_dispute_that_is_won_gives_back_its_tax_and_a_refund_that_fails_its_schedule():
    root = firm(
        "books",
        *QUARTER,
        money("1", "-108.00", "01-11", "dispute"),
        money("1", "108.00", "01-21", "dispute_reversal"),
        invoice("2", "1080.00", "01-01", "04-01", tax="180.00", paid="01-01"),
        money("2", "1080.00", "01-01"),
        money("2", "-540.00", "01-11", "refund"),
        money("2", "540.00", "01-11", "refund_failure"),
    )
    expected = figures(clearing=1188, tax=-198, sales=-320, chargebacks=-80, deferred=-590)
    assert moved(tieout.close(root, period="2026-01")) == expected


def test_the_later_version_of_an_invoice_stands_in_any_order_of_files():
    root = firm("books", invoice("1", "108.00", "01-01", "04-01", tax="18.00", charge="ch_failed"))
    export(root, invoice("1", "90.00", "01-01", status="draft"), suffix="_z")
    export(root, *QUARTER, suffix="_a")
    assert moved(tieout.close(root, period="2026-01")) == figures(clearing=108, tax=-18, deferred=-59, sales=-31)


def test_an_invoices_rate_is_the_simplest_that_gives_its_tax_as_an_orders_is():
    small, local = invoice("1", "9.99", "01-05", tax="1.67"), invoice("2", "214.50", "01-05", tax="14.50")
    result = tieout.close(firm("books", small, local), period="2026-01")
    assert [row["rate"] for row in csv_rows(result.output_dir / "tax.csv")] == ["20", "7.25"]


def test_days_are_the_companys():
    rows = invoice("1", "28.00", "02-01 03:00", "03-01 03:00", paid="02-01 03:00"), money("1", "28.00", "02-01 03:00")
    result = tieout.close(firm("books", *rows, timezone="America/New_York"), period="2026-01")
    assert moved(result) == figures(clearing=28, sales=-1, deferred=-27)


def test_what_is_from_before_the_start_opens_the_accounts_in_the_catch_up_journal():
    root = firm(
        "books",
        invoice("year", "438.00", "2025-07-01", "2026-07-01", tax="73.00", paid="2025-07-01"),
        invoice("old", "50.00", "2024-01-01", "2024-02-01", currency="eur", paid="2024-01-01"),
        invoice("owed", "12.00", "2025-12-20", tax="2.00", paid="01-05"),
        money("owed", "12.00", "01-05"),
        money("year", "-43.80", "01-01", "refund"),
    )
    result = tieout.close(root, period="2026-01")
    assert moved(result) == figures(
        clearing="-31.80", receivables=-12, tax="7.30", refunds="18.40", deferred=46, sales="-27.90"
    )
    lines = csv_rows(result.output_dir / "journal_catch_up.csv")
    assert {(row["account"], row["debit"], row["credit"]) for row in lines if row["account"] != "Sales"} == {
        ("Deferred revenue", "", "181.00"),
        ("Stripe receivables", "12.00", ""),
        ("Sales tax", "", "2.00"),
    }
    assert raised(result) == set()


def test_an_invoice_with_no_charge_is_paid_by_the_bank_line_that_names_it():
    root = firm(
        "books",
        invoice("1", "100.00", "01-02", paid="02-03", charge="", name="Alder Ltd"),
        invoice("2", "100.00", "01-02"),
        invoice("3", "100.00", "01-02", paid="01-20", charge="", name="Cedar Ltd"),
    )
    bank(root, "2026-01-19,INTEREST,100.00,", "2026-01-29,ALDER LIMITED,100.00,", "2026-01-30,REF AB12-2,100.00,")
    result = tieout.close(root, period="2026-01")
    assert moved(result) == figures(bank=300, other=-100, suspense=100, sales=-300)
    assert (result.revenue.net, raised(result)) == (0, {("paid_outside_stripe", "100.00")})
    decide(root, (exceptions(result, "paid_outside_stripe")[0]["key"], "post to", "Petty cash"))
    january = sign(root, "2026-01")
    assert posted(january) == {"Sales": -300, "Petty cash": 100, "Stripe receivables": 200}
    bank(root, "2026-02-10,RENT,,1.00")
    february = tieout.close(root, period="2026-02")
    assert (moved(february), raised(february)) == (figures(bank=-1, other=1), set())


def test_a_charge_that_the_export_lacks_stands_in_suspense_until_it_comes():
    root = firm("books", QUARTER[0], money("other", "1.00", "01-02"))
    january = sign(root, "2026-01")
    assert (raised(january), moved(january)["suspense"]) == ({("invoice_charges_lacking", "108.00")}, 108)
    export(root, *QUARTER, money("other", "1.00", "01-02"))
    assert moved(sign(root, "2026-02")) == figures(clearing=108, suspense=-108, deferred=28, sales=-28)
    march = tieout.close(root, period="2026-03")
    assert (moved(march), csv_rows(march.output_dir / "prior_periods.csv")) == (figures(deferred=31, sales=-31), [])


def test_charges_that_are_later_than_the_export_of_their_invoices_are_an_exception():
    renewal = money("2", "30.00", "01-20", text="Subscription update")
    root = firm("books", *QUARTER, renewal, money("alone", "5.00", "01-21"))
    assert raised(tieout.close(root, period="2026-01")) == {("stripe_invoices_lacking", "30.00")}
    export(root, *QUARTER, renewal, invoice("2", "30.00", "01-20", paid="01-20"))
    assert raised(tieout.close(root, period="2026-01")) == set()


def test_a_charge_whose_invoice_is_lost_from_the_middle_of_the_export_is_an_exception():
    root = firm(
        "books", *QUARTER, money("2", "30.00", "01-20", text="Subscription update"), invoice("3", "7.00", "01-25")
    )
    assert raised(tieout.close(root, period="2026-01")) == {("stripe_invoices_lacking", "30.00")}


def test_a_refund_that_names_no_charge_is_an_exception():
    refund = money("1", "-12.00", "01-20", "refund")
    unnamed = {name: "" if cell == "ch_1" else cell for name, cell in refund.items()}
    root = firm("books", *QUARTER, unnamed)
    assert raised(tieout.close(root, period="2026-01")) == {("refunds_name_no_charge", "-12.00")}
    export(root, *QUARTER, refund)
    assert raised(tieout.close(root, period="2026-01")) == set()


def test_credit_that_no_invoice_gave_is_an_exception():
    root = firm(
        "books",
        invoice("1", "-10.00", "01-02", customer="cus_1", paid="01-02", charge=""),
        invoice("2", "4.00", "01-03", customer="cus_1", balance="-10.00", paid="01-03", charge=""),
        invoice("3", "30.00", "01-04", customer="cus_1", balance="-6.00", voided="01-05"),
        invoice("4", "30.00", "01-06", customer="cus_1", balance="-11.00"),
    )
    result = tieout.close(root, period="2026-01")
    assert raised(result) == {("credit_unexplained", "5.00")}
    decide(root, ("credit_unexplained", "post to", "refunds"))
    result = tieout.close(root, period="2026-01")
    assert moved(result) == figures(receivables=19, sales=-54, refunds=35)
    assert exceptions(result, "credit_unexplained")[0]["status"] == "decided"


def test_signed_months_go_on_with_their_downloads_put_away():
    root = firm("books", *QUARTER, invoice("2", "90.00", "01-01", "04-01"), invoice("3", "7.00", "01-09"))
    sign(root, "2026-01")
    export(root, money("1", "-54.00", "02-01", "refund"), invoice("2", "90.00", "01-01", "04-01", voided="02-01"))
    february = sign(root, "2026-02")
    assert moved(february) == figures(clearing=-54, receivables=-90, tax=9, refunds="46.5", deferred="102.5", sales=-14)
    kept = february.close_dir / "stripe_invoices.parquet"
    assert b"in_2" in kept.read_bytes() and b"in_1" not in kept.read_bytes()
    export(root, money("other", "1.00", "03-02"))
    march = tieout.close(root, period="2026-03", journal="beancount")
    assert moved(march) == figures(clearing=1, deferred="15.5", sales="-16.5")
    assert (owed(march), csv_rows(march.output_dir / "prior_periods.csv")) == ({"AB12-3": "7.00"}, [])
    assert bean_check(march.output_dir / "journal.beancount") == ""
    assert tieout.verify(root).findings == []


def test_invoices_that_come_after_their_month_is_signed_are_posted_once():
    refund = money("1", "-10.80", "01-11", "refund")
    root = firm("books", QUARTER[1], refund)
    january = sign(root, "2026-01")
    export(root, QUARTER[0], invoice("year", "365.00", "2025-07-01", "2026-07-01", paid="2025-07-01"))
    february = sign(root, "2026-02")
    assert posted(january, february) == {
        "stripe clearing": Decimal("97.20"),
        "Sales tax": Decimal("-16.20"),
        "Refunds": 1,
        "Sales": Decimal("-113.10"),
        "Deferred revenue": Decimal("31.10"),
    }
    assert caught_up(february) == {"Sales": 181, "Deferred revenue": -181}
    march = tieout.close(root, period="2026-03")
    assert (posted(march), csv_rows(march.output_dir / "prior_periods.csv")) == (
        {"Sales": Decimal("-58.90"), "Deferred revenue": Decimal("58.90")},
        [],
    )


def test_a_write_off_with_no_date_falls_once_at_the_end_of_the_first_unsigned_period():
    root = firm("books", invoice("1", "90.00", "01-01", "04-01", status="uncollectible"))
    assert moved(sign(root, "2026-01")) == figures(sales=-30, bad_debts=30)
    assert moved(tieout.close(root, period="2026-02")) == {}


def test_the_packages_invoices_stand_beside_them_and_one_that_both_have_counts_once():
    root = firm("books", *QUARTER, invoice("2", "59.00", "01-01", "03-01", paid="01-01"), money("2", "59.00", "01-01"))
    listed = "INV-1,Birch Ltd,2026-01-13,2026-01-20,108.00,108.00", "AB12-2,Customer 2,2026-01-01,2026-01-20,59.00,0"
    write_lines(root / "sources" / "package.csv", PACKAGE, *listed)
    result = tieout.close(root, period="2026-01")
    assert moved(result) == figures(clearing=167, receivables=108, tax=-18, deferred=-87, sales=-170)
    assert (raised(result), owed(result)) == (set(), {"INV-1": "108.00"})
    assert posted(result)["Takings to apply to invoices"] == -59


def test_a_foreign_invoice_needs_a_rate_and_its_deferred_revenue_keeps_that_one():
    root = firm("books", invoice("1", "90.00", "01-01", "04-01", currency="eur"))
    with pytest.raises(tieout.InputError, match=r"invoices\.csv:2.*no rate for an invoice in EUR on 2026-01-01"):
        tieout.close(root, period="2026-01")
    rates = root / "sources" / "rates.csv"
    write_lines(rates, "date,currency,usd_rate", "2026-01-01,EUR,1.20", "2026-01-31,EUR,1.10")
    assert moved(sign(root, "2026-01")) == figures(
        receivables=99, exchange_differences=9, sales="-37.2", deferred="-70.8"
    )
    write_lines(rates, "date,currency,usd_rate", "2026-02-28,EUR,1.30")
    assert moved(tieout.close(root, period="2026-02")) == figures(
        receivables=18, exchange_differences=-18, sales="-33.6", deferred="33.6"
    )


def test_a_share_of_a_foreign_invoice_has_the_decimals_of_its_currency():
    root = firm(
        "books",
        invoice("yen", "11000", "01-05", tax="1000", currency="jpy", paid="01-05"),
        money("yen", "77.00", "01-05"),
        money("yen", "-25.00", "01-05", "refund"),
        invoice("dinar", "10.017", "01-05", tax="0.477", currency="kwd", status="void", voided="01-09"),
    )
    write_lines(root / "sources" / "rates.csv", "currency,usd_rate", "JPY,0.007", "KWD,3.25")
    result = tieout.close(root, period="2026-01")
    pairs = duckdb.read_parquet(str(result.output_dir / "postings.parquet"))
    taken_back = pairs.filter("kind = 'stripe_credits'").select("currency, credit, amount").fetchall()
    assert set(taken_back) == {
        ("JPY", "refunds", -3246),  # 25.00 USD are 3,571 JPY, of which an eleventh is tax.
        ("JPY", "tax", -325),
        ("KWD", "refunds", Decimal("-9.540")),
        ("KWD", "tax", Decimal("-0.477")),
    }


def trial_balance(root, day, owed, deferred):
    lines = f"610,Stripe receivables,Current Asset,{owed},", f"830,Deferred revenue,Current Liability,,{deferred}"
    header = "Account Code,Account,Account Type,Debit - Year to date,Credit - Year to date"
    rest = f"200,Sales,Revenue,{deferred - owed},"
    write_lines(root / "sources" / f"{day}.csv", "Trial Balance", "Example Ltd", f"As at {day}", header, *lines, rest)


def test_the_ledger_is_held_to_these_accounts_and_may_open_with_more_deferred_than_the_schedule():
    year = invoice("year", "365.00", "2025-07-01", "2026-07-01", paid="2025-07-01")
    root = firm("books", year, invoice("open", "40.00", "01-10"))
    trial_balance(root, "31 December 2025", 0, 200)
    trial_balance(root, "31 January 2026", 40, 169)
    january = sign(root, "2026-01")
    assert outcomes(january)["Ledger trial balance"] == "ties"
    assert [note for note in january.notes if note.startswith("Deferred revenue is 19.00 USD more than")]
    assert moved(tieout.close(root, period="2026-02")) == figures(deferred=28, sales=-28)


@pytest.mark.parametrize(("in_ledger", "at_first"), [(200, 0), (300, 1)])
def test_deferred_revenue_that_the_ledger_opened_counts_once_when_its_invoices_come_late(in_ledger, at_first):
    years = [invoice(name, "365.00", "2025-07-01", "2026-07-01", paid="2025-07-01") for name in "ab"[: at_first + 1]]
    root = firm("books", *years[:at_first], money("other", "10.00", "01-05"))
    trial_balance(root, "31 December 2025", 0, in_ledger)
    sign(root, "2026-01")
    export(root, *years, money("other", "10.00", "01-05"))
    february = sign(root, "2026-02")
    (deferred,) = [row for row in csv_rows(february.output_dir / "balances.csv") if row["role"] == "deferred"]
    assert Decimal(deferred["closing"]) == (31 + 28) * len(years) - max(in_ledger, 181 * len(years))
    assert (
        posted(february)["Deferred revenue"] + caught_up(february).get("Deferred revenue", 0)
        == moved(february)["deferred"]
    )
    assert csv_rows(february.output_dir / "tax.csv") == []
    assert moved(tieout.close(root, period="2026-03")) == figures(deferred=31 * len(years), sales=-31 * len(years))


def made_up_life(chance, name):
    """One invoice's versions and its money, each with the day from which an export has it."""
    issued = date(2025, 12, 10) + timedelta(chance.randrange(100))
    days = iter(sorted(issued + timedelta(chance.randrange(45)) for _ in range(4)))
    total, currency = Decimal(chance.randrange(600, 60000, 6)) / 100, chance.choice(["usd", "usd", "eur"])
    ends = issued + timedelta(chance.choice([0, 30, 90, 365]))
    cells, rows = {"tax": total / 6, "currency": currency}, []

    def version(day, **more):
        cells.update(more)
        rows.append((day, invoice(name, total, str(issued), str(ends), **cells)))

    def settle(day, share, category):
        gross = round(total * Decimal(share) * (Decimal("1.17") if currency == "eur" else 1), 2)
        rows.append((day, money(name, gross, str(day), category)))

    version(issued)
    if chance.random() < 0.3:
        version(day := next(days), uncollectible=str(day))
    if chance.random() < 0.2:
        version(day := next(days), voided=str(day))
    elif chance.random() < 0.8:
        version(day := next(days), paid=str(day))
        settle(day, 1, "charge")
        won, failed = [(-1, "dispute"), (1, "dispute_reversal")], [(-1, "refund"), (1, "refund_failure")]
        for share, category in chance.choice([[], [("-0.3", "refund")], won[:1], won, failed]):
            settle(next(days), share, category)
    return rows


def test_months_that_are_signed_one_by_one_come_to_the_books_of_all_the_files_at_once():
    chance = random.Random(3)
    rows = [row for name in range(150) for row in made_up_life(chance, str(name))]
    rates = [f"{date(2025, 12, 1) + timedelta(day)},EUR,1.{10 + day % 13}" for day in range(130)]

    def exported(root, first, last):
        latest = {next(iter(row.values())): row for day, row in rows if first <= str(day) <= last}
        write_lines(firm(root, *latest.values()) / "sources" / "rates.csv", "date,currency,usd_rate", *rates)
        return root

    def closing(result):
        return {row["account"]: row["closing"] for row in csv_rows(result.output_dir / "balances.csv")}

    for first, month in ("2025", "2026-01"), ("2026-02", "2026-02"), ("2026-03", "2026-03"):
        signed = sign(exported("monthly", first, f"{month}-31"), month)
        assert outcomes(signed)["Debtors Stripe's invoices"] == "ties"
    at_once = tieout.close(exported("whole", "2025", "2026-03-31"), from_date="2026-01-01", to_date="2026-03-31")
    assert csv_rows(signed.output_dir / "prior_periods.csv") == []
    assert closing(signed) == closing(at_once)
