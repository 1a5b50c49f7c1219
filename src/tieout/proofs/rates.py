"""A rate must be near the one at which money really changed hands, and a closing rate near the period's end."""

from collections.abc import Iterator

from tieout.books.build import Books
from tieout.books.revenue.rates import settled_exchanges
from tieout.engines.sql import literal
from tieout.model.exceptions import ExceptionKind, ExceptionRecord
from tieout.model.inputs import LONGEST_HOLIDAY
from tieout.money import ZERO, amount_in, total
from tieout.sources.rates.in_use import Exchange, RateBook, UsedRate

DIFFERS = ExceptionKind("rate_differs", "Rate differs", is_of_a_proof=True)
STALE = ExceptionKind("closing_rate_stale", "Closing rate is old")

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
    rate_book = _rate_book(books)
    yield from _stale_closing_rates(books, rate_book)
    books.sources.runner.build("exchanges")
    exchanges = [*settled_exchanges(books.ledger), *map(Exchange._make, books.engine.rows("from exchanges"))]
    for receipt, invoice, amount, _, settles in books.sales.allocations:
        if invoice and settles and invoice.currency != receipt.currency:
            paid = receipt.currency, abs(amount)
            exchanges.append(Exchange(receipt.day, invoice.currency, abs(settles), *paid, receipt.at))
    for contradiction in rate_book.contradictions(exchanges, used, books.period):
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


def _stale_closing_rates(books: Books, rate_book: RateBook) -> Iterator[ExceptionRecord]:
    """Daily rates should reach the period's end, and any others should have one within the period."""
    held = [balance for balance in books.balances if balance.own_closing and balance.kept_in != books.currency.code]
    first, last = books.days
    for rate in rate_book.taken_on({(balance.kept_in, last) for balance in held}):
        is_old = rate.day and (last - rate.day).days > LONGEST_HOLIDAY
        if rate.day and is_old and (books.sources.rates.is_daily or rate.day < first):
            amount = total(abs(balance.own_closing or ZERO) for balance in held if balance.kept_in == rate.currency)
            yield ExceptionRecord(
                kind=STALE,
                facts=(rate.currency, books.period, rate.day),
                what=f"Balances of {amount_in(amount, rate.currency)} are valued on {last} at the rate of {rate.day}: "
                f"{rate}.",
                action=f"Add the rates up to {last}.",
                amount=amount,
                currency=rate.currency,
                at=rate.at,
            )


def _rate_book(books: Books) -> RateBook:
    return RateBook(books.engine, books.currency.code, books.sources.space.settings.fx_rates)
