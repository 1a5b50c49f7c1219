"""A shop on one or two processors, perhaps with Shopify. Prices repeat, so rows and payouts are often equal."""

from decimal import Decimal
from random import Random

from simulator.firms import processors
from simulator.firms.banking import open_account
from simulator.life import PAYPAL, SHOPIFY_PAYMENTS, STRIPE, Firm

_GATEWAYS = [(STRIPE,), (PAYPAL,), (STRIPE, PAYPAL), (STRIPE, PAYPAL), (SHOPIFY_PAYMENTS,), (SHOPIFY_PAYMENTS, PAYPAL)]
_PRICES = [Decimal("19.00"), Decimal("49.00"), Decimal("120.50"), Decimal("333.26")]


def live(firm: Firm, chance: Random) -> None:
    bank, gateways = open_account(firm, chance), chance.choice(_GATEWAYS)
    for processor in gateways:
        processors.sign_up(firm, processor, chance)
        for day in firm.days():
            # A sale early in each month, since only a later row can show that PayPal's month is over.
            for _ in range(chance.choice([0, 0, 1, 2]) or day.day == 2):
                processors.sell(firm, processor, day, chance.choice(_PRICES), f"Buyer {chance.randint(1, 20)}", chance)
        processors.pay_out(firm, processor, bank, chance)
    if SHOPIFY_PAYMENTS in gateways or chance.random() < 0.25:
        firm.layouts |= {name: (name,) for name in ("shopify orders", "shopify transactions")}
    processors.meet_with_chance(firm, bank, chance)
