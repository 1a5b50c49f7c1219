"""Banks' own tables are read with no settings. The rows are made up, under headers that banks use."""

from datetime import date
from pathlib import Path

import duckdb
import pytest
import xlsxwriter
from bank_support import IBAN, read, refusal
from closes import books
from support import CASES

import tieout

# Each has 1,200.50 in from Acme on 2 October, and then 45.00 out on 15 October.
WITH_BALANCES = {
    "paid out and in, newest first": """Date,Type,Description,Paid out,Paid in,Balance
15 Oct 2024,DD,Rent,45.00,,"1,255.50"
02 Oct 2024,BGC,Acme,,"1,200.50","1,300.50"
""",
    "a summary above, and a row for the opening": """Description,,Summary Amt.
Beginning balance as of 10/01/2024,,"100.00"
Total credits,,"1,200.50"
Ending balance as of 10/31/2024,,"1,255.50"

Date,Description,Amount,Running Bal.
10/01/2024,Beginning balance as of 10/01/2024,,"100.00"
10/02/2024,Acme,"1,200.50","1,300.50"
10/15/2024,Rent,-45.00,"1,255.50"
""",
    "a separator after each row": """Details,Posting Date,Description,Amount,Type,Balance,Check or Slip #
DEBIT,10/15/2024,Rent,-45.00,ACH_DEBIT,1255.50,,
CREDIT,10/02/2024,Acme,1200.50,ACH_CREDIT,1300.50,,
""",
    "DR and CR": """Date,Particulars,Amount,Balance
01-Oct-24,Balance b/f,,100.00 CR
02-Oct-24,Acme,"1,200.50 CR",
15-Oct-24,Rent,45.00DR,"1,255.50 Cr"
Total,,"1,155.50",
""",
    "text that runs on, above and below the amount": """Date,Details,Withdrawals,Deposits,Balance
,Balance brought forward,,,100.00
02/10/2024,Transfer from,,,
,Acme,,1200.50,1300.50
15/10/2024,Rent,45.00,-,1255.50
,for October,,,
,Balance carried forward,,,1255.50
,Total,45.00,1200.50,

Your deposits are protected.
""",
    "no header": "2024-10-02,*,,Acme,1200.50,1300.50\n2024-10-15,*,1041,Rent,-45.00,1255.50\n",
    "no header, and two columns": "2024-10-15,1041,Rent,45.00,0,1255.50\n2024-10-02,0,Acme,0,1200.50,1300.50\n",
    "no header, and the balance first": """40012345;1255,50;-45,00;15.10.2024;Rent
40012345;1300,50;1200,50;02.10.2024;Acme
""",
    "unknown headers": """Kivonat;2024.10.31.;1 255,50

Nap;Leiras;Be;Ki;Egyenleg;Deviza
2024-10-02;Acme;1 200,50;;1 300,50;EUR
2024-10-15;Berlet;;45,00;1 255,50;EUR
""",
    "an unknown balance": "Date,Text,Amount,Left\n2024-10-02,Acme,1200.5,1300.5\n2024-10-15,B,-45,1255.5\n",
    "an amount abroad beside the account's": """Date,Text,Amount,Billed amount,Balance
2024-10-02,Acme,1400.00,1200.50,1300.50
2024-10-15,Rent,-50.00,-45.00,1255.50
""",
    "fees that the amount includes": """Date,Description,Amount,Running Balance,Total fees
2024-10-02,Acme,1200.50,1300.50,0.00
2024-10-15,Rent,-45.00,1255.50,1.00
""",
    "balances with dates, above and below": """2024-10-01,Opening balance,100.00
Date,Description,Amount
2024-10-02,Acme,1200.50
2024-10-15,Rent,-45.00
,Closing balance:,,1255.50
""",
    "balances at the start and end of the period": """Balance at end of period,,,"1255,50"
Date,Label,Debit,Credit
02/10/2024,Acme,,"1200,50"
15/10/2024,Loyer,"-45,00",
Solde en début de période,,,"100,00"
""",
    "balances in columns of their own": """User,Date,Note,Amount,Beginning Balance,Ending Balance
ann,,,,100.00,
,2024-10-02,Acme,1200.50,,
,2024-10-15,Rent,-45.00,,
,,,,,1255.50
""",
    "balances under their labels": """Opening balance,Money in,Money out,Closing balance
100.00,1200.50,45.00,1255.50
Date,Description,Amount
2024-10-02,Acme,1200.50
2024-10-15,Rent,-45.00
""",
    "balances with a mark, in a column of no role": """Buchungstag;Verwendungszweck;Notiz;Umsatz;
15.10.2024;Miete;;45,00;S
02.10.2024;Acme;;1.200,50;H
01.10.2024;;Anfangssaldo;100,00;H
31.10.2024;;Endsaldo;1.255,50;H
""",
    "balances and turnover as rows with a date": """Nr,Data,Tekstas,Suma,D/K,Kodas
10,2024-10-01,Likutis pradžiai,100.00,K,AS
20,2024-10-02,Acme,1200.50,K,MK
20,2024-10-15,Nuoma,45.00,D,MK
82,2024-10-31,Apyvarta,45.00,D,K2
86,2024-10-31,Likutis pabaigai,1255.50,K,LS
""",
    "a total under every column": """Type,Date,Description,Amount,Balance
In,2024-10-02,Acme,1200.50,1300.50
Out,2024-10-15,Rent,-45.00,1255.50
Total,,,1155.50,2556.00
""",
    "a notice at which the balance stays": """Date,Description,Amount,Balance
2024-10-02,Acme,1200.50,1300.50
2024-10-09,Your rate is now 2%,,1300.50
2024-10-15,Rent,-45.00,1255.50
""",
    "fees beside the amount": """Type,Started Date,Completed Date,Description,Amount,Fee,Currency,State,Balance
TOPUP,2024-10-01 09:00:00,2024-10-02 09:00:00,Acme,1200.50,0.00,EUR,COMPLETED,1300.50
TRANSFER,2024-10-15 09:00:00,2024-10-15 09:00:00,Rent,-44.00,1.00,EUR,COMPLETED,1255.50
CARD_PAYMENT,2024-10-16 09:00:00,,Cafe,-3.00,0.00,EUR,PENDING,
""",
    "German, with titles": f"""Umsatzanzeige;Datei erstellt am: 09.11.2024 15:23
IBAN;{IBAN}
Saldo;66.331,90;EUR

Buchung;Valuta;Auftraggeber/Empfänger;Buchungstext;Verwendungszweck;Saldo;Währung;Betrag;Währung
15.10.2024;16.10.2024;Haus KG;Lastschrift;Miete;1.255,50;EUR;-45,00;EUR
02.10.2024;01.10.2024;Acme;Gutschrift;RE 7;1.300,50;EUR;1.200,50;EUR
""",
    "German, with balances above and below": """"Neuer Kontostand";"1.255,50 EUR";

"Buchungstag";"Wertstellung (Valuta)";"Vorgang";"Buchungstext";"Umsatz in EUR";
"offen";"--";"Karte";"Cafe";"-3,00";
"15.10.2024";"15.10.2024";"Lastschrift";"Miete";"-45,00";
"02.10.2024";"02.10.2024";"Übertrag";"Acme";"1.200,50";

"Alter Kontostand";"100,00 EUR";
""",
    "German, Soll and Haben": """Letzter Kontostand;;;;100,00;EUR
Buchungstag;Wert;Begünstigter / Auftraggeber;Verwendungszweck;Soll;Haben;Währung
02.10.2024;02.10.2024;Acme;RE 7;;1.200,50;EUR
15.10.2024;15.10.2024;Haus KG;Miete;-45,00;;EUR
Kontostand;31.10.2024;;;1.255,50;EUR
""",
    "Dutch, Af and Bij": f"""
Datum;Naam / Omschrijving;Rekening;Tegenrekening;Af Bij;Bedrag (EUR);Mededelingen;Saldo na mutatie
20241015;Huis BV;{IBAN};NL1;Af;45,00;Huur;1255,50
20241002;Acme;{IBAN};NL2;Bij;1200,50;Factuur 7;1300,50
""",
    "Spanish": """Movimientos de la cuenta
FECHA OPERACIÓN;FECHA VALOR;CONCEPTO;IMPORTE EUR;SALDO
15/10/2024;16/10/2024;Alquiler;-45,00;1.255,50
02/10/2024;03/10/2024;Acme;1.200,50;1.300,50
""",
}
WITHOUT_BALANCES = {
    "French": """Solde au 09/11/2024;9 999,00 €

Date;Libellé;Débit euros;Crédit euros;
15/10/2024;"PRLV SEPA
Loyer";45,00;;
02/10/2024;VIR Acme;;1 200,50;
""",
    "a payer and a payee": """
Buchungsdatum;Status;Zahlungspflichtige*r;Zahlungsempfänger*in;Verwendungszweck;IBAN;Betrag (€)
16.10.24;Vorgemerkt;Wir;Cafe;;DE3;-3
15.10.24;Gebucht;Wir;Haus KG;Miete;DE1;-45
02.10.24;Gebucht;Acme;Wir;RE 7;DE2;1.200,5
""",
    "a side under any name": "Date,Description,Amount,Type\n10/2/24,Acme,1200.50,credit\n10/15/24,Rent,45,debit\n",
    "only credits marked": "Date,Description,Amount\n02/10/2024,Acme,1200.50 CR\n15/10/2024,Rent,45.00\n",
    "no header, and a signed amount": '"10/02/2024","1200.50","*","","Acme"\n"10/15/2024","-45.00","*","1041","Rent"\n',
    "no header, and marks": "20241002,Acme,Bij,1200.50\n20241015,Huur,Af,45.00\n",
    "no header, and a minus in one of two columns": "2024-10-02,Acme,,1200.50\n2024-10-15,Rent,-45.00,\n",
    "two amounts of one name, one only for purchases abroad": """Datum;Text;Betrag;Kurs;Betrag
02.10.2024;Acme;;;1200,50
15.10.2024;Miete;-50,00;0,9;-45,00
""",
    "marks that show which column is the amount": """Nap,Mi,Osszeg,Irany,Maradt
2024-10-02,Acme,1200.50,inflow,7.00
2024-10-15,Dij,-45.00,outflow,9.00
""",
    "two headers that PayPal has too": "date,category,title,amount\n2024-10-02,,Acme,1200.50\n2024-10-15,,Rent,-45.00",
    "a status under any name": """Date,Description,Amount,Stage
2024-10-02,Acme,1200.50,Completed
2024-10-15,Rent,-45.00,Completed
2024-10-16,Cafe,-3.00,Declined
""",
    "a last cell that spills over": "Date,Amount,Name,Note\n2024-10-02,1200.50,Acme,a, b, c\n2024-10-15,-45.00,Rent,\n",
    "a header that is repeated": "Dag,Wat,Som\n2024-10-02,Acme,1200.50\nDag,Wat,Som\n2024-10-15,Rent,-45.00\n",
    "a point after the date": "Nap,Szoveg,Osszeg\n2024.10.02.,Acme,1200.50\n2024.10.15.,Dij,-45.00\n",
    "columns that are never filled": """Run,Action,Quantity,Amount,Settlement Date
2024-10-02,Acme,,1200.50,
2024-10-15,Rent,,-45,
""",
    "times as in OFX": "DEBIT,20241015230000[-5:EST],Rent,-45.00\nCREDIT,20241002120000.000[0:GMT],Acme,1200.50\n",
    "the months of another language": "Datum;Text;Betrag\n2. Okt. 2024;Acme;1200,50\n15. Okt. 2024;Miete;-45,00\n",
    "Excel's serial dates": "Date,Description,Amount\n45567,Acme,1200.50\n45580,Rent,-45.00\n",
    "commas in the last column": """Number,Date,Account,Amount,Subcategory,Memo
,02/10/2024,20-00-00 12345678,1200.50,Counter Credit,Acme, Ltd
,15/10/2024,20-00-00 12345678,-45.00,Payment,Rent
""",
}
PLAIN, BALANCED = "Date,Description,Amount\n", "Date,Description,Amount,Balance\n"


