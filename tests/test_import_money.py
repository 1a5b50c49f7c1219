"""Exports as they really come: money that is not cash, is in two of them, or changes between two downloads."""

from decimal import Decimal
from pathlib import Path

import pytest
from support import csv_rows, flags, metrics
from tables import figures_of

import tieout
from tieout.sources.intake import Intake

pytestmark = pytest.mark.slow

ORDERS = "Name,Email,Financial Status,Currency,Total\n"
TRANSACTIONS = "Name,Kind,Gateway,Created At,Status,Amount,Currency\n"
ITEMIZED = "balance_transaction_id,created_utc,currency,gross,reporting_category,charge_id,customer_id,customer_email\n"
HISTORY = "id,Type,Source,Amount,Fee,Net,Currency,Created (UTC),Description\n"
PAYMENTS = "id,Created date (UTC),Amount,Amount Refunded,Currency,Captured,Status,Customer ID,Dispute Status,Mode\n"


def import_texts(*texts):
    for n, text in enumerate(texts):
        Path(f"{n}.csv").write_text(text, encoding="utf-8")
    return tieout.import_exports([f"{n}.csv" for n in range(len(texts))], "books/in", force=True)


def imported(*texts, period=None):
    return import_texts(*texts), figures_of("books", period)


def reconciled(*texts):
    return import_texts(*texts), tieout.reconcile("books")


def left(record):
    return {each.kind: each.amount for each in record.left}


def sale(name, gateway, amount, day="03-01 10:00", kind="sale"):
    return f"{name},{kind},{gateway},2025-{day}:00 -0500,success,{amount},USD\n"


@pytest.mark.parametrize("gateway", ["gift_card", "Gift Card", "shopify_store_credit", "exchange-credit", "bogus"])
def test_a_part_paid_or_refunded_in_something_else_is_left_and_raises_no_flag(gateway):
    rows = sale("#1", gateway, 30) + sale("#1", "cash", 70) + sale("#1", gateway, 10, kind="refund")
    orders = ORDERS + "#1,a@example.com,partially_refunded,USD,100\n#2,a@example.com,paid,USD,5"
    record, result = imported(orders, TRANSACTIONS + rows + sale("#2", gateway, 5))
    assert (result.net_revenue, sum(left(record).values()), result.warnings) == (70, 45, [])


def test_stripes_test_mode_is_left_with_its_refunds():
    rows = "ch_1,2025-03-01 10:00,20,0,usd,true,Paid,cus_1,,Live\nch_2,2025-03-01 10:00,700,5,usd,true,Paid,cus_2,,Test"
    record, result = imported(PAYMENTS + rows)
    assert (result.net_revenue, result.customer_count, left(record)) == (20, 1, {"test money": 700})


def test_the_shops_rows_give_way_only_on_days_that_the_processor_covers():
    orders = ORDERS + "".join(f"#{n},a@example.com,paid,USD,{10**n}\n" for n in (1, 2, 3))
    shop = sale("#1", "stripe", 10, "03-31 23:30") + sale("#2", "Stripe", 100, "05-02 10:00")
    shop += sale("#3", "stripe", 1000, "06-01 10:00")
    april = ITEMIZED + "t1,2025-04-01 04:30:02,usd,10,charge,ch_1,cus_1,a@example.com"
    june = ITEMIZED + "t3,2025-06-01 15:00:02,usd,1000,charge,ch_3,cus_1,a@example.com"
    record, result = reconciled(orders, TRANSACTIONS + shop, april, june)
    assert (result.net_revenue, result.warnings) == (1110, [])
    assert left(record) == {"money that the export of stripe holds too": 1010}
    assert list(metrics(result)) == ["cus_1"]


def test_one_sale_that_two_systems_stamp_on_either_side_of_midnight_counts_once():
    shop = "#1,sale,stripe,2025-03-31 20:00:01 -0400,success,50,USD\n"
    shop += "#2,sale,stripe,2025-04-01 09:00:00 -0400,success,7,USD"
    _, result = imported(TRANSACTIONS + shop, ITEMIZED + "t1,2025-03-31 23:59:58,usd,50,charge,ch_1,,")
    assert (result.net_revenue, result.warnings) == (57, [])


