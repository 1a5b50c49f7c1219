"""The currency that the company reports in."""

from typing import Any

import msgspec

from tieout.currencies import DECIMALS
from tieout.errors import InputError, Problem, shown
from tieout.money import USD, Currency
from tieout.settings import FILE_NAME, Settings


def company_currency(settings: Settings) -> Currency:
    return currency_named(settings.company.currency, f"{FILE_NAME}, [company] currency")


def currency_named(code: str, where: str) -> Currency:
    """With its decimals by ISO 4217. `where` says who named it."""
    if code.upper() not in DECIMALS:
        remedy = "Give the three letters of ISO 4217, such as EUR, GBP or JPY."
        raise InputError(Problem(where, f"{shown(code)} is not a currency to report in", remedy))
    return Currency(code.upper(), DECIMALS[code.upper()])


def settings_on_record(settings: Settings) -> dict[str, Any]:
    """For a manifest. A company that reports in another currency is spared the unused default that names the dollar."""
    recorded: dict[str, Any] = msgspec.to_builtins(settings)
    if company_currency(settings) != USD and settings.fx_rates.per_usd is None:
        del recorded["fx_rates"]["per_usd"]
    return recorded