@pytest.mark.parametrize("name", [*WITH_BALANCES, *WITHOUT_BALANCES])
def test_each_layout_gives_the_same_lines(name):
    found = read((WITH_BALANCES | WITHOUT_BALANCES)[name].encode("cp1252"))
    assert found.each("id") == ["2024-10-02_EUR_1200.50", "2024-10-15_EUR_-45.00"]
    assert "Acme" in f"{found.rows[0].party} {found.rows[0].text}"
    assert found.balances == [("100.00", "1255.50") if name in WITH_BALANCES else (None, None)]
    assert not found.warnings


def test_text_that_runs_on_is_kept():
    found = read(WITH_BALANCES["text that runs on, above and below the amount"])
    assert found.each("text") == ["Transfer from Acme", "Rent for October"]


def test_the_account_is_the_files_then_the_settings_then_bank():
    assert read(WITH_BALANCES["German, with titles"], account="main").each("account") == [IBAN] * 2
    assert read(WITHOUT_BALANCES["a payer and a payee"], account="main").each("account") == ["main"] * 2
    found = read(WITHOUT_BALANCES["a payer and a payee"])
    assert [(row.account, row.party, row.party_account) for row in found.rows] == [
        ("bank", "Acme", "DE2"),
        ("bank", "Haus KG", "DE1"),
    ]


