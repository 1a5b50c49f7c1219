"""Signed closes add up: what changes in a signed month is in the next close, once."""

import random
import shutil
from contextlib import chdir
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

import pytest
from business import STRIPE_HEADER, write_lines
from closes import bean_check, books, charge, decide, exceptions, payout, payouts, posted, sign, statement
from support import csv_rows, seeds, workspace

import tieout

pytestmark = pytest.mark.slow

PAYMENTS_HEADER = (
    "id,Created date (UTC),Amount,Amount Refunded,Currency,Captured,Fee,Refunded date (UTC),Status,Customer ID,"
    "Disputed Amount,Dispute Date (UTC),Dispute Status"
)
JANUARY = [charge(1, "01-02", "100.00", "3.00"), charge(2, "01-15", "40.00", "1.00"), charge(3, "01-30", "10.00")]
FEBRUARY = [charge(4, "02-10", "7.00")]


def figures(result):
    return result.revenue.net, result.revenue.prior_periods


def payments_export(refunded="0.00", on="", dispute=",,"):
    return [PAYMENTS_HEADER, f"ch_1,2025-01-05 10:00:00,500.00,{refunded},eur,true,0.00,{on},Paid,cus_A,{dispute}"]


@pytest.fixture(scope="module")
def january_signed_once(tmp_path_factory):
    with chdir(tmp_path_factory.mktemp("signed")):
        sign(root := books(JANUARY), "2025-01")
        return root.absolute()


@pytest.fixture
def root(january_signed_once):
    """`books`, with the rows of JANUARY signed."""
    return Path(shutil.copytree(january_signed_once, "books"))


def test_refunds_of_100_and_then_50_are_deducted_as_150_in_all():
    january = sign(root := books(first_csv=payments_export("100.00", "2025-01-20 10:00:00")), "2025-01")
    books(second_csv=payments_export("150.00", "2025-02-03 10:00:00"))
    assert sum(figures(january)) + sum(figures(tieout.close(root, period="2025-02"))) == 350


def test_a_dispute_that_is_lost_later_is_a_prior_period_once():
    disputed = "500.00,2025-01-20 10:00:00,"
    sign(root := books(export_csv=payments_export(dispute=f"{disputed}under_review")), "2025-01")
    books(export_csv=payments_export(dispute=f"{disputed}lost"))
    february = sign(root, "2025-02")
    assert figures(february) == (0, -500)
    (listed,) = csv_rows(february.output_dir / "prior_periods.csv")
    assert (listed["kind"], listed["change_eur"], listed["at"]) == ("chargebacks", "-500.00", "export.csv:2")
    assert figures(tieout.close(root, period="2025-03")) == (0, 0)


def test_the_journal_catches_up_with_late_fees_and_payouts(root):
    books([*JANUARY, charge(9, "01-20", "30.00", "2.00"), payout("po_1", "01-25", "50.00")])
    result = tieout.close(root, period="2025-02", journal="beancount")
    assert posted(result) == {"Sales": -30, "Payment fees": 2, "Payouts in transit": 50, "stripe clearing": -22}
    assert bean_check(result.output_dir / "journal.beancount") == ""


def test_a_corrected_rate_is_a_prior_period_and_a_lost_one_is_refused():
    own = "id,order_id,amount,currency,status,date\nP1,O1,100,EUR,captured,2025-01-02"
    sign(root := workspace(payments=own), "2025-01")
    workspace(payments=own, fx_rates=["EUR,1.12"])
    assert figures(tieout.close(root, period="2025-02")) == (0, 2)
    workspace(payments=own, fx_rates=[])
    with pytest.raises(tieout.InputError, match=r"in/payments\.csv:2: no rate for EUR on 2025-01-02"):
        tieout.close(root, period="2025-02")


def test_a_vanished_row_stays_as_signed_until_it_returns_or_is_taken_back(root):
    without = [JANUARY[0], JANUARY[2], *FEBRUARY]
    books(without)
    february = sign(root, "2025-02")
    (vanished,) = exceptions(february, "signed_row_vanished")
    assert (figures(february), vanished["amount"], vanished["at"]) == ((7, 0), "39.00", "stripe.csv:3")

    march = tieout.close(root, period="2025-03")
    assert (figures(march), exceptions(march, "signed_row_vanished")[0]["status"]) == ((0, 0), "decided")
    books([*JANUARY, *FEBRUARY])
    march = tieout.close(root, period="2025-03")
    assert (figures(march), exceptions(march, "signed_row_vanished")) == ((0, 0), [])
    books(without)
    decide(root, (vanished["key"], "take back"))
    march = tieout.close(root, period="2025-03")
    assert (figures(march), posted(march)) == ((0, -40), {"Sales": 40, "Payment fees": -1, "stripe clearing": -39})


