"""The amounts, days and currencies of the statement formats."""

import re
from datetime import date
from decimal import Decimal
from functools import lru_cache

from tieout.currencies import CURRENCIES
from tieout.errors import shown
from tieout.reading.amounts import PAST_THE_LIMITS, to_four_places
from tieout.reading.dates import read_date


class UnreadError(Exception):
    """Why a statement is not read, at a line of its file. `settings` are keys and values that may answer it."""

    def __init__(self, line: int, found: str, remedy: str = "", *settings: tuple[str, object]) -> None:
        self.line, self.found, self.settings = line, found, settings
        self.remedy = remedy or "Download the statement again, and do not edit it."


def not_a_statement(line: int, what: str, instead: str = "camt.053, MT940, OFX or CSV") -> UnreadError:
    return UnreadError(line, f"this is {what}", f"Download {instead} instead.", ("ignore", True))


def last_line(text: str) -> int:
    return text.rstrip().count("\n") + 1


def exact_amount(text: str, line: int) -> Decimal:
    """An amount with perhaps a sign, either decimal mark, and no grouping."""
    if not re.fullmatch(r"[+-]?(?=.?[0-9])[0-9]{0,30}([.,][0-9]{0,30})?", text):
        raise UnreadError(line, f"{shown(text)} is not an amount")
    amount = to_four_places(Decimal(text.replace(",", ".")))
    if amount is None:
        raise UnreadError(line, f"{shown(text)} {PAST_THE_LIMITS}")
    return amount


@lru_cache(maxsize=4096)
def day_in(text: str) -> date | None:
    """The day as the bank wrote it, year first, whatever time and zone follow."""
    written = re.match("([0-9]{4})-?([0-9]{2})-?([0-9]{2})", text)
    moment = read_date("-".join(written.groups())).get("ymd") if written else None
    return moment.date() if moment else None


def currency_code(text: str, line: int) -> str:
    if text.upper() not in CURRENCIES:
        raise UnreadError(line, f"{shown(text)} is not a currency")
    return text.upper()
