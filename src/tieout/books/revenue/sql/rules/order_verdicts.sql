-- One row for each order, with whether its money may count: `eligible`, or else `not_paid` or `unknown_customer`.
select
    orders.order_key,
    orders.id as order_id,
    orders.amount,
    orders.currency,
    owners.owner_key,
    case
        when orders.status is null or orders.status <> 'paid' then 'not_paid'::term
        when owners.owner_key is null then 'unknown_customer'::term
        else 'eligible'::term
    end as verdict
from distinct_orders as orders
left join owners on orders.customer_id = owners.customer_id
