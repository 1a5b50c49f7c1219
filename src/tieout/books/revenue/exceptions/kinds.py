"""Each kind of exception in revenue: its title, what happened, and what to do."""

from collections.abc import Collection
from dataclasses import dataclass

from tieout.model.exceptions import ExceptionKind
from tieout.model.inputs import LONGEST_HOLIDAY

# What the rows of a flag's query may be, and how each gives the columns of `flagged_rows`.
OWN_COLUMNS = "subject, file, line, id, order_id, amount, currency, value, detail"
OF_A_MOVEMENT = "kind, file, line, id, order_id, shown_amount, currency, shown_value, detail"
_OF_A_CUSTOMER = "'customers', file, line, canonical_customer_id, null, net_revenue, $currency, net_revenue, null"

IF_TWICE = (
    "If the customer was charged twice, refund one. That refund is deducted, though the duplicate is not counted."
)

OF_UNPAID = ("cash_on_unpaid_order", "order_not_paid", "order_not_included")
OF_NO_PAYMENT = ("paid_without_payment", "no_captured_payment", "order_not_included")


@dataclass(frozen=True, kw_only=True)
class RevenueKind(ExceptionKind):
    """A kind whose rows are those of the disposition of its name."""

    what: str  # {row} is such as "Payment P1 of 5.00 USD". There are also {id}, {amount} and {detail}.
    advice: str
    explains: Collection[str] = ()  # Kinds that follow from this one, and need no words of their own.


@dataclass(frozen=True, kw_only=True)
class Flag(RevenueKind):
    """A kind whose rows are found by the file of its name under sql/flags, and are counted in a warning."""

    heading: str  # Of that warning. It is in the notes, whose bytes are fixed.
    columns: str = OWN_COLUMNS
    may_lack_values: bool = False  # Its total is then only a least figure.


