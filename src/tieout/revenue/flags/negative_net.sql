-- Customers whose net revenue is below zero.
select
    'customers' as source,
    file,
    line,
    canonical_customer_id as id,
    cast(null as varchar) as order_id,
    net_revenue_usd as amount,
    'USD' as currency,
    net_revenue_usd as usd,
    cast(null as varchar) as detail
from customer_metrics
where net_revenue_usd < 0
