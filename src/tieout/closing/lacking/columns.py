"""New documents that are only in exports without a column which their tax or their earning needs."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

from tieout.books.build import Books
from tieout.books.stripe_invoices import has_stripe_invoices
from tieout.closing.prior.predecessors import Predecessors
from tieout.closing.signatures.chain import FileRead
from tieout.engines.sql import literal, literals, sql_file
from tieout.model.exceptions import ExceptionKind, ExceptionRecord
from tieout.money import amount_in
from tieout.outputs.model import counted
from tieout.sources.invoices.layouts import LIST, XERO
from tieout.sources.shopify.shop import ORDERS
from tieout.sources.stripe.invoices import INVOICES

COLUMN_LACKING = ExceptionKind("column_lacking", "Column missing")


class _Documents(NamedTuple):
    """Where documents of one kind are. The rows have `day`, `total`, `currency`, `file` and `line`."""

    noun: str
    rows: str  # SQL after `from`, for those that count.
    is_signed: str  # SQL for whether a signed close with books has one.
    is_always_whole: bool = False  # Its vendor has the columns for every firm.


class _Need(NamedTuple):
    documents: _Documents
    layouts: Sequence[str]
    columns: tuple[str, ...]  # Ours. The first names the need.
    headers: str
    is_unstated: str  # SQL.
    outcome: str


_INVOICES = _Documents(
    "invoice",
    "(select *, issued as day from source_invoices where status = 'owed')",
    "(number, is_credit_note) in (select (number, is_credit_note) from signed_invoices)",
)
_AT_STRIPE = _Documents(
    "invoice",
    "(select *, issued as day from stripe_invoices where is_posted)",
    "id in (select id from signed_stripe_invoices)",
    is_always_whole=True,
)
_ORDERS = _Documents(
    "order",
    "(select *, amount as total from source_orders where status = 'paid')",
    # A signed close keeps no terms for an order that states neither tax nor lines.
    "(id in (select order_id from signed_terms) or (tax is null and lines is null and day < {first_day}))",
)
_LACKS = "(number, is_credit_note) in (select (number, is_credit_note) from source_unstated where lacks = '{}')"
_TAX_IN_SALES, _NOT_DEFERRED = "any tax stays in sales", "nothing is deferred"
_DAYS_OF_SERVICE = ("service_start", "service_end"), "Service start and Service end", _LACKS.format("service_start")

_NEEDS = (
    _Need(_INVOICES, (XERO, LIST), ("tax",), "Tax", _LACKS.format("tax"), _TAX_IN_SALES),
    # Xero's export has no days of service unless they are added, so a list beside it may lend it those.
    *(_Need(_INVOICES, (layout,), *_DAYS_OF_SERVICE, _NOT_DEFERRED) for layout in (XERO, LIST)),
    _Need(_AT_STRIPE, (INVOICES.title,), ("tax",), "Tax", "tax is null", _TAX_IN_SALES),
    _Need(
        _AT_STRIPE,
        (INVOICES.title,),
        ("minimum_line_item_period_start_utc", "maximum_line_item_period_end_utc"),
        "Minimum Line Item Period Start and Maximum Line Item Period End",
        "(service_starts_at is null or service_ends_at is null)",
        _NOT_DEFERRED,
    ),
    _Need(_ORDERS, (ORDERS.title,), ("taxes",), "Taxes", "tax is null", _TAX_IN_SALES),
    _Need(
        _ORDERS,
        (ORDERS.title,),
        ("lineitem_name", "lineitem_price"),
        "Lineitem name and Lineitem price",
        "lines is null",
        "any gift card is taken for a sale",
    ),
)


def lacking_columns(books: Books, before: Predecessors) -> Iterator[ExceptionRecord]:
    """One for each need and currency. A firm that never had a column has no need of it."""
    today = [FileRead(read.file, read.table, read.columns) for read in books.sources.download_readings]
    for need in _NEEDS:
        having = _files_having(need, today)
        lacking = [read.file for read in today if read.table in need.layouts and read.file not in having]
        if not lacking or (need.documents is _AT_STRIPE and not has_stripe_invoices(books.sources.runner)):
            continue
        if need.documents.is_always_whole or any(_files_having(need, close.readings) for close in before.closes):
            yield from _unstated(need, lacking, literal(date.min), books, before)
        elif having:
            first_had = f"(select min(day) from {need.documents.rows} where file in {literals(having)})"
            yield from _unstated(need, lacking, first_had, books, before)


def _files_having(need: _Need, files: Sequence[FileRead]) -> list[str]:
    return [read.file for read in files if read.table in need.layouts and read.columns.keys() >= set(need.columns)]


def _unstated(
    need: _Need, files: Sequence[str], first_had: str, books: Books, before: Predecessors
) -> Iterator[ExceptionRecord]:
    """Those of earlier days count too, where this close is the one to post them or to open with them."""
    first_day = literal(books.days.first)
    if before.with_books:
        is_new = f"not {need.documents.is_signed.format(first_day=first_day)}"
    else:
        is_new = "true" if before.is_first_unsigned and not before else f"coalesce(day >= {first_day}, true)"
    query = sql_file(
        __package__,
        "sql/unstated",
        documents=need.documents.rows,
        files=literals(files),
        is_unstated=need.is_unstated,
        is_new=is_new,
        first_had=first_had,
        last_day=literal(books.days.last),
    )
    columns = f"the column{'s' * (len(need.columns) > 1)} {need.headers}"
    for currency, count, amount, file, line in list(books.engine.rows(query)):
        yield ExceptionRecord(
            kind=COLUMN_LACKING,
            facts=(books.period, need.layouts[0], need.columns[0]),
            what=f"{file} lacks {columns}. So on {counted(count, f'new {need.documents.noun}')}, of "
            f"{amount_in(amount, currency)} in all, {need.outcome}.",
            action=f"Export the {need.documents.noun}s again, with {columns}.",
            amount=amount,
            currency=currency,
            at=f"{file}:{line}",
        )
