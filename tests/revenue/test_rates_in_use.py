"""A rate is shown in words, and held against any second figure that the files give."""

from pathlib import Path

import duckdb
import pytest
from business import PAYPAL_HEADER
from closes import books, decide, exceptions, statement
from support import HEADERS, refusal, run

import tieout
from tieout.model.keys import digest_of


def tables(rate, settled="106.50"):
    header = f"{HEADERS['payments']},processor_settled_amount,processor_settled_currency"
    payments = f"{header}\nP1,O1,100.00,EUR,captured,{settled},USD\nP2,O1,1000.00,EUR,captured,,\n"
    return {"payments": payments, "fx_rates": [f"EUR,{rate}"]}


def test_a_rate_that_a_settled_amount_shows_to_be_upside_down_is_refused():
    message = refusal(**tables("0.92"))
    assert message in Path(__file__).parents[2].joinpath("docs/inputs.md").read_text(encoding="utf-8")
    turned = run(**tables("0.92"), toml="fx_rates.per_base = true")
    assert (str(turned.gross_revenue), turned.warnings) == ("1193.46", [])
    (warning,) = run(**tables("0.92"), toml="fx_rates.per_base = false").warnings
    assert warning.startswith("Check the rates: 1 EUR = 0.92 USD (fx_rates.csv:2) looks upside down")


@pytest.mark.parametrize(("rate", "settled"), [("1.10", "105.00"), ("1.02", "97.50"), ("1.10", "118.00")])
def test_a_spread_raises_nothing_and_the_page_has_the_rate_in_words(rate, settled):
    result = run(**tables(rate, settled))
    assert result.warnings == []
    assert f"1 EUR = {rate} USD" in (result.output_dir / "report.html").read_text(encoding="utf-8")


def test_a_rate_that_is_far_off_in_any_other_way_is_a_warning():
    (warning,) = run(**tables("1.30")).warnings
    assert warning.startswith("Check the rates: 1 EUR = 1.30 USD (fx_rates.csv:2), where 100.00 EUR changed hands")


def paypal_conversion(day="10/02/2025"):
    return {
        "paypal_csv": [
            PAYPAL_HEADER,
            "13/01/2025,09:00:00,CET,Ann,Mobile Payment,Completed,USD,1000.00,0.00,1000.00,,A0,,1000.00,Credit",
            f"{day},10:00:00,CET,,General Currency Conversion,Completed,USD,-1000.00,0.00,-1000.00,,A2,,0.00,Debit",
            f"{day},10:00:00,CET,,General Currency Conversion,Completed,EUR,880.00,0.00,880.00,,A3,,880.00,Credit",
            "20/02/2025,09:00:00,CET,Bo,Mobile Payment,Completed,USD,50.00,0.00,50.00,b@example.com,A4,,50.00,Credit",
        ]
    }


def converted_charge():
    header = "id,Created date (UTC),Amount,Currency,Status,Converted Amount,Converted Currency,Fee"
    rows = "ch_1,2025-02-10 10:00,1000.00,usd,Paid,880.00,eur,0", "ch_2,2025-02-11 10:00,50.00,usd,Paid,,,0"
    return {"stripe_csv": [header, *rows]}


def close(rate, **files):
    books(rates_csv=["currency,eur_rate", f"USD,{rate}"], **files)
    return tieout.close("books", period="2025-02")


def differences(result):
    return [row["amount"] for row in exceptions(result, "rate_differs")]


@pytest.mark.slow
@pytest.mark.parametrize("files", [paypal_conversion(), paypal_conversion("20/01/2025"), converted_charge()])
def test_a_close_holds_the_rate_against_a_processors_figures(files):
    wrong = close("1.10", **files)
    assert differences(wrong) == ["220.00"]
    assert "1 USD = 1.10 EUR" in (wrong.output_dir / "close.html").read_text(encoding="utf-8")
    assert differences(close("0.91", **files)) == []


@pytest.mark.slow
def test_and_against_two_bank_lines_whatever_the_materiality():
    dollars = "DE89370400440532013000"
    statement(
        "02-01", "02-28", ("02-10", "-1000.00", "FX"), opening="1000", name="usd.xml", account=dollars, currency="USD"
    )
    statement("02-01", "02-28", ("02-10", "880.00", "FX"))
    draft = close("1.10")
    sent, arrived = (key for _, key in sorted(bank_line_keys(draft)))
    decide("books", (sent, "pair", arrived))
    books([], "materiality = 100000\n")
    unsigned = tieout.close("books", period="2025-02", sign="A. Weber")
    assert (differences(unsigned), unsigned.close_dir) == (["220.00"], None)
    assert differences(close("0.91")) == []


def bank_line_keys(result):
    query = f"select amount, account, id, currency from '{result.output_dir / 'movements.parquet'}'"
    rows = duckdb.sql(query).fetchall()
    return [(amount, f"bank_line-{digest_of((account, id_), amount, code)}") for amount, account, id_, code in rows]


@pytest.mark.slow
def test_and_against_a_receipt_for_an_invoice_in_another_currency():
    invoices = ["Invoice Number,Customer,Invoice Date,Due Date,Amount,Open Balance,Currency"]
    invoices += ["INV-1,Alder,2025-02-03,2025-02-28,1000.00,0.00,USD"]
    statement("02-01", "02-28", ("02-10", "880.00", "Alder", "INV-1"))
    (key,) = (row["key"] for row in exceptions(close("1.10", invoices_csv=invoices)) if row["amount"] == "880.00")
    decide("books", (key, "allocate", "INV-1"))
    assert (differences(close("1.10")), differences(close("0.91"))) == (["220.00"], [])
