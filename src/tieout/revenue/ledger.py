"""Run the rules in order: from loaded tables to a ledger that ties out, its totals, and its exceptions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from tieout import progress
from tieout.engines import Engine
from tieout.engines.sql import literal, literals, lookup
from tieout.errors import Problems
from tieout.money import figure
from tieout.reports.model import counted
from tieout.revenue import checks
from tieout.revenue.bridge import Bridge, tie_out
from tieout.revenue.files import CUSTOMERS, LEDGER, ORDERS
from tieout.revenue.period import Period
from tieout.revenue.sql import read_sql
from tieout.revenue.wording import FLAGS, REASONS
from tieout.settings import Settings
from tieout.sources.tables import Tables

_NEEDS_A_PERSON = (
    "duplicate",
    "orphan",
    "order_not_paid",
    "unknown_customer",
    "no_captured_payment",
    "order_not_included",
)
_EXCEPTION = (
    "source, file, line, id, order_id, cast(amount as decimal(38, 4)) as amount, currency, "
    "cast(usd as decimal(38, 2)) as usd"
)


class Span(NamedTuple):
    table: str
    first: date
    last: date


@dataclass(frozen=True)
class Outcome:
    """What a run found, beside the tables that it leaves in the engine."""

    period: Period
    bridges: list[Bridge]
    spans: list[Span]
    notes: list[str]
    warnings: list[str]
    caveats: Sequence[str] = ()  # What the import that made the tables could not know.

    @property
    def totals(self) -> tuple[Decimal, Decimal, Decimal, Decimal]:
        """Gross, refunds, chargebacks and net."""
        gross, refunds, chargebacks = (bridge.reported for bridge in self.bridges)
        return gross, refunds, chargebacks, gross - refunds - chargebacks


def build_ledger(engine: Engine, tables: Tables, settings: Settings, period: Period, folder: Path) -> Outcome:
    """The ledger, orders and customers are written to `folder`, and all that follows is read back from there."""
    values = {
        "first_day": f"cast({literal(period.first)} as date)",
        "last_day": f"cast({literal(period.last)} as date)",
        "has_period": literal(bool(period)),
        "has_daily_rates": literal(tables.rates.is_daily),
        "max_age_days": literal(settings.fx_rates.max_age_days),
        "ids_must_match": literal(settings.payments.duplicates == "payment_id"),
        "platinum": literal(settings.segments.platinum),
        "gold": literal(settings.segments.gold),
    }

    def rule(name: str) -> tuple[str, str]:
        return name, read_sql(f"rules/{name}", values)

    progress.report("Checking ids", 0, 5)
    problems = Problems()
    engine.declare_words("term", [*REASONS, *(name for each in REASONS.values() for name in each)])
    for table in checks.COMPARED:
        engine.keep_shared(shared_ids := f"{table}_shared_ids", table, "id")
        engine.create_table(f"{table}_repeats", read_sql("rules/repeats", {"table": table, "shared_ids": shared_ids}))
    checks.check_clashes(engine, problems)
    is_walkable = not problems.count  # With two rows for one alias, the walk might never end.
    engine.create_table(*rule("as_read"))
    notes = list(checks.check_signs(engine, problems))
    unfamiliar = checks.check_statuses(engine, settings, problems)
    if is_walkable:
        engine.create_table(*rule("aliases"))
        engine.create_table(*rule("known_customers"))
        checks.check_cycles(engine, problems)
    problems.raise_if_any()

    progress.report("Placing orders", 1, 5)
    engine.create_table(*rule("canonical_customers"))
    engine.create_table(*rule("owners"))
    engine.create_view(*rule("distinct_orders"))
    engine.create_view(*rule("known_orders"))
    kept = "file, line, customer_id, alias_of, canonical_customer_id, name, region, repeats"
    engine.write_parquet("saved_customers", f"select {kept} from known_customers", folder / CUSTOMERS)
    engine.write_parquet(*rule("saved_orders"), folder / ORDERS)

    progress.report("Placing payments", 2, 5)
    rate_columns = {"currency": "varchar", "day": "date", "usd_rate": "decimal(18, 12)"}
    engine.load_rows("fx_rates", rate_columns, [("USD", None, 1), *(rate[:3] for rate in tables.rates.rates)])
    engine.create_view(*rule("captured_payments"))
    engine.keep_shared("shared_payments", "captured_payments", "order_id, amount, currency, matched_id")
    for name in "day_rates", "matching_payments", "claimed_orders":
        engine.create_table(*rule(name))
    for name in "payment_fates", "refund_fates", "chargeback_fates":
        engine.create_view(*rule(name))
    engine.write_parquet(*rule("ledger"), folder / LEDGER)
    engine.create_table(*rule("placed"))
    checks.check_rates(engine, tables.rates, settings.fx_rates.max_age_days, problems)
    problems.raise_if_any()

    progress.report("Tying out", 3, 5)
    for name in "included_orders", "customer_metrics", "region_summary", "audited":
        engine.create_table(*rule(name))
    bridges = tie_out(engine, tables, settings.fx_rates.max_age_days)

    progress.report("Looking for exceptions", 4, 5)
    engine.create_view(*rule("period_orders"))
    engine.create_table(*rule("ownerless_orders"))
    engine.load_rows("unfamiliar", {"source": "varchar", "word": "varchar"}, unfamiliar)
    values["has_unfamiliar"] = literal(bool(unfamiliar))
    engine.keep_shared("shared_payment_ids", "payments", "id")
    for flag in FLAGS:
        engine.create_table(
            f"flag_{flag}", f"select {_EXCEPTION}, detail from ({read_sql(f'flags/{flag}', values)}\n) as found"
        )
    engine.create_table("exceptions", _exceptions())
    query = "select source, min(day), max(day) from as_read where day is not null group by source"
    spans = sorted(map(Span._make, engine.rows(query)), key=lambda span: list(REASONS).index(span.table))
    return Outcome(period, bridges, spans, notes, [*tables.warnings, *_uncovered(period, spans), *_flagged(engine)])


def _exceptions() -> str:
    """SQL for the rows that need a person: each flag, and the money left out for a reason that may be a mistake."""
    reasons = {
        f"{table} {name}": f"Not counted: {reason}" for table, each in REASONS.items() for name, reason in each.items()
    }
    reason = lookup("source || ' ' || disposition", reasons)
    left_out = (
        f"select {_EXCEPTION}, repeats as detail, disposition as kind, {reason} as reason, false as is_flag "
        f"from audited where disposition in {literals(_NEEDS_A_PERSON)} "
        "and not (source = 'payments' and disposition = 'order_not_paid')"  # That one is a flag.
    )
    flags = (f"select *, '{name}', {literal(flag.reason)}, true from flag_{name}" for name, flag in FLAGS.items())
    return " union all ".join([left_out, *flags])


def _flagged(engine: Engine) -> Iterator[str]:
    query = (
        "select kind, count(*), sum(usd), min(id), min_by(detail, id || ' ' || coalesce(detail, '')) "
        "from exceptions where is_flag group by kind"
    )
    found = {kind: figures for kind, *figures in engine.rows(query)}
    for name, flag in FLAGS.items():
        if name in found:
            rows, usd, first, detail = found[name]
            worth = "" if usd is None else f", {figure(usd)} USD"
            example = f"{'such as ' if rows > 1 else ''}{first}{f': {detail}' if detail else ''}"
            yield f"{flag.title}: {counted(rows, 'row')}{worth} ({example}). See {name} in exceptions.csv."


def _uncovered(period: Period, spans: list[Span]) -> Iterator[str]:
    payments = next((span for span in spans if span.table == "payments"), None)
    if period and not payments:
        yield f"There are no payments, so none span the period ({period})."
    elif payments and not all(payments.first <= end <= payments.last for end in (period.first, period.last) if end):
        yield f"Payments run from {payments.first} to {payments.last}, which does not span the period ({period})."
