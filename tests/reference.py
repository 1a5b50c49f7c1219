"""The rules again, in plain Python and exact fractions, sharing nothing with the product. And random tables."""

import csv
from collections import Counter, defaultdict
from datetime import date, timedelta
from fractions import Fraction
from pathlib import Path

COLUMNS = {
    "customers": ["customer_id", "canonical_customer_id", "name", "region"],
    "orders": ["order_id", "customer_id", "order_status", "order_amount", "currency"],
    "payments": ["payment_id", "order_id", "amount", "currency", "status", "date"],
    "refunds": ["refund_id", "order_id", "refund_amount", "currency", "status", "date", "is_reversal"],
    "chargebacks": ["chargeback_id", "order_id", "amount", "currency", "status", "date", "is_reversal"],
    "fx_rates": ["currency", "usd_rate"],
}
NAMES = ["Alder", "Müller & Söhne", 'The "Best", Ltd', "two\nlines", "=1+1", "a;b|c", "O'Neill ${x} \\d", "", "€uro"]


def random_tables(random, size=12, dated_rates=False):
    def day():
        return str(date(2024, 1, 1) + timedelta(days=random.randrange(366)))

    def money():
        cents = random.choice([random.randrange(10**9), random.randrange(30_000)])
        amount = random.choice(["60", "60.00", "0.005", "1.0049", "250", "1234.5", f"{cents // 100}.{cents % 100:02}"])
        return [amount, random.choice(["USD", "USD", "EUR", "JPY"])]

    def twice(rows):
        rows += random.sample(rows, len(rows) // 5)
        random.shuffle(rows)
        return rows

    def deductions(prefix, statuses):
        reversal = ["", "false", "false", "true"]
        return twice(
            [
                [
                    f"{prefix}{n}",
                    random.choice(named),
                    *money(),
                    random.choice(statuses),
                    day(),
                    random.choice(reversal),
                ]
                for n in range(random.randrange(size))
            ]
        )

    people = [f"C{n}" for n in range(size)] + ["007", "7", "é"]
    regions = ["NA", "na", "EMEA", "", "Süd"]
    customers = [
        [id_, random.choice(["", id_, id_, "ghost", *people[:n][-3:]]), random.choice(NAMES), random.choice(regions)]
        for n, id_ in enumerate(people)
    ]
    owners = [*people, "ghost", "nobody", ""]
    statuses = ["paid", "paid", "paid", "cancelled"]
    orders = [[f"O{n}", random.choice(owners), random.choice(statuses), *money()] for n in range(size)]
    named = [order[0] for order in orders] + ["gone", ""]
    payments = []
    for n in range(3 * size):
        alike = random.choice(payments)[1:4] if payments and random.random() < 0.2 else [random.choice(named), *money()]
        status = random.choice(["captured", "captured", "captured", "failed"])
        payments.append([f"P{random.choice([n, n, n, 0])}", *alike, status, day()])
    rates = [["EUR", f"1.{random.randrange(10**12):012}"], ["JPY", "0.006712"]]
    if dated_rates:
        days = [date(2023, 12, 29) + timedelta(days=n) for n in range(0, 380, 9)]
        rates = [[code, f"{rate[:5]}{random.randrange(10**6)}", str(day)] for code, rate in rates for day in days]
    return {
        "customers": twice(customers),
        "orders": twice(orders),
        "payments": payments,
        "refunds": deductions("R", ["", "succeeded", "succeeded", "failed", "pending"]),
        "chargebacks": deductions("K", ["won_by_customer", "won_by_customer", "won_by_merchant"]),
        "fx_rates": rates,
    }


def header(name, rows):
    return COLUMNS[name] + (["date"] if name == "fx_rates" and len(rows[0]) == 3 else [])


def save(tables, root):
    Path(root, "in").mkdir(parents=True, exist_ok=True)
    for name, rows in tables.items():
        with Path(root, "in", f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows([header(name, rows), *rows])
    return Path(root)


def expected(tables, first="0000", last="9999", by_id=False):
    """Each customer's row of metrics with money in cents, and the audit."""
    rows = {row[0]: row for row in tables["customers"]}

    def canonical(id_):
        while id_ in rows and rows[id_][1] not in ("", id_):
            id_ = rows[id_][1]
        return id_

    def cents(amount, currency, day):
        known = [row for row in tables["fx_rates"] if row[0] == currency and row[2:] <= [day]]
        exact = Fraction(amount) * 100 * (1 if currency == "USD" else Fraction(max(known, key=lambda row: row[2:])[1]))
        return int(exact + Fraction(1, 2))

    spelling, people = {}, {}
    for id_, _, name, region in tables["customers"]:
        region = spelling.setdefault((region or "Unknown").lower(), region or "Unknown")
        if id_ == canonical(id_) or canonical(id_) not in people:
            people[canonical(id_)] = (name, region)
    orders = {row[0]: row for row in tables["orders"]}
    audit, money, counted, seen, included = defaultdict(set), Counter(), defaultdict(set), set(), {}
    audit["alias_customer_ids"] = {id_ for id_ in rows if canonical(id_) != id_}

    for id_, order, amount, currency, status, day in tables["payments"]:
        key, is_inside = (order, Fraction(amount), currency, by_id and id_), first <= day <= last
        if status != "captured":
            continue
        if order and key in seen:
            audit["duplicate_payment_ids"] |= {id_} if is_inside else set()
        elif order not in orders:
            audit["orphan_payment_ids"] |= {id_} if is_inside else set()
        elif orders[order][2] == "paid" and (owner := canonical(orders[order][1])) in people:
            included[order] = owner
            if is_inside:
                money[owner, "payments"] += cents(amount, currency, day)
                counted[owner].add(order)
        seen.add(key)

    for table in "refunds", "chargebacks":
        for id_, order, amount, currency, status, day, is_reversal in set(map(tuple, tables[table])):
            if not first <= day <= last:
                continue
            is_due = order in included and status in ("", "succeeded", "won_by_customer")
            if is_due:
                money[included[order], table] += cents(amount, currency, day) * (-1 if is_reversal == "true" else 1)
            if table == "chargebacks":
                audit["included_chargeback_ids" if is_due else "excluded_chargeback_ids"].add(id_)
            elif order not in included:
                audit["refund_anomaly_ids"].add(id_)

    result = {}
    for id_, (name, region) in sorted(people.items()):
        gross, refunds, chargebacks = (money[id_, table] for table in ("payments", "refunds", "chargebacks"))
        net = gross - refunds - chargebacks
        levels = [("platinum", 50_000), ("gold", 25_000), ("silver", 1), ("dormant", 0), ("negative", net)]
        segment = next(segment for segment, least in levels if net >= least)
        result[id_] = [name, region, len(counted[id_]), gross, refunds, chargebacks, net, segment]
    return result, {key: sorted(ids) for key, ids in audit.items() if ids}
