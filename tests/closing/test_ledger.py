"""The Ledger proof. Each trial balance is written by hand, as the firm's accounting package would have it."""

from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest
from business import write_lines
from closes import balances, bean_check, books, charge, decide, exceptions, payout, sign, statement
from released.dollar_firm import firm as dollar_firm
from support import csv_rows, read_json

import tieout

pytestmark = pytest.mark.slow

ROWS = [charge(1, "01-02", "1000.00", "10.00", "po_1"), payout("po_1", "01-10", "990.00")]
ROWS += [charge(2, "01-30", "300.00", "3.00"), charge(3, "02-02", "100.00", "1.00")]
STATED = ["account,date,currency,balance", "stripe,2024-12-31,EUR,0", "stripe,2025-01-31,EUR,297"]
STATED += ["stripe,2025-02-28,EUR,396"]
CODES = '[accounts]\nbank = "090"\nclearing = "615"\nin_transit = "616"\n'
POSTED, TO_POST = {"090": 1090, "615": 297}, {"090": 1090, "616": -990}
EVE, JANUARY, FEBRUARY = "31 December 2024", "31 January 2025", "28 February 2025"
INVOICES = "Invoice No,Client,Date,Due date,Amount,Amount paid,Currency"


def trial_balance(day, accounts, name=None, stamp=""):
    """Debits are positive, and equity takes the rest."""
    rows = {**accounts, "Retained earnings": -sum(map(Decimal, accounts.values()))}
    lines = [f"{its},{max(Decimal(figure), 0)},{max(-Decimal(figure), 0)}" for its, figure in rows.items()]
    header = ["Trial Balance", f"As at {day}", "Account,Debit,Credit"]
    write_lines(Path("books/sources", f"{name or day}.csv"), *header, *lines, stamp)


def shop(settings=CODES, stated=STATED, lines=()):
    books(ROWS, settings, **({"stated_csv": stated} if stated else {}))
    statement("01-01", "02-28", *lines, ("01-11", "990.00", "STRIPE"), opening="100.00")


def closed(period="2025-01", **options):
    """The proof, the sizes of the ledger's open exceptions, and the result."""
    result = tieout.close("books", period=period, **options)
    (proof,) = (proof for proof in result.proofs if proof.name == "Ledger")
    rows = [row for row in exceptions(result) if row["status"] == "open"]
    sizes = [row["amount"] and Decimal(row["amount"]) for row in rows if row["kind"].startswith(("ledger", "trial"))]
    return proof, sizes, result


def test_with_no_trial_balance_there_is_no_such_proof():
    shop()
    result = tieout.close("books", period="2025-01")
    assert ([proof for proof in result.proofs if proof.name == "Ledger"], result.ledger) == ([], [])


@pytest.mark.parametrize(("ledger", "words"), [(POSTED, "journal posted"), (TO_POST, "journal still to post")])
def test_it_ties_with_the_journal_posted_or_not_and_says_which(ledger, words):
    shop()
    trial_balance(JANUARY, ledger)
    proof, _, result = closed(xlsx=True)
    assert (proof.outcome, words in proof.detail, result.open_exceptions) == ("ties", True, 0)
    shown = {row["account"]: row["ledger"] for row in csv_rows(result.output_dir / "balances.csv") if row["ledger"]}
    assert {code: Decimal(figure) for code, figure in shown.items()} == {"615": 0, "616": 0} | ledger
    for row in read_json(result.output_dir / "close.json")["ledger"]:
        assert row["ours"] - row["to_post"] == row["ledger"]
    assert "Against the ledger" in (result.output_dir / "close.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("ledger", "sizes"),
    [
        (POSTED | {"615": 547}, [250]),
        (TO_POST | {"615": 250}, [250]),
        (POSTED | {"615": 257, "616": 40}, [-40]),
        ({"090": 1090}, [-297]),
        (POSTED | {"090": 1085, "616": 7}, [7, -5]),
    ],
    ids=["posted", "to post", "between two of ours", "a part of the journal", "two"],
)
def test_one_wrong_posting_is_one_exception_of_its_size(ledger, sizes):
    shop()
    trial_balance(JANUARY, ledger)
    proof, found, result = closed(sign="A. Weber")
    assert (proof.outcome, found, result.close_dir) == ("differs", sizes, None)


