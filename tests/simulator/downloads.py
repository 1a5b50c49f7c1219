"""What a careful person downloads after each month: files that start in mid-life, overlap, and come in any layout."""

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from random import Random

from simulator.ledger import trial_balance
from simulator.life import (
    BILLING,
    DAY,
    INVOICES,
    LEDGER,
    ORDERS,
    PAYPAL,
    PROCESSORS,
    RATES,
    REPORTS,
    STRIPE,
    TRANSACTIONS,
    ZERO,
    Firm,
    Month,
    Row,
    settled,
)  # fmt: skip
from simulator.postings import owed_at_stripe

BALANCES, SUMMARY, PAYOUTS = "stated balances", "stripe summary", "stripe payouts"
STATEMENTS = ("camt", "mt940", "ofx")
WITHOUT_PAYOUT_ROWS = ("stripe activity", "shopify_payments")
_ENDINGS = {"camt": "xml", "mt940": "sta", "ofx": "ofx", "paypal": "CSV"}


@dataclass(frozen=True)
class Download:
    name: str
    account: str
    layout: str
    first: date
    last: date
    made: date
    rows: tuple[Row, ...] = ()  # Oldest first, as the file shows them.
    opening: Decimal = ZERO
    closing: Decimal = ZERO
    is_newest_first: bool = False
    is_torn: bool = False  # It stops in the middle of a line.

    def covers(self, day: date) -> bool:
        """A statement says which days it is of. Any other file shows only the days of its rows."""
        days = [self.first, self.last] if self.layout in STATEMENTS else [row.own_day for row in self.rows]
        return bool(days) and min(days) <= day <= max(days)


def download_month(firm: Firm, month: Month, held: list[Download], chance: Random) -> list[Download]:
    """Give the files in the folder once the month's have joined those `held`."""
    # Balances that a late row has made stale are fetched afresh.
    files = [file for file in held if file.account != BALANCES]
    files = [file for file in files if file.layout != SUMMARY or file.rows == _summary(firm, file, month.downloaded)]
    for account, layouts in firm.layouts.items():
        if firm.has_report(account):
            files += _report(firm, month, chance)
            continue
        if account == LEDGER:
            file = Download(f"{month} tb.csv", LEDGER, chance.choice(layouts), month.last, month.last, month.downloaded)
            rows = trial_balance(firm, month.last, month.downloaded, is_journal_posted=chance.random() < 0.5)
            files.append(replace(file, rows=rows))
            continue
        earlier = [file for file in held if file.account == account]
        first = _first_day(firm, month, account, earlier, chance)
        for number, (start, end) in enumerate(_spans(firm, month, account, first, chance)):
            # OFX states no opening balance, so it can only follow a statement or a signed month.
            follows = number > 0 or month.first > firm.start
            layout = chance.choice([layout for layout in layouts if layout != "ofx" or follows])
            name = f"{chance.choice(['', 'new/'])}{chance.getrandbits(32):08x}.{_ENDINGS.get(layout, 'csv')}"
            file = fill(firm, Download(name, account, layout, start, end, month.downloaded))
            if file.rows or layout in STATEMENTS:
                files.append(replace(file, is_newest_first=layout not in STATEMENTS and chance.random() < 0.5))
    has_takings = any(file.account in PROCESSORS for file in files)  # An agency may have had none yet.
    return files + stated_balances(firm, month, since=firm.start if held else month.first) * has_takings


def fill(firm: Firm, file: Download) -> Download:
    """Give the file the rows and balances of its days, as they stood when it was made."""
    if file.layout == SUMMARY:
        return replace(file, rows=_summary(firm, file, file.made))
    rows = [row for row in _as_shown(firm, file.account, file.made) if file.first <= row.own_day <= file.last]
    if file.layout in WITHOUT_PAYOUT_ROWS:
        rows = [row for row in rows if row.kind != "payout"]
    if file.layout in (*REPORTS, PAYOUTS):
        rows = [row for row in rows if _is_of_payouts(row) == (file.layout == PAYOUTS)]
    if file.account in firm.banks:
        opening, closing = (firm.balance(file.account, day, file.made) for day in (file.first - DAY, file.last))
        file = replace(file, opening=opening, closing=closing)
    return replace(file, rows=tuple(rows))


