"""An agency that raises invoices and credit notes. Its clients pay, each in its own way, into two banks or by card."""

from dataclasses import replace
from datetime import date
from decimal import Decimal
from itertools import count
from random import Random

from simulator.firms import processors
from simulator.firms.banking import add_line, open_account
from simulator.life import DAY, DECISIONS, INVOICES, STRIPE, Firm, Row, Trouble, cents

_CLIENTS = ["Alder Stores Ltd", "Birch Capital Ltd", "Cedar Clinics Ltd", "Dunmore Freight Ltd", "Elmstead Foods Ltd"]
_HABITS = ["quotes the number", "gives only its name", "pays in parts", "sends a remittance"]
_TAX = Decimal("0.2")
_BANK_CHARGE = cents(15)
_FIRST_PART = Decimal("0.4")


def live(firm: Firm, chance: Random) -> None:
    banks = [open_account(firm, chance, may_be_unnamed=False) for _ in range(2)]
    firm.layouts[INVOICES] = (chance.choice(["xero", "invoice list"]),)
    last_habit = chance.choice([*_HABITS, "pays by card", "pays by card", "pays less its bank's charge"])
    habits = dict(zip(_CLIENTS, [*_HABITS, last_habit], strict=True))
    if last_habit == "pays by card":
        processors.sign_up(firm, STRIPE, chance)
    invoices, credit_numbers = _raise_invoices(firm, habits, chance), count(7001)
    for client, habit in habits.items():
        bank, owed = chance.choice(banks), []
        for invoice in [invoice for invoice in invoices if invoice.party == client]:
            credit = _credit(firm, invoice, f"CN-{next(credit_numbers)}", chance) if chance.random() < 0.15 else 0
            if chance.random() < 0.9:
                owed.append((invoice, invoice.amount - credit))
        _pay(firm, bank, habit, owed, chance)
    if last_habit == "pays by card":
        processors.pay_out(firm, STRIPE, banks[0], chance)
    for receipt in [row for row in firm.rows_of(*banks) if row.kind == "receipt"]:
        fate = chance.random() if habits[receipt.party.title()] == "quotes the number" else 1
        if fate < 0.1:
            _pay_twice(firm, receipt, chance)
        elif fate < 0.3:
            _credit_and_repay(firm, receipt, f"CN-{next(credit_numbers)}", chance)
    for day in firm.days():
        if chance.random() < 0.04:
            source, target = chance.sample(banks, 2)
            amount = cents(chance.choice([1200, 5000]))
            add_line(firm, source, day, "transfer", -amount, "", f"TRANSFER TO {target}", payout=f"move {day}")
            add_line(firm, target, day, "transfer", amount, "", f"TRANSFER FROM {source}", payout=f"move {day}")
    for receipt in [row for row in firm.rows_of(*banks) if row.kind == "receipt" and chance.random() < 0.1]:
        (other,) = set(banks) - {receipt.account}  # It looks like a move between the accounts, and is none.
        add_line(firm, other, receipt.day, "other", -receipt.amount, "LINDEN PRINT SUPPLIES", "ORDER 55")
    if chance.random() < 0.15:
        day = chance.choice(firm.months).first + 15 * DAY
        add_line(firm, banks[0], day, "other", Decimal("812.34"), "TAX OFFICE", "VAT REPAYMENT")
        firm.troubles.append(Trouble(day, Decimal("812.34"), "not a receipt"))


def _raise_invoices(firm: Firm, habits: dict[str, str], chance: Random) -> list[Row]:
    """Fees repeat, except for a client who quotes no number: nobody could tell which of two it had paid."""
    invoices, late_month = [], chance.choice(firm.months[:-1]) if chance.random() < 0.3 else None
    for day in firm.days():
        is_dated_back = late_month and day == late_month.downloaded + DAY
        if is_dated_back or day.day == 2 or chance.random() < 0.18:
            client, number = chance.choice(_CLIENTS), 1001 + len(invoices)
            fee = cents(chance.choice([1000, 2500, 4000]) + (number % 1000) * (habits[client] == "gives only its name"))
            dated, tax = late_month.last - 2 * DAY if is_dated_back else day, cents(fee * _TAX)
            invoice = Row(INVOICES, f"INV-{number}", dated, "invoice", fee + tax, tax=tax, party=client)
            invoices.append(replace(invoice, due=dated + 30 * DAY, entered=day if is_dated_back else None))
    firm.rows += invoices
    return invoices


def _credit(firm: Firm, invoice: Row, number: str, chance: Random) -> Decimal:
    day, tax = _raised(invoice) + DAY * chance.randint(1, 8), cents(150 * _TAX)
    amount = 150 + tax
    note = Row(INVOICES, number, day, "credit note", -amount, tax=-tax, party=invoice.party, text=invoice.id)
    firm.rows.append(replace(note, due=day, settles=((invoice.id, amount),), recorded=day))
    return amount