def test_currencies_come_from_the_header_a_column_a_symbol_or_the_settings():
    assert read("Date,Details,Withdrawals (SGD),Deposits (SGD)\n2024-10-02,A,,5\n").each("currency") == ["SGD"]
    assert read(PLAIN + "2024-10-02,A,-£5\n").each("currency") == ["GBP"]
    assert read(PLAIN + "2024-10-02,A,-$5\n", defaults={"currency": "cad"}).each("currency") == ["CAD"]
    found = read(
        "Account,Date,Memo,Amount,Currency,Balance\nA1,2024-10-02,Deposit,5,usd,6\nA1,2024-10-02,A,5,EUR,5\n"
        "A2,2024-10-03,A,-1,EUR,0\n"
    )
    assert found.balances == [("1.00", "6.00"), ("0.00", "5.00"), ("1.00", "0.00")]


def test_a_date_given_once_a_day_and_a_balance_on_some_rows():
    found = read(
        "Date,Description,Debit,Credit,Balance\n2024-10-02,A,1,,\n,Total Energies,2,,7\n"
        "2024-10-03,Balance,,4,\n,D,,1,12\n"
    )
    assert [(row.day[-2:], row.amount) for row in found.rows] == [
        ("02", "-1.00"), ("02", "-2.00"), ("03", "4.00"), ("03", "1.00"),
    ]  # fmt: skip
    assert found.balances == [("10.00", "12.00")]


