"""A file as a person really saves it gives the same result as a clean one."""

import csv
import gzip
import io
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from random import Random

import duckdb
import pytest
import reference
import xlsxwriter
from support import FIGURES, HEADERS, contents, ledger, metrics, read_json, run, seeds, workspace
from tables import figures, read

import tieout
from tieout.engines.duck import Duck
from tieout.reading import local_parts

PAYMENTS = HEADERS["payments"]


def respell(amount, currency, mark, random):
    grouped = f"{Decimal(amount):,f}".replace(",", "_").replace(".", mark)
    text = grouped.replace("_", random.choice(["", " ", "\u00a0", "'", ".,"[mark == "."]]))
    symbol = {"USD": "$", "EUR": "€", "JPY": "¥"}[currency]
    return random.choice([text, text, f"{symbol}{text}", f"{text} {symbol}", f"{currency} {text}"])


def in_a_random_form(name, rows, random):
    names, mark = reference.header(name, rows), random.choice(".,")
    table = [dict(zip(names, row, strict=True)) for row in rows]
    amount = next((column for column in names if "amount" in column), None)
    footer = (
        {names[0]: "Total", amount: str(sum(Decimal(row[amount]) for row in table)).replace(".", mark)}
        if amount
        else {}
    )
    for row in table:
        for column, cell in row.items():
            if column == amount:
                row[column] = respell(cell, row["currency"].strip().upper(), mark, random)
            elif column == "usd_rate":
                row[column] = cell.replace(".", mark)
            elif "status" in column or column == "currency":
                row[column] = random.choice([cell, cell.upper(), f" {cell.title().replace('_', ' ')} "])
            elif column.endswith("_id") and random.random() < 0.1:
                row[column] = f"\t{cell}\u00a0"
    names = random.sample(names, len(names))
    header = [random.choice([each, each.upper(), each.replace("_", " ").title()]) for each in names]
    body = [[row.get(column, "") for column in names] for row in table + [footer] * random.choice([0, bool(footer)])]
    for extra in [], [""] * len(names), header:
        if random.random() < 0.25:
            body.insert(random.randrange(len(body) + 1), extra)
    separator, trailing = random.choice(",;\t|"), [""] * random.randrange(2)
    titles = random.choice([[], [], [[f"Export of {name}"], ["Made", "1 May 2024"], []]])
    text = io.StringIO()
    ending = random.choice(["\n", "\r\n", "\r"])
    text.write(f"sep={separator}{ending}" * (random.random() < 0.2))
    quoting = csv.QUOTE_ALL if ending == "\r" else random.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    writer = csv.writer(text, delimiter=separator, lineterminator=ending, quoting=quoting)
    writer.writerows([*titles, *(row and row + trailing for row in [header, *body])])
    data = text.getvalue().encode(random.choice(["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"]))
    file = random.choice([name, name.upper()]) + random.choice([".csv", ".tsv", ".TXT", ".csv.gz"])
    return file, gzip.compress(data) if file.endswith(".gz") else data


@pytest.mark.parametrize("seed", seeds(20, quick=3))
def test_random_tables_in_random_forms_give_the_clean_result_or_a_named_ambiguity(seed):
    random = Random(seed)
    tables = reference.random_tables(random, size=6)
    clean = tieout.reconcile(reference.save(tables, "clean"))
    Path("saved/in").mkdir(parents=True)
    for name, rows in tables.items():
        file, data = in_a_random_form(name, rows, random)
        Path("saved/in", file).write_bytes(data)
    try:
        tieout.reconcile("saved")
    except tieout.InputError as error:
        assert all("could be" in each.found and "decimal = " in each.remedy for each in error.problems), str(error)
    else:
        assert contents("saved/out", FIGURES) == contents(clean.output_dir, FIGURES)


