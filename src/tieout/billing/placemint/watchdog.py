"""A limit on a whole reply. A socket's timeout starts again with each byte, so it never ends a reply that trickles."""

import socket
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from tieout.billing.placemint.clock import Clock

_LOOK_EVERY_SECONDS = 0.1


class Watchdog:
    """Cuts the connection when a request outlasts its limit. One request runs at a time, on the newest connection."""

    def __init__(self, clock: Clock) -> None:
        self.has_cut = False  # During the latest request.
        self._clock = clock
        self._socket: socket.socket | None = None
        self._cut_at: float | None = None
        self._lock, self._closed = threading.Lock(), threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)

    def trace(self, event: str, details: Mapping[str, Any]) -> None:
        """The HTTP library's `trace` extension, which is how it shows a connection before any reply."""
        if event.endswith(("connect_tcp.complete", "start_tls.complete")):
            self._socket = details["return_value"].get_extra_info("socket")

    @contextmanager
    def limit(self, seconds: float) -> Iterator[None]:
        if self._thread.ident is None:
            self._thread.start()
        self.has_cut, self._cut_at = False, self._clock.monotonic() + seconds
        try:
            yield
        finally:
            with self._lock:
                self._cut_at = None

    def close(self) -> None:
        self._closed.set()

    def _watch(self) -> None:
        while not self._closed.wait(_LOOK_EVERY_SECONDS):
            with self._lock, suppress(OSError):
                if self._socket and self._cut_at is not None and self._clock.monotonic() >= self._cut_at:
                    self.has_cut = True
                    # Not SSLSocket's own method, which takes its TLS state away from under the reader.
                    socket.socket.shutdown(self._socket, socket.SHUT_RDWR)