def test_accounts_may_share_a_code_and_go_by_their_usual_names():
    shop('[accounts]\nclearing = "Stripe"\nin_transit = "Stripe"')
    trial_balance(JANUARY, {"Assets:Stripe": -990, "DE02120300000000202051": 1090})
    proof, _, result = closed()
    assert (proof.outcome, [(figure.ours, figure.to_post) for figure in result.ledger]) == (
        "ties", [(1090, 0), (297, 297 + 990)],
    )  # fmt: skip
    trial_balance(JANUARY, {"Assets:Stripe": 297, "Fees:Stripe": 13})
    with pytest.raises(tieout.InputError, match=r"could be 'Assets:Stripe' .* or 'Fees:Stripe'"):
        closed()


def test_one_of_another_day_or_with_none_of_our_accounts_proves_nothing():
    shop()
    trial_balance("3 February 2025", POSTED)
    proof, sizes, _ = closed()
    assert (proof.outcome, sizes, proof.action) == ("unproved", [], "Export the trial balance as at 2025-01-31.")
    trial_balance(JANUARY, {"Current account": 1090})
    proof, sizes, result = closed()
    assert (proof.outcome, sizes, "[accounts]" in proof.action, result.ledger) == ("unproved", [""], True, [])
    shop('[accounts]\nbank = "Current account"')
    proof, _, _ = closed()
    assert (proof.outcome, "no account called stripe clearing" in proof.detail) == ("ties", True)


def test_it_does_not_say_that_the_journal_is_posted_where_no_account_shows_that():
    shop('[accounts]\nbank = "090"\n')
    trial_balance(JANUARY, {"090": 1090})
    proof, _, _ = closed()
    assert (proof.outcome, "posted" in proof.detail) == ("ties", False)


def test_of_two_of_one_day_the_later_is_used_if_they_show_which_that_is():
    shop()
    trial_balance(JANUARY, POSTED, "a")
    trial_balance(JANUARY, TO_POST, "b")
    proof, _, _ = closed()
    assert (proof.outcome, "journal posted" in proof.detail) == ("ties", True)
    trial_balance(JANUARY, POSTED | {"615": 547}, "b")
    proof, sizes, _ = closed()
    assert (proof.outcome, sizes, proof.action) == ("unproved", [250], "Keep only the latest.")
    stamp = '"Accrual Basis Monday, February 3, 2025 {} GMT+01:00"'
    trial_balance(JANUARY, POSTED, "a", stamp.format("11:00 AM"))
    trial_balance(JANUARY, POSTED | {"615": 547}, "b", stamp.format("01:00 PM"))
    assert closed()[0].outcome == "differs"


def test_a_signed_difference_is_not_raised_again_but_a_new_one_is():
    shop()
    trial_balance(JANUARY, POSTED | {"615": 547})
    sign("books", "2025-01")
    for clearing, outcome, sizes in (
        (646, "differs", []),
        (547, "differs", []),
        (666, "differs", [20]),
        (396, "ties", []),
    ):
        trial_balance(FEBRUARY, POSTED | {"615": clearing})
        proof, found, _ = closed("2025-02")
        assert (proof.outcome, found) == (outcome, sizes)


def test_the_day_before_the_start_opens_what_nobody_else_states():
    shop(CODES + 'gift_cards = "830"\nreserves = "617"', lines=[("01-02", "700.00", "STRIPE")])
    kept = {"830": -500, "617": 80}
    trial_balance(EVE, {"090": 100, "616": 700} | kept)
    trial_balance(JANUARY, POSTED | {"090": 1790} | kept)
    proof, _, result = closed(journal="beancount", sign="A. Weber")
    assert (proof.outcome, result.open_exceptions) == ("ties", 0)
    opened = {"gift_cards": -500, "reserves": 80, "in_transit": 700}
    assert balances(result, "opening") == {"bank": 100, "opening": -380} | opened
    assert bean_check(result.output_dir / "journal.beancount") == ""
    (explained,) = tieout.explain("830", result.close_dir)
    assert [(row["file"], row["line"]) for row in explained.rows] == [(f"{EVE}.csv", 6)]
    for day in EVE, JANUARY:
        Path(f"books/sources/{day}.csv").unlink()
    trial_balance(FEBRUARY, {"090": 1790, "615": 396} | kept)
    assert closed("2025-02")[0].outcome == "ties"


