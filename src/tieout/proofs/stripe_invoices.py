"""The Debtors proof of Stripe's invoices: the files show the money for all that Stripe calls paid."""

from collections.abc import Container, Iterator, Sequence
from itertools import groupby

from tieout.books.build import Books
from tieout.books.stripe_invoices import UnexplainedSum, has_stripe_invoices, unexplained_sums
from tieout.engines.sql import literal
from tieout.model.decisions import ACCEPT, POST_TO
from tieout.model.exceptions import ExceptionKind, ExceptionRecord
from tieout.model.period import Span
from tieout.model.proofs import Proof
from tieout.money import amount_in, total
from tieout.outputs.model import counted, first_few

CHARGES_LACKING = ExceptionKind("invoice_charges_lacking", "Charges missing from the exports", is_of_a_proof=True)
PAID_OUTSIDE = ExceptionKind("paid_outside_stripe", "Paid outside Stripe", (POST_TO, ACCEPT), is_of_a_proof=True)
CREDIT_UNEXPLAINED = ExceptionKind("credit_unexplained", "Customer credit unexplained", (POST_TO, ACCEPT))
INVOICES_LACKING = ExceptionKind("stripe_invoices_lacking", "Invoices missing from the exports")
NO_LONGER_LISTED = ExceptionKind("stripe_invoice_vanished", "Open invoice missing from an export")


def prove(books: Books) -> Iterator[Proof | ExceptionRecord]:
    runner = books.sources.runner
    if not has_stripe_invoices(runner):
        return
    changed = set(
        books.engine.rows("select kind, id from changed_invoicing where debit = 'suspense' or credit = 'suspense'")
    )
    sums = [row for row in unexplained_sums(runner) if row.day >= books.days.first or (row.kind, row.id) in changed]
    unseen = [row for row in sums if row.kind == "paid_outside_stripe"]
    of_the_proof = [
        *_lacking_charges([row for row in unseen if row.charge]),
        *(_paid_outside(row) for row in unseen if not row.charge),
    ]
    yield from of_the_proof
    yield from (_unexplained_credit(row) for row in sums if row.kind == "credit_unexplained")
    yield from _on_no_invoice(books, {row.account for row in unseen if row.charge})
    yield from _no_longer_listed(books)
    if of_the_proof:
        first = of_the_proof[0]
        more = f" It has {counted(len(of_the_proof) - 1, 'more exception')}." if len(of_the_proof) > 1 else ""
        yield Proof("Debtors", "Stripe's invoices", "differs", first.what + more, first.action)
        return
    days = f"{literal(books.days.first)} and {literal(books.days.last)}"
    (paid,) = books.engine.count_rows("stripe_documents", [f"status = 'paid' and paid_on between {days}"])
    detail = f"The files show the money for {counted(paid, 'invoice')} that Stripe shows as paid in the period."
    if paid:
        yield Proof("Debtors", "Stripe's invoices", "ties", detail)


def _no_longer_listed(books: Books) -> Iterator[ExceptionRecord]:
    rows = list(books.engine.rows(books.sources.runner.query("debts_no_longer_listed")))
    for account, id_, number, customer, owed, currency, at, lacking in rows:
        yield ExceptionRecord(
            kind=NO_LONGER_LISTED,
            facts=(account, id_),
            what=f"{lacking} covers the day but lacks invoice {number}, which a signed close has as open. It is taken "
            "to be still owed.",
            action="Export Stripe's invoices again, unfiltered.",
            amount=owed,
            currency=currency,
            at=at,
            customer=customer,
            order_id=number,
        )


def _on_no_invoice(books: Books, lacking_charges: Container[str]) -> Iterator[ExceptionRecord]:
    """Where an account's invoices lack their charges, payments that name no charge are that same money."""
    books.sources.runner.build("money_on_no_invoice")
    columns = "names_no_charge, account, currency, row_count, amount, first_day, location"
    rows = list(books.engine.rows(f"select {columns} from money_on_no_invoice where not goes_back order by all"))
    for names_no_charge, account, currency, count, amount, first, at in rows:
        if names_no_charge and account in lacking_charges:
            continue
        yield ExceptionRecord(
            kind=INVOICES_LACKING,
            facts=(books.period, account),
            what=f"From {first}, {counted(count, 'charge')} of {amount_in(abs(amount), currency)} in all may pay "
            "invoices that no export has. That money is in sales, with its tax, and none is deferred.",
            action="Export Stripe's invoices again, unfiltered and up to today.",
            amount=amount,
            currency=currency,
            at=at,
        )


def _lacking_charges(sums: Sequence[UnexplainedSum]) -> Iterator[ExceptionRecord]:
    """One for each account and currency, since a download that is missing lacks them all."""

    def holder(row: UnexplainedSum) -> tuple[str, str]:
        return row.account, row.currency

    for (account, currency), group in groupby(sorted(sums, key=holder), key=holder):
        rows = list(group)
        amount = total(row.amount for row in rows)
        named, days = first_few([f"{row.number} ({row.at})" for row in rows]), Span(rows[0].day, rows[-1].day)
        yield ExceptionRecord(
            kind=CHARGES_LACKING,
            facts=[account, *sorted(row.id for row in rows)],
            what=f"Stripe shows {amount_in(amount, currency)} paid on {named}, and no export has that money. "
            "It is in suspense.",
            action=f"Export Stripe's balance for {days} and a day on either side, unfiltered and with charge_id.",
            amount=amount,
            currency=currency,
            at=rows[0].at,
        )


def _paid_outside(row: UnexplainedSum) -> ExceptionRecord:
    what = (
        f"Stripe shows invoice {row.number} as paid on {row.day} with no charge, and no line at the bank for "
        f"{amount_in(row.amount, row.currency)} names it or its customer. It is in suspense."
    )
    action = "Add the bank statement that has it, or post it to the account to which its money was coded."
    return _on_an_invoice(PAID_OUTSIDE, row, what, action)


def _unexplained_credit(row: UnexplainedSum) -> ExceptionRecord:
    more = f"{amount_in(abs(row.amount), row.currency)} {'more' if row.amount > 0 else 'less'}"
    what = (
        f"Invoice {row.number} starts with {more} credit than its customer's earlier invoices left, as after a credit "
        "note or a change by hand. It is in suspense."
    )
    action = "Check the customer's balance in Stripe, and post it to an account: refunds, if it was a free credit."
    return _on_an_invoice(CREDIT_UNEXPLAINED, row, what, action)


def _on_an_invoice(kind: ExceptionKind, row: UnexplainedSum, what: str, action: str) -> ExceptionRecord:
    return ExceptionRecord(
        kind=kind,
        facts=(row.kind, row.id),
        what=what,
        action=action,
        amount=row.amount,
        currency=row.currency,
        at=row.at,
        customer=row.customer,
        order_id=row.number,
    )
