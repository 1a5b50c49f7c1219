"""Posts the period: gives the posting rules what they need, writes the pairs, and checks them."""

from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path

from tieout.books.accounts import CashAccount
from tieout.books.all_sources import AllSources
from tieout.books.checks import tie_out
from tieout.books.debtors import Debtors, age_debtors
from tieout.books.decided_accounts import account_of, redirect
from tieout.books.invoicing import has_invoicing, value_invoices
from tieout.books.ledger_openings import provide_ledger_openings
from tieout.books.likely_words import words_of_postings
from tieout.books.loose_ends import LooseEnds
from tieout.books.movements import converted
from tieout.books.payouts import Payout, Status
from tieout.books.revenue.build import Ledger
from tieout.books.runner import Runner
from tieout.books.signed import MOVEMENTS_WITHOUT_BOOKS, SignedBooks, provide_nothing_signed
from tieout.books.splits import has_splits, prepare_splits
from tieout.books.steps import leave_out
from tieout.books.stripe_invoices import days_of_stripe_invoices
from tieout.engines import Row
from tieout.engines.sql import literal, literals
from tieout.matching.checks import added_up
from tieout.matching.sales_ledger import SalesLedger
from tieout.model.decisions import Decision
from tieout.model.period import Span, day_before
from tieout.model.relations import AMOUNT
from tieout.money import ZERO, total
from tieout.settings import Chart

_PLACE = {"file": "varchar", "line": "bigint"}
_STATED = {
    "role": "varchar", "account": "varchar", "currency": "varchar", "opening": AMOUNT, "closing": AMOUNT,
    "knows_opening": "boolean", "knows_closing": "boolean", "is_known": "boolean", "is_dormant": "boolean", **_PLACE,
}  # fmt: skip
_OPEN_ITEMS = {"role": "varchar", "day": "date", "item": "varchar", "amount": AMOUNT, "currency": "varchar", **_PLACE}
_CLEARINGS = {
    "number": "varchar", "is_credit_note": "boolean", "in_package": AMOUNT, "written_off": AMOUNT,
    "role": "varchar", "named": "varchar",
}  # fmt: skip
_LINES_IN_DOUBT = {"account": "varchar", "id": "varchar", "is_unallocated": "boolean"}
_OPENING_ROWS = dict.fromkeys(["kind", "account", "id"], "varchar")
_DIFFERENCE_ROLES = dict.fromkeys(["account", "id", "difference_role"], "varchar")
_NO_PAIRS = {"debit": "varchar", "credit": "varchar", "value": AMOUNT, "is_catch_up": "boolean"}
_WITH_CURRENCIES = ("needed_rates", "movement_totals", "signed_pairs", "prior_entries")
# Posting rules that most months have no use for, each with the rows without which it gives nothing.
_RULES_OF_RARE_ROWS = {
    "advances": "advances_in_package",
    "cleared_in_package": "clearings",
    "settled_earlier": "opening_rows",
}
_NOT_ARRIVED: dict[Status, str] = {
    "in_transit": "In transit at the end",
    "missing": "Missing",
    "failed": "Failed",
    "unproved": "Not proved to have arrived",
}


def days_of_the_books(sources: AllSources, accounts: Sequence[CashAccount], debtors: Debtors | None) -> Span:
    """The period, with an open end closed at the first or last day of any file."""
    period, engine = sources.period, sources.intake.engine
    query = "select min(day), max(day) from (select day from movement_totals union select issued from source_invoices)"
    days = [day for day in engine.one_row(query) if day]
    days += (at_stripe := days_of_stripe_invoices(sources.runner))
    days += [day for account in accounts for day in (*account.movements.days, *(point.day for point in account.points))]
    first = period.first or min([*days, period.last] if period.last else days, default=date(1970, 1, 2))
    last_days = [debtors.as_at, *(days if at_stripe else ())] if debtors else days
    return Span(first, period.last or max([first, *last_days]))


