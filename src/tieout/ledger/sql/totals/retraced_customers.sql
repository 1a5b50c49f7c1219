-- One row for each canonical customer, with its figures worked out a second way, for the checks: from each counted
-- movement's order id, through the orders and the customers as read. The ledger's own customer plays no part.
with repeats as (
    select row_order
    from shared_ids
    where subject = 'orders' and repeats is not null
),

orders_as_read as (
    select
        orders.row_order,
        hash(orders.id) as id_hash,
        orders.customer_id
    from orders
    anti join repeats on orders.row_order = repeats.row_order
),

by_named_customer as (
    select
        orders_as_read.customer_id,
        ledger.kind,
        count(*) as row_count,
        sum(ledger.shown_value) as shown_value
    from ledger
    left join orders_as_read  -- Numbers join faster than the id itself.
        on ledger.order_key = orders_as_read.row_order and hash(ledger.order_id) = orders_as_read.id_hash
    where ledger.disposition = 'counted' and ledger.is_in_period and ledger.kind in $revenue_kinds
    group by all
),

merged as (
    select
        coalesce(aliases.canonical_customer_id, by_named_customer.customer_id) as canonical_customer_id,
        by_named_customer.kind,
        by_named_customer.row_count,
        by_named_customer.shown_value
    from by_named_customer
    left join aliases on by_named_customer.customer_id = aliases.alias_id
    union all
    select canonical_customer_id, null, null, null from customer_rows
)

select
    canonical_customer_id,
    $totals_by_kind,
    coalesce(sum(case when kind not in $outgoing_kinds then row_count end), 0) as payment_count,
    coalesce(sum(case when kind in $outgoing_kinds then -shown_value else shown_value end), 0) as net_revenue
from merged
group by canonical_customer_id
