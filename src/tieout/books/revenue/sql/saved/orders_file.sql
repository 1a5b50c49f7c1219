-- One row for each row of orders, and for each sale that has none, as it is saved beside the ledger.
select
    orders.file,
    orders.line,
    orders.id as order_id,
    orders.customer_id,
    orders.status,
    orders.amount,
    orders.currency,
    orders.placement_id,
    shared_ids.repeats
from $sales as orders
left join shared_ids on shared_ids.subject = 'orders' and orders.row_order = shared_ids.row_order