def test_a_column_of_currency_codes_counts_under_any_header():
    assert read("Monn.,Date,Text,Amount\nCHF,2024-10-02,A,-5\n").each("currency") == ["CHF"]
    assert read("2024-10-02,A,-5.00,CHF\n2024-10-03,B,-6.00,chf\n").each("currency") == ["CHF"] * 2
    assert read("Date,Text,Amount,Mon\n2024-10-02,A,-5,RUR\n").each("currency") == ["RUB"]
    assert read("Saldo,7.00,CHF\n" + PLAIN + "2024-10-02,A,-5\n").each("currency") == ["CHF"]
    assert read("Date,Text,Amount,Original currency\n2024-10-02,A,-5,CHF\n").each("currency") == ["EUR"]


def test_a_column_of_symbols_counts_under_any_header():
    assert read("Date,Text,Amount,Unit\n2024-10-02,A,-5,£\n").each("currency") == ["GBP"]


@pytest.mark.parametrize("codes", [["CHF"], ["CHF"] * 4, ["CHF", "USD"]])
def test_one_cell_that_is_no_code_does_not_hide_a_column_of_currencies(codes):
    text = "Date,Text,Amount,Mon\n" + "".join(f"2024-10-02,A,-5,{code}\n" for code in ["Franken", *codes])
    message = refusal(text)
    assert message.startswith("1.txt:2: column Mon: 'Franken' is not a currency")
    assert 'columns = { currency = "" }' in message
    assert set(read(text, columns={"currency": ""}).each("currency")) == {"EUR"}


def test_each_currency_may_have_a_column():
    found = read("Date,Cheque Number,Description 1,CAD$,USD$\n2024-10-02,,A,-5.00,\n2024-10-03,7,B,,-6.00\n")
    assert found.each("id") == ["2024-10-02_CAD_-5.00", "2024-10-03_USD_-6.00"]


def test_of_columns_of_dates_the_one_in_order_is_the_day_of_booking():
    found = read("2024-10-02,A,2024-10-03,-1.00\n2024-09-28,B,2024-10-04,-2.00\n2024-10-04,C,2024-10-05,-3.00\n")
    assert found.each("day") == ["2024-10-03", "2024-10-04", "2024-10-05"]


