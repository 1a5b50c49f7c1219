"""The made-up firm's own ledger, kept as its bookkeeper would, and the trial balance that Xero gives of it."""

from collections import defaultdict
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from tieout.money import ZERO, total
from tieout.outputs.csv import write_rows


class Account(NamedTuple):
    code: str
    name: str
    type: str


BANK = Account("090", "Business Bank Account", "Bank")
SALES = Account("200", "Placement Fees", "Revenue")
INTEREST_INCOME = Account("270", "Interest Income", "Revenue")
CARD_FEES = Account("404", "Card Fees", "Overhead")
RENT = Account("469", "Rent", "Overhead")
SALARIES = Account("477", "Salaries", "Overhead")
RECEIVABLES = Account("610", "Accounts Receivable", "Current Asset")
CLEARING = Account("615", "Stripe Clearing", "Current Asset")
IN_TRANSIT = Account("616", "Payouts in Transit", "Current Asset")
HOLDING = Account("815", "Receipts to Apply", "Current Liability")
EARNINGS = Account("960", "Retained Earnings", "Equity")

_COLUMNS = "Account Code", "Account", "Account Type", "Debit - Year to date", "Credit - Year to date"


class GeneralLedger:
    def __init__(self) -> None:
        self._balances: dict[Account, Decimal] = defaultdict(lambda: ZERO)

    def post(self, debit: Account, credit: Account, amount: Decimal) -> None:
        self._balances[debit] += amount
        self._balances[credit] -= amount

    def write_trial_balance(self, path: Path, day: date) -> None:
        balances = {account: balance for account, balance in sorted(self._balances.items()) if balance}
        debits = total(balance for balance in balances.values() if balance > 0)
        rows: list[tuple[str | Decimal | None, ...]] = [(f"As at {day.day} {day:%B %Y}",), _COLUMNS]
        for account, balance in balances.items():
            rows.append((*account, balance, None) if balance > 0 else (*account, None, -balance))
        write_rows(path, ["Trial Balance"], [*rows, ("Total", None, None, debits, debits)])
