"""Files that look like something that we read, and are not. All rows are made up."""

import tomllib

import pytest
from downloads import handed, refused

TITLES = 'Own Firm\n{}\n"March 1-31, 2026"\n\n'
QUICKBOOKS_LEDGER = """\
,Distribution account,Transaction date,Transaction type,Num,Name,Memo/Description,Split account,Amount,Balance
,Current account,03/16/2026,Deposit,,Quill and Reed,,Fees earned,500.00,500.00
"""
XERO_LEDGER = """\
Date,Source,Description,Reference,Debit,Credit,Running Balance
16 Mar 2026,Receive Money,Quill and Reed,R1,500.00,,500.00
"""
OPEN_INVOICES = """\
Date,Transaction Type,Num,Customer,Due Date,Amount,Open Balance
03/16/2026,Invoice,1041,Quill and Reed,04/15/2026,500.00,500.00
"""
STATEMENT = "Date,Description,Amount,Balance\n2026-03-16,QUILL AND REED,500.00,500.00\n"
LIKE_PAYMENTS = "id,Amount,Created (UTC),Currency,Status,Description\n{}_1A,5.00,2026-03-16 10:00,eur,succeeded,Tea\n"
NEIGHBOURS = [
    ("a general ledger", QUICKBOOKS_LEDGER),
    ("a general ledger", TITLES.format("Kept for March") + QUICKBOOKS_LEDGER.replace("Split account", "Split")),
    ("a general ledger", TITLES.format("General Ledger") + STATEMENT),
    ("a general ledger", XERO_LEDGER),
    ("a general ledger", TITLES.format("Account Transactions") + XERO_LEDGER.replace("Receive Money", "Other")),
    ("a general ledger", "Datum;Beschreibung;GK;Soll;Haben;Saldo\n16.03.2026;Tee;6500;;5.00;-5.00\n"),
    ("a general ledger", "Datum;Beschreibung;KtSoll;KtHaben;Betrag\n16.03.2026;Tee;6500;1020;5.00\n"),
    ("a general ledger", "Datum;Buchungstext;Umsatz;Gegenkonto;BU-Schlüssel\n16.03.2026;Tee;5,00;6500;9\n"),
    ("Wise's transaction history", "ID,Statut,Sens,Créé le,Montant\nTRANSFER-71,COMPLETED,IN,2026-03-16,5.00\n"),
    ("a journal report", "Date,Transaction type,Num,Name,Full name,Debit,Credit\n03/16/2026,Deposit,,A,B,5,\n"),
    ("a journal report", "Date,Journal ID,Account Code,Description,Debit,Credit\n2026-03-16,7,200,A,5,\n"),
    ("an aged debtors report", TITLES.format("A/R Aging Detail") + OPEN_INVOICES),
    ("an aged debtors report", "Customer,Invoice,Date,1 - 30,31 - 60,61 - 90,Total\nA,1,2026-03-16,5,,,5\n"),
    ("an aged debtors report", "Contact,Current,< 1 Month,1 Month,2 Months,3 Months,Older,Total\nA,5,,,,,,5\n"),
    ("Stripe's export of refunds", LIKE_PAYMENTS.format("re")),
    ("Stripe's export of disputes", LIKE_PAYMENTS.format("dp")),
    ("Stripe's export of transfers", LIKE_PAYMENTS.format("tr")),
    ("Stripe's export of subscriptions", LIKE_PAYMENTS.format("sub")),
    ("Stripe's export of customers", "id,Email,Created (UTC),Total Spend,Payment Count\n"),
    ("Stripe's summary by category", "reporting_category,currency,count,gross,fee,net\ncharge,eur,1,5,0,5\n"),
    ("Square's export", "Date,Time,Time Zone,Gross Sales,Net Sales,Fees,Description\n2026-03-16,,,5,5,0,A\n"),
    ("Adyen's report", "Psp Reference,Creation Date,Type,Currency,Amount\n1,2026-03-16,Settled,EUR,5\n"),
    ("GoCardless's export", "id,date,amount,description,currency,gocardless_fees\nP,2026-03-16,5,A,EUR,0\n"),
    ("Wise's transaction history", "ID,Direction,Created on,Source amount (after fees)\nT,IN,2026-03-16,5\n"),
]  # fmt: skip


@pytest.mark.parametrize(("name", "text"), NEIGHBOURS)
def test_a_neighbour_is_refused_by_its_name(name, text):
    assert refused(text).startswith(f"1.csv: is {name}")


def test_its_separator_plays_no_part():
    text = TITLES.format("Journal Report") + STATEMENT.replace(",", ";")
    assert refused(text).startswith("1.csv: is a journal report. Download the statement from the bank itself")


def test_both_remedies_are_settings_that_work():
    text = TITLES.format("General Ledger") + STATEMENT
    message = refused(text)
    assert 'under [sources."1.csv"], put: ignore = true' in message
    given = tomllib.loads(message.rpartition(" or ")[2])
    assert handed(text, settings={1: given}).cash("kind amount") == ["bank_lines 500"]


@pytest.mark.parametrize(
    "text",
    [
        "Date,Source,Description,Reference,Debit,Credit,Running Balance\n2026-03-16,Online,QUILL,R1,,500.00,500.00\n",
        "Account Transactions\n" + STATEMENT,
        "Date,Transaction Type,Description,Amount,Balance\n2026-03-16,Journal,General Ledger,500.00,500.00\n",
        "id,Date,Description,Amount,Balance\ntr_1A,2026-03-16,QUILL,500.00,500.00\n",
        "Date,Time,Type,Name,Currency,Amount,Transaction ID,Balance\n2026-03-16,10:00,Payment,Quill,EUR,500,tx_1,500\n",
        "id,Date,Created,Type,Source,Description,Currency,Amount,Balance\n1,2026-03-16,2026-03-16,In,Web,A,EUR,500,500\n",
    ],
)
def test_a_statement_that_shares_some_headers_is_still_a_banks(text):
    assert handed(text).cash("kind amount") == ["bank_lines 500"]


def test_a_list_of_open_invoices_is_no_aged_report():
    assert handed(TITLES.format("Open Invoices") + OPEN_INVOICES).cash("id") == []


def test_common_headers_alone_make_no_export_of_stripes():
    text = "Created,Amount,Currency,Status\n2026-03-16,5.00,EUR,paid\n"
    assert "as Stripe payments it lacks any column or id that only it has" in refused(text)
    assert handed(text, settings={1: {"layout": "Stripe payments"}}).revenue("amount") == ["5"]


def test_quickbooks_payments_make_no_bank_lines_and_are_named():
    payments = "".join(f"03/{day}/2026,Payment,,Quill and Reed,,100.00,0.00\n" for day in (17, 18, 19))
    read = handed(OPEN_INVOICES + payments)
    assert read.cash("id") == []
    assert read.caveats[0].startswith("1.csv has payments of 300.00 EUR, which are not invoices.")
    assert "no column 'customer'" in refused((OPEN_INVOICES + payments).replace("Customer", "Memo"))
