"""A made-up firm whose downloads arrive month by month, and tie: Stripe's rows, a bank statement and its invoices."""

import csv
from calendar import monthrange
from collections.abc import Iterator
from datetime import date, timedelta
from decimal import Decimal
from functools import cache
from hashlib import sha256
from pathlib import Path
from random import Random
from typing import NamedTuple

from closing import statement

FIRST_DAY = date(2024, 1, 1)
DAY = timedelta(1)
DAYS_TO_PAY = timedelta(20)
SETTINGS = f"""
timezone = "Europe/Berlin"
[company]
currency = "EUR"
[close]
takings = "not invoiced"
opened = {{ stripe = "{FIRST_DAY}" }}
"""
CLIENTS = ["Alder", "Birch", "Cedar", "Elm", "Fir", "Hazel", "Larch", "Maple", "Oak", "Rowan", "Spruce", "Willow"]


class StripeRow(NamedTuple):
    balance_transaction_id: str
    created_utc: str
    available_on_utc: str
    currency: str
    gross: Decimal
    fee: Decimal
    net: Decimal
    reporting_category: str
    source_id: str
    description: str = ""
    charge_id: str = ""
    customer_id: str = ""
    customer_email: str = ""
    card_country: str = ""
    automatic_payout_id: str = ""


class Invoice(NamedTuple):
    number: str
    client: str
    day: date
    amount: Decimal


def add_month(root: Path, month_number: int, rows: int = 5000) -> str:
    """Put the downloads of a month, counted from 1, in a workspace. Return the month as `--period` takes it."""
    (sources := root / "sources").mkdir(parents=True, exist_ok=True)
    if month_number == 1:
        (root / "tieout.toml").write_text(SETTINGS)
    year, month = divmod(FIRST_DAY.year * 12 + month_number - 1, 12)
    first = date(year, month + 1, 1)
    days = [first + DAY * passed for passed in range(monthrange(first.year, first.month)[1])]
    period = f"{first:%Y-%m}"

    stripe_rows = [row for day in days for row in [*_payouts(day, rows), *_sales(day, rows)]]
    _write_csv(sources / f"stripe-{period}.csv", StripeRow._fields, reversed(stripe_rows))
    balance = ("stripe", days[-1], "EUR", sum(row.net for row in _sales(days[-1], rows)))
    _write_csv(sources / f"balances-{period}.csv", ["account", "date", "currency", "balance"], [balance])

    earlier_days = [FIRST_DAY + DAY * passed for passed in range((first - FIRST_DAY).days)]
    opening = sum(amount for day in earlier_days for _, amount, _ in _bank_lines(day, rows))
    (sources / f"bank-{period}.xml").write_text(
        statement(first, opening, [line for day in days for line in _bank_lines(day, rows)])
    )

    # The export has the month's invoices, and those that were open when it began.
    invoices = [invoice for day in [*earlier_days[-DAYS_TO_PAY.days :], *days] for invoice in _invoices(day)]
    header = ["Invoice Number", "Customer", "Invoice Date", "Due Date", "Amount", "Tax", "Open Balance"]
    listed = [
        (number, client, day, day + DAY * 30, amount, amount / 6, amount if day + DAYS_TO_PAY > days[-1] else 0)
        for number, client, day, amount in invoices
    ]
    _write_csv(sources / f"invoices-{period}.csv", header, listed)
    return period


@cache
def _charges(day: date, rows: int) -> list[StripeRow]:
    if day < FIRST_DAY:
        return []
    random, count = Random(day.toordinal()), max(1, rows * 19 // 20 // monthrange(day.year, day.month)[1])
    charges = []
    for number in range(count):
        gross = Decimal(random.randrange(200, 90200)).scaleb(-2)
        fee = round(gross * Decimal("0.015"), 2) + Decimal("0.25")
        # Half of the charges are of a new customer, and the others of one from the last three months.
        first_charge = (max(FIRST_DAY, day - DAY * random.randrange(90)), number - 1) if number % 2 else (day, number)
        charge, customer = _id("ch", day, number), _id("cus", *first_charge)[:18]
        minute = 6 * 60 + number * 14 * 60 // count
        times = f"{day} {minute // 60:02}:{minute % 60:02}:00", f"{day + DAY} 00:00:00"
        buyer = customer, f"{customer}@example.com", "DE"
        money = "eur", gross, fee, gross - fee
        charges.append(StripeRow(_id("txn", charge), *times, *money, "charge", charge, "", charge, *buyer))
    return charges


@cache
def _sales(day: date, rows: int) -> list[StripeRow]:
    """One charge in nineteen is refunded a week later."""
    refunds = [
        charge._replace(
            balance_transaction_id=_id("txn", "refund", charge.charge_id),
            created_utc=f"{day} 21:00:00",
            available_on_utc=f"{day + DAY} 00:00:00",
            gross=-charge.gross,
            fee=Decimal("0.00"),
            net=-charge.gross,
            reporting_category="refund",
            source_id=_id("re", charge.charge_id),
        )
        for charge in _charges(day - DAY * 7, rows)[18::19]
    ]
    return [row._replace(automatic_payout_id=_id("po", day)) for row in [*_charges(day, rows), *refunds]]


@cache
def _payouts(day: date, rows: int) -> list[StripeRow]:
    """Each day's sales are paid out on the next."""
    if not (sales := _sales(day - DAY, rows)):
        return []
    payout, net, time = sales[0].automatic_payout_id, sum(row.net for row in sales), f"{day} 01:00:00"
    return [StripeRow(_id("txn", payout), time, time, "eur", -net, Decimal("0.00"), -net, "payout", payout)]


def _invoices(day: date) -> Iterator[Invoice]:
    if day >= FIRST_DAY:
        for number in (2 * (day - FIRST_DAY).days + 1001, 2 * (day - FIRST_DAY).days + 1002):
            random = Random(number)
            amount = Decimal(random.randrange(10_000, 100_000) * 6).scaleb(-2)
            yield Invoice(f"INV-{number}", f"{random.choice(CLIENTS)} GmbH", day, amount)


def _bank_lines(day: date, rows: int) -> Iterator[tuple[date, Decimal, str]]:
    for payout in _payouts(day, rows):
        yield day, -payout.net, "STRIPE"
    for invoice in _invoices(day - DAYS_TO_PAY):
        yield day, invoice.amount, f"{invoice.client} {invoice.number}"
    if day.day == 3:
        yield day, Decimal("-2400.00"), "Office rent"


def _id(prefix: str, *facts: object) -> str:
    return f"{prefix}_{sha256(repr((prefix, facts)).encode()).hexdigest()[:24]}"


def _write_csv(path: Path, header, rows) -> None:
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([header, *rows])
