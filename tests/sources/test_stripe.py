"""Stripe's exports as cash. All rows are made up."""

import pytest
from downloads import handed, refused, without

ITEMIZED = """\
balance_transaction_id,created_utc,currency,gross,fee,net,reporting_category,source_id,automatic_payout_id,customer_id
t1,2024-10-01 22:30:15,eur,100.00,3.00,97.00,charge,ch_1,po_1,cus_A
t2,2024-10-02 10:00:00,eur,-20.00,0,-20.00,refund,re_1,po_1,cus_A
t3,2024-10-02 11:00:00,eur,-2.00,0,-2.00,fee,,po_1,
t4,2024-10-04 01:00:00,eur,-75.00,0,-75.00,payout,po_1,,
t5,2024-10-08 01:00:00,eur,75.00,0,75.00,payout_reversal,po_1,po_2,
t6,2024-10-09 10:00:00,eur,-9.00,0,-9.00,contribution,,po_2,
t7,2024-10-12 01:00:00,eur,-66.00,0,-66.00,payout,po_2,,
"""
HISTORY = """\
id,Type,Source,Amount,Fee,Net,Currency,Created (UTC),Transfer
t1,charge,ch_1,"100,00","3,00","97,00",eur,2024-10-01 22:30,po_1
t2,refund,re_1,"-20,00","0,00","-20,00",eur,2024-10-02 10:00,po_1
t3,stripe_fee,,"-2,00","0,00","-2,00",eur,2024-10-02 11:00,po_1
t4,payout,po_1,"-75,00","0,00","-75,00",eur,2024-10-04 01:00,po_1
t5,payout_failure,po_1,"75,00","0,00","75,00",eur,2024-10-08 01:00,po_2
t6,contribution,,"-9,00","0,00","-9,00",eur,2024-10-09 10:00,po_2
t7,payout,po_2,"-66,00","0,00","-66,00",eur,2024-10-12 01:00,po_2
"""
PAYOUT_REPORT = """\
automatic_payout_id,automatic_payout_effective_at,balance_transaction_id,created_utc,currency,gross,fee,net,reporting_category
po_1,2024-10-05 00:00:00,t1,2024-10-01 22:30:15,eur,100.00,3.00,97.00,charge
po_1,2024-10-05 00:00:00,t2,2024-10-02 10:00:00,eur,-20.00,0,-20.00,refund
po_1,2024-10-05 00:00:00,t3,2024-10-02 11:00:00,eur,-2.00,0,-2.00,fee
"""
PAYMENTS = """\
id,Created date (UTC),Amount,Amount Refunded,Currency,Converted Amount,Converted Currency,Fee,Status,\
Customer Email,Refunded date (UTC),Dispute Status
ch_1,2024-10-01 22:30:15,110.00,22.00,usd,100.00,eur,3.00,Paid,ann@example.com,2024-10-02 10:00:00,
ch_2,2024-10-02 09:00:00,50.00,0,eur,,,0,Failed,bob@example.com,,
"""
BARE = without(ITEMIZED, "source_id", "automatic_payout_id", "customer_id")
CASH = [
    "t1 payments 100 3 - po_1", "t2 refunds -20 0 - po_1", "t3 fees -2 0 - po_1", "t4 payouts -75 0 po_1 -",
    "t5 failed_payouts 75 0 po_1 po_2", "t6 unknown -9 0 - po_2", "t7 payouts -66 0 po_2 -",
]  # fmt: skip
FACTS = "id kind amount fee payout_id paid_in"


@pytest.mark.parametrize(
    "files",
    [
        [ITEMIZED],
        [HISTORY],
        [HISTORY, BARE],
        [BARE, ITEMIZED],
        [without(ITEMIZED, "fee")],
        [ITEMIZED.replace(",3.00,", ",-3.00,")],
        [HISTORY.replace('"3,00"', '"-3,00"'), ITEMIZED],
        [without(ITEMIZED, "source_id")],
        [without(ITEMIZED, "automatic_payout_id"), without(ITEMIZED, "source_id")],
        [ITEMIZED.replace(",po_2,\n", ",,\n"), ITEMIZED],
        [ITEMIZED, PAYMENTS],
    ],
)
def test_any_layout_and_any_overlap_gives_the_same_cash(files):
    read = handed(*files)
    assert (sorted(read.cash(FACTS)), read.warnings) == (CASH, [])
    assert sorted(read.revenue("id kind amount file line")) == sorted(
        row for row in read.cash("id kind amount file line") if row.startswith(("t1", "t2"))
    )


