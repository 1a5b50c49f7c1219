"""A subscription business on Stripe. Its customers join, renew on their own day of the month, and leave."""

from random import Random

from simulator.firms import processors
from simulator.firms.banking import open_account
from simulator.life import STRIPE, Firm, cents

_PLANS = [cents(29), cents(29), cents(99), cents(490)]


def live(firm: Firm, chance: Random) -> None:
    bank, days = open_account(firm, chance), firm.days()
    processors.sign_up(firm, STRIPE, chance)
    for number in range(chance.randint(8, 18)):
        plan, renews_on = chance.choice(_PLANS), chance.choice([1, 1, *range(1, 29)])
        joins = chance.choice([firm.born, firm.born, chance.choice(days)])
        for day in [day for day in days if day >= joins and day.day == renews_on]:
            processors.sell(firm, STRIPE, day, plan, f"Subscriber {number}", chance)
            if chance.random() < 0.06:
                break
    for day in days:
        if day.day == 3:
            processors.charge_fee(firm, STRIPE, day, cents(chance.randint(4, 9)), "Billing - Usage Fee")
    if chance.random() < 0.2:
        processors.report_a_sale_late(firm, chance)
    processors.pay_out(firm, STRIPE, bank, chance)
    if chance.random() < 0.25:
        firm.layouts["stripe payments"] = ("stripe payments",)
    processors.meet_with_chance(firm, bank, chance)
