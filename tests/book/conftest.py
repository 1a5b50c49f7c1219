import json
import math
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest

from tieout.billing.book import job
from tieout.billing.book.options import Options
from tieout.billing.placemint.clock import Clock
from tieout.errors import RunError
from tieout.json_writer import to_json
from tieout.sandbox.faults import Fault
from tieout.sandbox.server import serve
from tieout.sandbox.tenant import make_tenant


class QuickClock(Clock):
    """Shared by client and sandbox. Time passes only when someone sleeps."""

    def __init__(self):
        self.began, self.seconds = datetime.now(UTC), 0.0

    def now(self):
        return self.began + timedelta(seconds=self.seconds)

    def monotonic(self):
        return self.seconds

    def sleep(self, seconds):
        self.seconds += seconds


class Office:
    """A sandbox on a socket, an output folder, and runs between them. Every run must leave a clean audit."""

    def __init__(self, sandbox, folder):
        self.sandbox, self.folder, self.clock, self.tenant = sandbox, folder, sandbox.clock, sandbox.tenant
        self.requests = []
        self.env = {
            "VENDOR_BASE_URL": sandbox.url,
            "PM_CLIENT_ID": sandbox.client_id,
            "PM_CLIENT_SECRET": sandbox.client_secret,
            "OUTPUT_DIR": str(folder),
        }

    def extract(self, **options):
        sandbox = self.sandbox
        usual = {"base_url": sandbox.url, "client_id": sandbox.client_id, "client_secret": sandbox.client_secret}
        try:
            return job.run(Options(**{"folder": self.folder} | usual | options), self.clock)
        finally:
            self.clock.sleep(1)
            self.requests, findings = sandbox.end_run()
            assert findings == []

    def refuses(self, message, error=RunError, **options):
        before = self.published()
        with pytest.raises(error, match=message) as caught:
            self.extract(**options)
        assert self.published() == before
        return caught.value

    def fault(self, name, on="placements", after=0, times=math.inf, seconds=2):
        self.sandbox.faults.append(fault := Fault(name, on, after, times, seconds))
        return fault

    def before_page(self, number, change, endpoint="placements"):
        def hook(request):
            if request.endpoint == endpoint and sum(r.endpoint == endpoint for r in self.sandbox.log) == number:
                change()

        self.sandbox.before_request = hook

    def offsets(self, endpoint="placements"):
        return [int(request.offset) for request in self.requests if request.endpoint == endpoint]

    def published(self):
        paths = [*self.folder.glob("book_*"), *self.folder.glob("history/*/*")]
        return {path.relative_to(self.folder): path.read_bytes() for path in paths}

    def read(self, name="book_extract.json"):
        return json.loads((self.folder / name).read_bytes(), parse_float=Decimal)

    def review(self):
        return self.read("book_review.json")

    def rows(self):
        return {row["placement_id"]: row for row in self.read()["placements"]}

    def snapshot(self, document=None):
        path = self.folder.with_name("snapshot.json")
        path.write_bytes(to_json(document or self.tenant.snapshot()))
        return path

    def expected(self):
        """The rules, stated again from the tenant and apart from the product."""
        accounts = {account["id"]: account for account in self.tenant.accounts}
        nobody = {"name": "", "industry": "", "status": "", "is_deleted": True}
        rows = []
        for placement in sorted(self.tenant.placements, key=lambda placement: placement["id"]):
            account = accounts.get(placement["client_id"], nobody)
            row = {key: placement[key] for key in ("client_id", "candidate_name", "role_title", "stage", "fee_amount")}
            row |= {"placement_id": placement["id"], "client_name": account["name"]}
            row |= {"client_industry": account["industry"]}
            row["billable"] = not account["is_deleted"] and account["status"].lower() == "active"
            rows += [] if placement["is_deleted"] else [row]
        fees = [row["fee_amount"] or 0 for row in rows if row["billable"]]
        counts = {"placement_count": len(rows), "billable_count": len(fees), "on_hold_count": len(rows) - len(fees)}
        return counts | {"fee_total_billable": sum(fees), "placements": rows}

    def holds(self, *placements, accounts=({},)):
        """Replace the tenant with a tiny one, given as differences from a billable placement and its account."""
        stamp = {"is_deleted": False, "updated_at": "2025-06-01T00:00:00Z"}
        account = {"name": "Acme", "industry": "retail", "status": "active"} | stamp
        placement = {"client_id": "c1", "candidate_name": "Ann", "role_title": "Buyer", "stage": "placed"} | stamp
        self.tenant.unlisted.clear()
        self.tenant.accounts[:] = [account | {"id": f"c{n}"} | own for n, own in enumerate(accounts, 1)]
        self.tenant.placements[:] = [
            placement | {"id": f"p{n}", "fee_amount": 100} | own for n, own in enumerate(placements, 1)
        ]
        self.tenant.update({})


@pytest.fixture
def office(tmp_path):
    with serve(make_tenant(450), clock=QuickClock()) as sandbox:
        yield Office(sandbox, tmp_path / "output")
