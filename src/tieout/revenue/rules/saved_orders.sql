-- One row for each row of orders, as it is saved beside the ledger.
select
    orders.file,
    orders.line,
    orders.id as order_id,
    orders.customer_id,
    orders.status,
    orders.amount,
    orders.currency,
    orders.placement_id,
    orders_repeats.repeats
from orders
left join orders_repeats on orders.row_order = orders_repeats.row_order
