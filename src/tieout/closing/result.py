"""A close's figures as programs get them, from Python and in close.json."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from pathlib import Path

from tieout.cash.amounts import as_written
from tieout.cash.balances import Account
from tieout.cash.proofs import Outcome, Proof
from tieout.closing.build import Close
from tieout.ledger.kinds import CHARGEBACK, PAYMENT, REFUND
from tieout.money import ZERO

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Revenue:
    """Cash collected, with tax in it. `net` is before fees, and before `prior_periods`."""

    gross: Decimal
    refunds: Decimal
    chargebacks: Decimal
    net: Decimal
    fees: Decimal
    prior_periods: Decimal


@dataclass(frozen=True)
class AccountFigures:
    """In the account's own currency. A balance is None where no file states it."""

    account: str
    currency: str
    opening: Decimal | None
    money_in: Decimal
    money_out: Decimal
    closing: Decimal | None
    proof: Outcome


@dataclass(frozen=True)
class CloseResult:
    company: str
    currency: str
    from_date: date | None
    to_date: date | None
    revenue: Revenue
    accounts: list[AccountFigures]
    in_transit: Decimal | None  # None: one of the payouts has no rate.
    missing_payouts: Decimal | None
    unproved_payouts: Decimal | None
    receivables: dict[str, Decimal | None]
    open_exceptions: int
    proofs: list[Proof]
    notes: list[str]
    output_dir: Path

    def as_json(self) -> dict[str, object]:
        """What close.json holds."""
        names = {"from_date": "from", "to_date": "to"}
        figures = {names.get(name, name): value for name, value in vars(self).items() if name != "output_dir"}
        return {"format_version": FORMAT_VERSION, **figures}


def result_of(close: Close, output_dir: Path) -> CloseResult:
    ledger, rounded = close.ledger, close.currency.rounded
    revenue = Revenue(
        gross=rounded(ledger.totals[PAYMENT]),
        refunds=rounded(ledger.totals[REFUND]),
        chargebacks=rounded(ledger.totals[CHARGEBACK]),
        net=rounded(ledger.net_revenue),
        fees=close.fees,
        prior_periods=rounded(ZERO),
    )
    return CloseResult(
        company=close.company,
        currency=close.currency.code,
        from_date=close.period.first,
        to_date=close.period.last,
        revenue=revenue,
        accounts=[figures_of(account) for account in close.accounts],
        in_transit=close.value_of_payouts("in_transit"),
        missing_payouts=close.value_of_payouts("missing"),
        unproved_payouts=close.value_of_payouts("unproved"),
        receivables=dict.fromkeys(["owed", "overdue", "unallocated"]),
        open_exceptions=close.open_exceptions,
        proofs=list(close.proofs),
        notes=[*close.sources.notes, *close.journal.notes],
        output_dir=output_dir,
    )


def figures_of(account: Account) -> AccountFigures:
    code, opening, closing = account.currency, account.opening, account.closing
    return AccountFigures(
        account=account.name,
        currency=code,
        opening=None if opening is None else as_written(opening, code),
        money_in=as_written(account.money_in, code),
        money_out=as_written(account.money_out, code),
        closing=None if closing is None else as_written(closing, code),
        proof=account.outcome,
    )
