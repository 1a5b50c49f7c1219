"""Decisions, and what it takes to sign a close, to verify it and to withdraw it."""

import shutil
from pathlib import Path

import pytest
from business import write_lines
from closes import books, charge, decide, exceptions, payout, sign, statement
from support import contents, csv_rows, read_json, workspace

import tieout

pytestmark = pytest.mark.slow

ROWS = [charge(1, "01-02", "100.00", "3.00", "po_1"), payout("po_1", "01-10", "97.00"), charge(2, "02-02", "20.00")]
STATED = ["account,date,currency,balance", "stripe,2024-12-31,EUR,0", "stripe,2025-01-31,EUR,0"]
STATED += ["stripe,2025-02-28,EUR,20", "stripe,2025-03-31,EUR,20"]


def honest_books(settings="", rows=ROWS):
    statement("01-01", "03-31", ("01-11", "97.00", "STRIPE"))
    return books(rows, settings, balances_csv=STATED)


def refusal(period="2025-01", **options):
    with pytest.raises(tieout.InputError) as caught:
        tieout.close("books", period=period, **options)
    return str(caught.value)


@pytest.fixture(scope="module")
def three_months(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("signed"))
        root = honest_books()
        (root / "sources" / "statement.pdf").write_bytes(b"%PDF")
        for month in "123":
            sign(root, f"2025-0{month}")
        return root.absolute()


@pytest.fixture
def signed(three_months):
    return Path(shutil.copytree(three_months, "books"))


def test_an_open_proof_keeps_nothing_whatever_the_materiality_until_it_is_decided(cli):
    root = books(ROWS, "materiality = 1000")
    done = cli("close", root, "--period", "2025-01", "--sign", "A. Weber")
    still_open = csv_rows(path := root / "out" / "2025-01" / "exceptions.csv")
    assert done.returncode == 3
    assert all(row["key"] in done.stdout for row in still_open)
    assert not (root / "closes").exists()
    assert "DRAFT" in (path.parent / "journal.csv").read_text()

    (root / "decisions.csv").write_text(path.read_text().replace(",,,,\n", ",Accept,,A. Weber,Seen online\n"))
    before = contents(root, ["decisions.csv"])
    assert cli("close", root, "--period", "2025-01", "--sign", "A. Weber").returncode == 0
    kept = root / "closes" / "2025-01"
    assert contents(root, ["decisions.csv"]) == contents(kept, ["decisions.csv"]) == before
    assert {(row["status"], row["by"]) for row in csv_rows(kept / "exceptions.csv")} == {("decided", "A. Weber")}
    assert "DRAFT" not in (kept / "journal.csv").read_text()
    assert read_json(kept / "close.json")["open_exceptions"] == 0


@pytest.mark.parametrize(("materiality", "is_signed"), [("12", True), ("11.99", False)])
def test_other_exceptions_add_up_whatever_their_signs(materiality, is_signed):
    odd = [charge(8, "01-05", "6.00"), charge(9, "01-06", "-6.00")]
    root = honest_books(f"materiality = {materiality}", [*ROWS, *odd])
    export = root / "sources" / "stripe.csv"
    export.write_text(export.read_text().replace("6.00,charge", "6.00,novelty"))
    result = tieout.close(root, period="2025-01", sign="A. Weber")
    assert (result.open_exceptions, bool(result.close_dir), bool(result.reasons_not_signed)) == (
        2,
        is_signed,
        not is_signed,
    )


def test_a_decision_lapses_with_its_amount_and_is_then_reported():
    root = books(ROWS)
    (before,) = exceptions(tieout.close(root, period="2025-01"), "balance_unproved")
    assert "2025-01" in before["key"]
    decide(root, (before["key"], "accept"))
    books([*ROWS, charge(3, "01-20", "5.00")])
    result = tieout.close(root, period="2025-01")
    assert exceptions(result, "balance_unproved")[0]["status"] == "open"
    assert result.warnings == [
        f"decisions.csv:2: the decision 'accept' on '{before['key']}' applies to nothing in this close."
    ]


def test_what_was_accepted_stays_accepted_and_is_not_reported_next_month():
    root = books(ROWS)
    statement("01-01", "03-31")
    sign(root, "2025-01")
    february = tieout.close(root, period="2025-02")
    statuses = {row["kind"]: row["status"] for row in exceptions(february)}
    assert (statuses, february.warnings) == ({"balance_unproved": "open", "payout_missing": "decided"}, [])


def test_same_customer_merges_two():
    root = books([charge(1, "01-02", "100.00"), charge(2, "01-03", "20.00")])
    first, second = (row["canonical_customer_id"] for row in tieout.close(root).tables["customers"].rows())
    decide(root, (second, "same customer", first))
    (merged,) = tieout.close(root).tables["customers"].rows()
    assert (merged["canonical_customer_id"], merged["net_revenue_eur"]) == (first, 120)