def test_a_shop_and_a_processor_that_disagree_are_flagged():
    stripe = ITEMIZED + "t1,2025-03-01 15:00:02,usd,75,charge,ch_1,,"
    _, result = imported(ORDERS + "#1,,paid,USD,80", TRANSACTIONS + sale("#1", "stripe", 80), stripe)
    assert result.net_revenue == 75
    assert "payments of 80.00 USD through stripe, and the export of stripe has 75.00 USD" in result.warnings[0]


def test_a_shop_that_names_no_gateway_beside_a_processor_is_flagged():
    orders = "Name,Email,Financial Status,Currency,Total,Paid at\n#1,,paid,USD,80,2025-03-01 10:00:00 -0500"
    _, result = imported(orders, ITEMIZED + "t1,2025-03-01 15:00:02,usd,80,charge,ch_1,,")
    assert "80.00 USD, so that may be counted again" in result.warnings[0]


def test_an_email_that_two_ids_share_is_merged_with_neither():
    stripe = ITEMIZED + "".join(f"t{n},2025-01-01 10:00,usd,5,charge,ch_{n},cus_{n},a@example.com\n" for n in (1, 2))
    _, result = reconciled(ORDERS + "#1,a@example.com,paid,USD,8", TRANSACTIONS + sale("#1", "cash", 8), stripe)
    assert list(metrics(result)) == ["a@example.com", "cus_1", "cus_2"]


def test_transactions_alone_and_on_unknown_orders_count():
    rows = TRANSACTIONS + sale("#1", "cash", 8) + sale("#0", "cash", 3, kind="refund")
    assert imported(rows)[1].net_revenue == 5
    record, result = imported(ORDERS + "#1,a@example.com,paid,USD,8", rows)
    assert (result.net_revenue, "3.00 USD are on orders that" in record.warnings[0]) == (5, True)


def test_orders_alone_say_what_they_cannot_know():
    header = "Name,Email,Financial Status,Currency,Total,Refunded Amount,Outstanding Balance,Payment Method,Paid at\n"
    rows = ["#1,,refunded,USD,9,,0,Cash", "#2,,partially_paid,USD,50,0,20,Cash", "#3,,paid,USD,7,0,0,Gift Card"]
    rows += ["#4,,paid,USD,100,0,0,Gift Card + Cash", "#5,,pending,USD,4,0,4,Cash"]
    record, result = imported(header + "".join(f"{row},2025-03-01 10:00:00 -0500\n" for row in rows), period="2025-03")
    assert (result.gross_revenue, result.refund_amount) == (139, 9)
    assert "Orders worth 100.00 USD were paid in several ways" in record.warnings[0]
    assert any("no dates for refunds" in caveat for caveat in record.caveats)


def test_dates_that_only_the_orders_export_alone_needs_are_not_read_beside_transactions():
    orders = "Name,Email,Financial Status,Currency,Total,Paid at\n#1,,paid,USD,8,03/01/2025 10:00"
    assert imported(orders, TRANSACTIONS + sale("#1", "cash", 8))[1].net_revenue == 8


@pytest.mark.parametrize("step", [1, -1])
def test_the_later_version_of_a_payment_wins_in_either_order(step):
    row = PAYMENTS + "ch_1,2025-03-01 10:00,100,{},usd,true,Paid,cus_1,{},Live"
    versions = [row.format(0, ""), row.format(15, "needs_response"), row.format(40, "won")][::step]
    record, result = imported(*versions)
    assert (result.net_revenue, left(record)) == (60, {"rows given twice": 200})
    assert csv_rows("books/in/refunds.csv")[0]["source_file"] == f"{versions.index(row.format(40, 'won'))}.csv"
    with pytest.raises(tieout.InputError, match="'ch_1' has amount_refunded"):
        imported(*[row.format(40, ""), row.format(15, "lost")][::step])


def test_the_later_version_of_an_order_wins():
    header = "Name,Email,Financial Status,Currency,Total,Refunded Amount\n"
    _, result = imported(header + "#1,,partially_refunded,USD,80,15", header + "#1,,paid,USD,80,0")
    assert result.net_revenue == 65