def post(
    sources: AllSources,
    ledger: Ledger,
    sales: SalesLedger,
    accounts: Sequence[CashAccount],
    payouts: Sequence[Payout],
    loose_ends: LooseEnds,
    days: Span,
    signed: SignedBooks,
    path: Path,
) -> dict[str, Decision]:
    """Write the pairs to `path`, and make their views. Gives each `post to` decision, by its exception's digest."""
    runner, engine, eve = sources.runner, ledger.engine, day_before(days.first)
    first_eve = day_before(signed.first_day or days.first)
    runner.values |= _values(sources, sales, signed, days)
    if not signed.is_followed:
        provide_nothing_signed(runner)
    elif signed.first_day:
        runner.provide_nothing(movements_without_books=MOVEMENTS_WITHOUT_BOOKS)
    provide_ledger_openings(sources, accounts, None if signed.first_day else eve)
    engine.load_rows("stated", _STATED, (_stated(account, days) for account in accounts))
    engine.load_rows("open_items", _OPEN_ITEMS, _open_items(sales, {first_eve, eve}, days.last, signed))
    engine.load_rows("clearings", _CLEARINGS, _clearings(sales, signed, days.first, sources.space.settings.accounts))
    engine.load_rows("lines_in_doubt", _LINES_IN_DOUBT, _lines_in_doubt(loose_ends, sales))
    engine.load_rows("opening_rows", _OPENING_ROWS, ((row.kind, *row.identity) for row in loose_ends.opening))
    roles = ((*identity, role) for identity, role in sources.pairing.difference_roles.items())
    engine.load_rows("difference_roles", _DIFFERENCE_ROLES, roles)
    statuses = {f"{payout.sent.account} {payout.sent.payout_id}": _bridge_label(payout) for payout in payouts}
    engine.load_rows("payout_statuses", {"item": "varchar", "label": "varchar"}, statuses.items())
    runner.build("needed_rates")
    engine.create_table("day_rates", converted(ledger, "needed_rates", "needed_rates"))
    if has_invoicing(runner):
        value_invoices(runner, sales, signed, sources.rates.how_to_add_a_rate)
    prepare_splits(sources, signed)
    _leave_out_needless_steps(runner, signed)
    redirected = redirect(sources, payouts, loose_ends)
    words = words_of_postings(runner, ledger.runner.likely_words)
    engine.write_parquet("posting_pairs", runner.query("postings_file"), path, likely_words=words)
    tie_out(runner)
    return redirected


def _leave_out_needless_steps(runner: Runner, signed: SignedBooks) -> None:
    """Planning a step takes time, though it has no rows."""
    currencies = " union all ".join(f"select currency from {relation}" for relation in _WITH_CURRENCIES)
    foreign = f"({currencies}) where currency <> {runner.values['currency']}"
    relations = foreign, "source_invoices", *_RULES_OF_RARE_ROWS.values()
    has_foreign_money, has_invoices, *has_rows = runner.engine.may_have_rows(*relations)
    leave_out(runner, *(rule for rule, is_needed in zip(_RULES_OF_RARE_ROWS, has_rows, strict=True) if not is_needed))
    if not has_foreign_money:
        leave_out(runner, "money_at_closing_rate", "rate_changes")
        runner.provide_nothing(revalued_money=_NO_PAIRS)
    if not has_invoices:
        leave_out(runner, "invoices")
    if not (has_invoices or has_splits(runner)):
        leave_out(runner, "tax_in_books")
    if not signed.is_followed:
        leave_out(runner, "unrevalued_balances")
    if signed.first_day or not any(step.layer == "catch_up" for step in runner.steps.values()):
        runner.provide_nothing(catch_up_pairs=_NO_PAIRS)


