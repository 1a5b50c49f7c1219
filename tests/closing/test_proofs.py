"""Each proof on a few rows: when it ties, when it differs, and when nothing can be said."""

from dataclasses import replace
from decimal import Decimal
from pathlib import Path

import pytest
from business import IBAN, Row
from closes import bean_check, books, charge, day, decide, exceptions, outcomes, payout, payouts, posted, statement
from support import workspace

import tieout

pytestmark = pytest.mark.slow

PAID_OUT = [charge(1, "01-02", "100.00", "3.00", "po_1"), payout("po_1", "01-10", "97.00")]
SHOP_HEADER = "Order,Name,Kind,Gateway,Created At,Status,Amount,Currency"
OWN_PAYMENTS = "payment_id,order_id,amount,currency,status,date\nP1,O1,100,EUR,captured,2025-01-02\n"


def january(**options):
    return tieout.close("books", period="2025-01", **options)


@pytest.mark.parametrize(
    ("last_day", "lines", "status", "arrival"),
    [
        ("01-31", [("01-20", "97.00", "STRIPE")], "arrived", "ties"),
        ("01-31", [("01-21", "97.00", "STRIPE")], "missing", "differs"),
        ("01-31", [("01-09", "97.00", "STRIPE")], "missing", "differs"),
        ("01-31", [("01-12", "97.01", "STRIPE")], "missing", "differs"),
        ("01-31", [("01-12", "97.00", "J SMITH", "Loan")], "missing", "differs"),
        ("01-31", [("01-12", "97.00", "PayPal Europe")], "missing", "differs"),
        ("01-15", [], "unproved", "unproved"),
    ],
)
def test_a_payout_is_one_line_of_its_amount_within_its_days(last_day, lines, status, arrival):
    books(PAID_OUT)
    statement("01-01", last_day, *lines)
    result = january()
    assert (payouts(result)["po_1"]["status"], outcomes(result)["Arrival stripe"]) == (status, arrival)


def test_text_wins_and_equal_amounts_pair_in_date_order():
    books([payout(f"po_{number}", f"01-0{number}", "50.00") for number in (1, 2, 3)])
    statement(
        "01-01", "01-31", *((f"01-0{on}", "50.00", "STRIPE", text) for on, text in [(4, "po_3"), (5, ""), (6, "")])
    )
    assert [row["bank_day"][-1] for row in payouts(january()).values()] == ["5", "6", "4"]


def test_a_payout_that_the_processor_took_back_has_failed():
    books([*PAID_OUT, Row("txn_back", day("01-14"), "payout_reversal", Decimal("97.00"), sale="po_1")])
    statement("01-01", "01-31")
    result = january()
    assert payouts(result)["po_1"]["status"] == "failed"
    assert "Payouts in transit" not in posted(result)


def test_the_first_payout_of_an_export_is_unproved_and_a_later_one_differs():
    second = [charge(2, "01-12", "40.00", payout="po_2"), payout("po_2", "01-15", "45.00")]
    books([PAID_OUT[0], payout("po_1", "01-10", "200.00"), *second])
    result = january()
    assert [row["contents"] for row in payouts(result).values()] == ["unproved", "differs"]
    (found,) = exceptions(result, "payout_differs")
    assert "45.00 EUR is stated, and the transactions give 40.00 EUR: a difference of 5.00 EUR" in found["what"]
    assert found["at"] == "stripe.csv:5"


def test_a_move_to_savings_is_no_money_in_and_a_stray_line_of_a_processor_is_an_exception():
    books(PAID_OUT)
    statement(
        "01-01",
        "01-31",
        ("01-11", "97.00", "STRIPE"),
        ("01-12", "-60.00", "", "To savings"),
        ("01-25", "5.00", "STRIPE"),
    )
    statement("01-01", "01-31", ("01-13", "60.00"), name="savings.xml", account="savings")
    result = january()
    assert [row["amount"] for row in exceptions(result, "line_without_payout")] == ["5.00"]
    (line,) = tieout.explain("savings.xml:6", "books")
    assert "between your own accounts" in line.summary


def test_a_statement_that_does_not_add_up_differs_and_bean_check_agrees():
    books()
    statement("01-01", "01-31", ("01-11", "97.00"), opening="3.00", closing="100.01")
    result = january(journal="beancount")
    assert outcomes(result) == {f"Balance {IBAN} EUR": "differs"}
    figures = "100.01 EUR is stated, and the transactions give 100.00 EUR: a difference of 0.01 EUR"
    assert figures in result.proofs[0].detail
    assert "Balance failed" in bean_check(result.output_dir / "journal.beancount")


