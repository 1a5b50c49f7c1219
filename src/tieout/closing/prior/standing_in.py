"""What the signed closes give in place of the exports that rest."""

from itertools import takewhile

from tieout.books.all_sources import AllSources
from tieout.books.runner import steps_in
from tieout.closing.files import CASH_BY_DAY, SIGHTINGS
from tieout.closing.prior.kept_rows import kept_rows
from tieout.closing.prior.predecessors import Predecessors
from tieout.engines.sql import literal


def stand_in_for_resting(before: Predecessors, sources: AllSources) -> None:
    """Their daily totals, so that balances run on from any stated one, and what they say of customers."""
    runner, horizon = sources.runner, literal(before.resting.horizon)
    is_resting = f"not is_bank and account_day < {horizon}"
    signed = f"select * exclude (nth) from {kept_rows(CASH_BY_DAY, before.last)} where {is_resting}"
    runner.engine.create_table("all_days", f"from cash_by_day where not ({is_resting}) union all by name {signed}")
    runner.values |= {"horizon": horizon, "days_of_accounts": "all_days"}
    # A close that read its files in a new way has kept the sightings in all of them.
    alike = takewhile(lambda close: close.way_of_reading == before.last.way_of_reading, reversed(before.closes))
    closes = [close for close in reversed(list(alike)) if SIGHTINGS in close.manifest.outputs]
    runner.steps = {**runner.steps, "all_sightings": steps_in(__package__, ["resting"])["all_sightings"]}
    runner.values |= {"sightings": "all_sightings", "signed_sightings": kept_rows(SIGHTINGS, *closes)}
