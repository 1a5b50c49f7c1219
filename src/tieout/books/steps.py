"""The SQL files of the books, and the values and macros that they use."""

from collections.abc import Container

from tieout.books.runner import VIEW_MARK, Runner, Step, steps_in
from tieout.engines.duck import Duck
from tieout.engines.sql import literal, literals, lookup
from tieout.model.cash_kinds import CASH_KINDS
from tieout.model.kinds import CHARGEBACK
from tieout.model.period import Period
from tieout.model.relations import AMOUNT
from tieout.model.roles import EARNED_ROLES, ROLES
from tieout.reading.part import LINES_PER_FILE
from tieout.settings import Settings
from tieout.sources.intake import Intake

LAYERS = (
    "staged", "sales", "movements", "totals", "to_post", "stripe", "deferral", "splits", "postings", "catch_up",
    "period", "views", "checks",
)  # fmt: skip
"""`staged` reads only what the sources gave, and `sales` the links too. The later ones follow revenue's rules.

Each file in `postings` is a posting rule. It gives pairs of all dates, in any of the columns of `postings_file.sql`.
Each file in `catch_up` gives pairs that the ledger may have already, with `debit`, `credit`, `amount`, `currency`,
`value` and `description`, and perhaps `account`, `id`, `item`, `party`, `file` and `line`. `catch_up_pairs.sql` adds
the rest. Once a close with books is signed, they are not run.
"""

CATCH_UP = "catchup"
"""The journal of those pairs."""

DEFERRAL = "deferral"
"""The journal that defers the package's invoices."""

_EARNED_STEPS = {
    "tax": "Tax",
    "gift_cards": "Gift cards sold, less those spent",
    "receivables": "Invoiced, less what was paid",
    "stripe_receivables": "Invoiced, less what was paid",
    "stripe_credit": "Customers' credit",
    "unapplied": "Cash on no invoice",
    "takings": "Cash on no invoice",
    "deferred": "Deferred revenue",
    "bad_debts": "Written off",
    "exchange_differences": "Exchange differences",
    "bank": "Paid at the bank, outside Stripe",
    "suspense": "In suspense",
}
"""For each role, its step in the bridge from cash collected to earned, in their order."""

_ROLES_OF_SELLING = (*EARNED_ROLES, "deferred", "gift_cards", "receivables", "stripe_receivables", "stripe_credit")
_CARRIED_ROLES = ("receivables", "unapplied", "in_transit", "timing", "reserves")
# The others open from the files, or at nothing.
_ROLES_OPENED_BY_CATCH_UP = ("gift_cards", "deferred", "stripe_receivables", "stripe_credit")

_COMPARED_RULES = (
    "bank_lines",
    "invoices",
    "invoice_payments",
    "cleared_in_package",
    "advances",
    "rate_changes",
    "opening_debts",
    "decided_pairs",
)
IS_COMPARED = f"(rule in {literals(_COMPARED_RULES)} or (rule = 'takings' and credit = 'unapplied'))"
"""SQL for the pairs that are held against the signed ones. A processor's others catch up through `prior_entries`."""

TABLES_PREFIX = "in/"
"""Before the name of each of our own tables, to tell it from a download."""

TABLES_ACCOUNT = "tables"
"""What stands for an account on the entries of our own tables."""

ANY_PROCESSOR = "the downloads"
"""What stands for the processor of such an entry."""

_NO_CUSTOMER = literal("(no customer)")
_CUSTOMER_OF = f"create macro customer_of(id, email, phone) as coalesce(id, lower(email), phone, {_NO_CUSTOMER})"
# One number that sets the downloads after our own tables, and then in the order in which they were handed over.
_IN_ORDER_GIVEN = f"""
create macro in_order_given(batch, row_order) as
{10**17} + batch * {10**14} + row_order // {LINES_PER_FILE} * {10**9} + row_order % {LINES_PER_FILE}
"""
# Where no file names the rate: the percentage with the fewest decimals that gives the tax, but for its rounding.
_TAX_RATE_OF = """
create macro fitting_rate(net, tax, half_unit, places) as list_filter(
    [cast(share(tax, abs(net), 100, places) as decimal(9, 4))],
    lambda rate: abs(in_units(net) * in_units(rate) - in_units(tax) * 1000000)
        <= in_units(2 * half_unit) * 1000000 + in_units(net) * 20
)[1];
create macro tax_rate_of(net, tax, half_unit) as case
    when tax = 0 then 0
    when abs(tax) <= abs(net) then coalesce(
        fitting_rate(net, tax, half_unit, 0), fitting_rate(net, tax, half_unit, 1),
        fitting_rate(net, tax, half_unit, 2), fitting_rate(net, tax, half_unit, 3)
    )
end
"""
# A close that follows a signed one has made this already.
_NOTHING_PUT_AWAY = """
create table if not exists put_away_contents (account varchar, currency varchar, paid_in varchar, total decimal(18, 4))
"""


