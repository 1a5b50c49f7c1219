"""What Finance gets beside the extract, and what reads it back."""

import hashlib
import json
from decimal import Decimal

import pytest
from python_calamine import CalamineWorkbook

from tieout.billing.book.contract import checked_rows
from tieout.billing.book.explain import explain_book
from tieout.errors import InputError
from tieout.json_writer import to_json

HOSTILE = ["<script>alert(1)</script>", '"><img src=x onerror=alert(1)>', "=1+1", "{{ 7*7 }}", "007", "a'; --"]


def test_holds_industries_and_stages(office):
    accounts = [{}, {"industry": "energy"}, {"is_deleted": True}, {}]
    fell = {"client_id": "c2", "stage": "fell_through", "fee_amount": 250}
    office.holds({}, {"fee_amount": None}, fell, {"client_id": "c3"}, {"is_deleted": True}, accounts=accounts)
    office.extract()
    review = office.review()
    assert review["holds"]["by_reason"]["account_deleted"] == {"placements": 1, "fees": 100}
    assert [tuple(s.values()) for s in review["billable"]["by_industry"]] == [("energy", 1, 250), ("retail", 2, 100)]
    assert [tuple(s.values()) for s in review["billable"]["by_stage"]] == [("fell_through", 1, 250), ("placed", 2, 100)]
    assert review["billable"]["placements_without_fee"] == 1
    assert (review["read"]["placements"], review["retired_placements"]) == (5, ["p5"])
    assert (review["changes"], review["drift"], review["warnings"]) == (None, None, [])


@pytest.mark.parametrize("resaved", [False, True])
def test_changes_since_the_previous_extract(office, resaved):
    placements = [{}, {}, {"client_id": "c2"}, {"client_id": "c3"}, {}, {}]
    office.holds(*placements, accounts=[{}, {}, {"status": "inactive"}])
    office.extract()
    if resaved:
        path = office.folder / "book_extract.json"
        path.write_text(json.dumps(json.loads(path.read_bytes()), indent=4))
    placements[1:2], placements[5:] = [{"fee_amount": 130}], [{"id": "p0", "fee_amount": 5}]
    office.holds(*placements, accounts=[{}, {"is_deleted": True}, {}])
    result = office.extract()
    changes = office.review()["changes"]
    found = [(c["placement_id"], c["change"], c["billable_fee_change"]) for c in changes["placements"]]
    assert found == [
        ("p0", "added", 5),
        ("p2", "edited", 30),
        ("p3", "put_on_hold", -100),
        ("p4", "released", 100),
        ("p6", "removed", -100),
    ]
    assert changes["placements"][1]["fields"] == {"fee_amount": {"was": 100, "now": 130}}
    assert changes["previous"]["fee_total_billable"] + sum(change[2] for change in found) == result.fee_total_billable
    office.extract()
    assert office.review()["changes"]["placements"] == []


@pytest.mark.parametrize("keep", [0, 600])
def test_a_damaged_previous_extract_is_replaced_with_a_warning(office, keep):
    office.extract()
    path = office.folder / "book_extract.json"
    path.write_bytes(path.read_bytes()[:keep])
    assert "previous extract cannot be read" in office.extract().warnings[-1]
    assert office.read() == office.expected()


def test_halving_is_warned_of(office):
    warnings = []
    for placements in [{}] * 4, [{}] * 3, [{"fee_amount": 50}] * 3, [{}]:
        office.holds(*placements)
        warnings.append([warning.split(",")[0] for warning in office.extract().warnings])
    assert warnings == [[], [], ["The billable total has halved"], ["The book has halved"]]


