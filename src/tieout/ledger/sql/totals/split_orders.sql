-- One row for each order that has several counted payments, in this period or others.
with counted as not materialized (
    select *
    from ledger_payments
    where disposition = 'counted'
),

several as (
    select order_key
    from counted
    group by order_key
    having count(*) > 1
)

select
    counted.order_key,
    max(counted.customer_key) as customer_key,
    count(case when counted.is_in_period then 1 end) as payments_in_period,
    sum(counted.shown_amount) <> max(counted.order_amount) as is_unlike_its_amount
from counted
semi join several on counted.order_key = several.order_key
group by counted.order_key