def test_an_old_download_may_be_put_away(root):
    books(FEBRUARY)
    result = tieout.close(root, period="2025-02")
    assert (figures(result), exceptions(result, "signed_row_vanished")) == ((7, 0), [])
    assert any("no longer have 3 signed transactions of stripe" in note for note in result.notes)


@pytest.mark.parametrize("is_kept", [True, False])
def test_the_same_money_in_another_export_is_not_counted_again(is_kept):
    sign(root := books(payments_csv=payments_export()), "2025-01")
    books([charge(1, "01-05", "500.00")])
    if not is_kept:
        Path("books/sources/payments.csv").unlink()
    result = tieout.close(root, period="2025-02")
    assert (figures(result), exceptions(result, "signed_row_vanished")) == ((0, 0), [])


@pytest.mark.parametrize("seed", seeds(2, quick=1))
def test_closes_add_up_to_the_year_whatever_comes_late_twice_or_changed(seed):
    chance, closes = random.Random(seed), []

    def any_row(number, month):
        on, cents = f"{month:02}-{chance.randint(1, 28):02}", chance.choice([1900, 4900, chance.randint(100, 99_999)])
        row = charge(number, on, Decimal(cents).scaleb(-2), chance.choice(["0.00", "0.75"]))
        if chance.random() < 0.2:
            return replace(row, category=chance.choice(["refund", "dispute"]), gross=-row.gross)
        return payout(f"po_{number}", on, row.gross) if chance.random() < 0.1 else row

    rows = {number: any_row(number, 1 + number % 3) for number in range(60)}
    delivered_in = {number: min(row.day.month + chance.choice([0, 0, 1, 2]), 4) for number, row in rows.items()}
    root = books()
    for month in 1, 2, 3, 4:
        known = [number for number in rows if delivered_in[number] <= month]
        for number in chance.sample(known, 3):
            moved_to = any_row(number, chance.randint(1, month))
            rows[number] = replace(rows[number], day=moved_to.day, gross=moved_to.gross.copy_sign(rows[number].gross))
        for name, numbers in ("all", known), ("again", chance.sample(known, 5)):
            lines = [rows[number].at_stripe() for number in chance.sample(numbers, len(numbers))]
            write_lines(root / "sources" / f"{name}.csv", STRIPE_HEADER, *lines)
        closes.append(sign(root, f"2025-{month:02}"))
        so_far = [rows[number] for number in known if rows[number].day.month <= month]
        assert sum(sum(figures(each)) for each in closes) == sum(r.gross for r in so_far if r.category != "payout")

    assert any(each.revenue.prior_periods for each in closes)
    assert posted(*closes) == posted(tieout.close(root, period="2025"))


def sign_january_and_put_it_away():
    """With 100.00 at the bank, and a payout of 40.00 on its way."""
    root = books([charge(1, "01-28", "40.00", payout="po_1"), payout("po_1", "01-30", "40.00")])
    statement("01-01", "01-31", ("01-05", "100.00"))
    sign(root, "2025-01")
    return books(FEBRUARY)


@pytest.mark.parametrize(("lines", "status"), [([("02-02", "40.00", "STRIPE")], "arrived"), ([], "unproved")])
def test_a_payout_that_was_signed_in_transit_must_still_arrive(lines, status):
    root = sign_january_and_put_it_away()
    statement("02-01", "02-28", *lines, opening="100.00")
    result = tieout.close(root, period="2025-02", journal="beancount")
    assert (payouts(result)["po_1"]["status"], figures(result)) == (status, (7, 0))
    assert [row["kind"] for row in exceptions(result) if "balance" not in row["kind"]] == (
        [] if lines else ["arrival_unproved"]
    )
    assert (posted(result).keys(), bean_check(result.output_dir / "journal.beancount")) == (
        {"Sales", "stripe clearing"},
        "",
    )


