"""`reconcile`, and the commands around it, for a company that does not report in dollars."""

import json
import re
import shutil
import zipfile
from decimal import Decimal
from pathlib import Path

import duckdb
import pytest
from support import csv_rows, ledger, metrics, notes, read_json, refusal, run, workspace
from tables import figures_of

import tieout

DOLLAR = re.compile(r"usd|dollar|\$", re.IGNORECASE)
CHARGES = """\
id,Created date (UTC),Amount,Amount Refunded,Currency,Converted Amount,Converted Currency,Status,Dispute Status
ch_1,2024-03-04 10:00:00,100.00,0.00,usd,91.50,eur,Paid,
ch_2,2024-03-04 11:00:00,20.00,0.00,eur,20.00,eur,Paid,
"""


def company(code, name=""):
    return f'[company]\ncurrency = "{code}"\nname = "{name}"\n'


def test_a_firm_with_only_pounds_gives_no_rate_and_never_sees_a_dollar(cli):
    payments = ["P1,O1,120.00,GBP,captured", "P2,O1,120.00,GBP,captured", "P3,O9,5.00,GBP,captured"]
    books = workspace(toml=company("gbp", "Ash & Oak Ltd"), payments=payments, refunds=["R1,O1,20,GBP"], fx_rates=None)
    commands = [
        ["reconcile", books, "--xlsx", "--keep", "march"], ["reconcile", books, "--xlsx", "--json"], ["check", books],
        ["explain", "C1", books], ["explain", "P2", books, "--json"], ["diff", books / "closes/march", books],
        ["verify", books], ["verify", books / "closes/march", "--json"], ["reconcile", "--help"],
    ]  # fmt: skip
    done = [cli(*command) for command in commands]
    assert [each.returncode for each in done] == [0] * len(commands)
    seen = {str(command): each.stdout + each.stderr for command, each in zip(commands, done, strict=True)}
    for path in (books / "out").glob("[!.]*"):
        if path.suffix == ".parquet":
            seen[path.name] = str(duckdb.execute("describe from read_parquet(?)", [str(path)]).fetchall())
        elif path.suffix == ".xlsx":
            sheets = zipfile.ZipFile(path)
            seen[path.name] = "".join(sheets.read(name).decode() for name in sheets.namelist() if "worksheets" in name)
        else:
            seen[path.name] = re.sub("(?s)<script.*</script>", "", path.read_text(encoding="utf-8"))
    assert {name: DOLLAR.findall(text) for name, text in seen.items() if DOLLAR.search(text)} == {}
    assert "Ash &amp; Oak Ltd" in seen["report.html"]
    assert csv_rows(books / "out/customer_metrics.csv")[0]["net_revenue_gbp"] == "100.00"
    assert read_json(books / "out/region_summary.json")["West"]["gross_revenue_gbp"] == 120
    assert "Net revenue is 100.00 GBP" in done[3].stdout
    assert "net_revenue_gbp" in done[5].stdout
    printed = json.loads(done[1].stdout)
    assert (printed["currency"], printed["net_revenue"], printed["left_out"]["payments"]) == ("GBP", 100, 125)


@pytest.mark.parametrize(
    "payments",
    ["payment_id,order_id,amount,status\nP1,O1,5,captured", ["P1,O1,5,,captured"], ["P1,O1,5,EUR,captured"]],
)
def test_its_errors_advise_in_pounds(payments):
    message = refusal(toml=company("GBP"), payments=payments, fx_rates=None)
    assert "gbp" in message.lower()
    assert not DOLLAR.search(message)


def test_a_results_money_is_in_its_currency():
    payments = ["P1,O1,100,USD,captured", "P2,O9,10,USD,captured"]
    euros = run(toml=company("EUR"), payments=payments, fx_rates=["EUR,1.25"])
    assert (euros.currency, euros.net_revenue, euros.left_out["payments"]) == ("EUR", 80, 8)
    dollars = run(toml="", payments=payments)
    assert (dollars.currency, dollars.net_revenue, dollars.left_out["payments"]) == ("USD", 100, 10)


@pytest.mark.parametrize(
    ("code", "rate", "each", "net", "shown"),
    [("JPY", "162.05", "1621", "3242", "3,242"), ("KWD", "0.33245", "3.325", "6.650", "6.650")],
)
def test_each_row_is_rounded_to_the_currencys_minor_unit(cli, code, rate, each, net, shown):
    column = code.lower()
    tables = {"orders": ["O1,C1,paid", "O2,C1,paid"], "fx_rates": f"currency,{column}_rate\nEUR,{rate}"}
    result = run(toml=company(code), payments=["P1,O1,10,EUR,captured", "P2,O2,10,EUR,captured"], **tables)
    assert ledger(result, f"cast({column} as varchar)") == [(each,), (each,)]
    assert str(result.net_revenue) == metrics(result)["C1"][f"net_revenue_{column}"] == net
    assert f"| Net revenue | {shown} |" in notes(result)
    assert str(tieout.diff("books", "books").totals[f"net_revenue_{column}"]["new"]) == net
    assert re.search(rf"Net revenue +{shown}\n", cli("reconcile", "books").stdout)
    assert re.search(rf"net_revenue_{column} +{shown}\n", cli("explain", "C1", "books").stdout)


@pytest.mark.parametrize("code", ["ALL", "TRY"])
def test_a_currency_whose_code_is_a_word_of_sql(code):
    result = run(toml=company(code), payments=[f"P1,O1,7,{code},captured"], refunds=[f"R1,O1,2,{code}"], fx_rates=None)
    assert [row["net_revenue_" + code.lower()] for row in result.tables["customers"].rows()] == [5]
    assert tieout.explain("R1", "books")[0].facts[code.lower()] == 2
    assert tieout.diff("books", "books").rows == []


def test_a_doubtful_rate_is_flagged_in_the_companys_currency():
    result = run(toml=company("EUR"), payments=["P1,O1,100,JPY,captured"], fx_rates="currency,eur_rate\nJPY,0.62")
    (warning,) = result.warnings
    assert "62.00 EUR (JPY: 0.62 for one unit at fx_rates.csv:2" in warning


def test_runs_in_two_currencies_are_not_compared():
    tables = {"payments": ["P1,O1,100,USD,captured"]}
    tieout.reconcile(workspace("old", **tables))
    tieout.reconcile(workspace("new", company("EUR"), **tables))
    with pytest.raises(tieout.InputError, match="is in EUR and old is in USD"):
        tieout.diff("old", "new")


@pytest.mark.parametrize("is_set_before_the_import", [True, False])
def test_what_was_settled_in_the_companys_currency_counts_though_the_charge_has_a_rate(is_set_before_the_import):
    Path("charges.csv").write_text(CHARGES)
    Path("books").mkdir()
    Path("books/tieout.toml").write_text(company("EUR") * is_set_before_the_import)
    tieout.import_exports("charges.csv", "books/in")
    Path("books/tieout.toml").write_text(company("EUR"))
    Path("books/in/fx_rates.csv").write_text("currency,eur_rate\nUSD,0.8")
    result = figures_of("books")
    assert (result.net_revenue, result.warnings) == (Decimal("111.50"), [])


def test_tables_imported_for_another_currency_are_flagged():
    Path("charges.csv").write_text(CHARGES)
    Path("euros.toml").write_text(company("EUR"))
    tieout.import_exports("charges.csv", "books/in", config="euros.toml")
    shutil.copy(workspace("other") / "in/fx_rates.csv", "books/in")
    (warning,) = tieout.reconcile("books").warnings
    assert "imported for a company that reports in EUR" in warning