def test_the_history_tells_disputes_and_failures_from_other_rows():
    rows = [
        "payment,py_1,500,0,500,usd,2025-10-30 10:00,",
        "charge,ch_2,60,2,58,usd,2025-10-30 10:00,",
        "payment_failure_refund,pyr_1,-500,0,-500,usd,2025-11-04 10:00,",
        "adjustment,du_1,-60,15,-75,usd,2025-11-05 10:00,Chargeback withdrawal for ch_2",
        "adjustment,du_1,60,0,60,usd,2025-12-05 10:00,Chargeback reversal for ch_2",
        "adjustment,ad_1,3,0,3,usd,2025-12-06 10:00,Goodwill",
        "stripe_fee,,-1,0,-1,usd,2025-12-06 10:00,",
    ]
    text = HISTORY + "".join(f"txn_{n},{row}\n" for n, row in enumerate(rows))
    record, result = reconciled(text)
    assert [figures_of("books", f"2025-{month}").net_revenue for month in (10, 11, 12)] == [560, -560, 60]
    assert {row["order_id"] for row in csv_rows("books/in/chargebacks.csv")} == {"ch_2"}
    assert (flags(result), len(record.warnings), "'adjustment'" in record.warnings[0]) == (set(), 1, True)


def test_stripes_three_layouts_together_count_the_money_once_and_share_their_customers():
    itemized = ITEMIZED + "txn_1,2025-03-01 10:00:00,usd,50,charge,ch_1,,"
    history = HISTORY + "txn_1,charge,ch_1,50,1,49,usd,2025-03-01 10:00,\ntxn_2,charge,ch_2,7,0,7,usd,2025-03-02 10:00,"
    payments = PAYMENTS + "".join(f"ch_{n},2025-0{n + 2}-01 10:00,50,0,usd,true,Paid,cus_{n},,Live\n" for n in (1, 3))
    record, result = reconciled(payments, history, itemized)
    assert {id_: row["net_revenue_usd"] for id_, row in metrics(result).items()} == {
        "(no customer)": "7.00",
        "cus_1": "50.00",
    }
    assert "payments of 50.00 USD on days that its balance export does not cover" in record.warnings[0]
    with pytest.raises(tieout.InputError, match=r"1\.csv:2: 'txn_1' is 51\.00 here but 50\.00 at 0\.csv:2"):
        imported(itemized, history.replace(",50,", ",51,"))


@pytest.mark.parametrize("status", ["prevented", "charge_refunded"])
def test_a_dispute_that_ended_in_a_refund_is_deducted_once(status):
    _, result = imported(PAYMENTS + f"ch_1,2025-03-01 10:00,20,20,usd,true,Refunded,cus_1,{status},Live")
    assert (result.net_revenue, result.warnings) == (Decimal(0), [])


def test_a_row_that_a_source_neither_takes_nor_leaves_stops_the_import(monkeypatch):
    monkeypatch.setattr(Intake, "leave", lambda *_, **__: None)
    with pytest.raises(tieout.RunError, match=r"0\.csv has 1 rows, but 0 were taken or left"):
        imported(PAYMENTS + "ch_1,2025-03-01 10:00,20,0,usd,true,Paid,cus_1,,Test")
    assert not Path("books").exists()


@pytest.mark.parametrize(
    ("rates", "gross", "refunds"),
    [
        ("2024-10-07,1.1,N/A", 110, 55),
        ("2024-10-07,1.1,5.5", 80, 40),
        ("2020-01-02,1.1,5.5\n2024-10-07,1.1,N/A", 110, 55),
    ],
)
def test_what_was_settled_is_taken_only_where_the_charge_has_no_rate(rates, gross, refunds):
    Path("books/in").mkdir(parents=True)
    Path("books/in/fx_rates.csv").write_text(f"Date,USD,AED\n{rates}")
    header = "id,Created (UTC),Amount,Amount Refunded,Refunded date (UTC),Currency,Converted Amount,Converted Currency"
    _, result = imported(f"{header},Status\nch_1,2024-10-07,400,200,2024-10-08,aed,100,eur,Paid")
    assert (result.gross_revenue, result.refund_amount) == (gross, refunds)