def steps_of_the_books(without: Container[str] = ()) -> dict[str, Step]:
    """`without` names rules and checks for which the firm has no rows."""
    steps = {name: step for name, step in steps_in("tieout.books", LAYERS).items() if name not in without}
    rule_pairs = f"{VIEW_MARK}\n{_united(steps, 'postings')} union all by name from decided_pairs"
    return steps | {
        "rule_pairs": Step("period", "rule_pairs", rule_pairs),
        "catch_up_rules": Step("period", "catch_up_rules", f"{VIEW_MARK}\n{_united(steps, 'catch_up')}"),
    }


def _united(steps: dict[str, Step], layer: str) -> str:
    # A union of wide decimals would drop the last places of one of them.
    exact = ", ".join(f"cast({name} as {AMOUNT}) as {name}" for name in ("amount", "value"))
    return " union all by name ".join(
        f"(select * replace ({exact}), {literal(step.name)} as rule from ({step.text}))"
        for step in steps.values()
        if step.layer == layer
    )


def values_of_the_model() -> dict[str, str]:
    """SQL for the `$names` that are the same in every run."""
    by_account = [name for name, role in ROLES.items() if role.kept_by == "account"]
    return {
        "kind_title": lookup("kind", {name: kind.title for name, kind in CASH_KINDS.items()}),
        "kind_order": lookup("kind", {name: number for number, name in enumerate(CASH_KINDS)}),
        "roles_kept_by_account": literals(by_account),
        "roles_kept_by_currency": literals(
            name for name, role in ROLES.items() if role.kept_by in ("currency", "account")
        ),
        "carried_roles": literals(_CARRIED_ROLES),
        "roles_opened_by_catch_up": literals(_ROLES_OPENED_BY_CATCH_UP),
        "catch_up_journal": literal(CATCH_UP),
        "deferral_journal": literal(DEFERRAL),
        "disputed_kinds": literals([CHARGEBACK.name]),
        "earned_roles": literals(EARNED_ROLES),
        "roles_of_selling": literals(_ROLES_OF_SELLING),
        "earned_step_title": lookup("role", _EARNED_STEPS, "'Other accounts'"),
        "earned_step_order": lookup("role", {role: place for place, role in enumerate(_EARNED_STEPS, 1)}, "50"),
        "is_compared": IS_COMPARED,
    }


def runner_of_the_books(intake: Intake, period: Period, settings: Settings) -> Runner:
    _define_macros(intake.engine, settings.timezone)
    intake.engine.execute(_NOTHING_PUT_AWAY)
    close = settings.close
    values = values_of_the_model() | {
        "first_day": literal(period.first_or_min),
        "last_day": literal(period.last_or_max),
        "tables_account": literal(TABLES_ACCOUNT),
        "tables_prefix": literal(TABLES_PREFIX),
        "any_processor": literal(ANY_PROCESSOR),
        "no_customer": _NO_CUSTOMER,
        "tables_are_same_money": literal(close.payments_table == "same money"),
        "takings_are_said_invoiced": literal(close.takings == "invoiced"),
        "orders_are_invoices": literal((close.orders_table or close.payments_table) == "same money"),
    }
    return Runner(intake.engine, intake.currency, values, steps=steps_of_the_books())


def _define_macros(engine: Duck, zone: str | None) -> None:
    """`company_day` takes ISO text. A time that names no offset is on the company's clock already."""
    day = "cast(left(moment, 10) as date)"
    if zone:
        has_offset = "ends_with(moment, 'Z') or (strlen(moment) > 19 and moment[-6] in ('+', '-'))"
        day = f"if({has_offset}, cast(timezone({literal(zone)}, cast(moment as timestamptz)) as date), {day})"
    engine.execute(
        ";".join([f"create macro company_day(moment) as {day}", _CUSTOMER_OF, _IN_ORDER_GIVEN, _TAX_RATE_OF])
    )
