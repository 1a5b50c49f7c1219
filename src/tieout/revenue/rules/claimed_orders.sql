-- One row for each order that a refund or a chargeback names.
-- It is included when it is paid and has a counted payment: its first captured one, if its customer is known.
with claims as materialized (
    select order_id from refunds
    union
    select order_id from chargebacks
),

with_cash as (
    select distinct captured_payments.order_id
    from captured_payments
    semi join claims on captured_payments.order_id = claims.order_id
)

select
    orders.id as order_id,
    orders.row_order as order_place,
    owners.canonical_customer_id,
    owners.customer_place,
    owners.booked_as,
    orders.is_paid,
    with_cash.order_id is not null as has_captured_payment,
    orders.is_paid and with_cash.order_id is not null and owners.customer_id is not null as is_included
from distinct_orders as orders
semi join claims on orders.id = claims.order_id
left join owners on orders.customer_id = owners.customer_id
left join with_cash on orders.id = with_cash.order_id
