-- Canonical ids with no row of their own, at the alias that lent them its name and region.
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
where not has_own_row
