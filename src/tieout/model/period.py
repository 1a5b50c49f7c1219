"""The days that a run covers."""

import calendar
import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from tieout.errors import InputError, Problem, shown

DAY = timedelta(days=1)


class Span(NamedTuple):
    first: date
    last: date

    def __str__(self) -> str:
        return str(self.first) if self.first == self.last else f"{self.first} to {self.last}"


@dataclass(frozen=True)
class Period:
    """Both ends are included, and either may be open."""

    first: date | None = None
    last: date | None = None

    def __bool__(self) -> bool:
        return bool(self.first or self.last)

    def __str__(self) -> str:
        if self.first and self.last:
            return f"{self.first} to {self.last}"
        return f"from {self.first}" if self.first else f"up to {self.last}" if self.last else "all dates"

    @property
    def name(self) -> str:
        """As folders and keys have it: 2026-10, 2026-Q4, 2026, its two ends, or `all`."""
        if self.first and 1000 <= self.first.year < 3000:
            year, quarter = self.first.year, (self.first.month + 2) // 3
            for name in f"{self.first:%Y-%m}", f"{year}-Q{quarter}", str(year):
                if read_period(name, None, None) == self:
                    return name
        return str(self).replace(" ", "-") if self else "all"

    @property
    def first_or_min(self) -> date:
        return self.first or date.min

    @property
    def last_or_max(self) -> date:
        return self.last or date.max

    def holds(self, day: date) -> bool:
        return self.first_or_min <= day <= self.last_or_max

    def meets(self, days: Span) -> bool:
        return days.first <= self.last_or_max and self.first_or_min <= days.last


def read_period(
    name: str | None, first: date | str | None, last: date | str | None, timezone: str | None = None
) -> Period:
    """`last-month` goes by today in `timezone`, or else by this machine's clock."""
    if name is None:
        period = Period(_day("--from", first), _day("--to", last))
        if period.first and period.last and period.first > period.last:
            raise InputError(Problem("--from", f"{period.first} is after --to {period.last}", "Swap them."))
        return period
    if first or last:
        raise InputError(Problem("--period", "is given with --from or --to", "Use the one or the other."))
    if name.strip().lower() == "last-month":
        today = datetime.now(UTC).astimezone(ZoneInfo(timezone) if timezone else None).date()
        name = f"{today.replace(day=1) - timedelta(days=1):%Y-%m}"
    found = re.fullmatch("([12][0-9]{3})(?:-(0[1-9]|1[0-2])|-Q([1-4]))?", name.strip().upper())
    if not found:
        remedy = "Write 2026-11, 2026-Q4 or 2026. The month that has just ended is last-month."
        raise InputError(Problem("--period", f"{shown(name)} is not a period", remedy))
    year, month, quarter = map(int, found.groups("0"))
    opening, closing = (quarter * 3 - 2, quarter * 3) if quarter else (month or 1, month or 12)
    return Period(date(year, opening, 1), date(year, closing, calendar.monthrange(year, closing)[1]))


def period_named(name: str) -> Period:
    """The period whose `name` that is."""
    if ends := re.fullmatch("(?:from-)?([0-9]{4}-..-..)?(?:(?:-to-|up-to-)(.+))?|all", name):
        return read_period(None, *ends.groups())
    return read_period(name, None, None)


def _day(flag: str, value: date | str | None) -> date | None:
    try:
        return None if value is None else date.fromisoformat(str(value))
    except ValueError:
        raise InputError(Problem(flag, f"{shown(value)} is not a day", "Write it like 2026-11-30.")) from None


def day_before(day: date) -> date:
    """The calendar's first day has none, and stands for it."""
    return max(day, date.min + DAY) - DAY
