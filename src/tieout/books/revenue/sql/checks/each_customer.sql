-- One row for each customer whose figures are not those retraced from its orders, or that is missing or given twice.
with repeated as (
    select canonical_customer_id from customer_totals
    group by canonical_customer_id
    having count(*) > 1
)

select
    'customer ' || coalesce(retraced.canonical_customer_id, reported.canonical_customer_id, '(none)') as subject,
    concat_ws(' ', retraced.gross_revenue, retraced.refund_amount, retraced.chargeback_amount, retraced.net_revenue)
        as expected,
    concat_ws(' ', reported.gross_revenue, reported.refund_amount, reported.chargeback_amount, reported.net_revenue)
        as found
from retraced_customers as retraced
full join customer_totals as reported on retraced.canonical_customer_id = reported.canonical_customer_id
where
    retraced.gross_revenue is distinct from reported.gross_revenue
    or retraced.refund_amount is distinct from reported.refund_amount
    or retraced.chargeback_amount is distinct from reported.chargeback_amount
    or retraced.net_revenue is distinct from reported.net_revenue
union all
select 'customer ' || canonical_customer_id, 'there once', 'repeated' from repeated
