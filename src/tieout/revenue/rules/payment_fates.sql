-- One row for each payment, with the first disposition that applies.
select
    'payments'::term as source,
    payments.file,
    payments.line,
    payments.id,
    payments.order_id,
    known_orders.canonical_customer_id,
    known_orders.booked_as,
    known_orders.order_place,
    known_orders.customer_place,
    payments.status,
    payments.day,
    payments.amount,
    payments.currency,
    matching_payments.repeats,
    case
        when known_orders.currency is null or known_orders.currency = payments.currency then known_orders.amount
    end as order_amount,
    case
        when payments.status is null or payments.status <> 'captured' then 'not_captured'::term
        when matching_payments.repeats is not null then 'duplicate'::term
        when known_orders.is_paid is null then 'orphan'::term
        when not known_orders.is_paid then 'order_not_paid'::term
        when known_orders.canonical_customer_id is null then 'unknown_customer'::term
        else 'counted'::term
    end as disposition
from payments
left join matching_payments on payments.row_order = matching_payments.row_order
left join known_orders on payments.order_id = known_orders.order_id
