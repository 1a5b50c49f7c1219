"""All that a person should look at in a close, each with a key that a decision can name."""

import re
from collections.abc import Iterable, Iterator, Sequence

from tieout.cash.keys import SEPARATOR, digest_sql
from tieout.cash.movements import converted
from tieout.cash.proofs import Finding
from tieout.engines.sql import Value
from tieout.ledger.build import Ledger
from tieout.ledger.period import Period
from tieout.revenue.matters.find import LARGEST_FIRST, Matters
from tieout.revenue.matters.words import tell
from tieout.sources.decisions import ACCEPT, Decisions

ORDER = f"status desc, {LARGEST_FIRST}, kind, key"
"""Open ones first, and of those the largest."""

_FINDING_COLUMNS = {
    "kind": "varchar", "identity": "varchar", "amount": "decimal(18, 4)", "currency": "varchar", "customer": "varchar",
    "order_id": "varchar", "location": "varchar", "what": "varchar", "action": "varchar", "day": "date",
    "period": "varchar", "is_proof": "boolean",
}  # fmt: skip
_MATTER_COLUMNS = {
    "kind": "varchar", "identity": "varchar", "amount": "decimal(38, 4)", "currency": "varchar",
    "value": "decimal(38, 4)", "customer": "varchar", "order_id": "varchar", "location": "varchar", "what": "varchar",
    "action": "varchar",
}  # fmt: skip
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
    engine.load_rows("told_matters", _MATTER_COLUMNS, _rows_of_matters(ledger))
    of_the_ledger = f"select * replace (value::decimal(38, {ledger.currency.decimals}) as value) from told_matters"
    accepted = {each.key: each for each in decisions.of(ACCEPT)}
    columns = dict.fromkeys(["key", "decision", "decided_by", "reason"], "varchar")
    engine.load_rows("accepted", columns, [(key, each.word, each.by, each.reason) for key, each in accepted.items()])
    keyed = _WITH_KEYS.format(rows=_united([of_findings, of_the_ledger]))
    engine.create_table("close_exceptions", _WITH_DECISIONS.format(rows=_united([keyed, *with_keys])))
    decided = engine.rows("select key from close_exceptions where status = 'decided'")
    decisions.applied.update(accepted[key] for (key,) in decided)


def _rows_of_matters(ledger: Ledger) -> Iterator[list[Value]]:
    # Within a period, a refund of an earlier sale leaves its customer below zero, and nothing is wrong.
    matters = Matters(ledger, lists_negative_net=not ledger.period)
    matters.choose("from matters")
    for matter in matters.read():
        figures = matter.amount, matter.currency, matter.value
        where = matter.customer, matter.order_id, matter.location
        yield [matter.kind, SEPARATOR.join(map(str, matter.identity)), *figures, *where, *tell(matter)]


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
