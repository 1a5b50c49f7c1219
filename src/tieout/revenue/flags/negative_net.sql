-- Customers whose net revenue is below zero.
select
    'customers' as source,
    canonical_customers.file,
    canonical_customers.line,
    customer_metrics.canonical_customer_id as id,
    cast(null as varchar) as order_id,
    customer_metrics.net_revenue_usd as amount,
    'USD' as currency,
    customer_metrics.net_revenue_usd as usd,
    cast(null as varchar) as detail
from customer_metrics
inner join canonical_customers on customer_metrics.canonical_customer_id = canonical_customers.canonical_customer_id
where customer_metrics.net_revenue_usd < 0
