"""Stripe's payments export: a row is an order and its payment, with its refunds and its dispute beside it."""

from tieout.engines.sql import literal, literals, lookup
from tieout.ledger.kinds import CHARGEBACK, PAYMENT, REFUND
from tieout.money import figure
from tieout.reading.schema import Column
from tieout.sources.intake import Intake, Remark
from tieout.sources.layout import Layout, optional

PAYMENTS = Layout(
    "Stripe payments",
    (
        Column("created_date_utc", "date", "created_utc", filled=True),
        Column("amount", "amount", filled=True),
        Column("currency", "currency", filled=True),
        Column("status", "status", filled=True),
        optional("id", "id"),
        optional("captured", "flag"),
        optional("amount_refunded", "amount"),
        optional("refunded_date_utc", "date", "refunded_utc"),
        optional("converted_amount", "amount", currency="converted_currency"),
        optional("converted_amount_refunded", "amount", currency="converted_currency"),
        optional("converted_currency", "currency"),
        optional("customer_id", "id"),
        *(optional(name, "text") for name in ("customer_email", "customer_description")),
        *(optional(name, "text") for name in ("card_address_country", "card_issue_country")),
        optional("disputed_amount", "amount"),
        optional("dispute_date_utc", "date"),
        optional("dispute_status", "status"),
    ),
    id="id",
    content=("created_date_utc", "amount", "currency"),
)

_DISPUTE_STATUSES = {
    "lost": "won_by_customer", "won": "won_by_merchant", "needs_response": "open", "under_review": "open",
    "warning_needs_response": "open", "warning_under_review": "open", "warning_closed": "withdrawn",
}  # fmt: skip

# A part of a charge at the charge's own rate, to the cent. It is in whole numbers, as dividing decimals gives a float.
_SHARE = """
create macro whole(amount) as cast(cast(amount as decimal(38, 4)) * 10000 as hugeint);
create macro share(part, charged, amount) as
case
    when charged = amount or part = 0 or amount = 0 then part
    else 0.01 * cast(
        (2 * abs(whole(part) * whole(charged)) + 100 * abs(whole(amount))) // (200 * abs(whole(amount)))
        as decimal(18, 0)
    )
end
"""
# `charged` is the charge in the currency that it is taken in.
_CHARGES = """
select
    *,
    coalesce(converted_currency = 'USD' and converted_amount <> 0, false) as is_converted,
    if(is_converted, converted_amount, amount) as charged,
    if(is_converted, converted_currency, currency) as charged_currency,
    case
        when status not in ('paid', 'refunded', 'partially_refunded', 'succeeded') then cast(status as varchar)
        when captured is false then 'uncaptured'
        else 'captured'
    end as payment_status,
    payment_status in ('failed', 'cancelled', 'pending', 'uncaptured') as is_unpaid
from stripe_payments
"""
_REFUNDS = """
select
    *,
    case
        when charged_currency = converted_currency and converted_amount <> 0 then converted_amount_refunded
    end as stated,
    coalesce(stated, 0) = 0 and amount_refunded is not null as is_derived,
    if(is_derived, share(amount_refunded, charged, amount), stated) as known,
    if(coalesce(known, 0) = 0 and status = 'refunded', charged, known) as refunded
from stripe_charges
where not is_unpaid
"""
# The export does not say which of a charge's two currencies a part of it is in. The nearer, by ratio, is taken.
_DISPUTES = """
select
    *,
    if(coalesce(disputed_amount, amount) = amount, charged, abs(disputed_amount)) as stated,
    charged <> amount and stated <> charged as is_doubtful,
    (whole(stated) * whole(stated) < whole(charged) * whole(amount)) = (charged < amount) as looks_converted,
    is_doubtful and not looks_converted as is_derived,
    if(is_derived, share(stated, charged, amount), stated) as disputed
from stripe_charges
where dispute_status is not null or disputed_amount <> 0
"""
_AT_THE_CHARGES_RATE = literal("A refund or dispute with no converted amount is converted at the rate of its charge.")


def convert(intake: Intake) -> None:
    intake.engine.execute(_SHARE)
    intake.engine.create_view("stripe_charges", _CHARGES)
    _take_charges(intake)
    _take_refunds(intake)
    _take_disputes(intake)


