-- One row for each region that has a canonical customer.
select
    region,
    count(*) as canonical_customer_count,
    sum(gross_revenue) as gross_revenue,
    sum(net_revenue) as net_revenue
from customer_totals
group by region
