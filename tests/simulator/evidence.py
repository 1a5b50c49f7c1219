"""Whether any file could reveal a mishap. It reasons from the files and the firm's life, and never sees a close.

A mishap is unrevealable only if it changes a figure, and yet the files are just what another, honest firm would have.
"""

from itertools import pairwise

from simulator.downloads import STATEMENTS, SUMMARY, WITHOUT_PAYOUT_ROWS, Download
from simulator.life import BILLING, DAY, INVOICES, ORDERS, PAYPAL, PROCESSORS, RATES, TRANSACTIONS, Month, Row, settled
from simulator.mishaps import Scene

_SLOWEST_PAYOUT = 10 * DAY
_LONGEST_HOLIDAY = 4  # In days, as at Easter.


def why_unrevealable(scene: Scene) -> str | None:
    if any(file.is_torn for file in scene.files):
        return None
    reasons = [why(scene) for account, why in _OF_OTHER_FILES.items() if account in scene.firm.layouts]
    for account in scene.firm.at_birth:
        has_own_balances = account == PAYPAL or account not in PROCESSORS
        reasons.append((_of_statements if has_own_balances else _of_takings)(scene, account))
    return next(filter(None, reasons), None)


def _of_statements(scene: Scene, account: str) -> str | None:
    """Reason about a bank or PayPal, whose files state their own balances."""
    month, files, is_first = scene.month, scene.files_of(account), scene.month.first == scene.firm.start
    if not files:
        return "an account that was never downloaded" if is_first and not _is_pointed_to(scene, account) else None
    starts_in_time = not is_first or any(file.covers(month.first) or file.last < month.first for file in files)
    ends_in_time = any(file.covers(month.last) for file in files)
    if not (starts_in_time and ends_in_time and all(_adds_up(file, month) for file in files)):
        return None
    true = {row.id: row for row in scene.firm.rows_of(account)}
    shown = {row.id: row for file in files for row in file.rows}
    if moved := [(file, row) for file in files for row in file.rows if row.id in true and row.day != true[row.id].day]:
        ((file, row),) = moved
        others = [other for other in files if other is not file]
        is_contradicted = any(other.covers(row.day) or other.covers(true[row.id].day) for other in others)
        is_in_shop = row.kind in ("sale", "refund") and TRANSACTIONS in scene.firm.layouts
        return None if is_contradicted or is_in_shop else "a line redated between the same two balances"
    altered = [row for row in shown.values() if row.id in true and row.net != true[row.id].net and row.day in month]
    if is_first and altered and all(file.rows[:1] == tuple(altered) for file in files if file.covers(altered[0].day)):
        return "a file that starts within the books' first day"  # No balance stands before its first line.
    lacking = [row for row in true.values() if row.id not in shown and month.first <= row.day < month.downloaded]
    if days := {row.day for row in lacking if row.day in month}:
        if days == {month.last}:
            return "a download made during the period's last day"
        return "a file that starts within the books' first day" if is_first and days == {month.first} else None
    older = {row.id for row in scene.firm.rows_of(INVOICES) if row.day < month.first}
    if is_first and any(number in older for row in lacking for number, _ in row.settles):
        return "an invoice from before the start that is called paid"
    return None


def _adds_up(file: Download, month: Month) -> bool:
    """An honest bank may list its lines out of date, but not across the month's end."""
    if file.layout in STATEMENTS:
        is_in_its_days = all(file.covers(row.day) for row in file.rows)
        return is_in_its_days and file.opening + sum(row.net for row in file.rows) == file.closing
    return all(
        one.balance + other.net == other.balance and not other.day <= month.last < one.day
        for one, other in pairwise(file.rows)
    )


def _is_pointed_to(scene: Scene, account: str) -> bool:
    """Whether another file shows money that only this account's could explain."""
    firm, month = scene.firm, scene.month
    for row in firm.rows_of(account):
        line = firm.arrival(row.payout) if row.payout else None
        if (line and line.day in month) or (row.kind == "sale" and TRANSACTIONS in firm.layouts):
            return True
    return INVOICES in firm.layouts and _is_paid_with_no_money(scene)


def _of_takings(scene: Scene, account: str) -> str | None:
    """Reason about Stripe or Shopify Payments, whose balances a person states for the ends of months."""
    firm, month, files = scene.firm, scene.month, scene.files_of(account)
    has_payout_rows = firm.layouts[account][0] not in WITHOUT_PAYOUT_ROWS
    if _is_redated_within_a_report(scene, account):
        return "a line redated between the same two balances"
    errors = []  # Each row that the files get wrong, and by how much.
    for row in firm.rows_of(account):
        if firm.booked_on(row) in month and (has_payout_rows or row.kind != "payout"):
            copies = [[copy for copy in file.rows if copy.id == row.id] for file in files]
            shown = [copy for of_file in copies for copy in of_file]
            if len({copy.net for copy in shown}) > 1 or any(copy.day != row.day for copy in shown):
                return None
            times = max(map(len, copies), default=0) if account == "shopify_payments" else bool(shown)  # It has no ids.
            if error := (shown[0].net * times if shown else 0) - row.net:
                errors.append((row, error))
    is_second_source = {TRANSACTIONS, "stripe payments"} & firm.layouts.keys()
    if not errors or (is_second_source and any(row.kind == "sale" for row, _ in errors)):
        return None
    # Where only its rows tell a payout's amount, an error in one of them leaves with it, and the balance still ties.
    left = [error for row, error in errors if has_payout_rows or not (row.paid_on and row.paid_on <= month.last)]
    if sum(left) == 0 and all(_may_be_slow(scene, row) for row, _ in errors):
        return "takings that only a payout still in transit could contradict"
    return None


