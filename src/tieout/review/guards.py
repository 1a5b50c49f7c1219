"""The review holds a firm's books, so it lets in only the user who started it, and only from its own pages."""

from secrets import compare_digest, token_urlsafe

from flask import abort, redirect, request
from werkzeug import Response

HOST = "127.0.0.1"

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # With no-referrer, a browser sends no Origin with a form.
    "X-Content-Type-Options": "nosniff",
}


class Guards:
    def __init__(self, port: int) -> None:
        self._port = port
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in (HOST, "localhost")}
        self._cookie = f"tieout-{port}"  # A browser does not keep cookies apart by port.
        self._token = token_urlsafe(32)
        self._for_one_visit: list[str] = []

    def address(self, token: str | None = None) -> str:
        return f"http://{HOST}:{self._port}/?token={token or self._token}"

    def address_for_one_visit(self) -> str:
        self._for_one_visit.append(token := token_urlsafe(32))
        return self.address(token)

    def check(self) -> Response | None:
        """Refuse a request that is not the user's own. One that has the token in its address gets it as a cookie."""
        host = request.headers.get("Host")
        if host not in self._hosts:  # Any site's name can be made to lead to this machine.
            abort(_refusal("This is not the review's own address."))
        if request.method not in ("GET", "HEAD") and request.headers.get("Origin") != f"http://{host}":
            abort(_refusal("Changes are taken only from the review's own pages."))
        if request.method == "GET" and self._admits(request.args.get("token", "")):
            response = redirect("/")
            response.set_cookie(self._cookie, self._token, httponly=True, samesite="Strict")
            return response
        if not _are_same(request.cookies.get(self._cookie, ""), self._token):
            abort(_refusal("Open the address that tieout review printed when it started. It is new each time."))
        return None

    def _admits(self, token: str) -> bool:
        for known in self._for_one_visit:
            if _are_same(token, known):
                self._for_one_visit.remove(known)
                return True
        return _are_same(token, self._token)


def with_strict_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response


def _are_same(given: str, secret: str) -> bool:
    return compare_digest(given.encode(errors="replace"), secret.encode())


def _refusal(why: str) -> Response:
    return Response(why, 403, mimetype="text/plain")
