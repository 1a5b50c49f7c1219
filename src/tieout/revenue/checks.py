"""Input that reads well but cannot be reconciled: clashing rows, alias cycles, mixed signs, unknown words, no rate."""

from collections.abc import Iterator

from tieout.engines import Engine
from tieout.engines.sql import literal
from tieout.errors import MAX_SHOWN, Problem, Problems, shown
from tieout.settings import Settings, setting_advice
from tieout.sources.rates import Rates
from tieout.sources.schemas import MONEY_TABLES, ORDERS

_DEDUCTION = {name: name for name in ("order_id", "amount", "currency", "status", "day")} | {
    "is_reversal": "coalesce(is_reversal, false)"
}
COMPARED = {
    "customers": {"canonical_customer_id": "coalesce(canonical_customer_id, id)", "name": "name", "region": "region"},
    "orders": {name: name for name in ("customer_id", "status", "amount", "currency", "placement_id")},
    "refunds": _DEDUCTION,
    "chargebacks": _DEDUCTION,
}
"""The tables whose ids are unique, and what must agree when an id is given twice."""


def check_clashes(engine: Engine, problems: Problems) -> None:
    for table, columns in COMPARED.items():
        firsts = [f"first_value({value}) over (partition by id order by row_order)" for value in columns.values()]
        pairs = ", ".join(
            f"{value} as here_{name}, {first} as there_{name}"
            for (name, value), first in zip(columns.items(), firsts, strict=True)
        )
        differs = " or ".join(f"here_{name} is distinct from there_{name}" for name in columns)
        rows, more = engine.first_rows(
            f"select * from (select row_order, file, line, id, repeats, {pairs} from {table}_repeats) as pairs "
            f"where {differs} order by row_order"
        )
        for _, file, line, key, first, *values in rows:
            name, here, there = next(
                each for each in zip(columns, values[::2], values[1::2], strict=True) if each[1] != each[2]
            )
            found = f"{shown(key)} has {shown(here)} here but {shown(there)} at {first}"
            problems.add([Problem(f"{file}:{line}", found, "Keep the right row, or give each its own id.", name)])
        problems.add([], more=more)


def check_cycles(engine: Engine, problems: Problems) -> None:
    rows, more = engine.first_rows(
        "select file, line, customer_id, alias_of from known_customers "
        "where alias_of is not null and canonical_customer_id = customer_id order by row_order"
    )
    remedy = "Make one customer in the cycle its own canonical."
    found = "{} is an alias of {}, and that chain runs in a cycle"
    problems.add(
        (
            Problem(f"{file}:{line}", found.format(shown(alias), shown(target)), remedy, "canonical_customer_id")
            for file, line, alias, target in rows
        ),
        more=more,
    )


def check_signs(engine: Engine, problems: Problems) -> Iterator[str]:
    """Refunds or chargebacks may all be written as negatives, which gives a note, but not some of them."""
    for table in "refunds", "chargebacks":
        query = f"select distinct is_negative from as_read where source = '{table}' and not is_reversal and amount <> 0"
        signs = {sign for (sign,) in engine.rows(query)}
        if len(signs) > 1:
            first = f"select file || ':' || line, amount from {table} where is_reversal is not true and amount"
            (where, amount), (other, _) = (
                engine.one_row(f"{first} {side} 0 order by row_order limit 1") for side in "<>"
            )
            found = f"{amount.normalize():f} is negative, but the amount at {other} is positive"
            remedy = "Write them all one way, and mark money given back with a column is_reversal."
            problems.add([Problem(where, found, remedy, "amount")])
        elif True in signs:
            yield f"All {table} are written as negatives. Their size is deducted."


def check_statuses(engine: Engine, settings: Settings, problems: Problems) -> list[tuple[str, str]]:
    """Each table's unfamiliar words. Payments or orders of which nothing would count because of them are refused."""
    query = "select source, status from as_read union select 'orders', status from orders group by status"
    found, unfamiliar = list(engine.rows(query)), []
    for schema in ORDERS, *MONEY_TABLES:
        table, wanted = schema.name, schema.statuses[0]
        words = {word for source, word in found if source == table} - ({None} if table == "refunds" else set())
        strange = sorted(word or "(blank)" for word in words - set(schema.statuses))
        unfamiliar += [(table, word) for word in strange]
        if strange and wanted not in words and table in ("payments", "orders"):
            (where,) = engine.one_row(f"select file || ':' || line from {table} order by row_order limit 1")
            given, strange = settings.table(table).statuses, strange[:MAX_SHOWN]
            remedy = setting_advice(table, "statuses", given | {wanted: [*given.get(wanted, []), *strange]})
            if strange == ["(blank)"]:
                remedy = setting_advice(table, "defaults", {schema.of_type("status")[0].name: wanted})
            found_words = f"none of the {table} is {wanted}, and {', '.join(map(shown, strange))} is unfamiliar"
            problems.add([Problem(where, found_words, f"{remedy} (only for what means {wanted})", "status")])
    return unfamiliar


def check_rates(engine: Engine, rates: Rates, max_age_days: int, problems: Problems) -> None:
    lacking = "disposition = 'counted' and usd_rate is null"
    for currency, count in sorted(
        engine.rows(f"select currency, sum(row_count) from placed where {lacking} group by 1")
    ):
        query = f"select file, line, day from ledger where {lacking} and currency = {literal(currency)}"
        (file, line, day), *others = engine.rows(f"{query} order by source = 'payments' desc, file, line limit 10")
        found, remedy = f"no rate for {shown(currency)}", "Add it to fx_rates.csv, as currency,usd_rate."
        if rates.is_dated:
            found += f" on {day} or in the {max_age_days} days before"
            remedy = "Add rates for those days, or raise [fx_rates] max_age_days."
        if others:
            places = ", ".join(f"{other}:{number}" for other, number, _ in others)
            found += f" (also {places}{f' and {count - 10:,} more' if count > 10 else ''})"
        problems.add([Problem(f"{file}:{line}", found, remedy, "currency")])
