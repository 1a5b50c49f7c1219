"""What becomes of the made-up firm's drafts: its accounting package, its Stripe account and its bank, as downloads."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path
from random import Random
from typing import NamedTuple

from tieout.billing.drafts.formats import Draft
from tieout.demo import general_ledger as chart
from tieout.demo.general_ledger import GeneralLedger
from tieout.model.period import Span
from tieout.money import ZERO, to_cents, total
from tieout.outputs.csv import write_rows

DOWNLOADS = "xero-invoices.csv", "stripe-balances.csv", "stripe.csv", "stripe-payouts.csv", "bank.csv"

_OPENING_BALANCE = Decimal("84000.00")
_CARD_FEE = Decimal("0.015")
_INVOICE_COLUMNS = (
    "ContactName", "InvoiceNumber", "Reference", "InvoiceDate", "DueDate", "Total", "TaxTotal", "InvoiceAmountPaid",
    "InvoiceAmountDue", "Description", "LineAmount", "TaxAmount", "Currency", "Type", "Status",
)  # fmt: skip
_ACTIVITY_COLUMNS = (
    "balance_transaction_id", "created", "currency", "gross", "fee", "net", "reporting_category", "description",
    "source_id", "customer_id", "customer_name", "automatic_payout_id",
)  # fmt: skip
_PAYOUT_COLUMNS = (
    "payout_id", "effective_at", "currency", "gross", "fee", "net", "reporting_category", "balance_transaction_id",
    "payout_status",
)  # fmt: skip


class BankLine(NamedTuple):
    day: date
    amount: Decimal
    party: str
    text: str
    coded_to: chart.Account  # On the bank feed.


class CardPayment(NamedTuple):
    day: date
    invoice: Draft

    @property
    def fee(self) -> Decimal:
        return to_cents(self.invoice.amount * _CARD_FEE)

    @property
    def net(self) -> Decimal:
        return self.invoice.amount - self.fee

    @property
    def paid_out_on(self) -> date:
        """The next Thursday."""
        return self.day + timedelta(days=(2 - self.day.weekday()) % 7 + 1)


@dataclass
class Firm:
    first_day: date
    invoices: list[Draft] = field(default_factory=list)
    recorded: dict[str, Decimal] = field(default_factory=dict)  # What the package has as paid, by invoice.
    cards: list[CardPayment] = field(default_factory=list)
    bank: list[BankLine] = field(default_factory=list)
    lost_payouts: set[date] = field(default_factory=set)
    unnamed_payouts: set[date] = field(default_factory=set)  # The bank's words for them do not name Stripe.

    def trade(self, drafts: Sequence[Draft], month: Span) -> None:
        """The drafts are raised. Of each six, two are paid by card, three by transfer and one not yet."""
        random = Random(month.first.month)
        self.invoices += drafts
        for number, invoice in enumerate(drafts):
            day, payer = month.first + timedelta(days=random.randrange(3, 27)), invoice.client_name.upper()[:18]
            if number % 6 == 5:
                continue
            self.recorded[invoice.number] = invoice.amount
            if number % 3 == 0:
                self.cards.append(CardPayment(day, invoice))
            else:
                text = random.choice([invoice.number, invoice.number.replace("-", " ").lower(), "Recruitment fee"])
                self.bank.append(BankLine(day, invoice.amount, payer, text, chart.RECEIVABLES))
        payday = month.first + timedelta(days=24)
        self.bank.append(BankLine(payday, Decimal("-96400.00"), "PAYROLL", "Salaries", chart.SALARIES))

    def run_into_trouble(self, month: Span) -> None:
        """Five things happen that only a person can settle.

        A parent company pays with no reference. A client lets a room to the firm, and is paid for it. The bank pays
        interest. One of Stripe's payouts never arrives, and another arrives under other words.
        """
        unpaid = next(invoice for invoice in self.invoices if invoice.number not in self.recorded)
        landlord = next(line.party for line in self.bank if line.coded_to == chart.RECEIVABLES)
        self.bank += [
            BankLine(month.first.replace(day=12), unpaid.amount, "NORTHSTAR HOLDINGS", "Supplier", chart.HOLDING),
            BankLine(month.first.replace(day=18), Decimal("-1450.00"), landlord, "Room hire", chart.RENT),
            BankLine(month.last, Decimal("183.54"), "", "GROSS INTEREST", chart.INTEREST_INCOME),
        ]
        lost, _, unnamed, *_ = (day for day in self._payouts(month.last) if day >= month.first)
        self.lost_payouts.add(lost)
        self.unnamed_payouts.add(unnamed)

    def download(self, folder: Path, today: date) -> None:
        folder.mkdir(exist_ok=True)
        invoices, summary, activity, payouts, bank = (folder / name for name in DOWNLOADS)
        write_rows(invoices, _INVOICE_COLUMNS, map(self._invoice_row, self.invoices))
        self._write_balance_report(summary, activity, payouts, today)
        self._write_statement(bank, today)

    def general_ledger(self, today: date) -> GeneralLedger:
        """It has the invoices, the bank feed, and Stripe's journals of earlier months, but not yet this one's."""
        ledger, month_starts = GeneralLedger(), today.replace(day=1)
        ledger.post(chart.BANK, chart.EARNINGS, _OPENING_BALANCE)
        for invoice in self.invoices:
            ledger.post(chart.RECEIVABLES, chart.SALES, invoice.amount)
        for line in self._statement(today):
            ledger.post(chart.BANK, line.coded_to, line.amount)
        for card in self.cards:
            ledger.post(chart.HOLDING, chart.RECEIVABLES, card.invoice.amount)
            if card.day < month_starts:
                ledger.post(chart.CLEARING, chart.HOLDING, card.invoice.amount)
                ledger.post(chart.CARD_FEES, chart.CLEARING, card.fee)
        for amount in self._payouts(month_starts - timedelta(days=1)).values():
            ledger.post(chart.IN_TRANSIT, chart.CLEARING, amount)
        return ledger

    def _invoice_row(self, invoice: Draft) -> list[str | date | Decimal]:
        amount, paid = invoice.amount, self.recorded.get(invoice.number, ZERO)
        return [
            *(invoice.client_name, invoice.number, invoice.placement_id, invoice.invoice_date, invoice.due_date),
            *(amount, ZERO, paid, amount - paid, invoice.description, amount, ZERO),
            *("USD", "Sales invoice", "Paid" if paid else "Awaiting Payment"),
        ]

    def _payouts(self, today: date) -> dict[date, Decimal]:
        days = sorted({card.paid_out_on for card in self.cards if card.paid_out_on <= today})
        return {day: total(card.net for card in self.cards if card.paid_out_on == day) for day in days}

    def _write_balance_report(self, summary: Path, activity: Path, payouts: Path, today: date) -> None:
        """Stripe's three files, from the firm's first day."""
        cards, sent = sorted(self.cards, key=lambda card: card.day), self._payouts(today)
        write_rows(activity, _ACTIVITY_COLUMNS, (_activity_row(card, today) for card in cards))
        write_rows(payouts, _PAYOUT_COLUMNS, (_payout_row(day, amount) for day, amount in sent.items()))
        taken, paid_out = total(card.net for card in cards), total(sent.values())
        figures = [
            ("starting_balance", f"Starting balance ({self.first_day})", ZERO, "usd"),
            ("activity", "Activity", taken, "usd"),
            ("payouts", "Total payouts", -paid_out, "usd"),
            ("ending_balance", f"Ending balance ({today})", taken - paid_out, "usd"),
        ]
        write_rows(summary, ["category", "description", "net_amount", "currency"], figures)

    def _statement(self, today: date) -> list[BankLine]:
        sent = self._payouts(today).items()
        arrivals = [self._arrival(day, amount) for day, amount in sent if day not in self.lost_payouts]
        return sorted(line for line in (*self.bank, *arrivals) if line.day <= today)

    def _arrival(self, sent_on: date, amount: Decimal) -> BankLine:
        party, text = ("MERCHANT SETTLEMENT", "ACH credit") if sent_on in self.unnamed_payouts else ("STRIPE", "Payout")
        return BankLine(sent_on + timedelta(days=4), amount, party, text, chart.IN_TRANSIT)

    def _write_statement(self, path: Path, today: date) -> None:
        balance = _OPENING_BALANCE
        rows: list[list[str | date | Decimal | None]] = [[self.first_day, "", "Opening balance", None, balance]]
        for line in self._statement(today):
            balance += line.amount
            rows.append([line.day, line.party, line.text, line.amount, balance])
        rows.append([today, "", "Closing balance", None, balance])
        write_rows(path, ["Date", "Name", "Description", "Amount", "Balance"], rows)


def _activity_row(card: CardPayment, today: date) -> list[str | Decimal]:
    invoice, charge = card.invoice, f"ch_{card.invoice.placement_id[4:]}"
    paid_in = f"po_{card.paid_out_on:%m%d}" if card.paid_out_on <= today else ""
    return [
        *(f"txn_{charge}", f"{card.day} 15:00:00", "usd", invoice.amount, card.fee, card.net, "charge"),
        *(f"Invoice {invoice.number}", charge, invoice.client_id, invoice.client_name, paid_in),
    ]


def _payout_row(day: date, amount: Decimal) -> list[str | Decimal]:
    payout = f"po_{day:%m%d}"
    return [payout, f"{day} 06:00:00", "usd", amount, ZERO, amount, "payout", f"txn_{payout}", "paid"]
