"""Gathers the flagged rows into exceptions. That is done in the engine, as a page lists only a few of millions."""

from collections import defaultdict
from collections.abc import Iterator

from tieout.books.revenue.build import Ledger
from tieout.books.revenue.exceptions.advice import DUPLICATES, Flagged, OrderCash, what_and_action
from tieout.books.revenue.exceptions.counting_both import CountingBoth, Duplicates
from tieout.books.revenue.exceptions.kinds import kind_named
from tieout.books.runner import Runner, steps_in
from tieout.engines.sql import literal, literals, lookup
from tieout.model.exceptions import ExceptionRecord
from tieout.model.kinds import CHARGEBACK, KINDS, NOT_COMPLETED, PAYMENT, REFUND

LARGEST_FIRST = "coalesce(amount = 0, false), abs(value) desc nulls last, abs(amount) desc nulls last"
"""Those with no rate may be of any size, so they come before those with nothing at stake."""

_KEEPING_OUT = (
    "likely_match", "unknown_customer", "orphan", "cash_on_unpaid_order", "order_not_paid", "paid_without_payment",
    "no_captured_payment", "order_not_included",
)  # fmt: skip
# Each may be the cause of those after it.
_CAUSES = (*_KEEPING_OUT[:3], "unfamiliar_status", *_KEEPING_OUT[3:], "possible_instalment", "duplicate")
_HAS_MOVED_MONEY = f"""(
    disposition not in ('duplicate', 'repeated') and case
        when kind = {literal(REFUND.name)} then coalesce(status, '') not in {literals(NOT_COMPLETED)}
        else coalesce(status, '') in {literals([PAYMENT.statuses[0], CHARGEBACK.statuses[0]])}
    end
)"""


class RevenueExceptions:
    """Makes the relation `revenue_exceptions`, with exception_id, kind, order_id, amount, currency and value."""

    def __init__(self, ledger: Ledger, *, lists_negative_net: bool = True) -> None:
        by_kind = "select exception, count(*) from flagged_rows group by exception"
        counts: dict[str, int] = dict(ledger.engine.rows(by_kind))
        self.flagged_row_count = sum(counts.values())
        others = sorted(counts)
        causes = {name: number for number, name in enumerate(dict.fromkeys([*_CAUSES, *others]))}
        values = {
            "lists_negative_net": literal(lists_negative_net),
            "sales": ledger.runner.values["sales"],
            "keeping_out": literals(_KEEPING_OUT),
            "cause_order": lookup("exception", causes),
            "kind_order": lookup("subject", {name: number for number, name in enumerate(KINDS)}),
            "has_moved_money": _HAS_MOVED_MONEY,
        }
        self._engine, self._currency = ledger.engine, ledger.currency.code
        self._has_duplicates = not set(others).isdisjoint(DUPLICATES)
        steps = steps_in("tieout.books.revenue", ["exceptions"])
        self._runner = Runner(ledger.engine, ledger.currency, values, steps=steps)
        ledger.runner.build("uncounted", "customer_totals")
        self._runner.build("revenue_exceptions")

    def records(self, listed: str = "revenue_exceptions", ledger_rows: str = "ledger") -> Iterator[ExceptionRecord]:
        """Give the exceptions in the relation `listed`, largest first. `ledger_rows` has all their orders' rows."""
        engine, runner = self._engine, self._runner
        if not self.flagged_row_count:
            return
        runner.provide("listed_exceptions", f"select * from {listed}")
        runner.provide("listed_parts", "select * from exception_parts semi join listed_exceptions using (exception_id)")
        runner.provide("rows_of_listed_orders", f"select * from {ledger_rows} semi join listed_parts using (order_id)")
        runner.build("order_cash", "exception_customers")
        parts_of, cash = self._parts_and_cash()
        counting_both = self._counting_both()
        query = (
            "select exception_id, order_id, amount, currency, value, customer, customer_name from listed_exceptions "
            f"inner join exception_customers using (exception_id) order by {LARGEST_FIRST}, exception_id"
        )
        for exception_id, order_id, amount, currency, value, customer, customer_name in engine.rows(query):
            parts = parts_of[exception_id]
            first = parts[0]
            what, action = what_and_action(parts, cash.get(first.order_id), counting_both)
            # Keys are made of these. They hold whatever the files are called, and whichever like row comes first.
            about = ["order", order_id] if order_id else [first.subject, first.id]
            found = sorted(f"{part.exception} {part.row_count} {part.total_amount}" for part in parts)
            yield ExceptionRecord(
                kind=kind_named(first.exception),
                facts=[*about, *found],
                what=what,
                action=action,
                amount=amount,
                currency=currency,
                value=value,
                at=f"{first.file}:{first.line}",
                customer=customer,
                customer_name=customer_name,
                order_id=order_id,
            )

    def _parts_and_cash(self) -> tuple[dict[str, list[Flagged]], dict[str | None, OrderCash]]:
        """The parts of each listed exception, and the cash of each order that they name."""
        of_part = ", ".join(f"listed_parts.{name}" for name in Flagged._fields)
        of_order = ", ".join(f"order_cash.{name}" for name in OrderCash._fields)
        query = (
            f"select exception_id, order_cash.order_id, {of_part}, {of_order} from listed_parts "
            "left join order_cash on listed_parts.order_id = order_cash.order_id order by part_number"
        )
        parts_of, cash, width = defaultdict(list), {}, len(Flagged._fields)
        for exception_id, order_id, *cells in self._engine.rows(query):
            parts_of[exception_id].append(Flagged(*cells[:width]))
            if order_id is not None:
                cash[order_id] = OrderCash(*cells[width:])
        return parts_of, cash

    def _counting_both(self) -> CountingBoth:
        rows = self._engine.rows(self._runner.query("duplicates_with_own_ids")) if self._has_duplicates else ()
        return CountingBoth([Duplicates(*row) for row in rows], self._currency)
