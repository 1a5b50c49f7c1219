"""A close's figures as programs get them, from Python and in close.json."""

from dataclasses import dataclass, field, fields
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

from tieout.books.accounts import CashAccount
from tieout.books.build import MOVEMENTS, POSTINGS
from tieout.closing import files
from tieout.closing.build import Close
from tieout.errors import shown
from tieout.manifest import Manifest
from tieout.model.decisions import Decision
from tieout.model.kinds import CHARGEBACK, PAYMENT, REFUND
from tieout.model.proofs import LedgerFigure, Outcome, Proof
from tieout.money import Currency, as_written
from tieout.outputs.output_table import OutputTable
from tieout.reconciliation.files import CUSTOMER_FIGURES

FORMAT_VERSION = 1

_OF_THE_RUN = ("output_dir", "close_dir", "reasons_not_signed", "tables")


@dataclass(frozen=True)
class Revenue:
    """Cash collected, with tax in it. `net` is before fees, and before `prior_periods`.

    `earned` is sales less refunds and chargebacks, in the books. It is None if one of those has no rate.
    """

    gross: Decimal
    refunds: Decimal
    chargebacks: Decimal
    net: Decimal
    fees: Decimal
    prior_periods: Decimal
    earned: Decimal | None


@dataclass(frozen=True)
class Step:
    step: str
    amount: Decimal | None  # None for want of a rate.


@dataclass(frozen=True)
class Level:
    step: str
    amount: Decimal
    is_subtotal: bool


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
    earned_bridge: list[Step]  # From `revenue.net` to `revenue.earned`, without those two.
    bank_bridge: list[Level]  # From the payments to the net of the bank's lines.
    accounts: list[AccountFigures]
    in_transit: Decimal | None  # None: one of the payouts has no rate.
    missing_payouts: Decimal | None
    unproved_payouts: Decimal | None
    receivables: dict[str, Decimal | None]
    open_exceptions: int
    proofs: list[Proof]
    ledger: list[LedgerFigure]  # Empty with no trial balance.
    notes: list[str]
    warnings: list[str]  # Of decisions that apply to nothing.
    signed_by: str | None
    signed_at: datetime | None
    output_dir: Path
    close_dir: Path | None = None  # Where it was kept, if it was signed.
    reasons_not_signed: list[str] = field(default_factory=list)  # Empty unless signing was asked for, and refused.
    tables: dict[str, OutputTable] = field(default_factory=dict, repr=False, compare=False)

    def as_json(self) -> dict[str, object]:
        """What close.json holds."""
        names = [field.name for field in fields(self) if field.name not in _OF_THE_RUN]
        return {"format_version": FORMAT_VERSION} | {name.removesuffix("_date"): getattr(self, name) for name in names}


def result_of(close: Close, output_dir: Path) -> CloseResult:
    ledger, rounded = close.ledger, close.currency.rounded
    revenue = Revenue(
        gross=rounded(ledger.totals[PAYMENT]),
        refunds=rounded(ledger.totals[REFUND]),
        chargebacks=rounded(ledger.totals[CHARGEBACK]),
        net=rounded(ledger.net_revenue),
        fees=close.fees,
        prior_periods=rounded(close.prior.net_revenue),
        earned=close.earned,
    )
    return CloseResult(
        company=close.company,
        currency=close.currency.code,
        from_date=close.period.first,
        to_date=close.period.last,
        revenue=revenue,
        earned_bridge=[Step(*step) for step in close.earned_bridge[1:-1]],
        bank_bridge=[Level(label, rounded(amount), is_subtotal) for label, amount, is_subtotal in close.bridge],
        accounts=[figures_of(account) for account in close.accounts],
        in_transit=close.value_of_payouts("in_transit"),
        missing_payouts=close.value_of_payouts("missing"),
        unproved_payouts=close.value_of_payouts("unproved"),
        receivables=close.debts.figures if close.debts else dict.fromkeys(["owed", "overdue", "unallocated"]),
        open_exceptions=len(close.open_exceptions),
        proofs=list(close.proofs),
        ledger=list(close.ledger_figures),
        notes=[*close.notes, *close.journal.notes],
        warnings=[_why_idle(decision, close) for decision in close.idle_decisions],
        signed_by=close.signature.signed_by if close.signature else None,
        signed_at=close.signature.signed_at if close.signature else None,
        output_dir=output_dir,
    )


def _why_idle(decision: Decision, close: Close) -> str:
    why = close.sources.decisions.why_not.get(decision)
    fate = f"cannot be applied: {why}" if why else "applies to nothing in this close"
    return f"{decision.at}: the decision {shown(decision.word)} on {shown(decision.key)} {fate}."


def figures_of(account: CashAccount) -> AccountFigures:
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


def tables_of(folder: Path, manifest: Manifest, currency: Currency) -> dict[str, OutputTable]:
    amount, value = "decimal(38, 4)", f"decimal(38, {currency.decimals})"
    types = {
        files.CUSTOMERS: {"order_count": "bigint"} | {currency.column(figure): value for figure in CUSTOMER_FIGURES},
        files.PAYOUTS: {"day": "date", "amount": amount, "bank_day": "date"},
        files.ALLOCATIONS: {"day": "date", "received": amount, "amount": amount},
        files.AGED_DEBTORS: dict.fromkeys(["invoice_date", "due_date"], "date")
        | {"total": amount, "owed": amount, "days_overdue": "bigint"},
        files.EXCEPTIONS: {"amount": amount},
        files.JOURNAL: {"date": "date", "debit": value, "credit": value},
        files.BALANCES: dict.fromkeys(["opening", "debits", "credits", "closing", "ledger"], value)
        | {"own_closing": amount, "stated": amount},
        files.TAX: {"rate": amount, "net": value, "tax": value},
        MOVEMENTS: {},
        POSTINGS: {},
    }
    return {Path(name).stem: OutputTable.of(folder, manifest, name, its) for name, its in types.items()}
