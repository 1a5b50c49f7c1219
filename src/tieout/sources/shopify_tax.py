"""Shopify states the tax of an order. Each payment and refund of the order bears its share."""

from tieout.engines.sql import literal
from tieout.ledger.kinds import CHARGEBACK
from tieout.sources.intake import Intake
from tieout.sources.shares import share


def tax_in(rows: str, kind: str = "kind") -> str:
    """SQL for the tax in the `amount` of `rows`, which are joined to `shop_orders`."""
    its_share = share(f"{rows}.amount", "shop_orders.amount", "shop_orders.tax")
    is_taxed = f"{kind} <> {literal(CHARGEBACK.name)} and shop_orders.tax <> 0"
    return f"case when {is_taxed} and {rows}.currency = shop_orders.currency then {its_share} end"


def say_how_tax_is_shared(intake: Intake) -> None:
    parts = """
        source_movements as money inner join shop_orders on shop_orders.id = order_id
        where money.tax <> 0 and abs(money.amount) <> shop_orders.amount
    """
    if intake.keeps_cash and any(intake.engine.rows(f"select 1 from {parts} limit 1")):
        intake.caveat("Shopify states tax only for a whole order, so a part of one bears that tax in proportion.")
