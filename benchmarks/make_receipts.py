"""Made-up invoices and a bank statement, with a label on each credit that says what it really pays.

What a payer pays, what it quotes and who sends the money are drawn apart, so a receipt may have several habits at
once: half of an invoice, from a parent company, under a wrong number. The shares follow tests/cases/agency.
"""

import random
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from itertools import accumulate, product

from tieout.model.documents import Invoice
from tieout.model.links import Receipt

FIRST_DAY, DAYS = date(2024, 1, 1), 365
CENT = Decimal("0.01")

PAYS = {"whole": 85, "several": 7, "halves": 5.5, "less charges": 2, "twice": 0.5}
QUOTES = {"quoted": 64, "mangled": 15, "no number": 16, "order number": 2, "wrong number": 3}
PARENT_PAYS, NEVER_PAYS, VOIDED, CREDITED, AT_A_FIXED_FEE, NOT_RECEIPTS = 0.03, 0.05, 0.02, 0.02, 0.4, 0.1

_FIXED_FEES = (Decimal(7200), Decimal(9000), Decimal(16200))
_MANGLED = ("INV{}", "inv {}", "{}", "INV.{}/RECRUITMENT", "INVOICE NO {}", "REF {}", "#{}", "PAYMENT{}", "IN-{}")
_STARTS = "Red Wren Pen Stan Fern Oak Thorn Hale Ash Black Brook Elm Fair Glen High King Lang Marl North Ros Wood"
_ENDS = "wick stone wood ley ford field bridge gate mere ton bury dale"
_TRADES = "Plastics Software Wealth Engineering Clinics Logistics Foods Media Energy Legal Insurance Pharmaceuticals"
_ENDINGS = ("Ltd", "Ltd", "Limited", "plc", "LLP", "Group Ltd", "(UK) Ltd")


@dataclass
class Client:
    name: str
    parent: str
    cut: int  # How much of a name its bank passes on.
    usual_delay: int
    unpaid: list[Invoice] = field(default_factory=list)


@dataclass
class Label:
    habits: set[str]
    pays: dict[str, Decimal]  # By invoice number. Empty for a credit that pays none.


