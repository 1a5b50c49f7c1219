"""What Python needs to know of Stripe's invoices: their days, the open ones, and sums that no rule explains."""

from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from tieout.books.invoicing import has_invoicing
from tieout.books.runner import Runner
from tieout.engines import Engine
from tieout.engines.sql import literal
from tieout.model.documents import Invoice


class UnexplainedSum(NamedTuple):
    """A row of `unexplained_money`."""

    kind: str
    account: str
    id: str
    number: str
    customer: str | None
    charge: str | None
    day: date
    amount: Decimal
    currency: str
    at: str


def unexplained_sums(runner: Runner) -> list[UnexplainedSum]:
    if not has_invoicing(runner):
        return []
    runner.build("unexplained_money")
    return list(map(UnexplainedSum._make, runner.engine.rows("from unexplained_money order by day, id, kind")))


def has_stripe_invoices(runner: Runner) -> bool:
    return has_invoicing(runner) and any(runner.engine.rows("select 1 from stripe_invoices where is_posted limit 1"))


def days_of_stripe_invoices(runner: Runner) -> list[date]:
    """The first and the last on which one was raised, if any was."""
    query = "select min(issued), max(issued) from stripe_invoices where is_posted"
    return list(filter(None, runner.engine.one_row(query))) if has_invoicing(runner) else []


def owed_at_stripe(engine: Engine, day: date) -> Iterator[tuple[Invoice, Decimal]]:
    """Each of Stripe's invoices that is open on the books' last day, with what is owed."""
    columns = "number, coalesce(customer, '(no customer)'), issued, total, currency, due_on, file || ':' || line, owed"
    for number, customer, issued, total, currency, due, at, owed in engine.rows(
        f"select {columns} from stripe_debts where day = {literal(day)}"
    ):
        yield Invoice(number, customer, issued, total, currency, due, at=at), owed
