"""A kind of download that the last signed close had for its days, and that this period lacks wholly."""

from collections.abc import Iterator

from tieout.books.build import Books
from tieout.books.stripe_invoices import has_stripe_invoices
from tieout.closing.prior.predecessors import Predecessors
from tieout.engines.sql import literal, sql_file
from tieout.model.exceptions import ExceptionKind, ExceptionRecord
from tieout.money import amount_in
from tieout.outputs.model import counted

DOWNLOAD_LACKING = ExceptionKind("download_lacking", "Download missing")


def lacking_downloads(books: Books, before: Predecessors) -> Iterator[ExceptionRecord]:
    """One for each kind and currency. Once a period is signed without it, the next does not look for it."""
    if not before.with_books:
        return
    yield from _lacking("takings_without_orders", "the shop's orders", "any tax and gift cards", books, before)
    if has_stripe_invoices(books.sources.runner):
        yield from _lacking(
            "takings_without_invoices", "Stripe's invoices", "any tax and unearned revenue", books, before
        )


def _lacking(step: str, download: str, parts: str, books: Books, before: Predecessors) -> Iterator[ExceptionRecord]:
    runner = books.sources.runner
    values = runner.values | {"first_signed_day": literal(before.last.signature.first_day)}
    takings = sql_file(__package__, f"sql/{step}", **values)
    runner.build_inputs(takings)
    query = f"select currency, count(*), sum(amount), min_by(file || ':' || line, (day, file, line)) from ({takings})"
    for currency, count, amount, at in list(books.engine.rows(f"{query} group by currency order by currency")):
        yield ExceptionRecord(
            kind=DOWNLOAD_LACKING,
            facts=(books.period, step),
            what=f"{before.last.name} had {download}, and none were downloaded for this period. So "
            f"{counted(count, 'payment')} of {amount_in(amount, currency)} in all went to sales, including {parts}.",
            action=f"Export {download} for this period. If there were none, accept this.",
            amount=amount,
            currency=currency,
            at=at,
        )
