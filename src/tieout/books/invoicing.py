"""Stripe's invoices and deferred revenue: what their steps need. A firm that has neither runs none of them."""

from collections.abc import Iterator
from decimal import Decimal

from tieout.books.runner import Runner
from tieout.books.signed import PRIOR_ENTRIES, SIGNED_PAIRS, SignedBooks, columns_of
from tieout.books.steps import define_macros, leave_out
from tieout.currencies import DECIMALS
from tieout.engines import Row
from tieout.engines.duck import Duck
from tieout.engines.sql import lookup
from tieout.errors import InputError, Problem
from tieout.matching.sales_ledger import SalesLedger
from tieout.matching.stripe_receipts import PossibleReceipt, choose_receipts
from tieout.model import relations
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
    "revalued_stripe_debts": columns_of("debit", ""),
    **_CHANGES_TO_SIGNED_DAYS,
}
_OF_SIGNED_CLOSES = {
    "signed_stripe_invoices": SIGNED_STRIPE_INVOICES,
    "earlier_money": SIGNED_EARLIER_MONEY,
    "signed_invoicing_pairs": SIGNED_PAIRS,
    "signed_rates": {"number": "varchar", "is_credit_note": "boolean", "rate": "decimal(18, 12)"},
}
_PUT_AWAY = {
    "put_away_movements": PRIOR_ENTRIES | columns_of("order_id", "", day="date", is_receipt="boolean"),
    "signed_entries": columns_of("account id", "", is_put_away="boolean"),
}
_PLACED_CREDITS = {"note": "varchar", "invoice": "varchar", "amount": relations.AMOUNT, "position": "bigint"}


def prepare_invoicing(runner: Runner, intake: Intake) -> None:
    """Find the bank's lines that pay Stripe's invoices, or else leave out all these steps."""
    engine, is_carried_over = intake.engine, intake.has_signed_invoicing
    is_given = "exists (from source_stripe_invoices) or exists (from source_services)"
    if not (is_carried_over or engine.one_row(f"select {is_given}")[0]):
        leave_out(runner, *RULES, *_CHECKS)
        runner.provide_nothing(**_READ_BY_OTHER_STEPS)
        return
    _define_macros(engine)
    if not is_carried_over:
        runner.provide_nothing(**_OF_SIGNED_CLOSES)
    runner.build("stripe_invoices")
    possible = map(PossibleReceipt._make, engine.rows(runner.query("possible_stripe_receipts")))
    receipts = [(receipt.account, receipt.id, receipt.invoice) for receipt in choose_receipts(possible)]
    engine.load_rows("stripe_receipts", _READ_BY_OTHER_STEPS["stripe_receipts"], receipts)


def _define_macros(engine: Duck) -> None:
    unusual = {code: places for code, places in DECIMALS.items() if places != 2}
    units_in_one = lookup("currency", {code: 10**places for code, places in unusual.items()}, "100")
    unit = lookup("currency", {code: Decimal(10) ** -places for code, places in unusual.items()}, "0.01")
    define_macros(engine, "deferral", minor_units_in_one=units_in_one, minor_unit=unit)


def has_invoicing(runner: Runner) -> bool:
    return "deferral" in runner.steps


def value_invoices(runner: Runner, sales: SalesLedger, signed: SignedBooks, how_to_add_a_rate: str) -> None:
    """Give the steps what matching found, and refuse invoices that have no value: these are revenue."""
    engine = runner.engine
    if signed.is_followed:
        engine.create_view("put_away_movements", "from unread_rows")
    else:
        runner.provide_nothing(**_PUT_AWAY)
    if not signed.first_day:
        runner.provide_nothing(**_CHANGES_TO_SIGNED_DAYS)
    engine.load_rows("placed_credits", _PLACED_CREDITS, _placed_credits(sales))
    problems = [
        Problem(at, f"no rate for an invoice in {currency} on {day}", how_to_add_a_rate)
        for currency, day, at in engine.rows(runner.query("lacking_rates"))
    ]
    if problems:
        raise InputError(*problems)


def _placed_credits(sales: SalesLedger) -> Iterator[Row]:
    for position, credit in enumerate(sales.credits, 1):
        if credit.invoice:
            yield credit.note.number, credit.invoice.number, credit.amount, position
