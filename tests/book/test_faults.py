"""Every run here is also held to a clean audit, by the `office` fixture."""

import gzip
import logging
import traceback
from datetime import UTC, datetime
from itertools import pairwise

import pytest

from tieout.billing.placemint.pacing import retry_after
from tieout.errors import InputError
from tieout.sandbox import server
from tieout.sandbox.faults import ENDPOINTS, TRANSIENT

ANYWHERE = [name for name in TRANSIENT if name not in ("short-page", "empty-page", "churn", "revoke")]


@pytest.mark.parametrize("name", ANYWHERE)
def test_a_passing_fault_on_every_endpoint_is_ridden_out(office, name):
    times = 1 if name == "timeout" else 5
    office.clock.reply_timeout = 0.3 if name == "timeout" else 30
    faults = [office.fault(name, on, after=on == "placements", times=times) for on in ENDPOINTS]
    office.extract()
    assert [fault.struck for fault in faults] == [times] * 4
    assert office.read() == office.expected()


@pytest.mark.parametrize("after", [0, 1])
@pytest.mark.parametrize(
    ("name", "times"), [("short-page", 3), ("empty-page", 3), ("revoke", 2), ("cap-limit", 999), ("sparse", 999)]
)
def test_an_odd_list_is_ridden_out(office, name, times, after):
    office.sandbox.max_limit = 50
    faults = [office.fault(name, on, after, times) for on in ("placements", "clients")]
    office.extract()
    assert all(fault.struck for fault in faults)
    assert office.read() == office.expected()


@pytest.mark.parametrize("name", ["429", "429-bare"])
@pytest.mark.parametrize("on", ["placements", "token"])
def test_throttling_for_minutes_on_end(office, name, on):
    office.fault(name, on, after=on == "placements", times=40, seconds=15)
    office.extract()
    assert office.clock.seconds > 600
    assert 401 not in [request.status for request in office.requests]  # Tokens died in the waits, and were not used.
    assert office.read() == office.expected()


@pytest.mark.parametrize(
    ("faults", "waits"),
    [
        ([("500", 9)], [0.5, 1, 2, 4, 8, 15, 15, 15, 15]),
        ([("503", 4)], [2, 2, 2, 4]),
        ([("429-bare", 9)], [0.5, 1, 2, 4, 8, 16, 32, 60, 60]),
        ([("429", 4)], [2, 2, 2, 2]),
        ([("401", 2)], [0.5, 1]),
        ([("empty-page", 6)], [0.5, 1, 2, 4, 4, 4]),
        ([("500", 2), ("429-bare", 2), ("500", 1), ("429-bare", 1)], [0.5, 1, 0.5, 1, 2, 2]),
        ([("401", 2), ("429", 1), ("401", 2)], [0.5, 1, 2, 0.5, 1]),
    ],
)
def test_each_setback_has_its_own_waits(office, faults, waits):
    earlier = 0
    for name, times in faults:
        office.fault(name, after=earlier, times=times)
        earlier += times
    office.extract()
    tries = [request.at for request in office.requests if request.endpoint == "placements"][: len(waits) + 1]
    assert [later - first for first, later in pairwise(tries)] == waits


def test_tokens_that_live_a_few_seconds(office):
    office.fault("short-tokens", on="token")
    office.sandbox.before_request = lambda _: office.clock.sleep(1)
    assert office.extract().token_mints == 5
    assert 401 not in [request.status for request in office.requests]


def test_a_long_run_mints_one_token_a_minute(office):
    office.sandbox.max_limit = 5
    result = office.extract(max_rate=0.5)
    assert min(later.at - request.at for request, later in pairwise(office.requests)) >= 2
    assert result.token_mints == office.clock.seconds // 60 + 1 == 5


def test_the_pace_eases_after_a_429_and_recovers(office):
    office.sandbox.max_limit = 5
    office.fault("429", after=3, times=1)
    office.extract(max_rate=10)
    gaps = [round(later.at - request.at, 3) for request, later in pairwise(office.requests)]
    assert (gaps[3], gaps[4], gaps[-1]) == (0.1, 2, 0.1)
    assert 0.1 < gaps[7] < gaps[5] <= 0.15


def test_a_retry_after_past_the_deadline_stops_the_run_at_once(office):
    office.fault("429", after=2, seconds=5 * 3600)
    office.refuses("Retry-After. Waiting 18,000.0 s would pass the run's deadline")
    assert office.offsets() == [0, 99, 198]
    assert office.clock.seconds < 5


