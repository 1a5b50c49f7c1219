"""`decide`, and the file that it adds to."""

import csv
import io
import json
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir
from pathlib import Path

import pytest
from closes import exceptions
from reviewing import decisions_in, small_firm
from support import csv_rows

import tieout
from tieout.closing.files import EXCEPTION_COLUMNS

FILE = Path("books/decisions.csv")
TIME = r"20\d\d-\d\d-\d\dT\d\d:\d\d:\d\dZ"


@pytest.fixture(scope="module")
def drafted_once(tmp_path_factory):
    with chdir(folder := tmp_path_factory.mktemp("drafted")):
        rows = exceptions(tieout.close(small_firm(), period="2025-01"))
    names = "NORTHSTAR", "OMEGA", "po_2", "SETTLEMENT", "INTEREST"
    return folder / "books", {name: next(row["key"] for row in rows if name in row["what"]) for name in names}


@pytest.fixture
def keys(drafted_once):
    shutil.copytree(drafted_once[0], "books")
    return drafted_once[1]


def decide(key, decision, to=None, by="A. Weber", reason="Looked into"):
    return tieout.decide(key, decision, "books", to=to, by=by, reason=reason)


def test_a_decision_is_added_with_its_time_and_the_next_close_acts_on_it(keys, cli):
    done = cli("decide", keys["NORTHSTAR"], "allocate", "books", "--to=INV-1001", "--by=Ann", "--reason=Why", "--json")
    assert (done.returncode, json.loads(done.stdout)["is_new"]) == (0, True)
    header = "key,decision,to,by,reason,decided_at"
    assert re.fullmatch(f"{header}\n{keys['NORTHSTAR']},allocate,INV-1001,Ann,Why,{TIME}\n", FILE.read_text())
    assert tieout.close("books", period="2025-01").receivables["owed"] == 1250
    assert not decide(keys["NORTHSTAR"], "Allocate", "INV-1001").is_new
    assert decisions_in("books") == [("allocate", "INV-1001")]


@pytest.mark.parametrize(
    ("key", "decision", "to", "said"),
    [
        ("payout_missing-0123456789", "accept", None, "no draft here has the key"),
        ("anything", "accept", None, "no draft here has the key"),
        ("po_2", "allocate", "INV-1001", "does not apply to this exception"),
        ("po_2", "accept", "INV-1001", "takes nothing here"),
        ("po_2", "acept", None, "Did you mean accept"),
        ("po_2", "pair", "bank_line-0123456789", "cannot be applied"),
        ("po_2", "undo", None, "nothing to undo"),
        ("OMEGA", "allocate", None, "to: is blank"),
        ("OMEGA", "allocate", "INV-9", "there is no invoice 'INV-9'"),
        ("INV-9", "write off", None, "cannot be applied"),
        ("INV-1001", "link", "plc_1", "is for the billing book"),
    ],
)
def test_what_does_not_apply_is_refused_and_nothing_is_added(keys, key, decision, to, said):
    with pytest.raises(tieout.InputError, match=said):
        decide(keys.get(key, key), decision, to)
    assert not FILE.exists()


def test_an_invoice_can_be_decided_on_by_its_number(keys):
    decide("INV-1003", "write off")
    assert tieout.close("books", period="2025-01").receivables["owed"] == 2000


def test_a_second_decision_waits_for_the_first_to_be_undone(keys):
    decide(keys["OMEGA"], "accept")
    with pytest.raises(tieout.InputError, match=r"Accepted by A\. Weber: Looked into\. Undo that first"):
        decide(keys["OMEGA"], "not a receipt")
    before = FILE.read_bytes()
    decide(keys["OMEGA"], "undo")
    assert FILE.read_bytes().startswith(before)
    result = tieout.close("books", period="2025-01")
    assert (result.open_exceptions, result.warnings) == (5, [])