@pytest.mark.parametrize(
    ("at_the_start", "at_the_end", "opening", "has_catch_up", "sizes"),
    [
        (0, 31, -59, True, []),
        (0, 0, -59, True, []),
        (0, -28, -59, True, []),
        (-59, -28, -59, False, []),
        (-100, -69, -100, False, []),
        (-50, -19, -59, False, [9]),
    ],
    ids=["only the journal posted", "neither", "both", "kept already", "with more", "with less"],
)
def test_deferred_revenue_is_caught_up_unless_the_ledger_keeps_it(
    at_the_start, at_the_end, opening, has_catch_up, sizes
):
    """90 for December to February, of which January earns 31."""
    header = f"{INVOICES},Service start,Service end"
    invoice = "INV-1,Alder Ltd,2024-12-01,2025-01-01,90.00,0,EUR,2024-12-01,2025-02-28"
    books(settings='[accounts]\nbank = "090"\ndeferred = "835"', invoices_csv=[header, invoice])
    statement("01-01", "02-28", ("01-11", "-5.00", "RENT"), opening="100.00")
    trial_balance(EVE, {"090": 100, "835": at_the_start})
    trial_balance(JANUARY, {"090": 95, "835": at_the_end})
    proof, found, result = closed()
    assert (proof.outcome, found, balances(result, "opening")["deferred"]) == (
        "differs" if sizes else "ties",
        sizes,
        opening,
    )
    assert (result.output_dir / "journal_catch_up.csv").exists() == has_catch_up
    assert ("Post the catch-up journal" in proof.action) == (at_the_end >= 0)
    if at_the_start == -100:
        sign("books", "2025-01")
        assert balances(tieout.close("books", period="2025-02"))["deferred"] == -41


def test_an_opening_that_no_signed_close_hands_on_is_named():
    shop(CODES + "[close]\nstart = 2025-01-01")
    trial_balance(EVE, {"090": 100})
    assert "once the earlier periods are signed" in closed("2025-02")[0].detail


def test_it_overrides_no_stated_balance_and_that_difference_is_raised_once():
    shop()
    trial_balance(EVE, {"090": 160})
    trial_balance(JANUARY, POSTED | {"090": 1150})
    proof, sizes, result = closed()
    assert (proof.outcome, sizes, balances(result, "opening")["bank"]) == ("differs", [60], 100)


def test_a_balance_that_no_processor_states_goes_on_from_the_ledgers_and_proves_nothing_else():
    shop(stated=None)
    trial_balance(JANUARY, POSTED | {"615": 337})
    proof, sizes, _ = closed()
    assert (proof.outcome, sizes) == ("unproved", [])
    trial_balance(EVE, {"090": 100, "615": 40})
    proof, _, result = closed()
    assert (proof.outcome, result.accounts[0].proof, result.accounts[0].closing) == ("ties", "unproved", None)
    sign("books", "2025-01")
    trial_balance(FEBRUARY, POSTED | {"615": 337 + 99 + 5})
    assert closed("2025-02")[1] == [5]


@pytest.mark.parametrize(
    ("ledger", "sizes"),
    [
        ({"090": 150, "Accounts Receivable (A/R)": 1500 - 30, "Takings to apply to invoices": -20}, []),
        ({"090": 550, "Accounts Receivable (A/R)": 1500 - 50}, []),
        ({"090": 550, "Accounts Receivable (A/R)": 1500, "Takings to apply to invoices": -450}, []),
        ({"090": 150, "Accounts Receivable (A/R)": 1500 - 50 + 9}, [9]),
    ],
    ids=["a receipt that it lacks", "one that only its bank has", "one in holding", "a wrong posting"],
)
def test_debtors_are_net_of_unapplied_cash_of_holding_and_of_receipts_to_record(ledger, sizes):
    invoices = [
        "INV-1,Alder Ltd,2025-01-03,2025-02-03,400.00,0,EUR",
        "INV-2,Birch Ltd,2025-01-04,2025-02-04,1100,0,EUR",
    ]
    books(settings='[accounts]\nbank = "090"', invoices_csv=[INVOICES, *invoices])
    statement("01-01", "01-31", ("01-11", "400.00", "ALDER LTD", "INV-1"), ("01-12", "50.00", "X"), opening="100.00")
    trial_balance(JANUARY, ledger)
    proof, found, _ = closed()
    assert (proof.outcome, found) == ("differs" if sizes else "ties", sizes)


