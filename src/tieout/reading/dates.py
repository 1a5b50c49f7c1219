"""A date as people write it, read in every order that fits. The column decides between the readings."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone

from tieout.errors import shown

COMES_FIRST = {"dmy": "day", "mdy": "month", "ymd": "year"}
ORDERS = tuple(COMES_FIRST)

# Written so that Python, DuckDB and Spark all read it alike.
CLOCK = (
    "(?:T|,? +)([01]?[0-9]|2[0-3]):([0-5][0-9])(?::([0-5][0-9])(?:[.,][0-9]+)?)? ?([AaPp][Mm])?"
    " ?(Z|UTC|GMT|[+-](?:0[0-9]|1[0-4])(?::?[0-5][0-9])?)?$"
)
_CLOCK = re.compile(CLOCK)
_PARTS = re.compile(
    r"([0-9]{1,4}|[a-z]{3,10})(?:st|nd|rd|th|er| de)?[-/., ]+"
    r"([0-9]{1,2}|[a-z]{3,10})(?:st|nd|rd|th| de)?[-/., ]+([0-9]{1,4})"
)
# In English, German, French, Dutch, Spanish and Italian, without accents.
# Any start of a name will do, if it is that of only one month.
_MONTHS = (
    "january januar janner janvier januari enero gennaio",
    "february februar fevrier februari febrero febbraio",
    "march marz maerz mrz mars maart mrt marzo",
    "april avril abril aprile",
    "may mai mei mayo maggio",
    "june juni juin junio giugno",
    "july juli juillet julio luglio",
    "august aout augustus agosto",
    "september septembre septiembre settembre",
    "october oktober octobre octubre ottobre",
    "november novembre noviembre",
    "december dezember decembre diciembre dicembre",
)
_ACCENTS = re.compile("[\u0300-\u036f]")


def read_date(text: str) -> dict[str, datetime]:
    """The moment that the text means in each order. It is empty when the text is no date."""
    clock = _CLOCK.search(text)
    written = _ACCENTS.sub("", unicodedata.normalize("NFD", text[: clock.start() if clock else None].lower()))
    parts = _PARTS.fullmatch(written) or re.fullmatch("([0-9]{4})([0-9]{2})([0-9]{2})", written)
    if not parts:
        return {}
    cells = parts.groups()
    if cells[0].isalpha():
        only = "mdy"
    elif len(cells[0]) == 4:
        only = "ymd"
    else:
        only = "dmy" if cells[1].isalpha() else ""
    readings = {}
    for order in ORDERS:
        day, month, year = (cells[(only or order).index(letter)] for letter in "dmy")
        with suppress(ValueError):
            readings[order] = datetime.combine(date(_year(year), _month(month), int(day)), _time(clock))
    return readings


def best_orders(readings: Iterable[dict[str, datetime]]) -> list[str]:
    """The orders that make sense of the most values."""
    votes = dict.fromkeys(ORDERS, 0)
    for reading in readings:
        for order in reading:
            votes[order] += 1
    return [order for order in ORDERS if votes[order] == max(votes.values())]


def in_another_order(text: str, fitting: Iterable[str], order: str) -> str:
    """What to say of a date that makes no sense in the order of its column."""
    its_own = " or the ".join(COMES_FIRST[other] for other in fitting)
    return f"{shown(text)} has the {its_own} first, but the column is read with the {COMES_FIRST[order]} first"


def read_clock(text: str) -> time:
    """The time and offset that follow a day, which is midnight where nothing does."""
    return _time(_CLOCK.search(text))


def _year(text: str) -> int:
    year = int(text) + (2000 if len(text) == 2 else 0)
    if not 1900 <= year < 2200:  # Placeholders such as 9999-12-31 and Excel's day zero are not dates.
        raise ValueError(text)
    return year


def _month(text: str) -> int:
    if text.isdigit():
        return int(text)
    (month,) = (number for number, names in enumerate(_MONTHS, 1) if f" {text}" in f" {names}")
    return month


def _time(clock: re.Match[str] | None) -> time:
    if not clock:
        return time()
    hour, minute, second, half, offset = clock.groups("")
    hours = int(hour) % 12 + (12 if half.lower() == "pm" else 0) if half else int(hour)
    zone = UTC if offset else None
    if offset[:1] in ("+", "-"):
        shift = timedelta(hours=int(offset[1:3]), minutes=int(offset[3:].lstrip(":") or 0))
        zone = timezone(shift if offset[0] == "+" else -shift)
    return time(hours, int(minute), int(second or 0), tzinfo=zone)
