"""The SQL files of the cash, which follow the ledger's conventions and use its runner."""

from tieout.engines.sql import literal
from tieout.ledger.period import Period
from tieout.ledger.steps import Runner, Step, steps_in
from tieout.sources.all_revenue import TABLES_PREFIX
from tieout.sources.intake import Intake

LAYERS = ("staged", "movements", "totals", "checks")
"""`staged` reads only what the sources gave. From `movements` on, the ledger must have been built."""

TABLES_ACCOUNT = "tables"
"""What stands for an account on the movements of our own tables."""

ANY_PROCESSOR = "the downloads"
"""What stands for the processor of such a movement."""


def cash_steps() -> dict[str, Step]:
    return steps_in("tieout.cash", LAYERS)


def cash_runner(intake: Intake, period: Period) -> Runner:
    values = {
        "first_day": literal(period.first_or_min),
        "last_day": literal(period.last_or_max),
        "tables_account": literal(TABLES_ACCOUNT),
        "tables_prefix": literal(TABLES_PREFIX),
        "any_processor": literal(ANY_PROCESSOR),
    }
    return Runner(intake.engine, intake.currency, values, steps=cash_steps())
