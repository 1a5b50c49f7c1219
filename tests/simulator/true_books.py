"""The figures that a close of one month must have, by the firm's true books."""

from collections import defaultdict
from decimal import Decimal

from simulator.life import BILLING, DAY, GIFT_CARD, INVOICES, ZERO, Firm, Month, Row
from simulator.postings import IN_THE_JOURNAL, Posting, deferred_share, owed_at_stripe, true_postings

Figures = dict[str, Decimal]
"""By a name such as "balances: sales: closing". A figure that is left out is nil."""

_EARNED = "sales", "refunds", "chargebacks"
_INCOME_AND_COSTS = {*_EARNED, "fees", "tax", "other", "bad_debts", "exchange_differences"}


def true_figures(firm: Firm, month: Month) -> Figures:
    postings, booked = true_postings(firm), [row for row in firm.rows if firm.booked_on(row) in month]
    figures = _balances(firm, month, postings) | _revenue(firm, booked) | _accounts(firm, month) | _payouts(firm, month)
    for day, account, value, source in postings:
        if day in month:
            figures[f"journal: {account.removesuffix(' (timing)')}"] += value if source in IN_THE_JOURNAL else 0
            figures["revenue: earned"] -= value if account in _EARNED else 0
            figures["tax return: tax"] -= value if account == "tax" else 0
            figures["tax return: net"] -= value if account in (*_EARNED, "deferred") else 0
    for row in [row for row in booked if row.kind == "uncollectible"]:  # It leaves the return as it was.
        figures["tax return: net"] += deferred_share(firm, row)
    figures |= {f"prior periods: {row.id}": Decimal(1) for row in booked if row.entered}
    for document, owed in _debts(firm, month):
        figures[f"aged debtors: {document.id}"], value = owed, firm.value(document.account, owed, month.last)
        figures["receivables: owed"] += value
        figures["receivables: overdue"] += value if document.due < month.last else 0
    figures["receivables: unallocated"] = -figures["balances: unapplied: closing"]
    figures["schedule: closing"] = -figures["balances: deferred: closing"]
    return {name: figure for name, figure in figures.items() if figure}


def has_both_sides_compared(firm: Firm, account: str) -> bool:
    """Any other account's debits and credits depend on the steps by which the books get there."""
    return account in (*firm.at_birth, "receivables", "unapplied", "fees", "other")


def _balances(firm: Firm, month: Month, postings: list[Posting]) -> Figures:
    """What the firm has and is owed opens against `opening`. Its income and costs start from nothing."""
    figures = defaultdict(lambda: ZERO)
    for day, account, value, _ in postings:
        name = "opening" if day < firm.start and account in _INCOME_AND_COSTS else account
        figures[f"balances: {name}: opening"] += value if day < month.first else 0
        figures[f"balances: {name}: closing"] += value if day <= month.last else 0
        if day in month and has_both_sides_compared(firm, name):
            figures[f"balances: {name}: {'debits' if value > 0 else 'credits'}"] += abs(value)
    return figures


def _debts(firm: Firm, month: Month) -> list[tuple[Row, Decimal]]:
    """A credit note that settles an invoice is in that invoice's figure."""
    documents = [row for row in firm.rows_of(INVOICES) if firm.booked_on(row) <= month.last and not row.settles]
    debts = [(row, firm.owed(row, month.last)) for row in documents]
    return debts + [(row, owed_at_stripe(firm, row, month.last)) for row in firm.rows_of(BILLING) if row.kind == "bill"]


def _revenue(firm: Firm, booked: list[Row]) -> Figures:
    """Cash collected. A late row is no part of it, but of the prior periods."""
    cash = [row for row in booked if row.account != GIFT_CARD]

    def total(*kinds: str, is_late: bool = False) -> Decimal:
        rows = [row for row in cash if row.kind in kinds and bool(row.entered) == is_late]
        return sum((firm.value(row.account, row.amount, row.day) for row in rows), ZERO)

    collected = "sale", "receipt", "refund", "repayment", "chargeback"
    return {
        "revenue: gross": total("sale", "receipt"),
        "revenue: refunds": -total("refund", "repayment"),
        "revenue: chargebacks": -total("chargeback"),
        "revenue: net": total(*collected),
        "revenue: fees": sum(firm.value(row.account, row.fee, row.day) for row in cash if not row.entered)
        - total("fee"),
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
    ends = [firm.arrival(row.payout) or firm.failure(row.payout) for row in payouts]
    sent = [(firm.value(row.account, -row.amount, month.last), end) for row, end in zip(payouts, ends, strict=True)]
    return {
        "in_transit": sum(value for value, end in sent if end and end.day > month.last),
        "missing_payouts": sum(value for value, end in sent if not end),
    }
