"""The Balance proof: in each account and currency, a stated balance plus the entries is the next stated balance."""

from collections.abc import Iterator, Sequence
from datetime import date

from tieout.books.accounts import Break, CashAccount, StrayLine, WrongTotal
from tieout.books.build import Books
from tieout.engines.sql import literal
from tieout.model.exceptions import ExceptionKind, ExceptionRecord
from tieout.model.period import DAY, Period, Span, day_before
from tieout.model.proofs import Proof, disagreement
from tieout.money import ZERO, amount_in, total
from tieout.outputs.model import counted
from tieout.settings import FILE_NAME, setting_advice
from tieout.sources.bank.statements import UNNAMED
from tieout.sources.registry import download_with_balances

DIFFERS = ExceptionKind("balance_differs", "Balance differs", is_of_a_proof=True)
UNPROVED = ExceptionKind("balance_unproved", "Balance unproved", is_of_a_proof=True)
STRAY_LINE = ExceptionKind("line_out_of_period", "Transaction dated in another period", is_of_a_proof=True)


def prove(books: Books) -> Iterator[Proof | ExceptionRecord]:
    for account in books.accounts:
        exceptions = [_total_differing(wrong, books.period) for wrong in account.wrong_totals]
        breaks = [mismatch for mismatch in account.breaks if not _is_explained(mismatch, account.wrong_totals)]
        exceptions += [_differing(account, mismatch, books.period) for mismatch in breaks]
        exceptions += [_straying(account, stray) for stray in account.stray_lines]
        # To accept a difference is not to accept days that no file covers.
        if account.outcome == "unproved" or account.uncovered:
            exceptions.append(_unproved(account, books))
        yield _proof(account, exceptions)
        yield from exceptions


def _proof(account: CashAccount, exceptions: list[ExceptionRecord]) -> Proof:
    subject = f"{account.name} {account.currency}"
    if exceptions:
        first, *others = exceptions
        more = f" It has {counted(len(others), 'more exception')}." if others else ""
        return Proof("Balance", subject, account.outcome, first.what + more, first.action)
    closing = amount_in(account.closing or ZERO, account.currency)
    return Proof("Balance", subject, "ties", f"The transactions lead to {closing}, and agree with each stated balance.")


def _differing(account: CashAccount, mismatch: Break, period: Period) -> ExceptionRecord:
    stated, at = mismatch.later.balance.amount, mismatch.later.at
    what = f"The balance of {account.name} does not agree with its transactions at {at}. "
    what += f"{disagreement(stated, mismatch.ours, account.currency)}."
    action = f"A transaction is missing or was changed. Replace this file with a full download of {mismatch.days}."
    if mismatch.earlier.statement is not mismatch.later.statement:
        what += f" The balance before it is at {mismatch.earlier.at}."
        action = f"Add the {'statement' if account.is_bank else 'export'} that is missing from {mismatch.days}."
        if account.name == UNNAMED:
            action += " If the files are for two accounts, set the `account` of each in the settings."
    if FILE_NAME in (mismatch.earlier.at, at):
        action += " Or correct the day set as `opened` or `closed` under [close], on which its balance must be nil."
    return ExceptionRecord(
        kind=DIFFERS,
        facts=(account.name, account.currency, period, mismatch.later.day, stated),
        what=what,
        action=action,
        amount=stated - mismatch.ours,
        currency=account.currency,
        at=at,
    )


def _is_explained(mismatch: Break, wrong_totals: Sequence[WrongTotal]) -> bool:
    """Whether totals of the same days show the same difference, and so say which file lacks it."""
    apart = total(wrong.stated.amount - wrong.ours for wrong in wrong_totals if wrong.stated.days == mismatch.days)
    return apart == mismatch.later.balance.amount - mismatch.ours


def _total_differing(wrong: WrongTotal, period: Period) -> ExceptionRecord:
    stated = wrong.stated
    rows, at = "payouts" if stated.is_of_payouts else "activity", f"{stated.file}:{stated.line}"
    return ExceptionRecord(
        kind=DIFFERS,
        facts=(stated.account, stated.currency, period, stated.days, rows),
        what=f"The transactions of {stated.account} for {stated.days} do not agree with its total {rows} at {at}. "
        f"{disagreement(stated.amount, wrong.ours, stated.currency)}.",
        action=stated.remedy,
        amount=stated.amount - wrong.ours,
        currency=stated.currency,
        at=at,
    )