def test_stripes_payments_export_holds_the_later_refunds_of_its_own_charges_and_no_others():
    orders = ORDERS + "#1,,partially_refunded,USD,1000\n#2,,partially_refunded,USD,100\n#3,,paid,USD,50"
    shop = sale("#1", "stripe", 1000, "02-01 10:00") + sale("#1", "stripe", 7, "03-05 10:00", "refund")
    shop += sale("#2", "stripe", 100) + sale("#3", "stripe", 50, "03-10 10:00")
    shop += sale("#2", "stripe", 40, "03-20 10:00", "refund")
    stripe = "ch_2,2025-03-01 15:00,100,40,usd,true,Paid,,,Live\nch_3,2025-03-10 15:00,50,0,usd,true,Paid,,,Live"
    _, result = imported(orders, TRANSACTIONS + shop, PAYMENTS + stripe)
    assert (result.gross_revenue, result.refund_amount, result.warnings) == (1150, 47, [])


def test_money_in_the_payments_export_that_the_balance_lacks_is_flagged():
    rows = "ch_1,2025-03-01 10:00,50,40,usd,true,Paid,,,Live\nch_2,2025-03-01 11:00,9000,0,usd,true,Paid,,,Live"
    record = import_texts(PAYMENTS + rows, ITEMIZED + "txn_1,2025-03-01 10:00:00,usd,50,charge,ch_1,,")
    payments, refunds = record.warnings
    assert ("9,000.00 USD more of payments" in payments, "40.00 USD more of refunds" in refunds) == (True, True)


def test_refunds_that_an_order_states_and_its_transactions_lack_are_flagged():
    orders = "Name,Email,Financial Status,Currency,Total,Refunded Amount\n#1,,partially_refunded,USD,80,30"
    record = import_texts(orders, TRANSACTIONS + sale("#1", "cash", 80) + sale("#1", "cash", 10, kind="refund"))
    assert record.warnings == [
        "The transactions lack 20.00 USD of the refunds that orders state, such as #1. "
        "Export the transactions of those orders too."
    ]
    record = import_texts(orders, TRANSACTIONS + sale("#1", "cash", 80))
    assert record.warnings == [
        "The transactions lack 30.00 USD of the refunds that orders state, such as #1. "
        "Export the transactions of those orders too."
    ]


def test_a_refund_with_no_date_that_a_later_export_may_hold_is_flagged():
    header = "Name,Email,Financial Status,Currency,Total,Refunded Amount,Payment Method,Paid at\n"
    orders = header + "#1,,partially_refunded,USD,80,30,Stripe,2025-02-20 10:00:00 -0500\n#2,,voided,USD,5,0,Stripe,"
    record = import_texts(orders, ITEMIZED + "t1,2025-03-05 10:00:00,usd,-30,refund,ch_1,,")
    assert "when it refunded 30.00 USD, so that may be deducted again" in record.warnings[0]
    assert left(record) == {"orders that are not paid": 5}


def test_one_row_in_two_time_zones_counts_once_and_a_copy_that_lost_its_zone_is_refused():
    row = TRANSACTIONS + "#1,sale,cash,{},success,100,USD"
    original = row.format("2024-10-20 10:00:07 -0400")
    assert imported(original, row.format("2024-10-20 07:00:07 -0700"))[1].net_revenue == 100
    for shortened in "10/20/2024 10:00", "10/20/2024":
        with pytest.raises(tieout.InputError, match=r"1\.csv:2: this looks like the row at 0\.csv:2"):
            imported(original, row.format(shortened))


@pytest.mark.parametrize(("currency", "settled", "refund"), [("jpy", "1000", "333"), ("kwd", "1.000", "0.333")])
def test_a_share_of_what_was_settled_is_rounded_to_that_currencys_minor_unit(currency, settled, refund):
    header = "id,Created (UTC),Amount,Amount Refunded,Refunded date (UTC),Currency,Converted Amount,Converted Currency"
    import_texts(f"{header},Status\nch_1,2024-10-07,9.00,3.00,2024-10-08,usd,{settled},{currency},Paid")
    (row,) = csv_rows("books/in/refunds.csv")
    assert Decimal(row["processor_settled_amount"]) == Decimal(refund)
