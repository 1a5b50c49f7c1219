"""Invoices are read from Xero's export and from any list, each once."""

from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest

from tieout.engines.duck import open_duck
from tieout.errors import InputError
from tieout.matching.invoice_reading import read_invoices
from tieout.money import Currency
from tieout.reading.part import TableFile
from tieout.settings import SourceSettings
from tieout.sources.intake import Intake
from tieout.sources.invoices import source as invoices
from tieout.sources.registry import OTHER_SOURCES, SALES_SOURCES, read_downloads

AGENCY = Path(__file__).parents[1] / "cases/agency/sources"
XERO = (
    "*ContactName,*InvoiceNumber,Reference,*InvoiceDate,*DueDate,Total,TaxTotal,InvoiceAmountPaid,InvoiceAmountDue,"
    "Description,LineAmount,TaxAmount,Currency,Type,Status\n"
)
LIST = "Invoice No,Client,Date,Amount,Memo\n"


def xero(number, total=120, paid=0, status="Awaiting Payment", name="Acme", kind="Sales invoice", day="2024-06-01"):
    return (
        f"{name},{number},,{day},2024-07-01,{total},20,{paid},{total - paid},Fee,{total - 20},20,GBP,{kind},{status}\n"
    )


@pytest.fixture
def given(tmp_path):
    with open_duck() as engine:

        def give(*texts, **settings):
            files = [TableFile(f"{number}.csv", tmp_path / f"{number}.csv") for number in range(len(texts))]
            for file, text in zip(files, texts, strict=True):
                file.path.write_text(text, encoding="utf-8")
            by_name = {file.name: SourceSettings(**settings) for file in files}
            return files, Intake(engine, by_name, Currency("GBP", 2))

        yield give


@pytest.fixture
def read(given):
    def read(wanted, *texts, **settings):
        files, read.intake = given(*texts, **settings)
        read_downloads(files, read.intake, [*SALES_SOURCES, *OTHER_SOURCES])
        return list(read.intake.engine.rows(f"select {wanted} from source_invoices order by number, issued"))

    return read


def test_xero_repeats_the_total_on_each_line(read):
    rows = read("number, total, tax, issued, status", (AGENCY / "SalesInvoices.csv").read_text())
    assert len(rows) == 122
    assert ("INV-1010", Decimal("25415.74"), Decimal("4235.96"), date(2024, 6, 10), "owed") in rows
    assert ("CN-8028", -720, -120, date(2024, 7, 12), "owed") in rows
    assert [row[0] for row in rows if row[-1] == "voided"] == ["INV-1032", "INV-1104", "INV-1108"]
    assert read.intake.engine.one_row("select count(*) from source_invoice_lines") == (141,)


@pytest.mark.parametrize("step", [1, -1])
def test_the_later_version_wins_in_either_order(read, step):
    earlier = XERO + xero("A") + xero("B", 60, status="Draft") + xero("C") + xero("D") + xero("E", 50, status="Deleted")
    later = XERO + xero("A", paid=120, status="Paid") + xero("B") + xero("C", status="Voided")
    later += xero("D", name="Acme Group") + xero("E", 50, status="Deleted") + xero("E", status="Draft")
    later += xero("F", day="2024-06-20") + xero("G", kind="Bill")
    assert read("number, customer, total, paid, status", *[earlier, later][::step]) == [
        ("A", "Acme", 120, 120, "owed"),
        ("B", "Acme", 120, 0, "owed"),
        ("C", "Acme", 120, 0, "voided"),
        ("D", "Acme Group", 120, 0, "owed"),
        ("E", "Acme", 120, 0, "draft"),
        ("F", "Acme", 120, 0, "owed"),
    ]


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ([XERO + xero("A"), XERO + xero("A", 150)], "is for 120.00 GBP to 'Acme' here, but for 150.00 GBP"),
        ([XERO + xero("A") + xero("A", name="Bolt")], "0.csv:2: invoice 'A' has rows that differ"),
        ([LIST + "7,Acme,2024-06-01,50,Fee\n" * 2], "two lines or one given twice"),
        ([LIST + "7,,2024-06-01,50,Fee\n"], "0.csv:2: invoice '7' has no customer"),
        ([LIST + "7,Acme,2024-06-01,$50,Fee\n"], "GBP"),
    ],
)
def test_what_is_doubtful_is_refused(read, texts, message):
    with pytest.raises(InputError, match=message):
        read("number", *texts)


