"""The setting that a message advises works when it is pasted, and keeps those that were there."""

import re

import pytest
from support import refusal, workspace
from tables import figures

import tieout

pytestmark = pytest.mark.slow

DATED = "id,order_id,amount,currency,status,date\nP1,O1,100,EUR,captured,2024-12-20\n"
UNDATED = ["P1,O1,100,EUR,captured"]


def complaint(**tables):
    try:
        return "\n".join(figures(**tables).warnings)
    except tieout.InputError as error:
        return str(error)


@pytest.mark.parametrize(
    ("toml", "tables"),
    [
        (None, {"payments": DATED, "fx_rates": "date,currency,usd_rate\n2024-10-01,EUR,1.1"}),
        (None, {"payments": UNDATED, "fx_rates": "base,currency,usd_rate\nGBP,EUR,1.1"}),
        (None, {"payments": UNDATED, "fx_rates": "currency,rate\nEUR,1.1"}),
        (None, {"payments": UNDATED, "fx_rates": "base,currency,rate\nEUR,USD,1.1\nEUR,JPY,163"}),
        (None, {"payments": UNDATED, "fx_rates": "currency;usd_rate\nEUR;1.100\nXAU;2,650"}),
        (None, {"payments": ["P1,O1,110,USD,ok", "P2,O1,110,USD,failed"]}),
        ('fx_rates.columns.usd_rate = "x"', {"payments": UNDATED, "fx_rates": "date,currency,x\n2024-10-01,EUR,1.1"}),
        ('payments.defaults.currency = "USD"', {"payments": ["P1,O1,110,,"]}),
        ("payments.minor_units = true", {"payments": ["P1,O1,16500,ISK,captured"], "fx_rates": ["ISK,0.0066666667"]}),
        (
            'payments.columns.payment_id = "Ref"',
            {"payments": "Ref,order_id,amount,payment_amount,currency,status\nP1,O1,5,110,USD,captured"},
        ),
    ],
)
def test_the_advised_setting_gives_the_right_total(toml, tables):
    advice = re.findall(r"under \[(\w+)\](?:, put)?: (\w+ = (?:\{.*?\}|\S+))", complaint(**tables, toml=toml))
    section, line = advice[-1]
    result = figures(**tables, toml=f"[{section}]\n{line}")
    assert (result.gross_revenue, result.warnings) == (110, [])


def test_a_series_of_rates_is_told_how_to_name_its_currency():
    tables = {"payments": DATED, "fx_rates": "date,usd_rate\n2024-12-20,1.1"}
    assert 'defaults = { currency = "its code" }' in refusal(**tables)
    assert figures(**tables, toml='fx_rates.defaults = { currency = "EUR" }').gross_revenue == 110


@pytest.mark.parametrize(
    "rates", ["Date,USD,JPY\n2024-10-01,1.1,160", "date,currency,usd_rate\n2024-10-01,EUR,1.1\n2024-11-01,EUR,1.2"]
)
def test_ignoring_the_rates_dates_is_not_advised_where_they_are_needed(rates):
    assert refusal(payments=UNDATED, fx_rates=rates).endswith('columns = { date = "its name in the file" }')


def test_a_missing_rate_is_asked_for_in_the_users_own_file():
    assert refusal(payments=UNDATED, fx_rates=None).endswith("a file fx_rates.csv with the columns currency,usd_rate.")
    message = refusal(payments=DATED, fx_rates="date,currency,per_usd\n2025-01-01,EUR,0.9")
    assert message.endswith("Add it to fx_rates.csv, quoted like the others there.")


def test_a_missing_rate_names_the_unread_file_that_looks_like_rates():
    root = workspace(payments=["P1,O1,5,EUR,captured"], fx_rates=None)
    (root / "in" / "exchange rates.csv").write_text("currency,usd_rate\nEUR,1.1")
    with pytest.raises(tieout.InputError, match=r"no rate for 'EUR'.*file = .exchange rates\.csv"):
        tieout.reconcile(root)
