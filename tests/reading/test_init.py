"""`init` proposes what a column's name and values both show, and leaves the rest to a person."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import duckdb
import pytest
from support import CASES, HEADERS, workspace

import tieout


def proposed(root):
    """The starter's text, and its settings once each line of columns is put in force."""
    text = tieout.init(root)[-1].read_text(encoding="utf-8")
    return text, tomllib.loads(text.replace("# columns =", "columns ="))


def test_init_writes_empty_tables_that_reconcile_and_never_overwrites():
    assert len(tieout.init("new")) == 7
    assert tieout.reconcile("new").net_revenue == 0
    assert Path("new/in/fx_rates.csv").read_text() == "currency,usd_rate\n"
    with pytest.raises(tieout.InputError, match="exists already"):
        tieout.init("new")


def test_init_names_the_files_it_finds_and_only_suggests_what_would_change_a_figure():
    root = workspace(payments=None)
    (root / "in" / "raw_payments.csv").write_text('Reference,order_id,amount,status,"odd\nname"\nP1,O1,5,settled,\n')
    (path,) = tieout.init(root)
    text = path.read_text(encoding="utf-8")
    assert tomllib.loads(text)["payments"] == {"file": "raw_payments.csv"}
    path.write_text(re.sub("# (columns|defaults|statuses) =", r"\1 =", text), encoding="utf-8")
    assert tieout.reconcile(root).gross_revenue == 5


def test_a_marketplaces_files():
    files = {
        "orders": ["order_id,customer_id,order_status", "a1,c1,delivered"],
        "order_items": ["order_id,order_item_id,price", "a1,1,58.90"],
        "order_payments": [
            "order_id,payment_sequential,payment_type,payment_installments,payment_value",
            *(f"a{n},1,credit_card,{n % 3 + 1},99.{n % 2}3" for n in range(9)),
        ],
    }
    Path("shop/in").mkdir(parents=True)
    for name, rows in files.items():
        Path(f"shop/in/shop_{name}_dataset.csv").write_text("\n".join(rows))
    text, settings = proposed("shop")
    assert settings["payments"] == {"file": "shop_order_payments_dataset.csv", "columns": {"amount": "payment_value"}}
    assert settings["orders"] == {"file": "shop_orders_dataset.csv"}
    assert "no column is named payment_id. No other differs from row to row" in text
    assert "Not read, though alike: shop_order_items_dataset.csv" in text


@pytest.mark.parametrize(
    ("rows", "columns"),
    [
        ("Reference,amount\nA1,5\nA2,6", {}),
        ("Txn Ref,Purchase No,amount\nA1,7,5\nA2,7,6", {"payment_id": "Txn Ref", "order_id": "Purchase No"}),
        ("Reference,order,amount\nA1,O1,5\nA1,O2,6", {}),
        ("id,Reference,amount\nP1,A1,5", {}),
        ("id,order,Gross,Value\nP1,O1,50.00,45.00", {}),
        ("id,order,Fee value,Total\nP1,O1,1.50,45.00", {"amount": "Total"}),
        ("id,order,Value\nP1,O1,high", {}),
        ("id,order,Total\nP1,O1,1\nP2,O1,2", {}),
        ("id,order,Value\n", {}),
        ("id,order,amount,Devise,Etat\nP1,O1,5,eur,failed", {"currency": "Devise", "status": "Etat"}),
    ],
)
def test_a_column_is_proposed_only_when_it_is_the_one_that_fits(rows, columns):
    assert proposed(workspace(payments=rows))[1]["payments"]["columns"] == columns


def test_what_is_unsure_is_put_as_a_choice_in_parquet_too():
    root = workspace(payments=None)
    row = "'P1' as id, 'O1' as order_id, 50.5 as gross, 45.5 as total, 'card' as method, date '2024-01-05' as seen"
    duckdb.sql(f"select {row}").write_parquet(str(root / "in" / "payments.parquet"))
    assert "amount. Choose it under `columns`. Going by values it could be: gross, total\n" in proposed(root)[0]


def test_one_of_two_likely_files_is_not_chosen():
    root = workspace(payments=None)
    for month in "jan", "feb":
        (root / "in" / f"payments_{month}.csv").write_text(HEADERS["payments"])
    text, settings = proposed(root)
    assert (settings["payments"], "choose among: payments_feb.csv, payments_jan.csv" in text) == ({}, True)


def test_no_empty_table_is_written_beside_a_file_that_cannot_be_read():
    Path("books/in").mkdir(parents=True)
    Path("books/in/payments.ods").write_text("x")
    assert tieout.init("books") == [Path("books/tieout.toml")]


def test_the_encoding_is_mentioned_only_where_it_was_a_guess():
    text, _ = proposed(workspace(customers=f"{HEADERS['customers']}\nC1,,Müller,West".encode("cp1252")))
    assert (text.count("encoding"), text.index("encoding") < text.index("[orders]")) == (1, True)


def test_a_firm_with_only_downloads_gets_no_tables_and_can_close(cli):
    done = cli("init", "new", "--company", 'Ash "&" Oak', "--currency", "gbp", "--timezone", "london", "--downloads")
    text = Path("new/tieout.toml").read_text(encoding="utf-8")
    company = {"name": 'Ash "&" Oak', "currency": "GBP"}
    assert tomllib.loads(text) == {"timezone": "Europe/London", "company": company, "segments": {}}
    assert sorted(path.name for path in Path("new").iterdir()) == ["sources", "tieout.toml"]
    assert "usd" not in (text + done.stdout).lower()

    shutil.copytree(CASES / "shop/sources", "shop/sources")
    assert tieout.init("shop", currency="EUR") == [Path("shop/tieout.toml")]
    assert not Path("shop/in").exists()
    assert tieout.check("shop").ready_to == "close"


def test_empty_tables_follow_the_currency():
    tieout.init("new", currency="GBP")
    assert [path for path in Path("new").rglob("*.*") if "usd" in path.read_text(encoding="utf-8").lower()] == []
    assert tieout.reconcile("new").currency == "GBP"


def test_in_a_pipe_init_asks_nothing_and_leaves_comments(cli):
    done = cli("init", "new")
    assert "Still to set there: currency and timezone." in done.stdout
    text = Path("new/tieout.toml").read_text(encoding="utf-8")
    assert tomllib.loads(text)["company"] == {}
    assert tomllib.loads(text.replace("# timezone =", "timezone ="))["timezone"] == "Europe/London"
    assert Path("new/sources").is_dir()


@pytest.mark.parametrize(
    ("given", "message"),
    [({"currency": "pounds"}, "--currency.*ISO 4217"), ({"timezone": "Europe/Londn"}, "mean Europe/London")],
)
def test_a_wrong_answer_writes_nothing(given, message):
    with pytest.raises(tieout.InputError, match=message):
        tieout.init("new", **given)
    assert not Path("new").exists()


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_on_a_terminal_init_asks_until_it_understands():
    ours, its = os.openpty()
    os.write(ours, b"Ash Ltd\npounds\ngbp\nnew york\n\n")
    done = subprocess.run(
        [sys.executable, "-m", "tieout", "init", "new"], stdin=its, stdout=its, timeout=120, check=False
    )
    os.close(its)
    os.close(ours)
    assert done.returncode == 0
    settings = tomllib.loads(Path("new/tieout.toml").read_text(encoding="utf-8"))
    assert (settings["company"], settings["timezone"]) == ({"name": "Ash Ltd", "currency": "GBP"}, "America/New_York")
    assert not Path("new/in").exists()