def write_sheets(path, sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            sheet.write(0, 0, "A title")
            for line, row in enumerate(rows, 2):
                sheet.write_row(line, 1, row)


@pytest.mark.parametrize("form", ["workbook", "workbooks", "parquet", "parts"])
def test_workbooks_parquet_and_folders_of_parts(core, form):
    folder = Path("other/in")
    folder.mkdir(parents=True)
    sheets = {}
    for path in (core / "in").iterdir():
        header, *rows = path.read_text().splitlines()
        cells = [[float(cell) if cell[0].isdigit() else cell for cell in row.split(",")] for row in [header, *rows]]
        sheets[path.stem.replace("_", " ").title()] = cells
        if form == "workbooks":
            write_sheets(folder / f"{path.stem}.xlsx", {"Read me": [["hello"]], "Sheet1": cells})
        elif form == "parquet":
            duckdb.read_csv(path).write_parquet(str(folder / f"{path.stem}.parquet"))
        elif form == "parts":
            (folder / path.stem).mkdir()
            (folder / path.stem / "_SUCCESS").touch()
            (folder / path.stem / "a.csv").write_text("\n".join([header, *rows[:2]]))
            (folder / path.stem / "B.csv").write_text("\n".join([header, *rows[2:]]).replace(",", ";"))
    if form == "workbook":
        write_sheets(folder / "Finance 2024.xlsx", sheets)
    assert contents(tieout.reconcile("other").output_dir, FIGURES) == contents(core / "out", FIGURES)


def test_a_workbooks_numbers_and_dates_beside_its_text():
    root = workspace(orders=["1001,C1,paid"], payments=None)
    rows = [
        ["P1", 1001, 1.125, "USD", "captured", date(2024, 5, 12)],
        ["P2", 1001, "1.234,50", "USD", "captured", datetime(2024, 5, 12, 23, 59)],  # noqa: DTZ001
        ["P3", "1001", 0.1 + 0.2, "USD", "captured", "12 May 2024"],
    ]
    write_sheets(root / "in" / "payments.xlsx", {"Sheet1": [[*PAYMENTS.split(","), "date"], *rows]})
    assert ledger(tieout.reconcile(root, period="2024-05"), "line, amount, disposition") == [
        (line, Decimal(amount), "counted") for line, amount in [(4, "1.125"), (5, "1234.5"), (6, "0.3")]
    ]


def amounts(text, **more):
    return [amount for (amount,) in read(payments=text, **more).rows("amount")]


def column(separator, *cells, currency="EUR"):
    rows = [separator.join([f"P{n}", "O1", cell, currency, "captured"]) for n, cell in enumerate(cells)]
    return "\n".join([PAYMENTS.replace(",", separator), *rows])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (column(";", "1.000", "1.111,11"), ["1000", "1111.11"]),
        (column(",", "1.000", '"1.111,11"'), ["1000", "1111.11"]),
        (column(",", "1.000", "2.500"), ["1", "2.5"]),
        (column(";", "1,000", "2.5"), ["1000", "2.5"]),
        (column(";", "1,000", "0,500"), ["1", "0.5"]),
        (
            column(",", "8.20", "(12.00)", "12.00-", "1E+03", "19.989999999999998"),
            ["8.2", "-12", "-12", "1000", "19.99"],
        ),
        ("id;order;amount;fee;currency;status\nP1;O1;1.000;0,30;EUR;captured", ["1000"]),
    ],
)
def test_the_column_and_then_the_file_decide_the_decimal_mark(text, expected):
    assert amounts(text) == list(map(Decimal, expected))


def test_the_decimal_setting_decides_what_nothing_else_does():
    assert amounts(column(";", "1.000"), toml='[payments]\ndecimal = ","') == [1000]


def test_minor_units_follow_the_currency():
    rows = ["P1,O1,5000,JPY,captured", "P2,O1,820,USD,captured", "P3,O1,1234,KWD,failed"]
    assert amounts(rows, toml="[payments]\nminor_units = true") == [5000, Decimal("8.20"), Decimal("1.234")]


