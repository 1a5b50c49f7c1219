"""The company, the chart, the settings and the downloads, with no text editor."""

import re
import tomllib
from pathlib import Path

import pytest
from reviewing import BANK, JANUARY, field, reviewing, small_firm, words_of

from tieout.review.advice import advice_to_offer, filled_in
from tieout.review.settings_file import parse_change
from tieout.settings import advice_in, setting_advice, source_section, without_advice

COMPANY = {"company": "Nordlicht", "currency": "EUR", "timezone": "Europe/Berlin"}


def settings():
    return tomllib.loads(Path("books/tieout.toml").read_text(encoding="utf-8"))


def at_fault(response):
    return re.findall(r'name="(\w+)"[^>]*aria-invalid', response.text)


@pytest.mark.parametrize("value", [True, 12, 'a "b" ]', ["x]", "y"], {"a b": "}", "c": "d"}])
@pytest.mark.parametrize("file", ["a.csv", 'odd "name"].csv', "x\\y.csv"])
def test_advice_is_found_again_in_its_message(file, value):
    (found,) = advice_in(f"Do this. {setting_advice(source_section(file), 'key', value)} (or the other)")
    assert parse_change(*found) == {("sources", file, "key"): value}


def test_each_setting_to_choose_from_is_found():
    text = f"Choose. {setting_advice('refunds', 'file', 'a or b = 1.csv', ('absent', True))}"
    assert advice_in(text) == [("refunds", "file", '"a or b = 1.csv"'), ("refunds", "absent", "true")]
    assert without_advice(text) == "Choose."


@pytest.mark.slow
def test_the_company_is_saved_only_when_each_field_is_understood():
    with reviewing("books") as review:
        assert review.get("/").url.path == "/company"
        form = {"company": "", "currency": "Euro", "timezone": "Mars", "materiality": "1,000"}
        answer = review.post("/company", **form)
        assert set(at_fault(answer)) == {"company", "currency", "timezone", "materiality"}
        assert field(answer, "materiality") == "1,000"
        assert not Path("books/tieout.toml").exists()
        assert (
            review.post("/company", materiality="1,000.50", **COMPANY | {"timezone": "berlin"}).url.path == "/downloads"
        )
    assert settings()["timezone"] == "Europe/Berlin"
    assert settings()["company"] == {"name": "Nordlicht", "currency": "EUR", "materiality": 1000.5}


@pytest.mark.slow
def test_the_settings_keep_their_comments_and_their_line_ends():
    path = small_firm() / "tieout.toml"
    path.write_bytes(b"# Ours\r\n" + path.read_bytes().replace(b"\n", b"\r\n"))
    with reviewing("books") as review:
        review.post("/company", payout_days="12", **COMPANY)
        review.post("/chart", sales='4000 "Sales"', **{"clearing:stripe": "615"})
        review.post("/chart", sales="")
    assert (settings()["accounts"], settings()["close"]["payout_days"]) == ({"clearing": {"stripe": "615"}}, 12)
    assert path.read_bytes().startswith(b"# Ours\r\n")
    assert b"   # as agreed\r\n" in path.read_bytes()
    assert b"\n" not in path.read_bytes().replace(b"\r\n", b"")


@pytest.mark.slow
def test_all_settings_are_saved_only_if_they_load_and_nobody_else_changed_them():
    before = (path := small_firm() / "tieout.toml").read_text()
    with reviewing("books") as review:
        shown = field(review.get("/settings"), "shown")
        answer = review.post("/settings", shown=shown, text="[company]\ncurrancy = 'EUR'")
        assert "Did you mean currency?" in words_of(answer)
        assert "currancy" in answer.text.partition("<textarea")[2]
        path.write_text(f"{before}# Meanwhile\n")
        answer = review.post("/settings", shown=shown, text=f"{before}# Mine\n")
        assert (answer.status_code, path.read_text()) == (422, f"{before}# Meanwhile\n")
        review.post("/settings", shown=field(answer, "shown"), text=f"{before}# Both\n".replace("\n", "\r\n"))
    assert path.read_bytes() == f"{before}# Both\n".encode()


@pytest.mark.slow
def test_a_question_is_answered_once_and_hides_no_other_download():
    card = ["Date,Details,Amount", "03/01/2025,COFFEE,-12.50", "04/01/2025,REFUND,30.00"]
    small_firm(other_csv=card, notes_txt=["hello"])
    with reviewing("books") as review:
        page = review.get("/")
        assert "The day comes first 2025-01-03 12.50 EUR out" in words_of(page)
        assert "The month comes first 2025-03-01 12.50 EUR out" in words_of(page)
        assert "2,152.10 EUR in, 300.00 EUR out, closing at 2,952.10 EUR" in words_of(page)
        section = re.search(r'name="section" value="(\[\[.*?)"', page.text, re.DOTALL)[1].replace("&#34;", '"')
        answers = [words_of(review.post("/downloads/answer", section=section)) for _ in range(2)]
        assert ["no longer asked" in answer for answer in answers] == [False, True]
        review.post("/settings/one", section='sources."notes.txt"', key="ignore", value="true")
        assert "notes.txt Passed over" in words_of(review.get("/downloads"))
    assert [table["date_order"] for table in settings()["bank_tables"]] == ["dmy"]


