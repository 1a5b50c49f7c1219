"""Old exports are not read again. A close gives what it would if they were, and reads them where that takes it."""

import shutil
from contextlib import chdir
from datetime import timedelta
from decimal import Decimal
from pathlib import Path
from random import Random

import pytest
from business import write_lines
from closes import books, decide, exceptions, sign, statement
from python_calamine import CalamineWorkbook
from shops import PAYMENTS, PAYPAL, at_shopify, order, orders
from simulator import run as simulator
from simulator.downloads import download_month
from simulator.firms import firm_of
from simulator.mishaps import Scene
from support import csv_rows, read_json

import tieout
from tieout.closing import run
from tieout.closing.prior import resting

pytestmark = pytest.mark.slow

HEADER = (
    "balance_transaction_id,created_utc,currency,gross,fee,net,reporting_category,source_id,charge_id,customer_id,"
    "customer_email,customer_name,card_country,automatic_payout_id"
)
RATES = "date,currency,eur_rate"
JULY = "2025-07"
OLD = ["01.csv", "02.csv", "03.csv", "04.csv"]


def row(id_, on, gross, category="charge", sale="", buyer=",,,", payout="", currency="eur"):
    source = payout if category == "payout" else sale or f"ch_{id_}"
    charge, paid_in = ("", "") if category == "payout" else (source, payout)
    return f"txn_{id_},2025-{on} 10:00:00,{currency},{gross},0,{gross},{category},{source},{charge},{buyer},{paid_in}"


def month(number):
    """A new customer's charge, and its payout."""
    buyer, payout = f"cus_{number},{number}@example.com,Name {number},DE", f"po_{number}"
    return [
        row(number, f"0{number}-05", f"{number}00.00", buyer=buyer, payout=payout),
        row(payout, f"0{number}-07", f"-{number}00.00", "payout", payout=payout),
    ]


MONTHS = {number: month(number) for number in range(1, 8)}
MONTHS[1] += [
    row("early", "01-02", "30.00", buyer="cus_0,,Early,FR"),
    row("dollars", "01-09", "10.00", buyer="cus_1,,,", currency="usd"),
]
MONTHS[4] += [row("back", "04-20", "-50.00", "refund", "ch_2")]
RATE_ROWS = [f"2025-0{number}-01,USD,0.9" for number in range(1, 8)]


def export(number, *more, name=None):
    write_lines(f"books/sources/{name or f'0{number}.csv'}", HEADER, *MONTHS[number], *more)


@pytest.fixture(scope="module")
def six_months_signed_once(tmp_path_factory):
    """Stripe's only stated balance is that of its opening, so July's rests on all the rows since."""
    with chdir(tmp_path_factory.mktemp("signed")):
        root = books(settings='[close]\nopened = { stripe = "2025-01-01" }\n', rates_csv=[RATES, *RATE_ROWS])
        statement("01-01", "07-31", *((f"0{n}-08", f"{n}00.00", "Stripe", f"po_{n}") for n in MONTHS))
        for number in range(1, 7):
            export(number)
            sign(root, f"2025-0{number}")
        export(7)
        return root.absolute()


@pytest.fixture
def root(six_months_signed_once):
    return Path(shutil.copytree(six_months_signed_once, "books"))


def unread(folder):
    return sorted(read_json(folder / "close_manifest.json")["details"]["passed_over"])


def figures(folder):
    """A draft also lists the customers of other periods that it has read, with nothing."""
    found = {path.name: csv_rows(path) for path in folder.glob("*.csv")}
    found["customers.csv"] = [line for line in found["customers.csv"] if line["segment"] != "dormant"]
    workbook = CalamineWorkbook.from_path(folder / "close.xlsx")
    return found, read_json(folder / "close.json"), workbook.get_sheet_by_name("Months").to_python()


