"""A customer, an order or a movement of a saved reconciliation. Every verdict is the ledger's: no rule is restated."""

from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from tieout.audit.saved import SavedRun, named, records
from tieout.books.runner import ledger_order
from tieout.engines.duck import Duck
from tieout.engines.sql import literal
from tieout.model.kinds import COUNTED, KINDS, PAYMENT, SHOWN_DISPOSITION
from tieout.money import figure, reporting_in, trimmed
from tieout.outputs.csv import defused, python_cell
from tieout.outputs.model import Explanation, counted
from tieout.reconciliation.files import CUSTOMER_FIGURES, metric_columns
from tieout.sources.tables.imported import find_origins

Record = dict[str, Any]


class RevenueExplainer:
    def __init__(self, engine: Duck, run: SavedRun) -> None:
        self._engine, self._currency, self._runner = engine, run.currency, run.runner(engine)
        for step in "orders_file", "customers_file":
            self._runner.provide(step, run.file(step))
        self._runner.provide("customer_totals", run.customer_totals())
        self._run, self._exceptions = run, run.exceptions()

    def explain(self, id: str) -> list[Explanation]:
        with reporting_in(self._currency):
            found = [*self._customer(id), *self._order(id), *self._movements(id)]
        self._add_origins([record for answer in found for record in (answer.facts, *answer.rows) if "line" in record])
        return found

    def _add_origins(self, located: list[Record]) -> None:
        """Give each row of an imported table its line in the export."""
        for file in {record["file"] for record in located}:
            if path := self._run.imported_table(file):
                its_records = [record for record in located if record["file"] == file]
                origins = find_origins(self._engine, path, {record["line"] for record in its_records})
                for record in its_records:
                    if origin := origins.get(record["line"]):
                        record |= {"source_file": origin.file, "source_line": origin.line}

    def _customer(self, id: str) -> Iterator[Explanation]:
        canonical = self._canonical(id)
        if canonical is None:
            yield from self._unknown_customer(id)
            return
        is_own = f"canonical_customer_id = {literal(canonical)}"
        columns = metric_columns(self._currency)
        rows = f"customer_totals where canonical_customer_id = {defused(literal(canonical))} limit 1"
        (facts,) = records(self._engine, columns, rows)
        facts |= {"canonical_customer_id": canonical, "order_count": int(facts["order_count"])}
        facts |= {name: Decimal(facts[name]) for name, column in columns.items() if column in CUSTOMER_FIGURES}
        facts["merged"] = [
            f"{customer} at {file}:{line}" + (f", alias of {alias_of}" if alias_of else "")
            for customer, alias_of, file, line in self._engine.rows(
                f"select customer_id, alias_of, file, line from customers_file where {is_own} order by file, line"
            )
        ]
        net = f"{figure(facts[self._currency.column('net_revenue')])} {self._currency.code}"
        summary = "" if canonical == id else f"An alias of {canonical}, whose figures these are. "
        summary += f"Net revenue is {net}, from {counted(facts['order_count'], 'order')}."
        yield Explanation("customer", id, summary, facts | self._flags("customers", canonical), self._ledger(is_own))

    def _unknown_customer(self, id: str) -> Iterator[Explanation]:
        its_orders = f"orders_file where customer_id = {literal(id)}"
        query = f"select order_id, file, line from {its_orders} order by file, line"
        if orders := [f"{order} at {file}:{line}" for order, file, line in self._engine.rows(query)]:
            summary = "The customers table lacks it, so the money of its orders is left out."
            rows = self._ledger(f"order_id in (select order_id from {its_orders})")
            yield Explanation("customer", id, summary, {"orders": orders}, rows)

    def _order(self, id: str) -> Iterator[Explanation]:
        is_own = f"order_id = {literal(id)}"
        columns = named("file line customer_id status amount currency placement_id repeats")
        given = records(self._engine, columns, f"orders_file where {is_own} order by repeats nulls first, file, line")
        rows = self._ledger(is_own)
        if not given:
            if rows:
                summary = "The orders table lacks it, so the rows that name it are orphans."
                yield Explanation("order", id, summary, {}, rows)
            return
        order, *repeats = given
        facts = _trimmed(order) | {"canonical_customer_id": self._canonical(order["customer_id"])}
        if repeats:
            facts["repeated_at"] = [f"{repeat['file']}:{repeat['line']}" for repeat in repeats]
        yield Explanation("order", id, self._order_summary(id, facts), facts | self._flags("orders", id), rows)

    def _order_summary(self, id: str, order: Record) -> str:
        self._runner.build(payments := f"ledger_{PAYMENT.name}")
        query = f"select is_in_period from {payments} where order_id = {literal(id)} and disposition = '{COUNTED}'"
        if in_period := [is_in_period for (is_in_period,) in self._engine.rows(query)]:
            when = "" if any(in_period) else ", though none is dated in this period"
            return f"Included: it is paid and has a counted payment{when}."
        reasons = {
            "not_paid": f"its status is {order['status'] or 'blank'}, not paid",
            "unknown_customer": "its customer is not in the customers table",
            "eligible": "it has no counted payment",
        }
        return f"Not included: {reasons[self._order_verdict(id, order)]}."

    def _order_verdict(self, id: str, order: Record) -> str:
        """Run the rule for orders on this one. No saved file has the verdict on an order with no money."""
        own_row = f"orders_file where order_id = {literal(id)} and repeats is null"
        self._runner.provide("distinct_orders", f"select *, order_id as id, 1 as order_key from {own_row}")
        is_known = f"{literal(order['canonical_customer_id'])} is not null"
        owner = f"cast({literal(order['customer_id'])} as varchar) as customer_id, 1 as owner_key"
        self._runner.provide("owners", f"select {owner} where {is_known}")
        return str(self._engine.one_row(f"select verdict from ({self._runner.query('order_verdicts')})")[0])

    def _movements(self, id: str) -> Iterator[Explanation]:
        """Explain the rows with this id. They may be very many, so no query is made for a single one."""
        has_id = f"id = {literal(id)}"
        rows = self._ledger(has_id, named("canonical_customer_id status is_processor_record"))
        if not rows:
            return
        repeated = self._repeated_ids(has_id) if any(row["repeats"] for row in rows) else {}
        flags = self._flags_by_row(id)
        for row in rows:
            kind, disposition = KINDS[row.pop("source")], row["disposition"]
            outcome = kind.verb.capitalize() if disposition == COUNTED else f"Not {kind.verb}"
            reason = kind.reason(disposition, is_processor_record=bool(row.pop("is_processor_record")))
            summary = f"{outcome}: {reason}."
            if row["repeats"]:
                summary += f" It repeats {repeated[kind.name, row['repeats'], row['order_id']]} at {row['repeats']}."
            del row["id"]
            on_row = flags.get((kind.name, str(python_cell(row["file"])), str(row["line"])), [])
            reasons = [words for exception, words in on_row if exception != disposition]
            yield Explanation(kind.noun, id, summary, row | ({"flags": reasons} if reasons else {}))

    def _repeated_ids(self, condition: str) -> dict[tuple[str, str, str | None], str]:
        """The id of each row that these rows repeat, by its kind, its `file:line` and its order."""
        repeats = f"select repeats from ledger where {condition}"
        columns = "kind, file || ':' || line as location, order_id, id"
        found = self._engine.rows(f"select {columns} from ledger where location in ({repeats})")
        return {(kind, location, order_id): id for kind, location, order_id, id in found}

    def _flags_by_row(self, id: str) -> dict[tuple[str, str, str], list[tuple[str, str]]]:
        """Each exception and its reason, by subject, file and line as the exceptions' file has them."""
        flags = defaultdict(list)
        if self._exceptions:
            rows = f"({self._exceptions}) where id = {defused(literal(id))} order by exception"
            for subject, file, line, exception, reason in self._engine.rows(
                f"select subject, file, line, exception, reason from {rows}"
            ):
                flags[subject, file, line].append((exception, reason))
        return flags

    def _canonical(self, id: str | None) -> str | None:
        rows = f"customers_file where {literal(id)} in (customer_id, canonical_customer_id)"
        canonical: str | None = self._engine.one_row(f"select any_value(canonical_customer_id) from {rows}")[0]
        return canonical

    def _ledger(self, condition: str, more_columns: dict[str, str] | None = None) -> list[Record]:
        """The ledger's rows under the names that its file gives them."""
        code = self._currency.code.lower()
        columns = {
            "source": "kind", **named("id order_id day"), "amount": "shown_amount", "currency": "currency",
            f"{code}_rate": "rate", "rate_day": "rate_day", code: "shown_value",
            "disposition": SHOWN_DISPOSITION,
            **named("file line repeats"), **(more_columns or {}),
        }  # fmt: skip
        return list(
            map(_trimmed, records(self._engine, columns, f"ledger where {condition} order by {ledger_order()}"))
        )

    def _flags(self, subject: str, id: str) -> dict[str, list[str]]:
        found = [flag for (of, _, _), flags in self._flags_by_row(id).items() if of == subject for flag in flags]
        return {"flags": [reason for _, reason in sorted(found)]} if found else {}


def _trimmed(row: Record) -> Record:
    return {key: trimmed(value) if isinstance(value, Decimal) else value for key, value in row.items()}
