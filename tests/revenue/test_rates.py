"""Rates in any unit, base or direction give the right value, a flag or an error."""

from datetime import date
from decimal import Decimal

import pytest
import xlsxwriter
from support import csv_rows, flags, refusal, run, workspace
from tables import figures, read

import tieout
from tieout.sources.rates.rough_worth import usual_rates

MULTIPLY, DIVIDE = "fx_rates.per_usd = false", "fx_rates.per_usd = true"
SERIES = 'fx_rates = { columns = { usd_rate = "FXCADUSD" }, defaults = { currency = "CAD" } }'


def paid(currency, day="2025-03-03"):
    return f"id,order_id,amount,currency,status,date\nP1,O1,1000,{currency},captured,{day}\n"


@pytest.mark.parametrize(
    ("rates", "toml", "currency", "usd_rate"),
    [
        ("currency,units,usd_rate\nEUR,,1.08\nJPY,100,0.65", None, "JPY", "0.0065"),
        ('currency,Nominal,usd_rate\nIDR,"10,000",0.62', None, "IDR", "0.000062"),
        ("currency,unit,per_usd\nJPY,100,16000", None, "JPY", "0.00625"),
        ("base,currency,usd_rate\nusd,GBP,1.27", None, "GBP", "1.27"),
        ("base,currency,rate\nEUR,GBP,1.2\nEUR,USD,0.8\nEUR,EUR,1", MULTIPLY, "GBP", "1.5"),
        ("base,currency,rate\nEUR,GBP,1.2\nEUR,USD,0.8", MULTIPLY, "EUR", "1.25"),
        ("base,currency,rate\nEUR,GBP,0.8\nEUR,USD,1.08", DIVIDE, "GBP", "1.35"),
        ("base,currency,rate\nEUR,GBP,1.2\nUSD,EUR,1.1", MULTIPLY, "GBP", "1.32"),
        ("base,currency,rate\nEUR,GBP,1.2\nUSD,EUR,1.1\nEUR,USD,0.91\nUSD,GBP,1.31", MULTIPLY, "GBP", "1.31"),
        ("currency,units,rate\nUSD,1,4\nJPY,100,2.6", MULTIPLY + '\nfx_rates.defaults.base = "PLN"', "JPY", "0.0065"),
        (
            "date,base,currency,rate\n2025-03-03,EUR,GBP,1.2\n2025-03-03,EUR,USD,0.8\n2025-03-04,EUR,USD,1",
            MULTIPLY,
            "GBP",
            "1.5",
        ),
        ("currency,usd_rate\nGBP,$1.27", None, "GBP", "1.27"),
        ("Date,USD,JPY,GBP,Remarks\n2025-03-03,$1.08,163,£0.8,checked", None, "GBP", "1.35"),
        ("Date,USD,EUR,JPY\n2025-03-03,1.32,1.2,190", None, "EUR", "1.1"),
        ('currency,per_usd\nEUR,0.92\nKRW,"1,250"', None, "KRW", "0.0008"),
        ("currency;per_usd\nEUR;0,92\nKRW;1.250", None, "KRW", "0.0008"),
        ("currency;per_usd\nIDR;16 000,00", None, "IDR", "0.0000625"),
        ('currency,per_usd\nKRW,"1,250"', 'fx_rates.decimal = "."', "KRW", "0.0008"),
        ("currency;usd_rate\nGBP;1,250", None, "GBP", "1.25"),
        ("currency;usd_rate\nGBP;1.250", None, "GBP", "1.25"),
        ("date,FXCADUSD\n2025-02-28,0.75\n2025-03-03,\n,\n", SERIES, "CAD", "0.75"),
    ],
)
def test_a_rate_is_read_in_its_unit_and_base(rates, toml, currency, usd_rate):
    result = read(payments=paid(currency), fx_rates=rates, toml=toml)
    its_rates = result.rows("day, rate, doubt", "rates", currency=currency)
    in_force = [(rate, doubt) for day, rate, doubt in its_rates if not day or day <= date(2025, 3, 3)]
    assert (in_force, result.warnings) == ([(Decimal(usd_rate), None)], [])


@pytest.mark.parametrize(
    ("rates", "words"),
    [
        (
            "base,currency,rate\nEUR,GBP,1.21",
            "fx_rates.csv:2: column base: 'GBP' is quoted against 'EUR', which has no",
        ),
        ("date,base,currency,rate\n2025-03-03,EUR,GBP,1.2\n2025-02-28,EUR,USD,0.8", "against USD on 2025-03-03"),
        ("base,currency,usd_rate\nEUR,GBP,1.21\nEUR,USD,0.9", "'usd_rate' says that rates are against USD"),
        ("base,currency,rate\nEUR,GBP,0.8\nEUR,USD,1.08", "look the other way round"),
        ("base,currency,rate\nEUR,USD,0.8\nEUR,EUR,1.1", "EUR has the rate 1.375 here and 1.25 at fx_rates.csv:2"),
        ("currency,units,usd_rate\nGBP,0,1.27", "column units: '0' is not a number of units"),
        ("currency;per_usd\nKRW;1,350\nCAD;1.350", "'1,350' could be 1350 (decimal point) or 1.35 (decimal comma)"),
        ("currency,usd_rate\nGBP,€1.21", "'€1.21' is not a rate"),
        ("Date,Base,USD,JPY,GBP\n2025-03-03,CHF,1.12,168,0.88", "no column"),
        ("date,currency,USD\n2025-03-03,GBP,1.27", "no column 'usd_rate'"),
        ("currency,usd_rate\nGBP,-1.21", "'-1.21' is not a rate"),
        ("currency,usd_rate\nGBP,N/A", "'N/A' is not a rate"),
    ],
)
def test_a_rate_that_could_be_two_or_none_is_refused(rates, words):
    assert words in refusal(payments=paid("GBP"), fx_rates=rates)


