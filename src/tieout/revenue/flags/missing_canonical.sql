-- Canonical ids with no row of their own, at the alias that lent them its name and region.
select
    'customers' as source,
    canonical_customers.file,
    canonical_customers.line,
    canonical_customers.canonical_customer_id as id,
    cast(null as varchar) as order_id,
    customer_metrics.net_revenue_usd as amount,
    'USD' as currency,
    customer_metrics.net_revenue_usd as usd,
    cast(null as varchar) as detail
from canonical_customers
inner join customer_metrics on canonical_customers.canonical_customer_id = customer_metrics.canonical_customer_id
where not canonical_customers.has_own_row
