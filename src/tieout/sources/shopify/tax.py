"""Shopify states the tax of an order. Each payment and refund of the order bears its share."""

from tieout.engines.sql import literal
from tieout.model.kinds import CHARGEBACK
from tieout.sources.intake import Intake

_SHARED = "Shopify states tax only for a whole order, so a part of one bears that tax in proportion."


def tax_in(rows: str) -> str:
    """SQL for the tax in the `amount` of `rows`, which are joined to `shop_orders`."""
    is_taxed = f"kind <> {literal(CHARGEBACK.name)} and shop_orders.tax <> 0 and {rows}.currency = shop_orders.currency"
    return f"case when {is_taxed} then abs(share({rows}.amount, shop_orders.amount, shop_orders.tax)) end"


def say_how_tax_is_shared(intake: Intake) -> None:
    parts = """
        source_entries inner join shop_orders on shop_orders.id = sale_id
        where source_entries.tax <> 0 and abs(source_entries.amount) <> shop_orders.amount
    """
    if any(intake.engine.rows(f"select 1 from {parts} limit 1")):
        intake.cash_caveats.append(_SHARED)
