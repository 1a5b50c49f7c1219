"""Payouts and transfers in a close: what is known of them, what the start cuts off, and what stays in transit."""

from decimal import Decimal

import pytest
from business import STRIPE_HEADER, Row
from closes import bean_check, books, charge, day, decide, exceptions, payout, payouts, posted, statement
from support import csv_rows, read_json

import tieout

pytestmark = pytest.mark.slow

ACTIVITY = "balance_transaction_id,created_utc,currency,gross,fee,reporting_category,automatic_payout_id,automatic_payout_effective_at"  # noqa: E501


def stated(**by_day):
    """Stripe's balance at the end of each day, written like jan31."""
    days = {"dec31": "2024-12-31", "jan31": "2025-01-31", "feb28": "2025-02-28"}
    return ["account,date,currency,balance", *(f"stripe,{days[name]},EUR,{amount}" for name, amount in by_day.items())]


def close(month="02", **options):
    return tieout.close("books", period=f"2025-{month}", **options)


def found(result):
    return sorted((row["kind"], row["amount"]) for row in exceptions(result))


def balance(result, role, column="closing"):
    return sum(Decimal(row[column]) for row in csv_rows(result.output_dir / "balances.csv") if row["role"] == role)


def candidates(result, kind):
    (listed,) = (row["candidates"] for row in read_json(result.output_dir / "exceptions.json") if row["kind"] == kind)
    return listed


def test_a_payout_that_the_export_cuts_is_not_missing_and_the_list_of_payouts_settles_it():
    rows = [
        "txn_2,2025-02-02 10:00:00,eur,200.00,0,charge,po_A,2025-02-10 00:00:00",
        "txn_3,2025-02-10 10:00:00,eur,300.00,0,charge,po_B,2025-02-17 00:00:00",
        "txn_4,2025-02-20 10:00:00,eur,40.00,0,charge,,",
    ]
    books(stripe_csv=[ACTIVITY, *rows], balances_csv=stated(jan31=1000, feb28=40))
    statement("02-01", "02-28", ("02-10", "1200.00", "STRIPE"))
    result = close()
    assert {id_: row["status"] for id_, row in payouts(result).items()} == {"po_A": "unproved", "po_B": "missing"}
    (unknown,) = exceptions(result, "payout_unproved")
    assert "list of payouts" in unknown["action"]

    history = ["txn_a,payout,po_A,-1200.00,0,eur,2025-02-09 01:00", "txn_b,payout,po_B,-300.00,0,eur,2025-02-16 01:00"]
    books(history_csv=["id,Type,Source,Amount,Fee,Currency,Created (UTC)", *history])
    assert found(close()) == [("payout_missing", "300.00")]


def test_stated_balances_show_that_an_export_has_all_of_a_payouts_rows():
    row = "txn_2,2025-02-02 10:00:00,eur,200.00,0,charge,po_A,2025-02-10 00:00:00"
    books(stripe_csv=[ACTIVITY, row], balances_csv=stated(jan31=0, feb28=0))
    statement("02-01", "02-28")
    assert found(close()) == [("payout_missing", "200.00")]


def test_payouts_from_before_the_start_open_in_transit_only_where_a_line_shows_it():
    books([payout("po_0", "01-25", "70.00"), payout("po_1", "01-30", "80.00")], balances_csv=stated(jan31=0, feb28=0))
    statement("02-01", "02-28", ("02-03", "80.00", "STRIPE"))
    result = close(journal="beancount")
    assert (found(result), list(payouts(result))) == ([], ["po_1"])
    assert (balance(result, "in_transit", "opening"), balance(result, "in_transit")) == (80, 0)
    assert bean_check(result.output_dir / "journal.beancount") == ""


def test_a_firm_that_starts_in_mid_life_has_only_the_exceptions_that_the_start_does_not_explain():
    refund = Row("txn_r", day("02-01"), "refund", Decimal("-5.00"), sale="ch_0", payout="po_1")
    top_up = Row("txn_t", day("02-02"), "topup", Decimal("30.00"))
    rows = [refund, top_up, charge(1, "02-02", "100.00", payout="po_2")]
    rows += [payout("po_1", "02-03", "195.00"), payout("po_2", "02-05", "400.00")]
    root = books(rows, balances_csv=stated(jan31=500, feb28=30))
    arrivals = ("02-04", "195.00", "STRIPE"), ("02-06", "400.00", "STRIPE")
    statement("02-01", "02-28", ("02-02", "66.00", "STRIPE"), *arrivals, ("02-11", "9.00", "STRIPE"))
    result = close()
    assert found(result) == [("line_without_payout", "9.00")]

    decide(root, (exceptions(result)[0]["key"], "opening"))
    decided = close()
    assert (found(decided), decided.warnings, posted(decided)) == ([], [], posted(result))
    assert [balance(decided, role) for role in ("suspense", "in_transit", "other")] == [0, 0, 0]
    assert balance(decided, "opening", "credits") == 66 + 9


