"""What make_firm.py and the tests must do alike, in a copy of the folder `firm`."""

import csv
import json
import shutil
from collections import Counter
from decimal import Decimal
from pathlib import Path

FIRM = Path(__file__).parent / "firm"
SIGNED, MARCH = ("2026-01", "2026-02"), "2026-03"


def add_march(firm="."):
    shutil.copytree(Path(firm, "march"), Path(firm, "books"), dirs_exist_ok=True)


def put_away(firm="."):
    """Remove the signed months' downloads. The invoices and the book are of all dates, and stay."""
    for month in SIGNED:
        shutil.rmtree(Path(firm, "books/sources", month))


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def outcome(result):
    """A close's figures and keys, without the sentences, which may be reworded."""
    folder, journal = result.output_dir, Counter()
    summary = json.loads((folder / "close.json").read_bytes(), parse_float=Decimal)
    for row in rows_of(folder / "journal.csv"):
        if not row["journal"].endswith("-writeoff"):  # The release had no such journal.
            journal[row["account"]] += Decimal(row["debit"] or 0) - Decimal(row["credit"] or 0)
    figures = "revenue", "accounts", "in_transit", "missing_payouts", "unproved_payouts", "receivables"
    return {
        "figures": {name: summary[name] for name in figures},
        "proofs": {f"{proof.name} {proof.subject}": proof.outcome for proof in result.proofs},
        "journal": {account: total for account, total in sorted(journal.items()) if total},
        "exceptions": dict(sorted((row["key"], row["status"]) for row in rows_of(folder / "exceptions.csv"))),
        "payouts": {row["payout_id"]: row["status"] for row in rows_of(folder / "payouts.csv")},
        "owed": {row["invoice"]: Decimal(row["owed"]) for row in rows_of(folder / "aged_debtors.csv")},
        "customers": {
            row["canonical_customer_id"]: Decimal(row["net_revenue_gbp"]) for row in rows_of(folder / "customers.csv")
        },
    }
