"""Foreign money stands at the closing rate. Each expected figure is worked out by hand from `RATES`."""

import shutil
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

import pytest
from business import write_lines
from closes import balances, bean_check, decide, exceptions, posted, sign
from released.dollar_firm import BANK, DOLLARS, FEBRUARY, JANUARY, RATES, STATED, firm
from support import csv_rows

import tieout
from tieout.books import steps
from tieout.books.runner import steps_in

pytestmark = pytest.mark.slow

TO_EXCHANGE, CLEARING, IN_TRANSIT = "Exchange differences", "stripe clearing", "Payouts in transit"


def row_of(result, role):
    return next(row for row in csv_rows(result.output_dir / "balances.csv") if row["role"] == role)


def test_the_first_month_opens_at_the_eves_rate_and_the_banks_change_is_in_no_journal():
    result = tieout.close(firm(), period="2025-01", journal="beancount")
    assert balances(result, "opening") == {"bank": 738, "clearing": 82, "opening": -820}
    assert {role: balances(result)[role] for role in ("bank", "clearing", "in_transit")} == {
        "bank": 900, "clearing": 450, "in_transit": 150,
    }  # fmt: skip
    assert result.in_transit == 150
    assert posted(result) == {"Sales": -800, CLEARING: 450 - 82, IN_TRANSIT: 150 + 234, TO_EXCHANGE: 48}
    assert balances(result)["exchange_differences"] == 48 + 72
    assert not (result.output_dir / "journal_catch_up.csv").exists()
    assert bean_check(result.output_dir / "journal.beancount") == ""
    (explained,) = tieout.explain("Exchange differences", "books")
    assert sum(row["value"] for row in explained.rows) == 120


@pytest.mark.parametrize("is_put_away", [False, True])
def test_a_signed_month_is_carried_on_and_what_is_nil_has_no_value(is_put_away):
    january = sign(firm(), "2025-01")
    if is_put_away:
        firm(FEBRUARY, BANK[2:], {"2025-02-28": 0}, {on: RATES[on] for on in ("2025-02-01", "2025-02-28")})
    february = tieout.close("books", period="2025-02", journal="beancount")
    assert balances(february, "opening") == balances(january)
    assert balances(february).keys() == {"bank", "sales", "exchange_differences", "opening"}
    assert balances(february)["bank"] == 1400
    # The bank feed credits the payouts at 234, 148 and 444.
    assert posted(january, february) == {"Sales": -800, CLEARING: -82, IN_TRANSIT: 826, TO_EXCHANGE: 56}
    assert bean_check(february.output_dir / "journal.beancount") == ""


def test_two_months_at_once_post_what_they_do_one_by_one():
    result = tieout.close(firm(), from_date="2025-01-01", to_date="2025-02-28")
    assert posted(result) == {"Sales": -800, CLEARING: -82, IN_TRANSIT: 826, TO_EXCHANGE: 56}


def test_a_payout_on_its_way_at_the_start_opens_at_the_eves_rate():
    result = tieout.close(firm(), period="2025-02")
    assert balances(result, "opening")["in_transit"] == 150
    assert posted(result) == {CLEARING: -450, IN_TRANSIT: 148 + 444 - 150, TO_EXCHANGE: 8}


def test_a_reserve_is_revalued_in_its_processors_journal_month_after_month():
    rows = [JANUARY[0], ("01-10", -100, "risk_reserved_funds", "re_1")]
    stated = {"2024-12-31": 0, "2025-01-31": 900, "2025-02-28": 900}
    bank = [BANK[0], "2025-03-12,RENT,-100.00,USD,800.00"]
    january = sign(firm(rows, bank, stated), "2025-01")
    february = tieout.close("books", period="2025-02")
    assert [posted(month)["Processor reserves"] for month in (january, february)] == [75, -5]
    firm(rows, bank, stated, settings='[accounts]\nleave_out = ["stripe"]')
    assert posted(tieout.close("books", period="2025-02")) == {}


def test_a_balance_that_no_file_states_waits_until_one_does():
    january = sign(firm(stated={}), "2025-01")
    assert posted(january)[CLEARING] == 800 - 240 - 156
    assert any("No file states the balance of stripe in USD" in note for note in january.notes)
    firm(stated={"2025-01-31": 600, "2025-02-28": 0})
    assert "clearing" not in balances(tieout.close("books", period="2025-02"))


