"""All sources together: one sale counts once, one person is one customer, and every row has been accounted for.

This makes `taken_customers`, `taken_orders` and `taken_movements` of what the intake was given.
"""

from collections.abc import Sequence

from tieout.engines.sql import literal
from tieout.errors import RunError
from tieout.ledger.kinds import KINDS, PAYMENT
from tieout.money import Currency, figure
from tieout.reading.part import Reading
from tieout.sources.intake import Intake, moment_of, span_of
from tieout.sources.two_accounts import refuse_mixed_up_accounts

NO_CUSTOMER = "(no customer)"

_OWN_PROCESSORS = "select source from covered_spans where shop is not null"
# A shop's movements. `why_left` is null for those that are cash, real, and in no other export.
_SHOP_ROWS = f"""
with dated as (
    select
        *,
        {moment_of("date")} as moment,
        -- A sale that the shop's export lacks was made before it starts.
        coalesce(
            min(moment) filter (kind = {literal(PAYMENT.name)}) over (partition by order_id, gateway),
            min(moment) over () - interval 1 day
        ) as sale_moment
    from source_movements
    where gateway is not null
),
-- A shop's own processor names the order, which settles it on any day.
naming_orders as (
    select order_id, kind, amount, currency, min(source) as paying_source
    from source_movements where source in ({_OWN_PROCESSORS}) and not is_reversal
    group by all
),
with_processor as (
    select
        *,
        coalesce(
            if(not regexp_matches(gateway, '^shop(ify)?_(pay|installments)|^$'), null, paying_source),
            (
                select min(source) from covered_spans
                where contains(gateway, covered_spans.source) and coalesce(shop = dated.account, true)
                    and if(goes_by_sale and kind <> {literal(PAYMENT.name)}, sale_moment, moment)
                        between starts and ends
            )
        ) as processor
    from dated left join naming_orders using (order_id, kind, amount, currency)
)
select
    * exclude (paying_source),
    case
        when contains(gateway, 'bogus') then 'test money'
        when regexp_full_match(gateway, '(shopify_)?(gift_?card|store_?credit|exchange_?credit)')
            then 'gift cards and store credit, which are not cash'
        when processor is not null then 'money that the export of ' || processor || ' holds too'
    end as why_left
from with_processor
"""
_MOVEMENTS = """
from source_movements where gateway is null
union all
select * exclude (moment, sale_moment, processor, why_left) from shop_rows where why_left is null
"""
# An order's amount is the cash to expect of it here, so what paid for it and was left is taken off, unless the
# shop's own processor pays it instead.
_ORDERS = f"""
select
    source_orders.* replace (if(left_amount is null, amount, greatest(amount - left_amount, 0)) as amount),
    coalesce(buyer_id, lower(buyer_email), buyer_phone, {literal(NO_CUSTOMER)}) as customer_id
from source_orders
left join (
    select order_id as id, currency, sum(amount) as left_amount
    from shop_rows
    where why_left is not null and kind = {literal(PAYMENT.name)} and coalesce(processor, '') not in ({_OWN_PROCESSORS})
    group by all
) using (id, currency)
"""
# The first name and country that a customer is seen with are its own. One that is known only by an email is an alias
# of the one customer to whom another source gives that email and an id.
_CUSTOMERS = f"""
with in_order as (select *, cast(batch as hugeint) * {2**64} + row_order as position from taken_orders),
seen as (
    select
        customer_id as id,
        customer_id = {literal(NO_CUSTOMER)} as is_nobody,
        if(is_nobody, customer_id, min_by(coalesce(buyer_name, buyer_email), position)) as name,
        case
            when not is_nobody or count(distinct coalesce(buyer_country, '')) = 1
                then min_by(buyer_country, position)
        end as own_region,
        min_by(file, position) as file,
        min_by(line, position) as line,
        min(batch) as batch,
        min_by(row_order, position) as row_order
    from in_order
    group by customer_id
),
by_email as (select distinct customer_id as email, source from taken_orders where buyer_id is null),
with_id as (select distinct lower(buyer_email) as email, buyer_id, source from taken_orders where buyer_id is not null),
aliases as (
    select email as id, min(buyer_id) as canonical_id
    from with_id inner join by_email using (email)
    where by_email.source <> with_id.source
    group by email
    having count(distinct buyer_id) = 1
)
select
    *,
    coalesce(canonical_id, id) as canonical_customer_id,
    coalesce(own_region, min(own_region) over (partition by coalesce(canonical_id, id))) as region
from seen left join aliases using (id)
"""
# The shop's rows and the processor's, where they differ on the days that both cover.
_DIFFERENCES = f"""
with shop as (
    select processor, kind, currency, sum(amount) as amount from shop_rows where processor is not null group by all
),
shop_days as (select {span_of("moment")} from shop_rows),
processors as (
    select source as processor, kind, currency, sum(if(is_reversal, -amount, amount)) as amount
    from (from source_movements where source in (select processor from shop)), shop_days
    where status in ('captured', 'completed')
        and ({moment_of("date")} between starts and ends or {moment_of("sale_date")} between starts and ends)
    group by all
)
select processor, kind, currency, coalesce(shop.amount, 0) as shops, coalesce(processors.amount, 0) as theirs
from shop full join processors using (processor, kind, currency)
where shops <> theirs
order by all
"""