@pytest.mark.parametrize(
    ("last", "found"),
    [
        ("007;O1;1.5;USD;captured", ("007", Decimal("1.5"))),
        ("Pü;O1;1.111,11;USD;captured", ("Pü", Decimal("1111.11"))),
        ('"P\n1";O1; 30000 ;usd;Captured', ("P\n1", 30_000)),
    ],
)
def test_the_first_sign_may_come_after_twenty_thousand_plain_rows(last, found):
    plain = "".join(f"{n};O1;{n};USD;captured\n" for n in range(20_000))
    result = run(payments=f"{PAYMENTS.replace(',', ';')}\n{plain}{last}".encode("cp1252"))
    assert ledger(result, "id, amount, line, disposition")[-1] == (*found, 20_002, "counted")


def test_lines_are_a_text_editors_and_what_was_inferred_is_on_record():
    text = (
        'Zahlungen März\r\n\r\nID;Order ID;Amount;Status;Notiz\r\nP1;O1;1.234,50;captured;"two\r\nlines"\r\n;;;;\r\n'
        "ID;Order ID;Amount;Status;Notiz\r\nP2;O1;5;captured;\r\nTotal;;1.239,50;;\r\n"
    )
    result = run(payments=text.encode("cp1252"), toml='[payments]\ndefaults = { currency = "EUR" }')
    assert ledger(result, "id, line") == [("P1", 4), ("P2", 8)]
    assert read_json(result.output_dir / "reconciliation_manifest.json")["details"]["files"][2] == {
        "file": "payments.csv", "format": "text", "table": "payments", "encoding": "Windows-1252", "separator": ";",
        "decimal_mark": ",", "date_order": None, "header_line": 3, "rows": 2, "ignored_columns": ["Notiz"],
        "columns": {"payment_id": "ID", "order_id": "Order ID", "amount": "Amount", "status": "Status"},
        "skipped": {"title": 1, "blank": 2, "repeated header": 1, "total": 1}, "defaulted": {"currency": 2},
    }  # fmt: skip


def test_tidy_files_never_pass_through_python(monkeypatch):
    monkeypatch.delattr(local_parts, "data_rows")
    text = 'Title\r\n\r\nid;order;amount;currency;status\r\n"P;ä";O1;"1,50";USD;captured\r\n\r\n'
    assert read(payments=text.encode("cp1252")).rows("id, amount, line") == [("P;ä", Decimal("1.5"), 4)]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_with_no_mark_and_mostly_digits(encoding):
    rates = '"currency";"USD_RATE";""\r\n"EUR";"1,170031059843";""\r\n"JPY";"0,006712";""\r\n'.encode(encoding)
    assert read(fx_rates=rates).rows("rate", "rates", currency="EUR") == [(Decimal("1.170031059843"),)]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_first_accent_may_come_late_in_a_large_file(encoding):
    rows = [f"C{n},,{'x' * 200},West" for n in range(2, 8000)]
    customers = "\n".join([HEADERS["customers"], *rows, "C1,,Müller,West"]).encode(encoding)
    assert read(customers=customers).rows("name", "customers", id="C1") == [("Müller",)]


@pytest.mark.parametrize(("encoding", "name"), [("windows-1250", "Łódź"), ("Shift_JIS", "東京商事"), ("cp1252", "Ã©")])
def test_any_other_encoding_is_read_by_the_setting(encoding, name):
    customers = f"{HEADERS['customers']}\nC1,,{name},West".encode(encoding)
    assert read(customers=customers, toml=f'customers.encoding = "{encoding}"').rows("name", "customers") == [(name,)]