class Firm:
    def __init__(self, seed: int, invoices: int, clients: int, held_open: int = 0) -> None:
        """One more client is sent twice `held_open` invoices, and leaves half of them unpaid."""
        self._chance = chance = random.Random(seed)
        self.invoices: list[Invoice] = []
        self.labels: dict[Receipt, Label] = {}
        self._net: dict[Invoice, Decimal] = {}
        self._last_number = 1000 + invoices
        *others, slow = self._clients(clients + 1)
        sizes = list(accumulate(chance.lognormvariate(0, 0.8) for _ in others))
        billed = chance.choices(others, cum_weights=sizes, k=invoices - 2 * held_open) + [slow] * (2 * held_open)
        chance.shuffle(billed)
        for number, client in enumerate(billed):
            self._raise(1001 + number, client, FIRST_DAY + timedelta(number * DAYS // invoices))
        slow.unpaid = sorted(chance.sample(slow.unpaid, max(len(slow.unpaid) - held_open, 0)), key=_by_date)
        for client in *others, slow:
            self._pay(client)
        for _ in range(round(len(self.labels) * NOT_RECEIPTS)):
            self._other_credit(others)

    def _clients(self, count: int) -> list[Client]:
        chance = self._chance
        places = [start + end for start, end in product(_STARTS.split(), _ENDS.split())]
        # Few places for a small firm, so that its clients' names are alike too.
        names = list(product(chance.sample(places, min(len(places), 2 + count // 3)), _TRADES.split()))
        return [
            Client(
                f"{place} {trade} {chance.choice(_ENDINGS)}",
                chance.choice(["Group Treasury Svc", f"{chance.choice(places)} Holdings", f"{place} Shared Services"]),
                chance.choice([18, 18, 18, 16, 35]),
                chance.randint(15, 55),
            )
            for place, trade in chance.sample(names, count)
        ]

    def _raise(self, number: int, client: Client, day: date) -> None:
        chance = self._chance
        if chance.random() < AT_A_FIXED_FEE:
            total = chance.choices(_FIXED_FEES, [5, 5, 1])[0]
        elif chance.random() < 0.5:
            total = Decimal(12 * chance.randint(400, 3800))
        else:
            total = chance.randint(500_000, 4_500_000) * CENT
        is_voided = chance.random() < VOIDED
        status = "voided" if is_voided else "owed"
        invoice = Invoice(f"INV-{number}", client.name, day, total, "GBP", day + timedelta(30), status)
        self.invoices.append(invoice)
        self._net[invoice] = total
        if not is_voided and chance.random() < CREDITED:
            credit = (total / 10).quantize(CENT)
            note = {"is_credit_note": True, "reference": invoice.number}
            self.invoices.append(Invoice(f"CN-{number}", client.name, day + timedelta(1), -credit, "GBP", **note))
            self._net[invoice] -= credit
        if not is_voided:
            client.unpaid.append(invoice)

    def _pay(self, client: Client) -> None:
        chance = self._chance
        while client.unpaid:
            invoice = client.unpaid.pop(0)
            if chance.random() < NEVER_PAYS:
                continue
            day = invoice.issued + timedelta(max(2, round(chance.gauss(client.usual_delay, 12))))
            amount, habit = self._net[invoice], self._draw(PAYS)
            raised = [each for each in client.unpaid[:12] if (day - each.issued).days > 1]
            if habit == "several" and raised:
                others = chance.sample(raised, min(len(raised), chance.choice([1, 1, 1, 2, 2, 3, 4])))
                client.unpaid = [each for each in client.unpaid if each not in others]
                self._send(client, day, habit, {each: self._net[each] for each in [invoice, *others]})
            elif habit == "halves":
                half = (amount / 2).quantize(CENT)
                self._send(client, day, habit, {invoice: half})
                self._send(client, day + timedelta(30), habit, {invoice: amount - half})
            elif habit == "less charges":
                self._send(client, day, habit, {invoice: amount - chance.choice([6, 12, 15, 25])})
            else:
                self._send(client, day, "whole", {invoice: amount})
                if habit == "twice":
                    self._send(client, day + timedelta(chance.randint(1, 20)), habit, {invoice: amount})

    def _send(self, client: Client, day: date, habit: str, pays: dict[Invoice, Decimal]) -> None:
        quoting, is_from_parent = self._draw(QUOTES), self._chance.random() < PARENT_PAYS
        payer = (client.parent if is_from_parent else client.name).upper()[: client.cut]
        reference = self._reference(quoting, [each.number for each in pays], day)
        habits = {habit, quoting} | ({"parent"} if is_from_parent else set())
        label = Label(habits, {each.number: amount for each, amount in pays.items()})
        self._credit(day, sum(pays.values()), f"{payer:<22} {reference} BGC", label)

    def _reference(self, quoting: str, numbers: list[str], day: date) -> str:
        chance = self._chance
        if quoting == "no number":
            return chance.choice(["", "RECRUITMENT", f"{day:%b %Y}".upper(), f"{day:%d/%m/%Y}"])
        if quoting == "order number":
            return f"{chance.choice(['PO ', 'PO', 'ORDER ', ''])}{self._any_number()}"
        if quoting == "mangled":
            return chance.choice(_MANGLED).format(chance.choice(" /,").join(each[4:] for each in numbers))
        if quoting == "wrong number":
            at = chance.randrange(len(numbers))
            numbers[at] = f"INV-{self._mistyped(numbers[at][4:])}"
        return " ".join(numbers)

    def _mistyped(self, digits: str) -> str:
        """One digit wrong, two exchanged, or any other invoice's number."""
        chance, typed = self._chance, digits
        while typed == digits:
            at = chance.randrange(1, len(digits))
            wrong_digit = f"{digits[:at]}{chance.randrange(10)}{digits[at + 1 :]}"
            exchanged = digits[: at - 1] + digits[at] + digits[at - 1] + digits[at + 1 :]
            typed = chance.choice([wrong_digit, exchanged, str(self._any_number())])
        return typed

    def _other_credit(self, clients: list[Client]) -> None:
        """Some have an invoice's number in their text, a fixed fee's amount, or the start of a client's name."""
        chance = self._chance
        odd = chance.randint(500, 2_000_000) * CENT
        amount = chance.choice([odd, odd, chance.choice(_FIXED_FEES)])
        text, amount = chance.choice(
            [
                ("GROSS INTEREST", chance.randint(100, 9000) * CENT),
                (f"HMRC VAT REPAY {self._any_number()}", amount),
                (f"J SMITH DIRECTOR       {self._any_number()} BGC", amount),
                (f"{chance.choice(clients).name.split()[0].upper()} HOTELS  DEPOSIT BACK", amount),
                ("TRANSFER FROM SAVINGS", amount),
            ]
        )
        self._credit(FIRST_DAY + timedelta(chance.randrange(DAYS)), amount, text, Label({"no receipt"}, {}))

    def _credit(self, day: date, amount: Decimal, text: str, label: Label) -> None:
        if (day - FIRST_DAY).days < DAYS:
            id_ = f"{self._chance.getrandbits(64):x}"
            self.labels[Receipt("bank", id_, day, amount, "GBP", text=text)] = label

    def _any_number(self) -> int:
        return self._chance.randint(1001, self._last_number)

    def _draw(self, shares: dict[str, float]) -> str:
        return self._chance.choices(list(shares), list(shares.values()))[0]


def _by_date(invoice: Invoice) -> date:
    return invoice.issued
