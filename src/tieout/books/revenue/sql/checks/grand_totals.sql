-- One row if the customers' net revenue does not add up to the ledger's.
with in_ledger as (
    select coalesce(sum(case when kind in $outgoing_kinds then -shown_value else shown_value end), 0) as net_revenue
    from ledger_totals
    where disposition = 'counted' and is_in_period and kind in $revenue_kinds
),

of_customers as (
    select coalesce(sum(net_revenue), 0) as net_revenue
    from customer_totals
)

select
    'net revenue' as subject,
    in_ledger.net_revenue as expected,
    of_customers.net_revenue as found
from in_ledger
inner join of_customers on in_ledger.net_revenue <> of_customers.net_revenue