def combine(intake: Intake, readings: Sequence[Reading]) -> None:
    engine, currency = intake.engine, intake.currency
    refuse_mixed_up_accounts(intake)
    engine.create_table("shop_rows", _SHOP_ROWS)
    intake.leave("shop_rows where why_left is not null", reason="why_left", amount="amount", currency="currency")
    engine.create_view("taken_movements", _as_settled(_MOVEMENTS, currency))
    engine.create_view("taken_orders", _as_settled(_ORDERS, currency))
    engine.create_view("taken_customers", _CUSTOMERS)
    _say_what_shops_lack(intake)
    _hold_shop_against_processors(intake)
    _check_every_row_is_accounted_for(intake, readings)


def _as_settled(query: str, currency: Currency) -> str:
    """What was settled in the reporting currency needs no rate, and so stands for what was charged."""
    is_settled = f"settled_currency = {literal(currency.code)}"
    return f"""
        select * replace (
            if({is_settled}, settled_amount, amount) as amount,
            if({is_settled}, settled_currency, currency) as currency,
            if({is_settled}, null, settled_amount) as settled_amount,
            if({is_settled}, null, settled_currency) as settled_currency
        )
        from ({query})
    """


def _say_what_shops_lack(intake: Intake) -> None:
    if any(intake.engine.count_rows("shop_rows", ["why_left is null"])):
        intake.caveat("Shopify's exports hold no chargebacks, so none is deducted.")
        intake.caveat("Refunds of orders placed before the export starts are not in it: export from further back.")


def _hold_shop_against_processors(intake: Intake) -> None:
    on_a_covered_day = "exists (from covered_spans where moment between starts and ends)"
    if total := intake.total_in_words(f"shop_rows where gateway = '' and processor is null and {on_a_covered_day}"):
        intake.warn(
            f"The shop does not say which gateway took {total}, so that may be counted again from the processor's "
            "export. Add Shopify's transactions export, with its Gateway column."
        )
    may_be_later = "exists (from covered_spans where contains(gateway, covered_spans.source) and moment < ends)"
    if total := intake.total_in_words(f"shop_rows where sale_date is not null and why_left is null and {may_be_later}"):
        intake.warn(
            f"The shop does not say when it refunded {total}, so that may be deducted again from the processor's "
            "export. Add Shopify's transactions export."
        )
    for processor, kind, currency, shops, theirs in intake.engine.rows(_DIFFERENCES):
        if intake.keeps_cash and kind == PAYMENT.name:
            continue  # A close has its Shop proof.
        intake.warn(
            f"On the days that both cover, the shop has {kind} of {figure(shops)} {currency} through {processor}, and "
            f"the export of {processor} has {figure(theirs)} {currency}. That export's figure is the one "
            f"{KINDS[kind].verb}."
        )


def _check_every_row_is_accounted_for(intake: Intake, readings: Sequence[Reading]) -> None:
    """One side is the rows counted in each file, and the other the rows that its source handed over.

    These are told apart by their order, since a statement may have many on one line.
    """
    tables = "source_orders", "source_movements", "source_cash", "source_invoice_lines", "left_rows"
    lines = " union all ".join(f"select file, row_order from {table}" for table in tables)
    query = f"select file, count(distinct row_order) from ({lines}) group by file"
    handed_over: dict[str, int] = dict(intake.engine.rows(query))
    for reading in readings:
        if (found := handed_over.get(reading.file, 0)) != reading.rows:
            raise RunError(
                f"{reading.file} has {reading.rows:,} rows, but {found:,} were taken or left, so nothing was written. "
                "This is a fault in tieout, not in your files."
            )
