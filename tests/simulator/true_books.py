"""The firm's true books, and the figures that a close of one month must therefore have."""

from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal

from simulator.life import DAY, INVOICES, PROCESSORS, ZERO, Firm, Month, Row

Figures = dict[str, Decimal]
"""By a name such as "balances: sales: closing". A figure that is left out is nil."""

_OTHER_SIDE = {
    "sale": "sales", "refund": "refunds", "chargeback": "chargebacks", "fee": "fees", "payout": "in_transit",
    "arrival": "in_transit", "transfer": "in_transit", "receipt": "receivables", "other": "other",
    "invoice": "sales", "credit note": "refunds", "opening": "opening",
}  # fmt: skip
_INCOME_AND_COSTS = {"sales", "refunds", "chargebacks", "fees", "tax", "other"}


def true_figures(firm: Firm, month: Month) -> Figures:
    booked = [row for row in firm.rows if firm.booked_on(row) in month]
    figures = _balances(firm, month) | _revenue(booked) | _accounts(firm, month) | _payouts(firm, month)
    figures["revenue: earned"] = sum(
        figures[f"balances: {account}: credits"] - figures[f"balances: {account}: debits"]
        for account in ("sales", "refunds", "chargebacks")
    )
    for row in booked:
        for account, amount in _postings(row) if row.account in PROCESSORS else ():
            figures[f"journal: {account}"] += amount
        if row.entered:
            figures[f"prior periods: {row.id}"] = Decimal(1)
    for invoice in firm.rows_of(INVOICES):
        if invoice.kind == "invoice" and firm.booked_on(invoice) <= month.last:
            owed = figures[f"aged debtors: {invoice.id}"] = firm.owed(invoice, month.last)
            figures["receivables: owed"] += owed
            figures["receivables: overdue"] += owed if invoice.due < month.last else 0
    return {name: figure for name, figure in figures.items() if figure}


def _postings(row: Row) -> Iterator[tuple[str, Decimal]]:
    """Give each account that the row touches, with debits positive."""
    own = "receivables" if row.account == INVOICES else row.account
    yield own, row.amount
    yield _OTHER_SIDE[row.kind], row.tax - row.amount
    yield "tax", -row.tax
    yield own, -row.fee
    yield "fees", row.fee


def _balances(firm: Firm, month: Month) -> Figures:
    """What the firm has and is owed opens against `opening`. Its income and costs start from nothing."""
    figures = defaultdict(lambda: ZERO)

    def post(account: str, amount: Decimal, *, is_earlier: bool) -> None:
        column = "opening" if is_earlier else "debits" if amount > 0 else "credits"
        figures[f"balances: {account}: {column}"] += amount if is_earlier else abs(amount)
        figures[f"balances: {account}: closing"] += amount

    for account, balance in firm.at_birth.items():
        post(account, balance, is_earlier=True)
        post("opening", -balance, is_earlier=True)
    for row in firm.rows:
        day = firm.booked_on(row)
        for account, amount in _postings(row) if day <= month.last else ():
            is_history = day < firm.start and account in _INCOME_AND_COSTS
            post("opening" if is_history else account, amount, is_earlier=day < month.first)
    return figures


def _revenue(booked: list[Row]) -> Figures:
    """Cash collected. A late row is no part of it, but of the prior periods."""

    def total(*kinds: str, is_late: bool = False) -> Decimal:
        return sum((row.amount for row in booked if row.kind in kinds and bool(row.entered) == is_late), ZERO)

    collected = "sale", "receipt", "refund", "chargeback"
    return {
        "revenue: gross": total("sale", "receipt"),
        "revenue: refunds": -total("refund"),
        "revenue: chargebacks": -total("chargeback"),
        "revenue: net": total(*collected),
        "revenue: fees": sum(row.fee for row in booked if not row.entered) - total("fee"),
        "revenue: prior_periods": total(*collected, is_late=True),
    }


def _accounts(firm: Firm, month: Month) -> Figures:
    figures = {}
    for account in firm.at_birth:
        rows = [row for row in firm.rows_of(account) if row.day in month and row.is_known(month.downloaded)]
        moves = [amount for row in rows for amount in (row.amount, -row.fee)]
        figures |= {
            f"accounts: {account}: opening": firm.balance(account, month.first - DAY, month.downloaded),
            f"accounts: {account}: money_in": sum(amount for amount in moves if amount > 0),
            f"accounts: {account}: money_out": -sum(amount for amount in moves if amount < 0),
            f"accounts: {account}: closing": firm.balance(account, month.last, month.downloaded),
        }
    return figures


def _payouts(firm: Firm, month: Month) -> Figures:
    sent = [(row, firm.arrival(row.payout)) for row in firm.rows if row.kind == "payout" and row.day <= month.last]
    return {
        "in_transit": -sum(row.amount for row, line in sent if line and line.day > month.last),
        "missing_payouts": -sum(row.amount for row, line in sent if not line),
    }
