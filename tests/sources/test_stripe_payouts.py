"""Stripe's balance summary and its exports of payouts, as they are read. All rows are made up."""

import pytest
from downloads import handed, refused, without

ITEMIZED = """\
payout_id,effective_at_utc,currency,gross,fee,net,reporting_category,balance_transaction_id,payout_status
po_1,2024-10-07 00:00:00,eur,75.00,0.00,75.00,payout,t4,failed
po_1,2024-10-08 01:00:00,eur,-75.00,0.00,-75.00,payout_reversal,t5,failed
po_2,2024-10-14 00:00:00,eur,66.00,0.00,66.00,payout,t7,paid
"""
LIST = """\
id,Amount,Created (UTC),Currency,Arrival Date (UTC),Status,Balance Transaction,Failure Balance Transaction
po_1,75.00,2024-10-04 01:00,eur,2024-10-07 00:00,failed,t4,t5
po_2,66.00,2024-10-12 01:00,eur,2024-10-14 00:00,paid,t7,
"""
HISTORY = """\
id,Type,Source,Amount,Fee,Net,Currency,Created (UTC),Available On (UTC)
t4,payout,po_1,-75.00,0.00,-75.00,eur,2024-10-04 01:00,2024-10-07 00:00
t5,payout_failure,po_1,75.00,0.00,75.00,eur,2024-10-08 01:00,2024-10-08 01:00
t7,payout,po_2,-66.00,0.00,-66.00,eur,2024-10-12 01:00,2024-10-14 00:00
"""
UNNAMED = """\
balance_transaction_id,created_utc,currency,gross,fee,net,reporting_category
t4,2024-10-04 01:00:00,eur,-75.00,0,-75.00,payout
t5,2024-10-08 01:00:00,eur,75.00,0,75.00,payout_reversal
"""
TURNED = ITEMIZED.replace(",75", ",+75").replace(",-75", ",75").replace(",+75", ",-75").replace(",66", ",-66")
HEADER = ITEMIZED.splitlines(keepends=True)[0]


def summary(start="2024-10-01", end="2024-10-31", opening="10.00", closing="20.00", currency="eur"):
    return (
        "category,description,net_amount,currency\n"
        f"starting_balance,Starting balance ({start}),{opening},{currency}\n"
        f"starting_balance_available,Available balance ({start}),1.00,{currency}\n"
        f"ending_balance,Ending balance ({end}),{closing},{currency}\n"
    )


def stated(*files):
    return sorted(f"{one.closing.day} {one.closing.amount:.0f} {one.currency}" for one in handed(*files).statements)


@pytest.mark.parametrize(
    "files",
    [
        [ITEMIZED],
        [TURNED],
        [LIST],
        [ITEMIZED, TURNED],
        [LIST, ITEMIZED, HISTORY],
        [LIST, UNNAMED],
        [UNNAMED, ITEMIZED],
        [without(ITEMIZED, "balance_transaction_id"), HISTORY],
        [without(ITEMIZED, "net")],
        [LIST.replace("failed,t4,t5", "paid,t4,").replace("paid,t7", "in_transit,t7"), LIST],
    ],
)
def test_a_payout_counts_once_whichever_exports_hold_it(files):
    read = handed(*files)
    assert sorted(read.cash("id kind amount payout_id")) == [
        "t4 payouts -75 po_1",
        "t5 failed_payouts 75 po_1",
        "t7 payouts -66 po_2",
    ]
    assert (read.revenue("id"), read.warnings) == ([], [])


@pytest.mark.parametrize("figures", ["100,1.5,101.5", "-100,1.5,-101.5", "100,-1.5,101.5", "101.5,1.5,100", "100,1.5,"])
def test_a_payouts_fee_is_a_cost_whatever_the_signs(figures):
    row = f"po_1,2024-10-07 09:00:00,eur,{figures},payout,t1,paid\n"
    assert handed(HEADER + row).cash("amount fee") == ["-100 1.5"]


def test_a_payout_with_the_other_sign_was_drawn_from_the_bank():
    drawn = "po_3,2024-10-20 00:00:00,eur,-9.00,0.00,-9.00,payout,t8,paid\n"
    assert handed(ITEMIZED + drawn).cash("kind amount", id="t8") == ["payouts 9"]


def test_a_reversal_after_the_reports_days_is_known_by_its_column():
    text = HEADER.replace("\n", ",payout_reversed_at\n") + "po_1,2024-10-30,eur,5,0,5,payout,t1,failed,2024-11-02\n"
    assert handed(text).cash("kind date amount") == ["payouts 2024-10-30 -5", "failed_payouts 2024-11-02 5"]


