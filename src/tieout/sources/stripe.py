"""Stripe's three exports, which all hold the same money."""

from collections.abc import Sequence

from tieout.sources import stripe_balance, stripe_payments
from tieout.sources.intake import Intake, utc_day
from tieout.sources.layout import Layout
from tieout.sources.stripe_balance import HISTORY, ITEMIZED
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


def _convert(intake: Intake, layouts: Sequence[Layout]) -> None:
    if list(layouts) == [PAYMENTS]:
        stripe_payments.convert(intake)
        return
    stripe_balance.join_layouts(intake, [layout for layout in layouts if layout != PAYMENTS])
    if PAYMENTS in layouts:
        _add_customers_from_payments(intake)
    stripe_balance.convert(intake)


def _add_customers_from_payments(intake: Intake) -> None:
    """The balance has each movement on its own day, so beside it the payments export only says who paid."""
    intake.engine.create_view("stripe_charges", stripe_payments.CHARGES)
    intake.engine.execute(_ADD_CUSTOMERS)
    reason = "'payments that the balance export holds too'"
    intake.leave("stripe_charges", reason=reason, amount="amount", currency="currency")
    is_covered = f"exists (from covered_days where {utc_day('created_date_utc')} between first_day and last_day)"
    if total := intake.total_in_words(f"stripe_charges where not is_unpaid and not {is_covered}"):
        intake.warn(
            f"Stripe's payments export has charges of {total} on days that its balance export does not cover. "
            "They are not counted: export the balance for those days too."
        )


SOURCE = TabularSource("stripe", [PAYMENTS, ITEMIZED, HISTORY], _convert)
