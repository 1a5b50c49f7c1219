"""From what the sources gave to a ledger that ties out, with its totals and its exceptions."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import compress
from pathlib import Path

from tieout import progress
from tieout.books.checks import tie_out
from tieout.books.likely_words import words_of_revenue
from tieout.books.revenue import refusals
from tieout.books.revenue.bridge import Bridge, read_bridges
from tieout.books.revenue.flags import find_flagged_rows, flag_warnings
from tieout.books.revenue.left_out import LeftOut, left_out_warning, read_left_out
from tieout.books.runner import VIEW_MARK, Runner, Step
from tieout.engines import Engine
from tieout.engines.sql import literal, literals, lookup
from tieout.errors import Problems
from tieout.model.inputs import LONGEST_HOLIDAY, Inputs
from tieout.model.kinds import COUNTED, KINDS, PAYMENT, Kind
from tieout.model.period import Period, Span
from tieout.money import Currency, total
from tieout.settings import Settings

_NO_DIRECT_VERDICTS = Step("rules", "direct_verdicts", f"{VIEW_MARK}\nselect * from payment_verdicts where false")


@dataclass(frozen=True)
class Ledger:
    """What a run found. Its rows and totals are relations in `runner`'s engine."""

    runner: Runner
    currency: Currency
    period: Period
    bridges: dict[Kind, Bridge]
    left_out: dict[Kind, LeftOut]
    spans: dict[Kind, Span]  # For the kinds whose dates were read.
    notes: list[str]
    doubts: list[str]  # Of the inputs.
    flagged: list[tuple[str, str]]  # What the rules found, and where a run that publishes lists it.
    caveats: Sequence[str]
    company: str  # Its name, which may be empty.

    @property
    def engine(self) -> Engine:
        return self.runner.engine

    @property
    def warnings(self) -> list[str]:
        return [*self.doubts, *(f"{found} See {listed_in}." for found, listed_in in self.flagged)]

    def rows_with(self, kind: Kind, dispositions: Sequence[str]) -> str:
        """SQL after `from` for the period's rows of a kind that have one of these dispositions."""
        rows = f"ledger_{kind.name}" if COUNTED in dispositions else f"uncounted_{kind.name}"
        self.runner.build(rows)
        return f"{rows} where is_in_period and disposition in {literals(dispositions)}"

    @property
    def totals(self) -> dict[Kind, Decimal]:
        """The reported total of each kind that is part of revenue."""
        return {kind: bridge.reported for kind, bridge in self.bridges.items() if kind.total_column}

    @property
    def values_left_out(self) -> dict[str, Decimal]:
        return {kind.name: money.value for kind, money in self.left_out.items()}

    @property
    def rows_left_out_without_rate(self) -> int:
        return sum(money.rows_without_rate for money in self.left_out.values())

    @property
    def net_revenue(self) -> Decimal:
        return total(kind.sign * reported for kind, reported in self.totals.items())


