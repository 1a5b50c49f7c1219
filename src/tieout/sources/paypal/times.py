"""PayPal gives a row's day, its time and its time zone in three columns. Here they become one moment."""

import re
from contextlib import suppress
from datetime import datetime
from zoneinfo import ZoneInfo

from tieout.errors import shown
from tieout.reading.dates import CLOCK, read_clock
from tieout.sources.intake import Intake

# CST and IST are left out, since each stands for several zones.
_ZONES_BY_OFFSET = {
    "-10:00": "HST", "-09:00": "AKST", "-08:00": "PST AKDT", "-07:00": "PDT MST", "-06:00": "MDT",
    "-05:00": "EST CDT", "-04:00": "EDT", "-03:00": "BRT", "+00:00": "GMT UTC WET", "+01:00": "CET MEZ BST WEST",
    "+02:00": "CEST MESZ EET SAST", "+03:00": "EEST MSK", "+08:00": "SGT HKT AWST", "+09:00": "JST KST",
    "+09:30": "ACST", "+10:00": "AEST", "+10:30": "ACDT", "+11:00": "AEDT", "+12:00": "NZST", "+13:00": "NZDT",
}  # fmt: skip
_OFFSETS = {zone: offset for offset, zones in _ZONES_BY_OFFSET.items() for zone in zones.split()}
_WRITTEN_OFFSET = re.compile("(?:GMT|UTC)? ?([+-])(0?[0-9]|1[0-4])(?::?([0-5][0-9]))?")


def with_moments(rows: str, intake: Intake) -> str:
    """The name of the rows with their time and offset in `date`. Python reads each spelling once."""
    engine, clocks, offsets = intake.engine, f"{rows}_times", f"{rows}_offsets"
    spellings = engine.rows(f"select distinct time from {rows} where time is not null")
    engine.load_rows(
        clocks, {"time": "varchar", "clock": "varchar"}, [(time, _iso_clock(time)) for (time,) in spellings]
    )
    timed = f"(select *, date[:10] || clock[:3] as hour from {rows} left join {clocks} using (time))"
    intake.refuse(
        f"{timed} where time is not null and clock is null",
        "time",
        lambda time: (f"{shown(time)} is not a time of day", "Write it like 14:30:00."),
    )
    hours = engine.rows(f"select distinct time_zone, hour from {timed} where time_zone || hour is not null")
    known = [(zone, hour, _offset(zone, hour)) for zone, hour in hours]
    engine.load_rows(offsets, dict.fromkeys(["time_zone", "hour", "utc_offset"], "varchar"), known)
    for zone in sorted({zone for zone, _, offset in known if not offset}):
        intake.caveat(f"PayPal's time zone {shown(zone)} is not known for certain, so its days are taken as written.")
    moment = "coalesce(date[:10] || clock || coalesce(utc_offset, ''), date)"
    engine.create_view(
        f"{rows}_timed",
        f"select * exclude (clock, hour, utc_offset) replace ({moment} as date) "
        f"from {timed} left join {offsets} using (time_zone, hour)",
    )
    return f"{rows}_timed"


def _iso_clock(time: str) -> str | None:
    return f"T{read_clock(f' {time}'):%H:%M:%S}" if re.search(CLOCK, f" {time}") else None


def _offset(zone: str, hour: str) -> str | None:
    """`zone` is like CET, GMT+01:00 or Europe/Berlin, and `hour` like 2024-10-27T14."""
    if written := _WRITTEN_OFFSET.fullmatch(zone.upper()):
        sign, hours, minutes = written.groups("00")
        return f"{sign}{hours:0>2}:{minutes}"
    if "/" in zone:
        with suppress(KeyError, ValueError, OSError):
            return datetime.fromisoformat(hour).replace(tzinfo=ZoneInfo(zone)).isoformat()[19:25]
    return _OFFSETS.get(zone.upper())
