"""reconciliation_notes.md: what a controller reads before signing."""

from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path

from tieout.engines import Engine
from tieout.engines.sql import literals
from tieout.money import ZERO, figure
from tieout.reports.model import Table, cell_text, counted, is_number
from tieout.reports.text import code_span, markdown
from tieout.revenue.files import AUDIT, EXCEPTIONS, LEDGER
from tieout.revenue.ledger import Outcome
from tieout.revenue.outputs.views import TOTAL_NAMES, basis, bridge_by_currency, bridge_in_usd
from tieout.revenue.wording import REASONS

_MOST_LISTED, _LARGEST = 1000, 20
_SECTIONS = (
    ("Duplicate payments", "payments", ["duplicate"], AUDIT),
    ("Orphan payments", "payments", ["orphan"], AUDIT),
    ("Orphan refunds", "refunds", ["orphan"], AUDIT),
    ("Refunds against cancelled orders", "refunds", ["order_not_paid"], AUDIT),
    ("Refunds against orders with no captured payment", "refunds", ["no_captured_payment"], AUDIT),
    ("Other refunds not deducted", "refunds", ["repeated", "unknown_customer", "not_completed"], LEDGER),
    ("Chargebacks deducted", "chargebacks", ["counted"], AUDIT),
    ("Chargebacks not deducted", "chargebacks", ["repeated", "orphan", "order_not_included", "not_lost"], LEDGER),
    ("Other captured payments not counted", "payments", ["order_not_paid", "unknown_customer"], EXCEPTIONS),
)
_MERGES = """
    select alias_id as id, canonical_customer_id, coalesce(net, 0) as usd
    from aliases left join (
        select booked_as, sum(case when source = 'payments' then usd else -usd end) as net
        from ledger where booked_as is not null and disposition = 'counted' group by booked_as
    ) as brought on alias_id = booked_as
"""


def write_notes(engine: Engine, outcome: Outcome, path: Path) -> None:
    totals = Table("", ["Total", "USD"], list(zip(TOTAL_NAMES, outcome.totals, strict=True)))
    blocks = ["# Reconciliation notes", _table(totals), "## Revenue basis", *map(markdown, basis(outcome))]
    blocks += map(markdown, outcome.caveats)
    blocks += ["## Canonical customer merge", *_merges(engine)]
    for title, table, dispositions, full_list in _SECTIONS:
        blocks += [f"## {title}", *_rows(engine, table, dispositions, full_list)]
    blocks += ["## Flags", "\n".join(f"- {markdown(warning)}" for warning in outcome.warnings) or "None."]
    blocks += ["## Tie-out", "Every row read has one disposition, and ledger, customer and region totals agree."]
    for view in [*map(bridge_in_usd, outcome.bridges), bridge_by_currency(outcome.bridges)]:
        blocks += [f"### {view.title}", _table(view), view.note]
    path.write_text("\n\n".join(filter(None, blocks)) + "\n", encoding="utf-8", newline="\n")


def _merges(engine: Engine) -> Iterator[str]:
    engine.create_table("merges", _MERGES)
    count, usd = engine.one_row("select count(*), sum(usd) from merges")
    yield _summary(count, usd, AUDIT if count > _MOST_LISTED else None)
    order = "id" if count <= _MOST_LISTED else f"abs(usd) desc, id limit {_LARGEST}"
    yield "\n".join(
        f"- {code_span(alias)}: {figure(net)} USD of net revenue, merged into {code_span(canonical)} as its alias."
        for alias, canonical, net in engine.rows(f"select id, canonical_customer_id, usd from merges order by {order}")
    )


def _rows(engine: Engine, table: str, dispositions: list[str], full_list: str) -> Iterator[str]:
    rows = f"audited where source = '{table}' and disposition in {literals(dispositions)}"
    count, ids, usd = engine.one_row(f"select count(*), count(distinct id), sum(usd) from {rows}")
    # One id on very many rows must not make the notes long, nor push another id out of them.
    is_long = ids > _MOST_LISTED
    yield _summary(count, usd, full_list if is_long else None)
    order = f"abs(usd) desc nulls last, id, file, line limit {_LARGEST}" if is_long else "id, file, line"
    first_few = "" if is_long else f"qualify row_number() over (partition by id order by file, line) <= {_LARGEST}"
    columns = "id, amount, currency, usd, order_id, file, line, disposition, status, repeats"
    lines = []
    for id_, amount, currency, usd, order_id, file, line, disposition, status, repeats in engine.rows(
        f"select {columns} from {rows} {first_few} order by {order}"
    ):
        worth = "" if currency == "USD" else " (no rate)" if usd is None else f" ({figure(usd)} USD)"
        on = f"on order {code_span(order_id)}" if order_id else "with no order id"
        detail = repeats or (status if disposition in ("not_lost", "not_completed") else None)
        why = REASONS[table][disposition] + (f" ({markdown(detail)})" if detail else "")
        lines.append(
            f"- {code_span(id_)}: {figure(amount)} {markdown(currency)}{worth} {on}, at {markdown(file)}:{line}: {why}."
        )
    yield "\n".join(lines)


def _summary(count: int, usd: Decimal | None, full_list: str | None) -> str:
    if not count:
        return "None."
    summary = f"{counted(count, 'row')}, {figure(usd or ZERO)} USD."
    return f"{summary} The largest {_LARGEST} follow; the full list is in {full_list}." if full_list else summary


def _table(table: Table) -> str:
    rows = [*table.rows, *([table.footer] if table.footer else [])]
    rule = ["--:" if any(is_number(row[at]) for row in rows) else "---" for at in range(len(table.columns))]
    lines = [table.columns, rule, *([markdown(cell_text(cell)) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
