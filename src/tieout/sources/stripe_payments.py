"""Stripe's payments export: a row is an order and its payment, with its refunds and its dispute beside it."""

from tieout.engines.sql import literal, literals, lookup
from tieout.ledger.kinds import CHARGEBACK, PAYMENT, REFUND
from tieout.money import figure
from tieout.reading.schema import Column
from tieout.sources.intake import Intake, Lasting, Remark
from tieout.sources.layout import Layout, Leave, Versions, optional
from tieout.sources.shares import share, whole

MODE = optional("mode", "status", "livemode")
TEST_MONEY = Leave("cast(mode as varchar) in ('test', 'sandbox', 'false')", "test money")

_CUSTOMER = ("customer_email", "customer_description", "card_address_country", "card_issue_country")
_DISPUTE_STATUSES = {
    "lost": "won_by_customer", "won": "won_by_merchant", "needs_response": "open", "under_review": "open",
    "warning_needs_response": "open", "warning_under_review": "open", "warning_closed": "withdrawn",
    "prevented": "withdrawn", "charge_refunded": "withdrawn",
}  # fmt: skip
_DISPUTE_STAGES = {"warning_needs_response": 1, "warning_under_review": 2, "needs_response": 3, "under_review": 4}
_DISPUTE_STAGES |= {"warning_closed": 5, "prevented": 5, "charge_refunded": 5, "lost": 5, "won": 6}
_STATUS_STAGE = """
case
    when status in ('pending', 'processing', 'uncaptured') or starts_with(cast(status as varchar), 'requires_') then 0
    when status = 'partially_refunded' then 2
    when status = 'refunded' then 3
    else 1
end
"""

PAYMENTS = Layout(
    "Stripe payments",
    (
        Column("created_date_utc", "date", "created_utc created", filled=True),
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
        *(optional(name, "text") for name in _CUSTOMER),
        optional("disputed_amount", "amount"),
        optional("dispute_date_utc", "date"),
        optional("dispute_status", "status"),
        MODE,
    ),
    id="id",
    content=("created_date_utc", "amount", "currency"),
    leaves=(TEST_MONEY, Leave("has_id and id is null and captured is not true", "unfinished payments")),
    versions=Versions(
        changing=(
            *("status", "captured", "converted_amount", "converted_currency", "fee"),
            *("amount_refunded", "converted_amount_refunded", "refunded_date_utc"),
            *("disputed_amount", "dispute_date_utc", "dispute_status"),
        ),
        progress=(
            _STATUS_STAGE,
            "captured",
            "if(has_amount_refunded, coalesce(amount_refunded, 0), null)",
            f"if(has_dispute_status, {lookup('cast(dispute_status as varchar)', _DISPUTE_STAGES, '0')}, null)",
        ),
        describing=(*_CUSTOMER, "description"),
    ),
    columns_for_a_close=(optional("fee", "amount", currency="converted_currency"), optional("description", "text")),
)

_CHARGES = """
select
    *,
    case when converted_currency is not null then nullif(converted_amount, 0) end as settled,
    case when settled is not null then converted_currency end as settled_in,
    case
        when status in ('paid', 'refunded', 'partially_refunded', 'succeeded')
            then if(captured is false, 'uncaptured', 'captured')
        when status in ('processing', 'incomplete') or starts_with(cast(status as varchar), 'requires_') then 'pending'
        when status = 'blocked' then 'failed'
        else cast(status as varchar)
    end as payment_status,
    payment_status in ('failed', 'cancelled', 'pending', 'uncaptured') as is_unpaid,
    coalesce(card_address_country, card_issue_country) as country
from stripe_payments
"""
_REFUNDS = f"""
select
    *,
    case when settled is not null then nullif(abs(converted_amount_refunded), 0) end as stated_as_settled,
    coalesce(nullif(abs(amount_refunded), 0), {share("stated_as_settled", "settled", "amount")}) as stated,
    coalesce(stated, case when status = 'refunded' then amount end) as refunded,
    coalesce(stated_as_settled, {share("refunded", "amount", "settled")}) as refunded_as_settled
from stripe_charges
where not is_unpaid
    and (amount_refunded <> 0 or converted_amount_refunded <> 0 or ends_with(status::varchar, 'refunded'))
"""
# The export does not say which of a charge's two currencies a part of it is in. The nearer, by ratio, is taken.
_DISPUTES = f"""
select
    *,
    coalesce(abs(disputed_amount), amount) as stated,
    coalesce(settled <> amount and stated not in (amount, settled), false) as is_doubtful,
    case
        when is_doubtful
            then ({whole("stated")} * {whole("stated")} < {whole("settled")} * {whole("amount")}) = (settled < amount)
        else coalesce(stated = settled, false)
    end as is_in_settled_currency,
    if(is_in_settled_currency, {share("stated", "settled", "amount")}, stated) as disputed,
    if(is_in_settled_currency, stated, {share("stated", "amount", "settled")}) as disputed_as_settled
from stripe_charges
where dispute_status is not null or disputed_amount <> 0
"""
_AT_THE_CHARGES_RATE = literal("A refund or dispute with no converted amount is converted at the rate of its charge.")
_IN_BOTH_CURRENCIES = {"currency": "currency", "settled_currency": "settled_in"}


def split_rows(intake: Intake) -> None:
    """Make `stripe_charges`, `stripe_refunds` and `stripe_disputes`."""
    intake.engine.create_table("stripe_charges", _CHARGES)
    intake.engine.execute(f"drop table {PAYMENTS.all_rows}")  # Its memory is needed.
    intake.engine.create_table("stripe_refunds", _REFUNDS)
    intake.engine.create_table("stripe_disputes", _DISPUTES)


