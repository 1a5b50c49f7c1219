-- Paid orders of a customer that the customers table lacks, with the cash captured on them in the period.
with cash as (
    select
        order_id,
        sum(usd) as usd
    from audited
    where source = 'payments' and disposition = 'unknown_customer'
    group by order_id
)

select
    'orders' as source,
    period_orders.file,
    period_orders.line,
    period_orders.order_id as id,
    period_orders.order_id,
    period_orders.amount,
    period_orders.currency,
    cash.usd,
    coalesce(period_orders.customer_id, '(blank)') as detail
from period_orders
left join cash on period_orders.order_id = cash.order_id
where period_orders.status = 'paid' and period_orders.canonical_customer_id is null
