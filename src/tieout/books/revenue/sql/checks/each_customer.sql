-- One row for each customer whose figures are not those retraced from its orders, or that is missing or given twice.
with reported as (
    select
        canonical_customer_id,
        count(*) as row_count,
        max(
            cast([gross_revenue, refund_amount, chargeback_amount, net_revenue] as decimal(38, $decimals)[])
        ) as figures
    from customer_totals
    group by canonical_customer_id
),

retraced as (
    select
        canonical_customer_id,
        cast([gross_revenue, refund_amount, chargeback_amount, net_revenue] as decimal(38, $decimals)[]) as figures
    from retraced_customers
)

select
    'customer ' || coalesce(retraced.canonical_customer_id, reported.canonical_customer_id, '(none)') as subject,
    cast(retraced.figures as varchar) as expected,
    cast(reported.figures as varchar) || case when reported.row_count > 1 then ', repeated' else '' end as found
from retraced
full join reported on retraced.canonical_customer_id = reported.canonical_customer_id
where retraced.figures is distinct from reported.figures or reported.row_count > 1
