"""A month in the life of a tenant. The same size, seed and number of months always give the same book."""

from dataclasses import dataclass
from datetime import timedelta
from random import Random

from tieout.outputs.model import counted
from tieout.sandbox.tenant import Json, Tenant, make_new_name, make_placement

_NEXT_STAGE = {"sourced": "submitted", "submitted": "interviewing", "interviewing": "offered", "offered": "placed"}


@dataclass(frozen=True)
class Month:
    """What changed, by id."""

    number: int
    added: list[str]
    advanced: list[str]  # Each by one stage.
    fell_through: list[str]  # Some had been placed.
    renamed: list[str]
    merged: dict[str, str]  # An account that is now deleted, and the one that took its placements.

    def __str__(self) -> str:
        return (
            f"Month {self.number}: {counted(len(self.added), 'new placement')}, {len(self.advanced):,} a stage on, "
            f"{len(self.fell_through):,} fallen through; {counted(len(self.renamed), 'account')} renamed, "
            f"{len(self.merged):,} merged."
        )


def move_on(tenant: Tenant) -> Month:
    """Let a month pass. The snapshot stays as it was, and so grows staler."""
    tenant.months_passed += 1
    tenant.now += timedelta(days=30)
    random = Random(f"{tenant.seed}, month {tenant.months_passed}")
    live = [placement for placement in tenant.placements if not placement["is_deleted"]]
    under_way = [placement for placement in live if placement["stage"] in _NEXT_STAGE]
    placed = [placement for placement in live if placement["stage"] == "placed"]
    fallen = _one_in(10, under_way, random) + _one_in(100, placed, random)
    for placement in fallen:
        tenant.update(placement, stage="fell_through")
    advanced = _one_in(2, [placement for placement in under_way if placement["stage"] in _NEXT_STAGE], random)
    for placement in advanced:
        tenant.update(placement, stage=_NEXT_STAGE[placement["stage"]])
    merged = _merge_accounts(tenant, random)
    renamed = _one_in(40, _trading_accounts(tenant), random)
    for account in renamed:
        tenant.update(account, name=make_new_name(random, account["industry"]))
    added = _add_placements(tenant, random)
    return Month(tenant.months_passed, _ids(added), _ids(advanced), _ids(fallen), _ids(renamed), merged)


def _merge_accounts(tenant: Tenant, random: Random) -> dict[str, str]:
    accounts = _trading_accounts(tenant)
    if len(accounts) < 3:
        return {}
    random.shuffle(accounts)
    merged = {}
    for _ in range(1 + len(accounts) // 200):
        absorbed, survivor = accounts.pop(), accounts.pop()
        tenant.update(absorbed, is_deleted=True)
        merged[absorbed["id"]] = survivor["id"]
    for placement in tenant.placements:
        if placement["client_id"] in merged:
            tenant.update(placement, client_id=merged[placement["client_id"]])
    return merged


def _add_placements(tenant: Tenant, random: Random) -> list[Json]:
    accounts = _trading_accounts(tenant)
    if not accounts:
        return []
    digits = (placement["id"].removeprefix("plc_") for placement in tenant.placements)
    first = 1 + max((int(number) for number in digits if number.isdecimal()), default=0)
    numbers = range(first, first + 1 + len(tenant.placements) // 12)
    added = [make_placement(random, number, random.choice(accounts)) for number in numbers]
    for placement in added:
        tenant.add(tenant.placements, placement)
    return added


def _trading_accounts(tenant: Tenant) -> list[Json]:
    return [account for account in tenant.accounts if account["status"] == "active" and not account["is_deleted"]]


def _one_in(many: int, records: list[Json], random: Random) -> list[Json]:
    """About that share of the records, and at least one if there are any."""
    return random.sample(records, min(len(records), max(1, len(records) // many)))


def _ids(records: list[Json]) -> list[str]:
    return sorted(record["id"] for record in records)
