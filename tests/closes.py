"""Small workspaces of downloads, and what their closes wrote."""

import csv
import subprocess
import sys
from collections import Counter
from datetime import date
from decimal import Decimal
from pathlib import Path

from business import IBAN, SETTINGS, STRIPE_HEADER, Row, write_lines
from statements import write_camt
from support import csv_rows

import tieout


def day(text):
    """In 2025, written like 01-31."""
    return date.fromisoformat(f"2025-{text}")


def charge(number, on, gross, fee="0.00", payout=""):
    return Row(f"txn_{number}", day(on), "charge", Decimal(gross), Decimal(fee), f"ch_{number}", payout)


def payout(id_, on, amount):
    return Row(f"txn_{id_}", day(on), "payout", -Decimal(amount), payout=id_)


def books(stripe=(), settings="", **files):
    """The workspace `books`. A file's name has _ for its point, and its lines are a list."""
    write_lines("books/tieout.toml", SETTINGS + settings)
    if stripe:
        write_lines("books/sources/stripe.csv", STRIPE_HEADER, *(row.at_stripe() for row in stripe))
    for name, lines in files.items():
        write_lines(Path("books/sources", ".".join(name.rsplit("_", 1))), *lines)
    return Path("books")


def statement(first, last, *lines, opening="0.00", name="bank.xml", account=IBAN, currency="EUR", closing=None):
    """Each line is its day, its amount, and perhaps its party and text."""
    Path("books/sources").mkdir(parents=True, exist_ok=True)
    dated = [(day(on), *rest) for on, *rest in lines]
    return write_camt(Path("books/sources", name), account, currency, opening, dated, day(first), day(last), closing)


def outcomes(result):
    return {f"{proof.name} {proof.subject}": proof.outcome for proof in result.proofs}


def exceptions(result, kind=None):
    return [row for row in csv_rows(result.output_dir / "exceptions.csv") if kind in (None, row["kind"])]


def payouts(result):
    return {row["payout_id"]: row for row in csv_rows(result.output_dir / "payouts.csv")}


def posted(*results):
    """What the journals add to each account, with debits positive."""
    totals = {}
    for result in results:
        for row in csv_rows(result.output_dir / "journal.csv"):
            amount = Decimal(row["debit"] or 0) - Decimal(row["credit"] or 0)
            totals[row["account"]] = totals.get(row["account"], 0) + amount
    return {account: amount for account, amount in totals.items() if amount}


def caught_up(result):
    """What the catch-up journal adds to each account."""
    totals = Counter()
    for row in csv_rows(result.output_dir / "journal_catch_up.csv"):
        totals[row["account"]] += debit_less_credit(row)
    return without_zeros(totals)


def decide(root, *decisions):
    """Add each key, decision and perhaps `to` to decisions.csv."""
    path = Path(root, "decisions.csv")
    header = [] if path.exists() else [["key", "decision", "to", "by", "reason"]]
    with path.open("a", newline="", encoding="utf-8") as file:
        rows = [[key, word, "".join(to), "A. Weber", "Looked into"] for key, word, *to in decisions]
        csv.writer(file).writerows(header + rows)


def sign(root, period):
    """Accept all that is open, and sign."""
    result = tieout.close(root, period=period, sign="A. Weber")
    if not result.close_dir:
        decide(root, *((row["key"], "accept") for row in exceptions(result) if row["status"] == "open"))
        result = tieout.close(root, period=period, sign="A. Weber")
    assert result.close_dir, result.reasons_not_signed
    return result


def bean_check(path):
    """Its complaints, which are empty if it accepts the file."""
    command = [sys.executable, "-m", "beancount.scripts.check", "--no-cache", str(path)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert bool(done.returncode) == bool(done.stdout + done.stderr)
    return done.stdout + done.stderr


def without_zeros(totals):
    return {name: amount for name, amount in totals.items() if amount}


def debit_less_credit(row, debit="debit", credit="credit"):
    return Decimal(row[debit] or 0) - Decimal(row[credit] or 0)


def balances(result, column="closing"):
    """A column of balances.csv by role, or with `moved` the debits less the credits."""
    totals = Counter()
    for row in csv_rows(result.output_dir / "balances.csv"):
        totals[row["role"]] += (
            debit_less_credit(row, "debits", "credits") if column == "moved" else Decimal(row[column])
        )
    return without_zeros(totals)
