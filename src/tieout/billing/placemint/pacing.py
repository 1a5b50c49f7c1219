"""When the next request may go: after any wait that was asked for, within the rate, and before the deadline."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from tieout.billing.placemint.clock import Clock
from tieout.errors import RunError

_SLOW_DOWN, _SPEED_UP = 1.5, 0.95  # What a 429, and then each success, does to the gap between requests.
_SMALLEST_GAP, _LARGEST_GAP = 0.02, 2.0


class Pacer:
    def __init__(self, clock: Clock, deadline: float, max_rate: float | None) -> None:
        self._clock = clock
        self._ends_at = clock.monotonic() + deadline
        self._least_gap = 1 / max_rate if max_rate else 0.0
        self._learnt_gap = 0.0  # From 429s.
        self._sent_at = float("-inf")

    def time_left(self) -> float:
        if (left := self._ends_at - self._clock.monotonic()) <= 0:
            raise RunError("The run has reached its deadline. Carry on with --resume, or give a longer --deadline.")
        return left

    def wait(self, seconds: float, reason: str) -> None:
        """Wait all of it, or stop at once: a wait is never shortened."""
        until = self._clock.monotonic() + seconds
        if until >= self._ends_at:
            raise RunError(
                f"{reason}. Waiting {seconds:,.1f} s would pass the run's deadline, so it stops here. "
                "After that wait, carry on with --resume, or give a longer --deadline."
            )
        while (left := until - self._clock.monotonic()) > 0:  # A sleep may end early on Windows.
            self._clock.sleep(max(left, 0.001))

    def wait_for_turn(self) -> None:
        self._wait_for_gap(max(self._least_gap, self._learnt_gap))

    def wait_for_max_rate(self) -> None:
        self._wait_for_gap(self._least_gap)

    def _wait_for_gap(self, gap: float) -> None:
        early = self._sent_at + gap - self._clock.monotonic()
        if early > 0:
            self.wait(early, "Requests are being paced")

    def note_request(self) -> None:
        self._sent_at = self._clock.monotonic()

    def slow_down(self, wait: float) -> None:
        gap = max(self._learnt_gap, self._least_gap, self._clock.monotonic() - self._sent_at, _SMALLEST_GAP)
        self._learnt_gap = min(gap * _SLOW_DOWN, wait, _LARGEST_GAP)

    def speed_up(self) -> None:
        self._learnt_gap *= _SPEED_UP


def retry_after(headers: Mapping[str, str], now: datetime) -> float | None:
    """The seconds that a reply asks us to wait. A date is counted from the server's own clock, if it tells it."""
    text = headers.get("retry-after", "")
    with suppress(ValueError):
        seconds = float(text)
        return seconds if seconds >= 0 else None
    if until := _http_date(text):
        server_now = _http_date(headers.get("date", "")) or now
        return max(0.0, (until - server_now).total_seconds())
    return None


def _http_date(text: str) -> datetime | None:
    try:
        moment = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
