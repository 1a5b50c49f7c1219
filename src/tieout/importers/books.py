"""What an import builds: our tables, and the record of what it took, what it left, and what it could not know."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import Decimal
from types import SimpleNamespace

from tieout.engines.sql import Value
from tieout.errors import Problem, Problems, shown
from tieout.money import figure, total, trimmed
from tieout.reading.schema import Column, Schema

NO_CUSTOMER = "(no customer)"
HEADERS = {
    "customers": ("customer_id", "canonical_customer_id", "name", "region"),
    "orders": ("order_id", "customer_id", "order_status", "order_amount", "currency"),
    "payments": ("payment_id", "order_id", "amount", "currency", "status", "date"),
    "refunds": ("refund_id", "order_id", "refund_amount", "currency", "status", "date", "is_reversal"),
    "chargebacks": ("chargeback_id", "order_id", "amount", "currency", "status", "date", "is_reversal"),
}

Record = SimpleNamespace
"""A typed row of an export: each column of its layout, `file`, `line`, `key`, and `given`, the columns its file has."""


@dataclass(frozen=True)
class Layout:
    title: str
    columns: tuple[Column, ...]  # The first is never blank.
    id: str | None  # The column that tells a row from all others, where the export has it.
    content: tuple[str, ...] = ()  # What tells rows apart where it has not.
    amount: str = "amount"
    is_detail: Callable[[Record], bool] = lambda _: False  # Rows that only add to the row above.

    @property
    def schema(self) -> Schema:
        return Schema("import", self.columns)


@dataclass(frozen=True)
class Tally:
    kind: str
    currency: str
    rows: int
    amount: Decimal


Amounts = dict[tuple[str, str], list[Decimal]]


@dataclass
class Books:
    rows: dict[str, list[list[Value]]] = field(default_factory=lambda: defaultdict(list))
    took: Amounts = field(default_factory=lambda: defaultdict(list))
    left: Amounts = field(default_factory=lambda: defaultdict(list))
    caveats: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    problems: Problems = field(default_factory=Problems)
    _customers: dict[str, list[Value]] = field(default_factory=dict)

    def order(self, row: Record, id: str, customer: str, status: str, amount: Decimal | None, currency: str) -> None:
        self._add("orders", row, id, customer, status, amount, currency)

    def customer(self, row: Record, id: str | None, email: str | None, name: str | None, country: str | None) -> str:
        """The first name and country that a customer is seen with are its own."""
        id = id or (email or "").lower() or NO_CUSTOMER
        name = NO_CUSTOMER if id == NO_CUSTOMER else name or email
        if id not in self._customers:
            self._customers[id] = self._add("customers", row, id, id, name, country)
        known = self._customers[id]
        known[2] = known[2] or name
        known[3] = (country if country == known[3] else None) if id == NO_CUSTOMER else known[3] or country
        return id

    def money(
        self, table: str, row: Record, id: str, order: str | None, amount: Decimal, currency: str, status: str,
        date: str | None, *, is_reversal: bool = False,
    ) -> None:  # fmt: skip
        reversal = [] if table == "payments" else [str(is_reversal).lower()]
        self._add(table, row, id, order, amount, currency, status, date, *reversal)
        self.took[f"{table}, {'reversed' if is_reversal else status}", currency].append(amount)

    def leave(self, kind: str, amount: Decimal | None, currency: str | None) -> None:
        self.left[kind, currency or ""].append(amount or Decimal(0))

    def leave_unfamiliar(self, kind: str, amount: Decimal, currency: str) -> None:
        self.leave(kind, amount, currency)
        self.warn(f"The import left rows of the unfamiliar kind {shown(kind)}. Check that they are not revenue.")

    def caveat(self, text: str) -> None:
        if text not in self.caveats:
            self.caveats.append(text)

    def warn(self, text: str) -> None:
        """A caveat that means money is missing or doubtful. Each reconciliation of these tables flags it."""
        if text not in self.warnings:
            self.warnings.append(text)

    def refuse(self, row: Record, found: str, remedy: str) -> None:
        self.problems.add([Problem(f"{row.file}:{row.line}", found, remedy)])

    def _add(self, table: str, row: Record, *cells: Value) -> list[Value]:
        added = [*(trimmed(cell) if isinstance(cell, Decimal) else cell for cell in cells), row.file, row.line]
        self.rows[table].append(added)
        return added


def tallies(amounts: Amounts) -> list[Tally]:
    return [Tally(*key, len(each), trimmed(total(each))) for key, each in sorted(amounts.items())]


def in_words(amounts: list[tuple[Decimal, str]]) -> str:
    """Such as "15.00 EUR and 1,200.00 USD"."""
    codes = sorted({code for _, code in amounts})
    return " and ".join(f"{figure(total(amount for amount, each in amounts if each == code))} {code}" for code in codes)
