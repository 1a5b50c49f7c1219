"""Choosing a `modified_since`. The format of `updated_at` is not known, so only a value the server gave is sent."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from tieout.billing.placemint.records import Placement, Stamp

_MARGIN = timedelta(minutes=5)


def parse_stamp(stamp: Stamp) -> datetime | None:
    """Read ISO 8601, or seconds or milliseconds since 1970."""
    text = str(stamp)
    try:
        if text.replace(".", "", 1).isdecimal():
            return datetime.fromtimestamp(float(text) / (1000 if float(text) > 1e11 else 1), UTC)
        moment = datetime.fromisoformat(text)
    except (ValueError, OverflowError, OSError):
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def catch_up_from(
    placements: Iterable[Placement], began: datetime, ended: datetime, *, skip_unreadable: bool = False
) -> str | None:
    """A stamp no later than any change that the read from `began` to `ended` can have missed, or None if unknown.

    The newest stamp is no later than the read's end, so going back by the read's length reaches its start. That
    holds by the server's own clock. Ours only keeps a stamp that lies in the future from misleading us.
    One stamp that cannot be read makes it unknown, unless those are skipped. `placements` is walked twice.
    """
    newest = earliest = None
    earliest_stamp = ""
    for placement in placements:
        moment = parse_stamp(placement.updated_at)
        if moment is None:
            if skip_unreadable:
                continue
            return None
        if newest is None or moment > newest:
            newest = moment
        if earliest is None or moment < earliest:
            earliest, earliest_stamp = moment, str(placement.updated_at)
    if newest is None or earliest is None:
        return None
    newest, go_back_by = min(newest, ended), abs(ended - began) + _MARGIN
    chosen, chosen_stamp = earliest, earliest_stamp
    for placement in placements:
        moment = parse_stamp(placement.updated_at)
        if moment and moment > chosen and newest - moment >= go_back_by:
            chosen, chosen_stamp = moment, str(placement.updated_at)
    return chosen_stamp