def test_an_unknown_row_moves_the_balance_and_goes_to_suspense():
    stated = ["account,date,currency,balance", "stripe,2024-12-31,EUR,0", "stripe,2025-01-31,EUR,-7"]
    books([Row("txn_1", day("01-05"), "something_new", Decimal("-7.00"))], balances_csv=stated)
    result = january()
    assert outcomes(result) == {"Balance stripe EUR": "ties"}
    assert [row["kind"] for row in exceptions(result)] == ["unknown_kind"]
    assert posted(result) == {"Suspense": 7, "stripe clearing": -7}


@pytest.mark.parametrize(("taken", "outcome"), [("100.00", "ties"), ("90.00", "differs")])
def test_a_shops_sale_counts_once_and_is_held_against_its_processor(taken, outcome):
    books(PAID_OUT, shop_csv=[SHOP_HEADER, f"1,#1001,sale,stripe,2025-01-02 13:00:00 +0100,success,{taken},EUR"])
    result = january()
    assert (result.revenue.gross, outcomes(result)["Shop stripe EUR"]) == (100, outcome)


def test_the_time_zone_moves_a_sale_but_not_its_balance():
    stated = ["account,date,currency,balance", "stripe,2024-12-31,EUR,0", "stripe,2025-01-31,EUR,97"]
    root = books([charge(1, "01-31", "100.00", "3.00")], balances_csv=stated)
    (root / "tieout.toml").write_text('timezone = "Pacific/Auckland"\n[company]\ncurrency = "EUR"\n')
    first, second = january(journal="beancount"), tieout.close(root, period="2025-02", journal="beancount")
    assert (first.revenue.gross, first.revenue.fees, second.revenue.gross, second.revenue.fees) == (0, 0, 100, 3)
    assert outcomes(first) == {"Balance stripe EUR": "ties"}
    assert [bean_check(each.output_dir / "journal.beancount") for each in (first, second)] == ["", ""]


def test_only_revenue_and_fees_need_a_rate():
    books(PAID_OUT)
    statement("01-01", "01-31", ("01-05", "12.00"), currency="CHF")
    result = january(journal="beancount")
    assert outcomes(result)[f"Balance {IBAN} CHF"] == "ties"
    assert any("12.00 CHF" in note and "no exchange rate is given" in note for note in result.notes)
    assert bean_check(result.output_dir / "journal.beancount") == ""
    fee = Row("txn_1", day("01-05"), "fee", Decimal("-2.00")).at_stripe().replace("eur", "chf")
    with Path("books/sources/stripe.csv").open("a") as file:
        file.write(fee.replace("txn_1", "txn_fee"))
    with pytest.raises(tieout.InputError, match=r"stripe\.csv:4: no rate for a fee in 'CHF'"):
        january()


def test_a_person_pairs_a_payout_with_a_line_of_another_amount_and_the_difference_is_posted():
    root = books(PAID_OUT)
    statement("01-01", "01-31", ("01-12", "95.00", "STRIPE"))
    draft = january()
    (lost,), (stray,) = exceptions(draft, "payout_missing"), exceptions(draft, "line_without_payout")
    assert f"95.00 EUR of 2025-01-12 ({stray['at']}), pair the two." in lost["action"]
    assert "under [close], put: payout_days = 20" in lost["action"]
    assert tieout.explain(lost["key"], root)[0].rows[0]["to"] == f"bank_line-{stray['key'][-10:]}"
    decide(root, (lost["key"], "pair", stray["key"]))
    result = january(journal="beancount")
    assert (payouts(result)["po_1"]["status"], result.warnings) == ("arrived", [])
    assert [row["kind"] for row in exceptions(result)] == ["balance_unproved"]
    assert (posted(result)["Payment fees"], posted(result)["Payouts in transit"]) == (3 + 2, 95)
    assert bean_check(result.output_dir / "journal.beancount") == ""


def test_payments_beside_a_download_of_their_days_stop_the_close_until_a_setting_says_what_they_are():
    own = OWN_PAYMENTS + "P2,O2,30,EUR,captured,2025-01-20\n"
    workspace(payments=own, orders=["O1,C1,paid", "O2,C1,paid"], fx_rates=None)
    books(PAID_OUT)
    with pytest.raises(tieout.InputError, match=r'in/payments\.csv:2.*stripe\.csv.*payments_table = "same money"'):
        january()
    books(settings='[close]\npayments_table = "other money"')
    assert january().revenue.gross == 230
    books(settings='[close]\npayments_table = "same money"')
    result = january()
    assert result.revenue.gross == 130
    assert sorted(proof.outcome for proof in result.proofs if proof.name == "Shop") == ["ties", "unproved"]
    assert exceptions(result, "paid_without_payment") == []


