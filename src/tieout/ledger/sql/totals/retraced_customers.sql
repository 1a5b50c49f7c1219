-- One row for each canonical customer, with its figures worked out a second way, for the checks: from each counted
-- movement's order id, through the orders and the customers as read. The ledger's own customer plays no part.
with first_orders as (
    select
        id,
        customer_id
    from distinct_orders
),

by_named_customer as (
    select
        first_orders.customer_id,
        ledger.kind,
        sum(ledger.shown_value) as shown_value
    from ledger
    left join first_orders on ledger.order_id = first_orders.id
    where ledger.disposition = 'counted' and ledger.is_in_period and ledger.kind in $revenue_kinds
    group by all
),

merged as (
    select
        coalesce(aliases.canonical_customer_id, by_named_customer.customer_id) as canonical_customer_id,
        by_named_customer.kind,
        by_named_customer.shown_value
    from by_named_customer
    left join aliases on by_named_customer.customer_id = aliases.alias_id
    union all
    select canonical_customer_id, null, null from customer_rows
)

select
    canonical_customer_id,
    $totals_by_kind,
    coalesce(sum(case when kind in $outgoing_kinds then -shown_value else shown_value end), 0) as net_revenue
from merged
group by canonical_customer_id
