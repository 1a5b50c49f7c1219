"""The trades. Each fills a new firm with its rows."""

from dataclasses import replace
from datetime import date, time
from random import Random

from simulator.firms import agency, processors, shop, subscriptions
from simulator.life import DAY, Firm, Month

TRADES = {"shop": shop.live, "subscriptions": subscriptions.live, "agency": agency.live}
_MONTHS = 3
_HISTORY = 70 * DAY


def firm_of(seed: int) -> Firm:
    """Live a firm's whole life. The trades take turns, seed by seed."""
    chance, trade = Random(f"life {seed}"), list(TRADES)[seed % len(TRADES)]
    months, first = [], date(chance.choice([2024, 2025]), chance.randint(1, 12), 1)
    for _ in range(_MONTHS):
        following = (first + 31 * DAY).replace(day=1)
        months.append(Month(first, following - DAY, following + DAY * chance.randint(3, 11)))
        first = following
    currency, timezone = chance.choice([("EUR", "Europe/Berlin"), ("GBP", "Europe/London")])
    firm = Firm(trade, currency, timezone, months[0].first - _HISTORY, months)
    TRADES[trade](firm, chance)
    _put_in_order(firm)
    return firm


def _put_in_order(firm: Firm) -> None:
    """Give each row its time of day, and its account's balance after it."""
    rows, balances, minutes = [], dict(firm.at_birth), {}
    for row in sorted(firm.rows, key=lambda row: (row.day, row.at)):
        minutes[row.day] = minutes.get(row.day, 8 * 60) + 7
        balances[row.account] = balances.get(row.account, 0) + row.net
        at = processors.NIGHT if row.at == processors.NIGHT else time(*divmod(minutes[row.day], 60))
        rows.append(replace(row, at=at, balance=balances[row.account]))
    firm.rows = rows
