"""Input that reads well but cannot be reconciled: clashing rows, alias cycles, mixed signs, unknown words, no rate."""

from collections.abc import Iterator

from tieout.books.runner import ledger_order
from tieout.engines import Engine
from tieout.engines.sql import literal
from tieout.errors import MAX_SHOWN, Location, Problem, Problems, shown
from tieout.model.kinds import KINDS, ORDER_STATUSES, PAYMENT
from tieout.settings import Settings, setting_advice

_MOST_NAMED = 10


def refuse_clashes(engine: Engine, composed_region: str, problems: Problems) -> None:
    """Rows that share an id must agree in the columns that we use."""
    movement = {name: name for name in ("order_id", "amount", "currency", "status")}
    movement |= {"date": "coalesce(cast(day as varchar), written_day)"}  # Its text, when no period needs it read.
    movement["is_reversal"] = "coalesce(is_reversal, false)"
    customer = {"canonical_customer_id": "coalesce(canonical_customer_id, id)", "name": "name"}
    customer["region"] = composed_region
    order = {name: name for name in ("customer_id", "status", "amount", "currency", "placement_id")}
    compared = {"customers": ("customers", customer), "orders": ("orders", order)}
    for kind in KINDS.values():
        if kind.has_unique_ids:
            compared[kind.name] = f"(select * from movements_as_read where kind = {literal(kind.name)})", movement
    with_shared_ids = {subject for (subject,) in engine.rows("select distinct subject from shared_ids")}
    for subject, (rows, columns) in compared.items():
        if subject in with_shared_ids:
            _refuse_clashes_in(engine, subject, rows, columns, problems)


def _refuse_clashes_in(engine: Engine, subject: str, rows: str, columns: dict[str, str], problems: Problems) -> None:
    sharing = f"(select row_order from shared_ids where subject = {literal(subject)})"
    here = [f"{value} as here_{name}" for name, value in columns.items()]
    there = [
        f"first_value({value}) over (partition by id order by row_order) as there_{name}"
        for name, value in (columns | {"file": "file", "line": "line"}).items()
    ]
    pairs = (
        f"select row_order, file, line, id, {', '.join(here + there)} "
        f"from {rows} as given inner join {sharing} as sharing using (row_order)"
    )
    differs = " or ".join(f"here_{name} is distinct from there_{name}" for name in columns)
    found, more = engine.first_rows(f"select * from ({pairs}) as pairs where {differs} order by row_order")
    for _, file, line, id_, *values, first_file, first_line in found:
        for name, ours, theirs in zip(columns, values, values[len(columns) :], strict=False):
            if ours != theirs:
                clash = f"{shown(id_)} has {shown(ours)} here but {shown(theirs)} at ", Location(first_file, first_line)
                problems.add(
                    [Problem.at(Location(file, line), clash, "Keep the right row, or give each its own id.", name)]
                )
                break
    problems.add([], more=more)


def refuse_cycles(engine: Engine, problems: Problems) -> None:
    rows, more = engine.first_rows(
        "select file, line, customer_id, alias_of from customer_rows "
        "where alias_of is not null and canonical_customer_id = customer_id order by row_order"
    )
    remedy = "Make one customer in the cycle its own canonical."
    for file, line, alias, target in rows:
        found = f"{shown(alias)} is an alias of {shown(target)}, and that chain runs in a cycle"
        problems.add([Problem.at(Location(file, line), found, remedy, "canonical_customer_id")])
    problems.add([], more=more)


def refuse_mixed_signs(engine: Engine, problems: Problems) -> Iterator[str]:
    """Money that goes out may all be written as negatives, which gives a note, but not some of it."""
    signs = set(
        engine.rows("select distinct kind, is_negative from amounts_as_read where not is_reversal and amount <> 0")
    )
    for kind in KINDS.values():
        if kind.sign > 0 or (kind.name, True) not in signs:
            continue
        if (kind.name, False) not in signs:
            yield f"All {kind.name} are written as negatives. Their size is deducted."
            continue
        rows = f"movements_as_read where kind = {literal(kind.name)} and is_reversal is not true"
        first = f"select amount, file, line from {rows} and amount {{}} 0 order by row_order limit 1"
        (amount, *where), (_, *other) = engine.one_row(first.format("<")), engine.one_row(first.format(">"))
        found = f"{amount.normalize():f} is negative, but the amount at ", Location(*other), " is positive"
        remedy = "Write them all one way, and mark money given back with a column is_reversal."
        problems.add([Problem.at(Location(*where), found, remedy, "amount")])


def refuse_unknown_words(engine: Engine, settings: Settings, problems: Problems) -> None:
    """Orders or payments of which nothing would count, when that may be only because their words are unfamiliar."""
    statuses = list(engine.rows("select subject, word, is_familiar from statuses_as_read order by word"))
    for table, rows, column, wanted in (
        ("orders", "orders", "order_status", ORDER_STATUSES[0]),
        (PAYMENT.name, f"movements_as_read where kind = {literal(PAYMENT.name)}", "status", PAYMENT.statuses[0]),
    ):
        words = {word: is_familiar for subject, word, is_familiar in statuses if subject == table}
        strange = [word for word, is_familiar in words.items() if not is_familiar][:MAX_SHOWN]
        if wanted in words or not strange:
            continue
        where = engine.one_row(f"select file, line from {rows} order by row_order limit 1")
        given, written = settings.table(table).statuses, [word for word in strange if word != "(blank)"]
        remedy = setting_advice(table, "statuses", given | {wanted: [*given.get(str(wanted), []), *written]})
        if not written:
            remedy = setting_advice(table, "defaults", settings.table(table).defaults | {column: wanted})
        found = f"none of the {table} is {wanted}, and {', '.join(map(shown, strange))} is unfamiliar"
        problems.add(
            [Problem.at(Location(*where), found, f"Keep only the words that mean {wanted}. {remedy}", "status")]
        )


def refuse_missing_rates(engine: Engine, how_to_add_one: str, max_age_days: int | None, problems: Problems) -> None:
    """`max_age_days` is None where the rates have no dates."""
    lacking = "disposition = 'counted' and is_in_period and rate is null"
    counts = engine.rows(f"select currency, sum(row_count) from ledger_totals where {lacking} group by currency")
    for currency, count in sorted(counts):
        query = f"select file, line, day from ledger where {lacking} and currency = {literal(currency)}"
        (file, line, day), *others = engine.rows(f"{query} order by {ledger_order()} limit {_MOST_NAMED}")
        found, remedy = f"no rate for {shown(currency)}", how_to_add_one
        if max_age_days is not None:
            found += f" on {day} or in the {max_age_days} days before"
            earlier = f"rates where currency = {literal(currency)} and day <= {literal(day)}"
            (latest,) = engine.one_row(f"select max(day) from {earlier}")
            if latest:
                advice = setting_advice("fx_rates", "max_age_days", (day - latest).days)
                remedy += f" Or take the rate of {latest}. {advice}"
        phrases: list[str | Location] = [found]
        for position, (other, number, _) in enumerate(others):
            phrases += ", " if position else " (also ", Location(other, number)
        if others:
            phrases.append(f" and {count - _MOST_NAMED:,} more)" if count > _MOST_NAMED else ")")
        problems.add([Problem.at(Location(file, line), phrases, remedy, "currency")])