def test_on_the_cash_basis_the_debtors_are_not_compared():
    invoices = [INVOICES, "INV-1,Alder Ltd,2025-01-03,2025-02-03,400.00,0,EUR"]
    books(settings='[accounts]\nbank = "090"\nreceivables = "610"', invoices_csv=invoices)
    statement("01-01", "01-31", ("01-11", "-5.00", "RENT"), opening="100.00")
    trial_balance(JANUARY, {"090": 95}, stamp='"Cash Basis Monday, February 3, 2025 11:00 AM GMT+01:00"')
    proof, _, _ = closed()
    assert (proof.outcome, "cash basis" in proof.detail) == ("ties", True)


@pytest.mark.parametrize(
    ("bank", "debtors", "rates", "kinds"),
    [
        (900, 750, [0, 0], []),
        (972, 800, [72, 50], []),
        (900, 1050, [0, 50], ["ledger_differs"]),
        (903, 750, [0, 0], ["ledger_rates_differ"]),
    ],
    ids=["revalued", "not revalued", "a wrong posting", "other rates"],
)
def test_what_only_the_rates_make_is_shown_apart(bank, debtors, rates, kinds):
    dollar_firm(settings='[close]\ntakings = "not invoiced"\n[accounts]\nbank = "090"')
    write_lines("books/sources/invoices.csv", INVOICES, "INV-1,Alder Ltd,2025-01-03,2025-02-03,1000.00,0,USD")
    trial_balance(JANUARY, {"090": bank, "Accounts Receivable (A/R) - USD": debtors, "Accounts Receivable (A/R)": 0})
    _, _, result = closed()
    assert [figure.rates for figure in result.ledger] == rates
    assert [row["kind"] for row in exceptions(result) if row["kind"].startswith("ledger")] == kinds


def test_a_bank_account_that_the_package_never_revalues_ties_month_after_month():
    dollar_firm(settings='[accounts]\nbank = "090"')
    trial_balance(JANUARY, {"090": 972})
    sign("books", "2025-01")
    trial_balance(FEBRUARY, {"090": 972 + 148 + 444})
    proof, _, result = closed("2025-02")
    assert (proof.outcome, result.ledger[0].rates, result.ledger[0].day) == ("ties", 164, date(2025, 2, 28))


def test_what_is_undecided_comes_before_correcting_a_ledger_that_is_right():
    books(ROWS, CODES, stated_csv=STATED)
    statement("01-01", "02-28", ("01-11", "990.00", "MERCHANT SETTLEMENT"), opening="100.00")
    trial_balance(JANUARY, POSTED)
    proof, _, result = closed()
    assert proof.action.startswith("First decide the 1 open exception about receipts, payouts and transfers")
    (missing,) = (row for row in read_json(result.output_dir / "exceptions.json") if row["kind"] == "payout_missing")

    decide("books", (missing["key"], "accept"))
    assert closed()[0].action.startswith("Find what was posted wrongly")

    decide("books", (missing["key"], "pair", missing["candidates"][0]["to"]))
    assert closed()[0].outcome == "ties"


def test_an_acceptance_lets_it_be_signed():
    shop()
    trial_balance(JANUARY, POSTED | {"615": 547})
    decide("books", (exceptions(closed()[2], "ledger_differs")[0]["key"], "accept"))
    assert closed(sign="A. Weber")[2].close_dir


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ('bank = "090"\nclearing = 90', "the code '90' of `clearing` is that of `bank` too"),
        ('receivables = "615"\nclearing = "615"', "is that of `receivables` too"),
        ('clearing = "091"', "'091' of `clearing` is a bank account in ledger.csv:4"),
        ('clearing = "610"', "'610' of `clearing` is its receivables in ledger.csv:5"),
    ],
)
def test_no_journal_for_xero_posts_to_a_bank_account_or_to_its_receivables(settings, complaint):
    shop(f"[accounts]\nsales = 200\nfees = 404\nin_transit = 616\n{settings}")
    rows = "091,Savings,Bank,5.00,", "610,Accounts Receivable,Current Asset,,5.00"
    header = "Trial Balance", f"As at {JANUARY}", "Account Code,Account,Account Type,Debit,Credit"
    write_lines("books/sources/ledger.csv", *header, *rows)
    with pytest.raises(tieout.InputError, match=complaint):
        tieout.close("books", period="2025-01", journal="xero")