def test_many_parts_load_as_one_table_and_each_keeps_its_own_form_and_lines(monkeypatch):
    (folder := workspace(payments=None) / "in" / "payments").mkdir()
    forms = [
        lambda n: f"{PAYMENTS}\nP{n},O1,{n}.5,USD,captured\n",
        lambda n: f"{PAYMENTS}\nF{n},O1,1,USD,failed\nP{n},O1,${n}.50,USD,captured\n",
        lambda n: f"{PAYMENTS}\r\nP{n},O1,{n}.5,USD,captured\r\n",
        lambda n: f"Title\n{PAYMENTS}\nP{n},O1,{n}.5,USD,captured\n",
        lambda n: f'{PAYMENTS}\nP{n},O1,"{n},50",USD,captured\n',
        lambda n: f"{PAYMENTS}\n\nP{n},O1,{n}.5,USD,captured\n",
        lambda n: f"{PAYMENTS}\nP{n},O1,{n}.5,USD,captured\nTotal,,{n}.5,,\n",
    ]
    for n in range(700):
        (folder / f"{n:03}.csv").write_bytes(forms[n % 7](n).encode())
    (folder / "empty.csv").write_text(PAYMENTS)
    statements, execute = [], Duck.execute
    monkeypatch.setattr(Duck, "execute", lambda self, sql: (statements.append(sql), execute(self, sql)))
    found = [
        row[1:] for row in ledger(tieout.reconcile("books"), "status, id, file, line, amount") if row[0] != "failed"
    ]
    lines = [2, 3, 2, 3, 2, 3, 2]
    assert found == [(f"P{n}", f"payments/{n:03}.csv", lines[n % 7], n + Decimal("0.5")) for n in range(700)]
    assert len(statements) < 300


def test_a_byte_order_mark_hides_no_column_even_in_joined_files():
    part = "\ufeffcustomer_id,name\nC{},Total\n"
    result = run(customers=part.format(1) + part.format(2), orders=[])
    assert {id_: (row["name"], row["region"]) for id_, row in metrics(result).items()} == {
        "C1": ("Total", "Unknown"),
        "C2": ("Total", "Unknown"),
    }
    assert len(result.warnings) == 2


@pytest.mark.parametrize(
    ("rates", "toml", "usd", "warnings"),
    [
        ("currency;usd_rate\nEUR;1,005", None, "100.50", 0),
        ("Currency,Units per USD\nEUR,0.8", None, "125.00", 0),
        ("currency,rate\nEUR,1.25", None, "125.00", 1),
        ("currency,rate\nEUR,0.8\nJPY,150", "[fx_rates]\nper_usd = true", "125.00", 0),
        ("currency,usd_rate\nEUR,0.8\nJPY,150", None, "80.00", 1),
        ("currency,usd_rate\nEUR,1.0000499999999999\neur,1.00005", None, "100.01", 0),
        ("currency,usd_rate,date\nEUR,1.2,2020-01-01", '[fx_rates]\ncolumns = { date = "" }', "120.00", 0),
    ],
)
def test_rates_either_way_round(rates, toml, usd, warnings):
    result = figures(payments=["P1,O1,100,EUR,captured"], fx_rates=rates, toml=toml)
    assert (result.gross_revenue, len(result.warnings)) == (Decimal(usd), warnings)


def test_odd_names_in_paths_and_settings_are_only_names():
    toml = """[payments]
file = "pay'; drop [1]*.csv"
columns = { payment_id = "Réf'); --", amount = "x" }
defaults = { status = "it's \\\\ $done" }
statuses = { captured = ["it's \\\\ $done"] }
[refunds]
absent = true
"""
    root = workspace("Zoë's [books] {a} key=1", payments=None, refunds=None, toml=toml)
    for n in 1, 2:
        text = f"Réf'); --,order_id,x,amount,currency\nP{n},O1,{n},999,USD\n"
        (root / "in" / f"pay'; drop 1 ({n}) [x].csv").write_text(text, encoding="utf-8")
    assert tieout.reconcile(root).gross_revenue == 3
    assert tieout.explain("P2", root)[0].facts["file"] == "pay'; drop 1 (2) [x].csv"
    assert tieout.verify(root).findings == []


@pytest.mark.parametrize("padded", [range(20_000), [0], [9_000], [19_999]])
def test_spaces_around_an_id_go_though_each_row_has_one_in_its_timestamp(padded):
    rows = [f"P{n},{'O1 ' if n in padded else 'O1'},{n + 1},USD,captured,2026-01-05 10:00:00" for n in range(20_000)]
    result = run(payments="\n".join([f"{PAYMENTS},date", *rows]))
    assert result.gross_revenue == 20_000 * 20_001 // 2
