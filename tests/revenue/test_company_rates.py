"""Rates for a company of any currency, from our own table or from among the downloads."""

from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest

from tieout import InputError
from tieout.engines.duck import open_duck
from tieout.errors import Problems
from tieout.reading.part import TableFile
from tieout.settings import Company, RateSettings, Settings, SourceSettings
from tieout.sources.company import company_currency
from tieout.sources.intake import Intake
from tieout.sources.rates import source as rate_source
from tieout.sources.rates.files import load_rates
from tieout.sources.registry import OTHER_SOURCES, SALES_SOURCES, read_downloads

ECB = "Date,USD,JPY,GBP,CYP,\n2024-03-04,1.25,160,0.80,N/A,\n"
IN_POUNDS = {"GBP": 1, "EUR": Decimal("0.8"), "USD": Decimal("0.64")}


def downloads(engine, currency, texts, own=None):
    files = [TableFile(f"file{number}.csv", Path(f"file{number}.csv")) for number in range(len(texts))]
    for file, text in zip(files, texts, strict=True):
        file.path.write_text(text, encoding="utf-8")
    settings = {file.name: own or SourceSettings() for file in files}
    return files, Intake(engine, settings, company_currency(Settings(company=Company(currency=currency))))


def loaded(currency, *texts, own=None, columns="currency, rate", **fx_rates):
    settings, problems = Settings(company=Company(currency=currency), fx_rates=RateSettings(**fx_rates)), Problems()
    with open_duck() as engine:
        files, intake = downloads(engine, currency, texts, own)
        read_downloads(files, intake, [*SALES_SOURCES, *OTHER_SOURCES])
        rates = load_rates(engine, intake.rate_parts, settings, problems)
        problems.raise_if_any()
        return dict(engine.rows(f"select {columns} from rates")), [doubt.text for doubt in rates.doubts]


@pytest.mark.parametrize(
    "texts",
    [
        ["currency,gbp_rate\nEUR,0.8\nUSD,0.64\nGBP,1"],
        ["currency,per_gbp\nEUR,1.25\nUSD,1.5625"],
        ["currency,usd_rate\nUSD,1\nEUR,1.25\nGBP,1.5625"],
        ["currency,per_usd,date\nUSD,1,\nEUR,0.8,2024-03-04\nGBP,0.64,2024-03-04"],
        ["currency,usd_rate,gbp_rate\nEUR,9,0.8\nUSD,1,0.64"],
        ["base_currency,quote_currency,rate\nEUR,GBP,0.8\nGBP,USD,1.5625"],
        ["base_currency,quote_currency,rate\nEUR,USD,1.25\nGBP,USD,1.5625"],
        ["base_currency,quote_currency,rate\nEUR,USD,1.25\nEUR,GBP,0.8"],
        ["Date,USD,GBP\n2024-03-04,1.25,0.8"] * 2,
        ["Date,GBP\n2024-03-04,0.8", "date,currency,gbp_rate\n2024-03-04,USD,0.64"],
    ],
)
def test_rates_against_any_base_give_the_same_worth_in_pounds(texts):
    assert loaded("gbp", *texts) == (IN_POUNDS, [])


def test_the_central_banks_rates_are_divided_once_to_twelve_decimals():
    rates, _ = loaded("EUR", "Date,USD,\n2024-11-29,1.1017,\n")
    assert rates == {"EUR": 1, "USD": Decimal("0.907688118363")}
    assert loaded("JPY", ECB)[0] == {"JPY": 1, "EUR": 160, "USD": 128, "GBP": 200}


def test_a_rate_in_a_third_base_is_crossed_by_way_of_the_dollar():
    pairs = "base_currency,quote_currency,rate\nEUR,USD,1.25\nGBP,USD,1.5625\nEUR,SEK,10"
    assert loaded("GBP", pairs)[0] == IN_POUNDS | {"SEK": Decimal("0.08")}


def test_a_bare_rate_is_against_the_company_unless_that_has_a_rate_of_its_own():
    rates, (warning,) = loaded("GBP", "currency,rate\nEUR,0.8\nUSD,0.64")
    assert rates == IN_POUNDS
    assert "taken as GBP for one unit" in warning
    assert warning.endswith("put: per_base = false or per_base = true")
    assert loaded("GBP", "currency,rate\nEUR,1.25\nUSD,1.5625", per_base=True) == (IN_POUNDS, [])
    rates, (warning,) = loaded("GBP", "currency,rate\nEUR,1.25\nGBP,1.5625")
    assert rates == IN_POUNDS
    assert "taken as USD for one unit" in warning


def test_per_usd_does_not_pass_in_silence_for_rates_against_another_currency():
    _, (warning,) = loaded("GBP", "currency,rate\nCHF,1.12", per_usd=True)
    assert "taken as units for one GBP" in warning


@pytest.mark.parametrize(("company", "row"), [("EUR", "GBP,0.85"), ("GBP", "EUR,1.17"), ("JPY", "EUR,0.0062")])
def test_an_upside_down_rate_is_doubted_or_refused_against_any_currency(company, row):
    doubts, _ = loaded(company, f"currency,{company}_rate\n{row}", columns="currency, doubt")
    assert "is usual" in doubts[row[:3]]
    with pytest.raises(InputError, match=f"{company}, so the rates look the other way round.*per_base = true"):
        loaded(company, f"currency,rate\n{row}")


def test_rates_that_cannot_reach_the_companys_currency_say_what_to_add():
    with pytest.raises(InputError, match=r"file0.csv:2.*no rate against GBP.*Add a row for GBP"):
        loaded("GBP", "currency,usd_rate\nEUR,1.08")
    assert loaded("KWD", ECB) == ({"KWD": 1}, ["file0.csv has no column KWD, so none of its rates can be used."])


def test_a_download_of_rates_takes_its_own_settings():
    own = SourceSettings(columns={"gbp_rate": "Kurs"}, defaults={"currency": "EUR"}, date_order="dmy")
    days, _ = loaded("GBP", "date,Kurs\n04/03/2024,0.8", own=own, columns="currency, day")
    assert days["EUR"] == date(2024, 3, 4)


@pytest.mark.parametrize(
    "text",
    [
        "account,date,currency,balance\nstripe,2024-03-04,EUR,10.00",
        "Date,Description,Amount,Currency,Exchange Rate\n2024-03-04,Rent,-10.00,EUR,1.1",
        "Date,Ref,USD,Bal\n2024-03-04,1,10.00,10.00",
        "Date,Amount,Balance\n2024-03-04,1.00,10.00",
    ],
)
def test_a_table_of_money_is_not_taken_for_rates(text):
    with open_duck() as engine:
        (file,), intake = downloads(engine, "EUR", [text])
        assert rate_source.SOURCE.identify(file, intake) is None


@pytest.mark.parametrize("code", ["EUX", "XAU"])
def test_a_company_reports_only_in_a_currency_with_a_minor_unit(code):
    with pytest.raises(InputError, match=rf"\[company\] currency.*{code}"):
        company_currency(Settings(company=Company(currency=code)))