def test_a_list_under_title_rows(read):
    text = """Meridian Talent Group,,,,,,,
Invoice List by Date,,,,,,,
,,,,,,,
Date,Transaction type,Num,Name,Memo,Due date,Amount,Open balance
06/13/2024,Invoice,1001,Acme,Fee,07/13/2024,"1,200.00",200.00
06/14/2024,Credit Memo,1002,Acme,For 1001,,100.00,0.00
06/15/2024,Payment,,Acme,,,-900.00,0.00
TOTAL,,,,,,400.00,200.00
"""
    assert read("number, due, total, paid, open_amount, currency, is_credit_note", text) == [
        ("1001", date(2024, 7, 13), 1200, 1000, 200, "GBP", False),
        ("1002", None, -100, -100, 0, "GBP", True),
    ]


def test_rows_of_one_number_in_a_list_are_its_lines(read):
    text = LIST + "7,Acme,2024-06-01,50,pl_1\n7,Acme,2024-06-01,50,pl_2\n7,Acme,2024-06-09,-10,Rebate\n"
    assert read("total, paid, is_credit_note", text) == [(100, None, False), (-10, None, True)]


def test_settings_map_a_list_of_the_users_own(read):
    columns = {"invoice_number": "Beleg", "customer": "Wer", "invoice_date": "Wann", "total": "Wert"}
    text = "Beleg;Wer;Wann;Wert\nR1;Acme;02.03.2024;1.200,50\n"
    rows = read("issued, total, currency", text, columns=columns, date_order="dmy", defaults={"currency": "EUR"})
    assert rows == [(date(2024, 3, 2), Decimal("1200.50"), "EUR")]


def test_drafts_to_import_are_not_invoices(read):
    for_xero = (
        "*ContactName,*InvoiceNumber,Reference,*InvoiceDate,*DueDate,*Description,*Quantity,*UnitAmount,*AccountCode,"
        "*TaxType,Currency\nAcme,INV-1,pl_1,01/06/2024,01/07/2024,Fee,1,100,200,20%,GBP\n"
    )
    for_quickbooks = (
        "*InvoiceNo,*Customer,*InvoiceDate,*DueDate,Memo,ItemDescription,*ItemAmount,ItemTaxCode\n"
        "1,Acme,01/06/2024,01/07/2024,pl_1,Fee,100,\n"
    )
    assert read("number", for_xero, for_quickbooks) == []
    assert [warning[:25] for warning in read.intake.warnings] == [f"{n}.csv is a file to import" for n in (0, 1)]


def test_other_tables_are_not_claimed(given):
    tables = [path.read_text() for path in (AGENCY.parents[1] / "core/in").glob("*.csv")]
    files, intake = given(
        (AGENCY / "data.csv").read_text(),
        "Date,Num,Name,Memo,Amount\n2024-06-01,101,Landlord,Rent,-900\n2024-06-02,,Acme,Fee,50\n",
        "Date,No,Name,Amount,Balance\n2024-06-01,1,Acme,900,900\n",
        "customer,invoice,invoice_date,due_date,currency,total,owed,days_overdue,bucket\n"
        "Acme,7,2024-06-01,2024-07-01,GBP,5,5,0,not due\n",
        *tables,
    )
    assert [invoices.SOURCE.identify(file, intake) for file in files] == [None] * (4 + 6)


def test_records_hold_their_lines_and_what_the_package_says(read):
    read("number", (AGENCY / "SalesInvoices.csv").read_text())
    by_number = {each.number: each for each in read_invoices(read.intake)}
    invoice, note = by_number["INV-1010"], by_number["CN-8028"]
    assert [(line.amount, line.at) for line in invoice.lines] == [(5400, "0.csv:11"), (Decimal("15779.78"), "0.csv:12")]
    assert (invoice.customer, invoice.due, invoice.settled) == ("Stanwood Engineering Ltd", date(2024, 7, 10), 0)
    assert (note.is_credit_note, note.reference, note.total, note.open_amount) == (True, "INV-1028", -720, -720)
    assert sum(not each.counts for each in by_number.values()) == 3


def test_cells_as_programs_and_people_spoil_them(read):
    header = "Num,Name,Date,Due date,Amount,Type,Status,Currency\n"
    row = "1001.0,Acme,2024-06-01,2024-07-01,120,Invoice.,Voided.,"
    assert read("number, status", f"{header}{row}GBP\n") == [("1001", "voided")]


def test_a_currency_that_is_none_is_refused(read):
    with pytest.raises(InputError, match=r"0\.csv:2: 'STERLING\.' is not a currency"):
        read("number", XERO + xero("A").replace("GBP", "sterling."))