def test_a_download_on_a_local_clock_or_without_seconds_yields_to_the_one_in_utc():
    local = BARE.replace("created_utc", "created").replace("2024-10-01 22:30:15", "2024-10-02 00:30:15")
    for other in local, BARE.replace("22:30:15", "22:31"):
        assert handed(other, ITEMIZED).cash("date", id="t1") == ["2024-10-01T22:30:15Z"]
    assert "'t1' has created_utc" in refused(ITEMIZED, BARE.replace("22:30:15", "21:30:15"))


def test_the_payout_report_dates_its_payouts_and_names_those_of_the_default_columns():
    assert set(handed(PAYOUT_REPORT).cash("paid_in paid_on")) == {"po_1 2024-10-05"}
    assert handed(BARE, PAYOUT_REPORT).cash("payout_id", kind="payouts") == ["po_1", "t7"]


def test_a_payout_that_a_balance_report_holds_only_a_part_of_is_not_implied():
    later = "po_3,2024-11-02 00:00:00,t8,2024-10-31 10:00:00,eur,5.00,0,5.00,charge\n"
    balance = PAYOUT_REPORT + later + ",,t4,2024-10-04 01:00:00,eur,-75.00,0,-75.00,payout\n"
    assert handed(PAYOUT_REPORT, balance).cash("paid_on", id="t8") == ["-"]


def test_the_payments_export_alone_has_fees_and_says_that_it_has_no_payouts():
    read = handed(PAYMENTS)
    assert read.cash("id kind amount fee currency") == ["ch_1 payments 100 3 EUR", "ch_1-refund refunds -20 - EUR"]
    assert any("holds no payouts" in caveat for caveat in read.caveats)


def test_beside_the_balance_the_payments_export_adds_customers():
    read = handed(without(ITEMIZED, "customer_id"), PAYMENTS)
    assert read.rows("sales", "customer_id", id="ch_1") == ["ann@example.com"]


@pytest.mark.parametrize("text", [without(ITEMIZED, "fee", "net"), without(PAYMENTS, "Fee")])
def test_fees_that_were_not_exported_are_flagged(text):
    assert ["so its fees are missing" in warning for warning in handed(text).warnings] == [True]


def test_the_setting_types_names_a_category():
    assert handed(ITEMIZED, settings={1: {"types": {"Contribution": "fee"}}}).cash("kind", id="t6") == ["fees"]


def test_each_file_has_its_own_settings_and_its_own_account():
    other = "Ref;Tag;gross;fee;reporting_category\nx1;03/04/2024;1.000;0;charge\n".encode("cp1250")
    given = {"columns": {"balance_transaction_id": "Ref", "created_utc": "Tag"}, "defaults": {"currency": "czk"}}
    given |= {"decimal": ",", "date_order": "mdy", "encoding": "windows-1250"}
    for account in None, "stripe-cz":
        read = handed(ITEMIZED, other, settings={2: given | {"account": account}})
        assert read.cash("account id amount currency date", kind="payments") == [
            "stripe t1 100 EUR 2024-10-01T22:30:15Z",
            f"{account or 'stripe'} x1 1000 CZK 2024-03-04",
        ]
    assert "Did you mean gross?" in refused(ITEMIZED, settings={1: {"columns": {"gros": "description"}}})


def test_files_that_share_days_but_no_row_look_like_two_accounts():
    other = ITEMIZED.replace("\nt", "\nu").replace("_1", "_8").replace("_2", "_9")
    (warning,) = handed(ITEMIZED, other).warnings
    assert "share no row. If these are two accounts" in warning
    assert handed(ITEMIZED, other, settings={2: {"account": "stripe-eu"}}).warnings == []


def test_one_row_cannot_be_of_two_accounts_nor_one_account_of_two_processors():
    assert "under another account, and would count twice" in refused(ITEMIZED, BARE, settings={2: {"account": "eu"}})
    paypal = "Date,Type,Currency,Gross,Fee,Transaction ID\n2024-10-01,Website Payment,EUR,1.00,0,P1\n"
    assert "give each an account of its own" in refused(ITEMIZED, paypal, settings={2: {"account": "stripe"}})
