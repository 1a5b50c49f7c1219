"""The amounts, days and currencies of the statement formats."""

import re
from datetime import date
from decimal import Decimal

from tieout.currencies import CURRENCIES
from tieout.errors import shown
from tieout.reading.amounts import to_four_places


class UnreadError(Exception):
    """Why a statement is not read, at a line of its file. `setting` is one that answers it, with its value."""

    def __init__(self, line: int, found: str, remedy: str = "", setting: tuple[str, object] | None = None) -> None:
        self.line, self.found, self.setting = line, found, setting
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
        raise UnreadError(line, f"{shown(text)} is 10^14 or more, or has more than four decimals")
    return amount


def real_day(year: int, month: int, day: int) -> date | None:
    """The day, or None for one that no calendar has and for placeholders such as 9999-12-31."""
    try:
        return date(year, month, day) if 1900 <= year < 2200 else None
    except ValueError:
        return None


def day_in(text: str) -> date | None:
    """The day as the bank wrote it, year first, whatever time and zone follow."""
    written = re.match("([0-9]{4})-?([0-9]{2})-?([0-9]{2})", text)
    return real_day(*map(int, written.groups())) if written else None


def currency_code(text: str, line: int) -> str:
    if text.upper() not in CURRENCIES:
        raise UnreadError(line, f"{shown(text)} is not a currency")
    return text.upper()
