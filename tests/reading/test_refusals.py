"""What is broken, or could mean two things, stops the run with its place, its value and the remedy."""

import re
import zipfile
from pathlib import Path

import bank_support
import duckdb
import pytest
import xlsxwriter
from support import HEADERS, contents, refusal, run, workspace
from tables import figures

import tieout

HEADER = HEADERS["payments"]
SEMICOLONS = HEADER.replace(",", ";")
GOOD = "P1,O1,5.00,USD,captured"


@pytest.mark.parametrize(
    ("payments", "words"),
    [
        ([GOOD, "P2,O1,abc,USD,captured"], "payments.csv:3: column amount: 'abc' is not an amount"),
        (["P2,O1,1_000,USD,captured"], "'1_000' is not an amount"),
        (["P2,O1,NaN,USD,captured"], "'NaN' is not an amount"),
        ([GOOD, "P2,O1,1.23456,USD,captured"], "'1.23456' has more than four decimals"),
        (["P2,O1,100000000000000,USD,captured"], "has more than 14 digits"),
        (["P2,O1,1E+999,USD,captured"], "has more than 14 digits"),
        (["P2,O1,,USD,captured"], "payments.csv:2: column amount: is blank"),
        (["P2,O1,5,,captured"], "column currency: is blank"),
        ([",O1,5,USD,captured"], "column payment_id: is blank"),
        (["P2,O1,€5,USD,captured"], "'€5' contradicts the currency 'USD'"),
        (["P2,1.23E+11,5,USD,captured"], "column order_id: '1.23E+11' is an id that a spreadsheet has shortened"),
        (["P2,#N/A,5,USD,captured"], "'#N/A' stands where a value is missing"),
        (["P2,NULL,5,USD,captured"], "'NULL' stands where a value is missing"),
        ([GOOD, 'P2,O1,"5,50",USD,captured'], "'5,50' needs a decimal comma, but the column otherwise has a point"),
        (f"{SEMICOLONS}\nP1;O1;1.000;USD;captured", "'1.000' could be 1 (decimal point) or 1000 (decimal comma)"),
        (['P1,O1,"1,000",USD,captured'], 'under [payments], put: decimal = "."'),
        (['P1,O1,"1.000",USD,captured'], "'1.000' could be"),
        ([GOOD, "P2,O1,5"], "payments.csv:3: 3 cells where 5 are expected"),
        ("id,order,currency,status,amount,note\nP1,O1,USD,captured,5,\nP2,O1,USD,captured,1,234.50,\n", ":3: 7 cells"),
        ("id,order,currency,status,amount,note\nP2,O1,USD,captured,12,50,\n", "payments.csv:2: 7 cells"),
        ("id,order,currency,status,amount,\nP2,O1,USD,captured,12,50\n", "payments.csv:2: "),
        ([GOOD, 'P2,O1,5,USD,"captured', GOOD], "payments.csv:3: a quote that does not close its cell"),
        (
            [GOOD, "Total,,6.00,,"],
            "payments.csv:3: column amount: the Total row says '6.00', but the rows add up to 5.00",
        ),
        (['P1,O1,5,USD,"a " "b"""'], "payments.csv:2: a quote that does not close"),
        ([GOOD, "Total,,5.00,,", GOOD], "payments.csv:3: a Total row with more rows below it"),
        (f"{GOOD}\n{HEADER}\n", "payments.csv:1: a row of data above the header"),
        ([GOOD, "payment_id,amount,order_id,currency,status"], "a second header that differs"),
        ([GOOD, f"{HEADER},date", "P2,O1,7,USD,captured,2024-01-05"], "payments.csv:3: a second header"),
        ([GOOD, "Total payments,,9.00,USD,"], "the Total row says '9.00'"),
        ([GOOD, "Total,1 payment,9.00,,"], "the Total row says '9.00'"),
        ([GOOD, "Total,9.00,,,"], "the Total row says '9.00'"),
        (f'{HEADER},note\n{GOOD},"\nP2,O1,7,USD,captured,"\n', "payments.csv:2: a quote that does not close"),
        ("id;order;amount;tax_code;currency;status\nP1;O1;1.000;3.1;USD;captured", "'1.000' could be"),
        ("payment_id,order_id,currency,status\n", "payments.csv:1: no column 'amount'"),
        (f"{HEADER},Amount\n", "'amount' or 'Amount' could be amount"),
        (b"", "payments.csv: is empty (zero bytes)"),
        (b"\n\n", "no column 'payment_id'"),
        (b"PK\3\4 a workbook", "is not a text file"),
        (f"{HEADER}\n{GOOD}\nP\0,O1,5,USD,captured", "payments.csv:3: a NUL byte"),
        (f"{HEADER}\nPé,O1,5,USD,failed\n".encode() + b"P\xe9,O1,5,USD,failed", "payments.csv:3: the text is not all"),
        (f"{HEADER}\n{GOOD}".encode("utf-16")[:-1], "the text is not all"),
        pytest.param([GOOD, "P" * 2**20 + ",O1,5,USD,failed"], "payments.csv:3: a row of more than 1 MiB", id="long"),
        pytest.param(HEADER + ",x" * 1996, "more than 2,000 columns", id="wide"),
        (None, "no payments table"),
    ],
)
def test_a_bad_file_is_named_with_its_line(payments, words):
    assert words in refusal(payments=payments)


