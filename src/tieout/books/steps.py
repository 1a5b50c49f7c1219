"""The SQL files of the books, and the runner of them."""

from datetime import date

from tieout.books.model_values import values_of_the_model
from tieout.books.runner import VIEW_MARK, Runner, Step, no_rows, steps_in
from tieout.engines.duck import Duck
from tieout.engines.sql import literal, sql_file
from tieout.model.period import Period
from tieout.model.relations import AMOUNT
from tieout.reading.part import LINES_PER_FILE
from tieout.settings import Settings
from tieout.sources.intake import Intake

LAYERS = (
    "staged", "sales", "movements", "totals", "to_post", "stripe", "deferral", "splits", "postings", "catch_up",
    "period", "views", "checks",
)  # fmt: skip
"""`staged` reads only what the sources gave, and `sales` the links too. The later ones follow revenue's rules.

Each file in `postings` is a posting rule. It gives pairs of all dates, in any of the columns of `postings_file.sql`.
Each file in `catch_up` gives pairs that the ledger may have already, with `debit`, `credit`, `amount`, `currency`,
`value` and `description`, and perhaps `account`, `id`, `item`, `party`, `file` and `line`. `catch_up_pairs.sql` adds
the rest. Once a close with books is signed, they are not run.
"""

TABLES_PREFIX = "in/"
"""Before the name of each of our own tables, to tell it from a download."""

TABLES_ACCOUNT = "tables"
"""What stands for an account on the entries of our own tables."""

ANY_PROCESSOR = "the downloads"
"""What stands for the processor of such an entry."""

_NO_CUSTOMER = literal("(no customer)")
# Columns that `rule_pairs` must have, even where the only rule that gives them is left out.
_COLUMNS_OF_FEW_RULES = {"party": "varchar", "order_id": "varchar", "taxable": AMOUNT, "dated": "date"}
# A close that follows a signed one has made this already.
_NOTHING_PUT_AWAY = """
create table if not exists put_away_contents (account varchar, currency varchar, paid_in varchar, total decimal(18, 4))
"""


def steps_of_the_books() -> dict[str, Step]:
    return _with_unions(steps_in("tieout.books", LAYERS))


def leave_out(runner: Runner, *rules_and_checks: str) -> None:
    """Spare a firm those for which it has no rows. For a step that others read, see `Runner.provide_nothing`."""
    runner.steps = _with_unions({name: step for name, step in runner.steps.items() if name not in rules_and_checks})


def define_macros(engine: Duck, file: str, **values: str) -> None:
    engine.execute(sql_file(__package__, f"sql/macros/{file}", **values))


def _with_unions(steps: dict[str, Step]) -> dict[str, Step]:
    others = f"from decided_pairs union all by name {no_rows(_COLUMNS_OF_FEW_RULES)}"
    unions = {
        "rule_pairs": f"{_united(steps, 'postings')} union all by name {others}",
        "catch_up_rules": _united(steps, "catch_up"),
    }
    return steps | {name: Step("period", name, f"{VIEW_MARK}\n{query}") for name, query in unions.items()}


def _united(steps: dict[str, Step], layer: str) -> str:
    # A union of wide decimals would drop the last places of one of them.
    exact = ", ".join(f"cast({name} as {AMOUNT}) as {name}" for name in ("amount", "value"))
    return " union all by name ".join(
        f"(select * replace ({exact}), {literal(step.name)} as rule from ({step.text}))"
        for step in steps.values()
        if step.layer == layer
    )


def runner_of_the_books(intake: Intake, period: Period, settings: Settings) -> Runner:
    day, lines = _day_of_moment(settings.timezone), literal(LINES_PER_FILE)
    define_macros(intake.engine, "entries", day_of_moment=day, no_customer=_NO_CUSTOMER, lines_per_file=lines)
    define_macros(intake.engine, "tax_rates")
    intake.engine.execute(_NOTHING_PUT_AWAY)
    close = settings.close
    values = values_of_the_model() | {
        "first_day": literal(period.first_or_min),
        "last_day": literal(period.last_or_max),
        "tables_account": literal(TABLES_ACCOUNT),
        "tables_prefix": literal(TABLES_PREFIX),
        "any_processor": literal(ANY_PROCESSOR),
        "no_customer": _NO_CUSTOMER,
        # `closing/prior/standing_in.py` may replace these three.
        "horizon": literal(date.min),
        "sightings": "sightings",
        "days_of_accounts": "cash_by_day",
        "tables_are_same_money": literal(close.payments_table == "same money"),
        "takings_are_said_invoiced": literal(close.takings == "invoiced"),
        "orders_are_invoices": literal((close.orders_table or close.payments_table) == "same money"),
    }
    return Runner(intake.engine, intake.currency, values, steps=steps_of_the_books())


def _day_of_moment(zone: str | None) -> str:
    """A time that names no offset is on the company's clock already."""
    day = "cast(left(moment, 10) as date)"
    if not zone:
        return day
    has_offset = "ends_with(moment, 'Z') or (strlen(moment) > 19 and moment[-6] in ('+', '-'))"
    return f"if({has_offset}, cast(timezone({literal(zone)}, cast(moment as timestamptz)) as date), {day})"