@pytest.mark.parametrize(
    ("rows", "complaint"),
    [
        (["k,accept,,,Fine"], "decisions.csv:2: column by: is blank"),
        (["k,accept,,Me,"], "decisions.csv:2: column reason: is blank"),
        (["k,acept,,Me,Fine"], "Did you mean accept?"),
        (["k,pair,,Me,Fine"], "column to: is blank. Give the key of its bank line."),
        (["k,link,plc_1,Me,Fine", "k,link,none,Me,Fine"], "decisions.csv:3: 'k' goes to 'none' here"),
    ],
)
def test_a_decision_must_be_whole(rows, complaint):
    write_lines(books(ROWS) / "decisions.csv", "key,decision,to,by,reason", *rows)
    assert complaint in refusal()


def test_a_signed_close_has_its_sources_and_verifies_wherever_it_is_moved(signed):
    assert tieout.verify(signed).findings == []
    moved = Path(shutil.move(signed / "closes" / "2025-01", "archive"))
    shutil.rmtree(signed / "closes")
    assert contents(moved / "sources") == contents(signed / "sources")
    shutil.rmtree(signed)
    assert tieout.verify(moved).findings == []
    assert tieout.explain("po_1", moved)[0].facts["bank_at"] == "bank.xml:6"
    with (moved / "sources" / "stripe.csv").open("a") as file:
        file.write("\n")
    assert "stripe.csv: this input has changed" in tieout.verify(moved).findings[0]


def test_new_downloads_do_not_unsettle_signed_months(signed):
    write_lines(signed / "sources" / "more.csv", *STATED[:1], "stripe,2025-04-30,EUR,20")
    assert tieout.verify(signed).findings == []


def test_verify_finds_a_close_that_is_gone_from_the_chain_or_was_replaced(signed):
    manifest = signed / "closes" / "2025-01" / "close_manifest.json"
    manifest.write_text(manifest.read_text() + " ")
    assert [finding.partition(": ")[2] for finding in tieout.verify(signed).findings] == [
        "it is not the close after which 2025-02 was signed."
    ]
    shutil.rmtree(signed / "closes" / "2025-02")
    assert "signed after 2025-02, which is not the close before it" in tieout.verify(signed).findings[0]
    assert "the chain of signed closes is broken" in refusal("2025-04", sign="Me")


def test_the_next_close_will_not_start_from_an_edited_one(signed):
    (signed / "closes" / "2025-03" / "movements.parquet").write_bytes(b"")
    assert "movements.parquet: is missing, or is not as it was signed" in refusal("2025-04")


def test_a_period_must_follow_the_last_in_the_same_currency_and_zone(signed):
    assert "first run: tieout withdraw 2025-03" in refusal("2025-03", sign="Me")
    assert "Sign the period that starts on 2025-04-01" in refusal("2025-05", sign="Me")
    assert "needs a period" in refusal(None, sign="Me")
    assert "names nobody" in refusal("2025-04", sign=" ")
    (signed / "tieout.toml").write_text('[company]\ncurrency = "GBP"')
    assert "currency is GBP, and 2025-03 was signed with EUR" in refusal("2025-04", sign="Me")
    (signed / "tieout.toml").write_text('timezone = "Asia/Tokyo"\n[company]\ncurrency = "EUR"')
    assert "timezone is Asia/Tokyo" in refusal("2025-04", sign="Me")
    assert "is part of a close" in refusal("2025-04", output_dir=signed / "closes" / "2025-01" / "sources" / "new")


def test_only_the_latest_signature_is_withdrawn_and_nothing_is_deleted(signed):
    with pytest.raises(tieout.InputError, match="only the latest signature"):
        tieout.withdraw("2025-02", signed)
    aside = tieout.withdraw("2025-03", signed)
    assert (aside.parent.name, tieout.verify(aside).findings) == ("withdrawn", [])
    assert sign(signed, "2025-03").close_dir == signed / "closes" / "2025-03"
    assert tieout.verify(signed).findings == []


def test_a_kept_reconciliation_is_no_part_of_the_chain_and_is_never_overwritten():
    root = workspace(payments="id,order_id,amount,currency,status,date\nP1,O1,5,USD,captured,2025-01-02")
    kept = tieout.reconcile(root, period="2025-01", keep="2025-01").close_dir
    assert "Rename it, as to 2025-01-reconciled" in refusal(sign="Me")
    kept = kept.rename(kept.with_name("2025-01-reconciled"))
    assert read_json(sign(root, "2025-01").close_dir / "signature.json")["previous"] is None
    assert tieout.verify(kept).findings == tieout.verify(root).findings == []


def test_decisions_in_a_workbook_are_not_passed_over_in_silence(caplog):
    (books([charge(1, "01-02", "5.00")]) / "decisions.xlsx").touch()
    tieout.close("books")
    assert "decisions.xlsx is not read" in caplog.text