def test_problems_come_together_up_to_twenty_and_earlier_outputs_stay():
    before = contents(run(payments=[GOOD]).output_dir)
    message = refusal(orders=["O1,C1"], payments=[f"P{n},O1,x{n},USD,captured" for n in range(30)], refunds=None)
    lines = message.splitlines()
    assert (lines[0], len(lines), lines[-1]) == ("32 problems", 22, "  ... and 12 more")
    assert ("orders.csv:2" in lines[1], "payments.csv:2:" in lines[2]) == (True, True)
    assert contents("books/out") == before


@pytest.mark.parametrize(
    "tables",
    [
        {"payments": f"{SEMICOLONS}\nP1;O1;1.000;USD;captured"},
        {"payments": ["P1,O1,1,USD,Settled OK"]},
        {"payments": ["P1,O1,1,,captured"]},
        {"payments": ["P1,O1,1,USD,"]},
        {"payments": ["P1,O1,510,CRC,captured"], "fx_rates": "currency,rate\nCRC,510"},
        {"payments": ["P1,O1,150,JPY,captured"], "fx_rates": "currency,exchange_rate\nJPY,150"},
    ],
)
def test_the_line_to_paste_works(tables):
    table, line = re.search(r"under \[(\w+)\], put: (\w+ = (?:\{.*?\}|\S+))", refusal(**tables)).groups()
    assert figures(**tables, toml=f"[{table}]\n{line}").gross_revenue == 1


@pytest.mark.parametrize(
    ("toml", "words"),
    [
        ("[payment]", "unknown key 'payment'. Did you mean payments?"),
        ("[payments]\nminor_unit = true", "Did you mean minor_units?"),
        ('[payments]\ncolumns = { amont = "x" }', "Did you mean amount?"),
        ('[payments]\nstatuses = { capture = ["x"] }', "Did you mean captured?"),
        ('[payments]\nstatuses = { captured = ["x"], failed = ["X"] }', "two meanings"),
        ('[payments]\ncolumns = { amount = "Betrag" }', "no column 'Betrag'"),
        ('[payments]\ncolumns = { amount = "" }', "amount cannot be left out"),
        ('[payments]\ndecimal = ";"', "payments.decimal"),
        ('[payments]\ndecimal = ","', "tieout.toml says that the column has a comma"),
        ('[payments]\nfile = "nothing*.csv"', "no file matches"),
        ('[payments]\nfile = "../payments.csv"', "cannot be used"),
        ('[payments]\ntimezone = "UTC"', "Move it to the top"),
        ("[payments]\nabsent = true", "but there is 'payments.csv'"),
        ("[payments]\nminor_units = true", "5.50 in 'USD' is not whole minor units"),
        ('[payments]\nencoding = "klingon"', "encoding 'klingon' is not a name"),
        ('[payments]\nencoding = "zip"', "encoding 'zip' is not a name"),
        ('[payments]\nencoding = "utf-32"', "payments.csv:1: the text is not all utf-32"),
        ("[segments]\ngold = 600", "platinum at least gold"),
        ('timezone = "Mars/Olympus"', "timezone 'Mars/Olympus'"),
        ("[payments", "is not valid TOML"),
    ],
)
def test_a_wrong_setting_is_named(toml, words):
    assert words in refusal(payments=["P1,O1,5.50,USD,captured"], toml=toml)


def test_two_candidates_for_a_table_are_refused():
    (workspace() / "in" / "Payments.tsv").write_text(HEADER)
    assert "'payments.csv' and 'Payments.tsv' could each be payments" in refusal()


def test_a_second_sheet_of_the_table_is_refused():
    with xlsxwriter.Workbook(workspace(payments=None) / "in" / "payments.xlsx") as book:
        book.add_worksheet("Payments").write_row(0, 0, HEADER.split(","))
        book.add_worksheet("Nov").write_row(0, 0, HEADER.replace("amount", "amuont").split(","))
    assert 'could each be payments. In tieout.toml, under [payments], put: sheet = "Payments"' in refusal(payments=None)


def test_a_point_is_not_assumed_beside_a_part_with_a_decimal_comma():
    (folder := workspace(payments=None) / "in" / "payments").mkdir()
    (folder / "a.csv").write_text(f'{HEADER}\nP1,O1,"1.111,11",USD,captured')
    (folder / "_b.csv").write_text(f"{HEADER}\nP2,O1,1.000,USD,captured")
    assert "payments/_b.csv: '1.000' could be in thousands" in refusal(payments=None)


