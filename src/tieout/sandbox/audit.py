"""The platform team's audit of the request log. Each finding counts even when the data is right."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

_IMMEDIATE_SECONDS = 0.1
_MOST_FAILURES, _MOST_401S, _MOST_SINGLE_FETCHES = 12, 4, 5


@dataclass
class Request:
    at: float
    endpoint: str  # placements, clients, lookup, token or other.
    target: str
    query: dict[str, str]
    authorization: str
    other_headers: str
    body: str
    status: int = 0  # Stays 0 when no whole, usable reply was sent.
    wait: float = 0  # The Retry-After that it was given.
    token_life: float = 0  # Of the token that it was given.
    is_needless: bool = False  # It asked for one record that a list has.

    @property
    def offset(self) -> str:
        return self.query.get("offset", "0")


def audit(log: Sequence[Request], secret: str, tokens: Collection[str]) -> list[str]:
    findings = [*_leaks(log, secret, tokens), *_early_requests(log)]
    for run in _runs(log):
        findings += [*_needless_tokens(run), *_rude_retries(run), *_restarts(run), *_single_fetches(run)]
    return list(dict.fromkeys(findings))


def _runs(log: Sequence[Request]) -> Iterator[Sequence[Request]]:
    """Split the log into runs. One ends with accounts, so a new token and then placements again is the next."""
    start = 0
    for index in range(1, len(log) - 1):
        before, mint, after = (request.endpoint for request in log[index - 1 : index + 2])
        if before in ("clients", "lookup") and mint == "token" and after == "placements":
            yield log[start:index]
            start = index
    yield log[start:]


def _leaks(log: Sequence[Request], secret: str, tokens: Collection[str]) -> Iterator[str]:
    for request in log:
        public = request.target + request.other_headers
        if secret in public + request.authorization + ("" if request.endpoint == "token" else request.body):
            yield "the secret was sent outside the token request's body"
        if any(token in public + request.body for token in tokens):
            yield "a token was sent outside the Authorization header"


def _needless_tokens(log: Sequence[Request]) -> Iterator[str]:
    good_until = float("-inf")
    for request in log:
        if request.status == 401:
            good_until = float("-inf")
        elif request.token_life:
            if request.at < good_until:
                yield "more tokens were minted than the run needed"
            good_until = request.at + 0.75 * request.token_life


def _early_requests(log: Sequence[Request]) -> Iterator[str]:
    if any(later.at < request.at + request.wait for request, later in pairwise(log)):
        yield "a request came before a Retry-After had run out"


def _rude_retries(log: Sequence[Request]) -> Iterator[str]:
    for request, later in pairwise(log):
        is_retry = later.target == request.target and (request.status == 401 or request.status >= 500)
        if is_retry and later.at - request.at < _IMMEDIATE_SECONDS:
            yield f"a {request.status} was retried at once"
    for _, requests in groupby((request for request in log if not request.token_life), lambda request: request.target):
        statuses = [request.status for request in requests]
        refusals = max(len(list(spell)) if status == 401 else 0 for status, spell in groupby(statuses))
        if sum(status >= 500 for status in statuses) > _MOST_FAILURES or refusals > _MOST_401S:
            yield "a failing request was retried without bound"


def _restarts(log: Sequence[Request]) -> Iterator[str]:
    for name in "placements", "clients":
        for request, later in pairwise(request for request in log if request.endpoint == name):
            if request.status != 200 and request.offset != "0" and later.offset == "0":
                yield f"the list of {name} was begun again after a failure on a later page"


def _single_fetches(log: Sequence[Request]) -> Iterator[str]:
    answered = [request for request in log if request.status in (200, 404)]
    lookups = Counter(request.target for request in answered if request.endpoint == "lookup")
    if sum(request.is_needless for request in answered) > _MOST_SINGLE_FETCHES or lookups.total() > len(lookups):
        yield "records were fetched one at a time where a list would do"