def test_columns_may_be_given_by_position():
    text = "2024-10-02,A,-5.00,-6.00\n"
    assert read(text, columns={"amount": 4}).each("amount") == ["-6.00"]
    assert "no column '9'" in refusal(text, columns={"amount": 9}, layout="Bank table")


def test_a_figure_unlike_the_rest_of_its_column_is_a_reversal():
    for sign, other in ("", "-"), ("-", ""):
        rows = f"2024-10-02,A,{sign}5,\n2024-10-03,B,{sign}6,\n2024-10-04,A,{other}5,\n"
        assert read("Date,Text,Paid out,Paid in\n" + rows).each("amount") == ["-5.00", "-6.00", "5.00"]


def test_a_column_that_always_says_debit_turns_no_sign():
    rows = "2024-10-02,A,-5,Debit\n2024-10-03,B,-6,Debit\n2024-10-04,C,7,Debit\n"
    assert read("Date,Text,Amount,Type\n" + rows).each("amount") == ["-5.00", "-6.00", "7.00"]


@pytest.mark.parametrize(
    "text",
    [
        "payment_id,paid_on,who,sum\np1,2024-10-02,Acme,-5.00\n",
        "When,Customer,Item,Qty,Line\n2024-10-02,Acme,Bolt,2,-5.00\n",
        "Ref,Issued,To,Net,VAT\nA1,2024-10-02,Acme,-5.00,-1.00\n",
        "Name,Town\nAcme,Leeds\n",
    ],
)
def test_a_firms_own_table_is_not_claimed_by_its_content(text):
    assert "is not an export that tieout knows" in refusal(text)


def test_a_file_that_nothing_knows_is_offered_the_banks_layout_where_that_works():
    text = "When,Customer,Amount\n2024-10-02,Acme,-5.00\n"
    assert 'layout = "Bank table"' in refusal(text)
    assert read(text, layout="Bank table").each("amount") == ["-5.00"]
    assert "layout" not in refusal("Name,Town\nAcme,Leeds\n")


def test_an_altered_row_is_read_as_it_stands():
    found = read("Date,Memo,Amount,Balance\n2024-10-02,A,5,5\n2024-10-03,B,2,3\n2024-10-04,C,-1,2\n2024-10-05,C,1,3\n")
    assert found.each("amount") == ["5.00", "2.00", "-1.00", "1.00"]


def test_days_before_the_13th_are_read_as_in_the_banks_other_files_or_its_titles():
    early = PLAIN + "02/11/2024,A,-5\n"
    assert read(PLAIN + "15/10/2024,A,-5\n", early).each("day") == ["2024-10-15", "2024-11-02"]
    assert read("From 02/01/2024 to 02/29/2024\n" + early).each("day") == ["2024-02-11"]


def test_a_workbook_a_parquet_file_and_columns_of_the_users_own():
    with xlsxwriter.Workbook("a.xlsx", {"default_date_format": "dd/mm/yyyy"}) as book:
        book.add_worksheet("Cover").write(0, 0, "Statement")
        sheet = book.add_worksheet()
        for number, row in enumerate(
            [["Account number:", "12345678"], ["Date", "Text", "Amount"], [date(2024, 10, 2), "A", -1.234]]
        ):
            sheet.write_row(number, 1, row)
    assert read(Path("a.xlsx")).rows[0][:2] == ("12345678", "2024-10-02_EUR_-1.234")
    duckdb.execute("copy (select date '2024-10-02' as date, 'A' as memo, -1.234 as amount) to 'a.parquet'")
    assert read(Path("a.parquet")).each("id") == ["2024-10-02_EUR_-1.234"]
    columns = {"date": "Dato", "text": "Tekst", "amount": "Beløb"}
    assert read("Dato;Tekst;Beløb\n02.10.2024;A;-1,5\n", columns=columns).each("id") == ["2024-10-02_EUR_-1.50"]


