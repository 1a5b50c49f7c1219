"""Only the user who started the review gets in, and only from its own pages."""

import socket
import sys
from contextlib import chdir
from pathlib import Path
from urllib.parse import urlsplit

import httpx2
import pytest
from reviewing import BANK, JANUARY, reviewing, small_firm, words_of

from tieout.review.app import new_app
from tieout.review.desk import Desk
from tieout.review.guards import Guards
from tieout.review.uploads import LARGEST_REQUEST, MOST_FILES


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    with chdir(tmp_path_factory.mktemp("guards")):
        return small_firm().absolute()


@pytest.fixture(scope="module")
def review(root):
    with reviewing(root) as running:
        yield running


def addresses(method):
    """One for each page that there is, so that a new page cannot be left unguarded."""
    rules = new_app(Desk(Path(), Path()), Guards(1)).url_map.iter_rules()
    return [rule.build(dict.fromkeys(rule.arguments, "2025-01"))[1] for rule in rules if method in rule.methods]


def files_under(folder):
    return {path: path.read_bytes() for path in folder.rglob("[!.]*") if path.is_file() and "out" not in path.parts}


def test_it_listens_on_this_machine_alone(review):
    address = urlsplit(review.address)
    assert address.hostname == "127.0.0.1"
    if sys.platform == "linux":  # The kernel lists each socket's own address.
        sockets = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()[1:]]
        listening = [own for _, own, _, state, *_ in sockets if state == "0A" and own.endswith(f":{address.port:04X}")]
        assert listening == [f"0100007F:{address.port:04X}"]


def test_no_page_opens_without_the_token(review):
    with httpx2.Client(base_url=review.origin, headers={"Origin": review.origin}, trust_env=False) as stranger:
        answers = [stranger.request(method, path) for method in ("GET", "POST") for path in addresses(method)]
        answers += [stranger.get("/", params={"token": token}) for token in ("", "x", "é", review.address[-43:-1])]
        answers.append(stranger.get("/", headers={"Cookie": f"tieout-{urlsplit(review.origin).port}=x"}))
    assert len(answers) > 40
    assert {(answer.status_code, "set-cookie" in answer.headers) for answer in answers} == {(403, False)}


def test_the_token_becomes_a_cookie_that_no_script_or_other_site_gets(review):
    answer = httpx2.get(review.address, trust_env=False)
    assert (answer.status_code, answer.headers["location"]) == (302, "/")
    assert {"HttpOnly", "SameSite=Strict"} <= set(answer.headers["set-cookie"].split("; "))
    assert review.address[-43:] not in review.get("/company").text


def test_the_address_that_a_browser_is_started_with_works_once():
    guards = Guards(1)
    app, address = new_app(Desk(Path(), Path()), guards), guards.address_for_one_visit()
    assert [app.test_client().get(address).status_code for _ in range(2)] == [302, 403]


@pytest.mark.parametrize("host", ["books.example", "127.0.0.1", "127.0.0.1.books.example:{}", "books.example:{}"])
def test_another_name_for_this_machine_is_refused(review, host):
    headers = {"Host": host.format(urlsplit(review.origin).port)}
    assert review.client.get(review.address, headers=headers).status_code == 403


@pytest.mark.parametrize("origin", [None, "null", "http://books.example", "http://127.0.0.1:1"])
def test_a_change_from_another_origin_is_refused(review, root, origin):
    before = files_under(root)
    with httpx2.Client(base_url=review.origin, cookies=review.client.cookies, trust_env=False) as elsewhere:
        assert elsewhere.get("/company").status_code == 200
        for path in addresses("POST"):
            form = {"company": "Theirs", "currency": "EUR", "file": "bank.csv"}
            assert elsewhere.post(path, data=form, headers={"Origin": origin} if origin else {}).status_code == 403
    assert files_under(root) == before


@pytest.mark.parametrize("path", ["/company", "/nowhere", "/static/review.js", f"{JANUARY}/files/close.html"])
def test_each_answer_has_the_strict_policy(review, path):
    headers = review.get(path).headers
    policy = dict(part.split(" ", 1) for part in headers["content-security-policy"].split("; "))
    assert set(policy.values()) == {"'none'", "'self'"}
    assert (policy["default-src"], policy["frame-ancestors"], headers["cache-control"]) == (
        "'none'",
        "'none'",
        "no-store",
    )


@pytest.mark.parametrize(
    "path",
    [
        f"{JANUARY}/files/..%2F..%2Ftieout.toml",
        f"{JANUARY}/source?at=../tieout.toml:1",
        f"{JANUARY}/source?at=closes/../tieout.toml:1",
        "/invoices/..%2Ftieout.toml",
        "/months/..%2F..",
        "/static/../guards.py",
    ],
)
def test_only_files_of_the_close_can_be_read(review, path):
    text = (answer := review.get(path)).text
    assert answer.status_code == 404 or "read no such line" in text
    assert "Europe/Berlin" not in text
    assert "compare_digest" not in text


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("../../up.pdf", "up.pdf"),
        ("C:\\Users\\me\\slip.pdf", "slip.pdf"),
        (".hidden.pdf", "hidden.pdf"),
        ("NUL.pdf", "_NUL.pdf"),
        ("a:b?\u202e.pdf", "a_b__.pdf"),
        ("x" * 300 + ".pdf", "x" * 196 + ".pdf"),
    ],
)
def test_an_upload_lands_among_the_downloads_whatever_its_name(review, root, given, kept):
    before = files_under(root.parent)
    review.post("/downloads", files={"files": (given, given.encode())})
    assert files_under(root.parent) == before | {root / "sources" / kept: given.encode()}


def test_an_upload_never_replaces_a_file(review, root):
    before, later = files_under(root), "\n".join(BANK[:-1]).encode()
    assert "1 file added" in words_of(review.post("/downloads", files={"files": ("bank.csv", later)}))
    again = review.post("/downloads", files={"files": ("copy.csv", later)})
    assert "copy.csv is here already, as bank (2).csv" in words_of(again)
    assert files_under(root) == before | {root / "sources" / "bank (2).csv": later}


def test_only_a_download_can_be_put_aside(review, root):
    before = files_under(root)
    review.post("/downloads/aside", file="../tieout.toml")
    assert files_under(root) == before


def test_an_upload_past_the_limit_is_refused_before_it_is_sent(review):
    address = urlsplit(review.origin)
    with socket.create_connection((address.hostname, address.port)) as connection:
        head = f"POST /downloads HTTP/1.1\r\nHost: {address.netloc}\r\nContent-Length: {LARGEST_REQUEST + 1}\r\n\r\n"
        connection.sendall(head.encode())
        assert b" 413 " in connection.recv(100)


def test_too_many_files_are_refused_with_the_limit(review):
    answer = review.post("/downloads", files=[("files", (f"{number}.pdf", b"x")) for number in range(MOST_FILES + 1)])
    assert (answer.status_code, f"up to {MOST_FILES} files and 500 MB" in words_of(answer)) == (413, True)


@pytest.mark.parametrize("back", ["//books.example", "/\\books.example", "http://books.example"])
def test_a_form_leads_to_no_other_site(review, back):
    assert review.client.post("/decisions", data={"back": back}).headers["location"].startswith("/decisions?")


def test_a_port_that_is_taken_is_refused(review, cli):
    done = cli("review", "--port", urlsplit(review.origin).port, "--no-browser")
    assert (done.returncode, "cannot be used" in done.stderr) == (2, True)
