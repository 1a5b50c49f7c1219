"""Every record that exists from the start of a read to its end appears exactly once."""

from contextlib import closing
from itertools import count
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tieout.billing.book.store import State, Store
from tieout.billing.placemint.bookmark import Bookmark
from tieout.billing.placemint.paging import ListReader
from tieout.billing.placemint.records import ListPage, Placement
from tieout.billing.placemint.session import Credentials, Session

ORDERS = ["id", "-id", "updated_at", "-updated_at"]
CHANGES = st.tuples(st.integers(2, 14), st.sampled_from(["add", "backdate", "remove", "edit"]), st.integers(0, 999))


@pytest.mark.parametrize("examples", [30, pytest.param(300, marks=pytest.mark.slow)])
def test_no_schedule_of_changes_loses_a_record(office, tmp_path, examples):
    sandbox, tenant, originals = office.sandbox, office.tenant, office.tenant.placements[:40]
    credentials = Credentials(sandbox.url, sandbox.client_id, sandbox.client_secret)
    session = Session(credentials, office.clock, deadline=1e9, max_rate=None)
    store = Store.create(tmp_path / "store", State("", "full", office.clock.now(), office.clock.now()))
    store.database.execute("pragma synchronous = off")

    @settings(max_examples=examples)
    @given(st.sampled_from(ORDERS), st.integers(8, 40), st.integers(3, 9), st.lists(CHANGES, min_size=2, max_size=9))
    def check(order, size, limit, changes):
        sandbox.order, sandbox.max_limit, pages, new_ids = order, limit, count(1), count()
        tenant.placements[:] = map(dict, originals[:size])
        tenant.update({})
        lasting = {record["id"] for record in tenant.placements}
        ever = set(lasting)

        def change(request):
            page = next(pages) if request.endpoint == "placements" else 0
            for kind, index in (rest for when, *rest in changes if when // 2 + 1 == page and tenant.placements):
                record = tenant.placements[index % len(tenant.placements)]
                if kind == "remove":
                    tenant.remove(tenant.placements, record)
                    lasting.discard(record["id"])
                elif kind == "edit":
                    tenant.update(record)
                else:
                    ever.add(id := f"{record['id']}+{next(new_ids)}")
                    stamp = {"updated_at": record["updated_at"]} if kind == "backdate" else {}
                    tenant.add(tenant.placements, record, id=id, **stamp)

        sandbox.before_request = change
        store.placements.clear()
        store.placements.drop(
            ListReader(session, "placements", ListPage[Placement], store.placements, {}).read(Bookmark())
        )
        assert lasting <= {record.id for record in store.placements} <= ever

    with closing(session), closing(store):
        check()


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("name", ["placements", "clients"])
def test_a_removal_an_addition_and_a_move_between_the_same_two_pages(office, order, name):
    """Newest first, this leaves `total`, the count and the overlap all just as expected, with one record unread."""
    office.sandbox.order, office.sandbox.max_limit, tenant = order, 20, office.tenant
    records = tenant.placements if name == "placements" else tenant.accounts
    read, unread = (tenant.listing(name, order)[index] for index in (5, -3))
    tenant.update(unread, is_deleted=False, updated_at=unread["updated_at"])

    def change():
        tenant.remove(records, read)
        tenant.add(records, read, id=unread["id"] + "+", updated_at=unread["updated_at"])
        tenant.update(unread)

    office.before_page(2, change, name)
    office.extract()
    expected = {row["placement_id"]: row for row in office.expected()["placements"] if read["id"] not in row.values()}
    assert expected.items() <= office.rows().items()
    assert not any(request.is_needless for request in office.requests)


def test_a_record_that_jumps_into_the_middle_is_found_by_the_count(office):
    office.sandbox.order = "updated_at"
    listing = office.tenant.listing("placements", "updated_at")
    office.before_page(4, lambda: office.tenant.update(listing[-1], updated_at=listing[150]["updated_at"]))
    office.extract()
    assert office.read() == office.expected()


@pytest.mark.parametrize("order", ORDERS)
def test_a_list_that_changes_on_every_page_is_still_read(office, order):
    office.sandbox.order = order
    before = {record["id"] for record in office.tenant.placements}
    office.fault("churn", after=1)
    office.extract()
    assert {row["placement_id"] for row in office.expected()["placements"]} & before <= set(office.rows())


def test_pages_of_one_record_need_two_passes_that_agree(office):
    office.holds(*[{}] * 6)
    office.sandbox.max_limit, tenant = 1, office.tenant
    first = tenant.placements[0]
    office.before_page(
        3, lambda: (tenant.remove(tenant.placements, first), tenant.add(tenant.placements, first, id="q"))
    )
    office.extract()
    assert office.read() == office.expected()


def test_a_list_that_will_not_settle_is_refused(office):
    office.extract()
    listing, random = office.tenant.listing("placements", "id"), Random(0)
    office.sandbox.before_request = lambda _: random.shuffle(listing)
    office.refuses("would not settle")
    assert len(office.requests) < 100


def test_a_list_that_grows_faster_than_it_is_read_is_refused(office):
    office.sandbox.max_limit, tenant, ids = 10, office.tenant, count()
    office.holds(*[{}] * 20)

    def grow(_):
        for _ in range(10):
            tenant.add(tenant.placements, tenant.placements[0], id=f"q{next(ids):05}")

    office.sandbox.before_request = grow
    office.refuses("faster than it can be read")


def test_a_list_that_repeats_one_record_in_place_of_another_is_refused(office):
    office.tenant.placements[200] = office.tenant.placements[201]
    office.refuses("449 were read of 450")


@pytest.mark.parametrize(("size", "requests"), [(0, 1), (1, 1), (100, 1), (101, 3), (199, 3), (200, 4)])
def test_sizes_at_the_edge_of_a_page(office, size, requests):
    office.holds(*[{}] * size)
    assert office.extract().placement_pages == requests
    assert office.read() == office.expected()