def test_drift_names_the_placements_and_fees_that_the_snapshot_would_get_wrong(office):
    office.holds(*({"client_id": f"c{n}", "fee_amount": n} for n in range(1, 7)), accounts=[{}] * 6)
    stale = [dict(account) for account in office.tenant.accounts[:5]]
    stale[1]["status"], stale[2]["name"], stale[3]["status"] = "inactive", "Old name", "ACTIVE"
    office.tenant.accounts[0]["is_deleted"] = True
    del office.tenant.accounts[4]
    office.extract(snapshot=office.snapshot({"accounts": stale}))
    drift = office.review()["drift"]
    assert {effect: tuple(tally.values()) for effect, tally in drift["by_effect"].items()} == {
        "wrongly_billed": (2, 6),
        "wrongly_held": (1, 2),
        "wrong_name_or_industry": (1, 3),
        "missing_from_snapshot": (1, 6),
    }
    assert [placement["placement_id"] for placement in drift["placements"]] == ["p1", "p2", "p3", "p5", "p6"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_snapshot_saved_on_windows_reads(office, encoding):
    office.holds({}, accounts=[{"name": "Café"}])
    path = office.snapshot({"accounts": office.tenant.accounts})
    path.write_text(path.read_text("utf-8"), encoding, newline="\r\n")
    assert office.extract(snapshot=path).warnings == ()
    assert office.review()["drift"]["accounts"] == []


@pytest.mark.parametrize("content", [None, b"", b"[]", b'{"accounts": [{"name": 1}]}', b"\xff\xfe\x00"])
def test_a_bad_snapshot_is_only_a_warning(office, tmp_path, content):
    path = tmp_path / "snapshot.json"
    if content is not None:
        path.write_bytes(content)
    assert "The snapshot" in office.extract(snapshot=path).warnings[-1]
    assert office.read() == office.expected()


def test_the_manifest_and_the_workbook_that_goes_when_not_asked_for(office):
    def digest(name):
        return hashlib.sha256((office.folder / name).read_bytes()).hexdigest()

    names = ["book_extract.json", "book_review.html", "book_review.json"]
    for extra in ["book_extract.xlsx"], []:
        office.extract(snapshot=office.snapshot(), xlsx=bool(extra))
        manifest = office.read("book_manifest.json")
        assert manifest["outputs"] == {name: digest(name) for name in names + extra}
        assert manifest["inputs"] == {"../tieout.toml": None, "../snapshot.json": digest("../snapshot.json")}
    assert not (office.folder / "book_extract.xlsx").exists()


def hostile_book(office):
    office.holds({"client_id": HOSTILE[0]}, accounts=[{"id": HOSTILE[0], "name": HOSTILE[1]}])
    office.extract()
    snapshot = office.snapshot({"accounts": office.tenant.accounts})
    placements = [dict.fromkeys(["id", "client_id", "candidate_name", "role_title", "stage"], t) for t in HOSTILE]
    accounts = [dict.fromkeys(["id", "name", "industry"], text) for text in HOSTILE]
    accounts[0]["status"] = HOSTILE[1]
    office.holds(*placements, accounts=accounts)
    office.extract(snapshot=snapshot, xlsx=True)


def test_the_page_shows_hostile_names_as_text(office, open_page):
    hostile_book(office)
    page = open_page(office.folder / "book_review.html")
    assert page.locator(".headlines .lead dd").first.inner_text() == "500.00"
    assert set(HOSTILE) <= set(page.locator("td").all_inner_texts())
    assert {"Warnings", "Accounts on hold", "Changes", "Snapshot drift"} <= set(page.locator("h2").all_text_contents())


def test_the_page_shows_the_largest_rows_and_the_files_hold_them_all(office):
    office.holds(*({"fee_amount": n * 7919 % 4501} for n in range(1, 4501)))
    office.extract()
    page = (office.folder / "book_review.html").read_text("utf-8")
    assert "This page holds 1,000 of 4,500 rows" in page
    assert "the first 975, and the 25 highest and lowest" in page
    fees = "4,500", "3,526", "3,525", "26", "25", "1"
    assert [f">{fee}.00<" in page for fee in fees] == [True, True, False, False, True, True]
    assert office.read() == office.expected()


def test_the_workbook_has_real_numbers_and_text_as_text(office):
    hostile_book(office)
    head, *rows = CalamineWorkbook.from_path(office.folder / "book_extract.xlsx").get_sheet_by_index(0).to_python()
    assert [row[0] for row in rows] == sorted(HOSTILE)
    assert [row[head.index("Fee")] for row in rows] == [100] * 6


def test_explain_speaks_of_the_published_extract_even_after_a_failed_run(office):
    assert explain_book(office.folder, "p1") == []
    placements = {}, {"client_id": "c2"}, {"is_deleted": True}, {"client_id": None}, {"id": "c1"}
    office.holds(*placements, accounts=[{}, {"status": "inactive"}, {}])
    office.extract()
    office.tenant.update(office.tenant.accounts[1], status="active")
    office.tenant.update(office.tenant.placements[0], fee_amount="?")
    office.refuses("not an amount")
    assert {id: [found.summary for found in explain_book(office.folder, id)] for id in ("p2", "p3", "p4", "Acme")} == {
        "p2": ["On hold: its account is inactive in Placemint."],
        "p3": ["Not on the book: it is deleted in Placemint."],
        "p4": ["On hold: it names no account."],
        "Acme": [],
    }
    placement, account = explain_book(office.folder, "c1")
    assert (placement.kind, placement.facts["fee_amount"], account.facts["fees"]) == ("placement", 100, 200)
    assert [row["placement_id"] for row in account.rows] == ["c1", "p1"]
    assert explain_book(office.folder, "c3")[0].facts["placements"] == 0


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("book_extract.json", '"fee_amount":100', '"fee_amount":900', "was edited"),
        ("book_extract.json", '"Ann"', '"Bob"', "was edited"),
        ("book_review.json", '"Acme"', '"Apex"', "was edited"),
        ("book_review.json", None, None, "is missing"),
        ("book_manifest.json", None, None, "is missing"),
        ("book_manifest.json", '"outputs": {', '"outputs": 1, "were": {', "is not a readable manifest"),
    ],
)
def test_explain_quotes_no_edited_book(office, name, old, new, message):
    office.holds({})
    office.extract()
    path = office.folder / name
    if old:
        path.write_text(path.read_text().replace(old, new))
    else:
        path.unlink()
    with pytest.raises(InputError, match=f"{name}: {message}"):
        explain_book(office.folder, "p1")


