"""The tenant served on loopback over real HTTP, with a log of every request."""

import secrets
import socket
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from random import Random
from urllib.parse import parse_qsl, unquote, urlsplit

import httpx2
import msgspec

from tieout.billing.placemint.clock import Clock
from tieout.errors import RunError
from tieout.sandbox.audit import Request, audit
from tieout.sandbox.faults import Fault, Reply, damaged_page, reply_instead
from tieout.sandbox.months import Month, move_on
from tieout.sandbox.tenant import Order, Tenant

_ENCODER = msgspec.json.Encoder(decimal_format="number")
_MOVE_ON = "/sandbox/move-on"  # No part of Placemint, and so in no audit.
_ENDPOINTS = {"POST /oauth/token": "token", "GET /api/placements": "placements", "GET /api/clients": "clients"}


@dataclass
class Sandbox:
    tenant: Tenant
    faults: list[Fault]
    order: Order
    clock: Clock
    url: str = ""
    client_id: str = "sandbox"
    client_secret: str = "sandbox-secret-not-real"
    max_limit: int = 100
    before_request: Callable[[Request], object] = lambda request: None
    log: list[Request] = field(default_factory=list)
    tokens: dict[str, float] = field(default_factory=dict)  # When each dies.
    lock: threading.Lock = field(default_factory=threading.Lock)

    def move_on(self) -> Month:
        """Let a month pass, between two requests."""
        with self.lock:
            return move_on(self.tenant)

    def end_run(self) -> tuple[list[Request], list[str]]:
        """The requests since the last call, and the audit's findings on them."""
        with self.lock:
            log, self.log = self.log, []
            return log, audit(log, self.client_secret, self.tokens)

    def runs(self) -> Iterator[tuple[list[Request], list[str]]]:
        """Watch for ever. A run is taken to have ended after a quiet second past its accounts, or a quiet minute."""
        while True:
            self.clock.sleep(0.1)
            if self.log and self.clock.monotonic() > self.log[-1].at + (1 if self._seems_finished() else 61):
                yield self.end_run()

    def _seems_finished(self) -> bool:
        last = self.log[-1]
        checks_incremental_reads = "modified_since" in last.query and any(
            request.endpoint == "clients" for request in self.log
        )
        return last.status in (200, 404) and (last.endpoint in ("clients", "lookup") or checks_incremental_reads)

    def answer(self, request: Request) -> tuple[Reply, set[str]]:
        self.log.append(request)
        self.before_request(request)
        struck = [fault for fault in self.faults if fault.strikes(request.endpoint)]
        names = {fault.name for fault in struck}
        if "revoke" in names:
            self.tokens = dict.fromkeys(self.tokens, float("-inf"))
        if "churn" in names:
            self._churn()
        faulty_replies = (reply_instead(fault, self.clock.now()) for fault in struck)
        reply = next(filter(None, faulty_replies), None) or self._route(request, names)
        request.wait = reply.wait
        if names & {"html", "cut-short", "half-json"}:
            request.token_life = 0
        else:
            request.status = reply.status
        return reply, names

    def _route(self, request: Request, faults: set[str]) -> Reply:
        if request.endpoint == "other":
            return Reply(404)
        if request.endpoint == "token":
            return self._mint(request, 3 if "short-tokens" in faults else 60)
        if self.tokens.get(request.authorization.removeprefix("Bearer "), request.at) <= request.at:
            return Reply(401)
        if request.endpoint != "lookup":
            return self._page(request, faults)
        wanted = unquote(urlsplit(request.target).path.removeprefix("/api/clients/"))
        account = next((account for account in self.tenant.accounts if account["id"] == wanted), None)
        request.is_needless = bool(account) and wanted not in self.tenant.unlisted
        return Reply(200, account) if account else Reply(404)

    def _mint(self, request: Request, life: int) -> Reply:
        expected = {"grant_type": "client_credentials", "client_id": self.client_id}
        if dict(parse_qsl(request.body)) != expected | {"client_secret": self.client_secret}:
            return Reply(401, {"error": "invalid_client", "request": request.body})  # As careless as a vendor may be.
        token = secrets.token_hex(16)
        self.tokens[token], request.token_life = request.at + life, life
        return Reply(200, {"access_token": token, "token_type": "Bearer", "expires_in": life})

    def _page(self, request: Request, faults: set[str]) -> Reply:
        asked = request.offset, request.query.get("limit", "100")
        if not all(text.isdecimal() and len(text) < 16 for text in asked):
            return Reply(400)
        offset, limit = map(int, asked)
        request.is_needless = limit == 1
        offset = 0 if "ignore-offset" in faults else offset
        limit = min(limit, 37 if "cap-limit" in faults else self.max_limit)
        records = self.tenant.listing(request.endpoint, self.order, request.query.get("modified_since", ""))
        records = [] if "empty-book" in faults else records
        page = {"data": records[offset : offset + limit], "total": len(records), "limit": limit, "offset": offset}
        return Reply(200, damaged_page(page, faults))

    def _churn(self) -> None:
        tenant, random = self.tenant, Random(str(self.tenant.now))
        if len(tenant.placements) > 1:
            edited, removed = random.sample(tenant.placements, 2)
            tenant.update(edited, stage="placed")
            tenant.remove(tenant.placements, removed)
            tenant.add(tenant.placements, removed, id=f"plc_9{tenant.now:%j%H%M%S}")


