"""The decision `post to` sends an exception's money to an account."""

from decimal import Decimal

import pytest
from business import Row
from closes import balances, bean_check, books, charge, day, decide, exceptions, payout, posted, sign, statement

import tieout
from tieout.model.period import Period, period_named

pytestmark = pytest.mark.slow

INVOICES = [
    "Invoice No,Client,Date,Due date,Amount,Open balance,Currency",
    "INV-1,Alder Ltd,2025-01-03,2025-02-03,900.00,400.00,EUR",
]
STRIPE = [
    charge(1, "01-02", "1000.00", payout="po_1"),
    Row("txn_2", day("01-02"), "transfer", Decimal("-900.00"), payout="po_1"),
    payout("po_1", "01-05", "100.00"),
    charge(3, "02-02", "50.00"),
    Row("txn_4", day("02-02"), "transfer", Decimal("-50.00")),
]
STATED = ["account,date,currency,balance", *(f"stripe,{on},EUR,0" for on in ("2024-12-31", "2025-01-31", "2025-02-28"))]


def firm():
    statement(
        "01-01", "02-28", ("01-20", "70.00", "J Smith", "DIRECTORS LOAN"), ("02-20", "-20.00", "", "Directors loan")
    )
    return books(STRIPE, '[close]\ntakings = "not invoiced"\n', invoices_csv=INVOICES, balances_csv=STATED)


def key_of(result, kind):
    (found,) = exceptions(result, kind)
    return found["key"]


def test_it_is_posted_once_holds_on_words_and_kinds_and_is_reversed_when_taken_out():
    draft = tieout.close(root := firm(), period="2025-01")
    lost = key_of(draft, "payout_missing"), "post to", "Bad debts"
    others = [
        (key_of(draft, "debtors_differ"), "post to", "Petty cash"),
        ("transfer", "post to", "Sellers' share"),
        ("directors loan", "post to", "Loan account"),
    ]
    decide(root, lost, *others)
    january = tieout.close(root, period="2025-01", sign="A. Weber", journal="beancount")
    assert (january.reasons_not_signed, january.warnings, january.missing_payouts) == ([], [], 0)
    assert posted(january) == {"Sales": -1000, "Sellers' share": 900, "Bad debts": 100}
    assert balances(january) == {"bank": 70, "receivables": 400, "sales": -1900, "bad_debts": 100, "decided": 1330}
    assert bean_check(january.output_dir / "journal.beancount") == ""

    february = tieout.close(root, period="2025-02")
    assert (february.open_exceptions, posted(february)) == (0, {"Sales": -50, "Sellers' share": 50})
    assert balances(february, "moved") == {"bank": -20, "sales": -50, "decided": 70}
    assert tieout.explain("Loan account", output_dir=february.output_dir)[0].facts["closing"] == -50

    (root / "decisions.csv").unlink()
    decide(root, others[0], others[2])
    february = tieout.close(root, period="2025-02")
    assert posted(february) == {
        "Sales": -50, "Sellers' share": -900, "Suspense": 950, "Bad debts": -100, "Payouts in transit": 100,
    }  # fmt: skip
    assert [row["amount"] for row in exceptions(february) if row["status"] == "open"] == ["-900.00", "100.00", "-50.00"]


def test_no_decision_moves_an_account_that_a_proof_holds():
    decide(root := firm(), ("directors loan", "post to", "receivables"))
    with pytest.raises(tieout.InputError, match="is an account that only rows of files can move"):
        tieout.close(root, period="2025-01")


@pytest.mark.parametrize(
    "days", [("01-01", "01-31"), ("01-01", "03-31"), ("01-02", "01-09"), ("01-02", ""), ("", "01-09"), ("", "")]
)
def test_a_key_gives_its_period_back(days):
    period = Period(*(day(text) if text else None for text in days))
    assert period_named(period.name) == period


def test_a_changed_decision_reaches_a_row_that_is_put_away_and_a_lost_payout_may_still_arrive():
    statement("01-01", "01-31", ("01-20", "70.00", "J Smith", "DIRECTORS LOAN"))
    root = books([charge(1, "01-02", "100.00", payout="po_1"), payout("po_1", "01-05", "100.00")], balances_csv=STATED)
    lost = key_of(tieout.close(root, period="2025-01"), "payout_missing"), "post to", "bad_debts"
    decide(root, lost, ("directors loan", "post to", "Loan account"))
    sign(root, "2025-01")

    (root / "decisions.csv").unlink()
    decide(root, lost, ("directors loan", "post to", "other"))
    statement("02-01", "02-28", opening="70.00")
    february = tieout.close(root, period="2025-02")
    assert (balances(february, "moved"), exceptions(february)) == ({"decided": 70, "other": -70}, [])

    statement("02-01", "02-28", ("02-25", "100.00", "Stripe", "Payout po_1"), opening="70.00")
    february = tieout.close(root, period="2025-02")
    assert (posted(february), exceptions(february)) == ({"Bad debts": -100, "Payouts in transit": 100}, [])
    assert balances(february) == {"bank": 170, "sales": -100, "other": -70}