_KINDS = (
    Flag(
        "unfamiliar_status",
        "Unfamiliar status",
        heading="Unfamiliar status words",
        what="{row} has the status {detail}, which tieout does not know. Only a refund counts even so.",
        advice="Map the word with `statuses` in tieout.toml, or fill a blank with `defaults`. "
        "That holds for every such row of the table.",
    ),
    Flag(
        "likely_match",
        "Id written two ways",
        heading="Ids with a likely match",
        what="{row} finds no match, but {detail}.",
        advice="Write the id the same way in both tables.",
        explains=("orphan", "unknown_customer", "missing_canonical", *OF_NO_PAYMENT),
    ),
    Flag(
        "possible_instalment",
        "Duplicate or instalment",
        heading="Duplicates that may be equal instalments",
        what="{row} is left out as a duplicate of the one at {detail}, but may be an instalment.",
        advice=IF_TWICE,
        columns=OF_A_MOVEMENT,
    ),
    Flag(
        "cash_on_unpaid_order",
        "Cash on an unpaid order",
        heading="Cash captured on unpaid orders",
        what="{row} is left out, because its order is cancelled or otherwise not paid.",
        advice="Unless it has been given back already, refund it or mark the order as paid.",
        explains=OF_UNPAID,
        columns=OF_A_MOVEMENT,
    ),
    Flag(
        "paid_without_payment",
        "Paid order with no payment",
        heading="Paid orders with no captured payment",
        what="{row} is marked as paid, but no payment was captured on it.",
        advice="Check that the payments are complete, or correct the order's status.",
        explains=OF_NO_PAYMENT,
        may_lack_values=True,
    ),
    Flag(
        "unknown_customer",
        "Unknown customer",
        heading="Paid orders of unknown customers",
        what="{row} belongs to a customer that the customers table lacks, so its money is left out.",
        advice="Add the customer, or correct the order.",
        explains=OF_NO_PAYMENT,
    ),
    Flag(
        "over_refunded",
        "Refunded beyond its cash",
        heading="Orders refunded beyond their cash",
        what="Order {id} gave back {amount} more than it captured.",
        advice="Look for an earlier payment that the files lack, or for money given back twice.",
    ),
    Flag(
        "over_reversed",
        "Reversal too large",
        heading="Reversals of more than was deducted",
        what="{row} reverses more than its order has had deducted.",
        advice="Add the refund or chargeback that it reverses.",
        columns=OF_A_MOVEMENT,
    ),
    Flag(
        "cash_differs",
        "Paid short or over",
        heading="Orders whose cash differs from their amount",
        what="The cash on order {id} differs from the order's amount: it is {amount} {detail}.",
        advice="Check the order's amount, and that its payments are complete.",
    ),
    Flag(
        "reused_payment_id",
        "Payment id used twice",
        heading="Counted payments that share an id",
        what="{row} has the id of another payment. Both count.",
        advice="Check that they are two payments.",
        columns=OF_A_MOVEMENT,
    ),
    Flag(
        "negative_payment",
        "Negative payment",
        heading="Negative captured payments",
        what="{row} is negative, and is counted as written.",
        advice="If it is a refund, move it to the refunds.",
        columns=OF_A_MOVEMENT,
    ),
    Flag(
        "negative_net",
        "Customer below zero",
        heading="Customers with net revenue below zero",
        what="The net revenue of {id} is {amount}.",
        advice="Check that the sale was earlier. If it was, nothing is wrong.",
        columns=_OF_A_CUSTOMER,
    ),
    Flag(
        "missing_canonical",
        "Customer with no row",
        heading="Canonical ids with no row",
        what="Customer {id} has no row, so it takes the name and region of its first alias.",
        advice="Add its row.",
        columns=_OF_A_CUSTOMER,
    ),
    Flag(
        "stale_rate",
        "Old exchange rate",
        heading="Rows with an old rate",
        what=f"{{row}} took the rate of {{detail}}, which is over {LONGEST_HOLIDAY} days older.",
        advice="Add newer rates.",
        columns=OF_A_MOVEMENT,
    ),
    Flag(
        "doubtful_rate",
        "Doubtful exchange rate",
        heading="Rates far from their currency's usual worth",
        what="The rate for {id}, which converted {amount}: {detail}.",
        advice="Check which way round it is, for how many units, in which base, and its decimal mark.",
    ),
    RevenueKind(
        "orphan",
        "Unknown order",
        what="{row} is left out, because the orders table lacks its order.",
        advice="Add the order to the orders table, or correct the order id.",
    ),
    RevenueKind(
        "order_not_paid",
        "Refund on an unpaid order",
        what="{row} is not deducted, because its order is cancelled or otherwise not paid.",
        advice="Correct the order's status, or check why money was given back on it.",
        explains=OF_UNPAID,
    ),
    RevenueKind(
        "no_captured_payment",
        "Refund with no payment",
        what="{row} is not deducted, because its order has no captured payment.",
        advice="Add the payment that it gives back.",
        explains=OF_NO_PAYMENT,
    ),
    RevenueKind(
        "order_not_included",
        "Chargeback outside revenue",
        what="{row} is not deducted, because its order is not in revenue.",
        advice="Check the order's status, its customer and its payment.",
    ),
    RevenueKind(
        "duplicate",
        "Duplicate payment",
        what="{row} is left out: the one at {detail} has the same order, amount and currency.",
        advice=IF_TWICE,
    ),
)
_BY_NAME = {kind.name: kind for kind in _KINDS}

FLAGS = {kind.name: kind for kind in _KINDS if isinstance(kind, Flag)}
"""Outputs list them in this order."""


def kind_named(name: str) -> RevenueKind:
    """Look a kind up. A new disposition is listed even before it has words here."""
    title = name.replace("_", " ").capitalize()
    return _BY_NAME.get(name) or RevenueKind(name, title, what="{row} is left out.", advice="Check the row.")