def _take_charges(intake: Intake) -> None:
    intake.add_orders(
        "stripe_charges",
        id="key",
        status="if(is_unpaid, 'unpaid', 'paid')",
        amount="charged",
        currency="charged_currency",
        buyer_id="customer_id",
        buyer_email="customer_email",
        buyer_name="customer_description",
        buyer_country="coalesce(card_address_country, card_issue_country)",
    )
    intake.add_movements(
        "stripe_charges",
        kind=literal(PAYMENT.name),
        id="key",
        order_id="key",
        amount="charged",
        currency="charged_currency",
        status="payment_status",
        date="created_date_utc",
    )
    (first_day,) = intake.engine.one_row("select min(created_date_utc)[:10] from stripe_charges")
    if first_day:
        intake.caveat(
            f"The Stripe export starts on {first_day}. Refunds and disputes of earlier charges are not in it, and "
            "their amount is unknown: export from further back to include them."
        )
    intake.caveat(
        "Stripe's payments export gives all of a charge's refunds one date, and the outcome of a dispute none. "
        "The itemized balance change report closes months better."
    )


def _take_refunds(intake: Intake) -> None:
    releases = "stripe_charges where is_unpaid and amount_refunded <> 0"
    intake.leave(releases, reason="'releases of charges never captured'", amount="amount_refunded", currency="currency")
    intake.engine.create_view("stripe_refunds", _REFUNDS)
    intake.add_movements(
        "stripe_refunds where refunded <> 0",
        kind=literal(REFUND.name),
        id="key || '-refund'",
        order_id="key",
        amount="abs(refunded)",
        currency="charged_currency",
        status="'completed'",
        date="refunded_date_utc",
    )
    undated = literal("Some refunds have no date. To close a period, export the column Refunded date (UTC).")
    caveats = [
        Remark("is_derived and charged <> amount and amount_refunded <> 0", _AT_THE_CHARGES_RATE),
        Remark("refunded <> 0 and refunded_date_utc is null", undated),
    ]
    intake.caveat(*intake.remarks("stripe_refunds", caveats))
    warnings = [
        Remark(
            "known is null and not has_amount_refunded",
            "file || ' has no Amount Refunded column, so partial refunds are missing.'",
        ),
        Remark(
            "coalesce(known, 0) = 0 and status = 'partially_refunded'",
            "file || ' has partial refunds with no amount, which are not deducted.'",
        ),
    ]
    intake.warn(*intake.remarks("stripe_refunds", warnings))


def _take_disputes(intake: Intake) -> None:
    intake.engine.create_table("stripe_disputes", _DISPUTES)
    word = "cast(dispute_status as varchar)"
    intake.add_movements(
        "stripe_disputes",
        kind=literal(CHARGEBACK.name),
        id="key || '-dispute'",
        order_id="key",
        amount="abs(disputed)",
        currency="charged_currency",
        status=lookup(word, _DISPUTE_STATUSES, f"coalesce({word}, 'unknown')"),
        date="dispute_date_utc",
    )
    caveats = [
        Remark(
            f"{word} not in {literals(_DISPUTE_STATUSES)}",
            f"'The dispute status ''' || {word} || ''' is unfamiliar, so those disputes are not deducted.'",
        ),
        Remark("disputed_amount is null", "'A dispute with no Disputed Amount is taken to be for the whole charge.'"),
        Remark("is_derived", _AT_THE_CHARGES_RATE),
    ]
    intake.caveat(*intake.remarks("stripe_disputes", caveats))
    lacking = Remark(
        "not has_dispute_status", "file || ' has no Dispute Status column, so no chargeback in it is deducted.'"
    )
    intake.warn(*intake.remarks("stripe_charges", [lacking]))
    doubtful = "stripe_disputes where is_doubtful order by row_order"
    for file, line, stated, currency in intake.engine.rows(
        f"select file, line, stated, if(looks_converted, charged_currency, currency) from {doubtful}"
    ):
        taken = f"{figure(stated)} was taken to be in {currency}"
        intake.warn(f"{file}:{line}: the disputed amount {taken}. Check it against Stripe.")
