"""All that a person should look at in a close, each with a key that a decision can name."""

import re
from collections.abc import Iterable, Sequence

from tieout.cash.keys import SEPARATOR, digest_sql
from tieout.cash.movements import converted
from tieout.cash.proofs import Finding
from tieout.engines.sql import Value, literal, lookup
from tieout.ledger.build import Ledger
from tieout.ledger.flags import FLAGS
from tieout.ledger.period import Period
from tieout.sources.decisions import ACCEPT, Decisions

ORDER = "status desc, abs(value) desc nulls last, kind, key"
"""Open ones first, and of those the largest."""

_FINDING_COLUMNS = {
    "kind": "varchar", "identity": "varchar", "amount": "decimal(18, 4)", "currency": "varchar", "customer": "varchar",
    "order_id": "varchar", "location": "varchar", "what": "varchar", "action": "varchar", "day": "date",
    "period": "varchar", "is_proof": "boolean",
}  # fmt: skip
_ACTIONS = {
    "duplicate": "If the customer was charged twice, refund one. If it is an instalment, count it with "
    '[payments] duplicates = "payment_id".',
    "orphan": "Add its order to the orders table, or correct its order id.",
    "order_not_paid": "Correct the order's status, or check why money was given back on it.",
    "no_captured_payment": "Add the payment that it gives back.",
    "order_not_included": "Add the order and the payment that it disputes.",
    "unknown_customer": "Add the customer to the customers table.",
}
# Within a period, a refund of an earlier sale leaves its customer below zero, and nothing is wrong.
_OF_THE_LEDGER = """
with found as (from exceptions where exception <> 'negative_net' or not {has_period}),
owners as (
    select order_id, min(coalesce(canonical_customer_id, customer_id)) as customer
    from (from orders_file semi join found using (order_id))
    left join (select customer_id, canonical_customer_id from customers_file) using (customer_id)
    group by order_id
)
select
    exception as kind,
    concat_ws(chr(31), subject, id, order_id) as identity,
    amount,
    currency,
    value,
    if(subject = 'customers', id, customer) as customer,
    order_id,
    file || ':' || line as location,
    id || ': ' || coalesce({finding} || coalesce(' (' || detail || ')', '') || '.', reason) as what,
    {action} as action
from found left join owners using (order_id)
"""
# Exceptions that are alike in everything are numbered.
_WITH_KEYS = f"""
select
    concat_ws('-', kind, period, {digest_sql("identity")}, if(nth > 1, nth, null)) as key,
    * exclude (identity, nth, period)
from (
    select *, row_number() over (partition by kind, identity, amount, currency order by what, location) as nth
    from ({{rows}})
)
"""
_WITH_DECISIONS = """
select
    * replace (coalesce(is_proof, false) as is_proof),
    if(decision is null, 'open', 'decided') as status
from ({rows}) left join accepted using (key)
"""


def list_exceptions(
    ledger: Ledger, findings: Iterable[Finding], with_keys: Sequence[str], decisions: Decisions
) -> None:
    """Make `close_exceptions` of the ledger's own, the findings, and the rows of queries that come `with_keys`.

    Its `value` is in the company's currency.
    """
    engine = ledger.engine
    engine.load_rows("findings", _FINDING_COLUMNS, (_row_of(each, ledger.period) for each in findings))
    of_findings = f"select * exclude (day, rate, rate_day) from ({converted(ledger, 'findings', 'findings')})"
    of_the_ledger = _OF_THE_LEDGER.format(
        has_period=literal(bool(ledger.period)),
        finding=f"if(is_flag, {lookup('exception', {name: flag.finding for name, flag in FLAGS.items()})}, null)",
        action=lookup("exception", _ACTIONS | {name: f"{flag.advice}." for name, flag in FLAGS.items()}),
    )
    accepted = {each.key: each for each in decisions.of(ACCEPT)}
    columns = dict.fromkeys(["key", "decision", "decided_by", "reason"], "varchar")
    engine.load_rows("accepted", columns, [(key, each.word, each.by, each.reason) for key, each in accepted.items()])
    keyed = _WITH_KEYS.format(rows=_united([of_findings, of_the_ledger]))
    engine.create_table("close_exceptions", _WITH_DECISIONS.format(rows=_united([keyed, *with_keys])))
    decided = engine.rows("select key from close_exceptions where status = 'decided'")
    decisions.applied.update(accepted[key] for (key,) in decided)


def _row_of(finding: Finding, period: Period) -> list[Value]:
    """Its amount is valued as at the period's end."""
    cells = vars(finding) | {"identity": SEPARATOR.join(map(str, finding.identity)), "location": finding.at}
    cells |= {"day": period.last, "period": None if finding.period is None else finding.period.name}
    return [cells[name] for name in _FINDING_COLUMNS]


def _united(queries: Iterable[str]) -> str:
    return " union all by name ".join(f"({query}\n)" for query in queries)


def doubts_as_findings(warnings: Sequence[str], files: Sequence[str]) -> list[Finding]:
    """What the sources' readers warn of. It means that money may be missing or doubtful."""
    return [
        Finding("doubtful_source", [_without_names(text, files)], text, "Check the file, and do as this says.")
        for text in warnings
    ]


def _without_names(text: str, files: Sequence[str]) -> str:
    """No key may rest on a file's name or a line."""
    for name in sorted(files, key=len, reverse=True):
        text = re.sub(f"{re.escape(name)}(:[0-9]+)?", "", text)
    return text
