"""Stripe's invoices and deferred revenue: what their steps need. A firm that has neither runs none of them."""

from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from tieout.books.runner import Runner
from tieout.books.signed import PRIOR_ENTRIES, SIGNED_PAIRS, SignedBooks, columns_of
from tieout.books.steps import steps_of_the_books
from tieout.engines import Engine, Row
from tieout.engines.sql import literal
from tieout.errors import InputError, Problem
from tieout.matching.sales_ledger import SalesLedger
from tieout.matching.stripe_receipts import PossibleReceipt, choose_receipts
from tieout.model import relations
from tieout.model.documents import Invoice
from tieout.money import amount_in
from tieout.sources.intake import Intake

RULES = ("invoices_at_stripe", "invoice_charges", "deferral", "opening_at_stripe", "opening_deferrals")
"""Those whose pairs are held against the signed ones by `changed_invoicing.sql`."""

SIGNED_STRIPE_INVOICES = (
    relations.STRIPE_INVOICES | relations.PLACE | {"value": relations.AMOUNT, "written_off_on": "date"}
)
"""One row for each of Stripe's invoices, as the last signed close that kept it has it."""

SIGNED_EARLIER_MONEY = columns_of(
    "invoice kind account id order_id currency file", "amount value settles", day="date", line="bigint"
)
"""One row for each entry on one of those from before the books open, which signed closes have among no movements."""

_CHECKS = ("stripe_debts_in_books", "stripe_tax_in_books", "deferred_in_books")
_CHANGES_TO_SIGNED_DAYS = {
    "changed_invoicing": SIGNED_PAIRS | columns_of("", "signed_value", day="date", is_prior="boolean"),
    "deferred_only_in_ledger": columns_of("", "value"),
}
_READ_BY_OTHER_STEPS = {
    "invoiced_charges": columns_of("charge number_in_package", ""),
    "stripe_receipts": columns_of("account id invoice", ""),
    "stripe_money": columns_of("kind account id", ""),
    "stripe_rate_days": columns_of("currency", "", day="date"),
    "stripe_revaluations": columns_of("rule", ""),
    **_CHANGES_TO_SIGNED_DAYS,
}
_OF_SIGNED_CLOSES = {
    "signed_stripe_invoices": SIGNED_STRIPE_INVOICES,
    "earlier_money": SIGNED_EARLIER_MONEY,
    "signed_invoicing_pairs": SIGNED_PAIRS,
    "signed_rates": {"number": "varchar", "is_credit_note": "boolean", "rate": "decimal(18, 12)"},
}
_PLACED_CREDITS = {"note": "varchar", "invoice": "varchar", "amount": relations.AMOUNT, "position": "bigint"}

# `pro_rata` is `amount` times `part` over `whole`, rounded half away from zero. It divides whole ten-thousandths,
# within 64 bits where they fit, which is several times faster. `unearned` is what is left of a value at the end of a
# day, once the days of service up to then have had their part of it.
_MACROS = """
create macro few_units(amount) as cast(cast(abs(amount) as decimal(10, 4)) * 10000 as bigint);
create macro pro_rata(amount, part, whole, places) as
cast(sign(amount) * sign(part) * sign(whole) * round(0.0001 * case
    when greatest(abs(amount), abs(part), abs(whole)) < 100000
        then cast(few_units(amount) * few_units(part) // nullif(few_units(whole), 0) as decimal(18, 0))
    else cast(in_units(amount) * in_units(part) // nullif(in_units(whole), 0) as decimal(18, 0))
end, places) as decimal(18, 4));
create macro unearned(value, first_day, last_day, day, places) as
case
    when day >= last_day then 0
    when day < first_day then value
    else value - pro_rata(value, day - first_day + 1, last_day - first_day + 1, places)
end
"""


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


def prepare_invoicing(runner: Runner, intake: Intake) -> None:
    """Find the bank's lines that pay Stripe's invoices, or else leave out all these steps."""
    engine, is_carried_over = intake.engine, intake.has_signed_invoicing
    is_given = "exists (from source_stripe_invoices) or exists (from source_services)"
    if not (is_carried_over or engine.one_row(f"select {is_given}")[0]):
        runner.steps = steps_of_the_books(without=(*RULES, *_CHECKS))
        for name, columns in _READ_BY_OTHER_STEPS.items():
            runner.provide_nothing(name, columns)
        return
    engine.execute(_MACROS)
    for name, columns in () if is_carried_over else _OF_SIGNED_CLOSES.items():
        runner.provide_nothing(name, columns)
    runner.build("stripe_invoices")
    possible = map(PossibleReceipt._make, engine.rows(runner.query("possible_stripe_receipts")))
    receipts = [(receipt.account, receipt.id, receipt.invoice) for receipt in choose_receipts(possible)]
    engine.load_rows("stripe_receipts", _READ_BY_OTHER_STEPS["stripe_receipts"], receipts)


def has_invoicing(runner: Runner) -> bool:
    return "deferral" in runner.steps


def value_invoices(runner: Runner, sales: SalesLedger, signed: SignedBooks, how_to_add_a_rate: str) -> None:
    """Give the steps what matching found, and refuse invoices that have no value: these are revenue."""
    engine = runner.engine
    if signed.is_followed:
        engine.create_view("put_away_movements", "from vanished_rows")
    else:
        runner.provide_nothing(
            "put_away_movements", PRIOR_ENTRIES | columns_of("order_id", "", day="date", is_receipt="boolean")
        )
        runner.provide_nothing("signed_entries", columns_of("account id", "", is_put_away="boolean"))
    if not signed.first_day:
        for name, columns in _CHANGES_TO_SIGNED_DAYS.items():
            runner.provide_nothing(name, columns)
    engine.load_rows("placed_credits", _PLACED_CREDITS, _placed_credits(sales))
    problems = [
        Problem(at, f"no rate for an invoice in {currency} on {day}", how_to_add_a_rate)
        for currency, day, at in engine.rows(runner.query("lacking_rates"))
    ]
    if problems:
        raise InputError(*problems)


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


def _placed_credits(sales: SalesLedger) -> Iterator[Row]:
    for position, credit in enumerate(sales.credits, 1):
        if credit.invoice:
            yield credit.note.number, credit.invoice.number, credit.amount, position


def notes_on_deferral(runner: Runner, last_day: date, currency: str) -> Iterator[str]:
    """Only a trial balance that opens the account can part it from the schedule."""
    if has_invoicing(runner):
        to_earn = f"(select coalesce(sum(earned), 0) from schedule where starts > {literal(last_day)})"
        (apart,) = runner.engine.one_row(f"select -sum(value) - {to_earn} from postings where role = 'deferred'")
        if apart:
            yield (
                f"Deferred revenue is {amount_in(abs(apart), currency)} {'more' if apart > 0 else 'less'} than its "
                "schedule, since the ledger opened with that. No journal here releases the difference."
            )