def convert(intake: Intake) -> None:
    intake.cover_days(PAYMENTS.all_rows, "created_date_utc", goes_by_sale=True)
    split_rows(intake)
    charges = intake.make_lasting("stripe_charges")
    _take_charges(intake, charges)
    _take_refunds(intake)
    _take_disputes(intake)
    if intake.keeps_cash:
        _take_cash(intake, charges)


def _take_cash(intake: Intake, charges: Lasting) -> None:
    """In the currency of the balance. The export has no payouts, and no fees but those of its charges."""
    shared = {"currency": "coalesce(settled_in, currency)", "party": "coalesce(customer_description, customer_email)"}
    intake.add_cash(
        charges.where("payment_status = 'captured'"),
        kind=literal(PAYMENT.name),
        id="key",
        date="created_date_utc",
        amount="coalesce(settled, amount)",
        fee="fee",
        text="description",
        **shared,
    )
    intake.add_cash(
        "stripe_refunds where refunded <> 0",
        kind=literal(REFUND.name),
        id="key || '-refund'",
        date="coalesce(refunded_date_utc, created_date_utc)",
        amount="-coalesce(refunded_as_settled, refunded)",
        **shared,
    )
    intake.add_cash(
        "stripe_disputes where dispute_status = 'lost'",
        kind=literal(CHARGEBACK.name),
        id="key || '-dispute'",
        date="coalesce(dispute_date_utc, created_date_utc)",
        amount="-coalesce(disputed_as_settled, disputed)",
        **shared,
    )
    lacking = Remark(
        "not has_fee", "file || ' has no Fee column, so its fees are missing. Export it with all columns.'"
    )
    intake.warn(*intake.remarks("stripe_charges", [lacking]))
    intake.caveat(
        "Stripe's payments export holds no payouts, and no fees but those of its charges, so its money is not "
        "followed to the bank. Add the itemized balance change report."
    )


def _take_charges(intake: Intake, charges: Lasting) -> None:
    intake.add_orders(
        charges,
        id="key",
        status="if(is_unpaid, 'unpaid', 'paid')",
        amount="amount",
        settled_amount="settled",
        **_IN_BOTH_CURRENCIES,
        buyer_id="customer_id",
        buyer_email="customer_email",
        buyer_name="customer_description",
        buyer_country="country",
    )
    intake.add_movements(
        charges,
        kind=literal(PAYMENT.name),
        id="key",
        order_id="key",
        amount="amount",
        settled_amount="settled",
        **_IN_BOTH_CURRENCIES,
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
    intake.add_movements(
        "stripe_refunds where refunded <> 0",
        kind=literal(REFUND.name),
        id="key || '-refund'",
        order_id="key",
        amount="refunded",
        settled_amount="refunded_as_settled",
        **_IN_BOTH_CURRENCIES,
        status="'completed'",
        date="refunded_date_utc",
        sale_date="created_date_utc",
    )
    undated = literal("Some refunds have no date. To close a period, export the column Refunded date (UTC).")
    caveats = [
        Remark("stated_as_settled is null and settled <> amount and stated <> 0", _AT_THE_CHARGES_RATE),
        Remark("refunded <> 0 and refunded_date_utc is null", undated),
    ]
    intake.caveat(*intake.remarks("stripe_refunds", caveats))
    unstated = Remark(
        "not (is_unpaid or has_amount_refunded) and (settled is null or coalesce(converted_amount_refunded, 0) = 0)",
        "file || ' has no Amount Refunded column, so partial refunds are missing.'",
    )
    partial = Remark(
        "stated is null and status = 'partially_refunded'",
        "file || ' has partial refunds with no amount, which are not deducted.'",
    )
    intake.warn(*intake.remarks("stripe_charges", [unstated]), *intake.remarks("stripe_refunds", [partial]))


def _take_disputes(intake: Intake) -> None:
    word = "cast(dispute_status as varchar)"
    intake.add_movements(
        "stripe_disputes",
        kind=literal(CHARGEBACK.name),
        id="key || '-dispute'",
        order_id="key",
        amount="disputed",
        settled_amount="disputed_as_settled",
        **_IN_BOTH_CURRENCIES,
        status=lookup(word, _DISPUTE_STATUSES, f"coalesce({word}, 'unknown')"),
        date="dispute_date_utc",
    )
    caveats = [
        Remark(
            f"{word} not in {literals(_DISPUTE_STATUSES)}",
            f"'The dispute status ''' || {word} || ''' is unfamiliar, so those disputes are not deducted.'",
        ),
        Remark("disputed_amount is null", "'A dispute with no Disputed Amount is taken to be for the whole charge.'"),
        Remark("is_doubtful and not is_in_settled_currency", _AT_THE_CHARGES_RATE),
    ]
    intake.caveat(*intake.remarks("stripe_disputes", caveats))
    lacking = Remark(
        "not has_dispute_status", "file || ' has no Dispute Status column, so no chargeback in it is deducted.'"
    )
    intake.warn(*intake.remarks("stripe_charges", [lacking]))
    doubtful = "stripe_disputes where is_doubtful order by row_order"
    for file, line, stated, currency in intake.engine.rows(
        f"select file, line, stated, if(is_in_settled_currency, settled_in, currency) from {doubtful}"
    ):
        taken = f"{figure(stated)} was taken to be in {currency}"
        intake.warn(f"{file}:{line}: the disputed amount {taken}. Check it against Stripe.")
