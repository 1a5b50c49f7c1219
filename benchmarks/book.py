"""The extract's time, memory and requests on a large sandbox tenant, beside a loop that only fetches the same lists.

    python benchmarks/book.py [--placements 1000000] [--order id] [--rounds 1] [--latency 0]

Each is timed as a whole process, in turn, against one sandbox that runs in this process. Needs Linux or macOS.
"""

import argparse
import json
import math
import os
import sys
import tempfile
import time
from pathlib import Path

from timing import timed


def bare_fetch():
    """The least that any connector does: a token when one is due, each page once, parsed and thrown away."""
    import httpx2

    form = {"client_id": os.environ["PM_CLIENT_ID"], "client_secret": os.environ["PM_CLIENT_SECRET"]}
    renew_at = -math.inf
    with httpx2.Client(base_url=os.environ["VENDOR_BASE_URL"], trust_env=False, timeout=30) as http:
        for path in "/api/placements", "/api/clients":
            offset, total = 0, 1
            while offset < total:
                if time.monotonic() > renew_at:
                    token = http.post("/oauth/token", data=form | {"grant_type": "client_credentials"}).json()
                    http.headers["Authorization"] = f"Bearer {token['access_token']}"
                    renew_at = time.monotonic() + 55
                page = http.get(path, params={"offset": offset, "limit": 100}).json()
                offset, total = offset + len(page["data"]), page["total"]


def measure(name, arguments, sandbox, environment):
    seconds, _, peak_mib = timed([sys.executable, *arguments], environment)
    requests, findings = sandbox.end_run()
    if findings:
        sys.exit(f"{name} failed: {findings}")
    print(f"{name:<28}{seconds:8.1f} s{peak_mib:8.0f} MiB{len(requests):9,} requests", flush=True)
    return seconds, len(requests)


def main():
    from tieout.json_writer import to_json
    from tieout.sandbox.server import serve
    from tieout.sandbox.tenant import make_tenant

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--placements", type=int, default=1_000_000)
    parser.add_argument("--order", choices=["id", "-id", "updated_at", "-updated_at"], default="id")
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--latency", type=float, default=0, help="milliseconds that the sandbox adds to each reply")
    options = parser.parse_args()
    tenant = make_tenant(options.placements)
    tenant.listing("placements", options.order)  # Sorted now, so that neither side is timed waiting for it.
    print(f"{len(tenant.placements):,} placements and {len(tenant.accounts):,} accounts, in order of {options.order}")
    extract = ["-m", "tieout", "extract"]
    with serve(tenant, order=options.order) as sandbox:
        if options.latency:
            sandbox.before_request = lambda _: time.sleep(options.latency / 1000)
        for _ in range(options.rounds):
            with tempfile.TemporaryDirectory() as folder:
                Path(folder, "snapshot.json").write_bytes(to_json(tenant.snapshot()))
                environment = os.environ | {
                    "VENDOR_BASE_URL": sandbox.url,
                    "PM_CLIENT_ID": sandbox.client_id,
                    "PM_CLIENT_SECRET": sandbox.client_secret,
                    "ACCOUNT_BOOK_FILE": str(Path(folder, "snapshot.json")),
                    "OUTPUT_DIR": folder,
                }
                bare = measure("bare fetch loop", [__file__, "bare"], sandbox, environment)
                ours = measure("extract, first run", extract, sandbox, environment)
                print(f"  {ours[0] / bare[0]:.2f} times the time, and {ours[1] / bare[1]:.4f} times the requests")
                for name, flags in ("extract, next night", []), ("extract --incremental", ["--incremental"]):
                    for placement in tenant.placements[::1000]:
                        tenant.update(placement, fee_amount=(placement["fee_amount"] or 0) + 1)
                    tenant.listing("placements", options.order)
                    measure(name, extract + flags, sandbox, environment)
                count = json.loads(Path(folder, "last_run.json").read_bytes())["summary"]["placement_count"]
                if count != sum(not placement["is_deleted"] for placement in tenant.placements):
                    sys.exit(f"The extract has {count:,} placements, which is not the tenant's count.")


if __name__ == "__main__":
    bare_fetch() if sys.argv[1:] == ["bare"] else main()
