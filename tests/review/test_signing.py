"""The review signs only what it showed, and opens what was signed by any release."""

import shutil
from pathlib import Path

import pytest
from reviewing import JANUARY, NAME, add_line, field, links_in, reviewing, small_firm, words_of

import tieout

pytestmark = pytest.mark.slow

RELEASED = Path(__file__).parents[1] / "released"
CODES = {"sales": "200", "fees": "404", "in_transit": "616", "clearing:stripe": "615"}


@pytest.fixture
def review():
    with reviewing(small_firm()) as running:
        yield running


def test_it_is_not_signed_while_an_exception_is_in_the_way(review):
    review.accept_all()
    shown = field(review.get(f"{JANUARY}/sign"), "shown")
    review.post("/decisions", undo=field(review.get("/decisions"), "undo"), by=NAME)
    assert 'name="shown"' not in review.get(f"{JANUARY}/sign").text
    assert review.post(f"{JANUARY}/sign", shown=shown, by=NAME).status_code == 422
    assert not Path("books/closes").exists()


@pytest.mark.parametrize(
    ("file", "line"),
    [("sources/bank.csv", "2025-03-20,RENT,-1.00,2951.10"), ("tieout.toml", "payout_days = 11"), ("sources/a.pdf", "")],
)
def test_it_says_which_file_changed_after_the_page_was_shown(review, file, line):
    review.accept_all()
    shown = field(review.get(f"{JANUARY}/sign"), "shown")
    Path("books", file).touch()
    add_line(Path("books", file), line)
    answer = review.post(f"{JANUARY}/sign", shown=shown, by=NAME)
    assert f"{file} changed. Nothing was signed" in words_of(answer)
    assert not Path("books/closes").exists()
    assert "January 2025 is signed" in words_of(review.post(f"{JANUARY}/sign", shown=field(answer, "shown"), by=NAME))


def test_a_month_that_does_not_follow_the_last_signed_says_so(review):
    review.accept_all()
    review.sign()
    assert "2025-03 does not follow 2025-01" in words_of(review.get("/months/2025-03"))
    assert review.get("/").url.path == "/months/2025-02"


@pytest.mark.parametrize("package", ["xero", "quickbooks"])
def test_the_journal_of_a_signed_month_is_the_one_that_the_command_writes(review, package):
    review.accept_all()
    shutil.copytree("books", "twin", ignore=shutil.ignore_patterns("out"))
    review.sign()
    assert (review.get(f"{JANUARY}/journal/{package}").status_code == 422) == (package == "xero")
    if package == "xero":
        review.post("/chart", **CODES)
        shutil.copy("books/tieout.toml", "twin")
    twin = tieout.close("twin", period="2025-01", sign=NAME, journal=package).close_dir
    assert review.get(f"{JANUARY}/journal/{package}").content == (twin / f"journal_{package}.csv").read_bytes()


def test_a_signature_is_withdrawn_once_and_can_be_compared(review):
    review.accept_all()
    review.sign()
    form = {"signed_at": field(review.get(f"{JANUARY}/sign"), "signed_at")}
    assert review.post(f"{JANUARY}/withdraw", **form).status_code == 422
    assert "The signature is withdrawn" in words_of(review.post(f"{JANUARY}/withdraw", sure="on", **form))
    add_line("books/sources/invoices.csv", "INV-1004,Elm,2025-01-09,2025-02-08,50.00,0.00,50.00,EUR,Awaiting Payment")
    review.sign()
    assert "withdrawn already" in words_of(review.post(f"{JANUARY}/withdraw", sure="on", **form))
    (withdrawn,) = Path("books/withdrawn").iterdir()
    compared = words_of(review.get("/compare", before=withdrawn.name, after="2025-01"))
    assert "Owed by customers 2,450.00 2,500.00 50.00" in compared


def test_a_signed_month_opens_to_its_own_copy_of_a_download(review):
    review.accept_all()
    review.sign()
    review.post("/downloads/aside", file="bank.csv")
    Path("books/sources/bank.csv").write_text("Date,Description,Amount\n" + "2025-03-13,OTHER,-1.00\n" * 9)
    assert "Description NORTHSTAR TREASURY Amount 1200.00" in words_of(review.get(f"{JANUARY}/source", at="bank.csv:4"))


def test_a_signed_month_that_was_edited_is_not_shown(review):
    review.accept_all()
    review.sign()
    add_line("books/closes/2025-01/journal.csv", "2025-01-31,x,Sales,More,,1.00")
    assert "journal.csv: is missing, or is not as the close wrote it" in words_of(review.get(JANUARY))


@pytest.mark.parametrize("workspace", ["shop", "dollars", "firm/books"])
def test_months_that_a_release_signed_open(workspace):
    root = Path(shutil.copytree(RELEASED / workspace, "books"))
    month = f"/months/{min(root.glob('closes/*/signature.json')).parent.name}"
    with reviewing(root) as review:
        assert "Signed By" in words_of(review.get(month))
        pages = ["/exceptions", "/journal", "/journal/quickbooks", "/sign", "/search?q=1", "/files/close.xlsx"]
        assert [review.get(month + page).status_code for page in pages] == [200] * len(pages)
        (line, _), *_ = links_in(review.get(f"{month}/tables/transactions"), "/source")
        assert "no such line" not in words_of(review.get(line))


def test_a_code_that_changes_after_signing_is_said_not_to_be_in_its_journal(review):
    assert "is the account of Sales too" in words_of(review.post("/chart", sales="200", **{"clearing:stripe": "200"}))
    review.post("/chart", sales="200", refunds="200")
    review.accept_all()
    review.sign()
    text = words_of(review.get(f"{JANUARY}/journal/xero"))
    assert "that it posts to: Payment fees, Payouts in transit." in text
    assert "tieout.toml" not in text
    assert "has changed since" not in text
    review.post("/chart", sales="201", fees="404")
    assert "since this month was signed: Sales was 200, and is 201. Its" in words_of(review.get(f"{JANUARY}/journal"))
