"""A made-up euro business on Stripe and PayPal, and its downloads as someone might have saved them."""

import random
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from itertools import pairwise
from pathlib import Path

from statements import WRITERS, Line

IBAN = "DE02120300000000202051"
FIRST_DAY, LAST_DAY = date(2025, 1, 1), date(2025, 4, 30)
MONTH_ENDS = [date(2024, 12, 31), date(2025, 1, 31), date(2025, 2, 28), date(2025, 3, 31), LAST_DAY]
SETTINGS = '[company]\nname = "Made-up GmbH"\ncurrency = "EUR"\n'
STRIPE_HEADER = (
    "balance_transaction_id,created_utc,available_on_utc,currency,gross,fee,net,reporting_category,description,"
    "charge_id,source_id,customer_id,automatic_payout_id"
)
PAYPAL_HEADER = (
    "Date,Time,TimeZone,Name,Type,Status,Currency,Gross,Fee,Net,From Email Address,Transaction ID,Reference Txn ID,"
    "Balance,Balance Impact"
)
DAY = timedelta(days=1)
ZERO = Decimal("0.00")
_PAYPAL_TYPES = {"charge": "Express Checkout Payment", "refund": "Payment Refund", "payout": "General Withdrawal"}


@dataclass(frozen=True)
class Row:
    """Of a processor. `balance` is PayPal's running one."""

    id: str
    day: date
    category: str
    gross: Decimal
    fee: Decimal = ZERO
    sale: str = ""
    payout: str = ""
    balance: Decimal = ZERO

    @property
    def net(self):
        return self.gross - self.fee

    def at_stripe(self):
        source, paid_in = (self.payout, "") if self.category == "payout" else (self.sale, self.payout)
        customer = f"cus_{len(self.sale) + sum(map(ord, self.sale)) % 7}" if self.sale else ""
        cells = self.id, f"{self.day} 12:00:00", f"{self.day} 23:00:00", "eur", self.gross, self.fee, self.net
        return ",".join(map(str, [*cells, self.category, "", self.sale, source, customer, paid_in]))

    def at_paypal(self):
        cells = self.day, "12:00:00", "CET", "A Buyer", _PAYPAL_TYPES[self.category], "Completed", "EUR"
        reference, impact = self.sale if self.category == "refund" else "", "Credit" if self.net > 0 else "Debit"
        figures = self.gross, ZERO - self.fee, self.net
        return ",".join(map(str, [*cells, *figures, "buyer@example.com", self.id, reference, self.balance, impact]))


class Business:
    """Prices repeat, so that rows, payouts and bank lines are often equal."""

    def __init__(self, seed):
        self.chance = random.Random(seed)
        self.stripe, self.paypal, self.bank = [], [], []
        self.arrivals = {}  # The bank line of each payout.
        self._trade(self.stripe, "txn_", "STRIPE PAYMENTS")
        self._trade(self.paypal, "PP", "PayPal Europe")
        for day in days(FIRST_DAY, LAST_DAY):
            if self.chance.random() < 0.15:
                self.bank += [Line(day, Decimal("-3.20"), "Corner Cafe", "Coffee")] * self.chance.choice([1, 2])
        self.bank.sort(key=lambda line: line.day)
        self.stated = {end: sum((row.net for row in self.stripe if row.day <= end), ZERO) for end in MONTH_ENDS}

    def revenue(self, first, last):
        rows = [row for row in (*self.stripe, *self.paypal) if first <= row.day <= last]
        return sum((row.gross for row in rows if row.category in ("charge", "refund")), ZERO)

    def fees(self, first, last):
        return sum((row.fee for row in (*self.stripe, *self.paypal) if first <= row.day <= last), ZERO)

    def save(self, root, *, overlaps=True, formats=tuple(WRITERS)):
        """Gives each bank statement's path, by its first and last day."""
        folder = Path(root, "sources")
        folder.mkdir(parents=True)
        Path(root, "tieout.toml").write_text(SETTINGS)
        for first, last in self._spans(overlaps):
            rows = [row.at_stripe() for row in self.stripe if first <= row.day <= last]
            self.chance.shuffle(rows)
            write_lines(self._any_name(folder, "csv"), STRIPE_HEADER, *rows)
        for first, last in self._spans(overlaps):
            rows = [row.at_paypal() for row in self.paypal if first <= row.day <= last]
            write_lines(self._any_name(folder, "CSV"), PAYPAL_HEADER, *rows[:: self.chance.choice([1, -1])])
        stated = [f"stripe,{day},EUR,{balance}" for day, balance in self.stated.items()]
        write_lines(folder / "balances.csv", "account,date,currency,balance", *stated)
        return {span: self._save_statement(folder, *span, formats) for span in self._spans(overlaps)}

    def _save_statement(self, folder, first, last, formats):
        # OFX states no opening balance, so the very first statement in it could prove nothing.
        ending = self.chance.choice([each for each in formats if each != "ofx" or first != FIRST_DAY])
        opening = 1000 + sum((line.amount for line in self.bank if line.day < first), ZERO)
        lines = [line for line in self.bank if first <= line.day <= last]
        WRITERS[ending](path := self._any_name(folder, ending), IBAN, "EUR", opening, lines, first, last)
        return path

    def _trade(self, rows, prefix, name_at_the_bank):
        chance, balance, unpaid, sales = self.chance, ZERO, 0, []
        for day in days(FIRST_DAY, LAST_DAY):
            moves = []
            for _ in range(chance.choice([0, 1, 1, 2])):
                price = Decimal(chance.choice(["19.00", "49.00", "120.50"]))
                moves.append(Row("", day, "charge", price, round(price * Decimal("0.02"), 2)))
            if sales and chance.random() < 0.1:
                sale = sales.pop(chance.randrange(len(sales)))
                moves.append(Row("", day, "refund", -sale.gross, sale=sale.sale))
            due = balance + sum(move.net for move in moves)
            if day.weekday() == 0 and due > 0:
                moves.append(Row("", day, "payout", -due))
            for move in moves:
                balance, own_id = balance + move.net, f"{prefix}{len(rows):05}"
                rows.append(replace(move, id=own_id, balance=balance))
                if move.category == "charge":
                    rows[-1] = replace(rows[-1], sale=own_id.replace("txn", "ch"))
                    sales.append(rows[-1])
                elif move.category == "payout":
                    payout = own_id.replace("txn", "po")
                    rows[unpaid:] = [replace(row, payout=payout) for row in rows[unpaid:]]
                    unpaid, line = len(rows), Line(day + DAY * chance.randint(0, 4), due, name_at_the_bank, "Payout")
                    if line.day <= LAST_DAY:
                        self.bank.append(line)
                        self.arrivals[payout] = line

    def _spans(self, overlaps):
        """Months, or else stretches that cover all the days, and then some more anywhere."""
        if not overlaps:
            return [(before + DAY, end) for before, end in pairwise(MONTH_ENDS)]
        every_day = days(FIRST_DAY, LAST_DAY)
        starts = [FIRST_DAY, *sorted(self.chance.sample(every_day[15:-15:15], 3)), LAST_DAY + DAY]
        spans = [(start, following - DAY) for start, following in pairwise(starts)]
        for start in self.chance.sample(every_day[:-20], 2):
            spans.append((start, min(start + DAY * self.chance.randint(15, 60), LAST_DAY)))
        return spans

    def _any_name(self, folder, ending):
        return folder / f"{self.chance.getrandbits(32):08x}.{ending}"


def days(first, last):
    return [first + DAY * number for number in range((last - first).days + 1)]


def write_lines(path, *lines):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text("\n".join([*lines, ""]), encoding="utf-8")