def close_both_ways(root, monkeypatch, period=JULY):
    """The close, once it is known to be the same as one that reads everything."""
    with monkeypatch.context() as patch:
        patch.setattr(run, "find_resting", lambda *_: resting.Resting())
        in_full = tieout.close(root, period=period, output_dir="in full", xlsx=True).output_dir
    result = tieout.close(root, period=period, xlsx=True)
    assert not unread(in_full)
    assert figures(result.output_dir) == figures(in_full)
    return result


def sign_two_quarters(root):
    for quarter in "2025-Q1", "2025-Q2":
        sign(root, quarter)


def customers(result):
    rows = csv_rows(result.output_dir / "customers.csv")
    return {line["canonical_customer_id"]: (line["name"], line["region"], line["net_revenue_eur"]) for line in rows}


def changes(result):
    return [line["change_eur"] for line in csv_rows(result.output_dir / "prior_periods.csv")]


def test_exports_that_end_eight_weeks_before_the_period_are_not_read(root, monkeypatch):
    result = close_both_ways(root, monkeypatch)
    assert unread(result.output_dir) == OLD
    assert not changes(result)
    assert tieout.explain("ch_1", root)[0].facts["file"] == "01.csv"
    assert "Net revenue is 300.00 EUR" in tieout.explain("cus_3", root)[0].summary
    assert unread(sign(root, JULY).close_dir) == OLD
    assert tieout.verify(root).findings == []


def test_a_balance_runs_on_from_one_that_was_stated_before_them(root, monkeypatch):
    books(settings='[close]\nopened = { stripe = "2025-01-01" }\n')
    write_lines("books/sources/balances.csv", "account,date,currency,balance", "stripe,2025-07-31,EUR,-20.00")
    result = close_both_ways(root, monkeypatch)
    assert unread(result.output_dir) == OLD
    assert {proof.subject: proof.outcome for proof in result.proofs if proof.name == "Balance"}["stripe EUR"] == "ties"


def test_a_customer_who_comes_back_is_known_by_their_first_name_and_by_their_email(root, monkeypatch):
    export(7, row("again", "07-09", "5.00", buyer="cus_1,,Another name,IT"), name="00 first by its name.csv")
    paid = "2025-07-10,10:00:00,GMT,Express Checkout Payment,EUR,6.00,0.00,P1,,,0.00,2@example.com"
    write_lines("books/sources/paypal.csv", f"{PAYPAL},From Email Address", paid)
    result = close_both_ways(root, monkeypatch)
    assert unread(result.output_dir) == OLD
    assert (customers(result)["cus_1"], customers(result)["cus_2"]) == (
        ("Name 1", "DE", "5.00"),
        ("Name 2", "DE", "6.00"),
    )


def test_a_customer_may_be_merged_into_one_who_is_only_in_them(root, monkeypatch):
    decide(root, ("cus_7", "same customer", "cus_0"))
    result = close_both_ways(root, monkeypatch)
    assert (unread(result.output_dir), customers(result)["cus_0"]) == (OLD, ("Early", "FR", "700.00"))


def test_a_late_refund_has_the_exports_read_from_its_sale_on(root, monkeypatch):
    export(7, row("late", "07-09", "-160.00", "refund", "ch_2"))
    result = close_both_ways(root, monkeypatch)
    assert unread(result.output_dir) == ["01.csv"]
    assert customers(result)["cus_2"][2] == "-160.00"
    assert [line["amount"] for line in exceptions(result, "over_refunded")] == ["10.00"]


def test_a_refund_of_a_sale_that_no_close_has_is_looked_for_in_all_of_them(root, monkeypatch):
    export(7, row("late", "07-09", "-1.00", "refund", "ch_unknown"))
    assert not unread(close_both_ways(root, monkeypatch).output_dir)


def test_an_old_row_that_comes_again_under_a_new_date_is_refused_as_ever(root):
    export(7, MONTHS[2][0].replace("02-05", "07-05"))
    with pytest.raises(tieout.InputError, match="txn_2"):
        tieout.close(root, period=JULY)