def test_a_payout_from_before_the_export_that_fails_in_the_first_days_was_in_transit_at_the_start():
    failure = Row("txn_f", day("02-03"), "payout_reversal", Decimal("80.00"), payout="po_0")
    books([failure], balances_csv=stated(jan31=0, feb28=80))
    statement("01-01", "02-28", ("02-11", "-9.00", "RENT"))
    result = close()
    assert (found(result), balance(result, "in_transit", "opening"), balance(result, "in_transit")) == ([], 80, 0)


def test_the_last_payout_of_a_processor_that_has_since_been_idle_is_from_before_the_start():
    summary = ["category,description,net_amount,currency", "starting_balance,Starting balance (2025-02-01),0,eur"]
    books(summary_csv=[*summary, "ending_balance,Ending balance (2025-03-10),0,eur"])
    statement("02-01", "02-28", ("02-02", "66.00", "STRIPE"))
    result = close()
    assert (found(result), balance(result, "opening", "credits")) == ([], 66)


def test_a_line_of_the_first_days_is_an_exception_while_the_export_may_lack_its_payout():
    books([charge(1, "02-02", "100.00")], balances_csv=stated(jan31=0, feb28=34))
    statement("02-01", "02-28", ("02-04", "66.00", "STRIPE"))
    assert found(close()) == [("balance_differs", "-66.00"), ("line_without_payout", "66.00")]


def test_only_lines_that_could_be_a_payout_are_suggested_and_a_surplus_goes_to_suspense():
    root = books([payout("po_1", "02-12", "100.00")], balances_csv=stated(jan31=100, feb28=0))
    others = ("02-11", "100.00", "EARLY"), ("02-13", "100.00", "PAYPAL"), ("02-14", "130.00", "STRIPE")
    statement("02-01", "02-28", *others, ("02-15", "98.00", "STRIPE"), ("02-16", "100.00", "ACME"))
    draft = close()
    assert [row["is"].split(" (")[0] for row in candidates(draft, "payout_missing")] == [
        "bank line 'acme', 100.00 EUR of 2025-02-16",
        "bank line 'stripe', 98.00 EUR of 2025-02-15",
    ]
    keys = {(row["kind"], row["amount"]): row["key"] for row in exceptions(draft)}
    decide(root, (keys["payout_missing", "100.00"], "pair", keys["line_without_payout", "130.00"]))
    result = close()
    assert ("pair_differs", "30.00") in found(result)
    assert (posted(result)["Suspense"], balance(result, "in_transit")) == (-30, 0)


def test_nothing_is_in_suspense_or_stays_in_transit_without_an_exception():
    def moved(id_, on, category, amount, sale=""):
        return Row(id_, day(on), category, Decimal(amount), sale=sale)

    rows = [moved("seller", "02-03", "transfer", "-900.00"), moved("lost", "02-12", "topup", "40.00")]
    rows += [moved("paired", "02-13", "topup", "50.00"), moved("on_its_way", "02-27", "topup", "7.00")]
    rows += [payout("po_1", "02-14", "60.00"), moved("back", "02-17", "payout_reversal", "60.00", "po_1")]
    books(rows, balances_csv=stated(jan31=1000, feb28=197))
    lines = ("02-12", "-50.00", "STRIPE"), ("02-15", "60.00", "STRIPE"), ("02-16", "-60.00", "STRIPE")
    statement("02-01", "02-28", *lines, opening="500.00")
    result = close()
    assert found(result) == [("payout_failed", "60.00"), ("sent_to_others", "-900.00"), ("transfer_unpaired", "40.00")]
    assert [balance(result, role) for role in ("suspense", "in_transit", "other")] == [900, -40 - 7, 0]


def test_a_foreign_pairs_charge_is_a_fee_and_only_its_change_of_rate_an_exchange_difference():
    rows = ["p1,2025-02-12 10:00:00,usd,-100.00,0,payout,po_1,", "p2,2025-02-12 10:00:00,usd,-10.00,0,payout,po_2,"]
    rows.append("p3,2025-02-14 10:00:00,usd,10.00,0,payout_reversal,,")
    root = books(stripe_csv=[ACTIVITY, *rows], rates_csv=["Date,USD,", "2025-02-14,2.0,", "2025-02-12,1.0,"])
    statement("02-01", "02-28", ("02-14", "96.00", "STRIPE"), currency="USD")
    (likely,) = candidates(close(), "payout_missing")
    decide(root, (likely["key"], likely["decision"], likely["to"]))
    result = close()
    assert [balance(result, role) for role in ("fees", "exchange_differences", "in_transit")] == [2, 50 + 5, 0]


