"""Drives tieout, and reads what it wrote. No other file of the simulator knows the product."""

import csv
import json
import traceback
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path

import tieout
from simulator.life import ZERO, Firm, Month
from simulator.postings import STRIPE_DEBTS
from simulator.true_books import Figures, has_both_sides_compared

_ACCOUNTS = {
    "Sales": "sales", "Refunds": "refunds", "Chargebacks": "chargebacks", "Payment fees": "fees", "Sales tax": "tax",
    "Payouts in transit": "in_transit", "Takings to apply to invoices": "receivables", "Bad debts": "bad_debts",
    "Gift cards": "gift_cards", "Deferred revenue": "deferred", "Stripe receivables": STRIPE_DEBTS,
    "Exchange differences": "exchange_differences",
}  # fmt: skip
_NOT_KNOWN = Decimal("NaN")


@dataclass(frozen=True)
class Answer:
    is_signed: bool = False
    figures: Figures = field(default_factory=dict)
    exceptions: list[dict[str, str]] = field(default_factory=list)  # The open ones, as exceptions.csv has them.
    ledger: str = ""  # The outcome of the Ledger proof, if there is one.
    refusal: str = ""
    crash: str = ""


def sign(root: Path, firm: Firm, month: Month) -> Answer:
    try:
        result = tieout.close(root, period=str(month), sign="A. Weber")
    except tieout.InputError as error:
        return Answer(refusal=str(error))
    except Exception:
        return Answer(crash=traceback.format_exc(limit=-3))
    folder = result.close_dir or result.output_dir
    exceptions = [row for row in _rows(folder / "exceptions.csv") if row["status"] == "open"]
    ledger = "".join(proof.outcome for proof in result.proofs if proof.name == "Ledger")
    refusal = " ".join(result.reasons_not_signed)
    return Answer(bool(result.close_dir), _figures(folder, firm, month), exceptions, ledger, refusal)


def decide(root: Path, decisions: Iterable[tuple[str, str, str]]) -> None:
    """Each is a key, a decision and its `to`. They take the place of all that were there."""
    rows = (f"{key},{decision},{to},A. Weber,Looked into\n" for key, decision, to in decisions)
    (root / "decisions.csv").write_text("".join(["key,decision,to,by,reason\n", *rows]), encoding="utf-8")


def withdraw(root: Path, month: Month) -> None:
    tieout.withdraw(str(month), root)


def verify(root: Path) -> list[str]:
    return tieout.verify(root).findings


def _figures(folder: Path, firm: Firm, month: Month) -> Figures:
    """Name the figures as the true books do."""
    summary = json.loads((folder / "close.json").read_bytes(), parse_float=Decimal)
    figures = defaultdict(lambda: ZERO)

    def add(name: str, figure: Decimal | str | None) -> None:
        figures[name] += _NOT_KNOWN if figure in (None, "") else Decimal(figure)

    for name in "in_transit", "missing_payouts", "unproved_payouts":
        add(name, summary[name])
    for name, figure in summary["revenue"].items():
        add(f"revenue: {name}", figure)
    for name, figure in summary["receivables"].items():
        add(f"receivables: {name}", figure or 0)  # They are null for a firm with no invoices.
    for account in summary["accounts"]:
        for name in "opening", "money_in", "money_out", "closing":
            add(f"accounts: {account['account']}: {name}", account[name])
    for row in _rows(folder / "balances.csv"):
        by_role = row["account"].replace(" clearing", "") if row["role"] in ("bank", "clearing") else row["role"]
        account = _ACCOUNTS.get(row["account"], by_role)
        for name in "opening", "closing", *["debits", "credits"] * has_both_sides_compared(firm, account):
            add(f"balances: {account}: {name}", row[name])
    for row in _rows(folder / "journal.csv"):
        account = _ACCOUNTS.get(row["account"], row["account"].replace(" clearing", ""))
        add(f"journal: {account}", Decimal(row["debit"] or 0) - Decimal(row["credit"] or 0))
    for row in _rows(folder / "aged_debtors.csv"):
        add(f"aged debtors: {row['invoice']}", row["owed"])
    for row in _rows(folder / "tax.csv"):
        for name in "net", "tax":
            add(f"tax return: {name}", row[name])
    for row in _rows(folder / "deferred.csv"):
        add("schedule: closing", row["closing"] if row["month"] == str(month) else 0)
    for row in _rows(folder / "prior_periods.csv"):
        figures[f"prior periods: {row['id']}"] = Decimal(1)
    return {name: figure for name, figure in figures.items() if figure}


def _rows(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines())) if path.exists() else []
