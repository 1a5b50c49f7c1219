"""One polite conversation with Placemint: a token for as long as it lives, and bounded, spaced retries.

Messages are built from our own words and the status code. Bodies, headers and most of the HTTP library's errors
can repeat a secret or a token, so they are never shown.
"""

import re
import ssl
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from ipaddress import ip_address
from typing import Annotated, Any
from urllib.parse import quote

import httpx2
from msgspec import Meta, Struct

from tieout.billing.placemint.clock import Clock
from tieout.billing.placemint.decoding import GarbledError, Shape, decode
from tieout.billing.placemint.pacing import Pacer, retry_after
from tieout.billing.placemint.records import Account
from tieout.billing.placemint.retrying import Retrier, Setback, SetbackError
from tieout.billing.placemint.watchdog import Watchdog
from tieout.errors import InputError, Problem, RunError, shown
from tieout.version import __version__

MAX_REPLY_BYTES = 64 * 2**20
_HOST = re.compile(rb"([\w-]{1,63}\.)*[\w-]{1,63}\.?|[0-9a-fA-F:.]*:[0-9a-fA-F:.]*")
_TOKEN_PATH = "/oauth/token"
_TOKEN_SECONDS = 60.0
_SLOWEST_REPLY_SECONDS = 300


@dataclass(frozen=True)
class Credentials:
    base_url: str = field(repr=False)
    client_id: str
    client_secret: str = field(repr=False)


class _Token(Struct):
    access_token: Annotated[str, Meta(pattern=r"\A[!-~]+\Z")]
    expires_in: float | str | None = None

    def life(self) -> float:
        with suppress(ValueError):
            if (seconds := float(self.expires_in or 0)) > 0:
                return seconds
        return _TOKEN_SECONDS


class _RefusedError(RunError):
    def __init__(self, status: int, request: str) -> None:
        redirect = ", a redirect, which is never followed" if 300 <= status < 400 else ""
        super().__init__(f"Placemint answered {request} with {status}{redirect}. Check VENDOR_BASE_URL and our access.")
        self.status = status


class Session:
    def __init__(self, credentials: Credentials, clock: Clock, *, deadline: float, max_rate: float | None) -> None:
        self.pacer = Pacer(clock, deadline, max_rate)
        self.replies: Counter[str] = Counter()  # Successful ones, by path.
        self._credentials, self._clock = credentials, clock
        self._token, self._renew_at = "", float("-inf")
        self._retrier = Retrier(self.pacer, "When that is fixed, carry on with --resume.")
        self.url = _checked_url(credentials.base_url)
        self._http = _client(httpx2.URL(self.url))
        self._watchdog = Watchdog(clock)

    @property
    def token_mints(self) -> int:
        return self.replies[_TOKEN_PATH]

    def close(self) -> None:
        self._watchdog.close()
        self._http.close()

    def get(self, path: str, shape: type[Shape], query: Mapping[str, str | int] | None = None) -> Shape:
        return self._retrier.call(lambda: self._get_once(path, shape, query))

    def account(self, account_id: str) -> Account | None:
        """Look one account up. None means that the id was never issued."""
        segment = quote(account_id, safe="") if account_id.strip(".") else account_id.replace(".", "%2E")
        try:
            account = self.get(f"/api/clients/{segment}", Account)
        except _RefusedError as refusal:
            if refusal.status == 404:
                return None
            raise
        if account.id != account_id:
            raise RunError(f"Asked for account {shown(account_id)}, Placemint sent {shown(account.id)}. Report it.")
        return account

    def _get_once(self, path: str, shape: type[Shape], query: Mapping[str, str | int] | None) -> Shape:
        self.pacer.wait_for_turn()  # First, since the token may die during the wait.
        if self._clock.monotonic() >= self._renew_at:
            self._mint()
            self.pacer.wait_for_max_rate()
        try:
            return self._send("GET", path, shape, params=query, headers={"Authorization": f"Bearer {self._token}"})
        except _RefusedError as refusal:
            if refusal.status != 401:
                raise
            self._renew_at = float("-inf")
            raise SetbackError(Setback.UNAUTHORISED, f"Placemint refused our token for GET {path} (401)") from None

    def _mint(self) -> None:
        asked_at = self._clock.monotonic()
        form = {
            "grant_type": "client_credentials",
            "client_id": self._credentials.client_id,
            "client_secret": self._credentials.client_secret,
        }
        try:
            token = self._send("POST", _TOKEN_PATH, _Token, data=form)
        except _RefusedError as refusal:
            if refusal.status == 400:  # Gateways send it too, and error bodies are not relied on.
                raise RunError(
                    f"Placemint answered POST {_TOKEN_PATH} with 400, which does not say what is wrong. Check "
                    "VENDOR_BASE_URL and any proxy, and then PM_CLIENT_ID and PM_CLIENT_SECRET."
                ) from None
            if refusal.status not in (401, 403):
                raise RunError(*refusal.args) from None  # A 404 here must not pass for a look-up's.
            found = f"Placemint refused these credentials ({refusal.status})"
            if self.token_mints:
                raise RunError(f"{found}, which worked earlier in this run. Were they revoked?") from None
            raise InputError(Problem("PM_CLIENT_ID and PM_CLIENT_SECRET", found, "Check both.")) from None
        margin = min(3.0, token.life() / 10)
        self._token, self._renew_at = token.access_token, asked_at + token.life() - margin

    def _send(self, method: str, path: str, shape: type[Shape], **arguments: Any) -> Shape:
        request = f"{method} {path}"
        seconds = min(_SLOWEST_REPLY_SECONDS, self.pacer.time_left())
        arguments |= {"timeout": min(self._clock.reply_timeout, seconds), "extensions": {"trace": self._watchdog.trace}}
        self.pacer.note_request()
        try:
            with self._watchdog.limit(seconds), self._http.stream(method, self.url + path, **arguments) as reply:
                status = reply.status_code
                if status in (408, 429) or status >= 500:
                    wait = retry_after(reply.headers, self._clock.now())
                    found = f"Placemint answered {request} with {status}" + (
                        "" if wait is None else " and a Retry-After"
                    )
                    raise SetbackError(Setback.THROTTLED if status == 429 else Setback.FAILED, found, wait)
                if status != 200:
                    raise _RefusedError(status, request)
                value = decode(self._body(reply, request), shape, request)
        except GarbledError:
            raise SetbackError(Setback.FAILED, f"Placemint's reply to {request} was cut short or is not JSON") from None
        except httpx2.ConnectError as error:
            _refuse_lasting_tls_fault(error, self.url)
            raise SetbackError(Setback.FAILED, f"Cannot connect to {self.url} ({error})") from None
        except httpx2.RequestError as error:
            cause = "it came too slowly" if self._watchdog.has_cut else type(error).__name__
            raise SetbackError(Setback.FAILED, f"{request} got no whole reply ({cause})") from None
        except httpx2.InvalidURL:
            raise RunError(f"{shown(request)} cannot be sent, or was redirected to a broken address.") from None
        self.pacer.speed_up()
        self.replies[path] += 1
        return value

    def _body(self, reply: httpx2.Response, request: str) -> bytes:
        declared = reply.headers.get("content-length", "")
        chunks, size = [], 0
        if not (declared.isdecimal() and int(declared) > MAX_REPLY_BYTES):
            for chunk in reply.iter_bytes():
                size += len(chunk)
                if size > MAX_REPLY_BYTES:
                    break
                chunks.append(chunk)
            else:
                return b"".join(chunks)
        raise RunError(
            f"Placemint's reply to {request} is over 64 MiB, which no page should be. Report it to Placemint."
        )


