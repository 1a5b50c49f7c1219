"""A column that is kept in the names of a table's folders is read as that column."""

import re
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path

import duckdb
import pytest
import xlsxwriter
from support import HEADERS, ledger, metrics, workspace
from tables import figures_of, read_workspace

import tieout
from tieout.engines.duck import Duck

PAID = ["P1,O1,100,USD,captured"]


def books(files, **tables):
    """Each file is given as CSV text, and saved in the form that its name says."""
    root = workspace(**{name.partition("/")[0]: None for name in files} | tables)
    for name, text in files.items():
        (path := root / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        if path.suffix == ".parquet":
            Path("part.csv").write_text(text)
            duckdb.read_csv("part.csv").write_parquet(str(path))
        elif path.suffix == ".xlsx":
            with xlsxwriter.Workbook(path) as book:
                sheet = book.add_worksheet()
                for line, row in enumerate(text.splitlines()):
                    sheet.write_row(line, 0, row.split(","))
        else:
            path.write_text(text)
    return root


def refused(root, **options):
    with pytest.raises(tieout.InputError) as caught:
        tieout.reconcile(root, **options)
    return str(caught.value)


def paste(message):
    table, line = re.search(r"under \[(\w+)\], put: (.*)", message).groups()
    Path("books/tieout.toml").write_text(f"[{table}]\n{line}")


@pytest.mark.parametrize(
    ("ending", "form"),
    [
        ("csv", "{header}\n{row}\n"),
        ("csv", "Title\n{header}\n\n{row}\n{header}\nTotal,,{amount},\n"),
        ("csv", "{header},\n{row}\n"),
        ("csv", "{header}\n{row},\n"),
        ("parquet", "{header}\n{row}\n"),
        ("xlsx", "{header}\n{row}\n"),
    ],
)
def test_a_failed_refund_is_not_deducted(ending, form):
    files = {
        f"refunds/status={status}/0.{ending}": form.format(
            header=HEADERS["refunds"], row=f"R{amount},O1,{amount},USD", amount=amount
        )
        for status, amount in [("completed", 10), ("failed", 80), ("__HIVE_DEFAULT_PARTITION__", 1)]
    }
    assert figures_of(books(files, payments=PAID)).net_revenue == 89


@pytest.mark.parametrize("ending", ["csv", "parquet"])
@pytest.mark.parametrize("day", ["date=2024-{}-05", "date=2024-{}-05 10%3A30%3A00", "year=2024/month={}/day=5"])
def test_several_levels_give_required_columns_and_dates(ending, day):
    files = {
        f"payments/Currency={currency}/state={state}/{day.format(month)}/0.{ending}": f"id,order,amount\nP{n},O1,{n}"
        for n, currency, state, month in [
            (100, "eur", "Paid%20out", 11), (20, "USD", "captured", 11), (3, "USD", "failed", 11),
            (4000, "USD", "captured", 12),
        ]
    }  # fmt: skip
    toml = '[payments]\ncolumns = { status = "state" }\nstatuses = { captured = ["paid out"] }'
    assert figures_of(books(files, toml=toml), "2024-11").gross_revenue == 130


def test_a_key_and_text_with_escapes_and_only_within_the_input_folder():
    files = {
        "customers/region=Asia%2FPacific + Qu%C3%A9bec's/0.csv": "customer_id,name\nC1,Alder",
        "fx_rates/currency=EUR/0.csv": "usd_rate\n1.25",
    }
    root = books(files, payments=["P1,O1,100,EUR,captured"], refunds=["R1,O1,5,USD"]).rename("status=failed")
    result = tieout.reconcile(root)
    assert (result.net_revenue, metrics(result)["C1"]["region"]) == (120, "Asia/Pacific + Québec's")


@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_a_column_in_both_places_must_agree(ending):
    text = f"{HEADERS['payments']},date\nP1,O1,5,usd,Captured,5 Nov 2024 10:00\n"
    name = f"payments/status=captured/currency=USD/date=2024-11-05/0.{ending}"
    assert read_workspace(books({name: text})).captured == 5
    message = refused(books({name: f"{text}P2,O1,7,USD,failed,5 Nov 2024 10:00\n"}))
    assert "column status: 'failed' contradicts the folder's status=captured" in message
    paste(message)
    assert read_workspace().captured == 5


def test_a_folders_date_does_not_outrank_the_files_own():
    root = books({"payments/date=2024-12-01/0.csv": f"{HEADERS['payments']},created_at\n{PAID[0]},2024-11-30"})
    assert read_workspace(root).captured == 100
    message = refused(root, period="2024-11")
    assert "'created_at' or 'date' could be date" in message
    paste(message)
    assert figures_of(root, "2024-11").gross_revenue == 100


def test_a_year_of_daily_folders_loads_in_a_few_statements(monkeypatch):
    days = [date(2023, 1, 1) + timedelta(n) for n in range(365)]
    files = {f"payments/date={day}/0.csv": f"{HEADERS['payments']}\nP{day},O1,{day:%j}.5,USD,captured" for day in days}
    statements, execute = [], Duck.execute
    monkeypatch.setattr(Duck, "execute", lambda self, sql: (statements.append(sql), execute(self, sql)))
    found = ledger(tieout.reconcile(books(files), period="2023"), "day, amount")
    assert found == [(day, Decimal(f"{day:%j}.5")) for day in days]
    assert sum("read_csv" in statement and "date=" in statement for statement in statements) == 1
