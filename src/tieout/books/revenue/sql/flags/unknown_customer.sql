-- One row for each paid order of a customer that the customers table lacks, with the cash captured on it in the period.
with cash as (
    select
        order_key,
        sum(value) as value
    from uncounted_payments
    where disposition = 'unknown_customer'
    group by order_key
)

select
    'orders' as subject,
    ownerless_orders.*,
    ownerless_orders.id as order_id,
    cash.value,
    coalesce(ownerless_orders.customer_id, '(blank)') as detail
from ownerless_orders
left join cash on ownerless_orders.order_key = cash.order_key
where ownerless_orders.status = 'paid'
