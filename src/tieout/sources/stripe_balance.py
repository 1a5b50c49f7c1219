"""Stripe's two exports of its balance: a row for each movement of money, on its own date."""

from collections.abc import Sequence
from decimal import Decimal

from tieout.engines.sql import literal, literals, lookup
from tieout.errors import shown
from tieout.ledger.kinds import CHARGEBACK, KINDS, PAYMENT, REFUND
from tieout.money import figure
from tieout.sources import stripe_cash
from tieout.sources.intake import Intake, Lasting
from tieout.sources.layout import Layout
from tieout.sources.stripe_balance_layouts import HISTORY, ITEMIZED
from tieout.sources.two_accounts import doubt_files_with_no_row_in_common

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
_KIND = lookup("category", {category: kind.name for category, (kind, _) in _CATEGORIES.items()})
_IS_REVENUE = "kind is not null"

# A charge's own row is its order. These charges have no such row, or several, and take the first of what they have.
_IRREGULAR_CHARGES = f"""
select
    charge,
    count(*) filter (category = 'charge') as captures,
    coalesce(min(row_order) filter (category = 'charge'), min(row_order)) as first_row
from stripe_balance
where {_IS_REVENUE}
group by charge
having captures <> 1
"""
_OPEN_THEIR_ORDERS = """
update stripe_balance set opens_order = row_order = first_row
from irregular_charges where stripe_balance.charge = irregular_charges.charge
"""


def join_layouts(intake: Intake, layouts: Sequence[Layout]) -> None:
    """Make `stripe_balance`. A row that both layouts hold is taken from the first, which says more."""
    shared = "key, file, line, row_order, created_utc, currency, description, net, payout as paid_in, "
    shared += "customer_id, customer_email, customer_name, coalesce(card_address_country, card_country) as country"
    queries = []
    for layout in layouts:
        fee = f"if(has_fee, fee, {layout.amount} - net) as fee, has_fee or has_net as states_fee"
        paid_on = f"{_paid_on(intake, layout)} as paid_on"
        queries.append(f"select {shared}, {fee}, {paid_on}, {_OWN_COLUMNS[layout]} from {layout.table}")
        intake.cover_days(layout.all_rows, "created_utc")
        is_payout = f"{'reporting_category' if layout == ITEMIZED else 'type'} = 'payout'"
        doubt_files_with_no_row_in_common(layout, "created_utc", intake, is_whole=is_payout)
    rows = _each_once(intake, *queries) if len(queries) > 1 else queries[0]
    derived = f"{_CHARGE} as charge, {_KIND} as kind, category = 'charge' as opens_order"
    kept = "* exclude (charge_id) replace (if(starts_with(category, 'payout'), source_id, null) as source_id)"
    intake.engine.create_table("stripe_balance", f"select {kept}, {derived} from ({rows})")
    for layout in layouts:
        intake.engine.execute(f"drop table {layout.all_rows}")  # Its memory is needed.


def _each_once(intake: Intake, itemized: str, history: str) -> str:
    """A query for the rows of both. One that both hold takes from the history what the itemized report lacks."""
    first = f"(select key, gross as first_gross, file || ':' || line as first_at from ({itemized}))"
    twice = f"({history}) inner join {first} using (key)"
    intake.refuse(f"{twice} where gross <> first_gross", "key, gross, first_gross, first_at", _other_amount)
    intake.leave(twice, reason="'rows given twice'", amount="gross", currency="currency")
    names = ["paid_in", "fee", "net", "source_id", "description", "customer_id", "customer_email", "customer_name"]
    completed = ", ".join(f"coalesce(itemized.{name}, history.{name}) as {name}" for name in names)
    return f"""
        select itemized.* replace ({completed}, itemized.states_fee or history.states_fee is true as states_fee)
        from ({itemized}) as itemized left join ({history}) as history using (key)
        union all by name
        from ({history}) anti join {ITEMIZED.table} using (key)
    """


def _paid_on(intake: Intake, layout: Layout) -> str:
    """SQL for the day of a row's payout, where only a report that has no rows for payouts can tell of it."""
    if layout == ITEMIZED and intake.keeps_cash:
        dating = "having count(payout_date) > 0 and count(*) filter (reporting_category = 'payout') = 0"
        reports = [part for (part,) in intake.engine.rows(f"select part from {layout.all_rows} group by part {dating}")]
        if reports:
            named = f"select distinct payout from {layout.all_rows} where part in {literals(reports)}"
            return f"case when payout in ({named}) then cast(payout_date[:10] as date) end"
    return "cast(null as date)"


def convert(intake: Intake) -> None:
    intake.engine.create_table("irregular_charges", _IRREGULAR_CHARGES)
    intake.engine.execute(_OPEN_THEIR_ORDERS)
    revenue = intake.make_lasting("stripe_balance").where(_IS_REVENUE)
    intake.add_orders(
        revenue.where("opens_order"),
        id="charge",
        status="'paid'",
        currency="currency",
        buyer_id="customer_id",
        buyer_email="customer_email",
        buyer_name="customer_name",
        buyer_country="country",
    )
    coming_in = literals(category for category, (kind, undoes) in _CATEGORIES.items() if (kind.sign > 0) != undoes)
    is_wrong = f"if(category in {coming_in}, gross < 0, gross > 0)"
    intake.refuse(str(revenue.where(is_wrong)), "category, gross > 0", _wrong_sign)
    is_payment = f"kind = {literal(PAYMENT.name)}"
    intake.add_movements(
        revenue,
        kind="kind",
        id="key",
        order_id="charge",
        amount=f"if({is_payment}, gross, abs(gross))",
        currency="currency",
        status=lookup("kind", {name: kind.statuses[0] for name, kind in KINDS.items()}),
        date="created_utc",
        is_reversal=f"not {is_payment} and category in {coming_in}",
    )
    if intake.keeps_cash:
        stripe_cash.hand_over(intake, revenue)
    else:
        _leave_others(intake, Lasting(revenue.table))
    _say_what_is_unknown(intake, f"(from {revenue})")


def _leave_others(intake: Intake, rows: Lasting) -> None:
    fees = literal("Stripe's fees on these rows")
    intake.leave(rows.where("fee <> 0"), reason=fees, amount="fee", currency="currency")
    others = f"stripe_balance where not {_IS_REVENUE}"
    is_familiar = f"regexp_matches(category, {literal(_NOT_REVENUE)})"
    intake.leave(f"{others} and {is_familiar}", reason="category", amount="gross", currency="currency")
    intake.leave_unfamiliar(f"{others} and not {is_familiar}", reason="category", amount="gross", currency="currency")


def _say_what_is_unknown(intake: Intake, revenue: str) -> None:
    uncharged = "(from irregular_charges where captures = 0)"
    if total := intake.total_in_words(f"{revenue} semi join {uncharged} using (charge)", "-gross"):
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
