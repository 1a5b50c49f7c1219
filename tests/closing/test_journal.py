"""The journal, plain and for each package."""

from datetime import date
from decimal import Decimal

import pytest
from beancount import loader
from business import Row
from closes import books, charge, payout, posted, statement
from support import csv_rows

import tieout

pytestmark = pytest.mark.slow

ROWS = [charge(1, "01-02", "100.00", "3.00", "po_1"), payout("po_1", "01-10", "90.00"), charge(2, "02-02", "20.00")]
CODES = "[accounts]\nsales = 200\nfees = 404\nin_transit = 616\nclearing = { stripe = '615' }\n"


def test_each_processor_and_month_has_one_balanced_entry_and_the_bank_has_none():
    books(ROWS)
    statement("01-01", "02-28", ("01-11", "90.00"), ("01-12", "-15.00"))
    result = tieout.close("books")
    assert (result.output_dir / "journal.csv").read_text().splitlines() == [
        "date,journal,account,description,debit,credit",
        '2025-01-31,DRAFT-250131-stripe,Sales,"Gross sales, stripe",,100.00',
        '2025-01-31,DRAFT-250131-stripe,Payment fees,"Fees, stripe",3.00,',
        '2025-01-31,DRAFT-250131-stripe,Payouts in transit,"Payouts, stripe",90.00,',
        '2025-01-31,DRAFT-250131-stripe,stripe clearing,"Net movement, stripe",7.00,',
        '2025-02-28,DRAFT-250228-stripe,Sales,"Gross sales, stripe",,20.00',
        '2025-02-28,DRAFT-250228-stripe,stripe clearing,"Net movement, stripe",20.00,',
    ]
    assert any("may still have tax in them" in note for note in result.notes)


def test_xero_needs_codes_and_says_which():
    books(ROWS)
    with pytest.raises(tieout.InputError, match=r'sales = "its code"; fees = .*clearing = \{ stripe = "its code" \}'):
        tieout.close("books", journal="xero")
    books(settings=CODES)
    result = tieout.close("books", period="2025-01", journal="xero")
    assert (result.output_dir / "journal_xero.csv").read_text().splitlines()[::4] == [
        "*Narration,*Date,Description,*AccountCode,*TaxRate,*Amount",
        'DRAFT-250131-stripe,31 Jan 2025,"Net movement, stripe",615,Tax Exempt,7.00',
    ]


def test_xero_gets_whole_entries_in_files_of_300_lines_and_a_later_run_removes_them():
    months = [date(2010 + number // 12, 1 + number % 12, 5) for number in range(110)]
    books([Row(f"txn_{on}", on, "charge", Decimal(10), Decimal(1), f"ch_{on}") for on in months], CODES)
    folder = tieout.close("books", journal="xero").output_dir
    files = [csv_rows(folder / name) for name in ("journal_xero.csv", "journal_xero_2.csv")]
    assert [len(rows) for rows in files] == [297, 33]
    assert [sum(Decimal(row["*Amount"]) for row in rows) for rows in files] == [0, 0]
    tieout.close("books")
    assert list(folder.glob("journal_*")) == []


def test_quickbooks_gets_short_numbers_and_one_side_of_each_line():
    books(ROWS, '[sources."stripe.csv"]\naccount = "Stripe Europe, the second shop"')
    rows = csv_rows(tieout.close("books", journal="quickbooks").output_dir / "journal_quickbooks.csv")
    assert list(rows[0]) == ["*JournalNo", "*JournalDate", "*AccountName", "Debits", "Credits", "Description"]
    assert all(len(row["*JournalNo"]) <= 21 and bool(row["Debits"]) != bool(row["Credits"]) for row in rows)


def test_a_processor_that_the_package_reads_is_left_out_and_a_misspelt_one_is_refused():
    books(ROWS, '[accounts]\nleave_out = ["stripe"]')
    assert posted(tieout.close("books")) == {}
    books(settings='[accounts]\nleave_out = ["strpie"]')
    with pytest.raises(tieout.InputError, match="Did you mean stripe"):
        tieout.close("books")


def test_tax_is_split_out_where_the_source_states_it():
    header = "Name,Email,Financial Status,Paid at,Currency,Taxes,Total,Refunded Amount,Created at,Lineitem name"
    paid = "2025-01-05 10:00:00 +0100"
    books(orders_csv=[header, f"#1,a@example.com,paid,{paid},EUR,19.00,119.00,59.50,{paid},Mug"])
    moved = {"Sales": -100, "Refunds": 50, "Sales tax": -9.5, "shopify clearing": 59.5}
    assert posted(tieout.close("books")) == moved


def test_a_banks_text_stays_text():
    text = '" \\ ; #tag\n2025-01-05 open Assets:Stolen'
    books()
    statement("01-01", "01-31", ("01-05", "5.00", "=1+1 <script>x</script>", text), account="=cmd|'x'")
    folder = tieout.close("books", journal="beancount").output_dir
    entries, errors, _ = loader.load_string((folder / "journal.beancount").read_text())
    assert errors == []
    assert "Assets:Stolen" not in [getattr(entry, "account", None) for entry in entries]
    assert any('" \\ ; #tag' in getattr(entry, "narration", "") for entry in entries)
    assert "<script>x" not in (folder / "close.html").read_text()


def test_a_misspelt_clearing_account_is_refused_and_one_with_no_downloads_yet_is_not():
    books(ROWS, '[accounts]\nleave_out = ["paypal"]\nclearing = { strype = "615" }')
    with pytest.raises(tieout.InputError, match=r"clearing: no download has the account 'strype'"):
        tieout.close("books")


def test_the_journal_is_written_in_each_form_that_is_asked_for(cli):
    root = books([charge(1, "01-05", "10.00")])
    assert cli("close", "books", "--journal", "quickbooks", "--journal", "beancount").returncode == 0
    assert {"journal_quickbooks.csv", "journal.beancount"} <= {path.name for path in (root / "out/all").iterdir()}