@pytest.mark.parametrize(
    ("encoding", "separator", "line_end", "last"),
    [
        ("utf-8-sig", ",", "\r\n", "\r\n"),
        ("cp1252", ";", "\r\n", ""),
        ("utf-16", "\t", "\r\n", "\r\n"),
        ("utf-8", ",", "\n", ""),
    ],
)
def test_a_file_that_is_kept_by_hand_gets_a_row_in_its_own_columns_and_form(keys, encoding, separator, line_end, last):
    rows = [
        ["Reason", "Ticket", "Key", "By", "Decision", "To"],
        ["Geprüft für März", "7", keys["OMEGA"], "Jörg", "accept", ""],
    ]
    FILE.write_bytes(before := (line_end.join(map(separator.join, rows)) + last).encode(encoding))
    decide(keys["po_2"], "accept", by="Zoë", reason='One; "two",\nthree')
    text = FILE.read_bytes().decode(encoding)
    assert FILE.read_bytes().startswith(before)
    assert text.count(line_end) == text.count("\n") == 3
    reason, *others = list(csv.reader(io.StringIO(text), delimiter=separator))[2]
    assert others == ["", keys["po_2"], "Zoë", "accept", ""]
    assert re.fullmatch(rf'One; "two", three \({TIME}\)', reason)
    assert {row["by"] for row in exceptions(tieout.close("books", period="2025-01"))} == {"", "Zoë", "Jörg"}


def test_a_letter_that_the_file_cannot_hold_is_refused(keys):
    FILE.write_bytes(before := f"key,decision,to,by,reason\n{keys['OMEGA']},accept,,Jörg,Geprüft\n".encode("cp1252"))
    with pytest.raises(tieout.InputError, match="by: has 'Ł'"):
        decide(keys["po_2"], "accept", by="Łukasz")
    assert FILE.read_bytes() == before


def test_a_formula_stays_text_and_is_read_back_as_it_was_typed(keys):
    decide(keys["po_2"], "accept", by="@Ann", reason="=1+1")
    assert [(row["by"], row["reason"]) for row in csv_rows(FILE)] == [("'@Ann", "'=1+1")]
    assert "Accepted by @Ann: =1+1" in [proof.acceptance for proof in tieout.close("books", period="2025-01").proofs]


def test_decisions_at_the_same_time_are_each_added_once(keys):
    with ThreadPoolExecutor(10) as programs:
        list(programs.map(lambda key: decide(key, "accept"), [*keys.values()] * 2))
    assert sorted(row["key"] for row in csv_rows(FILE)) == sorted(keys.values())


def test_no_close_writes_over_a_decision_that_was_typed_into_its_exceptions(keys):
    path = Path("books/out/2025-01/exceptions.csv")
    rows = [list(row.values()) for row in csv_rows(path)]
    rows[0][-4:] = "accept", "", "Ann", "Known"
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=";").writerows([EXCEPTION_COLUMNS, *rows])
    typed = path.read_bytes()
    with pytest.raises(tieout.InputError, match=r"exceptions\.csv:2: the decision 'accept' is typed here"):
        tieout.close("books", period="2025-01")
    assert path.read_bytes() == typed
    shutil.copy(path, FILE)
    assert tieout.close("books", period="2025-01").open_exceptions == 4


def test_a_close_says_what_is_in_the_way_and_then_that_it_is_ready(keys):
    result = tieout.close("books", period="2025-01", sign="Ann")
    assert result.reasons_not_signed[2].startswith("Payout missing, 48.00 EUR. The payout po_2 of 48.00 EUR on")
    assert "Ask stripe where it was sent" in result.reasons_not_signed[2]
    assert "Payout missing, 48.00 EUR" in (result.output_dir / "close.html").read_text(encoding="utf-8")
    for key in keys.values():
        decide(key, "accept")
    page = (tieout.close("books", period="2025-01").output_dir / "close.html").read_text(encoding="utf-8")
    assert all(words in page for words in ("Ready to sign", "differs, decided", "Accepted by A. Weber: Looked into"))