def test_endless_throttling_and_slow_replies_end_at_the_deadline(office):
    office.fault("429", times=1000, seconds=0)
    office.refuses("deadline", deadline=300)
    assert len(office.requests) < 25
    office.sandbox.faults.clear()
    office.sandbox.before_request = lambda _: office.clock.sleep(10)
    office.refuses("deadline", deadline=35)


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": "1.5"}, 1.5),
        ({"retry-after": "Thu, 01 Jan 2026 00:00:30 GMT"}, 30),
        ({"retry-after": "Thu, 01 Jan 2026 00:00:30 GMT", "date": "Wed, 31 Dec 2025 23:59:30 GMT"}, 60),
        ({"retry-after": "Thu Jan  1 00:00:30 2026"}, 30),
        *[({"retry-after": text}, None) for text in ("", "soon", "-1", "nan")],
    ],
)
def test_retry_after_in_every_form(headers, seconds):
    assert retry_after(headers, datetime(2026, 1, 1, tzinfo=UTC)) == seconds


@pytest.mark.parametrize("on", ["placements", "clients"])
@pytest.mark.parametrize(
    ("name", "message", "most_requests"),
    [
        ("ignore-offset", "ignores `offset`", 2),
        ("403", "403", 1),
        ("404", "404", 1),
        ("401", "401", 3),
        ("redirect", "never followed", 1),
        ("huge", "over 64 MiB", 1),
        ("wrong-shape", r"wrong shape: .*is_deleted.*, in record '(plc|client)_", 1),
        ("empty-page", "sent 0 from offset 0", 7),
        ("500", "10 tries", 10),
    ],
)
def test_a_lasting_fault_is_refused(office, name, on, message, most_requests):
    office.extract()
    office.sandbox.max_limit = 50
    office.fault(name, on)
    error = office.refuses(message)
    assert len(office.offsets(on)) == most_requests
    assert "other" not in [request.endpoint for request in office.requests]
    assert "is untouched, and old" in error.__notes__[0]


@pytest.mark.parametrize(("size", "requests"), [(101, 2), (199, 5), (450, 4)])
def test_an_ignored_offset_is_seen_without_an_echo(office, size, requests):
    office.holds(*[{}] * size)
    office.fault("ignore-offset")
    office.fault("sparse")
    office.refuses("ignores `offset`")
    assert len(office.offsets()) == requests


def test_a_huge_reply_is_seen_whatever_length_it_declares(office, monkeypatch):
    bomb = server.Reply(200, gzip.compress(b" " * (65 * 2**20), 1), {"Content-Encoding": "gzip"})
    monkeypatch.setattr(server.Sandbox, "_page", lambda *_: bomb)
    office.refuses("over 64 MiB")


@pytest.mark.parametrize(
    "record", [{"id": ""}, {"is_deleted": None}, {"client_id": 7}, {"candidate_name": 1.5}, {"stage": ["placed"]}]
)
def test_a_record_of_the_wrong_shape_is_refused(office, record):
    office.holds(record)
    office.refuses("wrong shape")


def test_an_account_that_does_not_say_whether_it_is_deleted_never_bills(office):
    del office.tenant.accounts[0]["is_deleted"]
    office.refuses("is_deleted.*client_0001")


def test_an_empty_book_needs_leave(office):
    office.extract()
    office.fault("empty-book")
    office.refuses("--allow-empty")
    assert "halved" in office.extract(allow_empty=True).warnings[0]
    assert office.extract().placement_count == 0


def test_credentials_that_stop_working_are_a_failed_run_not_wrong_input(office):
    office.fault("revoke", after=2, times=1)
    office.fault("401", on="token", after=1)
    office.refuses("worked earlier in this run")


def test_a_400_for_a_token_is_not_called_wrong_credentials(office, monkeypatch):
    monkeypatch.setattr(server.Sandbox, "_mint", lambda *_: server.Reply(400, b"<h1>Bad request</h1>"))
    assert "credentials" not in str(office.refuses("with 400, which does not say what is wrong"))
    assert len(office.requests) == 1


def test_no_secret_or_token_is_logged_shown_or_stored(office, caplog):
    caplog.set_level(logging.DEBUG)
    office.fault("drop", after=1, times=1)
    office.extract()
    errors = [
        office.refuses("refused these credentials", InputError, client_id="wrong"),  # Its reply repeats the secret.
        office.refuses("password", InputError, base_url=office.sandbox.url.replace("//", "//me:hunter" + "2@")),
    ]
    office.fault("401")
    errors.append(office.refuses("401"))
    texts = [caplog.text, *(f"{error!r} {traceback.format_exception(error)}" for error in errors)]
    texts += [path.read_text("latin-1") for path in office.folder.rglob("*") if path.is_file()]
    for secret in office.sandbox.client_secret, "hunter2", *office.sandbox.tokens:
        assert not any(secret in text for text in texts)
