"""A made-up recruitment firm's book. The same size and seed always give the same one."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from itertools import chain, cycle
from random import Random
from typing import Any, Literal

Json = dict[str, Any]
Order = Literal["id", "-id", "updated_at", "-updated_at"]

_FIRST_STAMP, _LAST_STAMP = datetime(2025, 1, 1, tzinfo=UTC), datetime(2026, 1, 1, tzinfo=UTC)


def _split(text: str) -> list[str]:
    return text.split(", ")


_TOWNS = _split(
    "Alderwick, Ashgrove, Birchmoor, Bramleigh, Calderbank, Copperfen, Dunmarsh, Eastmere, Elmstow, Fairholt, "
    "Fernbrook, Glenharrow, Halewood, Harrowgate, Ivelmere, Kestrelby, Larchmont, Lindenby, Marlstone, Netherby, "
    "Northam, Oakhollow, Pennard, Quarrendon, Redfern, Saltmarsh, Stonereach, Thornbury, Westerlea, Wrenfield"
)
_SUFFIXES = _split("Ltd, Group, Inc, Partners, & Co, Holdings")
_INDUSTRIES = {  # What its firms are called, and whom they hire.
    "technology": ("Systems, Software, Labs", "Backend Engineer, Data Scientist, Product Manager, Security Lead"),
    "finance": ("Capital, Assurance, Wealth", "Financial Controller, Risk Analyst, Actuary, Compliance Officer"),
    "healthcare": ("Health, Clinics, Biosciences", "Clinical Lead, Pharmacist, Practice Manager, Research Nurse"),
    "retail": ("Stores, Outfitters, Grocers", "Category Buyer, Store Manager, Head of E-commerce, Merchandiser"),
    "logistics": ("Freight, Shipping, Couriers", "Fleet Manager, Supply Planner, Customs Broker, Depot Manager"),
    "manufacturing": ("Engineering, Works, Plastics", "Plant Manager, Quality Engineer, Process Engineer, Toolmaker"),
    "energy": ("Power, Renewables, Solar", "Grid Engineer, Energy Trader, Site Manager, Safety Adviser"),
}
_ROLES = {industry: _split(roles) for industry, (_, roles) in _INDUSTRIES.items()}
_GIVEN_NAMES = _split(
    "Aisha, Amara, Ben, Chloé, Daniel, Elena, Farid, Grace, Hana, Imran, Jonas, Kofi, Lucía, Mateo, Mei, Niamh, "
    "Oliver, Priya, Rafael, Sofia, Tomasz, Uma, Victor, Wanjiru, Yusuf, Zoë"
)
_FAMILY_NAMES = _split(
    "Adeyemi, Bergström, Chen, Costa, Dubois, Evans, Fischer, García, Haddad, Ito, Jensen, Kowalski, Larsen, Mensah, "
    "Müller, Nair, Novak, O'Brien, Okafor, Patel, Quinn, Rossi, Singh, Tanaka, Walsh, Yilmaz"
)
_STAGES = ["placed"] * 13 + _split("sourced, submitted, interviewing, interviewing, offered, offered, fell_through")
_CASES = _split("deleted, inactive, rebranded, new, unknown status, unlisted, reactivated, long inactive")


@dataclass
class Tenant:
    """Records as the API gives them, with fees as Decimals. Change them through the methods, which keep the order."""

    placements: list[Json]
    accounts: list[Json]
    unlisted: set[str] = field(default_factory=set)  # Accounts that only a look-up by id finds.
    stale_accounts: list[Json] = field(default_factory=list)
    now: datetime = _LAST_STAMP
    seed: int = 1
    months_passed: int = 0
    _listings: dict[tuple[str, str, str], list[Json]] = field(default_factory=dict, repr=False)

    def snapshot(self) -> Json:
        """The weekly snapshot, from before the latest closures, rebrands and new accounts."""
        return {"account_count": len(self.stale_accounts), "accounts": self.stale_accounts}

    def listing(self, name: str, order: Order, since: str = "") -> list[Json]:
        if (name, order, since) not in self._listings:
            records = self.placements if name == "placements" else self.accounts
            key = order.lstrip("-")
            self._listings[name, order, since] = sorted(
                (record for record in records if record["updated_at"] >= since and record["id"] not in self.unlisted),
                key=lambda record: (record[key], record["id"]),
                reverse=order.startswith("-"),
            )
        return self._listings[name, order, since]

    def update(self, record: Json, **changes: Any) -> None:
        self.now += timedelta(seconds=1)
        record.update({"updated_at": _stamp(self.now)} | changes)
        self._listings.clear()

    def add(self, records: list[Json], record: Json, **changes: Any) -> None:
        added = dict(record)
        records.append(added)
        self.update(added, **changes)

    def remove(self, records: list[Json], record: Json) -> None:
        records.remove(record)
        self._listings.clear()


def make_tenant(placements: int, seed: int = 1) -> Tenant:
    random, tenant = Random(seed), Tenant([], [], seed=seed)
    account_count = max(12, min(placements // 7, 1000 + placements // 50))
    cases = chain(_CASES, cycle(case for case in _CASES if case != "unlisted"))
    for number in range(1, account_count + 1):
        is_special = number % 3 == 0 if number <= 3 * len(_CASES) else random.random() < 0.08
        _add_account(tenant, random, number, next(cases) if is_special else "")
    never_issued = {"id": f"client_{account_count + 900:04}", "industry": "technology"}
    for number in range(1, placements + 1):
        account = tenant.accounts[number - 1] if number <= account_count else random.choice(tenant.accounts)
        account = never_issued if number % 173 == 0 else account
        tenant.placements.append(make_placement(random, number, account))
    return tenant


def make_placement(random: Random, number: int, account: Json) -> Json:
    # Salary times commission, in cents.
    cents = random.randrange(280, 1400) * random.choice((1500, 1750, 1825, 2000, 2250))
    return {
        "id": f"plc_{number:05}",
        "client_id": account["id"],
        "candidate_name": f"{random.choice(_GIVEN_NAMES)} {random.choice(_FAMILY_NAMES)}",
        "role_title": random.choice(_ROLES[account["industry"]]),
        "stage": random.choice(_STAGES),
        "fee_amount": None if number % 43 == 0 else Decimal(0 if number % 89 == 0 else cents).scaleb(-2),
        "is_deleted": number % 47 == 0,
        "updated_at": _random_stamp(random),
    }


def make_new_name(random: Random, industry: str) -> str:
    """A name that no account of a new tenant has."""
    trade = random.choice(_split(_INDUSTRIES[industry][0]))
    return f"{random.choice(_FAMILY_NAMES)} {random.choice(_TOWNS)} {trade} {random.choice(_SUFFIXES)}"


def _add_account(tenant: Tenant, random: Random, number: int, case: str) -> None:
    industry = random.choice(list(_INDUSTRIES))
    trade = random.choice(_split(_INDUSTRIES[industry][0]))
    name, former_name = (f"{town} {trade} {random.choice(_SUFFIXES)}" for town in random.sample(_TOWNS, 2))
    account = {"name": name, "industry": industry, "status": "active", "is_deleted": False}
    stale = {"client_id": f"client_{number:04}"} | account
    match case:
        case "deleted":
            account["is_deleted"] = True
        case "inactive":
            account["status"] = "inactive"
        case "long inactive":
            account["status"] = stale["status"] = "inactive"
        case "reactivated":
            stale["status"] = "inactive"
        case "unknown status":
            account["status"] = "suspended"
        case "rebranded":
            stale["name"] = former_name
        case "unlisted":
            tenant.unlisted.add(f"client_{number:04}")
    tenant.accounts.append({"id": stale["client_id"], **account, "updated_at": _random_stamp(random)})
    if case not in ("new", "unlisted"):
        tenant.stale_accounts.append(stale)


def _random_stamp(random: Random) -> str:
    return _stamp(_FIRST_STAMP + (_LAST_STAMP - _FIRST_STAMP) * random.random())


def _stamp(moment: datetime) -> str:
    return moment.isoformat(timespec="seconds").replace("+00:00", "Z")