@pytest.mark.parametrize("name", [None, "again.csv"], ids=["in its export", "in a new one"])
@pytest.mark.parametrize("on", ["02-06", "05-03"], ids=["among the resting days", "between them and the horizon"])
def test_a_late_row_is_caught_up(root, monkeypatch, on, name):
    export(int(on[:2]), row("late", on, "4.00", buyer="cus_2,,,"), name=name)
    assert changes(close_both_ways(root, monkeypatch)) == ["4.00"]


def test_a_late_row_is_caught_up_though_the_company_has_it_a_day_earlier(monkeypatch):
    root = books()
    write_lines(root / "tieout.toml", 'timezone = "America/Los_Angeles"', "[company]", 'currency = "EUR"')
    for number in 2, 3, 6, 7:
        write_lines(f"books/sources/0{number}.csv", HEADER, month(number)[0].replace(f"po_{number}", ""))
    sign_two_quarters(root)
    write_lines("books/sources/again.csv", HEADER, row("late", "04-01", "4.00").replace("10:00", "03:00"))
    assert changes(close_both_ways(root, monkeypatch)) == ["4.00"]


def test_a_corrected_rate_values_them_again_and_a_new_one_does_not(root, monkeypatch):
    write_lines("books/sources/rates.csv", RATES, *RATE_ROWS, "2025-07-15,USD,0.8")
    assert unread(close_both_ways(root, monkeypatch).output_dir) == OLD
    write_lines("books/sources/rates.csv", RATES, "2025-01-01,USD,0.95", *RATE_ROWS[1:])
    assert close_both_ways(root, monkeypatch).revenue.prior_periods == Decimal("0.50")


def test_they_are_all_read_after_a_change_of_settings_or_an_undone_decision(root, monkeypatch):
    decide(root, (csv_rows(root / "decisions.csv")[0]["key"], "undo"))
    assert not unread(close_both_ways(root, monkeypatch).output_dir)
    shutil.copy(root / "closes/2025-06/decisions.csv", root)
    books(settings="[close]\npayout_days = 9\n")
    assert not unread(close_both_ways(root, monkeypatch).output_dir)


def test_an_export_with_a_payout_that_is_still_missing_is_read_until_it_arrives(monkeypatch):
    monkeypatch.setattr(resting, "ALWAYS_READ", timedelta(days=1))
    root = books()
    statement("01-01", "03-31", ("02-08", "200.00", "Stripe", "po_2"), ("03-08", "300.00", "Stripe", "po_3"))
    for number in 1, 2, 3:
        write_lines(f"books/sources/0{number}.csv", HEADER, *month(number))
        result = sign(root, f"2025-0{number}")
    assert (unread(result.close_dir), result.missing_payouts) == ([], 100)


def test_an_export_with_an_unpaid_order_is_read_until_that_is_paid(monkeypatch):
    pending = [
        line.replace(",paid,2025-01-05 10:00:00 +0000", ",pending,") for line in order("#2", "238.00", "38.00", "FR")
    ]
    root = books(
        january_csv=orders(order("#1", "119.00", "19.00"), pending),
        paid_in_january_csv=[PAYMENTS, at_shopify("charge", "#1", "119.00")],
    )
    sign_two_quarters(root)
    books(paid_in_july_csv=[PAYMENTS, at_shopify("charge", "#2", "238.00", "07-09")])
    assert customers(close_both_ways(root, monkeypatch))["2@example.com"][1:] == ("FR", "238.00")


@pytest.mark.parametrize("seed", [3, 4], ids=["shop", "subscriptions"])
def test_a_simulated_firm_whose_exports_soon_rest_signs_its_true_months(monkeypatch, seed):
    def piling_up(_):
        firm, files = firm_of(seed, 5), []
        for lived in firm.months:
            files = download_month(firm, lived, files, Random(f"downloads {seed} {lived}"))
            yield "none", Scene(firm, lived, files)

    monkeypatch.setattr(resting, "ALWAYS_READ", timedelta(days=31))
    monkeypatch.setattr(simulator, "true_scenes", piling_up)
    simulator.Simulation(seed, Path("books"), mishaps_a_month=0).run()
    assert unread(max(Path("books/closes").glob("20*")))
