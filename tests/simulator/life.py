"""What really happened to a firm: its months, and a row for each thing that moved or promised money."""

from dataclasses import dataclass, field
from datetime import date, time, timedelta
from decimal import ROUND_HALF_UP, Decimal

DAY = timedelta(days=1)
ZERO = Decimal("0.00")
STRIPE, PAYPAL, SHOPIFY_PAYMENTS = PROCESSORS = "stripe", "paypal", "shopify_payments"
INVOICES, BILLING, GIFT_CARD, DECISIONS = "invoices", "stripe invoices", "gift_card", "decisions"
ORDERS, TRANSACTIONS, RATES, LEDGER = "shopify orders", "shopify transactions", "rates", "ledger"
FOREIGN = "USD"
REPORTS = ("stripe report", "stripe report with more columns")
"""The layouts of Stripe's Balance report, which is three files on the firm's own clock."""


@dataclass(frozen=True)
class Month:
    first: date
    last: date
    downloaded: date  # In the morning, so the files hold the days before it.

    def __contains__(self, day: date) -> bool:
        return self.first <= day <= self.last

    def __str__(self) -> str:
        return f"{self.first:%Y-%m}"


@dataclass(frozen=True)
class Row:
    """A processor's row, a bank's line, an invoice, a write-off or a stated balance. Money in is positive.

    A processor's `kind` is sale, receipt, refund, chargeback, fee, payout or failure. A bank's is arrival, receipt,
    repayment (of a credit note), overpayment (or its return), transfer or other. The accounting package's is invoice
    or credit note. Stripe's billing has bill, void and uncollectible, and a gift card has sale and refund.
    """

    account: str
    id: str
    day: date
    kind: str
    amount: Decimal
    fee: Decimal = ZERO
    tax: Decimal = ZERO
    party: str = ""
    text: str = ""
    sale: str = ""  # The sale that it is, or undoes.
    is_for_a_gift_card: bool = False
    bill: str = ""  # Stripe's invoice that it is, pays or undoes.
    service: tuple[date, date] | None = None  # A bill's first and last day.
    payout: str = ""  # The payout that it is, is paid in, or brings to the bank. Or the move that it is an end of.
    paid_on: date | None = None  # The day of that payout.
    failed_payout: str = ""  # The one that it brings back.
    due: date | None = None
    settles: tuple[tuple[str, Decimal], ...] = ()  # Numbers of invoices or credit notes, and how much of each.
    recorded: date | None = None  # When the package hears that it settles them.
    entered: date | None = None  # Only of a row that turns up after its month is signed.
    at: time = time(12)
    is_on_the_eve: bool = False  # It is so soon after midnight that its account, which keeps UTC, has the day before.
    balance: Decimal = ZERO  # The account's after it, or what an export shows as left of an invoice or a sale.

    @property
    def net(self) -> Decimal:
        return self.amount - self.fee

    @property
    def own_day(self) -> date:
        return self.day - DAY * self.is_on_the_eve

    def is_known(self, downloaded: date) -> bool:
        return (self.entered or self.day) < downloaded


@dataclass(frozen=True)
class Trouble:
    """An exception that the firm really has, and what its controller decides."""

    day: date
    amount: Decimal
    decision: str
    to: str = ""
    is_certain: bool = True  # Otherwise a close may raise it, and need not.


@dataclass
class Firm:
    trade: str
    currency: str
    timezone: str
    born: date
    months: list[Month]
    rows: list[Row] = field(default_factory=list)
    at_birth: dict[str, Decimal] = field(default_factory=dict)  # The balance of each bank and processor.
    layouts: dict[str, tuple[str, ...]] = field(default_factory=dict)  # What may be downloaded, by account.
    troubles: list[Trouble] = field(default_factory=list)
    foreign: set[str] = field(default_factory=set)  # The accounts that are kept in dollars.
    rates: dict[date, Decimal] = field(default_factory=dict)  # What a dollar is worth, on each weekday.

    @property
    def start(self) -> date:
        return self.months[0].first

    @property
    def banks(self) -> list[str]:
        return [account for account in self.at_birth if account not in PROCESSORS]

    def currency_of(self, account: str) -> str:
        return FOREIGN if account in self.foreign else self.currency

    def value(self, account: str, amount: Decimal, day: date) -> Decimal:
        if account not in self.foreign:
            return amount
        return cents(amount * self.rates[day - DAY * max(day.weekday() - 4, 0)])

    def has_report(self, account: str) -> bool:
        return self.layouts[account][0] in REPORTS

    def days(self) -> list[date]:
        return [self.born + DAY * number for number in range((self.months[-1].downloaded - self.born).days)]

    def rows_of(self, *accounts: str) -> list[Row]:
        return [row for row in self.rows if row.account in accounts]

    def balance(self, account: str, day: date, downloaded: date) -> Decimal:
        rows = [row for row in self.rows_of(account) if row.own_day <= day and row.is_known(downloaded)]
        return self.at_birth[account] + sum(row.net for row in rows)

    def arrival(self, payout: str) -> Row | None:
        return next((row for row in self.rows if row.kind == "arrival" and row.payout == payout), None)

    def failure(self, payout: str) -> Row | None:
        return next((row for row in self.rows if row.failed_payout == payout), None)

    def booked_on(self, row: Row) -> date:
        """Give the row's own day, or for a late one the first day of the month in which it turns up."""
        if not row.entered:
            return row.day
        return next((month.first for month in self.months if row.is_known(month.downloaded)), date.max)

    def owed(self, invoice: Row, day: date) -> Decimal:
        return invoice.amount - settled(invoice.id, [row for row in self.rows if row.day <= day])

    def written_off(self, day: date) -> list[str]:
        """Give the invoices whose write-off has been decided by that day, and not taken out again."""
        decided = [row for row in self.rows_of(DECISIONS) if row.day <= day]
        return [invoice.id for invoice in self.rows_of(INVOICES) if settled(invoice.id, decided)]


def settled(invoice: str, rows: list[Row]) -> Decimal:
    return sum((amount for row in rows for number, amount in row.settles if number == invoice), ZERO)


def cents(amount: Decimal | int) -> Decimal:
    return Decimal(amount).quantize(ZERO, ROUND_HALF_UP)
