-- One row for each order, without the rows that repeat it.
-- Stored as a view.
with repeats as (
    select row_order
    from shared_ids
    where subject = 'orders' and repeats is not null
)

select
    orders.*,
    orders.row_order as order_key
from orders
anti join repeats on orders.row_order = repeats.row_order
