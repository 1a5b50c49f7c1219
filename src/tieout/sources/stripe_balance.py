"""Stripe's two exports of its balance: a row for each movement of money, on its own date."""

from collections.abc import Sequence
from decimal import Decimal

from tieout.engines.sql import literal, literals, lookup
from tieout.errors import shown
from tieout.ledger.kinds import CHARGEBACK, PAYMENT, REFUND
from tieout.money import figure
from tieout.reading.schema import Column
from tieout.sources import stripe_cash
from tieout.sources.intake import Intake
from tieout.sources.layout import Layout, Versions, optional
from tieout.sources.stripe_payments import MODE, TEST_MONEY

_CUSTOMER = ("customer_email", "customer_name", "card_country", "card_address_country")
_SHARED_COLUMNS = (
    optional("fee", "amount"),
    optional("description", "text"),
    optional("customer_id", "id"),
    *(optional(name, "text") for name in _CUSTOMER),
    MODE,
)
_NET = optional("net", "amount")
_VERSIONS = Versions(  # A row is given its payout some days after it is made.
    changing=("payout",),
    progress=("if(has_payout, payout is not null, null)",),
    describing=("description", "payout_date", *_CUSTOMER),
)

ITEMIZED = Layout(
    "Stripe itemized balance change",
    (
        Column("balance_transaction_id", "id", filled=True),
        Column("created_utc", "date", "created", filled=True),
        Column("currency", "currency", filled=True),
        Column("gross", "amount", filled=True),
        Column("reporting_category", "status", filled=True),
        optional("charge_id", "id"),
        optional("source_id", "id"),
        *_SHARED_COLUMNS,
    ),
    id="balance_transaction_id",
    amount="gross",
    leaves=(TEST_MONEY,),
    versions=_VERSIONS,
    columns_for_a_close=(
        _NET,
        optional("payout", "id", "automatic_payout_id"),
        optional("payout_date", "date", "automatic_payout_effective_at automatic_payout_effective_at_utc"),
    ),
)
HISTORY = Layout(
    "Stripe balance history",
    (
        Column("id", "id", filled=True),
        Column("created_utc", "date", "created created_date_utc", filled=True),
        Column("currency", "currency", filled=True),
        Column("amount", "amount", filled=True),
        Column("type", "status", filled=True),
        Column("source", "id"),
        *_SHARED_COLUMNS,
    ),
    id="id",
    leaves=(TEST_MONEY,),
    versions=_VERSIONS,
    columns_for_a_close=(_NET, optional("payout", "id", "transfer")),
)

# The history's types, in the itemized report's words. It tells a dispute from other adjustments only by these signs.
_CATEGORY_OF_TYPE = """
case
    when type = 'payment' then 'charge'
    when type = 'payment_refund' then 'refund'
    when type in ('payment_failure_refund', 'payment_reversal') then 'charge_failure'
    when type = 'dispute'
        or (type = 'adjustment' and (regexp_matches(source, '^(dp|du|pdp)_') or description ilike 'chargeback%'))
        then if(amount > 0, 'dispute_reversal', 'dispute')
    when type = 'adjustment' and regexp_matches(source, '^(re|pyr)_') and amount > 0 then 'refund_failure'
    else cast(type as varchar)
end
"""
_OWN_COLUMNS = {
    ITEMIZED: "cast(reporting_category as varchar) as category, gross, charge_id, source_id",
    HISTORY: f"{_CATEGORY_OF_TYPE} as category, amount as gross, null::varchar as charge_id, source as source_id",
}
# A row whose charge the export does not name is an order by itself.
_CHARGE = r"""
coalesce(
    charge_id,
    case when category = 'charge' or regexp_matches(source_id, '^(ch|py)_') then source_id end,
    case when category <> 'charge' then nullif(regexp_extract(description, '\b(ch|py)_[0-9A-Za-z]+'), '') end,
    key
)
"""
_NOT_REVENUE = "(^|_)(fee|tax|payout|transfer|reserve|reserved|topup)(_|$)"
_CATEGORIES = {  # The kind, and whether the row undoes an earlier one.
    "charge": (PAYMENT, False),
    "partial_capture_reversal": (PAYMENT, True),
    "charge_failure": (PAYMENT, True),
    "refund": (REFUND, False),
    "refund_failure": (REFUND, True),
    "dispute": (CHARGEBACK, False),
    "dispute_reversal": (CHARGEBACK, True),
}


