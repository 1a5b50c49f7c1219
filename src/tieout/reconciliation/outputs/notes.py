"""reconciliation_notes.md: what a controller reads before signing."""

from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path

from tieout.books.revenue.build import Ledger
from tieout.engines import Row
from tieout.model.kinds import CHARGEBACK, COUNTED, PAYMENT, REFUND, Kind
from tieout.money import ZERO, figure
from tieout.outputs.model import Table, cell_text, counted, is_number
from tieout.outputs.text import code_span, markdown
from tieout.reconciliation.files import AUDIT, EXCEPTIONS, LEDGER, NOTES
from tieout.reconciliation.outputs.views import basis, bridge_by_currency, bridge_in_value, headline_totals

_MOST_LISTED, _LARGEST = 1000, 20
_SECTIONS = (
    ("Duplicate payments", PAYMENT, ["duplicate"], AUDIT),
    ("Orphan payments", PAYMENT, ["orphan"], AUDIT),
    ("Orphan refunds", REFUND, ["orphan"], AUDIT),
    ("Refunds against cancelled orders", REFUND, ["order_not_paid"], AUDIT),
    ("Refunds against orders with no captured payment", REFUND, ["no_captured_payment"], AUDIT),
    ("Other refunds not deducted", REFUND, ["repeated", "unknown_customer", "not_completed"], LEDGER),
    ("Chargebacks deducted", CHARGEBACK, [COUNTED], AUDIT),
    ("Chargebacks not deducted", CHARGEBACK, ["repeated", "orphan", "order_not_included", "not_lost"], LEDGER),
    ("Other captured payments not counted", PAYMENT, ["order_not_paid", "unknown_customer"], EXCEPTIONS),
)


def write_notes(ledger: Ledger, folder: Path) -> None:
    totals = Table("", ["Total", ledger.currency.code], headline_totals(ledger))
    blocks = [
        "# Reconciliation notes",
        markdown(ledger.company),
        _table(totals),
        "## Revenue basis",
        *map(markdown, basis(ledger)),
    ]
    blocks += map(markdown, ledger.caveats)
    blocks += ["## Canonical customer merge", *_merges(ledger)]
    for (title, kind, dispositions, full_list), size in zip(_SECTIONS, _sizes(ledger), strict=True):
        blocks += [f"## {title}", *_rows(ledger, kind, dispositions, full_list, size)]
    blocks += ["## Flags", "\n".join(f"- {markdown(warning)}" for warning in ledger.warnings) or "None."]
    blocks += ["## Tie-out", "Every row read has one disposition, and ledger, customer and region totals agree."]
    for view in [*map(bridge_in_value, ledger.bridges.values()), bridge_by_currency(ledger)]:
        blocks += [f"### {view.title}", _table(view), view.note]
    (folder / NOTES).write_text("\n\n".join(filter(None, blocks)) + "\n", encoding="utf-8", newline="\n")


def _merges(ledger: Ledger) -> Iterator[str]:
    ledger.runner.build("alias_totals")
    count, value = ledger.engine.one_row("select count(*), sum(net_revenue) from alias_totals")
    yield _summary(ledger, count, value, AUDIT if count > _MOST_LISTED else None)
    order = "alias_id" if count <= _MOST_LISTED else f"abs(net_revenue) desc, alias_id limit {_LARGEST}"
    query = f"select alias_id, canonical_customer_id, net_revenue from alias_totals order by {order}"
    yield "\n".join(
        f"- {code_span(alias)}: {figure(net)} {ledger.currency.code} of net revenue, "
        f"merged into {code_span(canonical)} as its alias."
        for alias, canonical, net in ledger.engine.rows(query)
    )


def _sizes(ledger: Ledger) -> list[Row]:
    """Each section's count of rows, count of ids, and value."""
    queries = [
        f"select {number}, count(*), count(distinct id), sum(shown_value) from {ledger.rows_with(kind, dispositions)}"
        for number, (_, kind, dispositions, _) in enumerate(_SECTIONS)
    ]
    return [size[1:] for size in sorted(ledger.engine.rows(" union all ".join(queries)))]


def _rows(ledger: Ledger, kind: Kind, dispositions: list[str], full_list: str, size: Row) -> Iterator[str]:
    rows, code = ledger.rows_with(kind, dispositions), ledger.currency.code
    count, ids, value = size
    # One id on very many rows must not make the notes long, nor push another id out of them.
    is_long = ids > _MOST_LISTED
    yield _summary(ledger, count, value, full_list if is_long else None)
    if not count:
        return
    order = f"abs(shown_value) desc nulls last, id, file, line limit {_LARGEST}" if is_long else "id, file, line"
    first_few = "" if is_long else f"qualify row_number() over (partition by id order by file, line) <= {_LARGEST}"
    columns = "id, shown_amount, currency, shown_value, order_id, file, line, disposition, status, repeats"
    columns += ", is_processor_record"
    lines = []
    listed = ledger.engine.rows(f"select {columns} from {rows} {first_few} order by {order}")
    for id_, amount, currency, value, order_id, file, line, disposition, status, repeats, is_record in listed:
        worth = "" if currency == code else " (no rate)" if value is None else f" ({figure(value)} {code})"
        charged = f"{figure(amount, None if currency == code else 2)} {markdown(currency)}"
        on = f"on order {code_span(order_id)}" if order_id else "with no order id"
        detail = repeats or (status if disposition in ("not_lost", "not_completed") else None)
        why = kind.reason(disposition, is_processor_record=is_record)
        why += f" ({markdown(detail)})" if detail else ""
        lines.append(f"- {code_span(id_)}: {charged}{worth} {on}, at {markdown(file)}:{line}: {why}.")
    yield "\n".join(lines)


def _summary(ledger: Ledger, count: int, value: Decimal | None, full_list: str | None) -> str:
    if not count:
        return "None."
    summary = f"{counted(count, 'row')}, {figure(value or ZERO)} {ledger.currency.code}."
    return f"{summary} The largest {_LARGEST} follow; the full list is in {full_list}." if full_list else summary


def _table(table: Table) -> str:
    rows = [*table.rows, *([table.footer] if table.footer else [])]
    rule = ["--:" if any(is_number(row[at]) for row in rows) else "---" for at in range(len(table.columns))]
    lines = [table.columns, rule, *([markdown(cell_text(cell)) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