def _report(firm: Firm, month: Month, chance: Random) -> list[Download]:
    """It is of the month, unless it must reach back to a late row, or on to the day of the invoices."""
    first = min(
        [month.first, *(row.day for row in firm.rows_of(STRIPE) if row.entered and firm.booked_on(row) in month)]
    )
    first = firm.born if _needs_history(firm, month, STRIPE) else first
    last = month.downloaded - DAY if INVOICES in firm.layouts else month.last
    parts = (STRIPE, firm.layouts[STRIPE][0]), (STRIPE, PAYOUTS), (SUMMARY, SUMMARY)
    files = [Download(f"{chance.getrandbits(32):08x}.csv", *part, first, last, month.downloaded) for part in parts]
    return [file for file in (fill(firm, file) for file in files) if file.rows]


def _summary(firm: Firm, file: Download, made: date) -> tuple[Row, ...]:
    rows = [row for row in _as_shown(firm, STRIPE, made) if file.first <= row.day <= file.last]
    figures = {
        "starting_balance": (file.first, firm.balance(STRIPE, file.first - DAY, made)),
        "activity": (file.last, sum((row.net for row in rows if not _is_of_payouts(row)), ZERO)),
        "payouts": (file.last, sum((row.net for row in rows if _is_of_payouts(row)), ZERO)),
        "ending_balance": (file.last, firm.balance(STRIPE, file.last, made)),
    }
    return tuple(Row(SUMMARY, name, day, "balance", amount) for name, (day, amount) in figures.items())


def _is_of_payouts(row: Row) -> bool:
    return row.kind in ("payout", "failure")


def _as_shown(firm: Firm, account: str, made: date) -> list[Row]:
    known = [row for row in firm.rows if row.is_known(made)]
    if account == INVOICES:
        recorded = [row for row in known if row.settles and row.recorded < made]
        return [
            replace(row, balance=ZERO if row.settles else row.amount - settled(row.id, recorded))
            for row in known
            if row.account == INVOICES
        ]
    if account == RATES:
        return [Row(RATES, f"rate of {day}", day, "rate", rate) for day, rate in firm.rates.items() if day < made]
    if account == BILLING:
        return [_bill_as_shown(row, known) for row in known if row.kind == "bill"]
    if account == TRANSACTIONS:
        return [row for row in known if row.kind in ("sale", "refund")]
    if account in (ORDERS, "stripe payments"):
        return _sales_as_shown(known)
    own = [row for row in known if row.account == account]
    return [replace(row, payout="", paid_on=None) if row.paid_on and row.paid_on >= made else row for row in own]


def _bill_as_shown(bill: Row, known: list[Row]) -> Row:
    """Its `text` is its status, and `recorded` the day on which it came to that."""
    for row in known:
        if row.bill == bill.id and row.kind in ("sale", "void", "uncollectible"):
            return replace(bill, text=row.kind.replace("sale", "paid"), sale=row.sale, recorded=row.day)
    return replace(bill, text="open")


def _sales_as_shown(known: list[Row]) -> list[Row]:
    """A sale that was paid in parts is one row, whose `text` has their gateways."""
    refunded, parts = {row.sale: -row.amount for row in known if row.kind == "refund"}, defaultdict(list)
    for row in known:
        if row.kind == "sale":
            parts[row.sale].append(row)
    sales = []
    for sale, rows in parts.items():
        amount, tax = sum(row.amount for row in rows), sum(row.tax for row in rows)
        gateways = " + ".join(row.account for row in rows)
        sales.append(replace(rows[-1], amount=amount, tax=tax, text=gateways, balance=amount - refunded.get(sale, 0)))
    return sales