@contextmanager
def serve(
    tenant: Tenant, *, port: int = 0, faults: Iterable[Fault] = (), order: Order = "id", clock: Clock | None = None
) -> Iterator[Sandbox]:
    sandbox = Sandbox(tenant, list(faults), order, clock or Clock())

    class Handler(_Handler):
        served = sandbox

    try:
        server = ThreadingHTTPServer(("127.0.0.1", port), Handler)
    except OSError as error:
        raise RunError(f"Port {port} cannot be used ({error.strerror}). Choose another with --port.") from None
    with server:
        sandbox.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield sandbox
        finally:
            server.shutdown()


def ask_to_move_on(port: int) -> Month:
    """Let a month pass in the sandbox that another process serves."""
    try:
        reply = httpx2.post(f"http://127.0.0.1:{port}{_MOVE_ON}", trust_env=False, timeout=600)
        return msgspec.json.decode(reply.content, type=Month)
    except (httpx2.HTTPError, msgspec.DecodeError):
        raise RunError(f"No sandbox answers on port {port}. Give the port that tieout sandbox printed.") from None


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    served: Sandbox

    def handle(self) -> None:
        with suppress(ConnectionError):  # A client may hang up whenever it likes.
            super().handle()

    def do_GET(self) -> None:
        request = self._request()
        with self.served.lock:
            reply, faults = self.served.answer(request)
            body = reply.body if isinstance(reply.body, bytes) else _ENCODER.encode(reply.body)
        self._send(reply, body, faults)

    def do_POST(self) -> None:
        if self.path == _MOVE_ON:
            self.close_connection = True
            self._send(Reply(200), _ENCODER.encode(self.served.move_on()), set())
        else:
            self.do_GET()

    def _send(self, reply: Reply, body: bytes, faults: set[str]) -> None:
        if "timeout" in faults:
            self.connection.recv(1, socket.MSG_PEEK)  # Until the client gives up.
        self.close_connection |= not reply.status or "cut-short" in faults
        if not reply.status:
            return
        sent = body[: len(body) // 2] if faults & {"cut-short", "half-json"} else body
        self.send_response_only(reply.status)
        headers = {
            "Date": format_datetime(self.served.clock.now(), usegmt=True),
            "Content-Type": "application/json",
            "Content-Length": str(len(body if "cut-short" in faults else sent)),
        }
        for name, value in (headers | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(sent)

    def _request(self) -> Request:
        url, length = urlsplit(self.path), self.headers.get("Content-Length", "")
        route = f"{self.command} {url.path}"
        return Request(
            at=self.served.clock.monotonic(),
            endpoint=_ENDPOINTS.get(route, "lookup" if route.startswith("GET /api/clients/") else "other"),
            target=self.path,
            query=dict(parse_qsl(url.query)),
            authorization=self.headers.get("Authorization", ""),
            other_headers="\n".join(value for name, value in self.headers.items() if name.lower() != "authorization"),
            body=self.rfile.read(int(length) if length.isdecimal() else 0).decode(errors="replace"),
        )