def test_a_list_of_invoices_and_a_bank_table_are_told_apart():
    invoices = "Num,Name,Date,Amount,Memo\n7,Acme,2024-10-02,5,Fee\n"
    found = read(*sorted((CASES / "agency/sources").iterdir()), invoices)
    assert {each.file: each.table for each in found.readings} == {
        "data.csv": "Bank table",
        "SalesInvoices.csv": "Xero sales invoices",
        "3.txt": "List of invoices",
    }
    assert len(found.rows) == 108


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PLAIN + "02/11/2024,A,-5\n", "1.txt:2: column Date: '02/11/2024' could be 2024-11-02 or 2024-02-11"),
        (PLAIN + "31/11/2024,A,-5\n", "1.txt:2: column Date: '31/11/2024' is not a date"),
        ("Date,Name,Memo,Amount\n2024:10:02,A,-5\n", "1.txt:2: column Date: '2024:10:02' is not a date"),
        ("Date,Name,Memo,Amount\n2 lok 24,A,-5\n", "1.txt:2: this looks like a line"),
        ("2024-10-02,A,NaN,-7.00\n2024-10-03,B,-5.00,-12.00\n", "1.txt:1: column 3: 'NaN' is not an amount"),
        (PLAIN + "2024-10-02,A,five\n", "1.txt:2: column Amount: 'five' is not an amount"),
        (PLAIN + '2024-10-02,A,"1,000"\n', "1.txt:2: column Amount: '1,000' could be 1000 or 1"),
        (PLAIN + "2024-10-02,A,1,000.50\n", "1.txt:2: 4 cells where 3 are expected"),
        (PLAIN + "2024-10-02,A,-5\n2024-10-03,B", "1.txt:3: 2 cells where 3 are expected"),
        (PLAIN + "2024-10-02,A,-5\n2024-1", "1.txt:3: column Date: '2024-1' is not a date"),
        (PLAIN + "2024-10-02,A,-5\n,Overdraft limit,500\n", "1.txt:3: this row has an amount but no date"),
        (PLAIN + "2024-10-02,A,-5\nTotal,,-7\n", "1.txt:3: column Amount: the Total row says '-7'"),
        (PLAIN + "2024-10-02,A,-5\nDate,Amount,Memo\n", "1.txt:3: a second header"),
        (PLAIN + "2024-10-02,A,$5\n", "1.txt:2: '$' could be one of several currencies"),
        ("2024-10-01,A,5\n" + PLAIN, "1.txt:1: a row of data above the header"),
        ("Date,Memo,Amount,D/C\n2024-10-02,A,5,X\n2024-10-02,A,5,D\n", "1.txt:2: column D/C: 'X' is neither a debit"),
        (BALANCED + "2024-10-02,A,5,20\n2024-10-03,B,2,18\n2024-10-04,C,1,19\n", "1.txt:2: column Amount: the amounts"),
        (PLAIN + "2024-10-02,A,-5\n2024-10-03,Acme,\n2024-10-04,A,-5\n", "1.txt:3: this row has a date but no"),
        (BALANCED + "2025-01-05,Acme,,120\n2025-01-06,B,-5,115\n", "1.txt:2: this row has a date but no"),
        ("Date,Text,Amount,Currency\n2024-10-02,A,-5,GBP.\n", "1.txt:2: column Currency: 'GBP.' is not a currency"),
        ("Date,Text,Amount (GBP),Currency\n2024-10-02,A,-5,GBP.\n", "1.txt:2: column Currency: 'GBP.' is not a"),
        ("Date,Text,Amount,Mon\n2024-10-02,A,-5,GBP.\n", "1.txt:2: column Mon: 'GBP.' is not a currency"),
        ("Date,Text,Amount,Note\n2024-10-02,A,-1,000.50,\n2024-10-03,B,-2,\n", "1.txt:2: 5 cells where 4 are expected"),
        ("Date,Name,Gross,Amount\n2024-10-02,A,5,5\n", "1.txt: is not an export that tieout knows"),
    ],
    ids=lambda value: value[-40:],
)  # fmt: skip
def test_what_could_mean_two_things_is_refused_with_its_line(text, message):
    assert refusal(text).startswith(message)


def test_a_line_whose_text_reads_like_a_balance_is_told_by_the_running_balance():
    rows = ["2024-10-02,FINAL BALANCE,500.00,600.00", "2024-10-05,NEW BALANCE,-89.99,510.01"]
    assert read("\n".join(["Date,Description,Amount,Balance", *rows])).each("amount") == ["500.00", "-89.99"]
    assert ":2: 'NEW BALANCE' may be a line or a balance" in refusal("Date,Text,Amount\n2024-10-05,NEW BALANCE,-89.99")


def test_yen_have_no_decimals_to_be_in_doubt_about():
    books(
        settings='[sources."*"]\ndefaults = { currency = "JPY" }',
        bank_csv=["Date,Text,Amount", '2025-01-05,A,"-10,000"'],
    )
    assert tieout.close("books").accounts[0].money_out == 10_000


