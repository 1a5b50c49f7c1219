"""What shows, in the course of a close, that exports which rest are needed after all. The run then starts again."""

from datetime import date

from tieout.closing.prior.resting import Resting, digest_of_decision, digest_of_rates
from tieout.engines import Engine
from tieout.engines.sql import literal, literals, sql_file
from tieout.model.decisions import Decisions
from tieout.model.kinds import OUTGOING_KINDS
from tieout.model.period import day_before
from tieout.sources.downloads import download_of
from tieout.sources.intake import Intake
from tieout.sources.registry import days_of_sales_exports


class WakeError(Exception):
    """The exports must be read from `day` on, or by default all of them."""

    def __init__(self, reason: str, day: date = date.min) -> None:
        self.reason, self.day = reason, day


def wake_for_rates_and_decisions(resting: Resting, last_signed_day: date, engine: Engine, decisions: Decisions) -> None:
    if not resting.record:
        return
    if digest_of_rates(engine, last_signed_day) != resting.record.rates:
        raise WakeError("A rate of the signed days has changed")
    if not set(resting.record.decisions) <= set(map(digest_of_decision, decisions.rows)):
        raise WakeError("A signed decision has been undone")


def wake_for_exports(resting: Resting, last_signed_day: date, intake: Intake) -> None:
    """Raise WakeError if those that were read reach behind the horizon. `open_signed_rows` must have run."""
    if not resting:
        return
    exports = days_of_sales_exports(intake)
    new = {file: days for file, days in exports.items() if not download_of(file, resting.unchanged)}
    to_check = [file for file, days in exports.items() if file in new or days.last >= last_signed_day]
    values = {"files": literals(to_check), "horizon": literal(resting.horizon), "outgoing_kinds": OUTGOING_KINDS}
    named = intake.engine.rows(sql_file(__package__, "sql/resting/days_named", **values))
    earliest = min([*(day or date.min for (day,) in named), *(days.first for days in new.values())], default=date.max)
    if day_before(earliest) < resting.horizon:
        raise WakeError("A recent export reaches back to old days, as a late refund does", earliest)