def _needs_history(firm: Firm, month: Month, account: str) -> bool:
    """The first close needs the sales whose tax, gift cards or days of service it goes on with."""
    has_terms = BILLING in firm.layouts or ORDERS in firm.layouts
    is_of_sales = account in (*PROCESSORS, BILLING, ORDERS, TRANSACTIONS)
    return month.first == firm.start and has_terms and is_of_sales


def _first_day(firm: Firm, month: Month, account: str, earlier: list[Download], chance: Random) -> date:
    """Choose any day that leaves the month provable."""
    if account == RATES or _needs_history(firm, month, account):
        return firm.born - 2 * DAY if account == RATES else firm.born
    choices = [month.first - DAY * days for days in (0, 0, 3, 12, 25)]
    if earlier:
        choices += [max(file.last for file in earlier) + DAY] * 2
    needed, rows, layout = [chance.choice(choices)], firm.rows_of(account), firm.layouts[account][0]
    needed += [row.day for row in firm.rows if row.entered and firm.booked_on(row) in month]
    if account in (STRIPE, "stripe payments") and month.first == firm.start:
        needed.append(month.first - DAY)  # In UTC, the month may start on its eve.
    if account == INVOICES:
        invoices = [row for row in rows if not row.settles and row.day < month.first]
        needed += [month.first, *(row.day for row in invoices if firm.owed(row, month.first - DAY))]
    elif account == BILLING:
        bills = [row for row in rows if row.kind == "bill" and owed_at_stripe(firm, row, month.first - DAY)]
        needed += [month.first, *(row.day for row in bills)]
    elif layout in WITHOUT_PAYOUT_ROWS:
        # Only its rows tell a payout's amount, so the file has them all, and one from before.
        arrived = {row.payout for row in firm.rows if row.kind == "arrival" and row.day < month.first}
        oldest = min((row.own_day for row in rows if row.payout not in arrived), default=month.first)
        earlier_days = [row.own_day for row in rows if row.own_day < oldest and row.kind != "payout"]
        needed.append(max(earlier_days, default=oldest))
    elif month.first == firm.start and account in (PAYPAL, *firm.banks):
        needed.append(max(row.day for row in rows if row.day <= month.first))
    return min(needed)


def _spans(firm: Firm, month: Month, account: str, first: date, chance: Random) -> list[tuple[date, date]]:
    """Give one stretch of days or two. They end with the month only where a balance is stated for its last day."""
    states_the_last_day = firm.layouts[account] == STATEMENTS or (account in PROCESSORS and account != PAYPAL)
    # The files of a firm with invoices reach the day of their export, to show all that it calls paid.
    may_end_with_month = states_the_last_day and INVOICES not in firm.layouts
    last = month.last if may_end_with_month and chance.random() < 0.4 else month.downloaded - DAY
    if account in (INVOICES, BILLING, RATES) or chance.random() < 0.7:
        return [(first, last)]
    middle = month.first + DAY * chance.randint(14, 20)
    return [(first, middle), (middle + DAY - DAY * chance.choice([0, 0, 2, 6]), last)]


def stated_balances(firm: Firm, month: Month, since: date) -> list[Download]:
    """The person keeps one file of the balances that no export states, and copies them afresh each month."""
    days = [since - DAY, *(earlier.last for earlier in firm.months if since <= earlier.last <= month.last)]
    rows = tuple(
        Row(account, f"{account} {day}", day, "balance", firm.balance(account, day, month.downloaded))
        for day in days
        for account in firm.at_birth
        if account in PROCESSORS and account != PAYPAL and not firm.has_report(account)
    )
    return [Download("balances.csv", BALANCES, BALANCES, days[0], month.last, month.downloaded, rows)] if rows else []
