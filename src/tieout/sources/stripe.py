"""Stripe's three exports, which all hold the same money."""

from collections.abc import Sequence

from tieout.engines.sql import literal
from tieout.ledger.kinds import CHARGEBACK, PAYMENT, REFUND
from tieout.sources import stripe_balance, stripe_payments
from tieout.sources.intake import Intake, moment_of
from tieout.sources.layout import Layout
from tieout.sources.stripe_balance_layouts import HISTORY, ITEMIZED
from tieout.sources.stripe_payments import PAYMENTS
from tieout.sources.tabular import TabularSource

_ADD_CUSTOMERS = """
update stripe_balance set
    customer_id = coalesce(stripe_balance.customer_id, charges.customer_id),
    customer_email = coalesce(stripe_balance.customer_email, charges.customer_email),
    customer_name = coalesce(customer_name, charges.customer_description),
    country = coalesce(stripe_balance.country, charges.country)
from stripe_charges as charges
where charge = charges.key
"""
# In the currency of the balance.
_STATED_BY_PAYMENTS = f"""
with stated as (
    select
        {literal(PAYMENT.name)} as kind, created_date_utc as date,
        coalesce(settled, amount) as amount, coalesce(settled_in, currency) as currency
    from stripe_charges where not is_unpaid
    union all
    select
        {literal(REFUND.name)}, coalesce(refunded_date_utc, created_date_utc),
        coalesce(refunded_as_settled, refunded), coalesce(settled_in, currency)
    from stripe_refunds where refunded <> 0
    union all
    select
        {literal(CHARGEBACK.name)}, coalesce(dispute_date_utc, created_date_utc),
        coalesce(disputed_as_settled, disputed), coalesce(settled_in, currency)
    from stripe_disputes where dispute_status = 'lost'
)
select *, exists (from stripe_spans where {moment_of("date")} between starts and ends) as is_covered from stated
"""
_LACKING = """
select kind, currency, sum(amount) as amount
from (
    select kind, currency, amount from stated_by_payments where is_covered
    union all
    select kind, currency, -amount from stripe_movements where amount > 0 and not is_reversal
)
group by all
having sum(amount) > 0
"""


def _convert(intake: Intake, layouts: Sequence[Layout]) -> None:
    if list(layouts) == [PAYMENTS]:
        stripe_payments.convert(intake)
        return
    stripe_balance.join_layouts(intake, [layout for layout in layouts if layout != PAYMENTS])
    if PAYMENTS in layouts:
        _add_customers_from_payments(intake)
    stripe_balance.convert(intake)
    if PAYMENTS in layouts:
        _hold_payments_against_balance(intake)


def _add_customers_from_payments(intake: Intake) -> None:
    """The balance has each movement on its own day, so beside it the payments export only says who paid."""
    stripe_payments.split_rows(intake)
    intake.engine.execute(_ADD_CUSTOMERS)
    reason = "'payments that the balance export holds too'"
    intake.leave("stripe_charges", reason=reason, amount="amount", currency="currency")


def _hold_payments_against_balance(intake: Intake) -> None:
    """The payments export's money was left, so the balance must really hold it."""
    is_own = f"source = 'stripe' and account = {literal(intake.account)}"
    intake.engine.create_view("stripe_spans", f"from covered_spans where {is_own}")
    intake.engine.create_view("stripe_movements", f"from source_movements where {is_own}")
    intake.engine.create_table("stated_by_payments", _STATED_BY_PAYMENTS)
    for kind in PAYMENT, REFUND, CHARGEBACK:
        rows = f"stated_by_payments where kind = {literal(kind.name)}"
        if total := intake.total_in_words(f"{rows} and not is_covered"):
            intake.warn(
                f"Stripe's payments export has {kind.name} of {total} on days that its balance export does not cover. "
                f"They are not {kind.verb}: export the balance for those days too."
            )
        if total := intake.total_in_words(f"({_LACKING}) where kind = {literal(kind.name)}"):
            intake.warn(
                f"On the days that both cover, Stripe's payments export has {total} more of {kind.name} than its "
                f"balance export. That is not {kind.verb}: check that both are of one account, and unfiltered."
            )


SOURCE = TabularSource("stripe", [PAYMENTS, ITEMIZED, HISTORY], _convert)
