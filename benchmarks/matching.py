"""The time and memory of `match` on a large made-up book, within a memory limit.

    python benchmarks/matching.py [--placements 500000] [--invoices 0] [--memory-limit 500MB]

Each placement that is due has an order and a payment, or else that many of them have an invoice in a Xero export.
Needs Linux or macOS.
"""

import argparse
import csv
import tempfile
from decimal import Decimal
from pathlib import Path
from random import Random

from timing import TIEOUT, in_turn

from tieout.json_writer import write_json

XERO = "ContactName,InvoiceNumber,InvoiceDate,Total,TaxTotal,InvoiceAmountDue,Description,LineAmount,Type,Status"


def make_book(count):
    random = Random(1)
    for number in range(count):
        account = random.randrange(1 + count // 50)
        yield {
            "placement_id": f"plc_{number:08}",
            "client_id": f"client_{account:06}",
            "client_name": f"Made-up Client {account} Ltd",
            "client_industry": "retail",
            "candidate_name": "Ada Okafor",
            "role_title": "Category Buyer",
            "stage": "placed" if random.random() < 0.7 else "offered",
            "fee_amount": Decimal(random.randrange(400_000, 3_000_000)).scaleb(-2),
            "billable": account % 10 > 0,
        }


def write_table(path, header, rows):
    path.parent.mkdir(exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header.split(","), *rows])


def write_workspace(folder, placements, invoices):
    rows = list(make_book(placements))
    fees = [row["fee_amount"] for row in rows if row["billable"]]
    totals = {"placement_count": len(rows), "billable_count": len(fees), "on_hold_count": len(rows) - len(fees)}
    write_json(folder / "book_extract.json", totals | {"fee_total_billable": sum(fees), "placements": rows})
    due = [
        (f"INV-{number}", row["placement_id"], row["client_id"], row["client_name"], row["fee_amount"])
        for number, row in enumerate(rows)
        if row["billable"] and row["stage"] == "placed"
    ]
    if invoices:
        lines = (
            (name, number, "2026-01-05", fee, 0, 0, f"Placement {id}", fee, "Sales invoice", "Paid")
            for number, id, _, name, fee in due[:invoices]
        )
        return write_table(folder / "sources/invoices.csv", XERO, lines)
    accounts = {(account, account, name, "West") for _, _, account, name, _ in due}
    orders = ((number, account, "paid", fee, "USD", id) for number, id, account, _, fee in due)
    payments = ((f"P{number}", number, fee, "USD", "captured") for number, *_, fee in due)
    for table, header, content in (
        ("customers", "customer_id,canonical_customer_id,name,region", accounts),
        ("orders", "order_id,customer_id,order_status,order_amount,currency,placement_id", orders),
        ("payments", "payment_id,order_id,amount,currency,status", payments),
        ("refunds", "refund_id,order_id,refund_amount,currency", ()),
        ("chargebacks", "chargeback_id,order_id,amount,currency,status", ()),
    ):
        write_table(folder / f"in/{table}.csv", header, content)
    return None


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--placements", type=int, default=500_000)
    parser.add_argument("--invoices", type=int, default=0)
    parser.add_argument("--memory-limit", default="500MB")
    parser.add_argument("--rounds", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        write_workspace(folder := Path(name), options.placements, options.invoices)
        match = ["match", folder, "--book", folder / "book_extract.json", "--memory-limit", options.memory_limit]
        in_turn({"match": [*TIEOUT, *match]}, options.rounds)


if __name__ == "__main__":
    main()