def test_a_signed_arrival_stands_and_its_words_stay_known_when_the_statement_is_put_away():
    rows = [payout("po_1", "01-12", "100.00"), payout("po_2", "02-12", "50.00")]
    root = books(rows, balances_csv=stated(dec31=150, jan31=50, feb28=0))
    statement("01-01", "01-31", ("01-13", "100.00", "ACME", "Batch 17"))
    (likely,) = candidates(close("01"), "payout_missing")
    decide(root, (likely["key"], likely["decision"], likely["to"]))
    assert close("01", sign="A. Weber").close_dir
    (root / "sources/bank.xml").unlink()
    statement("02-01", "02-28", ("02-13", "50.00", "ACME", "Batch 18"), opening="100.00", name="february.xml")
    result = close()
    assert (found(result), list(payouts(result)), result.warnings) == ([], ["po_2"], [])
    assert (balance(result, "in_transit", "opening"), balance(result, "in_transit")) == (0, 0)


def test_a_credit_that_may_be_a_move_or_from_before_the_start_is_settled_by_either_decision():
    header = "Invoice Number,Customer,Invoice Date,Due Date,Amount,Open Balance"
    root = books(invoices_csv=[header, "INV-1001,Alder Ltd,2025-02-01,2025-03-01,77.00,77.00"])
    statement("02-01", "02-28", ("02-03", "30.00", "OLD CHEQUE"), ("02-11", "500.00", "OUR FIRM"))
    statement("02-01", "02-28", ("02-10", "-500.00", "SWEEP"), opening="900.00", name="second.xml", account="second")
    draft = close()
    by_amount = {row["amount"]: row for row in exceptions(draft)}
    (move,) = (row["to"] for row in tieout.explain(by_amount["500.00"]["key"], root)[0].rows)
    decide(root, (by_amount["500.00"]["key"], "pair", move), (by_amount["30.00"]["key"], "opening"))
    result = close()
    assert (found(result), result.warnings, posted(result)) == ([], [], {})
    assert [balance(result, role) for role in ("unapplied", "other", "in_transit")] == [0, 0, 0]


def test_a_payout_stays_whole_when_its_first_rows_are_put_away():
    rows = [
        "txn_1,2025-01-03 10:00:00,eur,10.00,0,charge,po_A,2025-01-29 00:00:00",
        "txn_2,2025-01-25 10:00:00,eur,20.00,1.00,charge,po_B,2025-02-05 00:00:00",
        "txn_3,2025-01-28 10:00:00,eur,30.00,0,charge,po_B,2025-02-05 00:00:00",
    ]
    books(stripe_csv=[ACTIVITY, *rows], balances_csv=stated(dec31=0, jan31=49))
    statement("01-01", "02-28", ("01-29", "10.00", "STRIPE"), ("02-05", "49.00", "STRIPE"))
    assert close("01", sign="A. Weber").close_dir
    later = "txn_4,2025-02-27 10:00:00,eur,5.00,0,charge,,"
    root = books(later_csv=[ACTIVITY, rows[2], later], balances_csv=stated(jan31=49, feb28=5))
    (root / "sources/stripe.csv").unlink()
    result = close()
    assert (found(result), payouts(result)["po_B"]["amount"]) == ([], "49.00")


def test_a_row_that_was_downloaded_before_it_was_paid_out_does_not_make_its_payout_differ():
    earlier = [charge(1, "01-20", "5.00", payout="po_0"), payout("po_0", "01-22", "5.00"), charge(2, "01-31", "20.00")]
    later = [charge(3, "02-02", "30.00", payout="po_1"), payout("po_1", "02-08", "50.00")]
    later_file = [STRIPE_HEADER, *(row.at_stripe() for row in later)]
    books(earlier, later_csv=later_file, balances_csv=stated(jan31=20, feb28=0))
    statement("02-01", "02-28", ("02-09", "50.00", "STRIPE"))
    result = close()
    assert (found(result), payouts(result)["po_1"]["contents"]) == ([], "unproved")


def test_a_refund_that_waited_weeks_for_a_payout_does_not_make_it_differ():
    refund = Row("txn_2", day("01-21"), "refund", Decimal("-5.00"), sale="ch_1")
    earlier = [charge(1, "01-20", "5.00", payout="po_0"), refund, payout("po_0", "01-22", "5.00")]
    later = [charge(3, "02-02", "30.00", payout="po_1"), payout("po_1", "02-08", "25.00")]
    later_file = [STRIPE_HEADER, *(row.at_stripe() for row in later)]
    books(earlier, later_csv=later_file, balances_csv=stated(jan31=-5, feb28=0))
    statement("02-01", "02-28", ("02-09", "25.00", "STRIPE"))
    result = close()
    assert (found(result), payouts(result)["po_1"]["contents"]) == ([], "unproved")


def test_a_dispute_won_is_too_large_only_where_the_export_reaches_back_to_its_charge():
    won = [Row(f"txn_w{n}", day("02-10"), "dispute_reversal", Decimal(n), sale=f"ch_{n}") for n in (7, 9)]
    books([charge(7, "02-02", "7.00"), *won], balances_csv=stated(jan31=0, feb28=23))
    assert found(close()) == [("over_reversed", "-7.00")]
