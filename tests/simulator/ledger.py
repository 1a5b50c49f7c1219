"""The trial balance of the firm's accounting package, to which it posts each month's journal."""

from collections import defaultdict
from datetime import date

from simulator.life import LEDGER, ZERO, Firm, Row
from simulator.postings import IN_THE_JOURNAL, STRIPE_DEBTS, true_postings

_NAMES = {
    "in_transit": "Payouts in transit", "receivables": "Accounts receivable", "unapplied": "Accounts receivable",
    STRIPE_DEBTS: "Stripe receivables", "deferred": "Deferred revenue", "gift_cards": "Gift cards", "sales": "Sales",
}  # fmt: skip
_THE_REST = "Retained earnings"


def trial_balance(firm: Firm, last: date, made: date, *, is_journal_posted: bool) -> tuple[Row, ...]:
    balances = defaultdict(lambda: ZERO)
    for day, account, value, source in true_postings(firm):
        is_to_post = source in IN_THE_JOURNAL and day >= last.replace(day=1) and not is_journal_posted
        if day <= last and not is_to_post:
            balances[_name(firm, account.removesuffix(" (timing)"))] += value
    for row in firm.rows_of(*firm.banks):
        if row.settles and row.day <= last and row.recorded >= made:  # It is on the bank feed, and not yet matched.
            balances[_NAMES["receivables"]] += row.amount
            balances[row.account] -= row.amount
    return tuple(Row(LEDGER, name, last, "balance", value) for name, value in sorted(balances.items()) if value)


def _name(firm: Firm, account: str) -> str:
    if account in firm.at_birth:
        return account if account in firm.banks else f"{account} clearing"
    return _NAMES.get(account, _THE_REST)
