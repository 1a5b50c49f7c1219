"""The book beside all that a workspace says was invoiced and paid: what `match`, `bill` and `close` start from."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tieout import progress
from tieout.billing.bill_to_cash.accounts import Accounts
from tieout.billing.bill_to_cash.conversion import Converter
from tieout.billing.bill_to_cash.invoice_shares import add_invoices
from tieout.billing.bill_to_cash.links import note_links_that_apply, read_links
from tieout.billing.bill_to_cash.order_shares import add_orders
from tieout.billing.bill_to_cash.placements import load_book, read_placements
from tieout.billing.bill_to_cash.shares import NAMES_NONE, create_shares
from tieout.billing.bill_to_cash.verdicts import Judge, Match
from tieout.billing.book.earlier_accounts import read_earlier_accounts
from tieout.books.revenue.build import Ledger
from tieout.engines.duck import Duck
from tieout.engines.sql import literal
from tieout.errors import InputError, Problems
from tieout.matching.decisions import same_customers
from tieout.matching.parties import Parties
from tieout.matching.sales_ledger import SalesLedger
from tieout.model.decisions import Decisions
from tieout.model.documents import Invoice
from tieout.settings import Settings
from tieout.sources.company import company_currency

WITHOUT_PLACEMENT = f"unlinked where kind in ('invoice', 'draft') and why = {literal(NAMES_NONE)}"
"""SQL after `from` for the lines of invoices that may be for any placement of their account."""

_INVOICED_TO = """
select distinct customer, client_id
from placement_shares inner join book on placement = placement_id
where client_id is not null and customer in (select customer from unlinked where kind <> 'cash')
"""


@dataclass(frozen=True)
class InvoicedBook:
    """The book with its invoices and cash. Its rows are the relations `book`, `placement_shares` and `unlinked`."""

    engine: Duck
    settings: Settings
    accounts: Accounts
    invoices: Sequence[Invoice]  # Of the downloads.
    order_count: int
    unlinked_order_count: int
    warnings: list[str]
    linked_numbers: Collection[str]  # In lower case, those of the invoices that a person has linked.
    decisions: Decisions
    has_orders_table: bool  # Then the relation `linked_orders` has them, cancelled ones too.

    def accounts_in_doubt(self) -> dict[tuple[str | None, str | None], set[str]]:
        """For each customer, by id and name, with invoices that name no placement: the accounts that it may be."""
        invoiced_for: dict[str | None, set[str]] = {}  # An account's old name may be known from these alone.
        for customer, account in self.engine.rows(_INVOICED_TO):
            invoiced_for.setdefault(customer, set()).add(self.accounts.canonical(account))
        found = {}
        for customer, name in self.engine.rows(f"select distinct customer, customer_name from {WITHOUT_PLACEMENT}"):
            accounts = self.accounts.called(customer, name) or (
                self.accounts.resembling(customer, name) | invoiced_for.get(customer, set())
            )
            if accounts:
                found[customer, name] = set(accounts)
        return found

    def matches(self) -> Iterator[Match]:
        """Each placement, in order of id. Finish with it before the next query."""
        converter = Converter(self.engine, company_currency(self.settings), self.settings)
        judge = Judge(self.settings.book, converter, self.accounts, set().union(*self.accounts_in_doubt().values()))
        problems, (count,) = Problems(), self.engine.one_row("select count(*) from book")
        for done, placement in enumerate(read_placements(self.engine)):
            if done % 10_000 == 0:
                progress.report("Matching placements", min(done, count), count)
            try:
                yield judge.match(placement)
            except InputError as error:
                problems.add(error.problems)
        problems.raise_if_any()


def match_book(
    engine: Duck,
    books: Sequence[Path],
    settings: Settings,
    decisions: Decisions,
    doubts: Sequence[str],
    sales: SalesLedger | None = None,
    ledger: Ledger | None = None,
) -> InvoicedBook:
    """Put the invoices, the orders and their cash on the placements of the last of `books`.

    `doubts` are the warnings about the files. With a `ledger`, `table_orders` has each order of our own table once.
    """
    progress.report("Reading the book", 0, 1)
    load_book(engine, books[-1])
    create_shares(engine)
    earlier = read_earlier_accounts(books[-1].parent, books[:-1])
    links = read_links(engine, decisions, earlier.retired)
    invoices, order_count, unlinked_orders = sales.invoices if sales else [], 0, 0
    numbers = {invoice.number.lower() for invoice in invoices} if links else set()
    aliases: dict[str, str] = {}
    if sales:
        add_invoices(engine, sales, links, settings.book.tax_rate)
    if ledger:
        add_orders(engine, ledger, links, settings, has_invoices=bool(invoices))
        order_count, unlinked_orders = engine.count_rows("linked_orders", ["heading is not null", "placement is null"])
        numbers |= {number for (number,) in engine.rows("select lower(order_id) from linked_orders where has_link")}
        aliases = dict(engine.rows("select alias_id, canonical_customer_id from aliases"))
    on_book = engine.rows("select distinct client_id, client_name from book where client_id is not null")
    accounts = Accounts(on_book, earlier, aliases)
    if ledger:
        accounts.add_customers(engine.rows("select customer_id, name from customer_rows"))
    accounts.add_same_customers(sales.parties if sales else Parties([], same_customers(decisions)))
    warnings = [*doubts, *earlier.warnings, *note_links_that_apply(decisions, numbers)]
    return InvoicedBook(
        engine, settings, accounts, invoices, order_count, unlinked_orders, warnings, links, decisions, bool(ledger)
    )
