"""The dates that a trial balance has in its titles, over its columns and at its foot."""

import calendar
import re
from collections.abc import Sequence
from datetime import UTC, date, datetime

from tieout.reading.dates import read_date

_DAY = "[0-9]{1,2}(?:st|nd|rd|th)?"
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_YEAR = "(?:[0-9]{4}|[0-9]{2})"
_DASH = "[-\u2013]"
_LAST_DATE = re.compile(
    rf"(?<![0-9a-z])(?:{_DAY}[ -]{_MONTH}[ ,-]+{_YEAR}|{_MONTH} {_DAY}[ ,]+{_YEAR}"
    r"|[0-9]{4}-[0-9]{2}-[0-9]{2}|[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{2,4})$"
)
_FIRST_OF_SOME_DAYS = re.compile(rf"(?<=[a-z] ){_DAY} ?{_DASH} ?(?={_DAY},)")  # The 1- of January 1-31, 2023.
_LAST_MONTH = re.compile(rf"(?<![a-z])({_MONTH})[ ,-]+({_YEAR})$")
_NAMES_ITS_DAY = re.compile(r"\b(as (at|of|on)|for the|ended|ending|to)\b")
_STARTS_WITH_A_DATE = re.compile(rf"[0-9]|{_MONTH}\b")
_STAMP = re.compile(
    rf"((?:{_MONTH} {_DAY}|{_DAY} {_MONTH})[ ,]+[0-9]{{4}}) ([0-9]{{1,2}}:[0-9]{{2}}(?::[0-9]{{2}})?(?: ?[ap]m)?)"
    r" ?(?:gmt|utc)?([+-][0-9]{2}:?[0-9]{2})?"
)


def days_in_titles(titles: Sequence[str]) -> dict[str, date]:
    """The last day that the titles name, in each order of day and month. It is empty if they name none.

    A bare date may be that of the printing, so it counts only if it is in words and no title says "as at" or the like.
    """
    texts = [_plain(title) for title in titles]
    dated = [text for text in texts if _NAMES_ITS_DAY.search(text)]
    dated += [text for text in texts if _STARTS_WITH_A_DATE.match(text) and re.search(_MONTH, text)]
    return next(filter(None, map(_last_day, dated)), {})


def day_over_columns(label: str) -> date | None:
    """The last day of the month, or of the days, that a pair of columns is for."""
    days = set(_last_day(_plain(label)).values())
    if len(days) != 1:
        return None
    (day,) = days
    return _end_of_month(day) if day.day == 1 else day  # A spreadsheet takes a month's name for its first day.


def is_a_stamp(text: str) -> bool:
    return bool(re.fullmatch("(accrual|cash) basis", _plain(text)) or _STAMP.search(_plain(text)))


def moment_in_stamp(text: str) -> datetime | None:
    """When the report was made."""
    stamp = _STAMP.search(_plain(text))
    moment = read_date(f"{stamp[1]} {stamp[2]} {stamp[3] or ''}".strip()).get("dmy") if stamp else None
    return moment and moment.replace(tzinfo=moment.tzinfo or UTC)


def _plain(text: str) -> str:
    return " ".join(text.casefold().split()).removesuffix(" 00:00:00")


def _last_day(text: str) -> dict[str, date]:
    text = _FIRST_OF_SOME_DAYS.sub("", text)
    if found := _LAST_DATE.search(text):
        return {order: moment.date() for order, moment in read_date(found[0]).items() if order != "ymd"}
    month = _LAST_MONTH.search(text)
    readings = read_date(f"1 {month[1]} {month[2]}") if month else {}
    return {order: _end_of_month(moment.date()) for order, moment in readings.items()}


def _end_of_month(day: date) -> date:
    return day.replace(day=calendar.monthrange(day.year, day.month)[1])
