-- One row for each paid order of a known customer that has no captured payment on any date, valued at the latest rate.
-- Orders have no date, so the missing payment may belong to any period.
-- An order of nothing needs no payment, and one with a counted refund or chargeback stands on a processor's record.
with counted as (
    select order_key
    from ledger
    where disposition = 'counted' and kind in $revenue_kinds
),

eligible as (
    select order_key
    from order_verdicts
    where $may_lack_payments and verdict = 'eligible' and amount is distinct from 0
),

lacking as (
    select eligible.order_key
    from eligible
    anti join counted on eligible.order_key = counted.order_key
),

latest_rates as (
    select
        currency,
        max_by(rate, coalesce(day, date '1900-01-01')) as rate
    from rates
    group by currency
)

select
    'orders' as subject,
    orders.file,
    orders.line,
    orders.id,
    orders.id as order_id,
    orders.amount,
    orders.currency,
    rounded_product(orders.amount, latest_rates.rate, $decimals) as value,
    case
        when latest_rates.rate is null
            then cast(round(orders.amount, 2) as varchar) || coalesce(' ' || cast(orders.currency as varchar), '')
    end as detail
from orders
semi join lacking on orders.row_order = lacking.order_key
left join latest_rates on orders.currency = latest_rates.currency
