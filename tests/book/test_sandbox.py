import httpx2
import pytest

from tieout.sandbox.months import move_on
from tieout.sandbox.tenant import make_tenant


def test_the_tenant_is_seeded_and_has_some_of_every_case(office):
    assert make_tenant(200) == make_tenant(200) != make_tenant(200, seed=2)
    office.extract(snapshot=office.snapshot())
    review = office.review()
    assert all(
        t["placements"] for t in [*review["holds"]["by_reason"].values(), *review["drift"]["by_effect"].values()]
    )
    assert review["retired_placements"]
    assert {None, 0} <= {row["fee_amount"] for row in office.rows().values()}


class Rude:
    def __init__(self, office):
        self.office, self.secret = office, office.sandbox.client_secret
        self.http = httpx2.Client(base_url=office.sandbox.url, trust_env=False)
        self.mint()

    def mint(self):
        form = {"grant_type": "client_credentials", "client_id": "sandbox", "client_secret": self.secret}
        self.token = self.http.post("/oauth/token", data=form).json()["access_token"]

    def get(self, path="placements", pause=0, **query):
        self.office.clock.sleep(pause)
        return self.http.get(f"/api/{path}", params=query, headers={"Authorization": f"Bearer {self.token}"})


@pytest.mark.parametrize(
    ("fault", "conduct", "finding"),
    [
        (None, lambda rude: rude.get(key=rude.secret), "the secret was sent outside"),
        (None, lambda rude: rude.get(access_token=rude.token), "a token was sent outside"),
        (None, lambda rude: (rude.get(pause=5), rude.mint()), "more tokens"),
        ("429", lambda rude: (rude.get(), rude.get("clients", pause=1.9)), "before a Retry-After"),
        ("500", lambda rude: (rude.get(), rude.get()), "500 was retried at once"),
        ("401", lambda rude: (rude.get(), rude.get()), "401 was retried at once"),
        ("500", lambda rude: [rude.get(pause=1) for _ in range(20)], "without bound"),
        ("401", lambda rude: [(rude.get(pause=1), rude.mint()) for _ in range(6)], "without bound"),
        ("500", lambda rude: (rude.get(offset=200), rude.get(offset=0, pause=1)), "begun again"),
        (None, lambda rude: [rude.get(f"clients/client_000{n}") for n in range(1, 9)], "one at a time"),
        (None, lambda rude: [rude.get(offset=n, limit=1) for n in range(9)], "one at a time"),
    ],
)
def test_the_audit_catches_a_rude_client(office, fault, conduct, finding):
    if fault:
        office.fault(fault)
    rude = Rude(office)
    conduct(rude)
    rude.http.close()
    (found,) = office.sandbox.end_run()[1]
    assert finding in found


def test_a_token_lives_sixty_seconds(office):
    rude = Rude(office)
    assert [rude.get(pause=pause).status_code for pause in (59, 1)] == [200, 401]
    rude.http.close()


def test_a_month_is_seeded_and_changes_what_it_says(office):
    office.extract()
    before = office.rows()
    month = office.sandbox.move_on()
    office.extract(incremental=True)
    after = office.rows()
    assert office.read() == office.expected()
    assert all([month.added, month.advanced, month.fell_through, month.renamed, month.merged])
    assert set() < after.keys() - before.keys() <= set(month.added)
    changed = {key: {id for id in before if before[id][key] != after[id][key]} for key in ("stage", "client_id")}
    assert changed["stage"] == {*month.advanced, *month.fell_through}
    assert "placed" in {before[id]["stage"] for id in month.fell_through}
    assert {before[id]["client_id"]: after[id]["client_id"] for id in changed["client_id"]} == month.merged
    assert not {row["client_name"] for row in before.values()} & {
        row["client_name"] for row in after.values() if row["client_id"] in month.renamed
    }
    again = make_tenant(450)
    assert (move_on(again), again.placements) == (month, office.tenant.placements)
    assert move_on(make_tenant(450, seed=2)) != month
    assert move_on(make_tenant(0)).added == ["plc_00001"]
