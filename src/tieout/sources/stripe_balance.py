"""Stripe's itemized balance change report: a row for each movement of money, on its own date."""

from tieout.engines.sql import literal, literals
from tieout.ledger.kinds import CHARGEBACK, PAYMENT, REFUND
from tieout.reading.schema import Column
from tieout.sources.intake import Intake
from tieout.sources.layout import Layout, optional

ITEMIZED = Layout(
    "Stripe itemized balance change",
    (
        Column("balance_transaction_id", "id", filled=True),
        Column("created_utc", "date", "created", filled=True),
        Column("currency", "currency", filled=True),
        Column("gross", "amount", filled=True),
        Column("reporting_category", "status", filled=True),
        optional("fee", "amount"),
        *(optional(name, "id") for name in ("charge_id", "source_id", "customer_id")),
        *(optional(name, "text") for name in ("customer_email", "customer_name", "card_country")),
    ),
    id="balance_transaction_id",
    amount="gross",
)

_NOT_REVENUE = "(^|_)(fee|tax|payout|transfer|reserve|reserved|topup)(_|$)"
_REDUCTIONS = ("partial_capture_reversal", "charge_failure")
_DEDUCTIONS = {  # The kind, the status, and whether it gives money back.
    "refund": (REFUND, "completed", False),
    "refund_failure": (REFUND, "completed", True),
    "dispute": (CHARGEBACK, "won_by_customer", False),
    "dispute_reversal": (CHARGEBACK, "won_by_customer", True),
}
_CHARGES = """
select
    *,
    coalesce(charge_id, source_id, key) as charge,
    row_number() over (partition by charge order by row_order) = 1 as is_first
from stripe_balance
where category = 'charge'
"""


def convert(intake: Intake) -> None:
    engine = intake.engine
    engine.create_view(
        "stripe_balance", f"select *, cast(reporting_category as varchar) as category from {ITEMIZED.table}"
    )
    engine.create_table("stripe_charges", _CHARGES)
    follows_a_charge = f"category in {literals([*_REDUCTIONS, *_DEDUCTIONS])}"
    intake.refuse(
        f"stripe_balance where {follows_a_charge} and not has_charge_id "
        "qualify row_number() over (partition by file order by row_order) = 1",
        "category",
        lambda category: (f"this {category} cannot be linked to its charge", "Export the column charge_id too."),
    )
    _take_charges(intake)
    _take_deductions(intake)
    _leave_others(intake)
    orphans = f"stripe_balance anti join stripe_charges on stripe_balance.charge_id = charge where {follows_a_charge}"
    if total := intake.total_in_words(orphans, "-gross"):
        intake.warn(
            f"Refunds, disputes and reductions of {total} belong to charges made before the export starts. "
            "They are orphans, and are not deducted: export from further back to include them."
        )


def _take_charges(intake: Intake) -> None:
    intake.add_orders(
        "stripe_charges where is_first",
        id="charge",
        status="'paid'",
        currency="currency",
        buyer_id="customer_id",
        buyer_email="customer_email",
        buyer_name="customer_name",
        buyer_country="card_country",
    )
    reductions = f"(from stripe_balance where category in {literals(_REDUCTIONS)}) as reductions"
    payment = {"kind": literal(PAYMENT.name), "id": "key", "currency": "currency", "date": "created_utc"}
    unlinked = f"{reductions} anti join (select charge as charge_id, currency from stripe_charges)"
    unlinked += " using (charge_id, currency)"
    intake.add_movements(unlinked, **payment, order_id="charge_id", amount="gross", status="'captured'")
    columns = "charge_id as charge, currency, true as is_first, sum(gross) as reduction"
    reduced = f"(select {columns} from {reductions} group by all)"
    remaining = "gross + coalesce(reduction, 0)"
    intake.add_movements(
        f"stripe_charges left join {reduced} using (charge, currency, is_first)",
        **payment,
        order_id="charge",
        amount=f"if({remaining} = 0, gross, {remaining})",
        status=f"if({remaining} = 0, 'failed', 'captured')",
    )


def _take_deductions(intake: Intake) -> None:
    for category, (kind, status, is_reversal) in _DEDUCTIONS.items():
        rows = f"stripe_balance where category = {literal(category)}"
        intake.refuse(f"{rows} and gross {'<' if is_reversal else '>'} 0", "category, gross > 0", _wrong_sign)
        intake.add_movements(
            rows,
            kind=literal(kind.name),
            id="key",
            order_id="charge_id",
            amount="abs(gross)",
            currency="currency",
            status=literal(status),
            date="created_utc",
            is_reversal=literal(is_reversal),
        )
    if any(intake.engine.count_rows("stripe_balance", ["category = 'dispute'"])):
        intake.caveat("A dispute is deducted when Stripe withdraws its money, and given back on the day it is won.")


def _wrong_sign(category: str, is_positive: bool) -> tuple[str, str]:
    return f"the gross of a {category} is not {'negative' if is_positive else 'positive'}", "Use the export unedited."


def _leave_others(intake: Intake) -> None:
    fees = literal("Stripe's fees on these rows")
    intake.leave("stripe_balance where fee <> 0", reason=fees, amount="fee", currency="currency")
    others = f"stripe_balance where category not in {literals(['charge', *_REDUCTIONS, *_DEDUCTIONS])}"
    is_familiar = f"regexp_matches(category, {literal(_NOT_REVENUE)})"
    intake.leave(f"{others} and {is_familiar}", reason="category", amount="gross", currency="currency")
    intake.leave_unfamiliar(f"{others} and not {is_familiar}", reason="category", amount="gross", currency="currency")