@pytest.mark.parametrize("rates", ["1,0.0067,1.27", "1,150,0.79", "1.1,0.0061,1.2"])
def test_a_wide_table_of_rates_that_is_not_per_euro_is_refused(rates):
    assert "do not look like units for one euro" in refusal(fx_rates=f"Date,USD,JPY,GBP\n2024-01-05,{rates}")


def test_a_header_that_only_upper_cases_to_a_currency_code_is_refused():
    assert "fx_rates.csv:1: no column" in refusal(fx_rates="Date,USD,ßa\n2024-01-05,1.1,2")


def test_an_amount_with_a_symbol_is_not_minor_units():
    assert "not whole minor units" in refusal(
        payments=["P1,O1,$100.00,USD,captured"], toml="payments.minor_units = true"
    )


def test_what_may_have_been_meant_and_was_not_read_is_flagged():
    root = workspace(chargebacks=f"{HEADERS['chargebacks']},Chargeback Amount\n", orders=[])
    (root / "in" / "refunds (1).csv").write_text(HEADERS["refunds"])
    (root / "in" / "notes.xlsx").write_text("unrelated, and unreadable")
    unread, rival = tieout.reconcile(root).warnings
    assert unread.startswith("refunds (1).csv was not read")
    assert rival.startswith("chargebacks.csv: 'amount' was read, and not 'Chargeback Amount'")


@pytest.mark.parametrize("ending", ["xlsx", "parquet", "csv.gz", "zip"])
def test_a_damaged_file_is_refused(ending):
    (workspace(payments=None) / "in" / f"payments.{ending}").write_bytes(b"PK\3\4 and no more")
    assert refusal(payments=None).startswith(f"payments.{ending}: ")


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda sheet: sheet.write_formula(1, 1, "=NA()", None, "#N/A"), "payments.xlsx:2: column order_id: '#N/A'"),
        (lambda sheet: sheet.write_formula(1, 1, "=A1", None, ""), "'#FORMULA!'"),
        (lambda sheet: sheet.write_formula(1, 2, "=50*2"), "column amount: '#FORMULA!'"),
        (lambda sheet: sheet.merge_range(1, 1, 2, 1, "O1"), "payments.xlsx:3: column order_id: '#MERGED!'"),
        (lambda sheet: sheet.write(1, 0, 1234567890123456789), "a spreadsheet has shortened"),
        (lambda sheet: sheet.write(1_000_000, 16_000, "stray"), "16,001 columns"),
    ],
)
def test_what_a_workbook_reader_would_take_for_blank_is_refused(edit, words):
    with xlsxwriter.Workbook(workspace(payments=None) / "in" / "payments.xlsx") as book:
        sheet = book.add_worksheet()
        for line, row in enumerate([HEADER, GOOD, GOOD]):
            sheet.write_row(line, 0, row.split(","))
        edit(sheet)
    assert words in refusal(payments=None)


def test_a_workbook_that_unpacks_past_the_limit_is_refused_unopened():
    with zipfile.ZipFile(workspace(payments=None) / "in" / "payments.xlsx", "w") as archive:
        archive.writestr("xl/sharedStrings.xml", "x")
        archive.filelist[0].file_size = 2**31 + 1
    assert "more than 2 GiB" in refusal(payments=None)


def test_check_shows_how_files_are_read_and_writes_nothing(cli):
    root = workspace(payments=f"Title\n{SEMICOLONS}\nPä;O1;1,50;EUR;captured".encode("cp1252"))
    done = cli("check", root)
    assert done.returncode == 0
    assert all(word in done.stdout for word in ("Windows-1252", "';'", "line 2", "1 title row"))
    assert [path.name for path in root.iterdir()] == ["in"]
    assert cli("check", workspace(payments=["P1,O1,5,CRC,captured"])).returncode == 2


def test_a_stray_nul_beside_accents_is_not_taken_for_utf16():
    customers = ["C1,C1,Müller\0 GmbH,West", 'C2,C1,"Alder, Inc",East', "C3,C3,Zoë Café,North"]
    assert refusal(customers=customers).startswith("customers.csv:2: a NUL byte")


@pytest.mark.parametrize(
    ("table", "row", "column"),
    [
        ("payments", "'P1', 'O1', 1234567.89::float, 'USD', 'captured'", "amount"),
        ("fx_rates", "'EUR', 1.1::float", "usd_rate"),
    ],
)
def test_a_32_bit_float_is_refused(table, row, column):
    path = workspace(**{table: None}) / "in" / f"{table}.parquet"
    duckdb.sql(f"select *, 0.5::float as unread from (values ({row})) as rows({HEADERS[table]})").write_parquet(
        str(path)
    )
    assert refusal(**{table: None}).startswith(f"{table}.parquet: column {column}: is float32, which loses digits")


def test_so_is_one_in_a_banks_table():
    rows = duckdb.sql("select date '2024-10-01' as Date, 'Rent' as Description, -1234567.89::float as Amount")
    rows.write_parquet("bank.parquet")
    assert "column Amount: is float32" in bank_support.refusal(Path("bank.parquet"))
