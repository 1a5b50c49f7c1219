"""What a clerk should know before importing the drafts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product

from tieout.billing.bill_to_cash.invoiced_book import InvoicedBook
from tieout.billing.drafts.formats import Draft, Format
from tieout.billing.drafts.series import LATEST
from tieout.errors import shown
from tieout.money import to_cents
from tieout.outputs.csv import would_run
from tieout.outputs.model import counted, first_few
from tieout.settings import setting_advice

_CONTACTS = """
select distinct customer, client_id
from placement_shares inner join book on placement = placement_id
where day is not null and heading in ('invoice', 'draft') and client_id is not null
"""
# A placement that was deleted and entered again has a new id, which its invoice does not name.
_ENTERED_AGAIN = """
select number, placement, customer, customer_name, amount, tax
from placement_shares anti join book on placement = placement_id
where heading = 'invoice' and amount is not null
order by all
"""


def cautions(book: InvoicedBook, drafts: Sequence[Draft], unknown_customers: list[str], to: Format) -> Iterator[str]:
    if not drafts:
        return
    if unknown_customers:
        yield (
            f"Invoices that name no placement are to {counted(len(unknown_customers), 'customer')} that no account is "
            f"called: {_some_of(unknown_customers)}. If one is an account under another name, these drafts may "
            "bill it again: mark the two as the same customer, and draft again."
        )
    yield from _about_retired_placements(book, drafts)
    yield from _about_contacts(book, drafts, to)
    yield from _about_money(book, to)


def _about_retired_placements(book: InvoicedBook, drafts: Sequence[Draft]) -> Iterator[str]:
    by_fee = {(book.accounts.canonical(draft.client_id), draft.amount): draft for draft in drafts}
    for number, placement, customer, name, amount, tax in book.engine.rows(_ENTERED_AGAIN):
        fees = {amount - (tax or 0), to_cents(amount / (1 + book.settings.book.tax_rate))}
        for key in sorted(product(book.accounts.resembling(customer, name), fees)):
            if draft := by_fee.get(key):
                yield (
                    f"{draft.placement_id} has the client and the fee of {shown(number)}, which is for {placement}, "
                    "a placement that the book lacks. Check that they are two placements."
                )


def _about_contacts(book: InvoicedBook, drafts: Sequence[Draft], to: Format) -> Iterator[str]:
    """Warn of names that would go astray. A package makes a new contact of any that is not exactly its own."""
    accounts, contacts = book.accounts, {invoice.customer for invoice in book.invoices}
    invoiced_as = defaultdict(set)
    for customer in contacts:
        for account in accounts.resembling(customer):
            invoiced_as[account].add(customer)
    for customer, account in book.engine.rows(_CONTACTS):
        if not accounts.called(customer):
            invoiced_as[accounts.canonical(account)].add(customer)
    for account, name in sorted({(draft.client_id, draft.client_name) for draft in drafts}):
        others = invoiced_as[accounts.canonical(account)] or accounts.earlier.names.get(account, set()) - {name}
        if others and name not in contacts:
            yield (
                f"{account} is now called {shown(name)}, and was {_some_of(sorted(others))}, or took that over. "
                f"If it was renamed, rename the contact in {to.title} before you import, or it makes a new one."
            )
        if len(namesakes := accounts.called(name)) > 1:
            yield (
                f"{shown(name)} is or was the name of {' and '.join(sorted(namesakes))}, which {to.title} will take "
                "for one contact. Give each its own name in Placemint."
            )
        if would_run(name):
            yield (
                f"A spreadsheet would run the name {shown(name)}, so the drafts have a ' before it. "
                f"Take it off in {to.title}."
            )


def _about_money(book: InvoicedBook, to: Format) -> Iterator[str]:
    settings, latest = book.settings, [invoice for invoice in book.invoices if invoice.counts][-LATEST:]
    currency = settings.book.currency.upper()
    if latest and all(invoice.currency != currency for invoice in latest):
        advice = setting_advice("book", "currency", latest[-1].currency)
        yield f"The drafts are in {currency}, and none of the latest invoices is. Are the fees? If not: {advice}"
    elif "Currency" not in to.header and currency != settings.company.currency.upper():
        yield f"The drafts are in {currency}, which the file for {to.title} cannot say. Check each customer's currency."
    is_usually_taxed = 2 * sum(bool(invoice.tax) for invoice in latest) > len(latest)
    if is_usually_taxed and not settings.book.tax_rate and settings.bill.tax_code is None:
        yield "Most of the latest invoices have tax, and the drafts have none. Set [book] tax_rate in tieout.toml."


def _some_of(names: Sequence[str]) -> str:
    return first_few(list(map(shown, names)), 3)
