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
    from $sales as orders
    anti join repeats on orders.row_order = repeats.row_order
),

counted as (
    select
        kind,
        order_key,
        hash(order_id) as id_hash,
        shown_value
    from ledger
    where disposition = 'counted' and is_in_period and kind in $revenue_kinds
),

named as (
    select
        customer_rows.customer_id,
        coalesce(aliases.canonical_customer_id, customer_rows.customer_id) as canonical_customer_id
    from customer_rows
    left join aliases on customer_rows.customer_id = aliases.alias_id
    where customer_rows.repeats is null
),

by_named_customer as (
    select
        orders_as_read.customer_id,
        count(case when counted.kind not in $outgoing_kinds then 1 end) as payment_count,
        $totals_by_kind  -- noqa: RF02
    from orders_as_read
    -- Numbers join faster than the id itself. The side that is looked up has no text, which is faster too.
    right join counted  -- noqa: CV08
        on orders_as_read.row_order = counted.order_key and orders_as_read.id_hash = counted.id_hash
    group by orders_as_read.customer_id
)

select
    coalesce(named.canonical_customer_id, by_named_customer.customer_id) as canonical_customer_id,
    coalesce(sum(by_named_customer.payment_count), 0) as payment_count,
    $sums_of_totals,  -- noqa: RF02
    coalesce(sum($net_of_totals), 0) as net_revenue  -- noqa: RF02
from by_named_customer
full join named on by_named_customer.customer_id = named.customer_id
group by all
