"""Chargebacks that name no sale, and so cannot take their share of its tax."""

from collections.abc import Iterator

from tieout.books.build import Books
from tieout.books.splits import has_splits
from tieout.engines.sql import sql_file
from tieout.model.exceptions import ExceptionRecord
from tieout.money import amount_in
from tieout.outputs.model import counted
from tieout.proofs.stripe_invoices import NO_CHARGE_NAMED


def chargebacks_lacking_sales(books: Books) -> Iterator[ExceptionRecord]:
    runner = books.sources.runner
    if not has_splits(runner):
        return
    query = sql_file(__package__, "sql/chargebacks_without_orders", **runner.values)
    for account, currency, count, amount, at in list(books.engine.rows(query)):
        yield ExceptionRecord(
            kind=NO_CHARGE_NAMED,
            facts=(books.period, account, "orders"),
            what=f"No sale is named on {counted(count, 'chargeback')} of {amount_in(abs(amount), currency)} in all at "
            f"{account}. So that money takes nothing from its order's tax.",
            action=f"Export {account} again with the column that names the sale, which at Stripe is charge_id.",
            amount=amount,
            currency=currency,
            at=at,
        )