def _straying(account: CashAccount, stray: StrayLine) -> ExceptionRecord:
    line, side = stray.line, "before" if stray.line.day > stray.edge else "after"
    return ExceptionRecord(
        kind=STRAY_LINE,
        facts=(account.name, line.id, stray.edge),
        what=(
            f"The line of {amount_in(line.amount, account.currency)} in {account.name} is dated {line.day}, but the "
            f"balances put it {side} the end of {stray.edge}."
        ),
        action="Download it again, unedited and by booking date. Or accept it, and it counts on the date shown.",
        amount=line.amount,
        currency=account.currency,
        at=f"{stray.file}:{line.line}",
    )


def _unproved(account: CashAccount, books: Books) -> ExceptionRecord:
    days = " or ".join(map(str, account.uncovered))
    if not account.points:
        why, at = f"no file states it for {days}", _first_row(account, books)
    else:
        is_alone = account.has_one_balance and not (days and books.period)
        why = "only one balance is stated" if is_alone else f"no file with a balance covers {days}"
        at = min(account.points, key=lambda point: abs(point.day - (account.uncovered or [books.days])[0].first)).at
    for late in account.late_balances:
        assert late.closing and late.covers
        gap = Span(late.covers[1] + DAY, late.closing.day)
        why += f". The balance in {late.file} is as at {gap.last}, and the files do not cover all of {gap}"
    return ExceptionRecord(
        kind=UNPROVED,
        facts=(account.name, account.currency, books.period),
        what=f"The balance of {account.name} in {account.currency} is unproved: {why}.",
        action=" ".join(_ways_to_prove(account, books)),
        amount=account.money_in - account.money_out,
        currency=account.currency,
        at=at,
    )


def _ways_to_prove(account: CashAccount, books: Books) -> Iterator[str]:
    uncovered = account.uncovered or [books.days]
    lacks_start = not account.uncovered or account.opening is None
    lacks_end = not account.uncovered or account.closing is None
    days = [day_before(uncovered[0].first)] * lacks_start + [uncovered[-1].last] * lacks_end
    stating = f"its balance at the end of {' and of '.join(map(str, days or [uncovered[-1].last]))}"
    stating += ", in a file with the columns account,date,currency,balance."
    if account.is_bank or account.shown_days:
        ends = [f"on or before {uncovered[0].first}"] * lacks_start + [f"on or after {uncovered[-1].last}"] * lacks_end
        ends = ends or [f"on or after {uncovered[-1].last}"]
        yield f"Add a download with balances that has a line {' and one '.join(ends)}. Or state {stating}"
    elif download := download_with_balances(account.name, books.sources.intake):
        yield f"Add {download}, in {account.currency} for {' and '.join(map(str, uncovered))}. Or state {stating}"
    else:
        yield f"State {stating}"
    settings, points, moved_on = books.sources.space.settings.close, account.points, account.movements.days
    starts_with_nothing = not points or not points[0].origin
    if lacks_start and moved_on and moved_on[0] >= uncovered[0].first and starts_with_nothing:
        opened = settings.opened | {account.name: moved_on[0]}
        yield f"Was the account new on {moved_on[0]}? {setting_advice('close', 'opened', opened)}"
    elif lacks_end and points and not points[-1].balance.amount and points[-1].day >= max(moved_on, default=date.min):
        closed = settings.closed | {account.name: points[-1].day}
        yield f"Was the account closed on {points[-1].day}? {setting_advice('close', 'closed', closed)}"


def _first_row(account: CashAccount, books: Books) -> str | None:
    """The `file:line` of the account's first row in the period, or else of any day."""
    is_its_own = f"account = {literal(account.name)} and currency = {literal(account.currency)}"
    order = f"(account_day < {literal(books.days.first)}, account_day, file, line)"
    query = f"select min_by(file || ':' || line, {order}) from cash where {is_its_own}"
    at: str | None = books.engine.one_row(query)[0]
    return at
