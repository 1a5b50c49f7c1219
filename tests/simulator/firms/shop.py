"""A shop on one or two processors, perhaps with Shopify. Prices repeat, so rows and payouts are often equal."""

from dataclasses import replace
from datetime import date
from decimal import Decimal
from random import Random

from simulator.firms import processors
from simulator.firms.banking import open_account, take_dollars
from simulator.life import DAY, GIFT_CARD, ORDERS, PAYPAL, SHOPIFY_PAYMENTS, STRIPE, TRANSACTIONS, ZERO, Firm, cents

_GATEWAYS = [(STRIPE,), (PAYPAL,), (STRIPE, PAYPAL), (STRIPE, PAYPAL), (SHOPIFY_PAYMENTS,), (SHOPIFY_PAYMENTS, PAYPAL)]
_PRICES = [Decimal("19.00"), Decimal("49.00"), Decimal("120.50"), Decimal("333.26")]
_CARD = cents(100)


def live(firm: Firm, chance: Random) -> None:
    bank, gateways = open_account(firm, chance), chance.choice(_GATEWAYS)
    has_orders = SHOPIFY_PAYMENTS in gateways or chance.random() < 0.4
    for processor in gateways:
        processors.sign_up(firm, processor, chance)
        its_bank = take_dollars(firm, processor, chance) if not firm.foreign and chance.random() < 0.2 else bank
        for day in firm.days():
            # A sale early in each month, since only a later row can show that PayPal's month is over.
            for _ in range(chance.choice([0, 0, 1, 2]) or day.day == 2):
                price, buyer = chance.choice(_PRICES), f"Buyer {chance.randint(1, 20)}"
                processors.sell(firm, processor, day, price, buyer, chance, tax=_tax_in(price) if has_orders else ZERO)
            if has_orders and processor not in firm.foreign and chance.random() < 0.04:
                _sell_a_gift_card(firm, processor, day, chance)
        processors.pay_out(firm, processor, its_bank, chance)
    if has_orders:
        firm.layouts |= {name: (name,) for name in (ORDERS, TRANSACTIONS)}
    processors.meet_with_chance(firm, bank, chance)


def _sell_a_gift_card(firm: Firm, processor: str, day: date, chance: Random) -> None:
    """It may later pay for a part of a large order, or for all of a small one, which may be refunded to it."""
    firm.rows.append(replace(processors.new_sale(firm, processor, day, _CARD, "Buyer 21"), is_for_a_gift_card=True))
    spent_on, price = day + DAY * chance.randint(1, 60), chance.choice(_PRICES)
    by_card = min(price, _CARD)
    order = processors.new_sale(firm, processor, spent_on, price - by_card, "Buyer 22")
    card_tax = cents(_tax_in(price) * by_card / price)
    spent = replace(order, account=GIFT_CARD, id=f"card {order.id}", amount=by_card, fee=ZERO, tax=card_tax)
    firm.rows.append(spent)
    if order.amount:
        firm.rows.append(replace(order, tax=_tax_in(price) - card_tax))
    elif chance.random() < 0.5:
        back = {"day": spent_on + DAY * chance.randint(1, 20), "amount": -by_card, "tax": -card_tax}
        firm.rows.append(replace(spent, id=f"back to {spent.id}", kind="refund", **back))


def _tax_in(price: Decimal) -> Decimal:
    return cents(price / 6)
