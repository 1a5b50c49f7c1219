-- One row for each region whose figures are not those of its retraced customers.
with retraced as (
    select
        canonical_customers.region,
        concat_ws(
            ' ', count(*), sum(retraced_customers.gross_revenue), sum(retraced_customers.net_revenue)
        ) as figures
    from retraced_customers
    inner join canonical_customers
        on retraced_customers.canonical_customer_id = canonical_customers.canonical_customer_id
    group by canonical_customers.region
),

reported as (
    select
        region,
        concat_ws(' ', canonical_customer_count, gross_revenue, net_revenue) as figures
    from region_totals
)

select
    'region ' || coalesce(retraced.region, reported.region) as subject,
    retraced.figures as expected,
    reported.figures as found
from retraced
full join reported on retraced.region = reported.region
where retraced.figures is distinct from reported.figures
