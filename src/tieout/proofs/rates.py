"""A rate must be near the one at which money really changed hands."""

from collections.abc import Iterator

from tieout.books.build import Books
from tieout.books.revenue.rates import settled_exchanges
from tieout.engines.sql import literal
from tieout.model.exceptions import ExceptionKind, ExceptionRecord
from tieout.sources.rates.in_use import Exchange, RateBook, UsedRate

DIFFERS = ExceptionKind("rate_differs", "Rate differs", is_of_a_proof=True)

_VALUED_DAYS = """
select currency, day from movement_totals where is_in_period
union
select currency, day from day_rates where day between {first} and {last}
"""


def rates_of_the_books(books: Books) -> list[UsedRate]:
    """Those at which the period's movements, invoices and balances are valued."""
    query = _VALUED_DAYS.format(first=literal(books.days.first), last=literal(books.days.last))
    return _rate_book(books).taken_on(list(books.engine.rows(query)))


def prove(books: Books) -> Iterator[ExceptionRecord]:
    if not (used := rates_of_the_books(books)):
        return
    books.sources.runner.build("exchanges")
    exchanges = [*settled_exchanges(books.ledger), *map(Exchange._make, books.engine.rows("from exchanges"))]
    for receipt, invoice, amount, _, settles in books.sales.allocations:
        if invoice and settles and invoice.currency != receipt.currency:
            paid = receipt.currency, abs(amount)
            exchanges.append(Exchange(receipt.day, invoice.currency, abs(settles), *paid, receipt.at))
    for contradiction in _rate_book(books).contradictions(exchanges, used, books.period):
        difference = books.currency.rounded(contradiction.difference)
        yield ExceptionRecord(
            kind=DIFFERS,
            facts=(*sorted(rate.currency for rate in contradiction.rates), books.period),
            what=f"A rate differs from what was exchanged: {contradiction}.",
            action="Correct the rates. Or accept it, if they are right and the exchange was unusual.",
            amount=difference,
            currency=books.currency.code,
            value=difference,
            at=contradiction.rates[0].at,
        )


def _rate_book(books: Books) -> RateBook:
    return RateBook(books.engine, books.currency.code, books.sources.space.settings.fx_rates)
