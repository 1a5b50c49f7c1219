-- Paid orders of a customer that the customers table lacks, with the cash captured on them in the period.
with cash as (
    select
        order_place,
        sum(usd) as usd
    from audited
    where source = 'payments' and disposition = 'unknown_customer'
    group by order_place
)

select
    'orders' as source,
    ownerless_orders.*,
    ownerless_orders.id as order_id,
    cash.usd,
    coalesce(ownerless_orders.customer_id, '(blank)') as detail
from ownerless_orders
left join cash on ownerless_orders.row_order = cash.order_place
where ownerless_orders.is_paid
