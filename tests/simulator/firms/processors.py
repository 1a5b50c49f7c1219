"""How a processor treats a firm's sales: fees, refunds, disputes, and payouts to the bank."""

from collections import Counter
from dataclasses import replace
from datetime import date, datetime, time
from decimal import Decimal
from random import Random
from zoneinfo import ZoneInfo

from simulator.firms.banking import add_line
from simulator.life import DAY, PAYPAL, REPORTS, SHOPIFY_PAYMENTS, STRIPE, ZERO, Firm, Row, Trouble, cents

_AT_THE_BANK = {STRIPE: "STRIPE PAYMENTS", PAYPAL: "PayPal Europe", SHOPIFY_PAYMENTS: "Shopify International"}
_DISPUTE_FEE = cents(15)
NIGHT = time(0, 20)


def sign_up(firm: Firm, processor: str, chance: Random) -> None:
    firm.at_birth[processor] = cents(400) if processor == PAYPAL else ZERO
    of_stripe = chance.choice([("stripe activity",), ("stripe itemized", "stripe history"), REPORTS[:1], REPORTS[1:]])
    firm.layouts[processor] = of_stripe if processor == STRIPE else (processor,)


def sell(firm: Firm, processor: str, day: date, price: Decimal, customer: str, chance: Random, **terms) -> None:
    """Take a payment, which may later be refunded, or disputed and perhaps won back."""
    sale = replace(new_sale(firm, processor, day, price, customer), **terms)
    is_at_night = processor == STRIPE and chance.random() < (0.4 if day.day == 1 else 0.05)
    firm.rows.append(_at_night(firm, sale) if is_at_night and STRIPE not in firm.foreign else sale)

    def undo(kind: str, on: date, amount: Decimal, fee: Decimal = ZERO) -> None:
        money = {"amount": amount, "fee": fee, "tax": cents(sale.tax * amount / price)}
        firm.rows.append(replace(sale, id=new_id(firm, processor), day=on, kind=kind, text="", **money))

    fate, later = chance.random(), day + DAY * chance.randint(1, 35)
    if fate < 0.1:
        undo("refund", later, -chance.choice([price, cents(price / 4)]))
    elif fate < 0.14 and processor != PAYPAL:
        undo("chargeback", later, -price, _DISPUTE_FEE)
        if chance.random() < 0.5:
            undo("chargeback", later + DAY * chance.randint(5, 30), price)


def take_payment(firm: Firm, day: date, amount: Decimal, customer: str, text: str, **more) -> None:
    """A client pays invoices by card."""
    firm.rows.append(replace(new_sale(firm, STRIPE, day, amount, customer), kind="receipt", text=text, **more))


def charge_fee(firm: Firm, processor: str, day: date, amount: Decimal, text: str) -> None:
    firm.rows.append(Row(processor, new_id(firm, processor), day, "fee", -amount, text=text))


def report_a_sale_late(firm: Firm, chance: Random) -> None:
    """Have Stripe show a sale, and count it in its balance, only after its month is signed."""
    month = chance.choice(firm.months[:-1])
    sale = new_sale(firm, STRIPE, month.last - DAY * chance.randint(0, 5), cents(777), "Buyer 99")
    firm.rows.append(replace(sale, entered=month.downloaded + DAY))
    firm.troubles.append(Trouble(month.last + DAY, sale.net, "accept", is_certain=False))


def pay_out(firm: Firm, processor: str, bank: str, chance: Random) -> None:
    """Send the takings to the bank on set weekdays. PayPal's are withdrawn in round sums, which hold no rows."""
    weekdays = chance.sample(range(5), chance.choice([1, 1, 2]))
    for day in [day for day in firm.days() if day.weekday() in weekdays]:
        own_id, ready = new_id(firm, processor), []
        if processor == PAYPAL:
            payout, amount = own_id, cents((firm.balance(PAYPAL, day, date.max) - 200) // 100 * 100)
        else:
            ready = [row for row in firm.rows_of(processor) if not row.payout and row.is_known(day - DAY)]
            payout = own_id.replace("txn_", "po_" if processor == STRIPE else "9")
            amount = sum(row.net for row in ready)
        if amount > 0:
            paid = {row.id for row in ready}
            firm.rows = [replace(row, payout=payout, paid_on=day) if row.id in paid else row for row in firm.rows]
            firm.rows.append(Row(processor, own_id, day, "payout", -amount, payout=payout, paid_on=day))
            arrives = day + DAY * chance.randint(0, 4)
            if processor == STRIPE and "stripe activity" not in firm.layouts[STRIPE] and chance.random() < 0.06:
                _fail(firm, firm.rows[-1], arrives + DAY)
            else:
                add_line(firm, bank, arrives, "arrival", amount, _AT_THE_BANK[processor], "PAYOUT", payout=payout)


def payouts_to_lose(firm: Firm) -> list[Row]:
    """Give those whose loss is plain within their month: they are sent early, and no other is for as much."""
    payouts = [row for row in firm.rows if row.kind == "payout"]
    amounts = Counter(row.amount for row in payouts)
    early = [row for row in payouts if row.day.day <= 15 and firm.start <= row.day <= firm.months[-1].last]
    return [row for row in early if amounts[row.amount] == 1 and firm.arrival(row.payout)]


def meet_with_chance(firm: Firm, bank: str, chance: Random) -> None:
    """Now and then, take a loan for just as much as a payout that is on its way, or lose one for good."""
    for sent in [row for row in firm.rows if row.kind == "payout"]:
        if chance.random() < 0.08:
            add_line(firm, bank, sent.day, "other", -sent.amount, "J SMITH", "DIRECTORS LOAN")
    if chance.random() < 0.12 and (payouts := payouts_to_lose(firm)):
        lost = chance.choice(payouts)
        firm.rows.remove(firm.arrival(lost.payout))
        firm.troubles.append(Trouble(lost.day, -lost.amount, "accept"))


def _fail(firm: Firm, sent: Row, day: date) -> None:
    firm.rows.append(Row(STRIPE, new_id(firm, STRIPE), day, "failure", -sent.amount, failed_payout=sent.payout))
    firm.troubles.append(Trouble(day, -sent.amount, "accept", is_certain=sent.day >= firm.start))
    if day.month != sent.day.month:  # An export that ends with the month does not show what became of it.
        firm.troubles.append(Trouble(sent.day, -sent.amount, "accept", is_certain=False))


def _at_night(firm: Firm, sale: Row) -> Row:
    is_ahead_of_utc = bool(datetime.combine(sale.day, NIGHT, ZoneInfo(firm.timezone)).utcoffset())
    return replace(sale, at=NIGHT, is_on_the_eve=is_ahead_of_utc and not firm.has_report(STRIPE))


def new_sale(firm: Firm, processor: str, day: date, price: Decimal, customer: str) -> Row:
    own_id, fee = new_id(firm, processor), cents(price * Decimal("0.015") + Decimal("0.25"))
    return Row(processor, own_id, day, "sale", price, fee, party=customer, sale=own_id.replace("txn", "ch"))


def new_id(firm: Firm, processor: str) -> str:
    return f"{'8PP' if processor == PAYPAL else 'txn_'}{len(firm.rows):06}"
