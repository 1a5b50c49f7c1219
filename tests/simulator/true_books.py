"""The firm's true books, and the figures that a close of one month must therefore have."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from decimal import Decimal

from simulator.life import DAY, DECISIONS, INVOICES, PROCESSORS, ZERO, Firm, Month, Row

Figures = dict[str, Decimal]
"""By a name such as "balances: sales: closing". A figure that is left out is nil."""

_OTHER_SIDE = {
    "sale": "sales", "refund": "refunds", "chargeback": "chargebacks", "fee": "fees", "payout": "in_transit",
    "arrival": "in_transit", "transfer": "in_transit", "receipt": "receivables", "other": "other",
    "invoice": "sales", "credit note": "refunds", "opening": "opening", "failure": "in_transit",
    "repayment": "receivables", "overpayment": "unapplied", "write-off": "bad_debts",
}  # fmt: skip
_INCOME_AND_COSTS = {"sales", "refunds", "chargebacks", "fees", "tax", "other", "bad_debts"}


def true_figures(firm: Firm, month: Month) -> Figures:
    booked = [row for row in firm.rows if firm.booked_on(row) in month]
    figures = _balances(firm, month) | _revenue(booked) | _accounts(firm, month) | _payouts(firm, month)
    figures["revenue: earned"] = sum(
        figures[f"balances: {account}: credits"] - figures[f"balances: {account}: debits"]
        for account in ("sales", "refunds", "chargebacks")
    )
    for row in firm.rows_of(*PROCESSORS, DECISIONS):
        for day, account, amount in _postings(firm, row):
            figures[f"journal: {account.removesuffix(' (timing)')}"] += amount if day in month else 0
    figures |= {f"prior periods: {row.id}": Decimal(1) for row in booked if row.entered}
    for document in firm.rows_of(INVOICES):
        # A credit note that settles an invoice is in that invoice's figure.
        if firm.booked_on(document) <= month.last and not document.settles:
            owed = figures[f"aged debtors: {document.id}"] = firm.owed(document, month.last)
            figures["receivables: owed"] += owed
            figures["receivables: overdue"] += owed if document.due < month.last else 0
    figures["receivables: unallocated"] = -figures["balances: unapplied: closing"]
    return {name: figure for name, figure in figures.items() if figure}


def _postings(firm: Firm, row: Row) -> Iterator[tuple[date, str, Decimal]]:
    """Give each account that the row touches, and when, with debits positive."""
    day, own = firm.booked_on(row), "receivables" if row.account in (INVOICES, DECISIONS) else row.account
    if row.is_on_the_eve and row.day.day == 1:
        for amount in row.amount, -row.fee:
            yield row.own_day, own, amount
            yield row.own_day, f"{own} (timing)", -amount
        own += " (timing)"
    yield day, own, row.amount
    yield day, _OTHER_SIDE[row.kind], row.tax - row.amount
    yield day, "tax", -row.tax
    yield day, own, -row.fee
    yield day, "fees", row.fee


def _balances(firm: Firm, month: Month) -> Figures:
    """What the firm has and is owed opens against `opening`. Its income and costs start from nothing."""
    figures = defaultdict(lambda: ZERO)

    def post(account: str, amount: Decimal, *, is_earlier: bool) -> None:
        column = "opening" if is_earlier else "debits" if amount > 0 else "credits"
        if is_earlier or "(timing)" not in account:
            figures[f"balances: {account}: {column}"] += amount if is_earlier else abs(amount)
        figures[f"balances: {account}: closing"] += amount

    for account, balance in firm.at_birth.items():
        post(account, balance, is_earlier=True)
        post("opening", -balance, is_earlier=True)
    for row in firm.rows:
        for day, account, amount in _postings(firm, row):
            is_history = day < firm.start and account in _INCOME_AND_COSTS
            if day <= month.last:
                post("opening" if is_history else account, amount, is_earlier=day < month.first)
    return figures


def _revenue(booked: list[Row]) -> Figures:
    """Cash collected. A late row is no part of it, but of the prior periods."""

    def total(*kinds: str, is_late: bool = False) -> Decimal:
        return sum((row.amount for row in booked if row.kind in kinds and bool(row.entered) == is_late), ZERO)

    collected = "sale", "receipt", "refund", "repayment", "chargeback"
    return {
        "revenue: gross": total("sale", "receipt"),
        "revenue: refunds": -total("refund", "repayment"),
        "revenue: chargebacks": -total("chargeback"),
        "revenue: net": total(*collected),
        "revenue: fees": sum(row.fee for row in booked if not row.entered) - total("fee"),
        "revenue: prior_periods": total(*collected, is_late=True),
    }


def _accounts(firm: Firm, month: Month) -> Figures:
    figures = {}
    for account in firm.at_birth:
        rows = [row for row in firm.rows_of(account) if row.own_day in month and row.is_known(month.downloaded)]
        moves = [amount for row in rows for amount in (row.amount, -row.fee)]
        figures |= {
            f"accounts: {account}: opening": firm.balance(account, month.first - DAY, month.downloaded),
            f"accounts: {account}: money_in": sum(amount for amount in moves if amount > 0),
            f"accounts: {account}: money_out": -sum(amount for amount in moves if amount < 0),
            f"accounts: {account}: closing": firm.balance(account, month.last, month.downloaded),
        }
    return figures


def _payouts(firm: Firm, month: Month) -> Figures:
    payouts = [row for row in firm.rows if row.kind == "payout" and row.day <= month.last]
    sent = [(row, firm.arrival(row.payout) or firm.failure(row.payout)) for row in payouts]
    return {
        "in_transit": -sum(row.amount for row, line in sent if line and line.day > month.last),
        "missing_payouts": -sum(row.amount for row, line in sent if not line),
    }
