"""The trades. Each fills a new firm with its rows."""

from collections import Counter
from dataclasses import replace
from datetime import date, time
from decimal import Decimal
from random import Random

from simulator.firms import agency, processors, shop, subscriptions
from simulator.life import DAY, LEDGER, RATES, Firm, Month

TRADES = {"shop": shop.live, "subscriptions": subscriptions.live, "agency": agency.live}
_HISTORY = 70 * DAY


def firm_of(seed: int, month_count: int = 3) -> Firm:
    """Live a firm's whole life. The trades take turns, seed by seed."""
    chance, trade = Random(f"life {seed}"), list(TRADES)[seed % len(TRADES)]
    months, first = [], date(chance.choice([2024, 2025]), chance.randint(1, 12), 1)
    for _ in range(month_count):
        following = (first + 31 * DAY).replace(day=1)
        months.append(Month(first, following - DAY, following + DAY * chance.randint(3, 11)))
        first = following
    currency, timezone = chance.choice([("EUR", "Europe/Berlin"), ("GBP", "Europe/London")])
    firm = Firm(trade, currency, timezone, months[0].first - _HISTORY, months)
    TRADES[trade](firm, chance)
    if firm.foreign:
        _let_the_dollar_float(firm, chance)
    if chance.random() < 0.4:
        firm.layouts[LEDGER] = ("xero trial balance", "quickbooks trial balance")
    _put_in_order(firm)
    return firm


def _let_the_dollar_float(firm: Firm, chance: Random) -> None:
    rate, firm.layouts[RATES] = Decimal("0.8500"), (RATES,)
    for day in [firm.born - DAY * days for days in (2, 1)] + firm.days():
        if day.weekday() < 5:
            rate = firm.rates[day] = rate + Decimal(chance.randint(-60, 60)) / 10_000


def _put_in_order(firm: Firm) -> None:
    """Give each row its time of day, and its account's balance after it."""
    rows, balances, counts = [], dict(firm.at_birth), Counter()
    for row in sorted(firm.rows, key=lambda row: (row.day, row.at)):
        counts[row.day, row.at] += 1
        number = counts[row.day, row.at]
        minutes = min(3 * number, 59) if row.at == processors.NIGHT else 8 * 60 + 7 * number
        balances[row.account] = balances.get(row.account, 0) + row.net
        rows.append(replace(row, at=time(*divmod(minutes, 60)), balance=balances[row.account]))
    firm.rows = rows
