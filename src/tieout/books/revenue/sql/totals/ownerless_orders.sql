-- One row for each order of the period whose customer is unknown.
with ownerless as (
    select order_key
    from order_verdicts
    where owner_key is null
)

select period_orders.*
from period_orders
semi join ownerless on period_orders.order_key = ownerless.order_key