def _refuse_lasting_tls_fault(error: BaseException | None, url: str) -> None:
    """Stop at a bad certificate or a port that does not speak TLS, since waiting mends neither."""
    while error and not isinstance(error, ssl.SSLError):
        error = error.__cause__ or error.__context__
    if isinstance(error, ssl.SSLCertVerificationError):
        raise RunError(
            f"The certificate of {url} is not trusted ({getattr(error, 'verify_message', error)}). Check "
            "VENDOR_BASE_URL, and the date on this machine. If a proxy signs it, set SSL_CERT_FILE to the proxy's "
            "authority. Otherwise report it to Placemint."
        ) from None
    if getattr(error, "reason", "") in ("WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE"):
        raise RunError(f"{url} does not speak https. Check the scheme and the port of VENDOR_BASE_URL.") from None


def _checked_url(text: str) -> str:
    """Check the base URL. No complaint repeats it: what is wrong with it may be a password."""
    found, remedy = "is not a web address", "Write it as https://host or http://host:port."
    with suppress(httpx2.InvalidURL, UnicodeError):
        url = httpx2.URL(text.strip())
        if "@" in text or "?" in text or "#" in text:
            found, remedy = "has a user name, a password or a query in it", "Give only the scheme, host, port and path."
        elif url.scheme in ("http", "https") and _HOST.fullmatch(url.raw_host) and 0 < (url.port or 80) < 2**16:
            return str(url).rstrip("/")
    raise InputError(Problem("VENDOR_BASE_URL", found, remedy))


def _client(url: httpx2.URL) -> httpx2.Client:
    try:
        is_loopback = ip_address(url.host).is_loopback
    except ValueError:
        is_loopback = url.host == "localhost"
    try:
        # Plain http needs no certificates, and loading them is slow. An empty context trusts none.
        verify = url.scheme == "https" or ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        return httpx2.Client(
            headers={"Accept": "application/json", "User-Agent": f"tieout/{__version__}"},
            transport=httpx2.HTTPTransport(verify) if is_loopback else None,  # Given a transport, it uses no proxy.
        )
    except (ValueError, ImportError, OSError, httpx2.InvalidURL) as error:
        found = f"the proxy or certificate settings cannot be used ({type(error).__name__})"
        raise InputError(Problem("environment", found, "Check HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE.")) from None