@pytest.mark.slow
def test_a_doubt_about_a_file_offers_its_settings():
    small_firm(rates_csv=["currency,rate", "CHF,1.05"])
    with reviewing("books") as review:
        address = review.exception("was taken as")
        page = review.get(address)
        assert "Multiply amounts by the rates Divide amounts by the rates" in words_of(page)
        review.post("/settings/one", section=field(page, "section"), key="per_base", value="false")
        assert "was taken as" not in words_of(review.get(f"{JANUARY}/exceptions"))


@pytest.mark.slow
def test_the_calendar_says_what_is_lacking_until_a_balance_is_typed():
    (small_firm(bank_csv=BANK[:5]) / "sources" / "balances.csv").unlink()
    with reviewing("books") as review:
        text = words_of(review.get("/downloads"))
        assert "bank EUR Download 16 Jan 2025 to 31 Jan 2025" in text
        assert "or type them, for 3 Jan 2025 to 17 Jan 2025" in text
        for balance in "12,50", "1.234", "abc", "":
            answer = review.post("/downloads/balance", account="stripe EUR", day="2025-01-31", balance=balance)
            assert (at_fault(answer), field(answer, "day")) == (["balance"], "2025-01-31")
        assert at_fault(review.post("/downloads/balance", account="stripe EUR", day="2925-01-31", balance="0")) == [
            "day"
        ]
        for day, balance in ("2024-12-31", "0"), ("2025-01-31", "-5.00"):
            review.post("/downloads/balance", account="stripe EUR", day=day, balance=balance)
        assert "differs Balance , stripe EUR" in words_of(review.get(JANUARY))
        text = words_of(review.post("/downloads/balance", account="stripe EUR", day="2025-01-31", balance="0.00"))
        assert "stripe EUR January 2025 is covered" in text
        assert "ties Balance , stripe EUR" in words_of(review.get(JANUARY))
    assert len(list(Path("books/put aside").iterdir())) == 1


@pytest.mark.slow
def test_a_second_account_is_named_where_it_is_asked_for():
    reserve = ["Date,Description,Amount,Balance", "2025-01-10,TRANSFER,-7.00,50.00", "2025-01-21,FEE,-1.00,49.00"]
    small_firm(reserve_csv=reserve)
    with reviewing("books") as review:
        page = review.get("/downloads")
        assert "The account of reserve.csv Save reserve.csv is of the account bank" in words_of(page)
        form = {name: field(page, name) for name in ("section", "key", "value", "label")}
        assert at_fault(review.post("/settings/one", typed=" ", **form)) == ["typed"]
        review.post("/settings/one", typed='Our "reserve"', **form)
        assert settings()["sources"] == {"reserve.csv": {"account": 'Our "reserve"'}}
        assert "is too long" in words_of(
            review.post("/downloads/account", file="bank.csv", **{"account of bank.csv": "x" * 61})
        )
        text = words_of(review.post("/downloads/account", file="bank.csv", **{"account of bank.csv": "Main"}))
        assert "Main EUR January 2025 is covered" in text
        form = {"file": "reserve.csv", "account of reserve.csv": "Reserve"}
        assert "Euro" in words_of(review.post("/downloads/account", **form, **{"currency of reserve.csv": "Euro"}))
        review.post("/downloads/account", **form, **{"currency of reserve.csv": "chf"})
        Path("books/sources/later.csv").write_text("Date,Description,Amount\n2025-04-22,FEE,-1.00\n")
        text = words_of(review.post("/downloads/account", file="later.csv", **{"account of later.csv": "Reserve"}))
        assert "later.csv is of the account Reserve, in CHF." in text
    assert settings()["sources"]["later.csv"] == {"account": "Reserve", "defaults": {"currency": "CHF"}}


@pytest.mark.parametrize(
    ("key", "value", "words", "start", "typed", "result"),
    [
        ("statuses", {"paid": ["a", "b"]}, "statuses =", '{ paid = ["a", "b"] }', '{ paid = ["a"] }', {"paid": ["a"]}),
        (
            "defaults",
            {"currency": "USD"},
            "defaults =",
            '{ currency = "USD" }',
            '{ currency = "CHF" }',
            {"currency": "CHF"},
        ),
        ("encoding", "windows-1250", "The file's encoding", "windows-1250", "koi8-r", "koi8-r"),
        ("payout_days", 20, "How many days a payout may take", "20", "12", 12),
        (
            "columns",
            {"id": "No", "date": "its name"},
            "What the file calls the column for date",
            "",
            'a"',
            {"id": "No", "date": 'a"'},
        ),
    ],
)
def test_an_advised_value_that_is_only_a_guess_can_be_changed(key, value, words, start, typed, result):
    (advice,) = advice_to_offer(setting_advice("payments", key, value))
    assert (advice.words, advice.typed) == (words, start)
    assert parse_change("payments", key, filled_in(advice.value, typed)) == {("payments", key): result}


@pytest.mark.slow
def test_naming_a_file_leaves_its_namesake_in_another_folder():
    (folder := small_firm() / "sources" / "savings").mkdir()
    (folder / "bank.csv").write_text("Date,Description,Amount,Balance\n2025-04-10,FEE,-7.00,50.00\n")
    with reviewing("books") as review:
        for file, name in ("savings/bank.csv", "Savings"), ("bank.csv", "Main"):
            text = words_of(review.post("/downloads/account", file=file, **{f"account of {file}": name}))
    assert "Savings, 2025-04-10" in text
    assert "Main, 2024-12-31" in text
