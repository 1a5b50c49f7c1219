"""The rows of a made-up euro business on Stripe and PayPal, for tests that write a few by hand."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from pathlib import Path

IBAN = "DE02120300000000202051"
SETTINGS = '[company]\nname = "Made-up GmbH"\ncurrency = "EUR"\n'
STRIPE_HEADER = (
    "balance_transaction_id,created_utc,available_on_utc,currency,gross,fee,net,reporting_category,description,"
    "charge_id,source_id,customer_id,automatic_payout_id"
)
PAYPAL_HEADER = (
    "Date,Time,TimeZone,Name,Type,Status,Currency,Gross,Fee,Net,From Email Address,Transaction ID,Reference Txn ID,"
    "Balance,Balance Impact"
)
ZERO = Decimal("0.00")


@dataclass(frozen=True)
class Row:
    """Of Stripe's itemized report."""

    id: str
    day: date
    category: str
    gross: Decimal
    fee: Decimal = ZERO
    sale: str = ""
    payout: str = ""

    @property
    def net(self):
        return self.gross - self.fee

    def at_stripe(self):
        source, paid_in = (self.payout, "") if self.category == "payout" else (self.sale, self.payout)
        customer = f"cus_{len(self.sale) + sum(map(ord, self.sale)) % 7}" if self.sale else ""
        cells = self.id, f"{self.day} 12:00:00", f"{self.day} 23:00:00", "eur", self.gross, self.fee, self.net
        return ",".join(map(str, [*cells, self.category, "", self.sale, source, customer, paid_in]))


def write_lines(path, *lines):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text("\n".join([*lines, ""]), encoding="utf-8")
