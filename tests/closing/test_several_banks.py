"""Several accounts at one bank, whose files have the same columns and name neither account nor currency."""

import pytest
from business import write_lines
from closes import books, exceptions, sign

import tieout
from tieout.closing.saved_exceptions import read_exceptions

pytestmark = pytest.mark.slow

HEADER = "Date,Description,Amount,Balance"
NAMES = """
[sources."a1.csv"]
account = "Current"
[sources."b1.csv"]
account = "Dollars"
defaults = { currency = "USD" }
"""
FILES = {
    "a1_csv": [HEADER, "2024-12-30,RENT,-10.00,905.00", "2025-01-15,FEE,-5.00,900.00", "2025-02-03,RENT,-10.00,890.00"],
    "b1_csv": [HEADER, "2024-12-30,FEE,-1.00,501.00", "2025-01-15,FEE,-1.00,500.00", "2025-02-02,FEE,-1.00,499.00"],
    "rates_csv": ["currency,rate_to_eur", "USD,0.5"],
}
LATER = {
    "a2_csv": [HEADER, "2025-02-10,RENT,-20.00,870.00", "2025-02-20,RENT,-10.00,860.00"],
    "a3_csv": [HEADER, "2025-02-20,RENT,-10.00,860.00", "2025-03-03,RENT,-10.00,850.00"],
    "b2_csv": [HEADER, "2025-02-12,FEE,-2.00,497.00", "2025-03-02,FEE,-1.00,496.00"],
}


def closing_balances(result):
    return {(account.account, account.currency): str(account.closing) for account in result.accounts}


@pytest.mark.parametrize("more", ["", '[sources."b2.csv"]\naccount = "Dollars"'])
def test_each_later_file_takes_the_account_and_the_currency_that_it_follows_on_from(more):
    result = tieout.close(books(None, NAMES + more, **FILES, **LATER), period="2025-02")
    assert closing_balances(result) == {("Current", "EUR"): "860.00", ("Dollars", "USD"): "497.00"}
    assert {proof.outcome for proof in result.proofs} == {"ties"}


def test_after_signing_a_file_that_follows_on_from_none_is_asked_about():
    sign(root := books(None, NAMES, **FILES), "2025-01")
    write_lines(root / "sources" / "a3.csv", *LATER["a3_csv"])
    with pytest.raises(tieout.InputError, match=r'a3.csv: names no account.* or account = "Current" or account = "Dol'):
        tieout.close(root, period="2025-02")


def test_a_download_that_is_put_away_leaves_no_exception_for_the_days_after_an_earlier_one():
    root = books(None, NAMES + '[sources."a3.csv"]\naccount = "Current"', **FILES, **LATER)
    for period in "2025-01", "2025-02":
        sign(root, period)
    (root / "sources" / "a2.csv").unlink()
    assert "signed_row_vanished" not in {row["kind"] for row in exceptions(tieout.close(root, period="2025-03"))}


def test_an_invoice_for_the_same_figure_in_another_currency_casts_doubt_on_the_statement():
    invoices = ["InvoiceNumber,ContactName,InvoiceDate,Total,Currency", "INV-1004,Dahl,2025-01-02,1000.00,USD"]
    bank = [HEADER, "2024-12-30,FEE,-1.00,500.00", "2025-01-20,DAHL INV-1004,1000.00,1500.00"]
    root = books(None, "", b1_csv=bank, invoices_csv=invoices, rates_csv=FILES["rates_csv"])
    folder = tieout.close(root, period="2025-01").output_dir
    (receipt,) = (one for one in read_exceptions(folder) if one.kind == "receipt_unallocated")
    assert not receipt.candidates
    assert '[sources."b1.csv"], put: defaults = { currency = "USD" }' in receipt.action