def test_a_table_of_customers_alone_names_the_processors_customers():
    customer = charge(1, "01-02", "1").at_stripe().split(",")[-2]
    absent = dict.fromkeys(["orders", "payments", "refunds", "chargebacks", "fx_rates"])
    workspace(customers=[f"{customer},C1,Alder,West", "C1,C1,Alder Ltd,West"], **absent)
    books([replace(PAID_OUT[0], payout="")])
    rows = list(january().tables["customers"].rows())
    assert [(row["name"], row["net_revenue_eur"]) for row in rows] == [("Alder Ltd", 100)]


def test_six_tables_alone_close_with_the_reconciliations_revenue_and_nothing_proved():
    root = workspace(payments=["P1,O1,100,EUR,captured", "P2,O9,5,USD,captured"])
    result = tieout.close(root)
    assert result.revenue.net == tieout.reconcile(root).net_revenue == 110
    assert set(outcomes(result).values()) == {"unproved"}
    assert [row["at"] for row in exceptions(result, "orphan")] == ["in/payments.csv:3"]
    assert posted(result) == {"Sales": -110, "tables clearing": 110}


def test_an_unknown_file_stops_the_close_unless_the_settings_ignore_it():
    books(PAID_OUT, notes_txt=["Ask about the fees"])
    with pytest.raises(tieout.InputError, match=r'under \[sources."notes.txt"\], put: ignore = true'):
        january()
    books(settings='[sources."notes.txt"]\nignore = true')
    assert january().revenue.gross == 100


@pytest.mark.parametrize("folder", ["books/sources/out", "books/closes/2025-01"])
def test_outputs_go_neither_among_the_downloads_nor_among_the_signed_closes(folder):
    books(PAID_OUT)
    with pytest.raises(tieout.InputError, match="--out: is among"):
        january(output_dir=folder)


def test_an_empty_workspace_says_what_to_put_where():
    with pytest.raises(tieout.InputError, match="has no export and no statement"):
        tieout.close(books())


def test_days_that_no_file_covers_are_named_and_the_advice_proves_a_new_account():
    books(bank_csv=["Date,Description,Amount,Balance", "2025-01-28,Capital,200.00,200.00", "2025-01-31,Fee,-5,195.00"])
    (found,) = exceptions(january())
    assert (found["at"], found["amount"]) == ("bank.csv:2", "195.00")
    assert "covers 2025-01-01 to 2025-01-27" in found["what"]
    books(settings=f"[close]\n{found['action'].split('put: ')[1]}")
    result = january(journal="beancount")
    assert (outcomes(result), exceptions(result)) == ({"Balance bank EUR": "ties"}, [])
    assert bean_check(result.output_dir / "journal.beancount") == ""


def test_a_line_dated_across_the_periods_edge_is_an_exception():
    lines = ["01-01,A,1,101", "02-02,B,40,141", "01-20,C,1,142", "01-25,D,1,143", "02-10,E,1,144"]
    books(bank_csv=["Date,Description,Amount,Balance", *(f"2025-{line}" for line in lines)])
    assert [(row["kind"], row["amount"], row["at"]) for row in exceptions(january())] == [
        ("line_out_of_period", "40.00", "bank.csv:3")
    ]


def test_a_shops_order_with_no_payment_is_an_exception_only_in_its_own_period():
    placed = {"#1": "2024-12-20", "#2": "2025-01-05", "#3": "2025-01-06", "#4": "2025-02-02"}
    orders = [f"{name},a@example.com,paid,{on} 10:00:00 +0100,EUR,{name[1]}0.00" for name, on in placed.items()]
    books(
        orders_csv=["Name,Email,Financial Status,Created at,Currency,Total", *orders],
        sales_csv=["Name,Kind,Gateway,Created At,Status,Amount,Currency", "#2,sale,cash,2025-01-05,success,20.00,EUR"],
    )
    listed = {row["kind"]: row["amount"] for row in exceptions(january())}
    assert listed == {"paid_without_payment": "30.00", "doubtful_source": "30.00", "takings_unproved": "20.00"}
