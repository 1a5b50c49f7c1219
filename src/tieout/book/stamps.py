"""Choosing a `modified_since`. The format of `updated_at` is not known, so only a value the server gave is sent."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from tieout.placemint.records import Placement, Stamp

_MARGIN = timedelta(minutes=5)


def moment(stamp: Stamp) -> datetime | None:
    """ISO 8601, or seconds or milliseconds since 1970."""
    text = str(stamp)
    try:
        if text.replace(".", "", 1).isdecimal():
            return datetime.fromtimestamp(float(text) / (1000 if float(text) > 1e11 else 1), UTC)
        found = datetime.fromisoformat(text)
    except (ValueError, OverflowError, OSError):
        return None
    return found if found.tzinfo else found.replace(tzinfo=UTC)


def catch_up_from(placements: Iterable[Placement], began: datetime, ended: datetime) -> str | None:
    """A stamp no later than any change that the read from `began` to `ended` can have missed, or None if unknown.

    The newest stamp is no later than the read's end, so going back by the read's length reaches its start. That
    holds by the server's own clock. Ours only keeps a stamp that lies in the future from misleading us.
    `placements` is walked twice.
    """
    newest = earliest = None
    for placement in placements:
        if (at := moment(placement.updated_at)) is None:
            return None
        if newest is None or at > newest:
            newest = at
        if earliest is None or at < earliest[0]:
            earliest = at, str(placement.updated_at)
    if newest is None or earliest is None:
        return None
    newest, reach = min(newest, ended), abs(ended - began) + _MARGIN
    stamps = ((moment(placement.updated_at), str(placement.updated_at)) for placement in placements)
    return max(((at, text) for at, text in stamps if at and newest - at >= reach), default=earliest)[1]
