"""The currency that the company reports in."""

from tieout.errors import InputError, Problem, shown
from tieout.money import Currency
from tieout.reading.currencies import DECIMALS
from tieout.settings import FILE_NAME, Settings


def company_currency(settings: Settings) -> Currency:
    return currency_named(settings.company.currency, f"{FILE_NAME}, [company] currency")


def currency_named(code: str, where: str) -> Currency:
    """With its decimals by ISO 4217. `where` says who named it."""
    if code.upper() not in DECIMALS:
        remedy = "Give the three letters of ISO 4217, such as EUR, GBP or JPY."
        raise InputError(Problem(where, f"{shown(code)} is not a currency to report in", remedy))
    return Currency(code.upper(), DECIMALS[code.upper()])
