"""The review's server, which only this machine can reach."""

import logging
import socket
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from threading import Thread
from typing import Any

from waitress import create_server

from tieout.errors import InputError, Problem, disk_errors
from tieout.publish import refuse_if_closed
from tieout.review.app import new_app
from tieout.review.desk import open_desk
from tieout.review.guards import HOST, Guards
from tieout.review.uploads import LARGEST_REQUEST
from tieout.settings import OptionalPath, workspace_root

_THREADS = 8  # Some wait for a close, while others say how far it has come.


@dataclass(frozen=True)
class Review:
    root: Path
    _guards: Guards
    _server: Any

    @property
    def address(self) -> str:
        return self._guards.address()

    def open_in_browser(self) -> None:
        # Other users can see a process's arguments, so the browser gets an address that works only once.
        Thread(target=webbrowser.open, args=[self._guards.address_for_one_visit()], daemon=True).start()

    def run(self) -> None:
        """Serve until Ctrl-C."""
        self._server.run()


@contextmanager
def open_review(workspace: OptionalPath = None, port: int = 0) -> Iterator[Review]:
    """Listen on `port`, or with 0 on any free one. The workspace is made if it is not there."""
    root = workspace_root(workspace).absolute()
    with disk_errors():
        refuse_if_closed(root)
        root.mkdir(parents=True, exist_ok=True)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    with _listening(port) as listener, open_desk(root) as desk:
        guards = Guards(listener.getsockname()[1])
        app = new_app(desk, guards)
        server = create_server(app, sockets=[listener], threads=_THREADS, max_request_body_size=LARGEST_REQUEST)
        yield Review(root, guards, server)


def _listening(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        found = f"{port} cannot be used ({error.strerror.partition(' (')[0] if error.strerror else error})"
        raise InputError(Problem("--port", found, "Name another, or leave it out.")) from None