def test_the_list_dates_a_payout_on_its_arrival_unless_a_person_made_it():
    text = (
        "id,Amount,Created (UTC),Currency,Arrival Date (UTC),Status,Automatic\n"
        "po_1,1.00,2024-10-04 01:00,eur,2024-10-07 00:00,pending,true\n"
        "po_2,2.00,2024-10-05 01:00,eur,2024-10-08 00:00,in_transit,false\n"
        "po_3,3.00,2024-10-06 01:00,eur,2024-10-09 00:00,canceled,true\n"
    )
    read = handed(text)
    assert read.cash("id date") == ["po_1 2024-10-07T00:00:00Z", "po_2 2024-10-05T01:00:00Z"]
    assert read.rows("left_rows", "line reason") == ["4 payouts that were cancelled"]


def test_the_history_dates_a_payout_on_its_arrival_beside_a_summary():
    assert handed(HISTORY).cash("date", id="t7") == ["2024-10-12T01:00:00Z"]
    assert handed(HISTORY, summary()).cash("date", id="t7") == ["2024-10-14T00:00:00Z"]


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ([ITEMIZED, LIST.replace("66.00", "67.00")], "'po_2' is 67.00 EUR here but 66.00 EUR at 1.csv:4"),
        ([without(ITEMIZED, "balance_transaction_id"), UNNAMED], "column of its balance transaction"),
        ([LIST.replace("paid", "odd")], "'odd' is not a status of a payout"),
        ([without(LIST, "Arrival Date (UTC)")], "no column 'arrival_date_utc'"),
        ([ITEMIZED.replace("payout_reversal", "charge")], "'charge' is neither a payout"),
        ([summary().replace(" (2024-10-31)", "")], "1.csv:4: 'Ending balance' does not give the balance's day"),
        ([summary().rsplit("ending", 1)[0]], "the summary has no ending_balance in EUR"),
        ([LIST.replace("eur", "EUR.", 1)], "1.csv:2: 'EUR.' is not a currency"),
        ([summary(end="2024-09-30")], "before it starts"),
        ([summary(), summary("2024-11-01", "2024-11-30", "21.00")], "on 2024-10-31 is 21.00 here, but 20.00"),
        ([summary(), "account,date,currency,balance\nstripe,2024-10-31,EUR,5\n"], "is 5.00 here, but 20.00"),
    ],
)
def test_what_cannot_be_read_for_certain_is_refused(files, words):
    assert words in refused(*files)


@pytest.mark.parametrize(
    ("start", "end", "following", "last_day"),
    [
        ("2024-10-01", "2024-10-31", None, "2024-10-31"),
        ("2024-10-01", "2024-11-01", None, "2024-10-31"),
        ("2024-10-02", "2024-11-01", None, "2024-11-01"),
        ("2024-11-01", "2024-11-01", None, "2024-11-01"),
        ("2024-10-01", "2024-11-01", ("2024-11-01", "20.00"), "2024-10-31"),
        ("2024-10-01", "2024-11-01", ("2024-11-01", "19.00"), "2024-11-01"),
        ("2024-10-01", "2024-11-01", ("2024-11-02", "20.00"), "2024-11-01"),
        ("2024-10-01", "2024-10-08", ("2024-10-08", "20.00"), "2024-10-07"),
    ],
)
def test_the_summarys_last_day_follows_from_its_dates_and_from_the_next_summary(start, end, following, last_day):
    others = [summary(following[0], "2024-11-30", following[1], "30.00")] if following else []
    assert [line for line in stated(summary(start, end), *others) if " 20 " in line] == [f"{last_day} 20 EUR"]


def test_a_summary_with_only_its_header_states_nothing():
    assert stated(summary().splitlines()[0]) == []


def test_a_row_that_one_download_has_in_utc_and_another_on_the_reports_clock_counts_on_the_reports_day():
    local = HEADER.replace("_utc", "") + "po_1,2024-10-31 20:09:00,eur,5,0,5,payout,t1,paid\n"
    in_utc = HEADER + "po_1,2024-11-01 00:09:00,eur,5,0,5,payout,t1,paid\n"
    assert handed(in_utc, local, summary()).cash("date") == ["2024-10-31T20:09:00-04:00"]


def test_the_day_of_a_payouts_transfer_goes_before_the_day_on_which_it_was_available():
    text = HISTORY.replace("(UTC)\n", "(UTC),Transfer Date (UTC)\n").replace(":00\n", ":00,2024-10-16 00:00\n")
    assert handed(text, summary()).cash("date", id="t7") == ["2024-10-16T00:00:00Z"]


def test_one_file_may_hold_several_months_and_currencies():
    text = summary() + summary(currency="usd", closing="7") + summary("2024-11-01", "2024-11-30", "20.00", "30.00")
    assert stated(text, summary()) == [
        *("2024-09-30 10 EUR", "2024-09-30 10 USD"),
        *("2024-10-31 20 EUR", "2024-10-31 7 USD", "2024-11-30 30 EUR"),
    ]
