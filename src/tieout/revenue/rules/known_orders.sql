-- One row for each row of orders. Its canonical customer is null when the customer is unknown.
with owners as (
    select
        canonical_customer_id as customer_id,
        canonical_customer_id
    from canonical_customers
    union all
    select
        alias_id as customer_id,
        canonical_customer_id
    from aliases
)

select
    orders.file,
    orders.line,
    orders.id as order_id,
    orders.customer_id,
    owners.canonical_customer_id,
    orders.status,
    orders.amount,
    orders.currency,
    orders.placement_id,
    orders_repeats.repeats
from orders
left join owners on orders.customer_id = owners.customer_id
left join orders_repeats on orders.place = orders_repeats.place