def join_layouts(intake: Intake, layouts: Sequence[Layout]) -> None:
    """Make `stripe_balance`. A row that both layouts hold is taken from the first, which says more."""
    shared = "key, file, line, row_order, created_utc, cast(currency as varchar) as currency, fee, description, "
    shared += "customer_id, customer_email, customer_name, coalesce(card_address_country, card_country) as country, "
    shared += "net, payout as paid_in"
    own_columns = {layout: f"{_OWN_COLUMNS[layout]}, {_paid_on(intake, layout)} as paid_on" for layout in layouts}
    queries = [f"select {shared}, {own_columns[layout]} from {layout.table}" for layout in layouts]
    if len(layouts) > 1:
        first = f"(select key, gross as first_gross, file || ':' || line as first_at from ({queries[0]}))"
        twice = f"({queries[1]}) inner join {first} using (key)"
        intake.refuse(f"{twice} where gross <> first_gross", "key, gross, first_gross, first_at", _other_amount)
        intake.leave(twice, reason="'rows given twice'", amount="gross", currency="currency")
        queries[1] += f" anti join {layouts[0].table} using (key)"
        second = f"(select key, payout as second_payout, source as second_source from {layouts[1].table})"
        completed = "coalesce(paid_in, second_payout) as paid_in"
        if intake.keeps_cash:
            completed += (
                ", if(starts_with(category, 'payout'), coalesce(source_id, second_source), source_id) as source_id"
            )
        queries[0] = f"select first.* replace ({completed}) from ({queries[0]}) as first left join {second} using (key)"
    intake.engine.create_table("stripe_balance", f"select *, {_CHARGE} as charge from ({' union all '.join(queries)})")
    for layout in layouts:
        intake.cover_days(layout.all_rows, "created_utc")


def _paid_on(intake: Intake, layout: Layout) -> str:
    """SQL for the day of a row's payout, where only a report that has no rows for payouts can tell of it."""
    if layout == ITEMIZED and intake.keeps_cash:
        dating = "having count(payout_date) > 0 and count(*) filter (reporting_category = 'payout') = 0"
        if any(intake.engine.rows(f"select 1 from {layout.all_rows} group by part {dating}")):
            return "cast(payout_date[:10] as date)"
    return "cast(null as date)"


def convert(intake: Intake) -> None:
    revenue = f"(from stripe_balance where category in {literals(_CATEGORIES)})"
    intake.add_orders(
        f"{revenue} qualify row_number() over (partition by charge order by category <> 'charge', row_order) = 1",
        id="charge",
        status="'paid'",
        currency="currency",
        buyer_id="customer_id",
        buyer_email="customer_email",
        buyer_name="customer_name",
        buyer_country="country",
    )
    for category, (kind, undoes) in _CATEGORIES.items():
        rows, comes_in = f"stripe_balance where category = {literal(category)}", (kind.sign > 0) != undoes
        intake.refuse(f"{rows} and gross {'<' if comes_in else '>'} 0", "category, gross > 0", _wrong_sign)
        intake.add_movements(
            rows,
            kind=literal(kind.name),
            id="key",
            order_id="charge",
            amount="gross" if kind.sign > 0 else "abs(gross)",
            currency="currency",
            status=literal(kind.statuses[0]),
            date="created_utc",
            is_reversal=literal(undoes and kind.sign < 0),
        )
    if intake.keeps_cash:
        kinds = {category: kind.name for category, (kind, _) in _CATEGORIES.items()}
        stripe_cash.hand_over(intake, f"category in {literals(_CATEGORIES)}", lookup("category", kinds))
    else:
        _leave_others(intake)
    _say_what_is_unknown(intake, revenue)


def _leave_others(intake: Intake) -> None:
    fees = literal("Stripe's fees on these rows")
    intake.leave("stripe_balance where fee <> 0", reason=fees, amount="fee", currency="currency")
    others = f"stripe_balance where category not in {literals(_CATEGORIES)}"
    is_familiar = f"regexp_matches(category, {literal(_NOT_REVENUE)})"
    intake.leave(f"{others} and {is_familiar}", reason="category", amount="gross", currency="currency")
    intake.leave_unfamiliar(f"{others} and not {is_familiar}", reason="category", amount="gross", currency="currency")


def _say_what_is_unknown(intake: Intake, revenue: str) -> None:
    charges = "(select charge from stripe_balance where category = 'charge')"
    if total := intake.total_in_words(f"{revenue} anti join {charges} using (charge)", "-gross"):
        intake.caveat(
            f"Refunds, disputes and reductions of {total} belong to charges that the export does not name or does not "
            "hold. They are deducted all the same. To link them, export from further back, with the column charge_id."
        )
    conditions = ["true", "coalesce(customer_id, customer_email) is not null", "category = 'dispute'"]
    rows, with_customer, disputes = intake.engine.count_rows(revenue, conditions)
    if rows and not with_customer:
        intake.caveat("Stripe's export names no customers. For revenue by customer, add the column customer_id.")
    if disputes:
        intake.caveat("A dispute is deducted when Stripe withdraws its money, and given back on the day it is won.")


def _wrong_sign(category: str, is_positive: bool) -> tuple[str, str]:
    return f"the gross of a {category} is not {'negative' if is_positive else 'positive'}", "Use the export unedited."


def _other_amount(key: str, here: Decimal, there: Decimal, location: str) -> tuple[str, str]:
    return f"{shown(key)} is {figure(here)} here but {figure(there)} at {location}", "Use the exports unedited."