@pytest.mark.parametrize("order", [1, -1])
def test_a_days_closing_balance_may_stand_on_each_of_its_lines(order):
    rows = ["2025-01-05,A,30.00,120.00", "2025-01-05,B,-10.00,120.00", "2025-01-06,C,5.00,127.00", "2025-01-06,D,2,127"]
    (account,) = tieout.close(books(bank_csv=["Date,Text,Amount,Balance", *rows[::order]])).accounts
    assert (account.opening, account.closing, account.proof) == (100, 127, "ties")


def test_a_column_with_figures_where_the_amount_is_zero_is_not_passed_over():
    text = "Date,Text,Amount,Got\n2024-10-02,A,-5.00,0\n2024-10-03,B,0,7\n"
    assert "column 'Got' has figures just where the amount is 0" in refusal(text)
    assert read(text, columns={"debit": "Amount", "credit": "Got"}).each("amount") == ["-5.00", "7.00"]
    assert read(text, columns={"reference": "Got"}).each("amount") == ["-5.00", "0.00"]


@pytest.mark.parametrize(
    ("titles", "closing"),
    [
        ("Bis:;31.10.2024\nKontostand vom 31.10.2024:;7,00 EUR", "7.00"),
        ("Zeitraum:;01.10.2024 - 31.10.2024\nKontostand vom 31.10.2024:;7,00 EUR", "7.00"),
        ("Kontostand vom 15.10.2024:;7,00 EUR", "7.00"),
        ("Bis:;31.10.2024\nKontostand vom 09.11.2024:;7,00 EUR", None),
        ("Bis:;31.10.2024\nSaldo:;7.00 EUR", None),
    ],
)
def test_a_bare_balance_is_the_closing_one_only_on_the_downloads_last_day(titles, closing):
    assert read(f"{titles}\nBuchungstag;Buchungstext;Betrag\n15.10.2024;Miete;-45,00\n").balances == [(None, closing)]


BALANCES_AS_AMOUNTS = """Data;Lançamento;Valor
01/10/2024;Saldo Anterior;100,00
02/10/2024;Pix Acme;1.200,50
15/10/2024;Aluguel;-45,00
15/10/2024;Tarifa;-5,00
15/10/2024;{};{}
"""


@pytest.mark.parametrize("label", ["S A L D O", "Saldo", "SALDO DO DIA", "Daily balance", "Tagessaldo"])
def test_a_balance_in_the_column_of_amounts_is_no_line(label):
    found = read(BALANCES_AS_AMOUNTS.format(label, "1.250,50"))
    assert (found.each("amount"), found.balances) == (["1200.50", "-45.00", "-5.00"], [("100.00", "1250.50")])


def test_a_bare_balance_that_the_lines_do_not_come_to_may_be_a_line():
    assert "1.txt:6: 'Saldo' may be a line or a balance" in refusal(BALANCES_AS_AMOUNTS.format("Saldo", "-70,00"))
    assert read(BALANCES_AS_AMOUNTS.format("Saldo Acme", "-70,00")).each("amount")[-1] == "-70.00"


def test_a_balance_that_is_spaced_out_is_one_even_if_it_does_not_follow():
    assert read(BALANCES_AS_AMOUNTS.format("S A L D O", "70,00")).balances == [("100.00", "70.00")]


def test_a_days_balance_may_have_a_row_of_its_own():
    found = read(
        "data;lançamento;valor;saldo\n18/10/2024;SALDO ANTERIOR;;100,00\n"
        "19/10/2024;Aluguel;-45,00;\n19/10/2024;SALDO DO DIA;;55,00\n"
    )
    assert (found.each("amount"), found.balances) == (["-45.00"], [("100.00", "55.00")])


def test_one_day_whose_balances_follow_both_ways_states_none():
    day = "Date,Description,Paid out,Paid in,Balance\n2024-10-02,Fee waived,,5.00,105.00\n2024-10-02,Fee,5.00,,100.00\n"
    assert read(day).balances == [(None, None)]
    assert read(day + "2024-10-01,Rent,45.00,,105.00\n").balances == [("150.00", "105.00")]