def _credit_and_repay(firm: Firm, receipt: Row, number: str, chance: Random) -> None:
    """Credit an invoice that has been paid, and send the money back."""
    day, tax = receipt.day + DAY * chance.randint(1, 8), cents(250 * _TAX)
    client, amount, repaid = receipt.party.title(), -250 - tax, day + DAY * chance.randint(0, 20)
    firm.rows.append(
        Row(INVOICES, number, day, "credit note", amount, tax=-tax, party=client, text=receipt.text, due=day)
    )
    settling = {"settles": ((number, amount),), "recorded": repaid}
    add_line(firm, receipt.account, repaid, "repayment", amount, receipt.party, f"REFUND {number}", **settling)


def _pay_twice(firm: Firm, receipt: Row, chance: Random) -> None:
    """The second payment is returned. Until a statement shows that, it is an exception."""
    day = receipt.day + DAY * chance.randint(1, 5)
    returned = day + DAY * chance.randint(1, 25)
    # Beside an invoice of as much from before the books, nobody could tell that it was not that one's money.
    older = [row for row in firm.rows_of(INVOICES) if row.day < firm.start and row.party.upper() == receipt.party]
    if receipt.day >= firm.start and all(row.amount != receipt.amount for row in older):
        add_line(firm, receipt.account, day, "overpayment", receipt.amount, receipt.party, receipt.text)
        add_line(firm, receipt.account, returned, "overpayment", -receipt.amount, receipt.party, "PAID TWICE")
        firm.troubles.append(Trouble(day, receipt.amount, "accept", is_certain=False))


def _write_off(firm: Firm, invoice: Row, paid: date, chance: Random) -> None:
    """The controller writes the charge off at the next close, and may take that out again at the one after."""
    ends = [month.last for month in firm.months if month.last >= paid]
    for day, amount in zip(ends, chance.choice([[_BANK_CHARGE], [_BANK_CHARGE, -_BANK_CHARGE]]), strict=False):
        decided = Row(DECISIONS, f"write-off {len(firm.rows)}", day, "write-off", -amount, recorded=date.max)
        firm.rows.append(replace(decided, settles=((invoice.id, amount),)))


def _pay(firm: Firm, bank: str, habit: str, owed: list[tuple[Row, Decimal]], chance: Random) -> None:
    def receive(day: date, text: str, *parts: tuple[Row, Decimal]) -> None:
        # Of an invoice from before the books, only the package can say how much was paid by then, so it is up to date.
        lag = 0 if parts[0][0].day < firm.start else chance.choice([0, 0, 6])
        settles, payer = tuple((invoice.id, amount) for invoice, amount in parts), parts[0][0].party.upper()
        total = sum(amount for _, amount in parts)
        if habit == "pays by card":
            processors.take_payment(firm, day, total, payer.title(), text, settles=settles, recorded=day + DAY * lag)
        else:
            add_line(firm, bank, day, "receipt", total, payer, text, settles=settles, recorded=day + DAY * lag)

    # What could be open on an invoice: all of it, or on one from before the books a first part that no file shows.
    open_amounts = {amount for _, amount in owed}
    open_amounts |= {cents(amount * _FIRST_PART) for invoice, amount in owed if invoice.day < firm.start}
    while owed:
        size = chance.randint(2, 3) if habit == "sends a remittance" else 1
        batch, owed = owed[:size], owed[size:]
        invoice, amount = batch[-1]
        day = _raised(invoice) + DAY * chance.randint(9, 45)
        if habit == "pays in parts":
            part = cents(amount * _FIRST_PART)
            receive(day, invoice.id, (invoice, part))
            if part in open_amounts:  # It could be another invoice's payment, with the number mistyped.
                firm.troubles.append(Trouble(day, part, "allocate", invoice.id, is_certain=False))
            receive(day + DAY * chance.randint(5, 30), invoice.id, (invoice, amount - part))
        elif habit == "pays less its bank's charge":
            receive(day, invoice.id, (invoice, amount - _BANK_CHARGE))
            _write_off(firm, invoice, day, chance)
        elif habit == "gives only its name":
            receive(day, "BGC", *batch)
        else:
            numbers = [invoice.id for invoice, _ in batch]
            abbreviated = "/".join([numbers[0], *(number[-2:] for number in numbers[1:])])
            receive(day, chance.choice([" ".join(numbers), abbreviated]), *batch)


def _raised(invoice: Row) -> date:
    return invoice.entered or invoice.day