def _is_redated_within_a_report(scene: Scene, account: str) -> bool:
    """A report that runs past the month states no balance for its end. Another file with the row would differ."""
    if not scene.firm.has_report(account) or any(file.last == scene.month.last for file in scene.files_of(SUMMARY)):
        return False
    days = {row.id: row.day for row in scene.firm.rows}
    shown = [row for file in scene.files_of(account) for row in file.rows]
    moved = [row.id for row in shown if days.get(row.id, row.day) != row.day]
    return bool(moved) and sum(row.id in moved for row in shown) == 1


def _may_be_slow(scene: Scene, row: Row) -> bool:
    """Whether the statements end before the row's payout has to be on them."""
    line = scene.firm.arrival(row.payout)
    if not line or line.day <= scene.month.last:
        return False
    return not any(file.covers(row.paid_on + _SLOWEST_PAYOUT) for file in scene.files_of(line.account))


def _of_invoices(scene: Scene) -> str | None:
    firm, month, files = scene.firm, scene.month, scene.files_of(INVOICES)
    is_first, shown = month.first == firm.start, _latest_invoices(scene)
    if is_first and not files:
        return "an account that was never downloaded"
    versions = {(row.id, row.day, row.amount) for file in files for row in file.rows}
    signed = {row.id for row in firm.rows_of(INVOICES) if not is_first and firm.booked_on(row) < month.first}
    paid = {number for row in firm.rows if row.kind == "receipt" and row.day in month for number, _ in row.settles}
    if len(versions) > len(shown) or paid - signed - shown.keys() or _is_paid_with_no_money(scene):
        return None
    for row in firm.rows_of(INVOICES):
        copy, is_booked = shown.get(row.id), firm.booked_on(row) in month
        is_opening = is_first and row.kind == "invoice" and row.day < month.first and firm.owed(row, month.first - DAY)
        if not copy and (is_booked or is_opening):
            return "an unpaid invoice that was never exported"
        if copy and (copy.day, copy.amount) != (row.day, row.amount):
            return "an invoice altered in the only export that has it"
        if copy and is_opening and copy.balance < firm.owed(row, month.downloaded - DAY):
            return "an invoice from before the start that is called paid"
    lost_credits = [row for row in firm.rows_of(INVOICES) if row.settles and row.id not in shown]
    if is_first and any(row.day >= month.first and _is_older(shown.get(row.text), scene) for row in lost_credits):
        return "an invoice from before the start that is called paid"
    return None


def _is_older(invoice: Row | None, scene: Scene) -> bool:
    return bool(invoice) and invoice.day < scene.firm.start


def _latest_invoices(scene: Scene) -> dict[str, Row]:
    return {row.id: row for file in sorted(scene.files_of(INVOICES), key=lambda file: file.made) for row in file.rows}


def _is_paid_with_no_money(scene: Scene) -> bool:
    """Whether the package has cleared more of an invoice than the files and the signed months explain."""
    firm, month = scene.firm, scene.month
    is_first, in_files = month.first == firm.start, {row.id for file in scene.files for row in file.rows}
    seen = [row for row in firm.rows if row.id in in_files or (not is_first and row.day < month.first)]
    return any(
        invoice.amount - invoice.balance > settled(invoice.id, seen)
        for invoice in _latest_invoices(scene).values()
        if invoice.kind == "invoice" and invoice.day <= month.last and not (is_first and _is_older(invoice, scene))
    )


def _of_bills(scene: Scene) -> str | None:
    """A paid invoice at Stripe has its charge to bear it out. Nothing does so for its date, or for an unpaid one."""
    firm, month, files = scene.firm, scene.month, scene.files_of(BILLING)
    if not files:
        return "an account that was never downloaded" if month.first == firm.start else None
    shown = {row.id: row for file in sorted(files, key=lambda file: file.made) for row in file.rows}
    if len({(row.id, row.day, row.amount) for file in files for row in file.rows}) > len(shown):
        return None
    for bill in [row for row in firm.rows_of(BILLING) if row.kind == "bill"]:
        copy, its_rows = shown.get(bill.id), [row for row in firm.rows if row.bill == bill.id and row is not bill]
        is_charged = any(row.kind == "sale" and row.day <= month.last for row in its_rows)
        is_new = bill.day in month or (month.first == firm.start and bill.day < month.first)
        if copy and (copy.day != bill.day or (copy.amount != bill.amount and not is_charged)):
            return "an invoice altered in the only export that has it"
        if not copy and is_new and not is_charged:
            return "an unpaid invoice that was never exported"
        ends = [row for row in its_rows if row.account == BILLING and row.day in month]
        if ends and (not copy or copy.text == "open"):
            return "an invoice that was voided or written off after its export"
    return None


def _of_orders(scene: Scene) -> str | None:
    is_first = scene.month.first == scene.firm.start
    return "an account that was never downloaded" if is_first and not scene.files_of(ORDERS) else None


def _of_rates(scene: Scene) -> str | None:
    """A file that stops early shows that itself. A day that it lacks may have been a holiday."""
    rows = [row for file in scene.files_of(RATES) for row in file.rows]
    shown = {row.day: row.amount for row in rows}
    true = {day: rate for day, rate in scene.firm.rates.items() if day <= scene.month.last}
    is_contradicted = len({(row.day, row.amount) for row in rows}) > len(shown)
    if is_contradicted or not shown or (scene.month.last - max(shown)).days > _LONGEST_HOLIDAY:
        return None
    differing = [day for day in true.keys() | shown.keys() if day >= min(shown) and true.get(day) != shown.get(day)]
    return "a rate that is wrong or lacking" if any(day <= scene.month.last for day in differing) else None


_OF_OTHER_FILES = {INVOICES: _of_invoices, BILLING: _of_bills, ORDERS: _of_orders, RATES: _of_rates}