def build_ledger(engine: Engine, inputs: Inputs, settings: Settings, period: Period, folder: Path) -> Ledger:
    """The ledger is written to `folder`, and all that follows is read back from there.

    A run that publishes it must also build the other `SAVED_FILES`.
    """
    progress.report("Checking ids", 0, 4)
    runner = Runner(engine, inputs.currency, _values(engine, inputs, settings, period), folder)
    runner.row_count = inputs.row_count
    if not any(engine.count_rows("movements_as_read", ["settled_amount is not null"])):
        runner.provide("settled_movements", "select * from movements_as_read")  # There is nothing to choose.
    if inputs.sales == "orders":  # No entry is direct, and none has the columns of its sale.
        runner.steps = {**runner.steps, _NO_DIRECT_VERDICTS.name: _NO_DIRECT_VERDICTS}
    notes = _refuse_unusable_input(runner, settings)

    progress.report("Writing the ledger", 1, 4)
    runner.likely_words = words_of_revenue(runner, inputs.files)
    with runner.building("duplicates"):
        runner.build("claimed_orders")
    runner.build("ledger_file", "ledger_totals")
    problems = Problems()
    max_age_days = settings.fx_rates.max_age_days if inputs.has_dated_rates else None
    refusals.refuse_missing_rates(engine, inputs.how_to_add_a_rate, max_age_days, problems)
    problems.raise_if_any()

    progress.report("Looking for exceptions", 2, 4)
    with runner.building("retraced_customers"):
        find_flagged_rows(runner)

    progress.report("Tying out", 3, 4)
    tie_out(runner)
    spans = _spans(engine)
    doubts = [*inputs.warnings, *_uncovered(period, spans.get(PAYMENT))]
    flagged = list(flag_warnings(engine, inputs.currency))
    bridges, left_out = read_bridges(engine, inputs.currency), read_left_out(runner)
    for kind, money in left_out.items():
        flagged += [(found, "exceptions.csv") for found in left_out_warning(money, bridges[kind])]
    return Ledger(
        runner,
        inputs.currency,
        period,
        bridges,
        left_out,
        spans,
        notes,
        doubts,
        flagged,
        inputs.caveats,
        settings.company.name,
    )


def _values(engine: Engine, inputs: Inputs, settings: Settings, period: Period) -> dict[str, str]:
    """SQL for each `$name` in the steps that depends on the run."""
    subjects = {"customers": "customers", "orders": "orders"}
    subjects |= {name: f"movements_as_read where kind = {literal(name)} and not is_direct" for name in KINDS}
    return {
        "first_day": f"cast({literal(period.first)} as date)",
        "last_day": f"cast({literal(period.last)} as date)",
        "has_period": literal(bool(period)),
        "has_daily_rates": literal(inputs.has_daily_rates),
        "longest_holiday": literal(LONGEST_HOLIDAY),
        "max_age_days": literal(settings.fx_rates.max_age_days),
        "ids_must_match": literal(settings.payments.duplicates == "payment_id"),
        "platinum": literal(settings.segments.platinum),
        "gold": literal(settings.segments.gold),
        "composed_region": _composed_region(engine),
        "sales": inputs.sales,
        "amounts": "verdicts",
        "currency_days": "currency_days",
        "subjects_to_search": literals(compress(subjects, engine.may_repeat_ids(*subjects.values()))),
    }


def _composed_region(engine: Engine) -> str:
    """SQL for `region` in Unicode's composed form. Spark has no function for that, and regions are few."""
    regions = sorted(region for (region,) in engine.rows("select distinct region from customers") if region)
    composed = {region: unicodedata.normalize("NFC", region) for region in regions}
    return lookup("region", {region: form for region, form in composed.items() if form != region}, "region")


def _refuse_unusable_input(runner: Runner, settings: Settings) -> list[str]:
    """Gives notes on what was unusual, but usable."""
    engine, problems = runner.engine, Problems()
    runner.build("shared_ids", "statuses_as_read")
    refusals.refuse_clashes(engine, runner.values["composed_region"], problems)
    has_clashes = bool(problems.count)
    notes = list(refusals.refuse_mixed_signs(engine, problems))
    refusals.refuse_unknown_words(engine, settings, problems)
    if not has_clashes:  # With two rows for one alias, the walk along the aliases might never end.
        runner.build("customer_rows")
        refusals.refuse_cycles(engine, problems)
    problems.raise_if_any()
    return notes


def _spans(engine: Engine) -> dict[Kind, Span]:
    query = "select kind, min(day), max(day) from amounts_as_read where day is not null group by kind"
    found = {name: Span(first, last) for name, first, last in engine.rows(query)}
    return {kind: found[name] for name, kind in KINDS.items() if name in found}


def _uncovered(period: Period, payments: Span | None) -> Iterator[str]:
    if period and not payments:
        yield f"There are no payments, so none span the period ({period})."
    elif payments and not all(payments.first <= end <= payments.last for end in (period.first, period.last) if end):
        yield f"Payments run from {payments.first} to {payments.last}, which does not span the period ({period})."