def test_deep_nesting_in_the_published_files_stops_no_run_and_gives_no_traceback(office):
    nested = '"extra":' + "[" * 100_000 + "]" * 100_000 + ","
    office.holds({})
    office.extract()
    manifest = office.read("book_manifest.json")
    for name, key in ("book_review.json", '"holds"'), ("book_extract.json", '"stage"'):
        path = office.folder / name
        path.write_text(path.read_text().replace(key, nested + key))
        manifest["outputs"][name] = hashlib.sha256(path.read_bytes()).hexdigest()
    (office.folder / "book_manifest.json").write_bytes(to_json(manifest))
    with pytest.raises(InputError, match=r"book_review\.json: cannot be read"):
        explain_book(office.folder, "p1")
    (office.folder / "book_manifest.json").write_text("{" + nested)
    assert "previous extract cannot be read" in office.extract().warnings[-1]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"placement_count": 2', '"placement_count": 3', "placement_count is '3', but its rows come to 2"),
        ('"billable":true', '"billable":false', "billable_count"),
        ('"fee_amount":8.20', '"fee_amount":8.21', "fee_total_billable is '108.20', but its rows come to 108.21"),
        ('"fee_amount":8.20', '"fee_amount":"NaN"', "placement 'p2' has the fee"),
        ('"fee_amount":8.20', '"fee_amount":1e999999', "placement 'p2' has the fee"),
        ("108.20", '"sNaN"', "fee_total_billable"),
        ('"placements"', '"accounts"', "is not a book extract"),
        ("]", "", "is not a book extract"),
    ],
)
def test_a_book_that_is_not_as_written_is_refused(office, old, new, message):
    path = office.folder / "book_extract.json"
    with pytest.raises(InputError, match="cannot be read"):
        list(checked_rows(path))
    office.holds({}, {"fee_amount": Decimal("8.20")})
    office.extract()
    assert list(checked_rows(path))[1].fee_amount == Decimal("8.20")
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        list(checked_rows(path))


def test_the_headline_separates_billable_fees_that_are_placed(office):
    stages = {"placed": 100, "Placed ": 20, "offered": 3, "fell_through": 4000, None: 50000}
    office.holds(*({"stage": stage, "fee_amount": fee} for stage, fee in stages.items()), {"client_id": "nobody"})
    office.extract()
    page = (office.folder / "book_review.html").read_text(encoding="utf-8")
    assert "<dt>Billable and placed</dt><dd>120.00</dd>" in page
    assert "<dt>Billable, but not placed</dt><dd>54,003.00</dd>" in page
    assert "<dt>Billable, but fell through</dt><dd>4,000.00</dd>" in page
