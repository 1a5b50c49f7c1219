"""What each disposition and flag means, in the words that every output uses."""

from typing import NamedTuple

_NO_ORDER = "its order is not in the orders table"
_REPEATED = "it repeats an earlier row"
_NOT_PAID = "its order is cancelled or otherwise not paid"
_NO_CUSTOMER = "its order's customer is not in the customers table"
_OUTSIDE = {"outside_period": "it is dated outside the period"}

REASONS = {
    "payments": {
        **_OUTSIDE,
        "not_captured": "it was not captured",
        "duplicate": "an earlier captured payment has the same order, amount and currency",
        "orphan": _NO_ORDER,
        "order_not_paid": _NOT_PAID,
        "unknown_customer": _NO_CUSTOMER,
        "counted": "it was captured on a paid order",
    },
    "refunds": {
        **_OUTSIDE,
        "repeated": _REPEATED,
        "orphan": _NO_ORDER,
        "order_not_paid": _NOT_PAID,
        "no_captured_payment": "its order has no captured payment",
        "unknown_customer": _NO_CUSTOMER,
        "not_completed": "it was not completed",
        "counted": "it is a refund of an included order",
    },
    "chargebacks": {
        **_OUTSIDE,
        "repeated": _REPEATED,
        "orphan": _NO_ORDER,
        "order_not_included": "its order is not included in revenue",
        "not_lost": "the customer has not won it",
        "counted": "the customer won it, on an included order",
    },
}
"""Each table's dispositions, in the order in which they apply."""

BASIS = (
    "Revenue is cash collected: captured payments on paid orders, with any tax in it and before the processor's fees. "
    "An order's own amount is never revenue. Net is gross less refunds and lost chargebacks on those orders. "
    "Each row is converted to USD exactly and rounded to the cent, half away from zero, and every total is a sum of "
    "those cents."
)


class Flag(NamedTuple):
    title: str
    reason: str


FLAGS = {
    "unfamiliar_status": Flag(
        "Unfamiliar status words",
        "Its status is unfamiliar, so it is not counted (a refund is still deducted). Map the word with `statuses` "
        "in tieout.toml",
    ),
    "likely_match": Flag(
        "Ids with a likely match", "Its id finds no match, but would without letter case, leading zeros or a final .0"
    ),
    "possible_instalment": Flag(
        "Duplicates that may be equal instalments",
        'Left out as a duplicate, but it may be an instalment. [payments] duplicates = "payment_id" would count it',
    ),
    "cash_on_unpaid_order": Flag(
        "Cash captured on unpaid orders", "Cash was captured, but the order is not paid. Refund it, or mend the order"
    ),
    "unknown_customer": Flag(
        "Paid orders of unknown customers", "The customers table lacks this order's customer, so its money is left out"
    ),
    "over_refunded": Flag(
        "Orders refunded beyond their cash", "Refunds and chargebacks exceed what the order captured, by this amount"
    ),
    "over_reversed": Flag("Reversals of more than was deducted", "It gives back more than its order has had deducted"),
    "cash_differs": Flag(
        "Orders whose cash differs from their amount", "Captured cash differs from the order's amount, by this amount"
    ),
    "reused_payment_id": Flag("Counted payments that share an id", "Another counted payment has this id. Both count"),
    "negative_payment": Flag("Negative captured payments", "The payment is negative, and is counted as written"),
    "negative_net": Flag("Customers with net revenue below zero", "Refunds and chargebacks exceed gross revenue"),
    "missing_canonical": Flag(
        "Canonical ids with no row", "This canonical id has no row, so it takes the name and region of its first alias"
    ),
    "stale_rate": Flag("Rows with an old rate", "The latest daily rate is more than five days older than the row"),
}
"""Each is found by the SQL file of its name under flags/."""