def test_a_workbooks_number_is_never_grouped():
    root = workspace(payments=paid("GBP"), fx_rates=None, toml='fx_rates.decimal = ","')
    with xlsxwriter.Workbook(root / "in" / "fx_rates.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([("currency", "usd_rate"), ("EUR", "1,08"), ("GBP", 1.275)]):
            sheet.write_row(number, 0, row)
    assert tieout.reconcile(root).gross_revenue == 1275


@pytest.mark.parametrize(
    ("rates", "toml", "currency"),
    [
        ("currency,rate\nGBP,1.27\nJPY,153.85", DIVIDE, "GBP"),
        ("currency,rate\nCAD,1.37", MULTIPLY, "CAD"),
        ("currency,usd_rate\nGBP,127", None, "GBP"),
        ("currency,usd_rate\nJPY,0.65", None, "JPY"),
        ("currency,usd_rate\nSEK,1.04", None, "SEK"),
        ("currency,usd_rate\nTRY,2.5", None, "TRY"),
        ('currency,per_usd\nKRW,"1,350"', None, "KRW"),
        ("currency,rate\nEUR,1.08\nGBP,1.27\nJPY,153.85", DIVIDE, "EUR"),  # Only the pound shows that it is wrong.
    ],
)
def test_a_rate_in_use_that_is_far_from_its_worth_is_flagged_whatever_the_settings(rates, toml, currency):
    result = run(payments=paid(currency), fx_rates=rates, toml=toml)
    (row,) = csv_rows(result.output_dir / "exceptions.csv")
    assert (row["kind"], row["id"], row["line"]) == ("doubtful_rate", currency, "2")
    assert Decimal(row["usd"]) == result.gross_revenue
    assert f"({currency}: " in result.warnings[-1]


def test_only_the_rates_that_the_periods_counted_rows_take_are_held_to_their_worth():
    payments = paid("GBP") + "P2,O1,5,GBP,captured,2025-04-01\nP3,O1,5,JPY,failed,2025-03-03\n"
    rates = "date,currency,usd_rate\n2025-03-01,GBP,1.27\n2025-04-01,GBP,127\n2025-03-01,JPY,0.65\n"
    assert flags(run("2025-03", payments=payments, fx_rates=rates)) == set()
    assert flags(run(payments=payments, fx_rates=rates)) == {("doubtful_rate", "GBP")}


def test_old_rates_and_currencies_in_free_fall_raise_no_flag():
    units = {
        "ARS": [9, 95, 1450], "TRY": [3, 50], "VES": [4, 830, 4_000_000], "LBP": [1507, 89500], "NGN": [197, 1600],
        "GBP": ["0.5", "0.93"], "JPY": [76, 162], "BTC": ["0.00001"],
    }  # fmt: skip
    rates, payments = "date,currency,per_usd\n", "id,order_id,amount,currency,status,date\n"
    for code, history in units.items():
        for year, figure in enumerate(history, 2020):
            rates += f"{year}-01-01,{code},{figure}\n"
            payments += f"{code}{year},O1,{year},{code},captured,{year}-01-01\n"
    assert figures(payments=payments, fx_rates=rates).warnings == []


def test_a_rough_worth_can_be_had_in_any_base():
    yen_for_a_euro = usual_rates("EUR", "JPY")
    assert [yen_for_a_euro.holds(Decimal(rate)) for rate in ("163", "0.0061", "16300")] == [True, False, False]


@pytest.mark.parametrize(
    "rates", ["base_currency,currency,usd_rate\nEUR,EUR,1.1", "currency,unit,usd_rate\nEUR,USD per EUR,1.1"]
)
def test_a_base_or_a_unit_that_only_restates_the_rate_changes_nothing(rates):
    result = figures(payments=["P1,O1,100,EUR,captured"], fx_rates=rates)
    assert (result.gross_revenue, result.warnings) == (110, [])


@pytest.mark.parametrize(("currency", "rates"), [("ZWL", [322, 322, 322]), ("EUR", [1.09, 0.917, 1.08])])
def test_a_replaced_currency_or_a_single_day_that_is_upside_down_is_flagged(currency, rates):
    rows = "".join(f"{currency},2024-11-0{day},{rate}\n" for day, rate in enumerate(rates, 1))
    payments = f"id,order_id,amount,currency,status,date\nP1,O1,100,{currency},captured,2024-11-02"
    result = run(payments=payments, fx_rates=f"currency,date,usd_rate\n{rows}")
    assert any("doubtful_rate" in warning for warning in result.warnings)


@pytest.mark.parametrize("pair", ["EUR,USD,1.25", "USD,EUR,0.8"])
def test_a_currency_pair_is_so_many_of_its_quote_for_one_of_its_base(pair):
    result = figures(payments=["P1,O1,100,EUR,captured"], fx_rates=f"base_currency,quote_currency,rate\n{pair}")
    assert (result.gross_revenue, result.warnings) == (125, [])
