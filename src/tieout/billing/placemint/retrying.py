"""Which failures are tried again, how often, and after what wait."""

import logging
from collections import Counter
from collections.abc import Callable
from enum import Enum, auto
from typing import NoReturn, TypeVar

from tenacity import (
    RetryCallState,
    Retrying,
    retry_if_exception_type,
    stop_after_attempt,
    stop_never,
    wait_exponential,
)

from tieout.billing.placemint.pacing import Pacer
from tieout.errors import RunError

log = logging.getLogger(__name__)

Result = TypeVar("Result")


class Setback(Enum):
    FAILED = auto()
    UNAUTHORISED = auto()
    THROTTLED = auto()
    USELESS_PAGE = auto()


_WAITS = {
    Setback.FAILED: wait_exponential(0.5, max=15),
    Setback.UNAUTHORISED: wait_exponential(0.5, max=15),
    Setback.THROTTLED: wait_exponential(0.5, max=60),
    Setback.USELESS_PAGE: wait_exponential(0.5, max=4),
}
_STOPS = {
    Setback.FAILED: stop_after_attempt(10),
    Setback.UNAUTHORISED: stop_after_attempt(3),
    Setback.THROTTLED: stop_never,  # The deadline alone bounds it.
    Setback.USELESS_PAGE: stop_after_attempt(7),
}


class SetbackError(Exception):
    """A failure that may pass."""

    def __init__(self, setback: Setback, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.setback, self.retry_after = setback, retry_after


class Retrier:
    """Calls a function until it meets no setback. `remedy` ends the message if the tries run out."""

    def __init__(self, pacer: Pacer, remedy: str) -> None:
        self._pacer, self._remedy = pacer, remedy
        self._tries: Counter[Setback] = Counter()
        self._reason = ""
        self._retrying = Retrying(
            retry=retry_if_exception_type(SetbackError),
            after=self._count,
            wait=self._wait,
            stop=lambda state: _STOPS[_error(state).setback](state),
            sleep=self._sleep,
            retry_error_callback=self._give_up,
        )

    def call(self, attempt: Callable[[], Result]) -> Result:
        self._tries.clear()
        return self._retrying(attempt)

    def _count(self, state: RetryCallState) -> None:
        """Count a try under its own setback, so that a spell of 429s uses up none of the tries for a 500."""
        error = _error(state)
        self._reason = str(error)
        self._tries[error.setback] += 1
        state.attempt_number = self._tries[error.setback]
        if error.setback is Setback.THROTTLED:
            del self._tries[Setback.UNAUTHORISED]  # A token that dies during this wait is no lasting 401.

    def _wait(self, state: RetryCallState) -> float:
        error = _error(state)
        back_off = _WAITS[error.setback](state)
        if error.setback is not Setback.THROTTLED:
            return max(error.retry_after or 0, back_off)
        seconds = error.retry_after or back_off
        if state.attempt_number == 1:  # Once a spell, or minutes of 429s would slow the rest of the run to a crawl.
            self._pacer.slow_down(seconds)
        return seconds

    def _sleep(self, seconds: float) -> None:
        if seconds < self._pacer.time_left():
            log.info("%s. Next try in %.1f s", self._reason, seconds)
        self._pacer.wait(seconds, self._reason)

    def _give_up(self, state: RetryCallState) -> NoReturn:
        raise RunError(f"{self._reason}, and {state.attempt_number} tries did not help. {self._remedy}")


def _error(state: RetryCallState) -> SetbackError:
    error = state.outcome and state.outcome.exception()
    assert isinstance(error, SetbackError)
    return error
