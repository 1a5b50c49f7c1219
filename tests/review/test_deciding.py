"""Decisions in the review: none is lost or doubled, and what a page shows of one is what a close gives."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from pathlib import Path

import pytest
from closes import sign
from reviewing import BANK, JANUARY, NAME, add_line, decisions_in, field, links_in, reviewing, small_firm, words_of
from support import csv_rows

import tieout
from tieout.deciding.proposals import propose
from tieout.deciding.trial import trying
from tieout.model.keys import digest_of
from tieout.model.period import period_named
from tieout.review.drafts import Drafts
from tieout.review.file_state import FileState
from tieout.review.head_start import HeadStart
from tieout.review.out_folder import OutFolder
from tieout.scratch import PrivateFolder
from tieout.workspace import Workspace

pytestmark = pytest.mark.slow


@pytest.fixture
def review():
    with reviewing(small_firm()) as running:
        yield running


def suggestion(review, words):
    return field(review.get(review.exception(words)), "decision")


def test_the_month_names_each_obstacle_with_its_amount(review):
    text = words_of(review.get("/"))
    assert "Not ready to sign 5 exceptions in the way" in text
    assert re.findall(r"(Receipt unallocated|Payout missing) ([0-9,.]+) EUR", text) == [
        ("Receipt unallocated", "1,200.00"),
        ("Receipt unallocated", "800.00"),
        ("Payout missing", "48.00"),
        ("Receipt unallocated", "48.00"),
        ("Receipt unallocated", "3.50"),
    ]


def test_a_preview_keeps_nothing_and_says_what_deciding_then_does(review):
    address, choice = review.exception("NORTHSTAR"), suggestion(review, "NORTHSTAR")
    effect = words_of(review.post(f"{address}/effect", decision=choice))
    assert "Owed by customers 2,450.00 → 1,250.00 Unapplied cash 2,051.50 → 851.50" in effect
    assert decisions_in("books") == []
    assert effect in words_of(review.post(address, decision=choice, by=NAME))
    assert decisions_in("books") == [("allocate", "INV-1001")]
    assert tieout.close("books", period="2025-01").receivables["owed"] == 1250


def test_either_end_of_a_pair_suggests_the_other(review):
    assert "Pair with the bank line 'card settlement'" in words_of(review.get(review.exception("po_2")))
    answer = review.decide("CARD SETTLEMENT", suggestion(review, "CARD SETTLEMENT"))
    assert "Missing payouts 48.00 → 0.00" in words_of(answer)
    assert "It settles 2 exceptions" in words_of(answer)


def test_any_free_line_can_be_picked_as_the_other_end(review):
    page = review.get(address := review.exception("po_2"))
    options = re.findall(r'<option value="(bank_line-\w+)">(.*?)<', page.text)
    assert options[0][1] == "48.00 EUR on 2025-01-20, bank: CARD SETTLEMENT"
    assert "RENT" not in str(options)
    review.post(address, decision="pair", to_pair=options[0][0], by=NAME, reason="Seen")
    assert tieout.close("books", period="2025-01").missing_payouts == 0


@pytest.mark.parametrize(
    ("form", "at_fault", "said"),
    [
        ({"decision": "accept", "reason": " "}, "reason", "This is blank. Give the reason."),
        ({"decision": "accept", "by": ""}, "by", "This is blank. Give who decided."),
        ({"decision": "accept", "reason": "x" * 1001}, "reason", "This is too long."),
        ({"decision": "allocate", "to_allocate": "INV-9"}, "to_allocate", "there is no invoice 'INV-9'"),
        ({"decision": "allocate", "to_allocate": "INV-1001=1.2.3"}, "to_allocate", "'1.2.3' is not an amount"),
        ({"decision": "post to", "to_post_to": "bank"}, "to_post_to", "only rows of files can move"),
    ],
)
def test_bad_input_is_refused_beside_its_field_and_stays_typed(review, form, at_fault, said):
    form = {"by": NAME, "reason": "My <long> reason"} | form
    answer = review.post(review.exception("NORTHSTAR"), **form)
    assert (answer.status_code, said in words_of(answer)) == (422, True)
    assert re.findall(r'name="(\w+)"[^>]*aria-invalid', answer.text) == [at_fault]
    assert all(field(answer, name) == typed for name, typed in form.items() if name != "decision")
    assert decisions_in("books") == []


def test_words_hold_every_month_if_they_fit_this_line(review):
    assert review.decide("GROSS INTEREST", "not a receipt", words_not_a_receipt="NORTHSTAR").status_code == 422
    review.decide("GROSS INTEREST", "not a receipt", words_not_a_receipt="gross interest")
    assert [row["key"] for row in csv_rows(Path("books/decisions.csv"))] == ["gross interest"]
    assert "INTEREST" not in words_of(review.get("/months/2025-02/exceptions"))


def test_like_ones_are_decided_together_and_one_with_no_suggestion_stays_open(review):
    keys = [review.exception(words).rpartition("/")[2] for words in ("NORTHSTAR", "OMEGA", "GROSS INTEREST")]
    together = f"{JANUARY}/exceptions?kind=receipt_unallocated"
    form = {f"suggested:{key}": field(review.get(together), f"suggested:{key}") for key in keys[:2]}
    form |= {"decision": "suggested", "by": NAME}
    assert "not just one suggestion" in words_of(review.post(together, keys=keys[2:], **form))
    effect = review.post(f"{JANUARY}/exceptions/together/effect", keys=keys[:2], **form)
    assert "Owed by customers 2,450.00 → 450.00" in words_of(effect)
    assert "Decided together 2,000.00 EUR" in words_of(effect)
    assert decisions_in("books") == []
    answer = review.post(together, keys=keys, **form)
    assert "Decided: 2 exceptions" in words_of(answer)
    assert decisions_in("books") == [("allocate", "INV-1001"), ("allocate", "INV-1002")]


def test_a_suggestion_that_has_changed_since_it_was_shown_is_not_taken(review):
    key, together = review.exception("OMEGA").rpartition("/")[2], f"{JANUARY}/exceptions?kind=receipt_unallocated"
    form = {"keys": key, "decision": "suggested", f"suggested:{key}": field(review.get(together), f"suggested:{key}")}
    invoices = Path("books/sources/invoices.csv")
    invoices.write_bytes(invoices.read_bytes().replace(b"INV-1002", b"INV-2000"))
    assert "no longer on offer" in words_of(review.post(together, by=NAME, **form))
    assert decisions_in("books") == []


def test_all_of_a_kind_are_decided_only_if_they_are_as_many_as_was_shown(review):
    together, form = (
        f"{JANUARY}/exceptions?kind=receipt_unallocated",
        {"decision": "accept", "by": NAME, "reason": "Ok"},
    )
    assert "There are now 4 of this kind" in words_of(review.post(together, all="3", **form))
    assert "Accepted: 4 exceptions" in words_of(review.post(together, all="4", **form))
    assert words_of(review.get(f"{JANUARY}/tables/exceptions")).count(" decided ") == 4


def test_a_hand_kept_decision_is_undone_whatever_its_key_and_columns(review):
    Path("books/decisions.csv").write_text("key,decision,by,reason\nGROSS  INTEREST,not a receipt,B,C\n")
    assert "4 exceptions in the way" in words_of(review.get(JANUARY))
    review.post("/decisions", undo=field(review.get("/decisions"), "undo"), by=NAME)
    assert "5 exceptions in the way" in words_of(review.get(JANUARY))


def test_a_decision_typed_while_the_month_is_open_is_kept(review):
    review.get(JANUARY)
    path = Path("books/out/2025-01/exceptions.csv")
    path.write_text(path.read_text().replace(",,,,\n", ",accept,,B. Novak,Known\n", 1))
    assert "Someone typed decisions" in words_of(review.get(f"{JANUARY}/tables/journal", save="csv"))
    assert "4 exceptions in the way" in words_of(review.post(f"{JANUARY}/typed"))
    assert decisions_in("books") == [("accept", "")]


def test_a_late_write_leaves_a_close_from_the_terminal_as_it_is():
    written = tieout.close(root := small_firm(), period="2025-01", journal="quickbooks").output_dir
    OutFolder(root, period_named("2025-01")).write(FileState.of(root))
    assert (written / "journal_quickbooks.csv").exists()


def test_no_decision_lands_on_a_month_that_was_signed_while_it_waited(tmp_path):
    sign(root := small_firm(), "2025-01")
    with pytest.raises(tieout.InputError, match="signed meanwhile"):
        Drafts(root, tmp_path).decide(period_named("2025-01"), [propose("write off", "INV-1003", "", NAME, "Lost")])


def test_a_glance_at_an_empty_month_keeps_the_one_in_hand(review):
    review.get(JANUARY)
    review.get("/months/2024-06")
    assert review.get("/").url.path == JANUARY


def test_a_head_start_is_used_only_if_the_decision_leaves_the_reading_as_it_was(tmp_path):
    """The first release named a line anew when a like one came, and a decision under that name keeps it."""
    root = small_firm(bank_csv=[*BANK[:7], "2025-01-31,BONUS INTEREST,3.50,3152.00"])
    (root / "sources" / "earlier.csv").write_text("\n".join(BANK[:7]))
    lines = {
        "NORTHSTAR TREASURY": (("bank", "2025-01-14_EUR_1200.00"), Decimal(1200)),
        "GROSS INTEREST": (("bank", "2025-01-31_EUR_3.50_grossint"), Decimal("3.50")),
    }
    keys = {words: f"receipt_unallocated-{digest_of(*line, 'EUR')}" for words, line in lines.items()}
    used = {}
    for words in "NORTHSTAR TREASURY", "GROSS INTEREST":
        head_start = HeadStart(root, period_named("2025-01"), FileState.of(root), PrivateFolder(tmp_path))
        with trying(Workspace.at(root), [propose("not a receipt", keys[words], "", NAME, "Why")]) as trial:
            used[words] = head_start.finish_with(trial)
            trial.close(period_named("2025-01"), tmp_path / "from the start")
        for file in ("close.json", "exceptions.json", "balances.csv") if used[words] else ():
            assert (head_start.folder.path / file).read_bytes() == (tmp_path / "from the start" / file).read_bytes()
    assert used == {"NORTHSTAR TREASURY": True, "GROSS INTEREST": False}


def test_undo_adds_one_row_and_brings_the_exception_back(review):
    undo = field(review.decide("NORTHSTAR", "not a receipt"), "undo")
    assert "1 decision undone" in words_of(review.post("/decisions", undo=undo, by=NAME))
    assert "undone already" in words_of(review.post("/decisions", undo=undo, by=NAME))
    review.decide("NORTHSTAR", "allocate", to_allocate="INV-1001")
    assert decisions_in("books") == [("not a receipt", ""), ("undo", ""), ("allocate", "INV-1001")]


def test_a_form_that_is_sent_many_times_at_once_decides_once(review):
    address, form = review.exception("NORTHSTAR"), {"decision": "not a receipt", "by": NAME, "reason": "A loan"}
    with ThreadPoolExecutor(4) as tabs:
        list(tabs.map(lambda _: review.post(address, **form), range(4)))
    assert decisions_in("books") == [("not a receipt", "")]


@pytest.mark.parametrize("first", ["accept", "not a receipt"])
def test_a_second_tab_is_told_what_the_first_decided(review, first):
    address = review.exception("NORTHSTAR")
    review.post(address, decision=first, by="B. Novak", reason="A loan")
    second = review.post(address, decision="allocate", to_allocate="INV-1001", by=NAME, reason="My own reason")
    assert second.is_client_error
    assert all(words in words_of(second) for words in ("B. Novak", "A loan", "You had typed: My own reason"))
    assert decisions_in("books") == [(first, "")]


def test_commands_and_the_review_work_at_once(review, cli_process):
    keys = [review.exception(words).rpartition("/")[2] for words in ("OMEGA", "po_2")]
    with ThreadPoolExecutor() as terminals:
        runs = [terminals.submit(cli_process, "decide", key, "accept", "books", "--by=B", "--reason=C") for key in keys]
        runs += [terminals.submit(cli_process, "close", "books", "--period=2025-01") for _ in range(2)]
        answers = [review.decide(words, "not a receipt") for words in ("NORTHSTAR", "GROSS INTEREST")]
    assert [run.result().returncode for run in runs] + [answer.status_code for answer in answers] == [0] * 4 + [200] * 2
    assert sorted(decisions_in("books")) == [("accept", "")] * 2 + [("not a receipt", "")] * 2
    assert "1 exception in the way" in words_of(review.get(JANUARY))


def test_a_decision_outlives_a_crash():
    with reviewing(small_firm()) as review:
        review.decide("NORTHSTAR", "not a receipt")
        review.process.kill()
    with reviewing("books") as review:
        assert "4 exceptions in the way" in words_of(review.get("/"))
    assert tieout.verify("books").findings == []


def test_what_is_shown_at_once_is_what_the_close_then_writes():
    with reviewing(small_firm()) as review:
        review.decide("GROSS INTEREST", "post to", to_post_to="Interest received", reason="Interest")
        review.decide("po_2", "accept", reason="Claim is open")
        review.decide("OMEGA", "accept")
        shown = [words_of(review.get(f"{JANUARY}{page}")) for page in ("", "/exceptions")]
    assert "differs, decided Arrival" in shown[0]
    assert "Accepted by A. Weber: Claim is open" in shown[0]
    assert json.loads(Path("books/out/2025-01/close.json").read_bytes())["open_exceptions"] == 2
    with reviewing("books") as review:
        assert [words_of(review.get(f"{JANUARY}{page}")) for page in ("", "/exceptions")] == shown


def test_a_draft_from_the_terminal_is_shown_and_left_as_it_is():
    tieout.close(small_firm(), period="2025-01", journal="quickbooks")
    with reviewing("books") as review:
        assert "5 exceptions in the way" in words_of(review.get("/"))
    assert Path("books/out/2025-01/journal_quickbooks.csv").exists()


def test_a_file_that_changes_beside_the_review_is_noticed(review):
    review.get(JANUARY)
    add_line("books/sources/invoices.csv", "INV-1004,Elm,2025-01-09,2025-02-08,50.00,0.00,50.00,EUR,Awaiting Payment")
    assert "Owed by customers 2,500.00" in words_of(review.get(JANUARY))


def test_a_decision_that_stops_the_close_can_be_undone(review):
    Path("books/decisions.csv").write_text("key,decision,to,by,reason\nRENT,ignore,,B,C\n")
    assert "'ignore' is not a decision" in words_of(review.get(JANUARY))
    review.post("/decisions", undo=field(review.get("/decisions"), "undo"), by=NAME)
    assert review.get(JANUARY).status_code == 200


@pytest.mark.parametrize(("form", "kept"), [({"reason": "Known"}, [("accept", "")]), ({"aside": "yes"}, [])])
def test_decisions_typed_into_the_draft_are_kept_or_put_aside(form, kept):
    path = tieout.close(small_firm(), period="2025-01").output_dir / "exceptions.csv"
    path.write_text(typed := path.read_text().replace(",,,,\n", ",accept,,B. Novak,\n", 1))
    with reviewing("books") as review:
        assert "Someone typed decisions" in words_of(review.get(JANUARY))
        assert review.post(f"{JANUARY}/typed").status_code == 422
        assert f"{5 - len(kept)} exceptions in the way" in words_of(review.post(f"{JANUARY}/typed", **form))
    assert decisions_in("books") == kept
    assert kept or Path("books/put aside/exceptions.csv").read_text() == typed


def test_an_invoice_shows_its_postings_of_signed_months_and_can_be_written_off():
    bank = [*BANK[:7], "2025-02-03,MULLER & SOHNE INV-1003,100.00,3248.50", "2025-03-12,RENT,-100.00,3148.50"]
    february = "/months/2025-02"
    with reviewing(small_firm(bank_csv=bank)) as review:
        review.accept_all()
        review.sign()
        address = next(
            link for link, words in links_in(review.get(f"{february}/tables/debtors"), "") if words == "350.00"
        )
        page = review.get(address)
        assert re.search("Posted in January 2025 .* 450.00 .* Posted in February 2025 .* -100.00", words_of(page))
        assert [link for link, _ in links_in(page, "/source")] == [
            f"{JANUARY}/source?at=invoices.csv:4",
            f"{february}/source?at=bank.csv:8",
        ]
        assert review.post(address, decision="write off", by=NAME).status_code == 422
        answer = review.post(address, decision="write off", by=NAME, reason="Insolvent")
        assert "Owed by customers 2,350.00 → 2,000.00" in words_of(answer)
        assert "Write off for INV-1003 350.00 EUR owed by Müller & Söhne" in words_of(review.get("/decisions"))
        assert "no longer open" in words_of(review.post(address, decision="write off", by=NAME, reason="Again"))
        form = {"decision": "same customer", "to_same_customer": "Alder Ltd", "by": NAME, "reason": "Renamed"}
        answer = review.post(f"{february}/invoice?number=INV-1002", **form)
        assert "Decided: Dawson Holdings is Alder Ltd." in words_of(answer)
        assert "Alder Ltd INV-1002" in words_of(answer)
        assert "Dawson" not in words_of(review.get(f"{february}/tables/debtors"))
        assert review.get(f"{february}/invoice", number="INV-9").status_code == 404
    assert decisions_in("books")[-2:] == [("write off", ""), ("same customer", "Alder Ltd")]


def test_a_decision_says_what_its_key_stands_for():
    with reviewing(small_firm()) as review:
        review.decide("GROSS INTEREST", "not a receipt")
        review.accept_all()
        review.sign()
    with reviewing("books") as review:
        text = words_of(review.get("/decisions", q="gross interest"))
        assert "3.50 EUR on 2025-01-31, bank: GROSS INTEREST Its line" in text
        assert "OMEGA" not in text
        assert "800.00 EUR received on 2025-01-15" in words_of(review.get("/decisions", q="omega"))