@pytest.mark.parametrize("padding", [" ", "\t", " \t "])
def test_spaces_after_a_quoted_cell_are_passed_over_and_those_inside_it_stay(padding):
    found = read(f'Date,Description,Amount\n2024-10-15,"Rent ""A"" , B"{padding},"-1,045.00"{padding}\n')
    assert (found.each("text"), found.each("amount")) == (['Rent "A" , B'], ["-1045.00"])


@pytest.mark.parametrize(
    "text",
    [
        "Dato;Beskrivelse;Inn;Ut\n15.10.2024;Leie;;45,00\n02.10.2024;Acme;1 200,00;\n",
        "Transaktionsdatum,Beschreibung,Währung,Betrag,Debit/Kredit,Status\n"
        "16.10.2024,Bahn,EUR,9.00,Belastung,Ausstehend\n"
        "15.10.2024,Miete,EUR,45.00,Belastung,Gebucht\n02.10.2024,Acme,EUR,1200.00,Gutschrift,Gebucht\n",
        "Date,Description,Billing amount,Billing currency\n"
        "15/10/2024,Rent,-45.00,EUR\n02/10/2024,Deposit,1200.00,USD\n",
    ],
)
def test_more_of_banks_own_words_need_no_answer(text):
    assert sorted(read(text).each("amount")) == ["-45.00", "1200.00"]


def test_whole_amounts_under_a_usual_name_are_a_banks():
    text = "Data contabile;Importo;Divisa;Descrizione\n15/10/2024;1200;EUR;Versamento\n"
    assert "the amounts have no signs" in refusal(text)
    assert read(text, positive="money in").each("amount") == ["1200.00"]


def test_a_cards_repayment_that_comes_in_raises_no_doubt_of_the_signs():
    text = "Credit card 1234\nDate,Description,Amount\n2024-10-02,Ferrow,-15.50\n2024-10-15,Payment received,30.00\n"
    assert read(text).each("amount") == ["-15.50", "30.00"]


@pytest.mark.parametrize(("out", "in_"), [("D", "C"), ("Saída", "Entrada"), ("Egreso", "Ingreso")])
def test_a_column_of_marks_may_be_blank_where_a_row_states_a_balance(out, in_):
    found = read(
        "Data;Lançamento;Valor;Tipo Lançamento\n01/10/2024;Saldo Anterior;100,00;\n"
        f"02/10/2024;Oficina Marlo;1.200,50;{in_}\n15/10/2024;Papelaria Ferro;45,00;{out}\n"
        "31/10/2024;S A L D O;1.255,50;\n"
    )
    assert (found.each("amount"), found.balances) == (["1200.50", "-45.00"], [("100.00", "1255.50")])


def test_two_columns_with_the_same_balances_are_no_doubt():
    found = read(
        "Data mov.;Descrição;Débito;Crédito;Saldo contabilístico;Saldo disponível\n"
        "02-10-2024;Oficina Marlo;;1200,50;1300,50;1300,50\n15-10-2024;Papelaria Ferro;45,00;;1255,50;1255,50\n"
    )
    assert (found.each("amount"), found.balances) == (["1200.50", "-45.00"], [("100.00", "1255.50")])


@pytest.mark.parametrize(
    ("encoding", "header", "name"),
    [
        ("cp932", "年月日,お引出し,お預入れ,お取り扱い内容,残高", "振込\u3000マーロウ商事"),
        ("windows-1250", "Datum,Výdaj,Příjem,Popis,Zůstatek", "Papírnictví Šťastný"),
    ],
)
def test_the_encoding_that_is_suggested_reads_the_file(encoding, header, name):
    rows = f"{header}\n2024/10/2,,1200,{name},1300\n2024/10/15,45,,{name},1255\n2024/10/16,5,,{name},1250\n"
    assert f'encoding = "{encoding}"' in refusal(rows.encode(encoding))
    assert read(rows.encode(encoding), encoding=encoding).each("amount") == ["1200.00", "-45.00", "-5.00"]


def test_a_line_with_no_text_takes_that_of_the_other_columns_and_keeps_its_id():
    table = "Date,Reference,Debit,Credit,Details,Transaction Ref1\n2024-10-02,ICT,,50.00,,{}\n"
    table += "2024-10-02,ICT,,50.00,,{}\n2024-10-15,POS,45.00,,Rent,October\n"
    found = read(table.format("Marlow INV-7", "Acme INV-8"))
    assert found.each("text") == ["Marlow INV-7", "Acme INV-8", "Rent"]
    assert found.each("id") == read(table.format("", "")).each("id")
