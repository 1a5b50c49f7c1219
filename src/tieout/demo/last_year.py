"""The made-up firm's last year, as six tables: invoices and cash for its placements, with some of every mistake."""

import csv
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path
from random import Random

from tieout.money import to_cents
from tieout.sandbox.tenant import Json, Tenant

_HEADERS = {
    "customers": "customer_id canonical_customer_id name region",
    "orders": "order_id customer_id order_status order_amount currency placement_id",
    "payments": "payment_id order_id amount currency status date",
    "refunds": "refund_id order_id refund_amount currency status date",
    "chargebacks": "chargeback_id order_id amount currency status date",
    "fx_rates": "currency usd_rate",
}
_REGIONS = {"North America": "USD", "United Kingdom": "GBP", "Europe": "EUR", "Asia Pacific": "USD"}
_RATES = {"USD": Decimal(1), "EUR": Decimal("1.0843"), "GBP": Decimal("1.2671")}
_MISHAPS = (
    "never invoiced", "unpaid", "short paid", "overpaid", "paid twice", "instalments", "invoiced twice", "rebate",
    "wrong account", "cancelled", "card declined", "charged back", "dispute won", "refund failed", "refunded unpaid",
    "refunded and charged back", "never invoiced", "rebate", "unknown customer", "mistyped order",
)  # fmt: skip
_LEFT_OPEN = "unpaid", "refunded unpaid", "mistyped order"  # No payment reached their orders.


class _Company:
    def __init__(self, tenant: Tenant) -> None:
        self.tables: dict[str, list[list[object]]] = defaultdict(list)
        self._random, self._day = Random(7), date(2025, 1, 1)
        self._currencies: dict[str, str] = {}
        self._aliases: dict[str, str] = {}
        for number, account in enumerate(tenant.accounts, 1):
            (region,) = self._random.choices(list(_REGIONS), [5, 3, 3, 1])
            self._currencies[account["id"]] = _REGIONS[region]
            self.tables["customers"].append([account["id"], account["id"], account["name"], region])
            if number % 11 == 0:
                alias = self._aliases[account["id"]] = f"legacy_{number:03}"
                self.tables["customers"].append([alias, account["id"], account["name"].upper(), region])
        self.tables["fx_rates"] = [[*rate] for rate in _RATES.items()]

    def bill(self, placement: Json, mishap: str) -> None:
        self._day = date(2025, 1, 6) + timedelta(days=self._random.randrange(300))
        account = placement["client_id"]
        currency = self._currencies.get(account, "USD")
        half = to_cents((placement["fee_amount"] or Decimal(9500)) / _RATES[currency] / 2)
        amount = to_cents((placement["fee_amount"] or Decimal(9500)) / _RATES[currency])
        amount = 2 * half if mishap == "instalments" else amount
        customer = {"wrong account": "client_0001", "unknown customer": "client_9999"}.get(mishap)
        customer = customer or self._aliases.get(account, account)
        status = "cancelled" if mishap == "cancelled" else "open" if mishap in _LEFT_OPEN else "paid"
        for order_status in {"never invoiced": [], "invoiced twice": ["open", status]}.get(mishap, [status]):
            order = f"INV-{1001 + len(self.tables['orders'])}"
            self.tables["orders"].append([order, customer, order_status, amount, currency, placement["id"]])
        if mishap in ("never invoiced", "unpaid"):
            return
        fifth, paid = to_cents(amount / 5), ("payments", amount, "captured")
        lost = ("chargebacks", amount, "won_by_customer")
        stories = {
            "short paid": [("payments", amount - fifth, "captured")],
            "overpaid": [("payments", amount + 250, "captured")],
            "paid twice": [paid, paid],
            "instalments": [("payments", half, "captured")] * 2,
            "rebate": [paid, ("refunds", fifth, "completed")],
            "cancelled": [paid, ("refunds", amount, "completed")],
            "card declined": [("payments", amount, "failed"), paid],
            "charged back": [paid, lost],
            "dispute won": [paid, ("chargebacks", amount, "won_by_merchant")],
            "refund failed": [paid, ("refunds", fifth, "failed")],
            "refunded unpaid": [("payments", amount, "failed"), ("refunds", fifth, "completed")],
            "refunded and charged back": [paid, ("refunds", fifth, "completed"), lost],
            "mistyped order": [paid, ("refunds", fifth, "completed")],
        }
        for table, sum_, word in stories.get(mishap, [paid]):
            self._day += timedelta(days=0 if mishap == "paid twice" else self._random.randrange(5, 20))
            id_ = f"{table[:3].upper()}-{5001 + len(self.tables[table])}"
            named = order.lower() if mishap == "mistyped order" else order
            self.tables[table].append([id_, named, sum_, currency, word, self._day])


def write_tables(tenant: Tenant, folder: Path) -> None:
    company = _Company(tenant)
    trading = {
        account["id"] for account in tenant.accounts if account["status"] == "active" and not account["is_deleted"]
    }
    placed = [placement for placement in tenant.placements if placement["stage"] == "placed"]
    due = [
        placement
        for placement in placed
        if placement["client_id"] in trading and placement["fee_amount"] and not placement["is_deleted"]
    ]
    for number, placement in enumerate(due):
        company.bill(placement, _MISHAPS[number // 6 % len(_MISHAPS)] if number % 6 == 5 else "")
    # What the old extract let through: closed accounts, retired placements, and a fee that was never agreed.
    held = [placement for placement in placed if placement["client_id"] not in trading and not placement["is_deleted"]]
    retired = [placement for placement in placed if placement["is_deleted"]]
    feeless = [
        placement for placement in placed if placement["fee_amount"] is None and placement["client_id"] in trading
    ]
    for placement in *held[:4], *retired[:2], *feeless[:1]:
        company.bill(placement, "")
    folder.mkdir(parents=True, exist_ok=True)
    for table in _HEADERS:
        _write(folder, table, company.tables[table])


def note_new_names(tenant: Tenant, folder: Path) -> None:
    """Give each renamed account its new name in the customers table, and keep the former one as an alias."""
    names = {account["id"]: account["name"] for account in tenant.accounts}
    with (folder / "customers.csv").open(encoding="utf-8", newline="") as file:
        _, *customers = csv.reader(file)
    rows = []
    for id_, canonical_id, name, region in customers:
        rows.append([id_, canonical_id, names.get(id_, name), region])
        if names.get(id_, name) != name:
            rows.append([f"former_{tenant.months_passed}_{id_[-3:]}", canonical_id, name, region])
    _write(folder, "customers", rows)


def _write(folder: Path, table: str, rows: Iterable[Sequence[object]]) -> None:
    with (folder / f"{table}.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([_HEADERS[table].split(), *rows])
