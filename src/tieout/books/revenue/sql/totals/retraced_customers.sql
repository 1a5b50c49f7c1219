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
        hash(orders.customer_id) as customer_hash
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
        hash(customer_rows.customer_id) as customer_hash,
        coalesce(aliases.canonical_customer_id, customer_rows.customer_id) as canonical_customer_id
    from customer_rows
    left join aliases on customer_rows.customer_id = aliases.alias_id
    where customer_rows.repeats is null
    union all
    -- An order may name a customer who has aliases, and no row.
    select hash(canonical_customer_id), canonical_customer_id from canonical_customers
    where not has_own_row
),

-- Numbers join and group far faster than the ids themselves.
by_named_customer as (
    select
        case when orders_as_read.id_hash = counted.id_hash then orders_as_read.customer_hash end as customer_hash,
        count(case when counted.kind not in $outgoing_kinds then 1 end) as payment_count,
        $totals_by_kind  -- noqa: RF02
    from counted
    left join orders_as_read on counted.order_key = orders_as_read.row_order
    group by 1
)

select
    named.canonical_customer_id,
    coalesce(sum(by_named_customer.payment_count), 0) as payment_count,
    $sums_of_totals,  -- noqa: RF02
    coalesce(sum($net_of_totals), 0) as net_revenue  -- noqa: RF02
from by_named_customer
full join named on by_named_customer.customer_hash = named.customer_hash
group by all
