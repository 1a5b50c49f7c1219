"""What shows, in the course of a close, that exports which rest are needed after all. The run then starts again."""

from datetime import date

from tieout.closing.prior.resting import Resting
from tieout.engines import Engine
from tieout.engines.sql import literal, literals, sql_file
from tieout.model.decisions import Decision, Decisions
from tieout.model.keys import digest_of
from tieout.model.kinds import OUTGOING_KINDS
from tieout.sources.downloads import download_of
from tieout.sources.intake import Intake
from tieout.sources.registry import days_of_sales_exports


class WakeError(Exception):
    """The exports must be read from `day` on."""

    def __init__(self, day: date = date.min) -> None:
        self.day = day


def wake_for_what_was_read(resting: Resting, last_signed_day: date, intake: Intake, decisions: Decisions) -> None:
    """Raise WakeError if today's rates, decisions or exports reach behind the horizon. `all_signed` must be there."""
    assert resting.record
    if digest_of_rates(intake.engine, last_signed_day) != resting.record.rates:
        raise WakeError
    if not set(resting.record.decisions) <= set(map(digest_of_decision, decisions.rows)):
        raise WakeError
    exports = days_of_sales_exports(intake)
    new = {file: days for file, days in exports.items() if not download_of(file, resting.unchanged)}
    unsigned = [file for file, days in exports.items() if file in new or days.last >= last_signed_day]
    values = {"files": literals(unsigned), "horizon": literal(resting.horizon), "outgoing_kinds": OUTGOING_KINDS}
    named = intake.engine.rows(sql_file(__package__, "sql/resting/days_named", **values))
    reached = [*(day or date.min for (day,) in named), *(days.first for days in new.values())]
    if reached and resting.back_to(min(reached)).downloads != resting.downloads:
        raise WakeError(min(reached))


def digest_of_rates(engine: Engine, last_day: date) -> str:
    rates = f"rates where day is null or day <= {literal(last_day)}"
    text = "string_agg(concat_ws(' ', currency, day, rate), ',' order by currency, day)"
    return str(engine.one_row(f"select sha256({text}) from {rates}")[0])


def digest_of_decision(decision: Decision) -> str:
    return digest_of(decision.substance, None, None)
