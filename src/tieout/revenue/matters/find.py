"""Gathers the ledger's exceptions into matters, and reads the chosen ones with their facts."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from tieout.engines.sql import literal, literals, lookup
from tieout.ledger.build import Ledger
from tieout.ledger.kinds import CHARGEBACK, KINDS, NOT_COMPLETED, PAYMENT, REFUND
from tieout.ledger.steps import Runner, steps_in
from tieout.revenue.matters.records import Flagged, Matter, OrderCash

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


class Matters:
    """Makes the relation `matters`, with the columns matter, kind, order_id, amount, currency and value."""

    def __init__(self, ledger: Ledger, *, lists_negative_net: bool = True) -> None:
        others = sorted(name for (name,) in ledger.engine.rows("select distinct exception from exceptions"))
        causes = {name: number for number, name in enumerate(dict.fromkeys([*_CAUSES, *others]))}
        values = {
            "lists_negative_net": literal(lists_negative_net),
            "keeping_out": literals(_KEEPING_OUT),
            "cause_order": lookup("exception", causes),
            "kind_order": lookup("subject", {name: number for number, name in enumerate(KINDS)}),
            "has_moved_money": _HAS_MOVED_MONEY,
        }
        self._engine = ledger.engine
        self._runner = Runner(ledger.engine, ledger.currency, values, steps=steps_in("tieout.revenue", ["matters"]))
        ledger.runner.build("uncounted", "customer_totals")
        self._runner.build("matters")

    def choose(self, query: str) -> None:
        """Make `chosen_matters` of these rows of `matters`, and `chosen_orders`."""
        self._engine.create_table("chosen_matters", query)
        # An id that was written two ways has rows under both.
        orders = "select order_id from matter_findings semi join chosen_matters using (matter)"
        self._engine.create_table("chosen_orders", f"select distinct order_id from ({orders}) as named")

    def read(self, ledger_rows: str = "ledger") -> Iterator[Matter]:
        """The chosen ones, largest first. `ledger_rows` must have all the ledger's rows of their orders."""
        self._runner.provide("rows_of_matters", f"select * from {ledger_rows} semi join chosen_orders using (order_id)")
        self._runner.build("order_cash", "matter_customers")
        own = [f"chosen.{name}" for name in Matter._fields[:5]] + ["customer", "customer_name"]
        cash = [f"cash.{name}" for name in OrderCash._fields]
        flagged = [f"flagged.{name}" for name in Flagged._fields]
        query = f"""
            select chosen.matter, {", ".join([*own, *cash, *flagged])}
            from matter_findings as flagged
            inner join (
                select *, row_number() over (order by {LARGEST_FIRST}, matter) as number from chosen_matters
            ) as chosen on flagged.matter = chosen.matter
            left join matter_customers on chosen.matter = matter_customers.matter
            left join order_cash as cash on flagged.order_id = cash.order_id
            order by chosen.number, flagged.finding_number
        """
        cash_at, flagged_at = 1 + len(own), 1 + len(own) + len(cash)
        for _, group in groupby(self._engine.rows(query), itemgetter(0)):
            rows = list(group)
            its_cash = OrderCash._make(rows[0][cash_at:flagged_at])
            all_flagged = [Flagged._make(row[flagged_at:]) for row in rows]
            yield Matter._make([*rows[0][1:cash_at], all_flagged, its_cash if its_cash.currency else None])