def test_the_next_statement_must_open_where_the_signed_close_ended():
    root = sign_january_and_put_it_away()
    statement("02-01", "02-28", ("02-02", "40.00", "STRIPE"), opening="30.00")
    (differs,) = exceptions(tieout.close(root, period="2025-02"), "balance_differs")
    assert (differs["amount"], "closes/2025-01/close.json" in differs["what"]) == ("-70.00", True)


SHOPIFY_PAYMENTS = [
    "Transaction Date,Type,Order,Payout Date,Amount,Fee,Net,Currency",
    "2025-01-05 10:00:00 +0100,charge,#1,,120.00,0.00,120.00,EUR",
]
ORDERS = ["Name,Email,Financial Status,Paid at,Currency,Total,Taxes", "#1,a@example.com,paid,2025-01-05,EUR,120,20"]
TRANSACTIONS = ["Name,Kind,Gateway,Created At,Status,Amount,Currency", "#1,sale,paypal,2025-01-05,success,120.00,EUR"]
PAYPAL = ["Date,Type,Currency,Gross,Fee,Transaction ID", "2025-01-05,Website Payment,EUR,120.00,0.00,T1"]


@pytest.mark.parametrize(("kept", "put_away"), [(SHOPIFY_PAYMENTS, ORDERS), (TRANSACTIONS, PAYPAL)])
def test_putting_away_one_of_two_files_of_the_same_sales_posts_nothing(kept, put_away):
    sign(root := books(kept_csv=kept, old_csv=put_away), "2025-01")
    (root / "sources" / "old.csv").unlink()
    result = tieout.close(root, period="2025-02")
    assert (posted(result), csv_rows(result.output_dir / "prior_periods.csv")) == ({}, [])


def test_a_payout_that_only_its_rows_named_goes_with_them_though_the_shop_still_has_their_sales():
    header = "Transaction Date,Type,Order,Payout Date,Amount,Fee,Net,Currency"
    shop = [TRANSACTIONS[0], "#1,sale,shopify_payments,2025-01-05 10:00:00 +0100,success,120.00,EUR"]
    later = ["2025-01-07 10:00:00 +0100,charge,#2,,5.00,0.00,5.00,EUR", "2025-02-07,charge,#3,,5.00,0.00,5.00,EUR"]
    first = "2025-01-05 10:00:00 +0100,charge,#1,2025-01-09,120.00,0.00,120.00,EUR"
    root = books(shop_csv=shop, payments_csv=[header, first, later[0]])
    statement("01-01", "02-28", ("01-10", "120.00", "SHOPIFY"))
    sign(root, "2025-01")
    books(payments_csv=[header, *later])
    february = tieout.close(root, period="2025-02")
    assert (exceptions(february, "signed_row_vanished"), figures(february)) == ([], (5, 0))


def test_a_dispute_that_is_won_after_its_withdrawal_is_put_away_is_no_exception():
    header = "Transaction Date,Type,Order,Payout Date,Amount,Fee,Net,Currency"
    shop = [TRANSACTIONS[0], "#1,sale,shopify_payments,2025-01-05 10:00:00 +0100,success,120.00,EUR"]
    january = [SHOPIFY_PAYMENTS[1], "2025-01-20 10:00:00 +0100,chargeback,#1,,-120.00,0.00,-120.00,EUR"]
    sign(root := books(shop_csv=shop, payments_csv=[header, *january]), "2025-01")
    books(payments_csv=[header, "2025-02-10 10:00:00 +0100,chargeback won,#1,,120.00,0.00,120.00,EUR"])
    february = tieout.close(root, period="2025-02")
    assert (exceptions(february, "over_reversed"), figures(february)) == ([], (120, 0))


def test_a_later_statement_that_alters_a_signed_line_is_an_exception():
    header, rent = "Date,Description,Amount,Balance", "2025-01-01,RENT,-10.00,90.00"
    january = ["2025-01-29,CAFE,-3.20,86.80", "2025-01-30,CAFE,-3.20,83.60", "2025-02-02,RENT,-10.00,73.60"]
    sign(root := books(first_csv=[header, rent, *january]), "2025-01")
    books(second_csv=[header, rent, "2025-01-29,CAFE,-3.21,86.80", *january[1:], "2025-03-02,RENT,-10.00,63.60"])
    february = tieout.close(root, period="2025-02")
    assert [row["amount"] for row in exceptions(february, "signed_balance_differs")] == ["3.21"]
