-- One row for each region that has a canonical customer.
select
    region,
    count(*) as canonical_customer_count,
    sum(gross_revenue_usd) as gross_revenue_usd,
    sum(net_revenue_usd) as net_revenue_usd
from customer_metrics
group by region
