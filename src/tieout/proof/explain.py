"""Why an id came to its figure, from the published files of the last run."""

from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

from tieout.book.contract import EXTRACT
from tieout.book.explain import explain_book
from tieout.engines.duck import Duck, open_duck
from tieout.engines.sql import literal
from tieout.errors import InputError, Problem, shown
from tieout.money import figure, trimmed
from tieout.proof.saved import has_reconciliation, open_run, records, run_folders
from tieout.reports.csv import defused
from tieout.reports.model import Explanation, counted
from tieout.revenue.files import LEDGER_ORDER, METRIC_HEADER
from tieout.revenue.wording import REASONS
from tieout.settings import OptionalPath, workspace_root

_ROW = "source, id, order_id, day, amount, currency, usd_rate, rate_day, usd, disposition, file, line, repeats"


def explain(id: str, workspace: OptionalPath = None, *, output_dir: OptionalPath = None) -> list[Explanation]:
    """All that `id` names in the last runs of a workspace, or in `output_dir`.

    That may be a customer, alias, order, payment, refund, chargeback, placement or account. An id that names
    nothing is an InputError.
    """
    id = id.strip().encode(errors="replace").decode()
    folders = [Path(output_dir)] if output_dir else run_folders(workspace_root(workspace))
    revenue = next(filter(has_reconciliation, folders), None)
    book = next((folder for folder in folders if (folder / EXTRACT).is_file()), None)
    if not (revenue or book):
        remedy = "Run tieout reconcile or tieout extract first, or name the folder with --out."
        raise InputError(Problem(str(folders[0]), "holds no run", remedy))
    found: list[Explanation] = []
    if revenue:
        with open_duck() as engine:
            open_run(engine, revenue, ["ledger", "orders", "customers", "metrics", "exceptions"])
            found += [*_customer(engine, id), *_order(engine, id), *_money(engine, id)]
    found += explain_book(book, id) if book else []
    if not found:
        remedy = "Ids are exact: mind letter case and leading zeros."
        raise InputError(Problem(str(revenue or book), f"nothing in the last run has the id {shown(id)}", remedy))
    return found


def _customer(engine: Duck, id: str) -> Iterator[Explanation]:
    if (canonical := _canonical(engine, id)) is None:
        if orders := records(engine, "order_id, status, file, line", f"orders where customer_id = {literal(id)}"):
            summary = "The customers table lacks it, so the money of its orders is left out."
            rows = _ledger(engine, f"order_id in (select order_id from orders where customer_id = {literal(id)})")
            yield Explanation("customer", id, summary, {"orders": [_place(each, "order_id") for each in orders]}, rows)
        return
    own = f"canonical_customer_id = {literal(canonical)}"
    members = records(engine, "customer_id, alias_of, file, line", f"customers where {own} order by file, line")
    _, name, region, orders_counted, *money, segment = engine.one_row(
        f"from metrics where canonical_customer_id = {defused(literal(canonical))} limit 1"
    )
    figures = [name, region, int(orders_counted), *map(Decimal, money), segment]
    facts: dict[str, Any] = dict(zip(METRIC_HEADER, [canonical, *figures], strict=True))
    facts["merged"] = [
        _place(each, "customer_id") + (f", alias of {each['alias_of']}" if each["alias_of"] else "") for each in members
    ]
    summary = "" if canonical == id else f"An alias of {canonical}, whose figures these are. "
    summary += f"Net revenue is {figure(facts['net_revenue_usd'])} USD, from {counted(int(orders_counted), 'order')}."
    yield Explanation(
        "customer", id, summary, facts | _exceptions(engine, "customers", canonical), _ledger(engine, own)
    )


def _order(engine: Duck, id: str) -> Iterator[Explanation]:
    columns = "file, line, customer_id, status, amount, currency, placement_id, repeats"
    given = records(engine, columns, f"orders where order_id = {literal(id)} order by repeats nulls first, file, line")
    rows = _ledger(engine, f"order_id = {literal(id)}")
    if not given:
        if rows:
            yield Explanation("order", id, "The orders table lacks it, so the rows that name it are orphans.", {}, rows)
        return
    order, *repeats = given
    order["canonical_customer_id"] = _canonical(engine, order["customer_id"])
    payments = {row["disposition"] for row in rows if row["source"] == "payments"}
    if "counted" in payments:
        summary = "Included: it is paid and has a counted payment."
    elif order["status"] != "paid":
        summary = f"Not included: its status is {order['status'] or 'blank'}, not paid."
    elif order["canonical_customer_id"] is None:
        summary = "Not included: its customer is not in the customers table."
    else:
        summary = "Not included: it has no counted payment"
        summary += " in the period." if "outside_period" in payments else "."
    facts = _tidy(order) | ({"repeated_at": [_place(each) for each in repeats]} if repeats else {})
    yield Explanation("order", id, summary, facts | _exceptions(engine, "orders", id), rows)


def _money(engine: Duck, id: str) -> Iterator[Explanation]:
    for row in _ledger(engine, f"id = {literal(id)}", "canonical_customer_id, status"):
        table, disposition = row.pop("source"), row["disposition"]
        verb = "counted" if table == "payments" else "deducted"
        summary = f"{verb.capitalize() if disposition == 'counted' else f'Not {verb}'}: {REASONS[table][disposition]}."
        if row["repeats"]:
            same = f"source = '{table}' and file || ':' || line = {literal(row['repeats'])}"
            (first,) = engine.one_row(
                f"select id from ledger where order_id is not distinct from {literal(row['order_id'])} and {same}"
            )
            summary += f" It repeats {first} at {row['repeats']}."
        flags = _exceptions(engine, table, row.pop("id"), f"and line = '{row['line']}' and kind <> '{disposition}'")
        yield Explanation(table.removesuffix("s"), id, summary, row | flags)


def _canonical(engine: Duck, id: str | None) -> str | None:
    named = f"customers where {literal(id)} in (customer_id, canonical_customer_id)"
    canonical: str | None = engine.one_row(f"select any_value(canonical_customer_id) from {named}")[0]
    return canonical


def _ledger(engine: Duck, condition: str, *more: str) -> list[dict[str, Any]]:
    return list(
        map(_tidy, records(engine, ", ".join([_ROW, *more]), f"ledger where {condition} order by {LEDGER_ORDER}"))
    )


def _exceptions(engine: Duck, table: str, id: str, also: str = "") -> dict[str, list[str]]:
    query = f"select reason from exceptions where source = '{table}' and id = {defused(literal(id))} {also}"
    reasons = [reason for (reason,) in engine.rows(f"{query} order by kind")]
    return {"flags": reasons} if reasons else {}


def _tidy(row: dict[str, Any]) -> dict[str, Any]:
    return {key: trimmed(value) if isinstance(value, Decimal) else value for key, value in row.items()}


def _place(row: dict[str, Any], key: str | None = None) -> str:
    return f"{row[key]} at {_place(row)}" if key else f"{row['file']}:{row['line']}"
