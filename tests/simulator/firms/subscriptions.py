"""A subscription business on Stripe. Its customers join, renew each month or year on their own day, and leave."""

from dataclasses import replace
from datetime import date
from decimal import Decimal
from random import Random

from simulator.firms import processors
from simulator.firms.banking import open_account, take_dollars
from simulator.life import BILLING, DAY, STRIPE, ZERO, Firm, Row, cents

_PLANS = [(cents(29), 1), (cents(29), 1), (cents(99), 1), (cents(490), 1), (cents(1188), 12)]  # Price and months.
_TAX = Decimal("0.19")


def live(firm: Firm, chance: Random) -> None:
    bank, days = open_account(firm, chance), firm.days()
    processors.sign_up(firm, STRIPE, chance)
    its_bank = take_dollars(firm, STRIPE, chance) if chance.random() < 0.2 else bank
    if chance.random() < 0.7:
        firm.layouts[BILLING] = (BILLING,)
    for number in range(chance.randint(8, 18)):
        (price, months), renews_on = chance.choice(_PLANS), chance.choice([1, 1, *range(1, 29)])
        joins, customer = chance.choice([firm.born, firm.born, chance.choice(days)]), f"Subscriber {number}"
        for count, day in enumerate([day for day in days if day >= joins and day.day == renews_on][::months], 1):
            if BILLING in firm.layouts:
                _bill(firm, f"SUB{number}-{count:04}", day, price, months, customer, chance)
            else:
                processors.sell(firm, STRIPE, day, price, customer, chance)
            if chance.random() < 0.06:
                break
    for day in days:
        if day.day == 3:
            processors.charge_fee(firm, STRIPE, day, cents(chance.randint(4, 9)), "Billing - Usage Fee")
    if chance.random() < 0.2:
        processors.report_a_sale_late(firm, chance)
    processors.pay_out(firm, STRIPE, its_bank, chance)
    if chance.random() < 0.25:
        firm.layouts["stripe payments"] = ("stripe payments",)
    processors.meet_with_chance(firm, bank, chance)


def _bill(firm: Firm, number: str, day: date, price: Decimal, months: int, customer: str, chance: Random) -> None:
    """Most are paid at once. Some are paid when the card is tried again, and some never."""
    years, month = divmod(day.month - 1 + months, 12)
    service, tax = (day, date(day.year + years, month + 1, day.day) - DAY), cents(price * _TAX)
    bill = Row(BILLING, number, day, "bill", price + tax, tax=tax, party=customer, bill=number, due=day + 7 * DAY)
    firm.rows.append(replace(bill, service=service))
    fate, later = chance.random(), day + DAY * chance.randint(1, 20)
    if fate < 0.1:
        kind = chance.choice(["void", "uncollectible"])
        firm.rows.append(replace(bill, id=f"end of {number}", day=later, kind=kind, amount=-bill.amount, tax=ZERO))
    else:
        paid = later if fate < 0.25 else day
        processors.sell(firm, STRIPE, paid, bill.amount, customer, chance, bill=number, text="Subscription update")
