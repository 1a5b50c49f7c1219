from decimal import Decimal

import msgspec
import pytest


def test_the_whole_sandbox_book_is_right_and_costs_little(office):
    result = office.extract()
    assert office.read() == office.expected()
    assert result.fee_total_billable == office.expected()["fee_total_billable"]
    assert office.offsets() == [0, 99, 198, 297, 396, 0]
    assert (result.placement_pages, result.client_pages, result.token_mints) == (6, 1, 1)
    assert [request.endpoint for request in office.requests[-3:]] == ["clients", "lookup", "lookup"]


def test_the_bytes_are_the_same_twice_and_in_any_order(office):
    extracts = set()
    for office.sandbox.order in "id", "id", "-id", "updated_at", "-updated_at":
        office.extract()
        extracts.add((office.folder / "book_extract.json").read_bytes())
    assert len(extracts) == 1


def test_the_three_faults_that_finance_reported(office):
    """Shut down since the snapshot, shut down and not in it, no longer worked with, and rebranded."""
    live = [{"is_deleted": True}, {"is_deleted": True}, {"status": "inactive"}, {"name": "Nova"}]
    office.holds(*({"client_id": f"c{n}"} for n in (1, 2, 3, 4)), accounts=live)
    stale = {"name": "Acme", "industry": "retail", "status": "active", "is_deleted": False}
    office.extract(snapshot=office.snapshot({"accounts": [stale | {"client_id": c} for c in ("c1", "c3", "c4")]}))
    rows = [(row["client_name"], row["billable"]) for row in office.rows().values()]
    assert rows == [("Acme", False), ("Acme", False), ("Acme", False), ("Nova", True)]


@pytest.mark.parametrize(
    ("account", "reason"),
    [
        ({"status": "ACTIVE"}, None),
        ({"status": "Inactive"}, "account_inactive"),
        ({"status": "inactive", "is_deleted": True}, "account_deleted"),
        ({"status": "paused"}, "account_status_unknown"),
        ({"status": None}, "account_status_unknown"),
        ({"id": "another"}, "account_not_found"),
    ],
)
def test_each_hold_has_one_reason(office, account, reason):
    office.holds({}, accounts=[account])
    result = office.extract()
    assert office.rows()["p1"]["billable"] is (reason is None)
    assert [held["hold_reason"] for held in office.review()["holds"]["by_account"]] == ([reason] if reason else [])
    assert bool(result.warnings) is (reason == "account_status_unknown")


def test_trading_statuses_are_a_setting(office, tmp_path):
    (tmp_path / "tieout.toml").write_text('[book]\ntrading_statuses = ["active", "Trial"]\n')
    office.holds({}, accounts=[{"status": "trial"}])
    assert office.extract().billable_count == 1


def test_an_unlisted_account_gets_one_look_up(office):
    ids = ["c1", "c1", "gone", "gone", None, "", "../x?y#z", ".."]
    office.holds(*({"client_id": client_id} for client_id in ids), {"client_id": "retired", "is_deleted": True})
    office.tenant.unlisted.add("c1")
    assert office.extract().accounts_resolved == 1
    looked_up = [request.target.split("/", 3)[3] for request in office.requests if request.endpoint == "lookup"]
    assert looked_up == ["c1", "gone", "..%2Fx%3Fy%23z", "%2E%2E"]
    assert office.read() == office.expected()


@pytest.mark.parametrize("fault", ["403", "500"])
def test_a_look_up_that_fails_fails_the_run(office, fault):
    office.fault(fault, on="lookup")
    office.refuses(fault)


def test_a_404_for_a_token_is_not_an_unknown_account(office):
    office.before_page(1, lambda: office.clock.sleep(58), "clients")
    office.fault("404", on="token", after=1)
    office.refuses("POST /oauth/token with 404")


def test_fees_keep_their_exact_value_and_are_rounded_once(office):
    fees = [Decimal("0.004"), "0.001", Decimal("12345678901234567.10"), " 1200.50 ", 0, None, Decimal("1E+3"), -5]
    office.holds(*({"fee_amount": fee} for fee in fees))
    assert office.extract().fee_total_billable == Decimal("12345678901236762.61")
    assert [row["fee_amount"] for row in office.rows().values()] == [fee and Decimal(fee) for fee in fees]
    assert b'"fee_amount":12345678901234567.10,' in (office.folder / "book_extract.json").read_bytes()


def test_a_negative_half_rounds_away_from_zero(office):
    office.holds({"fee_amount": Decimal("-0.005")})
    assert office.extract().fee_total_billable == Decimal("-0.01")


def test_any_other_fee_fails_the_run_by_name(office):
    bare = [msgspec.Raw(text) for text in (b"NaN", b"-Infinity", b"1e999999999", b"1e-400", b"9" * 40)]
    for fee in *bare, "NaN", "Infinity", "", "1,200", "1_000", "١٢", "$5", True, False, [1], {}:
        office.holds({}, {"fee_amount": fee})
        office.refuses("Placement 'p2' has the fee")


def test_nulls_stay_null_and_ids_sort_as_text(office):
    empty = {"candidate_name": None, "role_title": None, "stage": None, "extra": [1.5]}
    ids = ["plc_99999", "plc_100000", "Z", "é", "\U0001f600", "\uffff"]
    office.holds(*({"id": id} | empty for id in ids), accounts=[{"name": None, "industry": None}])
    office.extract()
    assert office.read() == office.expected()
