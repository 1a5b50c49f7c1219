"""A full read warns of each change that reads by `modified_since` get wrong, and of no other."""

import pytest

NOON = "2025-06-01T12:00:00Z"


@pytest.fixture
def office(office):
    office.holds(*[{"updated_at": NOON}] * 3)
    return office


def filter_by(office, is_returned):
    """Give the sandbox another reading of `modified_since`."""
    tenant = office.tenant

    def listing(name, _order, since=""):
        records = tenant.placements if name == "placements" else tenant.accounts
        return [record for record in records if not since or is_returned(record["updated_at"], since)]

    tenant.listing = listing


def missed(office):
    warnings = office.extract().warnings
    assert office.read() == office.expected()
    ids = office.review()["missed_by_incremental_reads"]
    assert [f"had missed changes to {len(ids)} placement" in warning for warning in warnings] == [True] * bool(ids)
    return ids


def read_incrementally_and_miss(office):
    office.extract(incremental=True)
    assert office.review()["read"]["mode"] == "incremental"
    assert office.read() != office.expected()


def test_a_null_stamp_beside_a_hard_delete(office):
    filter_by(office, lambda stamp, since: stamp is not None and stamp >= since)
    office.extract()
    tenant = office.tenant
    tenant.add(tenant.placements, tenant.placements[0], id="p4", updated_at=None)
    tenant.remove(tenant.placements, tenant.placements[1])
    read_incrementally_and_miss(office)
    assert missed(office) == ["p4", "p2"]


def test_a_tie_under_an_exclusive_filter(office):
    filter_by(office, lambda stamp, since: stamp > since)
    office.extract()
    office.tenant.update(office.tenant.placements[0], fee_amount=101, updated_at=NOON)
    read_incrementally_and_miss(office)
    assert missed(office) == ["p1"]


def test_offsets_compared_as_text(office):
    office.extract()
    office.tenant.update(office.tenant.placements[0], is_deleted=True, updated_at="2025-06-01T09:00:00-07:00")
    read_incrementally_and_miss(office)
    office.tenant.update(office.tenant.placements[1], fee_amount=102)
    assert missed(office) == ["p1"]


def test_a_miss_when_the_filter_returns_null_stamps(office):
    filter_by(office, lambda stamp, since: stamp is None or stamp > since)
    office.extract()
    office.tenant.update(office.tenant.placements[0], fee_amount=101, updated_at=NOON)
    office.tenant.update(office.tenant.placements[1], fee_amount=102, updated_at=None)
    read_incrementally_and_miss(office)
    assert missed(office) == ["p1"]


def test_a_change_that_a_resumed_read_missed(office):
    office.fault("403", "clients", times=1)
    office.refuses("403")
    office.tenant.update(office.tenant.placements[0], fee_amount=101, updated_at="2020-01-01T00:00:00Z")
    office.extract(resume=True)
    assert office.read() != office.expected()
    assert missed(office) == ["p1"]


def test_what_the_next_incremental_read_would_have_found_is_no_miss(office):
    office.extract()
    office.extract(incremental=True)
    tenant = office.tenant
    tenant.update(tenant.placements[0], fee_amount=101)
    tenant.update(tenant.placements[1], updated_at="2020-01-01T00:00:00Z")  # No row differs for this.
    tenant.add(tenant.placements, tenant.placements[0], id="p4")
    tenant.remove(tenant.placements, tenant.placements[2])
    assert missed(office) == []


def test_nothing_more_is_asked_when_nothing_differs(office):
    office.extract()
    office.extract(incremental=True)
    assert office.extract().placement_pages == 1


@pytest.mark.parametrize(("fault", "seconds"), [("403", 0), ("500", 0), ("429", 5 * 3600)])
def test_a_whole_book_is_published_even_if_the_question_fails(office, fault, seconds):
    office.extract()
    office.extract(incremental=True)
    office.tenant.update(office.tenant.placements[0], fee_amount=101)
    office.fault(fault, after=1, seconds=seconds)
    (warning,) = office.extract().warnings
    assert "whether incremental reads missed changes is not known" in warning
    assert office.read() == office.expected()
