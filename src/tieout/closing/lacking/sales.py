"""Refunds and chargebacks that name no sale, and so cannot take their share of its tax."""

from collections.abc import Iterator

from tieout.books.build import Books
from tieout.books.splits import has_splits
from tieout.books.stripe_invoices import has_stripe_invoices
from tieout.engines.sql import sql_file
from tieout.model.exceptions import ExceptionKind, ExceptionRecord
from tieout.money import amount_in
from tieout.outputs.model import counted

NO_SALE_NAMED = ExceptionKind("refunds_name_no_charge", "Refunds that name no charge")

_OF_INVOICES = """
select account, currency, row_count, amount, location from money_on_no_invoice
where goes_back
order by account, currency
"""


def lacking_sales(books: Books) -> Iterator[ExceptionRecord]:
    runner = books.sources.runner
    if has_stripe_invoices(runner):
        yield from _naming_no_sale(books, _OF_INVOICES, "an invoice's tax or deferred revenue")
    if has_splits(runner):
        query = sql_file(__package__, "sql/chargebacks_without_orders", **runner.values)
        yield from _naming_no_sale(books, query, "an order's tax", "orders")


def _naming_no_sale(books: Books, query: str, untouched: str, *more_facts: str) -> Iterator[ExceptionRecord]:
    books.sources.runner.build_inputs(query)
    for account, currency, count, amount, at in list(books.engine.rows(query)):
        yield ExceptionRecord(
            kind=NO_SALE_NAMED,
            facts=(books.period, account, *more_facts),
            what=f"{account} does not say which sale was refunded or disputed in {counted(count, 'transaction')}, of "
            f"{amount_in(abs(amount), currency)} in all. So nothing is taken off {untouched}.",
            action=f"Export {account} again with the column that names the sale, which at Stripe is charge_id.",
            amount=amount,
            currency=currency,
            at=at,
        )
