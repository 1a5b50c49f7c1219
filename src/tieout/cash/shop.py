"""The Shop proof: a shop's takings on a gateway are that processor's payments, on the days that both cover."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal

from tieout.cash.amounts import amount_in
from tieout.cash.proofs import Finding, Outcome, Proof
from tieout.cash.steps import ANY_PROCESSOR, TABLES_ACCOUNT
from tieout.engines import Engine
from tieout.engines.sql import literal
from tieout.ledger.period import Period
from tieout.ledger.steps import Runner

_TOTALS = """
select
    processor, currency,
    coalesce(sum(amount) filter (is_shops), 0), coalesce(sum(amount) filter (not is_shops), 0),
    currency in (select currency from source_movements where processor in (source, {any_processor}))
from takings_compared
group by processor, currency
order by processor, currency
"""
# The first payment of an amount that one side has more often than the other.
_FIRST_UNLIKE = """
select file || ':' || line, amount
from (
    select
        *,
        sum(if(is_shops, 1, -1)) over (partition by amount) as surplus,
        sum(if(is_shops, 1, -1)) over (partition by amount, day) as surplus_on_its_day
    from takings_compared
    where processor = {processor} and currency = {currency}
)
where surplus * surplus_on_its_day > 0 and is_shops = (surplus > 0)
order by day, file, line
limit 1
"""
_UNCOVERED = """
select shop, gateway, currency, sum(amount), min_by(file || ':' || line, (day, file, line))
from shop_takings
where processor is null
group by all
order by all
"""


def shop_proofs(runner: Runner, period: Period) -> Iterator[tuple[Proof, Finding | None]]:
    runner.build("shop_takings", "takings_compared")
    engine = runner.engine
    totals = list(engine.rows(_TOTALS.format(any_processor=literal(ANY_PROCESSOR))))
    converting = {processor for processor, *_, has_currency in totals if not has_currency}
    for processor, currency, shops, theirs, _ in totals:
        subject, identity = f"{processor} {currency}", (processor, currency, period)
        figures = f"The shop took {amount_in(shops, currency)} through {processor}"
        if processor == ANY_PROCESSOR:
            subject, figures = f"{TABLES_ACCOUNT} {currency}", f"The payments table has {amount_in(shops, currency)}"
        if shops == theirs:
            yield Proof("Shop", subject, "ties", f"{figures}, as the export shows."), None
            continue
        figures += f", and the export has {amount_in(theirs, currency)}"
        if processor in converting:
            what = f"{figures}. It converted some of the takings, so the two cannot be compared."
            action = "Compare the two by order, in the processor's own reports."
            yield _not_tied("unproved", subject, Finding("shop_unproved", identity, what, action, shops, currency))
        else:
            at, amount = _first_unlike(engine, processor, currency)
            what = f"{figures}: {amount_in(theirs - shops, currency)} apart. "
            what += f"They first part at {at}, where {amount_in(amount, currency)} is on one side only."
            action = "The processor's export is what was counted. Check that both are whole."
            finding = Finding("shop_differs", identity, what, action, theirs - shops, currency, at)
            yield _not_tied("differs", subject, finding)
    for shop, gateway, currency, amount, at in list(engine.rows(_UNCOVERED)):
        taken = f"{shop} took {amount_in(amount, currency)} through {gateway}"
        if shop == TABLES_ACCOUNT:
            taken = f"The payments table has {amount_in(amount, currency)}"
        what = f"{taken}. It counts, but no processor's export shows that money."
        action = "Add the processor's export for those days, if there is one."
        finding = Finding("takings_unproved", (shop, gateway, currency, period), what, action, amount, currency, at)
        yield _not_tied("unproved", f"{shop if shop == TABLES_ACCOUNT else gateway} {currency}", finding)


def _not_tied(outcome: Outcome, subject: str, finding: Finding) -> tuple[Proof, Finding]:
    return Proof("Shop", subject, outcome, finding.what, finding.action), replace(finding, is_proof=True)


def _first_unlike(engine: Engine, processor: str, currency: str) -> tuple[str, Decimal]:
    at, amount = engine.one_row(_FIRST_UNLIKE.format(processor=literal(processor), currency=literal(currency)))
    return at, amount
