"""A time zone as whole numbers of seconds, with which SQL finds a timestamp's day and needs no zones of its own."""

from bisect import bisect_left
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

_HOUR = 3600
_REACH = range(-15 * _HOUR, 39 * _HOUR)
"""What `utc_seconds` may be, since a written offset is less than 15 hours."""


class ZoneOffsets(NamedTuple):
    """A zone's offsets from UTC around one day. No zone changes its clocks twice in so short a time."""

    offset_before: int
    changes_at: int  # Counted from the day's midnight in UTC.
    offset_after: int


def offsets_around(day: date, zone: str) -> ZoneOffsets:
    midnight = datetime.combine(day, time(), UTC)

    def offset(seconds: int) -> int:
        return _seconds((midnight + timedelta(seconds=seconds)).astimezone(ZoneInfo(zone)).utcoffset())

    before, after = offset(_REACH[0]), offset(_REACH[-1])
    return ZoneOffsets(before, _REACH[bisect_left(_REACH, True, key=lambda seconds: offset(seconds) == after)], after)


def utc_seconds(clock: time) -> int | None:
    """How long after its day's midnight in UTC a clock stands. None if it has no offset."""
    if not clock.tzinfo:
        return None
    return clock.hour * _HOUR + clock.minute * 60 + clock.second - _seconds(clock.utcoffset())


def _seconds(offset: timedelta | None) -> int:
    return (offset or timedelta()) // timedelta(seconds=1)
