"""The kinds of row that move an account's balance. Each says here, once, what it is called and where it is posted."""

from typing import NamedTuple

from tieout.ledger.kinds import CHARGEBACK, PAYMENT, REFUND


class CashKind(NamedTuple):
    name: str
    title: str
    posted_to: str  # A key of [accounts].
    posted_against: str = "clearing"


FEE = CashKind("fees", "Fees", "fees")
RESERVE = CashKind("reserves", "Reserves and holds", "reserves")
CONVERSION = CashKind("conversions", "Exchange differences", "exchange_differences")
PURCHASE = CashKind("purchases", "Purchases", "suspense")
TRANSFER = CashKind("transfers", "Top-ups and transfers", "in_transit")
UNKNOWN = CashKind("unknown", "Rows of an unknown kind", "suspense")
PAYOUT = CashKind("payouts", "Payouts", "in_transit")
FAILED_PAYOUT = CashKind("failed_payouts", "Payouts taken back", "in_transit")
PAIR_DIFFERENCE = CashKind("pair_differences", "Differences on decided pairs", "exchange_differences", "in_transit")
BANK_LINE = CashKind("bank_lines", "Bank lines", "suspense")

CASH_KINDS = {
    kind.name: kind
    for kind in (
        CashKind(PAYMENT.name, "Gross sales", "sales"),
        CashKind(REFUND.name, "Refunds", "refunds"),
        CashKind(CHARGEBACK.name, "Chargebacks", "chargebacks"),
        *(FEE, RESERVE, CONVERSION, PURCHASE, TRANSFER, UNKNOWN, PAYOUT, FAILED_PAYOUT, PAIR_DIFFERENCE, BANK_LINE),
    )
}
"""By name, in the order of the bridge. The first three are the kinds of revenue."""
