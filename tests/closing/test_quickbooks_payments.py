"""The payments among QuickBooks' invoices, in a close. All rows are made up."""

from closes import balances, books, exceptions, statement

import tieout


def test_a_quickbooks_payment_with_an_open_balance_is_unapplied_cash():
    invoices = [
        "Date,Transaction Type,Num,Customer,Due Date,Amount,Open Balance",
        "2025-01-06,Invoice,1041,Quill and Reed,2025-02-05,500.00,0.00",
        "2025-01-15,Payment,,Quill and Reed,,-600.00,-100.00",
    ]
    root = books(invoices_csv=invoices)
    statement("01-01", "01-31", ("01-15", "600.00", "Quill and Reed", "Invoice 1041"))
    result = tieout.close(root, period="2025-01")
    assert (exceptions(result), balances(result)) == ([], {"bank": 600, "sales": -500, "unapplied": -100})
