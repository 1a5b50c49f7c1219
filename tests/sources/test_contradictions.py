"""Two exports that contradict each other are a doubt or a refusal, unless their content shows which is later."""

import pytest
from downloads import handed, refused

STRIPE = "balance_transaction_id,created_utc,currency,gross,fee,reporting_category\n"
HISTORY = "id,Created (UTC),Currency,Amount,Fee,Type,Source\n"
PAYPAL = "Date,Type,Currency,Gross,Fee,Transaction ID\n"
INVOICES = "Invoice Number,Customer,Invoice Date,Amount,Open Balance,Status\n"
LAYOUTS = {
    "itemized": (STRIPE, "txn_{0},2024-10-{0} 10:00:00,eur,{0}.00,1.00,charge\n"),
    "history": (HISTORY, "txn_{0},2024-10-{0} 10:00:00,eur,{0}.00,1.00,charge,ch_{0}\n"),
    "payments": (
        "id,Created date (UTC),Amount,Currency,Status,Amount Refunded,Fee,Dispute Status\n",
        "ch_{0},2024-10-{0} 10:00:00,{0}.00,eur,Paid,0,1.00,\n",
    ),
    "paypal": (PAYPAL, "2024-10-{0},Website Payment,EUR,{0}.00,-1.00,T{0}\n"),
    "shop": (
        "Name,Kind,Gateway,Created At,Status,Amount,Currency\n",
        "#{0},sale,cash,2024-10-{0} 10:00:00 +0100,success,{0}.00,EUR\n",
    ),
    "shopify payments": (
        "Transaction Date,Type,Order,Payout Date,Amount,Fee,Currency\n",
        "2024-10-{0} 10:00:00 +0100,charge,#{0},2024-10-{0},{0}.00,1.00,EUR\n",
    ),
    "invoices": (INVOICES, "INV-{0},Alder,2024-10-{0},{0}.00,{0}.00,Open\n"),
}


def export(layout, *days):
    header, row = LAYOUTS[layout]
    return header + "".join(map(row.format, days))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_later_export_that_lacks_a_row_is_a_doubt(layout):
    (warning,) = handed(export(layout, 13, 15, 17), export(layout, 13, 17, 19)).warnings
    assert warning.startswith("2.csv covers the day")
    assert "1.csv:3" in warning


@pytest.mark.parametrize("layout", ["itemized", "invoices"])
def test_a_row_that_only_the_later_export_has_came_late(layout):
    assert handed(export(layout, 13, 17), export(layout, 13, 15, 17, 19)).warnings == []


def test_stripes_two_layouts_are_held_against_each_other():
    itemized = export("itemized", 13, 15, 17)
    assert "lacks rows of 15.00 EUR" in handed(itemized, export("history", 13, 17, 19)).warnings[0]
    assert "another fee" in refused(itemized, export("history", 15).replace("1.00", "2.00"))
    assert "another date" in refused(itemized, export("history", 15).replace("-10-", "-11-"))


def test_a_charge_that_is_larger_in_stripes_balance_than_among_its_payments_is_a_doubt():
    (warning,) = handed(export("history", 15), export("payments", 15).replace("15.00", "12.00")).warnings
    assert "3.00 EUR more" in warning


def test_an_export_may_leave_out_all_payouts_or_a_whole_currency():
    others = "txn_p,2024-10-14 10:00:00,eur,-5.00,0,payout\ntxn_u,2024-10-14 10:00:00,usd,5.00,0,charge\n"
    assert handed(export("itemized", 13, 17) + others, export("itemized", 13, 17, 19)).warnings == []


def test_an_edited_row_with_no_id_is_not_counted_twice_in_silence():
    edited = export("shopify payments", 13, 15).replace("15.00", "16.00")
    assert "lacks rows of 31.00 EUR" in handed(export("shopify payments", 13, 15), edited).warnings[0]


@pytest.mark.parametrize(("layout", "words"), [("paypal", "has date"), ("invoices", "another date")])
def test_a_redated_row_stops_the_run(layout, words):
    rows = export(layout, 15, 20)
    assert words in refused(rows, rows.replace("2024-10-15", "2024-09-15"))


def test_an_invoice_that_a_later_export_no_longer_shows_as_void_is_a_doubt():
    voided = export("invoices", 13).replace("Open\n", "Void\n")
    assert "shows invoice INV-13 as voided" in handed(voided, export("invoices", 13, 19)).warnings[0]


def test_two_lists_of_invoices_that_are_each_ahead_of_the_other_are_a_doubt():
    rows = export("invoices", 13, 19)
    first, second = (rows.replace(f"{day}.00,Open", "0,Paid") for day in (13, 19))
    assert (len(handed(first, second).warnings), handed(first, rows).warnings) == (2, [])


def test_a_bank_line_with_another_payer_is_a_doubt_and_one_cut_short_is_none():
    lines = "Date,Description,Amount,Balance\n2024-10-13,Fee,-1,9\n2024-10-14,Alder Stores,5,14\n"
    assert "different descriptions" in handed(lines, lines.replace("Alder", "Birch")).warnings[0]
    assert handed(lines, lines.replace(" Stores", "")).warnings == []
