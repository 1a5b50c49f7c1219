"""Which files are a table's, and what is said of those that only look like it."""

import os
import re
from pathlib import Path

import pytest
import xlsxwriter
from support import HEADERS, workspace
from tables import read_workspace

import tieout

PAYMENTS = f"{HEADERS['payments']}\nP1,O1,5,USD,captured\n"
needs_links = pytest.mark.skipif(os.name == "nt", reason="Links need special rights on Windows")


def books(files, **tables):
    folder = workspace(**{"payments": None} | tables) / "in"
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def refused():
    with pytest.raises(tieout.InputError) as caught:
        tieout.reconcile("books")
    return str(caught.value)


def paste(message):
    table, lines = re.search(r"under \[(\w+)\], put: (.*?)(?: \(or, if .*)?$", message).groups()
    Path("books/tieout.toml").write_text(f"[{table}]\n" + lines.replace(" and on the next line: ", "\n"))


@pytest.mark.parametrize(
    "name",
    [
        "raw_payments.csv", "payment.csv", "Payments (1).csv", "paymnets.csv", "payments.csv.csv", "AllPayments[1].txt",
        "order_payments.csv", "exports/2024/payments.csv", "raw_payments/a.csv", "export.csv",
    ],
)  # fmt: skip
def test_a_file_that_looks_like_the_missing_one_is_named_with_a_line_that_works(name):
    books({name: PAYMENTS, "notes.txt": "Dear all", "payments policy.pdf": "%PDF"})
    message = refused()
    assert f", but '{name.removesuffix('/a.csv')}' looks like it." in message
    paste(message)
    assert read_workspace().readings[2].rows == 1


def test_so_is_one_that_the_file_setting_misses():
    books({"payments_nov.csv": PAYMENTS}, toml='payments.file = "payments_oct.csv"')
    assert "no file matches 'payments_oct.csv', but 'payments_nov.csv' looks like it." in refused()


@pytest.mark.parametrize("name", ["payments.xlsb", "payments.json", "Payments.ods", "payments.csv.bz2", "payments"])
def test_a_kind_of_file_that_is_not_read_is_named(name):
    books({name: "x"})
    assert f"'{name}' looks like it. tieout does not read that kind of file: save it as payments.csv" in refused()


@pytest.mark.parametrize(("sheet", "is_hidden"), [("Payments Nov", False), ("Sheet7", False), ("Payments", True)])
def test_a_sheet_that_looks_like_the_missing_table_is_named(sheet, is_hidden):
    with xlsxwriter.Workbook(books({}) / "Finance.xlsx") as book:
        book.add_worksheet("Read me")
        added = book.add_worksheet(sheet)
        for line, row in enumerate(PAYMENTS.splitlines()):
            added.write_row(line, 0, row.split(","))
        if is_hidden:
            added.hide()
    message = refused()
    assert f"'Finance.xlsx[{sheet}]'{' (hidden)' * is_hidden} looks like it" in message
    paste(message)
    assert read_workspace().captured == 5


def test_of_several_lookalikes_none_is_left_out_and_another_tables_file_is_not_offered():
    disputes = PAYMENTS.replace("payment_id", "id")
    books({"payments (1).csv": PAYMENTS, "payments (2).csv": PAYMENTS, "raw_chargebacks.csv": disputes})
    found = "but 'payments (1).csv', 'payments (2).csv' look like it."
    assert f"{found} If they are parts of one table, put them in a folder payments/." in refused()


def test_a_table_that_may_be_left_out_has_its_lookalike_flagged():
    files = {"raw_refunds.csv": HEADERS["refunds"], "exchange rates.csv": HEADERS["fx_rates"]}
    books(files, orders=[], payments=[], refunds=None, fx_rates=None, toml="refunds.absent = true")
    rates, refunds = tieout.check("books").warnings
    assert rates.startswith("No fx_rates table was read, but 'exchange rates.csv' looks like it.")
    assert "'raw_refunds.csv' looks like it. To read it, remove absent = true." in refunds


@needs_links
@pytest.mark.parametrize(
    ("link", "target"),
    [
        ("payments.csv", "payments.csv"),
        ("payments.csv", "gone.csv"),
        ("payments", "."),
        ("payments/b.csv", "b.csv"),
        ("payments/again", "again"),
        ("payments/again", "."),
        ("payments/again", "../.."),
    ],
)
def test_a_link_that_loops_or_leads_nowhere_is_refused(link, target):
    (books({"payments/a.csv": PAYMENTS} if "/" in link else {}) / link).symlink_to(target)
    assert refused().startswith(f"{link}: is a link ")


@needs_links
def test_a_link_to_a_real_folder_is_read_and_an_unrelated_loop_is_no_matter():
    folder = books({"../lake/a.csv": PAYMENTS})
    (folder / "payments").symlink_to("../lake")
    (folder / "other.xlsx").symlink_to("other.xlsx")
    assert read_workspace().captured == 5
