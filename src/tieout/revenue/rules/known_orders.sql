-- One row for each order: what its money needs to know of it. Its canonical customer is null when none is known.
select
    orders.file,
    orders.line,
    orders.row_order as order_place,
    orders.id as order_id,
    orders.customer_id,
    owners.canonical_customer_id,
    owners.customer_place,
    owners.booked_as,
    orders.status,
    orders.amount,
    orders.currency,
    orders.placement_id,
    orders.is_paid
from distinct_orders as orders
left join owners on orders.customer_id = owners.customer_id
