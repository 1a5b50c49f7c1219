"""What a person should look at: each flag, and the money that was left out for a reason that may be a mistake."""

from collections.abc import Iterator
from string import Template
from typing import NamedTuple

from tieout.engines import Engine
from tieout.engines.sql import casts, literal, literals, lookup
from tieout.ledger.kinds import KINDS
from tieout.ledger.steps import Runner
from tieout.money import Currency, figure
from tieout.reports.model import counted

# What a flag's rows may be, and how each becomes an exception's columns.
_OWN_COLUMNS = "subject, file, line, id, order_id, amount, currency, value, detail"
_COLUMNS = f"{_OWN_COLUMNS}, exception, reason, is_flag"
_OF_A_MOVEMENT = "kind, file, line, id, order_id, shown_amount, currency, shown_value, detail"
_OF_A_CUSTOMER = "'customers', file, line, canonical_customer_id, null, net_revenue, $currency, net_revenue, null"


class Flag(NamedTuple):
    title: str
    finding: str
    advice: str
    columns: str
    may_lack_values: bool = False  # Its total is then only a least figure.

    @property
    def reason(self) -> str:
        return f"{self.finding}. {self.advice}"


FLAGS = {
    "unfamiliar_status": Flag(
        "Unfamiliar status words",
        "Its status is unfamiliar, so it is not counted (a refund is still deducted)",
        "Map the word with `statuses` in tieout.toml, or fill a blank with `defaults`",
        _OWN_COLUMNS,
    ),
    "likely_match": Flag(
        "Ids with a likely match",
        "Its id finds no match, but would without letter case, leading zeros or a final .0",
        "Write the id the same way in both tables",
        _OWN_COLUMNS,
    ),
    "possible_instalment": Flag(
        "Duplicates that may be equal instalments",
        "Left out as a duplicate, but it may be an instalment",
        '[payments] duplicates = "payment_id" would count it, if its id is its own',
        _OF_A_MOVEMENT,
    ),
    "cash_on_unpaid_order": Flag(
        "Cash captured on unpaid orders",
        "Cash was captured, but the order is not paid",
        "Unless it has been given back already, refund it or mend the order",
        _OF_A_MOVEMENT,
    ),
    "paid_without_payment": Flag(
        "Paid orders with no captured payment",
        "The order is paid, but no payment was captured on it",
        "Check that the payments are complete",
        _OWN_COLUMNS,
        may_lack_values=True,
    ),
    "unknown_customer": Flag(
        "Paid orders of unknown customers",
        "The customers table lacks this order's customer, so its money is left out",
        "Add the customer, or correct the order",
        _OWN_COLUMNS,
    ),
    "over_refunded": Flag(
        "Orders refunded beyond their cash",
        "Refunds and chargebacks exceed what the order captured, by this amount",
        "Look for an earlier payment that the files lack, or for money given back twice",
        _OWN_COLUMNS,
    ),
    "over_reversed": Flag(
        "Reversals of more than was deducted",
        "It gives back more than its order has had deducted",
        "Add the refund or chargeback that it reverses",
        _OF_A_MOVEMENT,
    ),
    "cash_differs": Flag(
        "Orders whose cash differs from their amount",
        "Captured cash differs from the order's amount, by this amount",
        "Check the order's amount, and that its payments are complete",
        _OWN_COLUMNS,
    ),
    "reused_payment_id": Flag(
        "Counted payments that share an id",
        "Another counted payment has this id. Both count",
        "Check that they are two payments",
        _OF_A_MOVEMENT,
    ),
    "negative_payment": Flag(
        "Negative captured payments",
        "The payment is negative, and is counted as written",
        "If it is a refund, move it to the refunds",
        _OF_A_MOVEMENT,
    ),
    "negative_net": Flag(
        "Customers with net revenue below zero",
        "Refunds and chargebacks exceed gross revenue",
        "That is usual where the sale was earlier",
        _OF_A_CUSTOMER,
    ),
    "missing_canonical": Flag(
        "Canonical ids with no row",
        "This canonical id has no row, so it takes the name and region of its first alias",
        "Add its row",
        _OF_A_CUSTOMER,
    ),
    "stale_rate": Flag(
        "Rows with an old rate",
        "The latest daily rate is more than five days older than the row",
        "Add newer rates",
        _OF_A_MOVEMENT,
    ),
    "doubtful_rate": Flag(
        "Rates far from their currency's usual worth",
        "The rate is far from what its currency is usually worth",
        "Check which way round it is, for how many units, in which base, and its decimal mark",
        _OWN_COLUMNS,
    ),
}
"""Each is found by the file of its name under sql/flags. Outputs list them in this order."""


def find_exceptions(runner: Runner) -> None:
    """Make `exceptions`: the columns of a flag, and then `exception`, `reason` and `is_flag`."""
    runner.values["may_lack_payments"] = literal(_may_lack_payments(runner))
    queries = []
    for kind in KINDS.values():
        listed = [each for each in kind.dispositions if each.needs_a_person and not each.has_own_flag]
        reasons = {each.name: f"Not counted: {each.reason}" for each in listed}
        runner.build(f"uncounted_{kind.name}")
        rows = f"(select *, repeats as detail from uncounted_{kind.name} where disposition in {literals(reasons)})"
        queries.append(
            f"select {_OF_A_MOVEMENT}, disposition, {lookup('disposition', reasons)}, false from {rows} as rows"
        )
    for name, flag in FLAGS.items():
        columns, rows = Template(flag.columns).substitute(runner.values), runner.query(name)
        queries.append(f"select {columns}, {literal(name)}, {literal(flag.reason)}, true from ({rows}\n) as rows")
    # Each is cast before the union, which would otherwise choose its own types.
    types = dict.fromkeys(_OWN_COLUMNS.split(", "), "varchar")
    types |= {"line": "bigint", "amount": "decimal(38, 4)", "value": f"decimal(38, {runner.values['decimals']})"}
    found = " union all ".join(
        f"select {casts(types)}, exception, reason, is_flag from ({query}) as found ({_COLUMNS})" for query in queries
    )
    reason = "reason || coalesce(' (' || detail || ')', '') || '.' as reason"
    runner.engine.create_table(
        "exceptions", f"select {_OWN_COLUMNS}, exception, {reason}, is_flag from ({found}) as found"
    )


def _may_lack_payments(runner: Runner) -> bool:
    """False if the counts prove that each eligible order has a payment, which spares a join of the largest tables."""
    runner.build("customer_totals")
    eligible, included = runner.engine.one_row(
        "select * from (select count(*) from order_verdicts where verdict = 'eligible') as eligible "
        "cross join (select coalesce(sum(order_count), 0) from customer_totals) as included"
    )
    return bool(eligible > included)


def flag_warnings(engine: Engine, currency: Currency) -> Iterator[str]:
    query = (
        "select exception, count(*), count(value), sum(value), min(id), "
        "min_by(detail, id || ' ' || coalesce(detail, '')) from exceptions where is_flag group by exception"
    )
    found = {name: figures for name, *figures in engine.rows(query)}
    for name, flag in FLAGS.items():
        if name in found:
            rows, valued_rows, value, first, detail = found[name]
            bound = "at least " if flag.may_lack_values and valued_rows < rows else ""
            worth = "" if value is None else f", {bound}{figure(value)} {currency.code}"
            example = f"{'such as ' if rows > 1 else ''}{first}{f': {detail}' if detail else ''}"
            yield f"{flag.title}: {counted(rows, 'row')}{worth} ({example}). See {name} in exceptions.csv."
