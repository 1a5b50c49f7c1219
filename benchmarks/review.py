"""Time the review through its socket: decisions at 5,000 rows a month, and opening a payout of 100,000 rows."""

import argparse
import csv
import html
import re
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import httpx2
from make_months import CLIENTS, add_month
from timing import TIEOUT

import tieout

PAUSE = 8  # In seconds, between decisions. The draft is written to out/ meanwhile.
READING = 2  # In seconds, from opening an exception to choosing.


@contextmanager
def reviewing(root: Path) -> Iterator[httpx2.Client]:
    with subprocess.Popen([*TIEOUT, "review", root, "--no-browser"], stdout=subprocess.PIPE, text=True) as server:
        address = re.search(r"http\S+", server.stdout.readline())[0]
        origin = address.partition("/?")[0]
        with httpx2.Client(base_url=origin, headers={"Origin": origin}, follow_redirects=True, timeout=600) as client:
            client.get(address, follow_redirects=False)
            try:
                yield client
            finally:
                server.terminate()


def page(client: httpx2.Client, path: str) -> str:
    while (response := client.get(path)).status_code == 202:
        pass
    return response.raise_for_status().text


def seconds_for(client: httpx2.Client, path: str, form: dict[str, str], expected: str) -> tuple[float, str]:
    """From sending the form until the page that shows its effect has come."""
    start = time.perf_counter()
    text = client.post(path, data=form | {"by": "A. Weber", "reason": "Looked into"}).raise_for_status().text
    if expected not in text:
        sys.exit(f"The page after {form} does not say {expected!r}")
    return time.perf_counter() - start, text


def firm_with_exceptions(root: Path, signed_months: int, rows: int, receipts: int) -> str:
    """A second account has receipts from payers who are not known."""
    for month in range(1, signed_months + 1):
        tieout.close(root, period=add_month(root, month, rows), sign="A. Weber")
    period = add_month(root, signed_months + 1, rows)
    lines = [
        f"{period}-{number + 10},SOMEONE {CLIENTS[number][::-1]},{number + 100}.01\n" for number in range(receipts)
    ]
    (root / "sources" / "savings.csv").write_text("".join(["Date,Description,Amount\n", *lines]))
    with (root / "tieout.toml").open("a") as settings:
        settings.write('[sources."savings.csv"]\naccount = "savings"\npositive = "money in"\n')
    return period


def time_decisions(root: Path, signed_months: int, rows: int, rounds: int) -> dict[str, list[float]]:
    period, times = firm_with_exceptions(root, signed_months, rows, 3 * rounds), defaultdict(list)
    with reviewing(root) as client:
        paths = re.findall(r'href="(\S+/receipt_unallocated-\w+)"', page(client, f"/months/{period}/exceptions"))
        paths = list(dict.fromkeys(paths))
        for _ in range(rounds):
            page(client, path := paths.pop())
            times["Accept"].append(seconds_for(client, path, {"decision": "accept"}, "No figure changes")[0])
            time.sleep(PAUSE)
            page(client, paths[-1])
            time.sleep(READING)
            form = {"decision": "not a receipt"}
            times["Work out what a decision would do"].append(seconds_for(client, f"{paths[-1]}/effect", form, "→")[0])
            seconds, text = seconds_for(client, paths.pop(), form, "Unapplied cash")
            times["Decide, once that is shown"].append(seconds)
            time.sleep(PAUSE)
            undo = {
                name: html.unescape(re.search(f'name="{name}" value="(.*?)"', text)[1]) for name in ("undo", "back")
            }
            times["Undo"].append(seconds_for(client, "/decisions", undo, "1 decision undone")[0])
            time.sleep(PAUSE)
            page(client, paths[-1])
            time.sleep(READING)
            times["Decide without that"].append(seconds_for(client, paths.pop(), form, "Unapplied cash")[0])
            time.sleep(PAUSE)
    return times


def firm_with_one_payout(root: Path, rows: int) -> None:
    (root / "sources").mkdir(parents=True)
    (root / "tieout.toml").write_text('[company]\ncurrency = "EUR"\n')
    header = "balance_transaction_id,created_utc,currency,gross,fee,net,reporting_category,source_id,customer_id"
    amounts = [Decimal(200 + number % 9000) / 100 for number in range(rows)]
    with (root / "sources" / "stripe.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow([*header.split(","), "automatic_payout_id"])
        for number, amount in enumerate(amounts):
            sale = amount, 0, amount, "charge", f"ch_{number}", f"cus_{number % 5000}"
            writer.writerow([f"txn_{number}", f"2025-01-{number % 20 + 1:02} 12:00:00", "eur", *sale, "po_1"])
        paid_out = -sum(amounts), 0, -sum(amounts), "payout", "po_1", ""
        writer.writerow(["txn_payout", "2025-01-25 12:00:00", "eur", *paid_out, "po_1"])


def time_a_payout(root: Path, rows: int, rounds: int) -> dict[str, list[float]]:
    firm_with_one_payout(root, rows)
    payout, times = "/months/2025-01/tables/transactions?account=stripe&payout=po_1", defaultdict(list)
    cases = {
        f"Open a payout of {rows:,} rows": (payout, f"{rows:,} rows"),
        "Its last page, sorted by amount": (f"{payout}&sort=-4&page={rows // 100}", "2.00"),
        "The download's line behind one of its last rows": (f"/months/2025-01/source?at=stripe.csv:{rows}", "po_1"),
        "Search that month for an id": (f"/months/2025-01/search?q=ch_{rows - 1}", f"txn_{rows - 1}"),
    }
    with reviewing(root) as client:
        page(client, "/months/2025-01")
        for _ in range(rounds):
            for case, (path, expected) in cases.items():
                start = time.perf_counter()
                if expected not in page(client, path):
                    sys.exit(f"{path} does not show {expected}")
                times[case].append(time.perf_counter() - start)
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=5000, help="Stripe's rows in a month")
    parser.add_argument("--signed-months", type=int, default=2)
    parser.add_argument("--payout-rows", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=3, choices=range(1, 5))
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        times = time_decisions(Path(scratch) / "firm", options.signed_months, options.rows, options.rounds)
        times |= time_a_payout(Path(scratch) / "payout", options.payout_rows, options.rounds)
    print("| Case | Median s | Range |\n|---|--:|--:|")
    for case, seconds in times.items():
        print(f"| {case} | {median(seconds):.2f} | {min(seconds):.2f} to {max(seconds):.2f} |")


if __name__ == "__main__":
    main()