def _values(sources: AllSources, sales: SalesLedger, signed: SignedBooks, days: Span) -> dict[str, str]:
    """SQL for the `$names` of the posting rules. An opening day is the day before, whose end has the balances."""
    settings = sources.space.settings
    are_invoiced = sales.has_invoices and settings.close.takings != "not invoiced"
    tables_are_other_money = (settings.close.orders_table or settings.close.payments_table) == "other money"
    return {
        "chain_eve": literal(day_before(signed.chain_starts_on or days.first)),  # That of the first signed close.
        "first_opening_day": literal(day_before(signed.first_day or days.first)),  # Of the first that has postings.
        "opening_day": literal(day_before(days.first)),
        "closing_day": literal(days.last),
        "start": literal(sources.start or date.min),
        "takings_role": literal("takings" if are_invoiced else "sales"),
        "takings_are_invoiced": literal(are_invoiced),
        "tables_are_invoiced": literal(are_invoiced and not tables_are_other_money),
        "accounts_left_out": literals(settings.accounts.leave_out),
        "follows_a_close": literal(signed.is_followed),
        "follows_books": literal(bool(signed.first_day)),
        "gives_catch_up": literal(signed.posts_write_offs),
        "posts_write_offs": literal(signed.posts_write_offs),
        "pairs": "pair_totals",
    }


def _stated(account: CashAccount, days: Span) -> Row:
    """An opening balance that no file states is worked back from a later one, so that those can be asserted."""
    eve, opening = day_before(days.first), account.opening
    points = account.points_between_days(eve, days.last)
    if opening is None and points:
        opening = points[0].origin + account.movements.through(eve)
    at_the_end = [point for point in points if point.moved == account.movements.through(days.last)]
    closing = at_the_end[-1].balance.amount if at_the_end and account.closing is not None else None
    known = account.opening is not None or account.is_dormant, account.closing is not None or account.is_dormant
    nearest = [*points, *account.points][:1]
    place = (nearest[0].statement.file, nearest[0].balance.line) if nearest else (None, None)
    role = "bank" if account.is_bank else "clearing"
    is_known = opening is not None or any(known)  # So that the books have its whole balance, and not only what moved.
    return role, account.name, account.currency, opening, closing, *known, is_known, account.is_dormant, *place


def _open_items(sales: SalesLedger, opening_days: set[date], last: date, signed: SignedBooks) -> Iterator[Row]:
    """What is written off is still owed on the opening days, since its postings come later."""
    for day in (*opening_days, last) if sales.has_invoices else ():
        debtors = age_debtors(sales, day)
        debts = [(debt.invoice, debt.owed) for debt in debtors.debts]
        if day != last and signed.posts_write_offs:
            debts += [(invoice, position.decided) for invoice, position in debtors.positions.items()]
        for invoice, owed in added_up(debts).items():
            if owed:
                yield "receivables", day, invoice.number, owed, invoice.currency, *_place(invoice.at)
        for _, receipt, amount in debtors.unallocated:
            yield "unapplied", day, receipt.id, -amount, receipt.currency, *_place(receipt.at)


def _place(location: str) -> tuple[str, str]:
    file, _, line = location.rpartition(":")
    return file, line


def _clearings(sales: SalesLedger, signed: SignedBooks, first: date, chart: Chart) -> Iterator[Row]:
    for invoice, position in sales.positions().items():
        if position.decided and (signed.posts_write_offs or invoice.issued >= first):
            decision = None if invoice in sales.written_off else sales.paid_elsewhere.get(invoice)
            account = account_of(decision, chart) if decision else ("bad_debts", None)
            yield invoice.number, False, position.explained, position.decided, *account
    for note in dict.fromkeys(credit.note for credit in sales.crediting.spent):
        spent = total(credit.amount for credit in sales.crediting.spent if credit.note is note)
        yield note.number, True, -spent, ZERO, None, None


def _lines_in_doubt(loose_ends: LooseEnds, sales: SalesLedger) -> Iterator[Row]:
    """Those that are an exception: an unallocated receipt, one that may have gone back, or an unknown payout."""
    doubts = {line.identity: False for line in loose_ends.lines_without_payout}
    if sales.has_invoices:
        doubts |= {going.debit.identity: False for going in sales.going_back if going.debit.is_at_bank}
        doubts |= {leftover.receipt.identity: True for leftover in sales.leftovers}
    return ((*identity, is_unallocated) for identity, is_unallocated in doubts.items())


def _bridge_label(payout: Payout) -> str | None:
    """The step that has what is left of it in transit. Of one that arrived, that is only what lacks a rate."""
    is_foreign = payout.line and payout.sent.value != payout.sent.amount
    return _NOT_ARRIVED.get(payout.status, "For want of a rate" if is_foreign else None)
