"""The kinds of entry: those of revenue, and all else that moves an account's balance."""

from typing import NamedTuple

from tieout.model.kinds import CHARGEBACK, PAYMENT, REFUND


class CashKind(NamedTuple):
    name: str
    title: str


FEE = CashKind("fees", "Fees")
RESERVE = CashKind("reserves", "Reserves and holds")
WITHHELD_TAX = CashKind("withheld_tax", "Tax withheld")
CONVERSION = CashKind("conversions", "Exchange differences")
PURCHASE = CashKind("purchases", "Purchases")
TRANSFER = CashKind("transfers", "Top-ups and transfers")
SENT_TO_OTHERS = CashKind("sent_to_others", "Sent to others")
UNKNOWN = CashKind("unknown", "Rows of an unknown kind")
PAYOUT = CashKind("payouts", "Payouts")
FAILED_PAYOUT = CashKind("failed_payouts", "Payouts taken back")
PAIR_DIFFERENCE = CashKind("pair_differences", "Differences on decided pairs")
BANK_LINE = CashKind("bank_lines", "Bank lines")

CASH_KINDS = {
    kind.name: kind
    for kind in (
        CashKind(PAYMENT.name, "Payments"),
        CashKind(REFUND.name, "Refunds"),
        CashKind(CHARGEBACK.name, "Chargebacks"),
        *(FEE, RESERVE, WITHHELD_TAX, CONVERSION, PURCHASE, TRANSFER, SENT_TO_OTHERS, UNKNOWN),
        *(PAYOUT, FAILED_PAYOUT, PAIR_DIFFERENCE, BANK_LINE),
    )
}
"""By name, in the order of the bridge. The first three are the kinds of revenue."""
