"""Stripe's exports, which all hold the same money."""

from collections.abc import Sequence

from tieout.errors import InputError, Problem
from tieout.sources import stripe_balance, stripe_payments
from tieout.sources.intake import Intake
from tieout.sources.layout import Layout
from tieout.sources.tabular import TabularSource


def _convert(intake: Intake, layouts: Sequence[Layout]) -> None:
    if len(layouts) > 1:
        raise InputError(Problem("import", "Stripe's two layouts hold the same money", "Import one or the other."))
    if stripe_payments.PAYMENTS in layouts:
        stripe_payments.convert(intake)
    else:
        stripe_balance.convert(intake)


SOURCE = TabularSource([stripe_payments.PAYMENTS, stripe_balance.ITEMIZED], _convert)
