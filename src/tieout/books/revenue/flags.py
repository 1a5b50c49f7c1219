"""The rows that a person should look at: each flag's, and money left out for a reason that may be a mistake."""

from collections.abc import Iterator
from string import Formatter, Template

from tieout.books.revenue.exceptions.kinds import FLAGS, OF_A_MOVEMENT, OWN_COLUMNS, Flag
from tieout.books.runner import Runner
from tieout.engines import Engine
from tieout.engines.sql import casts, literal, literals, lookup
from tieout.model.kinds import KINDS
from tieout.money import Currency, figure
from tieout.outputs.csv import amount_cell
from tieout.outputs.model import counted

_ANY_DETAIL = "coalesce(' (' || detail || ')', '')"
_IN_WORDS = {
    "row": "'It'",
    "id": "id",
    "amount": f"{amount_cell('amount')} || ' ' || currency",
    "detail": "regexp_replace(detail, '[.]+$', '')",
}
_PICKED_FROM = {
    "cash_on_unpaid_order": "uncounted",
    "possible_instalment": "uncounted",
    "unknown_customer": "ownerless_orders",
    "over_reversed": "amounts_as_read where is_reversal",
    "reused_payment_id": "shared_ids",
    "unfamiliar_status": "statuses_as_read where not is_familiar",
    "doubtful_rate": "rates where doubt is not null",
    "stale_rate": "ledger_totals where rate_day < day",
}


def find_flagged_rows(runner: Runner) -> None:
    """Make `flagged_rows`: the columns of a flag, and then `exception` (its kind), `reason` and `is_flag`."""
    runner.values["may_lack_payments"] = literal(_may_lack_payments(runner))
    # Each is cast before the union, which would otherwise choose its own types.
    types = dict.fromkeys(OWN_COLUMNS.split(", "), "varchar")
    types |= {"line": "bigint", "amount": "decimal(38, 4)", "value": f"decimal(38, {runner.values['decimals']})"}

    def flagged(columns: str, rows: str, exception: str, reason: str, *, is_flag: bool) -> str:
        found = f"(select {columns}, {exception} from ({rows}\n) as rows) as found ({OWN_COLUMNS}, exception)"
        typed = f"(select {casts(types)}, exception from {found}) as typed"
        return f"select *, {reason} as reason, {literal(is_flag)} as is_flag from {typed}"

    queries = []
    for kind in KINDS.values():
        reasons = {
            disposition.name: f"Not counted: {disposition.reason}"
            for disposition in kind.dispositions
            if disposition.needs_a_person and not disposition.has_own_flag
        }
        runner.build(f"uncounted_{kind.name}")
        rows = f"select *, repeats as detail from uncounted_{kind.name} where disposition in {literals(reasons)}"
        reason = f"{lookup('exception', reasons)} || {_ANY_DETAIL} || '.'"
        queries.append(flagged(OF_A_MOVEMENT, rows, "disposition", reason, is_flag=False))
    for name, flag in _flags_that_may_have_rows(runner).items():
        columns = Template(flag.columns).substitute(runner.values)
        queries.append(flagged(columns, runner.query(name), literal(name), _reason(flag), is_flag=True))
    runner.engine.create_table("flagged_rows", " union all ".join(queries))


def _flags_that_may_have_rows(runner: Runner) -> dict[str, Flag]:
    """Planning one takes time, though what it picks its rows from is empty."""
    runner.build("uncounted", "ownerless_orders")
    may_have_rows = dict(zip(_PICKED_FROM, runner.engine.may_have_rows(*_PICKED_FROM.values()), strict=True))
    return {name: flag for name, flag in FLAGS.items() if may_have_rows.get(name, True)}


def _reason(flag: Flag) -> str:
    """SQL for a flag's words and advice, said of one row."""
    pieces = []
    for text, field, _, _ in Formatter().parse(flag.what.removesuffix(".")):
        pieces += [literal(text), f"coalesce({_IN_WORDS[field]}, '')"] if field else [literal(text)]
    if "{detail}" not in flag.what:
        pieces.append(_ANY_DETAIL)
    return " || ".join([*pieces, literal(f". {flag.advice}")])


def _may_lack_payments(runner: Runner) -> bool:
    """False if the counts prove that each eligible order has a payment, which spares a join of the largest tables."""
    runner.build("customer_totals")
    eligible, included = runner.engine.one_row(
        "select * from (select count(*) from order_verdicts where verdict = 'eligible') as eligible "
        "cross join (select coalesce(sum(order_count), 0) from customer_totals) as included"
    )
    return bool(eligible > included)


def flag_warnings(engine: Engine, currency: Currency) -> Iterator[tuple[str, str]]:
    """What each flag found, and where its rows are listed."""
    query = (
        "select exception, count(*), count(value), sum(value), min(id), "
        "min_by(detail, id || ' ' || coalesce(detail, '')) from flagged_rows where is_flag group by exception"
    )
    found = {name: figures for name, *figures in engine.rows(query)}
    for name, flag in FLAGS.items():
        if name in found:
            rows, valued_rows, value, first, detail = found[name]
            bound = "at least " if flag.may_lack_values and valued_rows < rows else ""
            worth = "" if value is None else f", {bound}{figure(value)} {currency.code}"
            example = f"{'such as ' if rows > 1 else ''}{first}{f': {detail}' if detail else ''}"
            yield f"{flag.heading}: {counted(rows, 'row')}{worth} ({example}).", f"{name} in exceptions.csv"
