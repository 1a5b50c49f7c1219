"""What the signed closes give in place of exports that rest, or that have been put away."""

from itertools import takewhile

from tieout.books.all_sources import AllSources
from tieout.books.runner import steps_in
from tieout.closing.files import CASH_BY_DAY, SIGHTINGS
from tieout.closing.prior.kept_rows import kept_rows
from tieout.closing.prior.predecessors import Predecessors
from tieout.closing.prior.unchanged import reads_as_today
from tieout.engines.sql import literal


def carry_sightings(before: Predecessors, sources: AllSources) -> None:
    """A customer keeps the name and country that were first signed, until the files are read in a new way."""
    alike = takewhile(lambda close: reads_as_today(close, sources.space), reversed(before.closes))
    if closes := [close for close in reversed(list(alike)) if SIGHTINGS in close.manifest.outputs]:
        runner = sources.runner
        runner.steps = {**runner.steps, "all_sightings": steps_in(__package__, ["resting"])["all_sightings"]}
        runner.values |= {"sightings": "all_sightings", "signed_sightings": kept_rows(SIGHTINGS, *closes)}


def carry_daily_totals(before: Predecessors, sources: AllSources) -> None:
    """Those of the days that rest, so that a balance runs on from any stated one."""
    if before.resting:
        runner, horizon = sources.runner, literal(before.resting.horizon)
        is_resting = f"not is_bank and account_day < {horizon}"
        signed = f"select * exclude (nth) from {kept_rows(CASH_BY_DAY, before.last)} where {is_resting}"
        runner.engine.create_table("all_days", f"from cash_by_day where not ({is_resting}) union all by name {signed}")
        runner.values |= {"horizon": horizon, "days_of_accounts": "all_days"}
