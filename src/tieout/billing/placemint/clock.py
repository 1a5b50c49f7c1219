"""Time, as one object that tests replace so that minutes of waiting cost nothing."""

import time
from datetime import UTC, datetime


class Clock:
    reply_timeout = 30.0  # Seconds of silence on a socket. The socket counts them, so a test's clock lowers this.

    def now(self) -> datetime:
        return datetime.now(UTC)

    def monotonic(self) -> float:
        return time.monotonic()

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)
