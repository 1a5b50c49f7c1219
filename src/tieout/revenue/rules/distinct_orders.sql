-- One row for each order, without the rows that repeat it.
select
    orders.*,
    coalesce(orders.status = 'paid', false) as is_paid
from orders
anti join orders_repeats on orders.place = orders_repeats.place and orders_repeats.repeats is not null
