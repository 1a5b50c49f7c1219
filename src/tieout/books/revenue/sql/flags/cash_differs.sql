-- One row for each order whose counted payments, all in the order's currency, add up to more or less than its amount.
with suspects as (
    select order_key
    from unevenly_paid_orders
    where payments_in_period > 0 and is_unlike_its_amount
),

gaps as (
    select
        payments.order_key,
        min(payments.currency) as currency,
        sum(payments.amount) - max(payments.order_amount) as amount,
        min(payments.rate) filter (where payments.is_in_period) as rate
    from ledger_payments as payments
    semi join suspects on payments.order_key = suspects.order_key
    where payments.disposition = 'counted'
    group by payments.order_key
    having min(payments.currency) = max(payments.currency)
)

select
    'orders' as subject,
    orders.file,
    orders.line,
    orders.id,
    orders.id as order_id,
    abs(gaps.amount) as amount,
    gaps.currency,
    round(cast(abs(gaps.amount) as decimal(19, 4)) * gaps.rate, $decimals) as value,
    case when gaps.amount < 0 then 'short' else 'over' end as detail
from $sales as orders
inner join gaps on orders.row_order = gaps.order_key
