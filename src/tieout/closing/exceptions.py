"""All that a person should look at in a close, each with a key that a decision can name.

A key is made of what an exception is about and of its amount, and never of a file's name or a line. So it survives a
new download, and changes when the amount does.
"""

from collections.abc import Iterable, Sequence

from tieout.cash.movements import converted
from tieout.cash.proofs import Finding
from tieout.engines.sql import literal, lookup
from tieout.ledger.build import Ledger
from tieout.ledger.flags import FLAGS

ORDER = "status desc, abs(value) desc nulls last, kind, key"
"""Open ones first, and of those the largest."""

_FINDING_COLUMNS = {
    "kind": "varchar", "identity": "varchar", "amount": "decimal(18, 4)", "currency": "varchar", "customer": "varchar",
    "order_id": "varchar", "location": "varchar", "what": "varchar", "action": "varchar", "day": "date",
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
_WITH_KEYS = """
select
    kind || '-' || left(sha256(concat_ws(chr(31), identity, cast(amount as decimal(38, 4)), currency)), 10)
        || if(nth > 1, '-' || nth, '') as key,
    'open' as status,
    * exclude (identity, nth)
from (
    select *, row_number() over (partition by kind, identity, amount, currency order by what, location) as nth
    from ({rows})
)
"""


def list_exceptions(ledger: Ledger, findings: Iterable[Finding]) -> None:
    """Make `close_exceptions` of the findings and the ledger's own. `value` is in the company's currency."""
    rows = (
        (
            *(each.kind, "\x1f".join(map(str, each.identity)), each.amount, each.currency, each.customer),
            *(each.order_id, each.at, each.what, each.action, ledger.period.last),
        )
        for each in findings
    )
    ledger.engine.load_rows("findings", _FINDING_COLUMNS, rows)
    of_findings = f"select * exclude (day, rate, rate_day) from ({converted(ledger, 'findings', 'findings')})"
    of_the_ledger = _OF_THE_LEDGER.format(
        has_period=literal(bool(ledger.period)),
        finding=f"if(is_flag, {lookup('exception', {name: flag.finding for name, flag in FLAGS.items()})}, null)",
        action=lookup("exception", _ACTIONS | {name: f"{flag.advice}." for name, flag in FLAGS.items()}),
    )
    ledger.engine.create_table(
        "close_exceptions", _WITH_KEYS.format(rows=f"({of_findings}) union all by name ({of_the_ledger})")
    )


def doubts_as_findings(warnings: Sequence[str]) -> list[Finding]:
    """What the sources' readers warn of. It means that money may be missing or doubtful."""
    return [Finding("doubtful_source", [text], text, "Check the file, and do as this says.") for text in warnings]
