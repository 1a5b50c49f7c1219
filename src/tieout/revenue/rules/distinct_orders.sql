-- One row for each order, without the rows that repeat it.
select
    orders.*,
    coalesce(orders.status = 'paid', false) as is_paid
from orders
anti join orders_repeats on orders.row_order = orders_repeats.row_order and orders_repeats.repeats is not null