def test_a_closing_rate_from_before_the_period_is_an_exception():
    january = {on: rate for on, rate in RATES.items() if on < "2025-02"}
    (stale,) = exceptions(tieout.close(firm(rates=january), period="2025-02"), "closing_rate_stale")
    assert (stale["amount"], "at the rate of 2025-01-31" in stale["what"]) == ("2000.00", True)
    assert exceptions(tieout.close(firm(), period="2025-02"), "closing_rate_stale") == []


def test_with_no_closing_rate_the_value_is_blank_and_the_next_close_makes_up_for_it():
    rates = {on: rate for on, rate in RATES.items() if on != "2025-01-31"}
    rates |= {"2024-12-31": "0.82", "2025-01-17": "0.80", "2025-02-18": "0.74"}
    january = sign(firm(rates=rates, settings="[fx_rates]\nmax_age_days = 12"), "2025-01")
    assert (row_of(january, "clearing")["closing"], january.in_transit) == ("", None)
    assert any("Balances in USD are not revalued on 2025-01-31" in note for note in january.notes)
    february = tieout.close("books", period="2025-02")
    assert posted(january, february) == {"Sales": -800, CLEARING: -82, IN_TRANSIT: 826, TO_EXCHANGE: 56}


def test_a_lost_payout_that_is_posted_elsewhere_leaves_nothing_in_transit():
    bank = [*BANK[:2], "2025-02-19,STRIPE,600.00,USD,1800.00", "2025-03-12,RENT,-100.00,USD,1700.00"]
    sign(firm(bank=bank), "2025-01")
    (missing,) = exceptions(tieout.close("books", period="2025-02"), "payout_missing")
    Path("books/decisions.csv").unlink(missing_ok=True)
    decide("books", (missing["key"], "post to", "bad_debts"))
    closing = balances(tieout.close("books", period="2025-02"))
    assert (closing["bad_debts"], "in_transit" in closing) == (156, False)


def test_a_payout_that_arrives_in_pounds_leaves_nothing_in_transit():
    firm(JANUARY, [*BANK[:2], "2025-03-12,RENT,-100.00,USD,1100.00"], STATED | {"2025-02-28": 600})
    lines = "2024-12-20,RENT,-1.00,0.00", "2025-02-02,STRIPE,145.00,145.00", "2025-03-12,RENT,-1.00,144.00"
    write_lines("books/sources/pounds.csv", "Date,Description,Amount,Balance", *lines)
    sign("books", "2025-01")
    draft = tieout.close("books", period="2025-02")
    (missing,), (line,) = exceptions(draft, "payout_missing"), tieout.explain("pounds.csv:3", draft.output_dir)
    Path("books/decisions.csv").unlink(missing_ok=True)
    decide("books", (missing["key"], "pair", line.facts["key"]))
    assert "in_transit" not in balances(tieout.close("books", period="2025-02"))


def test_what_an_earlier_release_did_not_revalue_is_caught_up_once_and_apart():
    shutil.copytree(DOLLARS, "books")
    firm(settings='[accounts]\nexchange_differences = "499"\nclearing = "615"\nin_transit = "616"')
    february = tieout.close("books", period="2025-02", sign="A. Weber", journal="xero")
    lines = csv_rows(february.output_dir / "journal_catch_up_xero.csv")
    assert {line["*AccountCode"]: Decimal(line["*Amount"]) for line in lines} == {"499": 48, "615": -36, "616": -12}
    assert {(line["*Narration"], line["*Date"]) for line in lines} == {("250131-catchup", "31 Jan 2025")}
    assert posted(february) == {"615": -450, "616": 442, "499": 8}
    assert balances(february, "opening") == {"bank": 900, "clearing": 450, "in_transit": 150, "opening": -1500}
    assert any("Post each part that it lacks" in note for note in february.notes)
    (explained,) = tieout.explain("journal_catch_up.csv:2", february.close_dir)
    assert sum(row["value"] for row in explained.rows) == 48
    assert not list(tieout.close("books", period="2025-03").output_dir.glob("journal_catch_up*"))


def test_a_balance_that_is_not_revalued_publishes_nothing(monkeypatch):
    def broken(*arguments):
        sound = steps_in(*arguments)
        text = f"from ({sound['revalued_money'].text}) where debit <> 'bank'"
        return sound | {"revalued_money": replace(sound["revalued_money"], text=text)}

    monkeypatch.setattr(steps, "steps_in", broken)
    with pytest.raises(tieout.RunError, match=r"money_at_closing_rate: bank in USD should be 900\.00, and is 972\.00"):
        tieout.close(firm(), period="2025-01")
