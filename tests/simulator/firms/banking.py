"""A firm's bank accounts, and the lines on them that have nothing to do with its sales."""

from datetime import date
from decimal import Decimal
from random import Random

from simulator.life import BILLING, STRIPE, Firm, Row, cents

IBANS = {
    "EUR": ("DE02120300000000202051", "DE02500105170137075030"),
    "GBP": ("GB33BUKB20201555555555", "GB94BARC10201530093459"),
}
_STATEMENTS = ("camt", "mt940", "ofx")


def open_account(firm: Firm, chance: Random, *, may_be_unnamed: bool = True) -> str:
    """Open the firm's next account, with its running costs. Twin lines are common, as they are in life."""
    account = IBANS[firm.currency][len(firm.banks)]
    layouts = chance.choice([_STATEMENTS, (*_STATEMENTS, "table with account")])
    if may_be_unnamed and chance.random() < 0.35:
        account, layouts = "bank", (chance.choice(["signed table", "two-column table", "german table"]),)
    firm.at_birth[account], firm.layouts[account] = cents(chance.randint(20_000, 60_000)), layouts
    rent_day = chance.randint(1, 3)
    for day in firm.days():
        if day.day == rent_day:
            add_line(firm, account, day, "other", cents(-950), "HOLLOWAY ESTATES", "RENT")
        if chance.random() < (0.5 if any(day == month.last for month in firm.months) else 0.08):
            for _ in range(chance.choice([1, 2])):
                add_line(firm, account, day, "other", Decimal("-3.20"), "CORNER CAFE", "CARD 4421")
    return account


def take_dollars(firm: Firm, processor: str, chance: Random) -> str:
    """Keep the processor in dollars, and give the bank account that is opened for its payouts."""
    bank = open_account(firm, chance, may_be_unnamed=False)
    firm.foreign |= {processor, bank, *[BILLING] * (processor == STRIPE)}
    return bank


def add_line(firm: Firm, account: str, day: date, kind: str, amount: Decimal, party: str, text: str, **more) -> None:
    firm.rows.append(Row(account, f"line {len(firm.rows)}", day, kind, amount, party=party, text=text, **more))
