"""Work that may take long. A page waits a little for it, and then shows how far it has come."""

import logging
from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from threading import Lock, Thread
from typing import Any, TypeVar

Result = TypeVar("Result")

_PATIENCE = 4  # In seconds.


class StillWorkingError(Exception):
    """The work goes on. Asking for it again joins it."""


class Work(logging.Handler):
    """It hears the progress that jobs report."""

    def __init__(self) -> None:
        super().__init__()
        self.step = ""
        self._running: dict[Hashable, Future[Any]] = {}
        self._starting = Lock()

    def emit(self, record: logging.LogRecord) -> None:
        self.step = record.__dict__["progress"][0]

    def result_of(self, name: Hashable, job: Callable[[], Result]) -> Result:
        """Do the job, or join the one of that name which is under way. The name must say what it works from."""
        with self._starting:
            if not (future := self._running.get(name)):
                future = self._running[name] = in_background(job)
        if not wait([future], _PATIENCE).done:
            raise StillWorkingError
        with self._starting:
            if self._running.get(name) is future:
                del self._running[name]
        result: Result = future.result()
        return result


def in_background(job: Callable[[], Result]) -> Future[Result]:
    """Unlike a pool's thread, this one does not hold up Ctrl-C."""
    future: Future[Result] = Future()

    def run() -> None:
        try:
            future.set_result(job())
        except BaseException as error:
            future.set_exception(error)

    Thread(target=run, daemon=True).start()
    return future
