"""The ways in which the sandbox can misbehave, each a switch."""

import math
import re
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from email.utils import format_datetime
from typing import Any

from tieout.errors import InputError, Problem, shown

ENDPOINTS = ("placements", "clients", "lookup", "token")
TRANSIENT = {
    "short-page": "a page has a third of its records",
    "empty-page": "a page has no records",
    "429": "429 with Retry-After in seconds",
    "429-fraction": "429 with Retry-After in fractions of a second",
    "429-date": "429 with Retry-After as a date",
    "429-bare": "429 with no Retry-After",
    "500": "a server error",
    "503": "503 with Retry-After",
    "timeout": "no reply",
    "drop": "the connection is dropped",
    "cut-short": "a 200 whose body stops halfway",
    "half-json": "a whole 200 that holds half of the JSON",
    "html": "a 200 that is a web page",
    "revoke": "every token is revoked",
    "churn": "a placement is edited, one is removed and one is added",
}
PERSISTENT = {
    "cap-limit": "pages hold at most 37 records",
    "short-tokens": "tokens live 3 seconds",
    "sparse": "replies leave out `offset`, and accounts have `client_id` and no `updated_at`",
    "ignore-offset": "every page is the first",
    "401": "every token is refused",
    "403": "forbidden",
    "404": "not found",
    "redirect": "302 to another path",
    "huge": "a reply of 65 MiB",
    "wrong-shape": "a record's is_deleted is text",
    "empty-book": "the list is empty",
}
_FROM_THE_START = {"cap-limit", "short-tokens", "sparse", "ignore-offset", "empty-book"}


@dataclass
class Fault:
    """After `after` requests to the endpoint `on`, strike the next `times`. `seconds` is the Retry-After."""

    name: str
    on: str = "placements"
    after: int = 0
    times: float = math.inf
    seconds: float = 2
    struck: int = 0

    def strikes(self, endpoint: str) -> bool:
        if endpoint != self.on or self.struck >= self.times:
            return False
        if self.after > 0:
            self.after -= 1
            return False
        self.struck += 1
        return True


def parse_fault(text: str) -> Fault:
    """Read NAME[=TIMES][@ENDPOINT]. A transient fault strikes three times, from a list's second page."""
    parts = re.fullmatch(rf"([\w-]+)(?:=([0-9]{{1,9}}))?(?:@({'|'.join(ENDPOINTS)}))?", text)
    if not parts or parts[1] not in TRANSIENT | PERSISTENT:
        remedy = f"Write NAME[=TIMES][@{'|'.join(ENDPOINTS)}], with one of: {', '.join(TRANSIENT | PERSISTENT)}."
        raise InputError(Problem("--fault", f"{shown(text)} is not a fault", remedy))
    name, times, on = parts.groups()
    on = on or ("token" if name == "short-tokens" else "placements")
    after = int(on == "placements" and name not in _FROM_THE_START)
    usual_times = 3 if name in TRANSIENT else math.inf
    return Fault(name, on, after, int(times) if times else usual_times)


@dataclass
class Reply:
    status: int
    body: Any = field(default_factory=dict)  # Bytes, or a value to send as JSON.
    headers: dict[str, str] = field(default_factory=dict)
    wait: float = 0  # What its Retry-After comes to.


def reply_instead(fault: Fault, now: datetime) -> Reply | None:
    """The reply that a fault sends in place of the real one, if it is of that kind."""
    match fault.name:
        case "429" | "503":
            seconds = math.ceil(fault.seconds)
            return Reply(int(fault.name), headers={"Retry-After": str(seconds)}, wait=seconds)
        case "429-fraction":
            return Reply(429, headers={"Retry-After": str(fault.seconds + 0.75)}, wait=fault.seconds + 0.75)
        case "429-date":
            until = (now + timedelta(seconds=fault.seconds + 1)).replace(microsecond=0)
            wait = (until - now).total_seconds()
            return Reply(429, headers={"Retry-After": format_datetime(until, usegmt=True)}, wait=wait)
        case "429-bare" | "500" | "401" | "403" | "404":
            return Reply(int(fault.name[:3]))
        case "timeout" | "drop":
            return Reply(0)
        case "redirect":
            return Reply(302, headers={"Location": "/elsewhere"})
        case "html":
            return Reply(200, b"<html><h1>Back soon</h1></html>", {"Content-Type": "text/html"})
        case "huge":
            return Reply(200, b" " * (65 * 2**20))
    return None


def damaged_page(page: dict[str, Any], faults: set[str]) -> dict[str, Any]:
    """A list's page, as the faults that struck it leave it."""
    records = page["data"]
    if "short-page" in faults:
        records = records[: len(records) // 3]
    if "empty-page" in faults:
        records = []
    if "wrong-shape" in faults:
        records = [*records[:-1], *(record | {"is_deleted": "no"} for record in records[-1:])]
    if "sparse" in faults:
        del page["offset"]
        records = [_sparse(record) if "industry" in record else record for record in records]
    return page | {"data": records}


def _sparse(account: dict[str, Any]) -> dict[str, Any]:
    return {"client_id" if key == "id" else key: value for key, value in account.items() if key != "updated_at"}
